//! The little that is read of every memory in choosing those to brief.

use std::collections::HashSet;

use jiff::Timestamp;

use super::{Record, Seq, Tx, params};
use crate::{
    domain::{Kind, Result, Source, Trigger},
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
}

impl Tx<'_> {
    /// The active claims and pinned memories of one project, or of none.
    pub(crate) fn outlines(&mut self, project: Option<&str>) -> Result<Vec<Outline>> {
        let sql = "
            SELECT seq, kind, authority, source, pinned, updated, expires, is_correction
            FROM memories WHERE space = ?1 AND project = ?2 AND status = 'active'
            AND (pinned = 1 OR kind IN ('profile', 'rule', 'fact', 'procedure'))";
        self.all(sql, params![&self.seal.project(project)], |row| {
            Ok(Outline {
                seq: row.get(0)?,
                kind: row.parse(1)?,
                authority: row.parse(2)?,
                source: row.parse(3)?,
                pinned: row.get(4)?,
                updated: row.get(5)?,
                expires: row.get(6)?,
                is_correction: row.get(7)?,
            })
        })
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
