//! Memories as a person looks through them: the latest of a kind, and counted pages.

use super::{Record, Selection, Tx, params};
use crate::domain::{Kind, Result, Status};

/// It repeats the condition of the index `memories_latest`, without which neither database uses that.
/// That names the other kinds, since SQLite would go through a list of these and then sort.
pub(super) const LATEST_CLAIMS: &str = "
    m.status = 'active' AND m.kind NOT IN ('episode', 'summary', 'file', 'record') AND m.kind = ?2
    ORDER BY m.updated DESC, m.seq DESC LIMIT ?3";

const SELECTED: &str = "m.status = COALESCE(?2, m.status) AND m.kind = COALESCE(?3, m.kind)
    AND m.project = COALESCE(?4, m.project)";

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
        let total = self.count_selected(selection)?;
        let condition =
            format!("m.kind <> 'file' AND {SELECTED} ORDER BY m.seq DESC LIMIT ?5 OFFSET ?6");
        let (status, kind, project) = self.selecting(selection);
        let skip = skip.min(total);
        // With a limit that the selection cannot fill, the database would look through all the rest.
        let (most, skip) = (most.min(total - skip) as i64, skip as i64);
        let page =
            self.memories_where(&condition, params![status, kind, project.as_deref(), most, skip])?;
        Ok((total, page))
    }

    fn count_selected(&mut self, selection: Selection<'_>) -> Result<usize> {
        let (status, kind, project) = self.selecting(selection);
        let sql = format!(
            "SELECT total FROM totals m WHERE m.space = ?1 AND m.kind <> 'file' AND {SELECTED}"
        );
        let totals =
            self.all(&sql, params![status, kind, project.as_deref()], |row| row.get::<usize>(0))?;
        Ok(totals.into_iter().sum())
    }

    /// The parameters of [`SELECTED`].
    fn selecting(
        &self,
        selection: Selection<'_>,
    ) -> (Option<&'static str>, Option<&'static str>, Option<String>) {
        let project = selection.project.map(|project| self.seal.project(project).into_owned());
        (selection.status.map(Status::as_str), selection.kind.map(Kind::as_str), project)
    }
}
