//! The values that a fact has had: a memory's own earlier versions, and the memories that it
//! superseded. Whether a key or the judge made the change, it reads the same.

use std::{cmp::Reverse, collections::HashSet};

use jiff::Timestamp;

use super::present::present;
use crate::{
    domain::{Memory, Result, close_intervals},
    language::text,
    policy::Caller,
    store::{Record, Tx},
};

/// What a memory has said, the latest first, each with its validity; `most` bounds the versions that
/// are read. A version that only changed a detail is not another value.
pub(super) fn values(
    tx: &mut Tx<'_>,
    caller: &Caller,
    Record { seq, memory }: &Record,
    most: usize,
) -> Result<Vec<Memory>> {
    let now = caller.now().timestamp();
    let mut versions = match memory.version > 1 && memory.kind.is_claim() {
        true => tx.versions_by(*seq, memory.at, most)?,
        false => Vec::new(),
    };
    versions.retain(|version| version.hold.is_none());
    close_intervals(&mut versions, memory, now);
    let mut values = vec![memory.clone()];
    values[0].update_validity(now);
    values.extend(versions);
    values.dedup_by(|earlier, later| {
        let is_same = text::normalise(&earlier.text) == text::normalise(&later.text);
        later.valid_from = if is_same { earlier.valid_from } else { later.valid_from };
        is_same
    });
    Ok(values)
}

/// A memory as it stood at `time`, ready to hand out; `None` if it was not true then.
pub(super) fn value_at(
    tx: &mut Tx<'_>,
    caller: &Caller,
    record: Record,
    time: Timestamp,
) -> Result<Option<Memory>> {
    if !record.memory.is_on_record() {
        return Ok(None);
    }
    let most = if record.memory.at <= time { 0 } else { usize::MAX };
    let mut values = values(tx, caller, &record, most)?.into_iter();
    let Some(value) = values.find(|value| value.held_between(time, time)) else { return Ok(None) };
    let valid_from = value.valid_from;
    let mut memory = present(tx, caller, Record { memory: value, ..record })?;
    if let Some(rival) = memory.outdated_by()
        && tx.memory_by_id(rival)?.is_none_or(|rival| rival.memory.at > time)
    {
        memory.warnings.retain(|warning| warning.other.is_none());
    }
    Ok(Some(Memory { valid_from, ..memory }))
}

/// The memory in which the line from `record` ends, or had by `time`; `None` if it has been erased.
pub(super) fn successor_by(
    tx: &mut Tx<'_>,
    mut record: Record,
    time: Timestamp,
) -> Result<Option<Record>> {
    // An edited export can make a circle of it.
    let mut seen = HashSet::new();
    while let Some(next) = record.memory.superseded_by
        && record.memory.valid_until.is_none_or(|end| end <= time)
    {
        match tx.memory_by_id(next)?.filter(|next| seen.insert(next.seq)) {
            Some(next) => record = next,
            None => return Ok(None),
        }
    }
    Ok(Some(record))
}

/// About `most` of the values that came before a memory's current one, the latest first.
pub(super) fn earlier(
    tx: &mut Tx<'_>,
    caller: &Caller,
    record: &Record,
    most: usize,
) -> Result<Vec<Record>> {
    if !record.memory.kind.is_claim() {
        return Ok(Vec::new());
    }
    let (mut found, mut line) = (Vec::new(), vec![record.clone()]);
    let mut seen = HashSet::from([record.seq]);
    while let Some(next) = line.pop().filter(|_| found.len() <= most) {
        let own = values(tx, caller, &next, most)?.into_iter();
        found.extend(own.map(|memory| Record { seq: next.seq, memory }));
        let mut before = tx.predecessors(next.memory.id)?;
        before.retain(|one| one.memory.is_on_record() && seen.insert(one.seq));
        line.extend(before);
        line.sort_by_key(|one| one.memory.valid_until);
    }
    found.remove(0);
    found.sort_by_key(|one| Reverse((one.memory.valid_until, one.memory.valid_from)));
    Ok(found)
}
