//! The rows of the search index. All of them can be made again from the memories.

use std::{collections::HashSet, iter::repeat, ops::RangeInclusive, sync::LazyLock};

use super::{Row, Seq, Tx, Value, params};
use crate::domain::{Error, Result};

/// Which cards to read.
pub(crate) enum Wanted<'a> {
    /// Those written after this change.
    Since(i64),
    /// These, in order.
    Range(RangeInclusive<Seq>),
    Listed(&'a [Seq]),
}

impl Tx<'_> {
    /// Shows `visit` some cards, with `None` for a tombstone.
    pub(crate) fn each_card(
        &mut self,
        wanted: Wanted<'_>,
        mut visit: impl FnMut(Seq, Option<&[u8]>),
    ) -> Result<()> {
        let visit = |row: &dyn Row| {
            // One that does not open is as unreadable as an empty one, and is made again.
            let open = |data| row.seal().open_bytes(data).unwrap_or_default();
            visit(row.get(0)?, row.get::<Option<_>>(1)?.map(open).as_deref());
            Ok(())
        };
        let sql =
            |condition| format!("SELECT seq, data FROM cards WHERE space = ?1 AND {condition}");
        match wanted {
            Wanted::Since(change) => self.each(&sql("change > ?2"), params![change], visit),
            Wanted::Range(seqs) => {
                let range = params![*seqs.start(), *seqs.end()];
                self.each(&sql("seq BETWEEN ?2 AND ?3 ORDER BY seq"), range, visit)
            }
            Wanted::Listed(seqs) => self.each_in(&sql("seq IN ({keys})"), params![], seqs, visit),
        }
    }

    /// Those of some cards that were written after the change `since`.
    pub(crate) fn changed_cards(
        &mut self,
        since: i64,
        seqs: RangeInclusive<Seq>,
    ) -> Result<Vec<Seq>> {
        // The sum keeps the database from reading the whole range.
        let sql =
            "SELECT seq FROM cards WHERE space = ?1 AND change > ?2 AND seq + 0 BETWEEN ?3 AND ?4";
        self.all(sql, params![since, *seqs.start(), *seqs.end()], |row| row.get(0))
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

    /// Shows `visit` the token vectors of some passages, each named by its memory
    /// and its digest.
    pub(crate) fn each_vectors(
        &mut self,
        passages: &[(Seq, u64)],
        mut visit: impl FnMut((Seq, u64), &[u8]),
    ) -> Result<()> {
        // A statement costs a round trip to a server, so one of a fixed shape fetches many.
        const BATCH: usize = 64;
        static SQL: LazyLock<String> = LazyLock::new(|| {
            let pair = |n| format!("(CAST(?{} AS BIGINT), CAST(?{} AS BIGINT))", 2 * n, 2 * n + 1);
            format!(
                "WITH wanted (seq, digest) AS (VALUES {})
                 SELECT v.seq, v.digest, v.data FROM wanted w CROSS JOIN vectors v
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
                let key: [i64; 2] = [row.get(0)?, row.get(1)?];
                if let Some(place) = stored.iter().position(|stored| *stored == key) {
                    visit(batch[place], &row.seal().open_bytes(row.get(2)?)?);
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
