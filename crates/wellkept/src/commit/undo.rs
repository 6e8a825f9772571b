//! Putting memories, and the review items about them, back as they were.

use serde::{Deserialize, Serialize};

use super::{Change, Commit, ExportedFlag, file};
use crate::{
    domain::{Error, Id, Kind, Memory, Result, Status},
    policy::authority::{Act, Verdict},
    store::{Action, Record, Seq, Tx},
};

/// Some memories as they were before a change, and how that left them.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Snapshot {
    /// No standing means that the change took the memory away, as approving does with a proposal.
    pub(crate) memories: Vec<(Memory, Option<Standing>)>,
    pub(crate) flags: Vec<ExportedFlag>,
}

/// Enough of a memory to tell whether something else has changed it since.
#[derive(PartialEq, Serialize, Deserialize)]
pub(crate) struct Standing(Id, Status);

impl Standing {
    pub(crate) fn of(tx: &mut Tx<'_>, id: Id) -> Result<Option<Self>> {
        Ok(tx
            .memory_by_id(id)?
            .map(|Record { memory, .. }| Self(memory.revision_id, memory.status)))
    }
}

/// A return to a snapshot. An earlier text comes back as a new revision, so none is lost. It comes to
/// the memories that it wrote.
pub(crate) struct Undo(pub(crate) Snapshot);

impl Change for Undo {
    type Applied = Vec<Seq>;

    fn act(&self) -> Act<'_> {
        Act::Curate("undo a change")
    }

    fn apply(self, _: Verdict, commit: &mut Commit<'_>) -> Result<Vec<Seq>> {
        let Snapshot { mut memories, mut flags } = self.0;
        for (memory, left) in &memories {
            if Standing::of(&mut commit.tx, memory.id)? != *left {
                return Err(Error::conflict("it has changed again since, so nothing was undone"));
            }
        }
        // What is in use now may hold the key or the text of what comes back.
        memories.sort_by_key(|(memory, left)| {
            (memory.status == Status::Active, !matches!(left, Some(Standing(_, Status::Active))))
        });
        let mut seqs = Vec::new();
        for (memory, _) in memories {
            let was = memory.id;
            let record = put_back(commit, memory)?;
            for flag in &mut flags {
                let ids = [&mut flag.id, &mut flag.memory].into_iter().chain(&mut flag.other);
                ids.filter(|id| **id == was).for_each(|id| *id = record.memory.id);
            }
            seqs.push(record.seq);
        }
        put_back_flags(commit, &seqs, flags).map(|()| seqs)
    }
}

fn put_back(commit: &mut Commit<'_>, memory: Memory) -> Result<Record> {
    let Some(current) = commit.tx.memory_by_id(memory.id)? else {
        // Other machines have been told that its id is gone for good.
        let (id, revision_id, parents) = (Id::random(), Id::random(), Vec::new());
        return commit.add(Memory { id, revision_id, parents, version: 1, ..memory });
    };
    if (Memory { last_used: memory.last_used, ..current.memory.clone() }) == memory {
        return Ok(current);
    }
    let returns = current.memory.status == Status::Archived && memory.status != Status::Archived;
    if memory.kind == Kind::File && returns {
        file::require_place(commit, &memory)?;
    }
    if memory.status == Status::Active && commit.rival(&memory)?.is_some() {
        return Err(Error::conflict("another memory has taken its place, so nothing was undone"));
    }
    if memory.status != Status::Active {
        commit.withdraw_questions(current.seq, false)?;
    }
    if memory.revision_id != current.memory.revision_id {
        return commit.revise(&current, memory);
    }
    let action = match memory.status {
        Status::Active => Action::Restored,
        Status::Pending => Action::Held,
        Status::Archived => Action::Archived,
    };
    let memory = Memory { version: current.memory.version, ..memory };
    commit.amend(Record { seq: current.seq, memory }, action)
}

/// Makes `flags` the items about these memories, beside any question that has been asked meanwhile.
fn put_back_flags(commit: &mut Commit<'_>, seqs: &[Seq], flags: Vec<ExportedFlag>) -> Result<()> {
    for seq in seqs {
        for flag in commit.tx.flags_about(*seq)?.into_iter().filter(|flag| flag.seq == *seq) {
            let is_new_question = flag.open && flag.judge.is_none() && flag.is_synced();
            if !is_new_question && flags.iter().all(|old| old.id != flag.id) {
                commit.tx.delete_flag(flag.id)?;
            }
        }
    }
    for flag in flags {
        let Some(about) = commit.tx.memory_by_id(flag.memory)? else { continue };
        let other = flag.other.map(|id| commit.tx.memory_by_id(id)).transpose()?;
        let is_asked = if flag.reason.is_hold() { Status::Pending } else { Status::Active };
        let is_moot = flag.open && !seqs.contains(&about.seq) && about.memory.status != is_asked;
        if !is_moot && !matches!(other, Some(None)) {
            commit.tx.put_flag(&flag.stored_as(about.seq, other.flatten().map(|one| one.seq)))?;
        }
    }
    Ok(())
}
