//! The claims that wait for the judge.

use super::{Record, Seq, Tx, WriteTx, params};
use crate::domain::{Memory, Result, Status};

impl Tx<'_> {
    pub(crate) fn unjudged(&mut self) -> Result<Vec<Seq>> {
        self.all("SELECT seq FROM unjudged WHERE space = ?1", params![], |row| row.get(0))
    }

    pub(crate) fn count_unjudged(&mut self) -> Result<usize> {
        let sql = "SELECT COUNT(*) FROM unjudged WHERE space = ?1";
        Ok(self.first(sql, params![], |row| row.get(0))?.unwrap_or_default())
    }

    pub(crate) fn is_unjudged(&mut self, seq: Seq) -> Result<bool> {
        let sql = "SELECT seq FROM unjudged WHERE space = ?1 AND seq = ?2";
        Ok(self.first(sql, params![seq], |_| Ok(()))?.is_some())
    }

    /// Ends a claim's wait, unless it has changed since the change `seen`.
    pub(crate) fn set_judged(&mut self, seq: Seq, seen: i64) -> Result<()> {
        let sql = "DELETE FROM unjudged WHERE space = ?1 AND seq = ?2 AND change <= ?3";
        self.execute(sql, params![seq, seen]).map(drop)
    }
}

impl WriteTx<'_> {
    /// Keeps the list in step with a memory that was `old`. One that returns from the archive as it
    /// was does not wait: whoever restored it has said that it holds.
    pub(super) fn track_judging(&mut self, old: Option<&Memory>, new: &Record) -> Result<()> {
        let (Record { seq, memory: new }, change) = (new, self.change);
        if new.status != Status::Active || !new.kind.is_claim() {
            return old.map_or(Ok(()), |_| self.set_judged(*seq, change));
        }
        let is_known = old.is_some_and(|old| {
            old.status != Status::Pending
                && old.kind.is_claim()
                && (&old.text, &old.project) == (&new.text, &new.project)
        });
        if is_known {
            return Ok(());
        }
        let sql = "
            INSERT INTO unjudged (space, seq, change) VALUES (?1, ?2, ?3)
            ON CONFLICT (space, seq) DO UPDATE SET change = ?3";
        self.execute(sql, params![*seq, change]).map(drop)
    }
}
