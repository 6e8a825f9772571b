//! Open tasks in the briefing.

use super::show;
use crate::{
    api::Space,
    commit::gate,
    domain::{Draft, Id, Kind, Memory, Result, TaskSummary, WritePolicy, Writer},
    features::render,
    language::text,
    store::Tx,
};

impl Space {
    /// An entry for each open task that the current project sees, the latest changed first.
    pub(crate) fn task_entries(&self) -> Result<Vec<String>> {
        // Tasks take effect at once, so they must not carry an agent's words past a review policy.
        let reviewed = self.settings.writes == WritePolicy::Review;
        let entry =
            |task: &TaskSummary| show::summary(task, !reviewed || task.writer == Writer::Person);
        Ok(self.tasks(false)?.iter().map(entry).collect())
    }

    /// If `shown` is the entry of the task `id`, that entry in the shape of a memory. It is not
    /// stored; it stands in for the task when an agent offers the entry back as something new.
    pub(crate) fn task_rendered_as(
        &self,
        tx: &mut Tx<'_>,
        id: Id,
        shown: &str,
    ) -> Result<Option<Memory>> {
        let Some(task) = tx.tasks_by_id((id, id))?.pop() else { return Ok(None) };
        let title = show::title(&task.summary(), true);
        let covered = text::normalise(&render::quote(&title)).contains(&text::normalise(shown));
        Ok(covered.then(|| Memory {
            id,
            kind: Kind::Episode,
            project: task.project,
            writer: task.writer,
            created: task.created,
            updated: task.updated,
            ..gate::shape(Draft::new(title), self, &self.now())
        }))
    }
}
