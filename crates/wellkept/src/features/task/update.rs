//! Carrying out a change to a task, in one transaction.

use super::{TaskAction, TaskReply, TaskRequest, find, sources};
use crate::{
    commit::{
        WriteTask,
        gate::{self, task::TaskGate},
    },
    domain::{Error, ItemChange, NoteKind, Origin, Result, Task, Writer, plan::Stamp},
    features::Context,
    policy::Caller,
    search::lookup,
    store::Tx,
};

/// A change under way.
pub(super) struct Update {
    pub(super) stamp: Stamp,
    pub(super) screen: TaskGate,
    /// The content hash of a note's source.
    digest: Option<String>,
    pub(super) warnings: Vec<String>,
}

pub(super) fn update(cx: &Context, request: TaskRequest) -> Result<TaskReply> {
    cx.caller.require_writer()?;
    // Git and the disk are asked before the lock is taken.
    let head = sources::current_commit(cx, &request);
    let head = head.map(|commit| gate::label("commit", &commit)).transpose()?;
    let digest = match &request.action {
        TaskAction::Note { source: Some(source), .. } => sources::digest_of(cx, &source.uri),
        _ => None,
    };
    cx.write(|commit| {
        let stamp = Stamp { writer: cx.caller.writer(), commit: head, at: commit.now };
        let screen = TaskGate::new(&cx.caller.settings.limits);
        let mut update = Update { stamp, screen, digest, warnings: Vec::new() };
        let (mut task, stored) = task_to_update(commit.tx(), &cx.caller, &request, &mut update)?;
        let (done, number) = update.apply(&mut task, request.action)?;

        task.commit = update.stamp.commit.or(task.commit);
        let task = commit.submit(WriteTask { new: task, stored })?;
        let text = format!("{done} Items: {}.", task.summary().items);
        let warnings = update.screen.warnings().chain(update.warnings).collect();
        Ok(TaskReply { number, warnings, ..TaskReply::about(&task, text) })
    })
}

/// The open task that a request is about, which is new if the request starts it, and what is stored
/// under its name.
fn task_to_update(
    tx: &mut Tx<'_>,
    caller: &Caller,
    TaskRequest { name, action, .. }: &TaskRequest,
    update: &mut Update,
) -> Result<(Task, Option<Task>)> {
    let goal = match action {
        TaskAction::Start { .. } if tx.open_task(caller.project(), name)?.is_some() => {
            return Err(Error::conflict(
                "a task of that name is already open; `resume` it, or choose another name",
            ));
        }
        TaskAction::Start { goal, .. } => goal,
        TaskAction::Import { goal, .. }
            if lookup::task(tx, caller, name)?.is_none_or(|task| task.closed.is_some()) =>
        {
            goal.as_deref().unwrap_or("Make every feature pass")
        }
        _ => {
            let task = find(tx, caller, name)?;
            return task.require_open().map(|()| (task.clone(), Some(task)));
        }
    };
    let (name, goal) = (gate::label("name", name)?, update.screen.text("goal", goal)?);
    let namesake = tx.task_by_name(caller.project(), &name)?;
    let mut task = Task::new(name, caller.project.clone(), goal, &update.stamp);
    // Starting a task again is no way for an agent to verify its own work.
    task.person_verifies = caller.writer() == Writer::Agent
        && namesake.as_ref().is_some_and(|old| old.person_verifies);
    Ok((task, namesake))
}

impl Update {
    /// Changes the task. Returns a sentence that says how, and the item's or note's number.
    fn apply(&mut self, task: &mut Task, action: TaskAction) -> Result<(String, Option<usize>)> {
        let Self { stamp, screen, .. } = self;
        Ok(match action {
            TaskAction::Start { setup, items, person_verifies, .. } => {
                task.setup = screen.optional("set-up command", setup.as_deref())?;
                task.person_verifies |= person_verifies;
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
