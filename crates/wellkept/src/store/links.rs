//! The links between memories.

use super::{Record, Tx, WriteTx, params};
use crate::domain::{Id, Link, Result};

impl Tx<'_> {
    pub(crate) fn links_from(&mut self, source: Id) -> Result<Vec<Link>> {
        self.links_where("source", source)
    }

    pub(crate) fn links_to(&mut self, target: Id) -> Result<Vec<Link>> {
        self.links_where("target", target)
    }

    /// The memories whose place `successor` has taken.
    pub(crate) fn predecessors(&mut self, successor: Id) -> Result<Vec<Record>> {
        let condition = "m.id IN (
            SELECT target FROM links WHERE space = ?1 AND source = ?2 AND kind = 'supersedes')";
        self.memories_where(condition, params![&successor])
    }

    /// The memories that are the later word on the subject of `target`.
    pub(crate) fn followers(&mut self, target: Id) -> Result<Vec<Record>> {
        let condition = "m.id IN (
            SELECT source FROM links WHERE space = ?1 AND target = ?2 AND kind = 'follows')";
        self.memories_where(condition, params![&target])
    }

    /// Every id that was merged into another memory.
    pub(crate) fn merged_ids(&mut self) -> Result<Vec<Id>> {
        let sql = "SELECT source FROM links WHERE space = ?1 AND kind = 'duplicates'";
        self.all(sql, params![], |row| row.parse(0))
    }

    fn links_where(&mut self, end: &str, id: Id) -> Result<Vec<Link>> {
        let sql = format!("SELECT source, kind, target FROM links WHERE space = ?1 AND {end} = ?2");
        self.all(&sql, params![&id], |row| {
            Ok(Link { source: row.parse(0)?, kind: row.parse(1)?, target: row.parse(2)? })
        })
    }
}

impl WriteTx<'_> {
    pub(crate) fn put_link(&mut self, Link { source, kind, target }: Link) -> Result<()> {
        let sql = "
            INSERT INTO links (space, source, kind, target) VALUES (?1, ?2, ?3, ?4)
            ON CONFLICT DO NOTHING";
        self.execute(sql, params![&source, kind.as_str(), &target]).map(drop)
    }

    pub(crate) fn delete_link(&mut self, Link { source, kind, target }: Link) -> Result<()> {
        let sql =
            "DELETE FROM links WHERE space = ?1 AND source = ?2 AND kind = ?3 AND target = ?4";
        self.execute(sql, params![&source, kind.as_str(), &target]).map(drop)
    }
}
