//! A transaction bound to one space.

use super::{Access, Database, Row, Seq, Transaction, Value, params};
use crate::{
    api::SpaceId,
    domain::{Error, Result},
};

/// The number that stands for a space to which nothing was ever written. No row has it.
const UNBORN: i64 = 0;

/// A transaction in which `?1` is always the space, so that no query can leave it out.
pub(crate) struct Tx<'a> {
    pub(super) inner: Box<dyn Transaction + 'a>,
    space: i64,
    /// Changes when rows vanish without tombstones; whatever was cached is then void.
    pub(crate) epoch: i64,
    /// The space's latest change: in a writing transaction, this one.
    pub(crate) change: i64,
}

impl<'a> Tx<'a> {
    /// Starts a transaction. A writing one takes the space's next change number and holds its row
    /// locked, so that changes commit in the order of their numbers.
    pub(crate) fn begin(database: &'a dyn Database, id: &SpaceId, access: Access) -> Result<Self> {
        const FIND: &str =
            "SELECT space, epoch, change FROM spaces WHERE tenant = ?1 AND owner = ?2";
        const ADVANCE: &str = "
            INSERT INTO spaces (tenant, owner, epoch, change, last_seq) VALUES (?1, ?2, ?3, 1, 0)
            ON CONFLICT (tenant, owner) DO UPDATE SET change = spaces.change + 1
            RETURNING space, epoch, change";

        let mut inner = database.begin(access)?;
        let mut head = |sql, params: &[Value<'_>]| {
            let mut head = None;
            inner.query(sql, params, &mut |row| {
                head = Some((row.get(0)?, row.get(1)?, row.get(2)?));
                Ok(())
            })?;
            Ok::<_, Error>(head)
        };
        let (tenant, owner) = (id.tenant(), id.user().unwrap_or_default());
        let mut found = None;
        if matches!(access, Access::Read | Access::Aside) {
            found = head(FIND, params![tenant, owner])?;
        }
        if found.is_none() && access != Access::Read {
            found = head(ADVANCE, params![tenant, owner, new_epoch()])?;
        }
        let (space, epoch, change) = found.unwrap_or((UNBORN, 0, 0));
        Ok(Self { inner, space, epoch, change })
    }

    pub(crate) fn commit(self) -> Result<()> {
        self.inner.commit()
    }

    /// Voids whatever any process has cached of the space.
    pub(super) fn renew_epoch(&mut self) -> Result<()> {
        self.epoch = new_epoch();
        self.execute("UPDATE spaces SET epoch = ?2 WHERE space = ?1", params![self.epoch]).map(drop)
    }

    /// A number for a new memory. None is ever used twice in an epoch.
    pub(super) fn next_seq(&mut self) -> Result<Seq> {
        let sql = "UPDATE spaces SET last_seq = last_seq + 1 WHERE space = ?1 RETURNING last_seq";
        self.first(sql, params![], |row| row.get(0))?
            .ok_or_else(|| Error::damaged("a space has no counter"))
    }

    /// Runs a statement whose own parameters begin at `?2`, and counts the rows that it changed.
    pub(super) fn execute(&mut self, sql: &str, params: &[Value<'_>]) -> Result<u64> {
        let params = self.bind(sql, params);
        self.inner.execute(sql, &params)
    }

    /// Shows each row of a query to `visit`, without holding them all.
    pub(super) fn each(
        &mut self,
        sql: &str,
        params: &[Value<'_>],
        mut visit: impl FnMut(&dyn Row) -> Result<()>,
    ) -> Result<()> {
        let params = self.bind(sql, params);
        self.inner.query(sql, &params, &mut visit)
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

    fn bind<'v>(&self, sql: &str, params: &[Value<'v>]) -> Vec<Value<'v>> {
        debug_assert!(sql.contains("?1"), "a query must name its space: {sql}");
        [&[Value::Integer(self.space)], params].concat()
    }
}

/// Epochs are random, not counted, so that a restored copy cannot arrive at one that was in use.
fn new_epoch() -> i64 {
    crate::domain::random().cast_signed()
}
