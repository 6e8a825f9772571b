//! Destroying memories, with everything that was made from them.
//!
//! The rows go in one transaction, which also records the erasure as unfinished. The clean-up of
//! files and backups follows; if it is blocked or killed, the record makes a later one do it.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{
    Context, access,
    clean_up::{CleanUp, drop_mirrors, with_clean_up},
    encode,
    present::present,
};
use crate::{
    commit::{Erase, Erased, lineage},
    domain::{AccessAction, Conditions, Error, ErrorCode, Id, Memory, Result},
    policy::{Caller, path::FilePath},
    search::lookup,
    store::{Erasure, Record, Selection, Tx},
};

/// What to erase.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum EraseTarget {
    /// The memory, file or task with this id, or a unique beginning of it. A path is taken as [`Self::Path`].
    Id(String),
    /// The file at this path under `/memories`, or every file in the folder, deleted ones too.
    Path(String),
    /// The task that the current project knows by this name.
    Task(String),
    /// Everything in the space, in every project.
    All,
    /// The memories, in every project and of any status, that match both as far as they are given.
    Matching {
        /// The conversation in which they were said.
        thread: Option<String>,
        /// What their `fields` hold.
        conditions: Option<Conditions>,
    },
}

/// Proof of an erasure. It holds ids and never content.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub struct Receipt {
    /// Names this erasure.
    pub id: Id,
    /// When it happened.
    pub at: Timestamp,
    /// The memories, files and tasks that were destroyed.
    pub erased: Vec<Id>,
    /// The summaries that were written again without them.
    pub rebuilt: Vec<Id>,
    /// Whether the whole space was erased.
    pub whole_space: bool,
    /// What is left of the clean-up. Whatever it says, nothing erased is served again.
    #[serde(flatten)]
    pub clean_up: CleanUp,
}

pub(crate) fn erase(cx: &Context, target: &EraseTarget) -> Result<Receipt> {
    cx.caller.require_person("erase")?;
    cx.caller.require_writer()?;
    let (done, mut clean_up) = with_clean_up(&cx.services, || erase_rows(cx, target))?;
    access::note(cx, AccessAction::Erased, cx.caller.space.user(), Some(done.id.as_str()));
    if !done.whole_space {
        encode::complete_index(cx);
    }
    clean_up.notes.extend(cx.read(|tx| note_on_earlier_values(tx, target))?);
    Ok(Receipt { clean_up, ..done })
}

/// The other memories that an erasure of these would destroy, for a person to see beforehand.
pub(crate) fn erased_with(tx: &mut Tx<'_>, caller: &Caller, ids: &[Id]) -> Result<Vec<Memory>> {
    caller.require_person("erase")?;
    let mut memories = Vec::new();
    for id in lineage(tx, ids)?.into_iter().filter(|id| !ids.contains(id)) {
        if let Some(record) = tx.memory_by_id(id)? {
            memories.push(present(tx, caller, record)?);
        }
    }
    Ok(memories)
}

/// The transaction of an erasure. The receipt says nothing yet of the clean-up.
pub(super) fn erase_rows(cx: &Context, target: &EraseTarget) -> Result<Receipt> {
    let mut erasure = Erasure::new(&cx.caller.space, cx.caller.now().timestamp());
    erasure.whole_space = *target == EraseTarget::All;
    let Erasure { id, at, whole_space, .. } = erasure;
    drop_mirrors(cx.services.database.as_ref(), &cx.caller)?;
    let Erased { destroyed, rebuilt } = cx.unmetered().write(|commit| {
        erasure.ids = named_by(commit.tx(), &cx.caller, target)?;
        commit.submit(Erase { erasure, leaves_traces: |_| true })
    })?;
    let (seqs, rebuilt): (Vec<_>, _) =
        rebuilt.into_iter().map(|one| (one.seq, one.memory.id)).unzip();
    if !seqs.is_empty() {
        encode::written(cx, &seqs);
    }
    Ok(Receipt { id, at, erased: destroyed, rebuilt, whole_space, clean_up: CleanUp::done() })
}

fn named_by(tx: &mut Tx<'_>, caller: &Caller, target: &EraseTarget) -> Result<Vec<Id>> {
    match target {
        EraseTarget::Id(id) if id.starts_with('/') => {
            named_by(tx, caller, &EraseTarget::Path(id.clone()))
        }
        EraseTarget::Id(id) => match lookup::memory(tx, caller, id) {
            Err(error) if error.code() == ErrorCode::NotFound => {
                let tasks = Id::range(id).map(|range| tx.tasks_by_id(range));
                match &tasks.transpose()?.unwrap_or_default()[..] {
                    [task] => Ok(vec![task.id]),
                    _ => Err(error),
                }
            }
            found => Ok(vec![found?.memory.id]),
        },
        EraseTarget::Path(path) => {
            let ids = tx.file_ids_within(FilePath::parse(path)?.as_str())?;
            if ids.is_empty() {
                return Err(Error::not_found(
                    "no file or folder has that path; `files` lists them",
                ));
            }
            Ok(ids)
        }
        EraseTarget::Task(name) => match lookup::task(tx, caller, name)? {
            Some(task) => Ok(vec![task.id]),
            None => Err(Error::not_found("no task here has that name; `task list` shows them")),
        },
        EraseTarget::All => Ok(Vec::new()),
        EraseTarget::Matching { thread, conditions } => {
            if thread.is_none() && conditions.as_ref().is_none_or(Conditions::are_empty) {
                return Err(Error::invalid(
                    "name a thread or a condition; `all` erases everything",
                ));
            }
            let mut ids = Vec::new();
            tx.visit(Selection::default(), |_, Record { memory, .. }| {
                ids.extend(memory.matches(thread, conditions).then_some(memory.id));
                Ok(())
            })?;
            if ids.is_empty() {
                return Err(Error::not_found("no memory matches; `list` takes the same filters"));
            }
            Ok(ids)
        }
    }
}

/// A word on the memories that stay because they were changed in another conversation.
fn note_on_earlier_values(tx: &mut Tx<'_>, target: &EraseTarget) -> Result<Option<String>> {
    let EraseTarget::Matching { thread: thread @ Some(_), conditions } = target else {
        return Ok(None);
    };
    let mut ids = Vec::new();
    for seq in tx.versioned_by(Timestamp::MAX)? {
        let mut versions = tx.versions(seq)?.into_iter();
        ids.extend(
            versions.find(|old| old.matches(thread, conditions)).map(|old| old.id.to_string()),
        );
    }
    Ok((!ids.is_empty()).then(|| {
        format!(
            "These were changed since, and keep a value from that thread in their history: {}. Erase \
             them by id to remove it.",
            ids.join(" ")
        )
    }))
}
