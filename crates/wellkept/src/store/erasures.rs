//! The record of erasures, and the queries that find what one must take.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Access, Database, Record, Transaction, Tx, migrations, params, sql::document};
use crate::{
    api::SpaceId,
    domain::{Id, Result},
};

/// What was erased: enough to erase it again from a copy of the store, and no content.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Erasure {
    pub(crate) id: Id,
    pub(crate) at: Timestamp,
    pub(crate) tenant: String,
    pub(crate) user: Option<String>,
    #[serde(default)]
    pub(crate) whole_space: bool,
    #[serde(default)]
    pub(crate) ids: Vec<Id>,
}

impl Erasure {
    pub(crate) fn space(&self) -> Result<SpaceId> {
        match &self.user {
            Some(user) => SpaceId::new(&self.tenant, user),
            None => SpaceId::shared(&self.tenant),
        }
    }

    /// Notes that a database has undergone this. Until it is `finished`, traces may remain there.
    pub(super) fn record(&self, transaction: &mut dyn Transaction, finished: bool) -> Result<()> {
        let sql = "
            INSERT INTO erasures (id, document, finished) VALUES (?1, ?2, ?3)
            ON CONFLICT DO NOTHING";
        transaction.execute(sql, params![&self.id, document(self).as_str(), finished]).map(drop)
    }
}

impl dyn Database + '_ {
    /// Every erasure that this database has undergone.
    pub(super) fn erasures(&self) -> Result<Vec<Erasure>> {
        let mut erasures = Vec::new();
        self.begin(Access::Read)?.query("SELECT document FROM erasures", &[], &mut |row| {
            row.document(0).map(|erasure| erasures.push(erasure))
        })?;
        Ok(erasures)
    }

    /// Whether the traces of some erasure have yet to be cleaned up.
    pub(crate) fn has_unfinished_erasures(&self) -> Result<bool> {
        let mut found = false;
        let sql = "SELECT id FROM erasures WHERE finished = 0 LIMIT 1";
        self.begin(Access::Read)?.query(sql, &[], &mut |_| {
            found = true;
            Ok(())
        })?;
        Ok(found)
    }

    pub(super) fn mark_erasures_finished(&self) -> Result<()> {
        let mut transaction = self.begin(Access::Write)?;
        transaction.execute("UPDATE erasures SET finished = 1 WHERE finished = 0", &[])?;
        transaction.commit()
    }
}

impl Tx<'_> {
    pub(crate) fn record_erasure(&mut self, erasure: &Erasure, finished: bool) -> Result<()> {
        self.withdraw_replies()?;
        erasure.record(self.inner.as_mut(), finished)
    }

    /// Deletes every row of the space, starts a new epoch, and counts the rows.
    pub(crate) fn wipe(&mut self) -> Result<u64> {
        let mut rows = 0;
        for table in migrations::space_tables() {
            rows += self.execute(&format!("DELETE FROM {table} WHERE space = ?1"), params![])?;
        }
        self.renew_epoch()?;
        Ok(rows)
    }

    pub(crate) fn memory_ids(&mut self) -> Result<Vec<Id>> {
        let sql = "SELECT id FROM memories WHERE space = ?1 ORDER BY seq";
        self.all(sql, params![], |row| row.parse(0))
    }

    /// The memories out of use that may be a proposal for another, or were merged into one.
    pub(crate) fn possible_offshoots(&mut self) -> Result<Vec<Record>> {
        let condition = r#"m.status <> 'active'
            AND (m.document LIKE '%"replaces":%' OR m.document LIKE '%"merged into %')"#;
        let mut records = self.memories_where(condition, params![])?;
        records.sort_by_key(|record| record.seq);
        Ok(records)
    }

    /// Notes that the memory `id` is gone, and that what it said is now a version of `heir`.
    pub(crate) fn absorb(&mut self, heir: Id, id: Id) -> Result<()> {
        let sql = "
            INSERT INTO absorbed (space, heir, id) VALUES (?1, ?2, ?3) ON CONFLICT DO NOTHING";
        self.execute(sql, params![&heir, &id]).map(drop)
    }

    /// Forgets which memories `heir` absorbed, and returns them.
    pub(crate) fn take_absorbed(&mut self, heir: Id) -> Result<Vec<Id>> {
        let sql = "DELETE FROM absorbed WHERE space = ?1 AND heir = ?2 RETURNING id";
        self.all(sql, params![&heir], |row| row.parse(0))
    }
}
