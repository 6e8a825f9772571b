//! Transactions that are bound to one space.

use std::{
    collections::BTreeMap,
    fmt::Write,
    iter::repeat,
    ops::{Deref, DerefMut},
    sync::Arc,
};

use super::{
    Access, Database, Keyring, Row, Seq, Sort, Transaction, Value, directory::Entry, migrations,
    params, seal::Seal, sql::SealedRow,
};
use crate::domain::{Error, ErrorCode, Id, Result, SpaceId, random};

/// The number that stands for a space to which nothing was ever written. No row has it.
pub(super) const UNUSED_SPACE: i64 = 0;

const TRIES: usize = 8;

/// One space of a database.
#[derive(Clone, Copy)]
pub(crate) struct SpaceStore<'a> {
    pub(crate) database: &'a dyn Database,
    pub(crate) id: &'a SpaceId,
}

impl<'a> SpaceStore<'a> {
    /// Starts a transaction. A writing one takes the space's next change number and holds its
    /// counters locked, so that changes commit in the order of their numbers.
    pub(crate) fn begin(self, access: Access) -> Result<Tx<'a>> {
        // Each further try follows a restore, an erasure or a sealing that came in between.
        for _ in 0..TRIES {
            let tx = match self.entry()? {
                Some(entry) => self.enter(entry, access)?,
                None if access == Access::Read => Some(self.unbound(access)?),
                None => self.create(access)?,
            };
            match tx {
                Some(tx) => return Ok(tx),
                None => self.database.directory().forget(self.id),
            }
        }
        Err(Error::damaged("a space whose counters are another's"))
    }

    fn unbound(self, access: Access) -> Result<Tx<'a>> {
        let inner = self.database.begin(access)?;
        Ok(Tx::unbound(inner, self.database.directory().keyring.clone()))
    }

    /// `None` if `entry` is out of date.
    fn enter(self, entry: Entry, access: Access) -> Result<Option<Tx<'a>>> {
        const FIND: &str = "
            SELECT space, epoch, change, last_seq, memories, bytes, is_synced FROM counters
            WHERE space = ?1 AND tenant = ?2 AND owner = ?3 AND key_id = ?4";
        const ADVANCE: &str = "
            UPDATE counters SET change = change + 1
            WHERE space = ?1 AND tenant = ?2 AND owner = ?3 AND key_id = ?4
            RETURNING space, epoch, change, last_seq, memories, bytes, is_synced";

        let mut tx = self.unbound(access)?;
        let sql = if matches!(access, Access::Write | Access::Derive) { ADVANCE } else { FIND };
        tx.bind_to(sql, params![entry.number, self.id.tenant(), self.id.owner(), &*entry.key_id])?;
        (tx.key_id, tx.seal) = (entry.key_id, entry.seal);
        Ok((tx.space != UNUSED_SPACE).then_some(tx))
    }

    /// Names the space, as part of its first write. `None` if another writer has just done so.
    fn create(self, access: Access) -> Result<Option<Tx<'a>>> {
        const NAME: &str = "
            INSERT INTO spaces (tenant, owner) VALUES (?1, ?2) ON CONFLICT DO NOTHING RETURNING space";
        const COUNT: &str = "
            INSERT INTO counters VALUES (?1, ?2, 1, 0, 0, 0, 0, ?3, ?4, '')
            RETURNING space, epoch, change, last_seq, memories, bytes, is_synced";

        let (mut tx, tenant, owner) = (self.unbound(access)?, self.id.tenant(), self.id.owner());
        let mut number: Option<i64> = None;
        tx.inner
            .query(NAME, params![tenant, owner], &mut |row| row.get(0).map(|new| number = new))?;
        let Some(number) = number else { return Ok(None) };
        tx.bind_to(COUNT, params![number, new_epoch(), tenant, owner])?;
        tx.is_new = true;
        tx.take_new_key().map(|_| Some(tx))
    }

    /// Empties the space if its key has been destroyed, since nothing in it can be read again.
    pub(crate) fn abandon_if_keyless(self) -> Result<()> {
        let Some(entry) = self.look_up()?.filter(|entry| !entry.key_id.is_empty()) else {
            return Ok(());
        };
        if self.database.space_key(&entry.key_id)?.is_some() {
            return Ok(());
        }
        let Some(mut tx) = self.enter(entry, Access::Write)?.map(WriteTx::new) else {
            return Ok(());
        };
        tx.set_synced(false)?;
        tx.wipe()?;
        tx.take_new_key()?;
        tx.commit()
    }

    /// Runs `work` on one snapshot of the space, without waiting for any writer.
    pub(crate) fn read<T>(self, work: impl FnOnce(&mut Tx<'_>) -> Result<T>) -> Result<T> {
        work(&mut self.begin(Access::Read)?)
    }

    /// Does a read's bookkeeping if the store is free at this moment, and says whether it did.
    pub(crate) fn best_effort(self, work: impl FnOnce(&mut Tx<'_>) -> Result<()>) -> bool {
        let attempt = || {
            let mut tx = self.begin(Access::BestEffort)?;
            work(&mut tx)?;
            tx.commit()
        };
        attempt().inspect_err(|error| tracing::debug!(%error, "bookkeeping put off")).is_ok()
    }
}

/// A transaction in which `?1` is always the space. It reads, and writes bookkeeping.
pub(crate) struct Tx<'a> {
    pub(super) inner: Box<dyn Transaction + 'a>,
    pub(super) space: i64,
    keyring: Arc<Keyring>,
    /// Empty if the space is not sealed.
    pub(super) key_id: String,
    /// Every word that is written or looked up goes through this.
    pub(super) seal: Seal,
    /// Changes when rows vanish without tombstones; whatever was cached is then void.
    pub(crate) epoch: i64,
    /// The space's latest change: in a writing transaction, this one.
    pub(crate) change: i64,
    pub(crate) last_seq: Seq,
    pub(crate) holdings: Holdings,
    /// What it changes is noted for other machines.
    pub(crate) is_synced: bool,
    /// The space did not exist before this transaction.
    pub(crate) is_new: bool,
}

