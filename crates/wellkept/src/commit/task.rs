//! Writing a task.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use super::{
    Change, Commit, exported,
    gate::{self, task::TaskGate},
};
use crate::{
    domain::{Error, Id, Outcome, Result, Task},
    policy::{
        Caller,
        authority::{Act, Verdict},
        tasks,
    },
    store::Action,
};

/// The next version of a task, or its first.
pub(crate) struct WriteTask {
    pub(crate) new: Task,
    /// Its last version or, for a new task, the last one of its name.
    pub(crate) stored: Option<Task>,
}

impl Change for WriteTask {
    type Applied = Task;

    fn screen(&mut self, caller: &Caller) -> Result<bool> {
        // A task can be long, and what is stored of it has passed before.
        let known = self.stored.iter_mut().flat_map(gate::task::texts);
        let known: HashSet<&str> = known.map(|text| text.as_str()).collect();
        let mut gate = TaskGate::new(&caller.settings.limits);
        let texts = gate::task::texts(&mut self.new).into_iter();
        texts.filter(|text| !known.contains(text.as_str())).for_each(|text| gate.guard(text));
        Ok(gate.has_masked())
    }

    fn act(&self) -> Act<'_> {
        Act::Task { new: &self.new, stored: self.stored.as_ref() }
    }

    fn apply(self, _: Verdict, commit: &mut Commit<'_>) -> Result<Task> {
        let task =
            Task { version: self.new.version.saturating_add(1), updated: commit.now, ..self.new };
        let (bytes, limit) = (commit.tx.put_task(&task)?, commit.caller.settings.limits.task_bytes);
        let action = match (task.version, task.closed) {
            (_, Some(_)) => Action::Archived,
            _ if bytes > limit => {
                return Err(Error::too_large(format!(
                    "the task would pass its limit of {limit} bytes (`limits.task_bytes`); close it \
                     and start another"
                )));
            }
            (1, None) => Action::Added,
            (_, None) => Action::Updated,
        };
        commit.log(task.id, action).map(|()| task)
    }
}

/// A task's line in an export. Where the space has the task too, the two are merged.
#[derive(Serialize, Deserialize)]
pub(crate) struct ExportedTask {
    pub(crate) task: Task,
    /// The marks by which its project is recognised.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) project_aliases: Vec<String>,
}

impl Change for ExportedTask {
    type Applied = Outcome;

    fn screen(&mut self, caller: &Caller) -> Result<bool> {
        screen_foreign(&mut self.task, caller)
    }

    /// The line says who verified what, which an agent could make up.
    fn act(&self) -> Act<'_> {
        Act::Curate("import tasks")
    }

    fn apply(self, _: Verdict, commit: &mut Commit<'_>) -> Result<Outcome> {
        let Self { mut task, project_aliases } = self;
        exported::join_project(commit, &mut task.project, &project_aliases)?;
        let Some(stored) = commit.tx.task_by_id(task.id)? else {
            return arrive(commit, task, Action::Added).map(|()| Outcome::Added);
        };
        let merged = tasks::merge(&stored, task);
        if merged == stored {
            return Ok(Outcome::Unchanged);
        }
        commit.tx.delete_task(stored.id)?;
        arrive(commit, merged, Action::Updated).map(|()| Outcome::Updated)
    }
}

/// Stores a task that arrives in a project. If an open one there has its name, both stay, and the
/// newcomer's id is added to its name.
pub(super) fn arrive(commit: &mut Commit<'_>, mut task: Task, action: Action) -> Result<()> {
    if namesake(commit, &task)?.is_some() {
        task.name = format!("{}-{}", task.name, task.id);
    }
    commit.tx.put_task(&task)?;
    commit.log(task.id, action)
}

/// Another open task that has the name which `task` needs.
pub(super) fn namesake(commit: &mut Commit<'_>, task: &Task) -> Result<Option<Id>> {
    let holder = commit.tx.open_task(task.project.as_deref(), &task.name)?;
    Ok(holder.filter(|id| *id != task.id && task.closed.is_none()))
}

/// Puts a task from another store through the gate, and says whether a secret was masked.
pub(super) fn screen_foreign(task: &mut Task, caller: &Caller) -> Result<bool> {
    task.name = gate::label("name", &task.name)?;
    task.project = task.project.as_ref().map(|name| gate::label("project", name)).transpose()?;
    (1..).zip(&mut task.items).for_each(|(number, item)| item.number = number);
    (1..).zip(&mut task.notes).for_each(|(number, note)| note.number = number);
    let mut gate = TaskGate::new(&caller.settings.limits);
    gate::task::texts(task).into_iter().for_each(|text| gate.guard(text));
    Ok(gate.has_masked())
}
