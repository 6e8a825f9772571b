//! The console's sessions. They belong to the store, so that every server on it honours them.

use std::collections::BTreeSet;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Access, Database, Erasure, Transaction, params, sql::document};
use crate::domain::{Id, Result, Role, SpaceId};

/// Someone who is signed in.
pub(crate) struct Session {
    pub(crate) space: SpaceId,
    pub(crate) expires: Timestamp,
    pub(crate) proof: Proof,
}

/// What a session was opened with.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(tag = "by", rename_all = "snake_case")]
pub(crate) enum Proof {
    /// It is looked up for each request, so that the session ends with it.
    Token {
        id: Id,
    },
    SignOn {
        role: Role,
        #[serde(default)]
        is_curator: bool,
    },
    Invitation,
}

impl dyn Database + '_ {
    /// The session whose secret has this digest, unless it has run out.
    pub(crate) fn session(&self, digest: &[u8], now: Timestamp) -> Result<Option<Session>> {
        let sql = "
            SELECT tenant, owner, expires, document FROM sessions WHERE digest = ?1 AND expires > ?2";
        let mut found = self.rows(sql, params![digest, now], |row| {
            let space = SpaceId::stored(row.get(0)?, row.get(1)?);
            Ok(Session { space, expires: row.get(2)?, proof: row.document(3)? })
        })?;
        Ok(found.pop())
    }

    /// Stores a session, and drops those that have run out.
    pub(crate) fn insert_session(
        &self,
        digest: &[u8],
        Session { space, expires, proof }: &Session,
        now: Timestamp,
    ) -> Result<()> {
        let mut transaction = self.begin(Access::Write)?;
        transaction.execute("DELETE FROM sessions WHERE expires <= ?1", params![now])?;
        transaction.execute(
            "INSERT INTO sessions VALUES (?1, ?2, ?3, ?4, ?5)",
            params![digest, space.tenant(), space.owner(), *expires, &*document(proof)],
        )?;
        transaction.commit()
    }

    pub(crate) fn delete_session(&self, digest: &[u8]) -> Result<()> {
        self.change("DELETE FROM sessions WHERE digest = ?1", params![digest])
    }

    pub(crate) fn delete_all_sessions(&self) -> Result<()> {
        self.change("DELETE FROM sessions", &[])
    }
}

/// Deletes the sessions of the user whom `removal` removes.
pub(super) fn delete_removed(transaction: &mut dyn Transaction, removal: &Erasure) -> Result<()> {
    let (tenant, mut owners) = (removal.tenant.as_str(), BTreeSet::<String>::new());
    transaction.query(
        "SELECT owner FROM sessions WHERE tenant = ?1",
        params![tenant],
        &mut |row| row.get(0).map(|owner| owners.extend([owner])),
    )?;
    for owner in owners.iter().filter(|owner| removal.removes(owner)) {
        let sql = "DELETE FROM sessions WHERE tenant = ?1 AND owner = ?2";
        transaction.execute(sql, params![tenant, owner.as_str()])?;
    }
    Ok(())
}
