//! What a task is.

pub(crate) mod plan;

use std::fmt;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Id, Origin, Writer, named_enum};
use crate::domain::text;

/// A summary shows this much of the goal.
const GOAL_BYTES: usize = 160;

named_enum! {
    /// How far an item has got.
    pub enum ItemStatus {
        /// Not begun.
        Todo = "todo",
        /// Begun.
        Doing = "doing",
        /// Cannot go on for now.
        Blocked = "blocked",
        /// Claimed to be finished; nobody has checked.
        Done = "done",
        /// Finished, with evidence.
        Verified = "verified",
        /// Taken out of the plan, with a reason. It keeps its number.
        Removed = "removed",
    }
}

impl ItemStatus {
    /// Whether it is at least claimed to be finished.
    pub(crate) fn passes(self) -> bool {
        matches!(self, Self::Done | Self::Verified)
    }

    pub(crate) fn is_unfinished(self) -> bool {
        matches!(self, Self::Todo | Self::Doing | Self::Blocked)
    }
}

named_enum! {
    /// What a note records.
    #[derive(Default)]
    pub enum NoteKind {
        /// What has happened.
        #[default]
        Progress = "progress",
        /// What was chosen.
        Decision = "decision",
        /// What is not known. It stays open until it is answered.
        Question = "question",
        /// What the writer proposes to do next. Only the latest one counts.
        Next = "next",
    }
}

/// The whole record of a piece of work.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub struct Task {
    /// Stays the same through every change.
    pub id: Id,
    /// Unique among the open tasks of its project, whatever the case and spacing.
    pub name: String,
    /// The project that it belongs to; with none, it is seen from every project.
    pub project: Option<String>,
    /// What it is meant to achieve.
    pub goal: String,
    /// The command that gets a new worker ready. Wellkept never runs it.
    pub setup: Option<String>,
    /// Only a person may mark an item as verified.
    #[serde(default)]
    pub person_verifies: bool,
    /// The plan. Items are never dropped, reordered or reworded.
    #[serde(default)]
    pub items: Vec<Item>,
    /// The notes, the oldest first.
    #[serde(default)]
    pub notes: Vec<Note>,
    /// Who started it.
    pub writer: Writer,
    /// The git commit at its latest change.
    pub commit: Option<String>,
    /// Counts its changes from 1.
    pub version: u32,
    /// When it was started.
    pub created: Timestamp,
    /// When it last changed.
    pub updated: Timestamp,
    /// When it was closed.
    pub closed: Option<Timestamp>,
    /// The episode that closing it left.
    pub episode: Option<Id>,
    /// The `feature_list.json` that was imported last. Only an export of the space includes it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub feature_list: Option<String>,
}

/// One step of a task's plan.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub struct Item {
    /// Counts from 1.
    pub number: usize,
    /// What is to be done.
    pub text: String,
    /// How far it has got.
    pub status: ItemStatus,
    /// The steps that an imported feature lists.
    pub steps: Option<String>,
    /// Identifies the entry of `feature_list.json` that it came from.
    pub feature: Option<String>,
    /// Every change of its status, the oldest first.
    #[serde(default)]
    pub changes: Vec<ItemChange>,
}

/// A change of an item's status.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub struct ItemChange {
    /// The status that the item was given.
    pub status: ItemStatus,
    /// What shows that it is finished.
    pub evidence: Option<String>,
    /// Why it was blocked, reopened or removed.
    pub why: Option<String>,
    /// Who changed it.
    pub writer: Writer,
    /// The git commit at that time.
    pub commit: Option<String>,
    /// When.
    pub at: Timestamp,
}

/// Something that the next worker should know.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub struct Note {
    /// Counts from 1, through the notes of all kinds.
    pub number: usize,
    /// What it records.
    pub kind: NoteKind,
    /// The note itself.
    pub text: String,
    /// The reason behind a decision.
    pub why: Option<String>,
    /// What closed a question.
    pub answer: Option<String>,
    /// The document that it rests on.
    pub source: Option<Origin>,
    /// A hash of that document's content, if it was a file in the project.
    pub digest: Option<String>,
    /// Who wrote it.
    pub writer: Writer,
    /// The git commit at that time.
    pub commit: Option<String>,
    /// When it was written.
    pub at: Timestamp,
}

/// A task in a line.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub struct TaskSummary {
    /// The task's id.
    pub id: Id,
    /// Its name.
    pub name: String,
    /// Its project.
    pub project: Option<String>,
    /// The beginning of its goal.
    pub goal: String,
    /// How its items stand.
    pub items: Tally,
    /// Who started it.
    pub writer: Writer,
    /// When it last changed.
    pub updated: Timestamp,
    /// When it was closed.
    pub closed: Option<Timestamp>,
}

/// How many items have each status.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub struct Tally {
    /// Not begun.
    pub todo: usize,
    /// Begun.
    pub doing: usize,
    /// Held up.
    pub blocked: usize,
    /// Claimed, but not verified.
    pub done: usize,
    /// Verified.
    pub verified: usize,
    /// No longer in the plan.
    pub removed: usize,
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { todo, doing, blocked, done, verified, removed } = *self;
        write!(f, "{verified} verified, {done} claimed, {} unfinished", todo + doing + blocked)?;
        if blocked > 0 {
            write!(f, " of which {blocked} blocked")?;
        }
        if removed > 0 {
            write!(f, ", {removed} removed")?;
        }
        Ok(())
    }
}

impl Task {
    pub(crate) fn summary(&self) -> TaskSummary {
        let count = |status| self.items_in(status).count();
        TaskSummary {
            id: self.id,
            name: self.name.clone(),
            project: self.project.clone(),
            goal: text::shorten(&self.goal, GOAL_BYTES).into_owned(),
            items: Tally {
                todo: count(ItemStatus::Todo),
                doing: count(ItemStatus::Doing),
                blocked: count(ItemStatus::Blocked),
                done: count(ItemStatus::Done),
                verified: count(ItemStatus::Verified),
                removed: count(ItemStatus::Removed),
            },
            writer: self.writer,
            updated: self.updated,
            closed: self.closed,
        }
    }

    pub(crate) fn items_in(&self, status: ItemStatus) -> impl Iterator<Item = &Item> {
        self.items.iter().filter(move |item| item.status == status)
    }

    /// The notes of one kind, the newest first.
    pub(crate) fn latest(&self, kind: NoteKind) -> impl Iterator<Item = &Note> {
        self.notes.iter().rev().filter(move |note| note.kind == kind)
    }
}
