//! Open tasks in the briefing and in recall.

use super::show;
use crate::{
    domain::{
        Draft, Id, Kind, Memory, Note, NoteKind, Result, Task, TaskSummary, WritePolicy, Writer,
    },
    language::guard,
    policy::Caller,
    store::Tx,
};

/// An entry for each open task that the current project sees, the latest changed first.
pub(crate) fn briefing_entries(tx: &mut Tx<'_>, caller: &Caller) -> Result<Vec<String>> {
    let entry = |task: &TaskSummary| show::summary(task, &briefed_title(task, caller));
    Ok(tx.task_summaries(caller.project(), false, true)?.iter().map(entry).collect())
}

/// The latest decisions of the open tasks that were changed last, as far as an agent may be given
/// them unreviewed.
pub(crate) fn decisions(tx: &mut Tx<'_>, caller: &Caller) -> Result<Vec<(TaskSummary, Note)>> {
    const TASKS: usize = 10;
    const NOTES: usize = 100;
    let is_given = |note: &&Note| {
        (caller.settings.writes != WritePolicy::Review || note.writer == Writer::Person)
            && ![&note.text].into_iter().chain(&note.why).any(|text| guard::steers(text))
    };
    let mut decisions = Vec::new();
    for summary in tx.task_summaries(caller.project(), false, true)?.into_iter().take(TASKS) {
        let task = tx.task(summary.id)?;
        let notes = task.latest(NoteKind::Decision).take(NOTES).filter(is_given);
        decisions.extend(notes.map(|note| (summary.clone(), note.clone())));
    }
    Ok(decisions)
}

/// A task's entry in the shape of a memory. It is not stored; it stands in for the task when an agent
/// offers the entry back as something new.
pub(crate) fn as_memory(tx: &mut Tx<'_>, caller: &Caller, id: Id) -> Result<Option<Memory>> {
    Ok(tx.task_by_id(id)?.map(|task| {
        let entry = caller.compose(Draft::new(briefed_title(&task.summary(), caller)));
        let Task { project, writer, created, updated, .. } = task;
        Memory { id, kind: Kind::Episode, project, writer, created, updated, ..entry }
    }))
}

/// Tasks take effect at once, so they must not carry an agent's words past a review policy.
fn briefed_title(task: &TaskSummary, caller: &Caller) -> String {
    if caller.settings.writes == WritePolicy::Review && task.writer == Writer::Agent {
        return "An agent's task; resume it by this id".into();
    }
    show::title(task)
}
