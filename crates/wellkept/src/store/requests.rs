//! The writes that were made under an idempotency key.

use jiff::Timestamp;

use super::{Tx, params};
use crate::domain::Result;

/// One try at a write under a key.
#[derive(Debug)]
pub(crate) struct Attempt {
    /// The key, hashed, since a caller may have put anything in it.
    pub(crate) name: [u8; 32],
    /// What was asked.
    pub(crate) digest: [u8; 32],
    /// Tells this try from others with the same key.
    pub(crate) number: i64,
    pub(crate) at: Timestamp,
    /// A key that was taken before this is free again.
    pub(crate) horizon: Timestamp,
}

/// The try that has taken a key.
pub(crate) struct Holder {
    pub(crate) number: i64,
    pub(crate) same_request: bool,
    pub(crate) withdrawn: bool,
    pub(crate) reply: Option<String>,
}

impl Tx<'_> {
    pub(crate) fn holder(&mut self, attempt: &Attempt) -> Result<Option<Holder>> {
        let sql = "
            SELECT attempt, digest, withdrawn, reply FROM requests
            WHERE space = ?1 AND name = ?2 AND at >= ?3";
        self.first(sql, params![&self.seal.hash(&attempt.name), attempt.horizon], |row| {
            Ok(Holder {
                number: row.get(0)?,
                same_request: *row.get::<&[u8]>(1)? == *row.seal().hash(&attempt.digest),
                withdrawn: row.get(2)?,
                reply: row.text(3)?,
            })
        })
    }

    /// Takes the key unless another try has, and says whether this one holds it.
    pub(crate) fn take_key(&mut self, attempt: &Attempt) -> Result<bool> {
        self.trim_requests(attempt.horizon)?;
        let sql = "
            INSERT INTO requests (space, name, digest, attempt, at, withdrawn)
            VALUES (?1, ?2, ?3, ?4, ?5, 0)
            ON CONFLICT (space, name) DO UPDATE SET at = ?5 WHERE requests.attempt = ?4";
        let Attempt { name, digest, number, at, .. } = attempt;
        Ok(self
            .execute(sql, params![&self.seal.hash(name), &self.seal.hash(digest), *number, *at])?
            == 1)
    }

    pub(crate) fn keep_reply(&mut self, attempt: &Attempt, reply: &str) -> Result<()> {
        let sql = "
            UPDATE requests SET reply = ?4
            WHERE space = ?1 AND name = ?2 AND attempt = ?3 AND withdrawn = 0";
        self.execute(
            sql,
            params![&self.seal.hash(&attempt.name), attempt.number, &self.seal.text(reply)],
        )
        .map(drop)
    }

    /// Drops the replies, which may quote any memory, and keeps the keys taken.
    pub(super) fn withdraw_replies(&mut self) -> Result<()> {
        let sql = "UPDATE requests SET reply = NULL, withdrawn = 1 WHERE space = ?1";
        self.execute(sql, params![]).map(drop)
    }

    pub(crate) fn trim_requests(&mut self, before: Timestamp) -> Result<()> {
        self.execute("DELETE FROM requests WHERE space = ?1 AND at < ?2", params![before]).map(drop)
    }
}
