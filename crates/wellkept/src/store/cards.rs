//! The rows of the search index. All of them can be made again from the memories.

use std::{collections::HashSet, iter::repeat, sync::LazyLock};

use super::{Seq, Tx, Value, params};
use crate::domain::{Error, Result};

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
            // One that does not open is as unreadable as an empty one, and is made again.
            let open = |data| row.seal().open_bytes(data).unwrap_or_default();
            visit(row.get(0)?, row.get::<Option<_>>(1)?.map(open).as_deref());
            Ok(())
        })
    }

    /// Takes a change number for a transaction that began without one, so that it can write cards.
    pub(crate) fn advance(&mut self) -> Result<()> {
        self.inner.make_durable();
        let sql = "
            UPDATE counters SET change = change + 1 WHERE space = ?1 AND key_id = ?2 RETURNING change";
        let change = self.first(sql, params![&*self.key_id.clone()], |row| row.get(0))?;
        self.change =
            change.ok_or_else(|| Error::conflict("the space was erased or sealed meanwhile"))?;
        Ok(())
    }

    pub(crate) fn card(&mut self, seq: Seq) -> Result<Option<Vec<u8>>> {
        let sql = "SELECT data FROM cards WHERE space = ?1 AND seq = ?2 AND data IS NOT NULL";
        self.first(sql, params![seq], |row| {
            Ok(row.seal().open_bytes(row.get(0)?).unwrap_or_default().into())
        })
    }

    /// Writes a card, or with `None` its tombstone, as part of this change.
    pub(crate) fn put_card(&mut self, seq: Seq, data: Option<&[u8]>) -> Result<()> {
        let sql = "
            INSERT INTO cards (space, seq, change, data) VALUES (?1, ?2, ?3, ?4)
            ON CONFLICT (space, seq) DO UPDATE SET change = ?3, data = ?4";
        let data = data.map(|data| self.seal.bytes(data));
        self.execute(sql, params![seq, self.change, data.as_ref()]).map(drop)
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
            let stored: Vec<_> =
                batch.iter().map(|&(seq, digest)| [seq, self.seal.number(digest)]).collect();
            let numbers = stored.iter().flatten().copied().chain(repeat(0));
            let params: Vec<_> = numbers.take(2 * BATCH).map(Value::Integer).collect();
            self.each(&SQL, &params, |row| {
                let digest: i64 = row.get(0)?;
                if let Some(place) = stored.iter().position(|[_, stored]| *stored == digest) {
                    visit(batch[place].1, &row.seal().open_bytes(row.get(1)?)?);
                }
                Ok(())
            })?;
        }
        Ok(())
    }

    pub(crate) fn put_vectors(&mut self, seq: Seq, digest: u64, data: &[u8]) -> Result<()> {
        let sql = "
            INSERT INTO vectors (space, seq, digest, data) VALUES (?1, ?2, ?3, ?4)
            ON CONFLICT (space, seq, digest) DO UPDATE SET data = ?4";
        self.execute(sql, params![seq, self.seal.number(digest), &self.seal.bytes(data)]).map(drop)
    }

    /// Deletes the token vectors of a memory, except for those with the digests to `keep`.
    pub(crate) fn retain_vectors(
        &mut self,
        seq: Seq,
        keep: impl IntoIterator<Item = u64>,
    ) -> Result<()> {
        let keep: HashSet<_> = keep.into_iter().map(|digest| self.seal.number(digest)).collect();
        let sql = "SELECT digest FROM vectors WHERE space = ?1 AND seq = ?2";
        for digest in self.all(sql, params![seq], |row| row.get::<i64>(0))? {
            if !keep.contains(&digest) {
                let sql = "DELETE FROM vectors WHERE space = ?1 AND seq = ?2 AND digest = ?3";
                self.execute(sql, params![seq, digest])?;
            }
        }
        Ok(())
    }
}
