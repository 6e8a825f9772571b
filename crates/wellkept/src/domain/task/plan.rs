//! The rules by which a task changes. Pure; every text has been screened by now.

use jiff::Timestamp;

use crate::domain::{
    Error, Id, Item, ItemChange, ItemStatus, Note, NoteKind, Result, Task, Writer,
};

/// Who is making a change, when, and at which commit.
pub(crate) struct Stamp {
    pub(crate) writer: Writer,
    pub(crate) commit: Option<String>,
    pub(crate) at: Timestamp,
}

impl Stamp {
    pub(crate) fn change(&self, status: ItemStatus) -> ItemChange {
        let Self { writer, at, .. } = *self;
        ItemChange { status, evidence: None, why: None, writer, commit: self.commit.clone(), at }
    }
}

impl Task {
    /// A task that has not been saved yet, and so is at version 0.
    pub(crate) fn new(name: String, project: Option<String>, goal: String, stamp: &Stamp) -> Self {
        Self {
            id: Id::random(),
            name,
            project,
            goal,
            setup: None,
            person_verifies: false,
            items: Vec::new(),
            notes: Vec::new(),
            writer: stamp.writer,
            commit: None,
            version: 0,
            created: stamp.at,
            updated: stamp.at,
            closed: None,
            episode: None,
            feature_list: None,
        }
    }

    pub(crate) fn require_open(&self) -> Result<()> {
        if self.closed.is_some() {
            let name = &self.name;
            return Err(Error::conflict(format!("task {name} is closed; start a new one")));
        }
        Ok(())
    }

    /// The number of the item that says `text`, which is added if the plan lacks it. A worker that
    /// plans again therefore repeats nothing.
    pub(crate) fn plan(&mut self, text: String) -> usize {
        let same = |item: &&Item| item.text == text && item.status != ItemStatus::Removed;
        match self.items.iter().find(same) {
            Some(item) => item.number,
            None => self.push_item(text).number,
        }
    }

    pub(crate) fn push_item(&mut self, text: String) -> &mut Item {
        let (number, status, changes) = (self.items.len() + 1, ItemStatus::Todo, Vec::new());
        self.items.push_mut(Item { number, text, status, steps: None, feature: None, changes })
    }

    pub(crate) fn push_note(&mut self, kind: NoteKind, text: String, stamp: &Stamp) -> &mut Note {
        self.notes.push_mut(Note {
            number: self.notes.len() + 1,
            kind,
            text,
            why: None,
            answer: None,
            source: None,
            digest: None,
            writer: stamp.writer,
            commit: stamp.commit.clone(),
            at: stamp.at,
        })
    }

    pub(crate) fn set(&mut self, number: usize, change: ItemChange) -> Result<()> {
        use ItemStatus::{Done, Removed, Verified};
        let place = place("item", number, self.items.len())?;
        match (self.items[place].status, change.status) {
            (_, Removed) => Err(Error::invalid("use `remove`, with a reason, to take an item out")),
            (from @ Removed, _) | (from @ Verified, Done) => Err(needs_reopening(number, from)),
            (from, to) if from.passes() && !to.passes() => Err(needs_reopening(number, from)),

            (_, Verified) if change.evidence.is_none() => Err(Error::invalid(
                "`verified` needs `evidence`, such as the test that passed; otherwise use `done`",
            )),
            _ => {
                self.items[place].record(change);
                Ok(())
            }
        }
    }

    pub(crate) fn reopen(&mut self, number: usize, why: String, stamp: &Stamp) -> Result<()> {
        let item = self.item_mut(number)?;
        if item.status.is_unfinished() {
            let status = item.status;
            return Err(Error::conflict(format!("item {number} is still {status}; use `set`")));
        }
        item.record(ItemChange { why: Some(why), ..stamp.change(ItemStatus::Todo) });
        Ok(())
    }

    pub(crate) fn remove(&mut self, number: usize, why: String, stamp: &Stamp) -> Result<()> {
        let change = ItemChange { why: Some(why), ..stamp.change(ItemStatus::Removed) };
        self.item_mut(number).map(|item| item.record(change))
    }

    pub(crate) fn answer(&mut self, number: usize, answer: String) -> Result<()> {
        let place = place("note", number, self.notes.len())?;
        let note = &mut self.notes[place];
        if note.kind != NoteKind::Question {
            return Err(Error::invalid(format!(
                "note {number} is not a question; `resume` shows the numbers of the open ones"
            )));
        }
        if note.answer.as_ref().is_some_and(|given| *given != answer) {
            return Err(Error::conflict(format!(
                "question {number} has been answered; record a change of mind as a decision"
            )));
        }
        note.answer = Some(answer);
        Ok(())
    }

    fn item_mut(&mut self, number: usize) -> Result<&mut Item> {
        place("item", number, self.items.len()).map(|place| &mut self.items[place])
    }
}

impl Item {
    /// Takes a new status. Repeating the present one, with nothing to add, is not a change.
    pub(crate) fn record(&mut self, change: ItemChange) {
        if change.status != self.status || change.evidence.is_some() || change.why.is_some() {
            self.status = change.status;
            self.changes.push(change);
        }
    }
}

/// Where the item or note with this number is in a list of `count`.
pub(crate) fn place(what: &str, number: usize, count: usize) -> Result<usize> {
    number.checked_sub(1).filter(|place| *place < count).ok_or_else(|| {
        Error::not_found(format!(
            "there is no {what} {number}; the task has {count}, numbered from 1"
        ))
    })
}

fn needs_reopening(number: usize, status: ItemStatus) -> Error {
    Error::conflict(format!(
        "item {number} is {status}; only `reopen`, with a reason, takes it back"
    ))
}
