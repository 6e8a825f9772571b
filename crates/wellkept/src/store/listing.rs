//! Memories as a person looks through them: the latest of a kind, and counted pages.

use super::{Record, Selection, Tx, params};
use crate::domain::{Kind, Result, Status};

/// It repeats the condition of the index `memories_latest`, without which neither database uses that.
/// That names the other kinds, since SQLite would go through a list of these and then sort.
pub(super) const LATEST_CLAIMS: &str = "
    m.status = 'active' AND m.kind NOT IN ('episode', 'summary', 'file', 'record') AND m.kind = ?2
    ORDER BY m.updated DESC, m.seq DESC LIMIT ?3";

impl Tx<'_> {
    /// The active claims of one kind that changed last, the latest first. It reads no others.
    pub(crate) fn latest_claims(&mut self, kind: Kind, most: usize) -> Result<Vec<Record>> {
        self.memories_where(LATEST_CLAIMS, params![kind.as_str(), most as i64])
    }

    /// How many memories a selection has, files apart, and `most` of them from the newest but `skip`.
    pub(crate) fn counted_page(
        &mut self,
        selection: Selection<'_>,
        skip: usize,
        most: usize,
    ) -> Result<(usize, Vec<Record>)> {
        const SELECTED: &str = "m.kind <> 'file' AND m.status = COALESCE(?2, m.status)
            AND m.kind = COALESCE(?3, m.kind) AND m.project = COALESCE(?4, m.project)";
        let project = selection.project.map(|project| self.seal.project(project));
        let (status, kind) =
            (selection.status.map(Status::as_str), selection.kind.map(Kind::as_str));

        let sql = format!("SELECT COUNT(*) FROM memories m WHERE m.space = ?1 AND {SELECTED}");
        let total = self.first(&sql, params![status, kind, project.as_ref()], |row| row.get(0))?;
        let total: usize = total.unwrap_or_default();

        let condition = format!("{SELECTED} ORDER BY m.seq DESC LIMIT ?5 OFFSET ?6");
        let (most, skip) = (most.min(total) as i64, skip.min(total) as i64);
        let page =
            self.memories_where(&condition, params![status, kind, project.as_ref(), most, skip])?;
        Ok((total, page))
    }
}
