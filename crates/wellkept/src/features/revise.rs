//! Editing, forgetting and restoring one memory.

use super::{Context, anchors, encode, judge, present::present_written};
use crate::policy::edit;
use crate::{
    commit::{Forget, Overrule, Restore, Revise},
    domain::{Edit, Error, Memory, Result, Status},
    policy::path,
    search::lookup,
    store::Record,
};

pub(crate) fn edit(cx: &Context, id: &str, edit: Edit) -> Result<Memory> {
    let caller = &cx.caller;
    caller.require_writer()?;
    // Finding anchors reads the disk, so it is done before the transaction.
    let mut anchors = None;
    if edit.text.is_some() || edit.origin.is_some() {
        let old = cx.read(|tx| lookup::memory(tx, caller, id))?.memory;
        anchors = Some(anchors::after_edit(cx, &old, edit::apply(caller, &old, edit.clone())));
    }
    let record = cx.write(|commit| {
        let stored = lookup::memory(commit.tx(), caller, id)?;
        let version = stored.memory.version;
        if let Some(expected) = edit.if_version.filter(|expected| *expected != version) {
            return Err(Error::conflict(format!(
                "the memory is at version {version}, not {expected}; read it again first"
            )));
        }
        let mut new = edit::apply(caller, &stored.memory, edit);
        new.anchors = anchors.unwrap_or(new.anchors);
        commit.submit(Revise::new(stored, new))
    })?;
    Ok(follow_up(cx, record))
}

pub(crate) fn forget(cx: &Context, id: &str, reason: Option<&str>) -> Result<Memory> {
    let record = cx.write(|commit| {
        let stored = lookup::memory(commit.tx(), &cx.caller, id)?;
        commit.submit(Forget { stored, reason: reason.map(Into::into) })
    })?;
    Ok(present_written(cx, record))
}

pub(crate) fn restore(cx: &Context, id: &str, version: Option<u32>) -> Result<Memory> {
    let record = cx.write(|commit| {
        let mut record = lookup::memory(commit.tx(), &cx.caller, id)?;
        // A path means the file that was archived there last, even if another has taken its place.
        if version.is_none() && path::is_path(id) {
            let mut files = lookup::files_at(commit.tx(), &cx.caller, id)?.into_iter();
            record = files.find(|file| file.memory.status == Status::Archived).unwrap_or(record);
        }
        if record.memory.status == Status::Archived {
            record = commit.submit(Restore::new(record))?;
        } else if version.is_none() {
            let marks = commit.tx().flags_about(record.seq)?;
            for mark in marks.into_iter().filter(|flag| flag.marks(record.seq)) {
                let likelier = commit.tx().linked_memory(mark.seq)?.memory;
                commit.submit(Overrule { mark, likelier })?;
            }
        }
        let latest = record.memory.version;
        let Some(version) = version.filter(|version| *version != latest) else { return Ok(record) };
        let versions = commit.tx().versions(record.seq)?;
        let oldest = versions.first().map_or(latest, |oldest| oldest.version);
        match versions.into_iter().find(|old| old.version == version && cx.caller.may_see(old)) {
            Some(earlier) => Revise::revert(commit, record, earlier),
            None => Err(Error::not_found(format!(
                "there is no version {version}; choose one from {oldest} to {latest}"
            ))),
        }
    })?;
    Ok(follow_up(cx, record))
}

/// What follows a committed change of content. None of it can undo the change.
pub(super) fn follow_up(cx: &Context, record: Record) -> Memory {
    follow_up_all(cx, vec![record], &mut Vec::new()).remove(0)
}

/// As [`follow_up`], for changes that were made together, in their order.
pub(super) fn follow_up_all(
    cx: &Context,
    records: Vec<Record>,
    warnings: &mut Vec<String>,
) -> Vec<Memory> {
    let active = || records.iter().filter(|record| record.memory.status == Status::Active);
    let seqs: Vec<_> = records
        .iter()
        .filter(|record| record.memory.hold.is_none())
        .map(|record| record.seq)
        .collect();
    let mut raised = if seqs.is_empty() { Vec::new() } else { encode::written(cx, &seqs) };
    let claims: Vec<_> =
        active().filter(|one| one.memory.kind.is_claim()).map(|one| one.seq).collect();
    for (place, seq) in claims.iter().enumerate() {
        let compared = judge::written_before(cx, *seq, &claims[place + 1..]);
        let put_off = compared.map_or_else(Some, |compared| compared.put_off);
        raised.extend(put_off.as_ref().map(judge::put_off));
    }
    raised.dedup();
    raised.retain(|warning| !warnings.contains(warning));
    warnings.extend(raised);
    let present = |record: Record| {
        let judged = cx.read(|tx| tx.memory(record.seq)).ok().flatten();
        present_written(cx, judged.unwrap_or(record))
    };
    records.into_iter().map(present).collect()
}
