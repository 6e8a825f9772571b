//! The record of erasures.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Access, Database, Transaction, WriteTx, params, sql::document};
use crate::domain::{Id, Result, SpaceId};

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
    /// It took nothing from a space, but this access from the tenant.
    pub(crate) revoked: Option<Revoked>,
}

/// Access that no restored backup may give back.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Revoked {
    Token(Id),
    /// All the tenant's tokens, and its policy.
    Tenant,
}

impl Erasure {
    /// An erasure in `space` that takes nothing yet.
    pub(crate) fn new(space: &SpaceId, at: Timestamp) -> Self {
        let (tenant, user) = (space.tenant().to_owned(), space.user().map(str::to_owned));
        Self {
            id: Id::random(),
            at,
            tenant,
            user,
            whole_space: false,
            ids: Vec::new(),
            revoked: None,
        }
    }

    /// Notes that this was applied to a database. Until it is `finished`, traces may remain there.
    pub(super) fn record(&self, transaction: &mut dyn Transaction, finished: bool) -> Result<()> {
        let sql = "
            INSERT INTO erasures (id, document, finished) VALUES (?1, ?2, ?3)
            ON CONFLICT DO NOTHING";
        transaction.execute(sql, params![&self.id, document(self).as_str(), finished]).map(drop)
    }
}

impl dyn Database + '_ {
    /// Every erasure that was applied to this database.
    pub(crate) fn erasures(&self) -> Result<Vec<Erasure>> {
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

impl WriteTx<'_> {
    pub(crate) fn record_erasure(&mut self, erasure: &Erasure, finished: bool) -> Result<()> {
        self.withdraw_replies()?;
        erasure.record(self.inner.as_mut(), finished)
    }
}
