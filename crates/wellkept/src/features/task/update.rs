//! Carrying out a change to a task, in one transaction.

use super::{TaskAction, TaskReply, TaskRequest, plan::Stamp, screen::Screen};
use crate::{
    api::Space,
    commit::{Ledger, gate},
    domain::{Error, ItemChange, NoteKind, Origin, Result, Task},
    store::Action,
};

/// A change under way.
pub(super) struct Update {
    pub(super) stamp: Stamp,
    pub(super) screen: Screen,
    /// The content hash of a note's source.
    digest: Option<String>,
    pub(super) warnings: Vec<String>,
}

impl Space {
    pub(super) fn update_task(&self, request: TaskRequest) -> Result<TaskReply> {
        self.require_writer()?;
        // Git and the disk are asked before the lock is taken.
        let commit = self.current_commit(&request);
        let commit = commit.map(|commit| gate::label("commit", &commit)).transpose()?;
        let digest = match &request.action {
            TaskAction::Note { source: Some(source), .. } => self.digest_of(&source.uri),
            _ => None,
        };
        self.write(|ledger| {
            let stamp = Stamp { writer: self.writer(), commit, at: ledger.now };
            let screen = Screen::new(&self.settings.limits);
            let mut update = Update { stamp, screen, digest, warnings: Vec::new() };
            let mut task = ledger.task_to_update(&request, &mut update)?;
            let (done, number) = update.apply(&mut task, request.action)?;

            task.commit = update.stamp.commit.or(task.commit);
            let (bytes, limit) = (ledger.save_task(&mut task)?, self.settings.limits.task_bytes);
            if bytes > limit {
                return Err(Error::too_large(format!(
                    "the task would pass its limit of {limit} bytes (`limits.task_bytes`); close \
                     it and start another"
                )));
            }
            let text = format!("{done} Items: {}.", task.summary().items);
            let warnings = update.screen.warnings().chain(update.warnings).collect();
            Ok(TaskReply { number, warnings, ..TaskReply::about(&task, text) })
        })
    }
}

impl Ledger<'_> {
    /// The open task that a request is about, which is new if the request starts it.
    fn task_to_update(&mut self, request: &TaskRequest, update: &mut Update) -> Result<Task> {
        let (space, name) = (self.space, request.name.as_str());
        let open = |task: &Task| task.closed.is_none();
        let goal = match &request.action {
            TaskAction::Start { .. } if self.tx.has_open_task(space.project(), name)? => {
                return Err(Error::conflict(
                    "a task of that name is already open; `resume` it, or choose another name",
                ));
            }
            TaskAction::Start { goal, .. } => goal,
            TaskAction::Import { goal, .. } => {
                if let Some(task) = space.task_named(&mut self.tx, name)?.filter(open) {
                    return Ok(task);
                }
                goal.as_deref().unwrap_or("Make every feature pass")
            }
            _ => {
                let task = space.find_task(&mut self.tx, name)?;
                return task.require_open().map(|()| task);
            }
        };
        let (name, goal) = (gate::label("name", name)?, update.screen.text("goal", goal)?);
        Ok(Task::new(name, space.project.clone(), goal, &update.stamp))
    }

    /// Stores a task as its next version, and returns its size.
    pub(super) fn save_task(&mut self, task: &mut Task) -> Result<usize> {
        (task.version, task.updated) = (task.version.saturating_add(1), self.now);
        let action = match (task.version, task.closed) {
            (_, Some(_)) => Action::Archived,
            (1, None) => Action::Added,
            (_, None) => Action::Updated,
        };
        self.tx.log(task.id, action, &self.space.actor, self.now)?;
        self.tx.put_task(task)
    }
}

impl Update {
    /// Changes the task. Returns a sentence that says how, and the item's or note's number.
    fn apply(&mut self, task: &mut Task, action: TaskAction) -> Result<(String, Option<usize>)> {
        let Self { stamp, screen, .. } = self;
        Ok(match action {
            TaskAction::Start { setup, items, person_verifies, .. } => {
                task.setup = screen.optional("set-up command", setup.as_deref())?;
                task.person_verifies = person_verifies;
                let numbers = self.plan(task, &items)?;
                (format!("Started task {}.", task.name), numbers.last().copied())
            }
            TaskAction::Add { items } => {
                let numbers = self.plan(task, &items)?;
                let listed = numbers.iter().map(usize::to_string).collect::<Vec<_>>().join(", ");
                match numbers[..] {
                    [] => return Err(Error::invalid("there is nothing to add; give an item")),
                    [only] => (format!("Planned as item {only}."), Some(only)),
                    [.., last] => (format!("Planned as items {listed}."), Some(last)),
                }
            }
            TaskAction::Set { item, status, evidence, why } => {
                let evidence = screen.optional("evidence", evidence.as_deref())?;
                let why = screen.optional("reason", why.as_deref())?;
                task.set(item, ItemChange { evidence, why, ..stamp.change(status) })?;
                (format!("Item {item} is {status}."), Some(item))
            }
            TaskAction::Reopen { item, why } => {
                task.reopen(item, screen.text("reason", &why)?, stamp)?;
                (format!("Reopened item {item}."), Some(item))
            }
            TaskAction::Remove { item, why } => {
                task.remove(item, screen.text("reason", &why)?, stamp)?;
                (format!("Removed item {item}."), Some(item))
            }
            TaskAction::Note { text, kind, why, source } => {
                let number = self.note(task, kind, &text, why.as_deref(), source)?;
                (format!("Saved as note {number} ({kind})."), Some(number))
            }
            TaskAction::Answer { note, text } => {
                task.answer(note, screen.text("answer", &text)?)?;
                (format!("Answered question {note}."), Some(note))
            }
            TaskAction::Import { features, progress, .. } => {
                (self.import(task, features, progress.as_deref())?, None)
            }
            TaskAction::Resume { .. }
            | TaskAction::Show { .. }
            | TaskAction::List { .. }
            | TaskAction::Export { .. }
            | TaskAction::Close => unreachable!("`Space::task` handles these itself"),
        })
    }

    fn plan(&mut self, task: &mut Task, items: &[String]) -> Result<Vec<usize>> {
        items.iter().map(|item| Ok(task.plan(self.screen.text("item", item)?))).collect()
    }

    fn note(
        &mut self,
        task: &mut Task,
        kind: NoteKind,
        text: &str,
        why: Option<&str>,
        source: Option<Origin>,
    ) -> Result<usize> {
        let note = task.push_note(kind, self.screen.text("note", text)?, &self.stamp);
        note.why = self.screen.optional("reason", why)?;
        note.digest = self.digest.take();
        if let Some(Origin { uri, revision }) = source {
            let revision = self.screen.optional("revision", revision.as_deref())?;
            if revision.is_none() && note.digest.is_none() {
                let warning = "the source is not a file that can be read in this project and has \
                    no revision, so a change to it will not be noticed";
                self.warnings.push(warning.into());
            }
            note.source = Some(Origin::new(self.screen.text("source", &uri)?, revision));
        }
        Ok(note.number)
    }
}
