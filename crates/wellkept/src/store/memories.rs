//! Memories, at their current revisions.

use std::collections::HashMap;

use super::{
    CONVERSATION_KEY, Holdings, Row, Sort, Tx, Value, WriteTx, params, sql::document_without,
};
use crate::{
    domain::{Digest, Error, Id, Kind, Link, LinkKind, Memory, Result, Status, Trigger},
    policy::authority::Authority,
};

/// A memory's number in its space, in the order of arrival.
pub(crate) type Seq = i64;

/// A memory and where it is stored.
#[derive(Clone, Debug)]
pub(crate) struct Record {
    pub(crate) seq: Seq,
    pub(crate) memory: Memory,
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

    /// Some memories, each with whether it stands alone: no link, review item or earlier version names it.
    pub(crate) fn memories(&mut self, seqs: &[Seq]) -> Result<HashMap<Seq, (Record, bool)>> {
        let sql = "
            SELECT m.seq, m.document, u.last_used, COALESCE(
                (SELECT 1 FROM reviews WHERE space = ?1 AND seq = m.seq LIMIT 1),
                (SELECT 1 FROM reviews WHERE space = ?1 AND other = m.seq LIMIT 1),
                (SELECT 1 FROM versions WHERE space = ?1 AND seq = m.seq LIMIT 1),
                (SELECT 1 FROM links WHERE space = ?1 AND source = m.id LIMIT 1),
                (SELECT 1 FROM links WHERE space = ?1 AND target = m.id LIMIT 1),
                CAST(0 AS BIGINT))
            FROM memories m LEFT JOIN usage u ON u.space = m.space AND u.seq = m.seq
            WHERE m.space = ?1 AND m.seq IN ({keys})";
        let mut memories = HashMap::new();
        self.each_in(sql, params![], seqs, |row| {
            memories.insert(row.get(0)?, (record(row)?, !row.get::<bool>(3)?));
            Ok(())
        })?;
        Ok(memories)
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
        Ok(self
            .memories_where(condition, params![&self.seal.project(project), &self.seal.slot(slot)])?
            .pop())
    }

    /// The few active memories of a project under a [`CONVERSATION_KEY`], the last to begin first.
    pub(crate) fn conversations(&mut self, project: Option<&str>) -> Result<Vec<Record>> {
        let condition = "m.project = ?2 AND m.slot BETWEEN ?3 AND ?4 AND m.status = 'active'
            ORDER BY m.slot DESC LIMIT 16";
        let (first, last) = (format!("{CONVERSATION_KEY}0"), format!("{CONVERSATION_KEY}:"));
        self.memories_where(condition, params![&self.seal.project(project), &*first, &*last])
    }

    /// The memories of a project, in any status, that say the same thing; the oldest first.
    pub(crate) fn memories_by_digest(
        &mut self,
        project: Option<&str>,
        digest: &Digest,
    ) -> Result<Vec<Record>> {
        let (digest, project) = (self.seal.hash(digest), self.seal.project(project));
        let params = params![&digest, &project];
        let mut records = self.memories_where("m.digest = ?2 AND m.project = ?3", params)?;
        records.sort_by_key(|record| record.seq);
        Ok(records)
    }

    /// The next page of a selection, which is moved on past it; `None` at the end.
    pub(crate) fn next_page(
        &mut self,
        selection: &mut Selection<'_>,
    ) -> Result<Option<Vec<Record>>> {
        let (comparison, order, start) =
            if selection.newest_first { ("<", "DESC", Seq::MAX) } else { (">", "ASC", 0) };
        let condition = format!(
            "m.seq {comparison} ?2 AND m.status = COALESCE(?3, m.status)
             AND m.kind = COALESCE(?4, m.kind) AND m.project = COALESCE(?5, m.project)
             ORDER BY m.seq {order} LIMIT {}",
            Self::PAGE
        );
        let project = selection.project.map(|project| self.seal.project(project));
        let params = params![
            selection.beyond.unwrap_or(start),
            selection.status.map(Status::as_str),
            selection.kind.map(Kind::as_str),
            project.as_ref(),
        ];
        let records = self.memories_where(&condition, params)?;
        let Some(last) = records.last() else { return Ok(None) };
        selection.beyond = Some(last.seq);
        Ok(Some(records))
    }

    /// Shows every memory of a selection to `visit`, holding one page at a time.
    pub(crate) fn visit(
        &mut self,
        mut selection: Selection<'_>,
        mut visit: impl FnMut(&mut Self, Record) -> Result<()>,
    ) -> Result<()> {
        while let Some(records) = self.next_page(&mut selection)? {
            records.into_iter().try_for_each(|record| visit(self, record))?;
        }
        Ok(())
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
        self.all(&sql, params, record)
    }

    pub(crate) fn memory_ids(&mut self) -> Result<Vec<Id>> {
        let sql = "SELECT id FROM memories WHERE space = ?1 ORDER BY seq";
        self.all(sql, params![], |row| row.parse(0))
    }
}

