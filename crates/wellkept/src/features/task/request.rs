//! What can be asked of a task, and what comes back. Every surface uses these two shapes.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Drift;
use crate::domain::{Id, ItemStatus, NoteKind, Origin, Task, TaskSummary};

/// An action on a task. In JSON the action's fields stand beside the others:
/// `{"action":"set","name":"billing","item":2,"status":"done"}`.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub struct TaskRequest {
    /// The task's name or id. A name means the open task, or else the one that was closed last.
    #[serde(default)]
    pub name: String,
    /// What to do.
    #[serde(flatten)]
    pub action: TaskAction,
    /// The commit that is checked out, for where the engine cannot look, as on a server. Where it
    /// can, only a person's word counts for more than what it sees.
    pub commit: Option<String>,
    /// The current revisions of sources that the engine cannot read, by URI.
    #[serde(default)]
    pub revisions: BTreeMap<String, String>,
    /// List the tasks of every project, not only the current one.
    #[serde(default)]
    pub all_projects: bool,
}

impl TaskRequest {
    /// `action` on the task called `name`. [`TaskAction::List`] ignores the name.
    pub fn new(name: impl Into<String>, action: TaskAction) -> Self {
        Self {
            name: name.into(),
            action,
            commit: None,
            revisions: BTreeMap::new(),
            all_projects: false,
        }
    }
}

/// What to do with a task.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(tag = "action", rename_all = "snake_case")]
#[non_exhaustive]
pub enum TaskAction {
    /// Opens a task in the current project.
    Start {
        /// What it is meant to achieve.
        goal: String,
        /// The command that gets a new worker ready.
        setup: Option<String>,
        /// Its first items.
        #[serde(default)]
        items: Vec<String>,
        /// Only a person may mark an item as verified.
        #[serde(default)]
        person_verifies: bool,
    },
    /// Adds items. One that is already in the plan is not added again.
    Add {
        /// What is to be done.
        items: Vec<String>,
    },
    /// Changes an item's status. A finished item goes back only by [`Self::Reopen`].
    Set {
        /// The item's number.
        item: usize,
        /// Anything but `removed`.
        status: ItemStatus,
        /// What shows that it is finished; `verified` needs it.
        evidence: Option<String>,
        /// What blocks it.
        why: Option<String>,
    },
    /// Sends a finished or removed item back to `todo`.
    Reopen {
        /// The item's number.
        item: usize,
        /// The reason, which stays on the record.
        why: String,
    },
    /// Takes an item out of the plan.
    Remove {
        /// The item's number.
        item: usize,
        /// The reason, which stays on the record.
        why: String,
    },
    /// Writes a note.
    Note {
        /// The note itself.
        text: String,
        /// Defaults to progress.
        #[serde(default)]
        kind: NoteKind,
        /// The reason behind a decision.
        why: Option<String>,
        /// The file or URL that it rests on.
        source: Option<Origin>,
    },
    /// Closes a question.
    Answer {
        /// The question's number among the notes.
        note: usize,
        /// The answer.
        text: String,
    },
    /// Gives what a new worker needs, in at most 1,500 tokens.
    Resume {
        /// Counts from 1. Later pages hold what did not fit.
        page: Option<usize>,
    },
    /// Gives the whole record, or one item or note in full. For an agent, the text of the whole
    /// record stops after the goal and the set-up command.
    Show {
        /// An item's number.
        item: Option<usize>,
        /// A note's number.
        note: Option<usize>,
    },
    /// Lists the open tasks that the current project sees.
    List {
        /// List the closed ones instead.
        #[serde(default)]
        closed: bool,
    },
    /// Archives the task, and leaves one episode that says how it stood.
    Close,
    /// Reads the files of a long-running agent's harness into a task, starting it if need be.
    Import {
        /// The goal, if the task is new.
        goal: Option<String>,
        /// The content of `feature_list.json`.
        features: Option<String>,
        /// The content of `claude-progress.txt`.
        progress: Option<String>,
    },
    /// Gives those files, brought up to date.
    Export {
        /// The present `feature_list.json`; defaults to the one imported. Only `passes` changes.
        features: Option<String>,
        /// The present `claude-progress.txt`. The notes that it lacks are appended.
        progress: Option<String>,
    },
}

/// The result of [`Space::task`](crate::Space::task). An action fills in the fields that it has.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(default)]
#[non_exhaustive]
pub struct TaskReply {
    /// The result for a model or a person to read.
    pub text: String,
    /// An estimate of its tokens, on the safe side.
    pub tokens: usize,
    /// How the task stands.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub task: Option<TaskSummary>,
    /// The number of the item or note that was written; of several, the last.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub number: Option<usize>,
    /// How many entries are left for later pages.
    pub omitted: usize,
    /// The sources and the commit that are no longer what the task recorded.
    pub changed: Vec<Drift>,
    /// What was masked, flagged or passed over.
    pub warnings: Vec<String>,
    /// From `list`: the tasks, the most recently changed first.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tasks: Option<Vec<TaskSummary>>,
    /// From `show`: the whole record.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub record: Option<Task>,
    /// From `close`: the episode that it left.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub episode: Option<Id>,
    /// From `export`: the content of `feature_list.json`, unless the task has no items.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub features: Option<String>,
    /// From `export`: the content of `claude-progress.txt`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub progress: Option<String>,
}

impl TaskReply {
    pub(super) fn about(task: &Task, text: String) -> Self {
        Self { text, task: Some(task.summary()), ..Self::default() }
    }
}
