//! The revisions of a memory other than its current one.

use jiff::Timestamp;

use super::{
    Record, ReplicaKey, Seq, Tx, Value, WriteTx,
    memories::{decode, encode},
    params,
};
use crate::domain::{Id, LinkKind, Memory, Result, Status};

impl Tx<'_> {
    /// A memory's earlier versions, in the order of their numbers.
    pub(crate) fn versions(&mut self, seq: Seq) -> Result<Vec<Memory>> {
        self.versions_where("ORDER BY version", params![seq])
    }

    /// The `most` earlier versions that were said last by `time`, the latest first.
    pub(crate) fn versions_by(
        &mut self,
        seq: Seq,
        time: Timestamp,
        most: usize,
    ) -> Result<Vec<Memory>> {
        let rest = "AND valid_from <= ?3 ORDER BY valid_from DESC, version DESC LIMIT ?4";
        self.versions_where(rest, params![seq, time, i64::try_from(most).unwrap_or(i64::MAX)])
    }

    /// The memories that have an earlier version which was said by `time`.
    pub(crate) fn versioned_by(&mut self, time: Timestamp) -> Result<Vec<Seq>> {
        let sql = "SELECT DISTINCT seq FROM versions WHERE space = ?1 AND valid_from <= ?2";
        self.all(sql, params![time], |row| row.get(0))
    }

    /// As [`Self::versions`], without holding them all. `visit` is also told the stored size of each.
    pub(crate) fn each_version(
        &mut self,
        seq: Seq,
        mut visit: impl FnMut(Memory, usize) -> Result<()>,
    ) -> Result<()> {
        let sql = "SELECT document FROM versions WHERE space = ?1 AND seq = ?2 ORDER BY version";
        self.each(sql, params![seq], |row| {
            visit(decode(row, 0)?, row.seal().text_length(row.get::<&str>(0)?.len()))
        })
    }

    pub(crate) fn revision(&mut self, seq: Seq, id: Id) -> Result<Option<Memory>> {
        Ok(self.versions_where("AND revision = ?3", params![seq, &id])?.pop())
    }

    pub(crate) fn revision_ids(&mut self, seq: Seq) -> Result<Vec<Id>> {
        let sql = "SELECT revision FROM versions WHERE space = ?1 AND seq = ?2 ORDER BY version";
        self.all(sql, params![seq], |row| row.parse(0))
    }

    /// A few of the earlier versions that say what `memory` says, and with `same_time` were said
    /// when it was.
    pub(crate) fn versions_like(
        &mut self,
        seq: Seq,
        memory: &Memory,
        same_time: bool,
    ) -> Result<Vec<Memory>> {
        let (from, to) =
            if same_time { (memory.at, memory.at) } else { (Timestamp::MIN, Timestamp::MAX) };
        let condition = "AND digest = ?3 AND valid_from BETWEEN ?4 AND ?5 LIMIT 8";
        self.versions_where(condition, params![seq, &self.seal.hash(&memory.digest()), from, to])
    }

    fn versions_where(&mut self, rest: &str, params: &[Value<'_>]) -> Result<Vec<Memory>> {
        let sql = format!("SELECT document FROM versions WHERE space = ?1 AND seq = ?2 {rest}");
        self.all(&sql, params, |row| decode(row, 0))
    }
}

impl WriteTx<'_> {
    /// Keeps an earlier version, and says whether it did: not if its number or its id is taken.
    pub(crate) fn insert_version(&mut self, seq: Seq, memory: &Memory) -> Result<bool> {
        let sql = "
            INSERT INTO versions (space, seq, version, revision, status, digest, valid_from, document)
            VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8) ON CONFLICT DO NOTHING";
        for link in memory.links().into_iter().filter(|link| link.kind == LinkKind::Summarises) {
            self.put_link(link)?;
        }
        let Memory { version, revision_id, status, at, .. } = memory;
        let (version, digest, document) = (i64::from(*version), memory.digest(), encode(memory));
        let (digest, document) = (self.seal.hash(&digest), self.seal.text(&document));
        let params = params![seq, version, revision_id, status.as_str(), &digest, *at, &document];
        let is_new = self.execute(sql, params)? == 1;
        if is_new {
            self.track(&ReplicaKey::of_revision(memory.id, *revision_id))?;
        }
        Ok(is_new)
    }

    /// Takes a revision out of history, since it has become the current one.
    pub(crate) fn delete_version(&mut self, seq: Seq, revision: Id) -> Result<()> {
        let sql = "DELETE FROM versions WHERE space = ?1 AND seq = ?2 AND revision = ?3";
        self.execute(sql, params![seq, &revision]).map(drop)
    }

    pub(super) fn delete_versions(&mut self, seq: Seq) -> Result<()> {
        self.execute("DELETE FROM versions WHERE space = ?1 AND seq = ?2", params![seq]).map(drop)
    }

    /// Drops the oldest earlier versions until the rest fit in `bytes` and are at most `count`. The latest
    /// always stays.
    pub(crate) fn trim_versions(
        &mut self,
        file: &Record,
        bytes: usize,
        count: usize,
    ) -> Result<()> {
        let sql = "
            SELECT version, CAST(OCTET_LENGTH(document) AS BIGINT) FROM versions
            WHERE space = ?1 AND seq = ?2 ORDER BY version DESC";
        let (seq, mut total) = (file.seq, 0);
        let totals = self.all(sql, params![seq], |row| {
            total += row.seal().text_length(row.get(1)?);
            Ok((row.get::<i64>(0)?, total))
        })?;
        let mut older = totals.into_iter().enumerate().skip(1);
        if let Some((_, (version, _))) =
            older.find(|(newer, (_, total))| *total > bytes || *newer >= count)
        {
            // Rejecting a pending file needs a version that was in use to go back to.
            let sql = if file.memory.status == Status::Pending {
                "DELETE FROM versions
                 WHERE space = ?1 AND seq = ?2 AND version <= ?3 AND status <> 'active'"
            } else {
                "DELETE FROM versions WHERE space = ?1 AND seq = ?2 AND version <= ?3"
            };
            self.execute(sql, params![seq, version])?;
        }
        Ok(())
    }
}
