//! Whole tasks on the move: in an export, between projects, and out of the store.

use serde::{Deserialize, Serialize};

use super::screen::Screen;
use crate::{
    api::Space,
    commit::{Ledger, Outcome, gate},
    domain::{Result, Task, check_name},
    store::{Action, Tx},
};

/// A task's line in an export.
#[derive(Serialize, Deserialize)]
pub(crate) struct ExportedTask {
    task: Task,
    /// The marks by which its project is recognised.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    project_aliases: Vec<String>,
}

impl ExportedTask {
    pub(crate) fn new(space: &Space, tx: &mut Tx<'_>, mut task: Task) -> Result<Self> {
        task.feature_list = task.feature_list.filter(|list| space.may_read_unflagged(list));
        let aliases = task.project.as_ref().map(|project| tx.aliases_of(project)).transpose()?;
        Ok(Self { task, project_aliases: aliases.unwrap_or_default() })
    }

    /// Puts the line through the guards, since a file can be edited. Says whether it was masked.
    pub(crate) fn screen(&mut self, space: &Space) -> Result<bool> {
        // The line says who verified what, which an agent could make up.
        space.require_person("import tasks")?;
        let task = &mut self.task;
        task.name = gate::label("name", &task.name)?;
        task.project =
            task.project.as_ref().map(|name| gate::label("project", name)).transpose()?;
        (1..).zip(&mut task.items).for_each(|(number, item)| item.number = number);
        (1..).zip(&mut task.notes).for_each(|(number, note)| note.number = number);
        let mut screen = Screen::new(&space.settings.limits);
        screen.task(task);
        if let Some(list) = &mut task.feature_list {
            *list = super::features::mask(list, &mut screen);
        }
        self.project_aliases.retain(|alias| check_name("alias", alias).is_ok());
        Ok(screen.has_masked())
    }
}

impl Ledger<'_> {
    /// Stores an exported task. Where the space already has it, the later version wins.
    pub(crate) fn reinstate_task(&mut self, line: ExportedTask) -> Result<Outcome> {
        let ExportedTask { mut task, project_aliases } = line;
        let stored = self.tx.tasks_by_id((task.id, task.id))?.pop();
        let age = |task: &Task| (task.version, task.updated);
        if stored.as_ref().is_some_and(|stored| age(stored) >= age(&task)) {
            return Ok(Outcome::Unchanged);
        }
        task.project = self.canonical_project(task.project)?;
        if let Some(project) = &task.project {
            project_aliases.iter().try_for_each(|alias| self.tx.add_alias(alias, project))?;
        }
        self.tx.delete_task(task.id)?;
        let (action, outcome) = match stored {
            Some(_) => (Action::Updated, Outcome::Updated),
            None => (Action::Added, Outcome::Added),
        };
        self.settle_task(task, action).map(|()| outcome)
    }

    /// Moves every task of one project to another, and counts them.
    pub(crate) fn move_tasks(&mut self, from: &str, into: &str) -> Result<usize> {
        let ids = self.tx.task_ids(Some(from))?;
        for id in &ids {
            let task = Task { project: Some(into.to_owned()), ..self.tx.task(*id)? };
            self.settle_task(task, Action::Updated)?;
        }
        Ok(ids.len())
    }

    /// Stores a task that arrives in a project. If an open one there has its name, both stay, and
    /// the newcomer's id is added to its name.
    fn settle_task(&mut self, mut task: Task, action: Action) -> Result<()> {
        if task.closed.is_none() && self.tx.has_open_task(task.project.as_deref(), &task.name)? {
            task.name = format!("{}-{}", task.name, task.id);
        }
        self.tx.put_task(&task)?;
        self.tx.log(task.id, action, &self.space.actor, self.now)
    }
}
