//! The rows of the search index. All of them can be made again from the memories.

use std::{iter::repeat, sync::LazyLock};

use super::{Seq, Tx, Value, params};
use crate::domain::Result;

impl Tx<'_> {
    /// Shows `visit` the cards written after the change `since`, with `None` for a tombstone.
    pub(crate) fn each_card(
        &mut self,
        since: i64,
        mut visit: impl FnMut(Seq, Option<&[u8]>),
    ) -> Result<()> {
        // Reading them all in the order in which they are stored is much quicker than by change.
        let sql = match since {
            0 => "SELECT seq, data FROM cards WHERE space = ?1 AND seq > ?2 ORDER BY seq",
            _ => "SELECT seq, data FROM cards WHERE space = ?1 AND change > ?2",
        };
        self.each(sql, params![since], |row| {
            visit(row.get(0)?, row.get(1)?);
            Ok(())
        })
    }

    /// Takes a change number for a transaction that began without one, so that it can write cards.
    pub(crate) fn advance(&mut self) -> Result<()> {
        self.inner.make_durable();
        let sql = "UPDATE counters SET change = change + 1 WHERE space = ?1 RETURNING change";
        self.change = self.first(sql, params![], |row| row.get(0))?.unwrap_or(self.change);
        Ok(())
    }

    pub(crate) fn card(&mut self, seq: Seq) -> Result<Option<Vec<u8>>> {
        let sql = "SELECT data FROM cards WHERE space = ?1 AND seq = ?2 AND data IS NOT NULL";
        self.first(sql, params![seq], |row| row.get(0).map(<[u8]>::to_vec))
    }

    /// Writes a card, or with `None` its tombstone, as part of this change.
    pub(crate) fn put_card(&mut self, seq: Seq, data: Option<&[u8]>) -> Result<()> {
        let sql = "
            INSERT INTO cards (space, seq, change, data) VALUES (?1, ?2, ?3, ?4)
            ON CONFLICT (space, seq) DO UPDATE SET change = ?3, data = ?4";
        self.execute(sql, params![seq, self.change, data]).map(drop)
    }

    /// Shows `visit` the digest and the token vectors of some passages, each named by its memory
    /// and its digest.
    pub(crate) fn each_vectors(
        &mut self,
        passages: &[(Seq, u64)],
        mut visit: impl FnMut(u64, &[u8]),
    ) -> Result<()> {
        // A statement costs a round trip to a server, so one of a fixed shape fetches many.
        const BATCH: usize = 32;
        static SQL: LazyLock<String> = LazyLock::new(|| {
            let pair = |n| format!("(CAST(?{} AS BIGINT), CAST(?{} AS BIGINT))", 2 * n, 2 * n + 1);
            format!(
                "WITH wanted (seq, digest) AS (VALUES {})
                 SELECT v.digest, v.data FROM wanted w CROSS JOIN vectors v
                 WHERE v.space = ?1 AND v.seq = w.seq AND v.digest = w.digest",
                (1..=BATCH).map(pair).collect::<Vec<_>>().join(", ")
            )
        });
        for batch in passages.chunks(BATCH) {
            let pairs = batch.iter().flat_map(|&(seq, digest)| [seq, digest.cast_signed()]);
            let params: Vec<_> =
                pairs.chain(repeat(0)).take(2 * BATCH).map(Value::Integer).collect();
            self.each(&SQL, &params, |row| {
                visit(row.get::<i64>(0)?.cast_unsigned(), row.get(1)?);
                Ok(())
            })?;
        }
        Ok(())
    }

    pub(crate) fn put_vectors(&mut self, seq: Seq, digest: u64, data: &[u8]) -> Result<()> {
        let sql = "
            INSERT INTO vectors (space, seq, digest, data) VALUES (?1, ?2, ?3, ?4)
            ON CONFLICT (space, seq, digest) DO UPDATE SET data = ?4";
        self.execute(sql, params![seq, digest.cast_signed(), data]).map(drop)
    }

    /// Deletes the token vectors of a memory, except for the digests that `keep` accepts.
    pub(crate) fn retain_vectors(&mut self, seq: Seq, keep: impl Fn(u64) -> bool) -> Result<()> {
        let sql = "SELECT digest FROM vectors WHERE space = ?1 AND seq = ?2";
        for digest in self.all(sql, params![seq], |row| row.get::<i64>(0))? {
            if !keep(digest.cast_unsigned()) {
                let sql = "DELETE FROM vectors WHERE space = ?1 AND seq = ?2 AND digest = ?3";
                self.execute(sql, params![seq, digest])?;
            }
        }
        Ok(())
    }
}
