//! The record of erasures.

use std::collections::HashSet;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Access, Database, Transaction, WriteTx, params, sql::document, tx::UNUSED_SPACE};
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
    /// The key that the space gave up in this copy of the store, and that is to be destroyed.
    pub(crate) key: Option<Id>,
    /// The erasures that this one makes needless.
    #[serde(default)]
    pub(crate) subsumes: Vec<Id>,
}

/// Access that no restored backup may give back.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Revoked {
    Token(Id),
    /// All the tenant's tokens, and its policy.
    Tenant,
    /// A user's tokens, space and name. The id is a salted hash of that name.
    User(Id),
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
            key: None,
            subsumes: Vec::new(),
        }
    }

    /// The removal of a user, which stands for their `earlier` erasures and does not name them.
    pub(crate) fn removal(space: &SpaceId, earlier: &[Self], at: Timestamp) -> Self {
        let mut removal = Self { user: None, ..Self::new(space, at) };
        removal.revoked = Some(Revoked::User(removal.alias_of(space.owner())));
        removal.subsumes =
            earlier.iter().filter(|one| one.is_of(space)).map(|one| one.id).collect();
        removal
    }

    pub(crate) fn is_of(&self, space: &SpaceId) -> bool {
        (&*self.tenant, self.user.as_deref()) == (space.tenant(), space.user())
    }

    /// Whether this is the removal of `user`.
    pub(crate) fn removes(&self, user: &str) -> bool {
        matches!(self.revoked, Some(Revoked::User(alias)) if alias == self.alias_of(user))
    }

    fn alias_of(&self, user: &str) -> Id {
        Id::derived(&format!("{} {user}", self.id))
    }

    /// Notes that this was applied to a database. Until it is `finished`, traces may remain there.
    pub(super) fn record(&self, transaction: &mut dyn Transaction, finished: bool) -> Result<()> {
        for id in &self.subsumes {
            transaction.execute("DELETE FROM erasures WHERE id = ?1", params![id])?;
        }
        transaction
            .execute(RECORD, params![UNUSED_SPACE, &self.id, &*document(self), finished])
            .map(drop)
    }
}

const RECORD: &str = "
    INSERT INTO erasures (space, id, document, finished) VALUES (?1, ?2, ?3, ?4) ON CONFLICT DO NOTHING";

/// Those in the `register` that are not among the `applied`, nor subsumed by another.
pub(super) fn missed(applied: &[Erasure], register: &[Erasure]) -> Vec<Erasure> {
    let subsumed = applied.iter().chain(register).flat_map(|erasure| &erasure.subsumes);
    let known: HashSet<_> = applied.iter().map(|erasure| &erasure.id).chain(subsumed).collect();
    register.iter().filter(|erasure| !known.contains(&erasure.id)).cloned().collect()
}

impl dyn Database + '_ {
    /// Every erasure that was applied to this database.
    pub(crate) fn erasures(&self) -> Result<Vec<Erasure>> {
        self.rows("SELECT document FROM erasures", &[], |row| row.document(0))
    }

    /// Those whose traces have yet to be cleaned up.
    pub(crate) fn unfinished_erasures(&self) -> Result<Vec<Erasure>> {
        self.rows("SELECT document FROM erasures WHERE finished = 0", &[], |row| row.document(0))
    }

    /// Notes an erasure that found no space to take anything from.
    pub(crate) fn pass_over(&self, erasure: &Erasure) -> Result<()> {
        let mut transaction = self.begin(Access::Write)?;
        erasure.record(transaction.as_mut(), true)?;
        transaction.commit()
    }

    pub(super) fn mark_erasures_finished(&self, erasures: &[Erasure]) -> Result<()> {
        if erasures.is_empty() {
            return Ok(());
        }
        let mut transaction = self.begin(Access::Write)?;
        for erasure in erasures {
            let sql = "UPDATE erasures SET finished = 1 WHERE id = ?1 AND finished = 0";
            transaction.execute(sql, params![&erasure.id])?;
        }
        transaction.commit()
    }
}

impl WriteTx<'_> {
    pub(crate) fn record_erasure(&mut self, erasure: &Erasure, finished: bool) -> Result<()> {
        self.withdraw_replies()?;
        self.execute(RECORD, params![&erasure.id, &*document(erasure), finished]).map(drop)
    }
}
