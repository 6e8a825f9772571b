//! Which task a name means.

use crate::{
    api::Space,
    domain::{Error, Id, Result, Task, TaskSummary},
    store::Tx,
};

/// A shorter beginning of an id is too easily a mistyped name.
const SHORTEST_ID: usize = 4;

impl Space {
    /// The open or the closed tasks that the current project sees, the latest changed first.
    pub(super) fn tasks(&self, closed: bool) -> Result<Vec<TaskSummary>> {
        self.read(|tx| tx.task_summaries(self.project(), !closed))
    }

    pub(super) fn find_task(&self, tx: &mut Tx<'_>, name: &str) -> Result<Task> {
        if name.trim().is_empty() {
            return Err(Error::invalid("the task's `name` is missing; `list` shows the names"));
        }
        self.task_named(tx, name)?.ok_or_else(|| {
            Error::not_found("no task here has that name; `list` shows them, and `start` opens one")
        })
    }

    /// The task that the current project knows by this name, or else the one with this id.
    pub(crate) fn task_named(&self, tx: &mut Tx<'_>, name: &str) -> Result<Option<Task>> {
        if let Some(task) = tx.task_by_name(self.project(), name)? {
            return Ok(Some(task));
        }
        let Some(range) = Id::range(name).filter(|_| name.trim().len() >= SHORTEST_ID) else {
            return Ok(None);
        };
        let mut tasks = tx.tasks_by_id(range)?;
        if tasks.len() > 1 {
            return Err(Error::invalid("several tasks' ids begin like that; give more of it"));
        }
        Ok(tasks.pop())
    }
}
