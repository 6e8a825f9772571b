//! The trail of who changed what. It holds ids and never content.

use std::fmt;

use jiff::Timestamp;

use super::{Tx, WriteTx, params};
use crate::domain::{AuditEntry, Id, Result, named_enum};

named_enum! {
    /// What was done to a memory.
    pub(crate) enum Action {
        Added = "added",
        Updated = "updated",
        Held = "held",
        Approved = "approved",
        Rejected = "rejected",
        Archived = "archived",
        Restored = "restored",
        Erased = "erased",
        /// The whole space was erased. The subject is the erasure.
        Wiped = "wiped",
    }
}

/// Where an entry stands in the log.
#[derive(Clone, Copy, Debug)]
pub(crate) struct LogPosition {
    change: i64,
    subject: Id,
    action: Action,
}

impl LogPosition {
    pub(crate) fn parse(text: &str) -> Option<Self> {
        let (change, rest) = text.split_once('.')?;
        let (subject, action) = rest.split_once('.')?;
        let (subject, action) = (subject.parse().ok()?, action.parse().ok()?);
        Some(Self { change: change.parse().ok()?, subject, action })
    }
}

impl fmt::Display for LogPosition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}.{}", self.change, self.subject, self.action)
    }
}

impl Tx<'_> {
    /// The newest entries that are older than `after`, about subjects in a range or about all.
    pub(crate) fn log_entries(
        &mut self,
        subjects: Option<(Id, Id)>,
        after: Option<LogPosition>,
        limit: usize,
    ) -> Result<Vec<(LogPosition, AuditEntry)>> {
        let sql = "
            SELECT change, subject, action, actor, at FROM log
            WHERE space = ?1 AND (change, subject, action) < (?2, ?3, ?4)
            AND subject BETWEEN COALESCE(?5, subject) AND COALESCE(?6, subject)
            ORDER BY change DESC, subject DESC, action DESC LIMIT ?7";
        let (change, subject, action) = after.as_ref().map_or((i64::MAX, "", ""), |after| {
            (after.change, after.subject.as_str(), after.action.as_str())
        });
        let (low, high) = subjects.unzip();
        let limit = i64::try_from(limit).unwrap_or(i64::MAX);
        self.all(sql, params![change, subject, action, low.as_ref(), high.as_ref(), limit], |row| {
            let (subject, action) = (row.parse(1)?, row.parse::<Action>(2)?);
            let entry = AuditEntry {
                at: row.get(4)?,
                actor: row.get(3)?,
                action: action.to_string(),
                subject,
            };
            Ok((LogPosition { change: row.get(0)?, subject, action }, entry))
        })
    }

    /// How often each action was taken in each quarter of an hour of a period, which is fine
    /// enough to be summed by the days of any time zone.
    pub(crate) fn log_totals(
        &mut self,
        from: Timestamp,
        to: Timestamp,
    ) -> Result<Vec<(Timestamp, Action, usize)>> {
        let sql = "
            SELECT MIN(at), action, COUNT(*) FROM log WHERE space = ?1 AND at BETWEEN ?2 AND ?3
            GROUP BY at / 900000000, action";
        self.all(sql, params![from, to], |row| Ok((row.get(0)?, row.parse(1)?, row.get(2)?)))
    }

    pub(crate) fn trim_log(&mut self, before: Timestamp) -> Result<()> {
        self.execute("DELETE FROM log WHERE space = ?1 AND at < ?2", params![before]).map(drop)
    }
}

impl WriteTx<'_> {
    pub(crate) fn log(
        &mut self,
        subject: Id,
        action: Action,
        actor: &str,
        at: Timestamp,
    ) -> Result<()> {
        let sql = "
            INSERT INTO log (space, change, subject, action, actor, at)
            VALUES (?1, ?2, ?3, ?4, ?5, ?6) ON CONFLICT DO NOTHING";
        let change = self.change;
        self.execute(sql, params![change, &subject, action.as_str(), actor, at]).map(drop)
    }
}
