//! Memories and their earlier versions.

use jiff::Timestamp;

use super::{Row, Tx, Value, params, sql::document};
use crate::domain::{Digest, Error, Id, Kind, Memory, Result, Source, Status};

/// A memory's number in its space, in the order of arrival.
pub(crate) type Seq = i64;

/// A memory and where it is stored.
#[derive(Clone, Debug)]
pub(crate) struct Record {
    pub(crate) seq: Seq,
    pub(crate) memory: Memory,
}

/// Enough of a memory to decide whether to brief it, read from an index alone.
pub(crate) struct Outline {
    pub(crate) seq: Seq,
    pub(crate) kind: Kind,
    pub(crate) source: Source,
    pub(crate) slot: Option<String>,
    pub(crate) pinned: bool,
    pub(crate) updated: Timestamp,
    pub(crate) expires: Option<Timestamp>,
}

/// Which memories a scan returns.
#[derive(Clone, Copy, Default)]
pub(crate) struct Selection<'a> {
    pub(crate) status: Option<Status>,
    pub(crate) kind: Option<Kind>,
    /// Begin beyond this memory.
    pub(crate) beyond: Option<Seq>,
    pub(crate) newest_first: bool,
    /// Only this project's, or with `Some(None)` only those of no project.
    pub(crate) project: Option<Option<&'a str>>,
}

