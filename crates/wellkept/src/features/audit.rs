//! The trail of who changed what, and how long it is kept.

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::tenant::KEY_LIFE;
use crate::{
    api::Space,
    domain::{Error, Id, Result},
    store::LogPosition,
};

/// Entries in a page, unless the caller says otherwise, and at most.
const USUAL_LIMIT: usize = 50;
const MOST_LIMIT: usize = 1000;

/// Which entries [`Space::audit`] returns.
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

/// One change. It holds ids and never content.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub struct AuditEntry {
    /// When it was made.
    pub at: Timestamp,
    /// Who made it.
    pub actor: String,
    /// What was done, such as `added`, `approved` or `erased`.
    pub action: String,
    /// What it was done to; for `wiped`, the id of the receipt.
    pub subject: Id,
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

impl Space {
    /// Who changed what in this space. Only a person may ask.
    pub fn audit(&self, filter: &AuditFilter) -> Result<AuditPage> {
        self.require_person("read the audit trail")?;
        let subjects = filter.id.as_deref().map(|id| {
            Id::range(id).ok_or_else(|| Error::invalid("that is not an id, or the start of one"))
        });
        let after = filter.after.as_deref().map(|after| {
            LogPosition::parse(after).ok_or_else(|| {
                Error::invalid(
                    "`after` is not the `next` of an earlier page; start again without it",
                )
            })
        });
        let (subjects, after) = (subjects.transpose()?, after.transpose()?);
        let limit = filter.limit.unwrap_or(USUAL_LIMIT).clamp(1, MOST_LIMIT);
        let mut rows = self.read(|tx| tx.log_entries(subjects, after, limit + 1))?;
        let next = (rows.len() > limit).then(|| rows[limit - 1].0.to_string());
        rows.truncate(limit);
        Ok(AuditPage { entries: rows.into_iter().map(|(_, entry)| entry).collect(), next })
    }

    /// Drops the entries of the log and the tallies that are older than the settings keep.
    pub(crate) fn trim_records(&self) -> Result<()> {
        let now = self.now();
        let kept = SignedDuration::from_hours(i64::from(self.settings.records.log_days.get()) * 24);
        let Ok(cutoff) = now.timestamp().checked_sub(kept) else { return Ok(()) };
        self.write(|ledger| {
            ledger.tx.trim_log(cutoff)?;
            ledger.tx.trim_marks(now.timestamp())?;
            ledger.tx.trim_requests(ledger.now.checked_sub(KEY_LIFE).unwrap_or(cutoff))?;
            ledger.tx.trim_tallies(now.time_zone().to_datetime(cutoff).date())
        })
    }
}
