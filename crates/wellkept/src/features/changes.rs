//! What became true, changed or ended in a period.

use std::cmp::Reverse;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::timeline;
use crate::{
    domain::{Memory, Moment, Result, Status},
    policy::Caller,
    store::{Record, Selection, Tx},
};

/// Which changes [`Space::changes`](crate::Space::changes) returns. The default is all that the
/// current project sees.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(default)]
#[non_exhaustive]
pub struct ChangeFilter {
    /// Only those at or after this time.
    pub since: Option<Moment>,
    /// Only those at or before this time.
    pub until: Option<Moment>,
    /// Look in every project, not only the current one.
    pub all_projects: bool,
    /// Only this many, the latest.
    pub limit: Option<usize>,
}

/// Changes, the latest first.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub struct Changes {
    /// The changes.
    pub changes: Vec<Change>,
}

/// A fact, procedure, rule or profile entry that began, changed or ended.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub struct Change {
    /// When it was said, or when it expired or was forgotten.
    pub at: Timestamp,
    /// What held until then; `None` for something new.
    pub before: Option<Memory>,
    /// What held from then on; `None` for something that ended.
    pub after: Option<Memory>,
}

pub(crate) fn changes(tx: &mut Tx<'_>, caller: &Caller, filter: &ChangeFilter) -> Result<Changes> {
    let now = caller.now();
    let since = filter.since.map_or(Timestamp::MIN, |at| at.start(now.time_zone()).timestamp());
    let until = filter.until.map_or(Timestamp::MAX, |at| at.end(now.time_zone()).timestamp());
    let limit = filter.limit.unwrap_or(usize::MAX);
    let keep_latest = |changes: &mut Vec<Change>| {
        changes.sort_by_key(|change| Reverse(change.at));
        changes.truncate(limit);
    };
    let mut changes = Vec::new();
    tx.visit(Selection { newest_first: true, ..Selection::default() }, |tx, record| {
        let memory = &record.memory;
        if memory.kind.is_claim()
            && memory.hold.is_none()
            && memory.duplicate_of.is_none()
            && (filter.all_projects || caller.is_in_project_of(memory))
        {
            let own = of_memory(tx, caller, &record)?.into_iter();
            changes.extend(own.filter(|change| (since..=until).contains(&change.at)));
        }
        if changes.len() / 2 > limit {
            keep_latest(&mut changes);
        }
        Ok(())
    })?;
    keep_latest(&mut changes);
    Ok(Changes { changes })
}

/// One memory's changes, the latest first. Its beginning is left to any memory that it superseded.
fn of_memory(tx: &mut Tx<'_>, caller: &Caller, record: &Record) -> Result<Vec<Change>> {
    let values = timeline::values(tx, caller, record, usize::MAX)?;
    let mut changes = Vec::from_iter(ending(tx, caller, &values[0])?);
    for (place, after) in values.iter().enumerate() {
        let (at, before) = (after.valid_from, values.get(place + 1).cloned());
        let ends_then = |one: &Record| one.memory.valid_until == Some(at);
        if before.is_some() || !tx.predecessors(after.id)?.iter().any(ends_then) {
            changes.push(Change { at, before, after: Some(after.clone()) });
        }
    }
    Ok(changes)
}

/// How `last` ended, if it has. Going idle changes nothing that is true.
fn ending(tx: &mut Tx<'_>, caller: &Caller, last: &Memory) -> Result<Option<Change>> {
    let is_forgotten = last.status == Status::Archived && last.archived_by.is_some();
    let Some(at) = last.valid_until.or(is_forgotten.then_some(last.updated)) else {
        return Ok(None);
    };
    let mut after = None;
    if let Some(next) = last.superseded_by.map_or(Ok(None), |id| tx.memory_by_id(id))? {
        let mut values = timeline::values(tx, caller, &next, usize::MAX)?.into_iter();
        after = values.find(|value| value.valid_from <= at && value.hold.is_none());
    }
    Ok(Some(Change { at, before: Some(last.clone()), after }))
}
