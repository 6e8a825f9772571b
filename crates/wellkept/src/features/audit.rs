//! The trail of who changed what, and how long it is kept.

use jiff::SignedDuration;
use serde::{Deserialize, Serialize};

use super::idempotency::KEY_LIFE;
use crate::{
    domain::{AuditEntry, Error, Id, Result},
    policy::Caller,
    store::{LogPosition, Tx},
};

/// Entries in a page, unless the caller says otherwise, and at most.
const USUAL_LIMIT: usize = 50;
const MOST_LIMIT: usize = 1000;

/// Which entries [`Space::audit`](crate::Space::audit) returns.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct AuditFilter {
    /// Only entries about this id, or ids that begin so. It may have been erased.
    pub id: Option<String>,
    /// At most this many: 50 by default, and never more than 1,000.
    pub limit: Option<usize>,
    /// Go on from the `next` of an earlier page.
    pub after: Option<String>,
}

/// A page of the audit trail, the newest first.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub struct AuditPage {
    /// The entries.
    pub entries: Vec<AuditEntry>,
    /// If there are more, the value for [`AuditFilter::after`].
    pub next: Option<String>,
}

pub(crate) fn audit(tx: &mut Tx<'_>, caller: &Caller, filter: &AuditFilter) -> Result<AuditPage> {
    caller.require_person("read the audit trail")?;
    let subjects = filter.id.as_deref().map(|id| {
        Id::range(id).ok_or_else(|| Error::invalid("that is not an id, or the start of one"))
    });
    let after =
        filter.after.as_deref().map(|after| LogPosition::parse(after).ok_or_else(bad_cursor));
    let (subjects, after) = (subjects.transpose()?, after.transpose()?);
    let (entries, next) = page(filter.limit, |limit| tx.log_entries(subjects, after, limit))?;
    Ok(AuditPage { entries, next })
}

pub(super) fn bad_cursor() -> Error {
    Error::invalid("`after` is not the `next` of an earlier page; start again without it")
}

/// A page of the entries that `read` gives with their positions, and the `next` that follows it.
pub(super) fn page<Position: ToString, Entry>(
    limit: Option<usize>,
    read: impl FnOnce(usize) -> Result<Vec<(Position, Entry)>>,
) -> Result<(Vec<Entry>, Option<String>)> {
    let limit = limit.unwrap_or(USUAL_LIMIT).clamp(1, MOST_LIMIT);
    let mut rows = read(limit + 1)?;
    let next = (rows.len() > limit).then(|| rows[limit - 1].0.to_string());
    rows.truncate(limit);
    Ok((rows.into_iter().map(|(_, entry)| entry).collect(), next))
}

/// Drops the entries of the log and the other records that are older than the settings keep.
pub(super) fn trim_records(tx: &mut Tx<'_>, caller: &Caller) -> Result<()> {
    let (zone, now) = (caller.now().time_zone().clone(), caller.now().timestamp());
    let kept = SignedDuration::from_hours(i64::from(caller.settings.records.log_days.get()) * 24);
    let Ok(cutoff) = now.checked_sub(kept) else { return Ok(()) };
    tx.trim_log(cutoff)?;
    tx.trim_marks(now)?;
    tx.trim_requests(now.checked_sub(KEY_LIFE).unwrap_or(cutoff))?;
    tx.trim_tallies(zone.to_datetime(cutoff).date())
}
