//! The little that is read of a memory in choosing those to brief.

use std::collections::HashSet;

use jiff::Timestamp;

use super::{Record, Row, Seq, Sort, Tx, params};
use crate::{
    domain::{Kind, Result, Source, Status, Trigger},
    policy::authority::Authority,
};

/// Enough of a memory to decide whether to brief it, read from an index alone.
pub(crate) struct Outline {
    pub(crate) seq: Seq,
    pub(crate) kind: Kind,
    pub(crate) authority: Authority,
    pub(crate) source: Source,
    pub(crate) pinned: bool,
    pub(crate) is_correction: bool,
    pub(crate) updated: Timestamp,
    pub(crate) expires: Option<Timestamp>,
}

impl Outline {
    pub(crate) fn of(Record { seq, memory }: &Record) -> Self {
        Self {
            seq: *seq,
            kind: memory.kind,
            authority: Authority::of(memory),
            source: memory.source,
            pinned: memory.pinned,
            is_correction: memory.trigger == Some(Trigger::Corrected),
            updated: memory.updated,
            expires: memory.expires,
        }
    }

    fn read(row: &dyn Row) -> Result<Self> {
        Ok(Self {
            seq: row.get(0)?,
            kind: row.parse(1)?,
            authority: row.parse(2)?,
            source: row.parse(3)?,
            pinned: row.get(4)?,
            updated: row.get(5)?,
            expires: row.get(6)?,
            is_correction: row.get(7)?,
        })
    }
}

/// The columns that [`Outline::read`] takes.
const COLUMNS: &str = "seq, kind, authority, source, pinned, updated, expires, is_correction";

/// What can be briefed. It is the condition of the index `memories_outline`, word for word.
const BRIEFED: &str =
    "status = 'active' AND (pinned = 1 OR kind IN ('profile', 'rule', 'fact', 'procedure'))";

/// Some of the claims and pinned memories that are in force.
#[derive(Default)]
pub(crate) struct Outlines {
    pub(crate) read: Vec<Outline>,
    /// How many more there are.
    pub(crate) unread: usize,
}

impl Tx<'_> {
    /// The claims and pinned memories of one project, or of none, that are in force at `now`. Of a sort
    /// that has more than `latest`, it reads only so many and those that are `favoured`.
    pub(crate) fn outlines(
        &mut self,
        project: Option<&str>,
        now: Timestamp,
        latest: usize,
        favoured: &[Seq],
    ) -> Result<Outlines> {
        let mut sorts = self.active_sorts(project)?;
        sorts.retain(|(sort, _)| sort.pinned || sort.kind.is_claim());
        let project = self.seal.project(project);
        let select =
            |rest: &str| format!("SELECT {COLUMNS} FROM memories WHERE space = ?1 AND {rest}");
        if sorts.iter().all(|(_, total)| *total <= latest) {
            let sql =
                select(&format!("project = ?2 AND {BRIEFED} AND COALESCE(expires, ?3) >= ?3"));
            let read = self.all(&sql, params![&project, now], Outline::read)?;
            return Ok(Outlines { read, unread: 0 });
        }

        let sql = select(&format!(
            "{} AND {BRIEFED} AND COALESCE(expires, ?8) >= ?8 ORDER BY updated DESC, seq DESC LIMIT ?9",
            Sort::MATCHES
        ));
        let (mut read, limit) = (Vec::new(), latest as i64);
        for (sort, _) in &sorts {
            read.extend(self.all(&sql, &sort.values(params![now, limit]), Outline::read)?);
        }
        let sql = format!(
            "SELECT {COLUMNS}, project, status FROM memories WHERE space = ?1 AND seq IN ({{keys}})"
        );
        self.each_in(&sql, params![], favoured, |row| {
            let outline = Outline::read(row)?;
            let is_wanted = (row.get(8)?, row.parse(9)?) == (&*project, Status::Active)
                && (outline.pinned || outline.kind.is_claim())
                && outline.expires.is_none_or(|end| end >= now);
            read.extend(is_wanted.then_some(outline));
            Ok(())
        })?;
        read.sort_unstable_by_key(|outline| outline.seq);
        read.dedup_by_key(|outline| outline.seq);

        // The empty string and the sum keep the database to the index of what expires.
        let sql = "
            SELECT COUNT(*) FROM memories
             WHERE space = ?1 AND expires IS NOT NULL AND expires < ?3 AND project || '' = ?2
             AND status = 'active' AND (pinned + 0 = 1 OR kind IN ('profile', 'rule', 'fact', 'procedure'))";
        let expired = self.first(sql, params![&project, now], |row| row.get(0))?.unwrap_or(0_usize);
        let total: usize = sorts.iter().map(|(_, total)| total).sum();
        Ok(Outlines { unread: total.saturating_sub(expired + read.len()), read })
    }

    /// The memories of no project that `project` hides with values of its own under their keys.
    pub(crate) fn hidden_in(&mut self, project: &str, now: Timestamp) -> Result<HashSet<Seq>> {
        let sql = "
            SELECT g.seq, g.authority, p.authority FROM memories p JOIN memories g
                ON g.space = p.space AND g.project = '' AND g.slot = p.slot AND g.status = 'active'
            WHERE p.space = ?1 AND p.project = ?2 AND p.status = 'active' AND p.slot IS NOT NULL
                AND (p.expires IS NULL OR p.expires >= ?3)";
        let hidden = self.all(sql, params![&self.seal.name(project), now], |row| {
            let is_hidden = row.parse::<Authority>(2)?.hides(row.parse(1)?);
            Ok(is_hidden.then_some(row.get(0)?))
        })?;
        Ok(hidden.into_iter().flatten().collect())
    }

    /// The memories that have taken the place of another.
    pub(crate) fn successors(&mut self) -> Result<HashSet<Seq>> {
        let sql = "
            SELECT m.seq FROM links l CROSS JOIN memories m
            WHERE l.space = ?1 AND l.kind = 'supersedes' AND m.space = ?1 AND m.id = l.source";
        Ok(self.all(sql, params![], |row| row.get(0))?.into_iter().collect())
    }
}
