//! How many memories there are of each sort, kept in step with every write.

use std::collections::BTreeMap;

use super::{Row, Tx, Value, WriteTx, params};
use crate::domain::{Kind, Result, Source, Status};

/// The columns by which memories are counted, as they are stored.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Sort {
    pub(super) project: String,
    pub(super) status: Status,
    pub(super) kind: Kind,
    /// It is empty while a memory of release 0.1.0 is being converted.
    pub(super) authority: String,
    pub(super) source: Source,
    pub(super) pinned: bool,
    pub(super) is_correction: bool,
}

impl Sort {
    pub(super) const COLUMNS: &str =
        "project, status, kind, authority, source, pinned, is_correction";

    /// Holds for the rows of the sort whose [`Self::values`] are the first parameters.
    pub(super) const MATCHES: &str = "project = ?2 AND kind = ?3 AND authority = ?4 AND source = ?5
        AND pinned = ?6 AND is_correction = ?7";

    /// From a row that begins with [`Self::COLUMNS`].
    pub(super) fn read(row: &dyn Row) -> Result<Self> {
        Ok(Self {
            project: row.get(0)?,
            status: row.parse(1)?,
            kind: row.parse(2)?,
            authority: row.get(3)?,
            source: row.parse(4)?,
            pinned: row.get(5)?,
            is_correction: row.get(6)?,
        })
    }

    /// All but the status, and then `more`.
    pub(super) fn values<'a>(&'a self, more: &[Value<'a>]) -> Vec<Value<'a>> {
        let Self { project, kind, authority, source, pinned, is_correction, .. } = self;
        let (kind, source) = (kind.as_str(), source.as_str());
        [params![&**project, kind, &**authority, source, *pinned, *is_correction], more].concat()
    }
}

impl Tx<'_> {
    /// The sorts of which a project, or no project, has active memories, and how many of each.
    pub(super) fn active_sorts(&mut self, project: Option<&str>) -> Result<Vec<(Sort, usize)>> {
        let sql = format!(
            "SELECT {}, total FROM totals WHERE space = ?1 AND project = ?2 AND status = 'active'",
            Sort::COLUMNS
        );
        self.all(&sql, params![&self.seal.project(project)], |row| {
            Ok((Sort::read(row)?, row.get(7)?))
        })
    }

    /// Whether a project, or no project, has an active memory that only search can reach.
    pub(crate) fn has_searchable_only(&mut self, project: Option<&str>) -> Result<bool> {
        let mut sorts = self.active_sorts(None)?;
        if project.is_some() {
            sorts.extend(self.active_sorts(project)?);
        }
        Ok(sorts.iter().any(|(sort, _)| !sort.kind.is_claim()))
    }

    /// Counts the memories themselves, to mend the totals.
    pub(crate) fn rebuild_totals(&mut self) -> Result<()> {
        self.execute("DELETE FROM totals WHERE space = ?1", params![])?;
        let sql = format!(
            "INSERT INTO totals (space, {0}, total)
             SELECT space, {0}, COUNT(*) FROM memories WHERE space = ?1 GROUP BY space, {0}",
            Sort::COLUMNS
        );
        self.execute(&sql, params![]).map(drop)
    }

    /// How many memories there are of each status, kind and source.
    pub(crate) fn census(&mut self) -> Result<Vec<(Status, Kind, Source, usize)>> {
        let sql = "
            SELECT status, kind, source, CAST(SUM(total) AS BIGINT) FROM totals WHERE space = ?1
            GROUP BY status, kind, source";
        self.all(sql, params![], |row| {
            Ok((row.parse(0)?, row.parse(1)?, row.parse(2)?, row.get(3)?))
        })
    }

    /// How many memories each project has in each status.
    pub(crate) fn counts(&mut self) -> Result<Vec<(Option<String>, Status, usize)>> {
        let mut counts = BTreeMap::new();
        self.each(
            "SELECT project, status, total FROM totals WHERE space = ?1",
            params![],
            |row| {
                let project = Some(row.name(0)?).filter(|name| !name.is_empty());
                *counts.entry((project, row.parse(1)?)).or_default() += row.get::<usize>(2)?;
                Ok(())
            },
        )?;
        Ok(counts.into_iter().map(|((project, status), count)| (project, status, count)).collect())
    }
}

impl WriteTx<'_> {
    /// The totals are written with the commit, once for each sort.
    pub(super) fn count(&mut self, sort: Sort, difference: i64) {
        *self.uncounted.entry(sort).or_default() += difference;
    }

    pub(super) fn save_totals(&mut self) -> Result<()> {
        const ADD: &str = "
            INSERT INTO totals VALUES (?1, ?2, ?8, ?3, ?4, ?5, ?6, ?7, ?9)
            ON CONFLICT (space, project, status, kind, authority, source, pinned, is_correction)
            DO UPDATE SET total = totals.total + ?9";
        let mut uncounted = std::mem::take(&mut self.uncounted);
        uncounted.retain(|_, difference| *difference != 0);
        for (sort, difference) in &uncounted {
            self.execute(ADD, &sort.values(params![sort.status.as_str(), *difference]))?;
        }
        // A project's name must not outlast the erasure of its last memory.
        if uncounted.values().any(|difference| *difference < 0) {
            self.execute("DELETE FROM totals WHERE space = ?1 AND total <= 0", params![])?;
        }
        Ok(())
    }
}