impl WriteTx<'_> {
    /// Stores a new memory, under a number that is never used twice in an epoch.
    pub(crate) fn insert_memory(&mut self, memory: Memory) -> Result<Record> {
        self.last_seq += 1;
        let record = Record { seq: self.last_seq, memory };
        self.put_memory(&record, Holdings::default())?;
        self.track_judging(None, &record)?;
        record.memory.links().into_iter().try_for_each(|link| self.put_link(link))?;
        Ok(record)
    }

    /// Writes a memory's row again, and keeps its links in step with its fields.
    pub(crate) fn update_memory(&mut self, record: &Record) -> Result<()> {
        let (old, counted) = self.uncount(record.seq)?;
        self.put_memory(record, counted)?;
        self.track_judging(Some(&old), record)?;
        let (old, new) = (old.links(), record.memory.links());
        // An earlier version of a summary still holds what it was made from.
        for link in old.difference(&new).filter(|link| link.kind != LinkKind::Summarises) {
            self.delete_link(*link)?;
        }
        new.difference(&old).try_for_each(|link| self.put_link(*link))
    }

    /// Removes a memory with its versions, its record of use and the links that it states, and gives its id.
    pub(crate) fn delete_memory(&mut self, seq: Seq) -> Result<Id> {
        let (old, counted) = self.uncount(seq)?;
        self.recount(counted, Holdings::default());
        let is_unstated = |link: &Link| matches!(link.kind, LinkKind::Follows | LinkKind::Quotes);
        let unstated = self.links_to(old.id)?.into_iter().filter(is_unstated);
        for link in old.links().into_iter().chain(self.links_from(old.id)?).chain(unstated) {
            self.delete_link(link)?;
        }
        for table in ["memories", "versions", "usage", "unjudged", "passages"] {
            self.execute(
                &format!("DELETE FROM {table} WHERE space = ?1 AND seq = ?2"),
                params![seq],
            )?;
        }
        Ok(old.id)
    }

    /// Lets go of a memory's key, text and path until it is written again, so that two can change places.
    pub(crate) fn vacate(&mut self, id: Id) -> Result<()> {
        let sql = "
            UPDATE memories SET slot = NULL, path = NULL, digest = ?3 WHERE space = ?1 AND id = ?2";
        self.execute(sql, params![&id, id.as_str().as_bytes()]).map(drop)
    }

    /// Takes a memory out of the totals. Gives it as it is stored, and what it counts towards the quota.
    fn uncount(&mut self, seq: Seq) -> Result<(Memory, Holdings)> {
        let columns = Sort::COLUMNS;
        let sql = format!(
            "SELECT {columns}, document, bytes FROM memories WHERE space = ?1 AND seq = ?2"
        );
        let read = |row: &dyn Row| Ok((Sort::read(row)?, decode(row, 7)?, row.get(8)?));
        let found = self.first(&sql, params![seq], read)?;
        let (sort, memory, bytes) = found.ok_or_else(|| Error::damaged("a missing memory"))?;
        self.count(sort, -1);
        let counted = holdings(&memory, bytes);
        Ok((memory, counted))
    }

    fn put_memory(&mut self, Record { seq, memory }: &Record, counted: Holdings) -> Result<()> {
        let sql = "
            INSERT INTO memories (space, seq, id, status, kind, source, project, slot, path, digest,
                pinned, updated, expires, document, bytes, authority, has_reason, is_correction)
            VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14, ?15, ?16, ?17, ?18)
            ON CONFLICT (space, seq) DO UPDATE SET status = ?4, kind = ?5, source = ?6, project = ?7,
                slot = ?8, path = ?9, digest = ?10, pinned = ?11, updated = ?12, expires = ?13,
                document = ?14, bytes = ?15, authority = ?16, has_reason = ?17, is_correction = ?18";
        let (slot, digest, document) = (memory.slot(), memory.digest(), encode(memory));
        let bytes =
            memory.text.len() + if memory.kind == Kind::File { 0 } else { memory.detail_bytes() };
        self.recount(counted, holdings(memory, bytes));
        let seal = &self.seal;
        let (slot, path) = (slot.as_ref(), memory.path.as_ref());
        let (slot, path) = (slot.map(|slot| seal.slot(slot)), path.map(|path| seal.path(path)));
        let (project, digest, document) =
            (seal.project(memory.project.as_deref()), seal.hash(&digest), seal.text(&document));
        let authority = Authority::of(memory).as_str();
        let is_correction = memory.trigger == Some(Trigger::Corrected);
        let params = params![
            *seq,
            &memory.id,
            memory.status.as_str(),
            memory.kind.as_str(),
            memory.source.as_str(),
            &project,
            slot.as_ref(),
            path.as_ref(),
            &digest,
            memory.pinned,
            memory.updated,
            memory.expires,
            &document,
            bytes as i64,
            authority,
            memory.why.is_some(),
            is_correction,
        ];
        self.execute(sql, params)?;
        let Memory { status, kind, source, pinned, .. } = *memory;
        let (project, authority) = (project.into(), authority.into());
        self.count(Sort { project, status, kind, authority, source, pinned, is_correction }, 1);
        Ok(())
    }
}

/// From a row that begins with the number, the document and the last use.
fn record(row: &dyn Row) -> Result<Record> {
    Ok(Record { seq: row.get(0)?, memory: Memory { last_used: row.get(2)?, ..decode(row, 1)? } })
}

fn holdings(memory: &Memory, bytes: usize) -> Holdings {
    if memory.status == Status::Archived {
        Holdings::default()
    } else {
        Holdings { memories: 1, bytes }
    }
}

/// A memory's document, without what is worked out on reading.
pub(crate) fn encode(memory: &Memory) -> String {
    document_without(memory, &["last_used", "shared", "warnings", "valid_from"])
}

pub(super) fn decode(row: &dyn Row, column: usize) -> Result<Memory> {
    let memory: Memory = row.document(column)?;
    Ok(Memory { valid_from: memory.at, ..memory })
}
