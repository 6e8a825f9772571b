//! Taking in what belongs to a memory or a project: history, use, review items and aliases.
//!
//! Each function says whether it is done, or has to wait for a memory that has not arrived.

use jiff::Timestamp;

use super::{
    Acknowledge, Pass, Receive, memory,
    update::{self, Version},
};
use crate::{
    commit::{Commit, ExportedFlag, MoveProject},
    domain::{Id, Kind, Memory, Reason, Result, Status},
    store::{Action, Flag, Record, Replica, ReplicaKey, Seq, Topic, Usage},
};

pub(super) fn take_revision(
    commit: &mut Commit<'_>,
    version: &Version,
    pass: Pass,
) -> Result<bool> {
    let id = version.memory.id;
    let Some(mut record) = commit.tx.memory_by_id(id)? else { return is_gone(commit, id, pass) };
    // A summary is written again without what was erased, and with no history.
    if version.memory.kind == Kind::Summary && !memory::erased_sources(commit, version)?.is_empty()
    {
        return Ok(true);
    }
    commit.untracked(|commit| {
        let number = record.memory.version;
        add_to_history(commit, &mut record, version.memory.clone())?;
        if record.memory.version == number { Ok(()) } else { commit.put(&record, Action::Updated) }
    })?;
    Ok(true)
}

/// Whether a memory that is not here will not come either.
fn is_gone(commit: &mut Commit<'_>, id: Id, pass: Pass) -> Result<bool> {
    Ok(pass == Pass::Last && commit.is_known(id)?)
}

/// Adds a revision unless `record` has it. The caller then saves `record`, whose number may have risen.
pub(super) fn add_to_history(
    commit: &mut Commit<'_>,
    record: &mut Record,
    revision: Memory,
) -> Result<()> {
    let id = revision.revision_id;
    if id != record.memory.revision_id && commit.tx.revision(record.seq, id)?.is_none() {
        commit.insert_revision(record, revision)?;
    }
    commit.trim_history(record)
}

/// Each machine counts its own uses, so they add up however often they are told.
pub(super) fn take_use(
    commit: &mut Commit<'_>,
    theirs: &Receive,
    last: Timestamp,
    pass: Pass,
) -> Result<bool> {
    let key = theirs.update.key();
    let Some(record) = commit.tx.memory_by_id(key.id)? else {
        return is_gone(commit, key.id, pass);
    };
    let replica = commit.tx.replica(&key)?.unwrap_or_default();
    let unsent = replica.unsent;
    let mut seen = update::seen_here(&mut commit.tx, theirs.machine, &key, replica)?;
    seen.join(&theirs.update.seen);
    let count = (seen.total() - commit.tx.uses(record.seq)?).max(0);
    commit.untracked(|commit| commit.tx.add_usage(record.seq, Usage { last, count }))?;
    commit.tx.put_replica(&key, &Replica { seen, unsent }).map(|()| true)
}

/// Where two machines have given one repository two names, the projects are merged.
pub(super) fn take_alias(commit: &mut Commit<'_>, alias: &str, project: &str) -> Result<bool> {
    let theirs = commit.tx.canonical_project(project)?;
    let ours = commit.tx.project_of(alias)?;
    let (from, into) = match (alias.split_once(':'), ours.as_deref()) {
        (Some(("name", former)), None) => (former, &*theirs),
        (_, None) => {
            return commit.untracked(|commit| commit.tx.add_alias(alias, &theirs)).map(|()| true);
        }
        // A template and its offspring have one first commit too, but are named after their remotes.
        (Some(("commit", _)), Some(ours)) if ours.contains('/') || theirs.contains('/') => {
            return Ok(true);
        }
        (_, Some(ours)) => (ours.max(&theirs), ours.min(&theirs)),
    };
    if from != into {
        commit.submit(MoveProject { from, into })?;
    }
    Ok(true)
}

pub(super) fn take_flag(
    commit: &mut Commit<'_>,
    id: Id,
    theirs: Option<&ExportedFlag>,
    pass: Pass,
    acknowledge: Acknowledge<'_>,
) -> Result<bool> {
    let (mut seqs, mut is_moot) = (Vec::new(), false);
    for party in theirs.into_iter().flat_map(|flag| [flag.memory].into_iter().chain(flag.other)) {
        match commit.tx.memory_by_id(party)? {
            Some(record) => seqs.push(record.seq),
            None if commit.is_known(party)? => is_moot = true,
            None => return Ok(false),
        }
    }
    let flag = theirs
        .filter(|_| !is_moot)
        .map(|flag| flag.clone().stored_as(seqs[0], seqs.get(1).copied()));
    let flag = match flag {
        Some(flag) if flag.is_synced() && fits(commit, &flag)? => Some(flag),
        _ => None,
    };
    let is_withdrawn = theirs.is_some() && flag.is_none();
    if is_withdrawn && pass == Pass::First {
        return Ok(false);
    }
    commit.untracked(|commit| match &flag {
        Some(flag) => commit.tx.put_flag(flag),
        None => commit.tx.delete_flag(id),
    })?;
    acknowledge(commit)?;
    if is_withdrawn {
        commit.tx.track(&ReplicaKey::of(Topic::Flag, id))?;
    }
    Ok(true)
}

/// Whether the memories of an item still stand as it supposes.
pub(super) fn fits(commit: &mut Commit<'_>, flag: &Flag) -> Result<bool> {
    if !flag.open || flag.reason.is_hold() {
        return Ok(true);
    }
    let subject = commit.tx.linked_memory(flag.seq)?.memory;
    let other = flag.other.map(|seq| commit.tx.linked_memory(seq)).transpose()?;
    let other_fits = other.is_none_or(|Record { memory: other, .. }| match flag.reason {
        Reason::Conflict => other.superseded_by == Some(subject.id),
        _ => other.status == Status::Active,
    });
    Ok(other_fits && subject.status == Status::Active && flag.revision != Some(subject.revision_id))
}

pub(super) fn withdraw_unfitting(commit: &mut Commit<'_>, seq: Seq) -> Result<()> {
    for flag in commit.tx.flags_about(seq)? {
        if !fits(commit, &flag)? {
            commit.tx.delete_flag(flag.id)?;
        }
    }
    Ok(())
}