/// What a space has in use: everything that is not archived, or closed.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Holdings {
    /// Memories and files.
    pub(crate) memories: usize,
    /// Their texts and details, and the open tasks.
    pub(crate) bytes: usize,
}

impl<'a> Tx<'a> {
    fn unbound(inner: Box<dyn Transaction + 'a>, keyring: Arc<Keyring>) -> Self {
        let (key_id, seal, epoch, change, last_seq, holdings, is_synced) = Default::default();
        Self {
            inner,
            space: UNUSED_SPACE,
            keyring,
            key_id,
            seal,
            epoch,
            change,
            last_seq,
            holdings,
            is_synced,
            is_new: false,
        }
    }

    /// Takes the space and its counters from the row that `sql` returns, if it returns one.
    fn bind_to(&mut self, sql: &str, params: &[Value<'_>]) -> Result<()> {
        let Self { inner, space, epoch, change, last_seq, holdings, is_synced, .. } = self;
        inner.query(sql, params, &mut |row| {
            (*space, *epoch, *change, *last_seq) =
                (row.get(0)?, row.get(1)?, row.get(2)?, row.get(3)?);
            *holdings = Holdings { memories: row.get(4)?, bytes: row.get(5)? };
            *is_synced = row.get(6)?;
            Ok(())
        })
    }

    pub(crate) fn is_sealed(&self) -> bool {
        self.seal.is_on()
    }

    /// In a sealed store, goes on under a new key, and returns the id of the one that it had.
    pub(super) fn take_new_key(&mut self) -> Result<Option<Id>> {
        let Some((id, seal)) = self.keyring.new_key(self.inner.as_mut())? else { return Ok(None) };
        self.execute("UPDATE counters SET key_id = ?2 WHERE space = ?1", params![&id])?;
        self.seal = seal;
        Ok(std::mem::replace(&mut self.key_id, id.to_string()).parse().ok())
    }

    pub(crate) fn commit(self) -> Result<()> {
        self.inner.commit()
    }

    /// For work in the background, which must not bring back a user who has been removed meanwhile.
    pub(crate) fn commit_unless_new(self) -> Result<()> {
        if self.is_new { Ok(()) } else { self.commit() }
    }

    /// Runs a statement whose own parameters begin at `?2`, and counts the rows that it changed.
    pub(super) fn execute(&mut self, sql: &str, params: &[Value<'_>]) -> Result<u64> {
        let params = self.with_space(sql, params)?;
        self.inner.execute(sql, &params)
    }

    /// As [`Self::execute`], where the count does not matter. See [`Transaction::post`].
    pub(super) fn post(&mut self, sql: &str, params: &[Value<'_>]) -> Result<()> {
        let params = self.with_space(sql, params)?;
        self.inner.post(sql, &params)
    }

    /// Shows each row of a query to `visit`, without holding them all.
    pub(super) fn each(
        &mut self,
        sql: &str,
        params: &[Value<'_>],
        mut visit: impl FnMut(&dyn Row) -> Result<()>,
    ) -> Result<()> {
        let params = self.with_space(sql, params)?;
        match &self.seal {
            seal if seal.is_on() => {
                self.inner.query(sql, &params, &mut |row| visit(&SealedRow { row, seal }))
            }
            _ => self.inner.query(sql, &params, &mut visit),
        }
    }

    /// As [`Self::each`], for a statement [`with_keys`].
    pub(super) fn each_in(
        &mut self,
        sql: &str,
        params: &[Value<'_>],
        keys: &[i64],
        mut visit: impl FnMut(&dyn Row) -> Result<()>,
    ) -> Result<()> {
        with_keys(sql, params, keys)
            .try_for_each(|(sql, params)| self.each(&sql, &params, &mut visit))
    }

    pub(super) fn all<T>(
        &mut self,
        sql: &str,
        params: &[Value<'_>],
        mut read: impl FnMut(&dyn Row) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut rows = Vec::new();
        self.each(sql, params, |row| read(row).map(|value| rows.push(value)))?;
        Ok(rows)
    }

    pub(super) fn first<T>(
        &mut self,
        sql: &str,
        params: &[Value<'_>],
        read: impl FnMut(&dyn Row) -> Result<T>,
    ) -> Result<Option<T>> {
        Ok(self.all(sql, params, read)?.into_iter().next())
    }

    /// The parameters after the space. A statement that is not confined to the space never runs.
    fn with_space<'v>(&self, sql: &str, params: &[Value<'v>]) -> Result<Vec<Value<'v>>> {
        if !sql.contains("space = ?1") && !sql.contains("VALUES (?1,") {
            return Err(Error::new(ErrorCode::Internal, format!("a query omits its space: {sql}")));
        }
        Ok([&[Value::Integer(self.space)], params].concat())
    }
}

/// A transaction that can also change memories, tasks and review items. Only `commit` has one.
pub(crate) struct WriteTx<'a> {
    tx: Tx<'a>,
    /// The counters as they are stored.
    saved: (Seq, Holdings),
    /// What is still to be added to the totals.
    pub(super) uncounted: BTreeMap<Sort, i64>,
}

impl<'a> WriteTx<'a> {
    pub(crate) fn begin(store: SpaceStore<'a>) -> Result<Self> {
        store.begin(Access::Write).map(Self::new)
    }

    fn new(tx: Tx<'a>) -> Self {
        Self { saved: (tx.last_seq, tx.holdings), uncounted: BTreeMap::new(), tx }
    }

    /// Does `work` in each space of a store that is not sealed, and commits all of it together.
    pub(super) fn in_every_space(
        inner: Box<dyn Transaction + 'a>,
        work: impl Fn(&mut Self) -> Result<()>,
    ) -> Result<()> {
        const NEXT: &str = "
            SELECT space, epoch, change, last_seq, memories, bytes, is_synced FROM counters
            WHERE space > ?1 ORDER BY space LIMIT 1";
        let mut this = Self::new(Tx::unbound(inner, Arc::default()));
        loop {
            let done = this.space;
            this.bind_to(NEXT, params![done])?;
            if this.space == done {
                return this.commit();
            }
            this.saved = (this.last_seq, this.holdings);
            work(&mut this)?;
            this.save_counters()?;
        }
    }

    /// What the space held when this transaction began.
    pub(crate) fn held_before(&self) -> Holdings {
        self.saved.1
    }

    /// Notes that something which counted as `old` towards the quota now counts as `new`.
    pub(super) fn recount(&mut self, old: Holdings, new: Holdings) {
        let Holdings { memories, bytes } = &mut self.holdings;
        *memories = (*memories + new.memories).saturating_sub(old.memories);
        *bytes = (*bytes + new.bytes).saturating_sub(old.bytes);
    }

    /// Deletes every row of the space, voids whatever any process has cached, and counts the rows.
    pub(crate) fn wipe(&mut self) -> Result<u64> {
        let mut rows = 0;
        for table in migrations::space_tables() {
            rows += self.execute(&format!("DELETE FROM {table} WHERE space = ?1"), params![])?;
        }
        self.holdings = Holdings::default();
        self.uncounted.clear();
        self.track_wipe()?;
        self.execute("UPDATE counters SET epoch = ?2 WHERE space = ?1", params![new_epoch()])?;
        Ok(rows)
    }

    /// Gives a space that has just been wiped another key, and returns the id of the one to destroy.
    pub(crate) fn replace_key(&mut self) -> Result<Option<Id>> {
        let sync_state: Option<serde_json::Value> = self.sync_state()?;
        let old = self.take_new_key()?;
        sync_state.map_or(Ok(()), |state| self.put_sync_state(&state))?;
        Ok(old)
    }

    /// Deletes the space, name and all, and returns the id of its key.
    pub(crate) fn delete_space(&mut self) -> Result<Option<Id>> {
        self.wipe()?;
        for table in ["sync", "sync_files", "replicas", "counters", "spaces"] {
            self.execute(&format!("DELETE FROM {table} WHERE space = ?1"), params![])?;
        }
        // A vault's copy of the key goes only once this has been committed.
        self.tx.inner.execute("DELETE FROM keys WHERE id = ?1", params![&*self.tx.key_id])?;
        Ok(self.key_id.parse().ok())
    }

    pub(crate) fn commit(mut self) -> Result<()> {
        self.save_counters()?;
        self.tx.commit()
    }

    fn save_counters(&mut self) -> Result<()> {
        let (seq, holdings) = (self.last_seq, self.holdings);
        if std::mem::replace(&mut self.saved, (seq, holdings)) != (seq, holdings) {
            let sql =
                "UPDATE counters SET last_seq = ?2, memories = ?3, bytes = ?4 WHERE space = ?1";
            self.execute(sql, params![seq, holdings.memories as i64, holdings.bytes as i64])?;
        }
        self.save_totals()
    }
}

impl<'a> Deref for WriteTx<'a> {
    type Target = Tx<'a>;

    fn deref(&self) -> &Tx<'a> {
        &self.tx
    }
}

impl DerefMut for WriteTx<'_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.tx
    }
}

/// The statements for one in which `{keys}` stands for a list of numbers, none negative.
pub(super) fn with_keys<'v>(
    sql: &str,
    params: &[Value<'v>],
    keys: &[i64],
) -> impl Iterator<Item = (String, Vec<Value<'v>>)> {
    keys.chunks(128).map(move |keys| {
        // A statement costs a round trip to a server, but each new shape has to be prepared.
        let count = if keys.len() > 8 { 128 } else { 8 };
        let mut list = String::new();
        (params.len() + 2..).take(count).for_each(|place| _ = write!(list, ",?{place}"));
        let keys = keys.iter().copied().chain(repeat(-1)).take(count).map(Value::Integer);
        (sql.replace("{keys}", &list[1..]), params.iter().copied().chain(keys).collect())
    })
}

/// Epochs are random, not counted, so that a restored copy cannot arrive at one that was in use.
fn new_epoch() -> i64 {
    random().cast_signed()
}