impl Tx<'_> {
    /// How many records a scan returns at a time.
    const PAGE: usize = 256;

    pub(crate) fn memory(&mut self, seq: Seq) -> Result<Option<Record>> {
        Ok(self.memories_where("m.seq = ?2", params![seq])?.pop())
    }

    /// The memory that another row points to, and which must therefore exist.
    pub(crate) fn linked_memory(&mut self, seq: Seq) -> Result<Record> {
        self.memory(seq)?.ok_or_else(|| Error::damaged("a link to a missing memory"))
    }

    pub(crate) fn memory_by_id(&mut self, id: Id) -> Result<Option<Record>> {
        Ok(self.memories_where("m.id = ?2", params![&id])?.pop())
    }

    /// The first few memories whose ids lie in a range.
    pub(crate) fn memories_by_id(&mut self, (low, high): (Id, Id)) -> Result<Vec<Record>> {
        self.memories_where("m.id BETWEEN ?2 AND ?3 ORDER BY m.id LIMIT 8", params![&low, &high])
    }

    /// The active memory that holds a key in a project.
    pub(crate) fn memory_by_slot(
        &mut self,
        project: Option<&str>,
        slot: &str,
    ) -> Result<Option<Record>> {
        let condition = "m.project = ?2 AND m.slot = ?3 AND m.status = 'active'";
        Ok(self.memories_where(condition, params![project.unwrap_or_default(), slot])?.pop())
    }

    /// The memories of a project, in any status, that say the same thing; the oldest first.
    pub(crate) fn memories_by_digest(
        &mut self,
        project: Option<&str>,
        digest: &Digest,
    ) -> Result<Vec<Record>> {
        let params = params![&digest[..], project.unwrap_or_default()];
        let mut records = self.memories_where("m.digest = ?2 AND m.project = ?3", params)?;
        records.sort_by_key(|record| record.seq);
        Ok(records)
    }

    /// The next page of a selection; empty at the end.
    pub(crate) fn scan(&mut self, selection: Selection<'_>) -> Result<Vec<Record>> {
        let (comparison, order, start) =
            if selection.newest_first { ("<", "DESC", Seq::MAX) } else { (">", "ASC", 0) };
        let condition = format!(
            "m.seq {comparison} ?2 AND m.status = COALESCE(?3, m.status)
             AND m.kind = COALESCE(?4, m.kind) AND m.project = COALESCE(?5, m.project)
             ORDER BY m.seq {order} LIMIT {}",
            Self::PAGE
        );
        let params = params![
            selection.beyond.unwrap_or(start),
            selection.status.map(Status::as_str),
            selection.kind.map(Kind::as_str),
            selection.project.map(Option::unwrap_or_default),
        ];
        self.memories_where(&condition, params)
    }

    /// Shows every memory of a selection to `visit`, holding one page at a time.
    pub(crate) fn visit(
        &mut self,
        mut selection: Selection<'_>,
        mut visit: impl FnMut(&mut Self, Record) -> Result<()>,
    ) -> Result<()> {
        loop {
            let records = self.scan(selection)?;
            let Some(last) = records.last() else { return Ok(()) };
            selection.beyond = Some(last.seq);
            records.into_iter().try_for_each(|record| visit(self, record))?;
        }
    }

    pub(super) fn memories_where(
        &mut self,
        condition: &str,
        params: &[Value<'_>],
    ) -> Result<Vec<Record>> {
        let sql = format!(
            "SELECT m.seq, m.document, u.last_used FROM memories m
             LEFT JOIN usage u ON u.space = m.space AND u.seq = m.seq
             WHERE m.space = ?1 AND {condition}"
        );
        self.all(&sql, params, |row| {
            let memory = Memory { last_used: row.get(2)?, ..row.document(1)? };
            Ok(Record { seq: row.get(0)?, memory })
        })
    }

    /// The active claims and pinned memories of one project, or of none.
    pub(crate) fn outlines(&mut self, project: Option<&str>) -> Result<Vec<Outline>> {
        let sql = "
            SELECT seq, kind, source, slot, pinned, updated, expires FROM memories
            WHERE space = ?1 AND project = ?2 AND status = 'active'
            AND (pinned = 1 OR kind IN ('profile', 'rule', 'fact', 'procedure'))";
        self.all(sql, params![project.unwrap_or_default()], |row| {
            Ok(Outline {
                seq: row.get(0)?,
                kind: row.parse(1)?,
                source: row.parse(2)?,
                slot: row.get(3)?,
                pinned: row.get(4)?,
                updated: row.get(5)?,
                expires: row.get(6)?,
            })
        })
    }

    /// Whether a project, or no project, has an active memory that only search can reach.
    pub(crate) fn has_searchable_only(&mut self, project: Option<&str>) -> Result<bool> {
        let sql = "
            SELECT seq FROM memories WHERE space = ?1 AND project IN ('', ?2)
            AND status = 'active' AND kind IN ('episode', 'summary', 'file') LIMIT 1";
        Ok(self.first(sql, params![project.unwrap_or_default()], |_| Ok(()))?.is_some())
    }

    /// How many memories each project has in each status.
    pub(crate) fn counts(&mut self) -> Result<Vec<(Option<String>, Status, usize)>> {
        let sql = "
            SELECT NULLIF(project, ''), status, COUNT(*) FROM memories WHERE space = ?1
            GROUP BY project, status ORDER BY project, status";
        self.all(sql, params![], |row| Ok((row.get(0)?, row.parse(1)?, row.get(2)?)))
    }

    /// Stores a new memory.
    pub(crate) fn insert_memory(&mut self, memory: Memory) -> Result<Record> {
        let record = Record { seq: self.next_seq()?, memory };
        self.put_memory(&record)?;
        Ok(record)
    }

    /// Writes a memory's row. Callers go through `write::Ledger`, which also keeps the index.
    pub(crate) fn put_memory(&mut self, Record { seq, memory }: &Record) -> Result<()> {
        let sql = "
            INSERT INTO memories (space, seq, id, status, kind, source, project, slot, path,
                                  digest, pinned, updated, expires, document, bytes)
            VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14, ?15)
            ON CONFLICT (space, seq) DO UPDATE SET
                status = ?4, kind = ?5, source = ?6, project = ?7, slot = ?8, path = ?9,
                digest = ?10, pinned = ?11, updated = ?12, expires = ?13, document = ?14,
                bytes = ?15";
        let (slot, digest, document) = (memory.slot(), memory.digest(), stored(memory));
        let params = params![
            *seq,
            &memory.id,
            memory.status.as_str(),
            memory.kind.as_str(),
            memory.source.as_str(),
            memory.project.as_deref().unwrap_or_default(),
            slot.as_deref(),
            memory.path.as_deref(),
            &digest[..],
            memory.pinned,
            memory.updated,
            memory.expires,
            document.as_str(),
            memory.text.len() as i64,
        ];
        self.execute(sql, params).map(drop)
    }

    /// Removes a memory with its versions and its record of use.
    pub(crate) fn delete_memory(&mut self, seq: Seq) -> Result<()> {
        for table in ["memories", "versions", "usage"] {
            let sql = format!("DELETE FROM {table} WHERE space = ?1 AND seq = ?2");
            self.execute(&sql, params![seq])?;
        }
        Ok(())
    }

    /// A memory's earlier versions, the oldest first.
    pub(crate) fn versions(&mut self, seq: Seq) -> Result<Vec<Memory>> {
        let sql = "SELECT document FROM versions WHERE space = ?1 AND seq = ?2 ORDER BY version";
        self.all(sql, params![seq], |row: &dyn Row| row.document(0))
    }

    /// Keeps `memory` as an earlier version, unless one with its number is already kept.
    pub(crate) fn keep_version(&mut self, seq: Seq, memory: &Memory) -> Result<()> {
        let sql = "
            INSERT INTO versions (space, seq, version, document) VALUES (?1, ?2, ?3, ?4)
            ON CONFLICT DO NOTHING";
        let document = stored(memory);
        self.execute(sql, params![seq, i64::from(memory.version), document.as_str()]).map(drop)
    }
}

/// A memory's document, without what is worked out on reading.
fn stored(memory: &Memory) -> String {
    document(&Memory { last_used: None, shared: false, warnings: Vec::new(), ..memory.clone() })
}
