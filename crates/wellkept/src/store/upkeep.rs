//! What upkeep looks up and keeps.

use jiff::Timestamp;
use serde::{Serialize, de::DeserializeOwned};

use super::{Tx, params, sql::document};
use crate::domain::Result;

impl Tx<'_> {
    /// When the latest automatic run began.
    pub(crate) fn upkeep_ran(&mut self) -> Result<Option<Timestamp>> {
        self.first("SELECT ran FROM upkeep WHERE space = ?1", params![], |row| row.get(0))
    }

    pub(crate) fn put_upkeep_ran(&mut self, at: Timestamp) -> Result<()> {
        let sql = "
            INSERT INTO upkeep (space, ran, habits) VALUES (?1, ?2, ?3)
            ON CONFLICT (space) DO UPDATE SET ran = ?2";
        self.execute(sql, params![at, &self.seal.text("{}")]).map(drop)
    }

    /// What the automatic runs have learnt of when each project is in use.
    pub(crate) fn habits<T: DeserializeOwned>(&mut self) -> Result<Option<T>> {
        self.first("SELECT habits FROM upkeep WHERE space = ?1", params![], |row| row.document(0))
    }

    pub(crate) fn put_habits(&mut self, habits: &impl Serialize) -> Result<()> {
        let sql = "UPDATE upkeep SET habits = ?2 WHERE space = ?1";
        self.execute(sql, params![&self.seal.text(&document(habits))]).map(drop)
    }
}
