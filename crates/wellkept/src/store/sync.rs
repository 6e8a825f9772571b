//! Where a space is synced to, and which files there it knows.

use std::collections::BTreeMap;

use serde::{Serialize, de::DeserializeOwned};

use super::{Database, Tx, params, sql::document};
use crate::domain::{Result, SpaceId};

impl dyn Database + '_ {
    pub(crate) fn synced_spaces(&self) -> Result<Vec<SpaceId>> {
        let sql = "SELECT tenant, owner FROM counters WHERE is_synced = 1";
        self.rows(sql, &[], |row| Ok(SpaceId::stored(row.get(0)?, row.get(1)?)))
    }
}

impl Tx<'_> {
    pub(crate) fn sync_state<T: DeserializeOwned>(&mut self) -> Result<Option<T>> {
        if !self.is_synced {
            return Ok(None);
        }
        self.first("SELECT document FROM sync WHERE space = ?1", params![], |row| row.document(0))
    }

    pub(crate) fn put_sync_state(&mut self, state: &impl Serialize) -> Result<()> {
        let sql =
            "INSERT INTO sync VALUES (?1, ?2) ON CONFLICT (space) DO UPDATE SET document = ?2";
        self.execute(sql, params![&self.seal.text(&document(state))]).map(drop)
    }

    /// Starts or stops the tracking of changes, with no folder and no file known.
    pub(crate) fn set_synced(&mut self, is_synced: bool) -> Result<()> {
        self.is_synced = is_synced;
        self.execute("DELETE FROM sync WHERE space = ?1", params![])?;
        self.execute("DELETE FROM sync_files WHERE space = ?1", params![])?;
        let sql = "UPDATE counters SET is_synced = ?2 WHERE space = ?1";
        self.execute(sql, params![is_synced]).map(drop)
    }

    /// The stamp that each known file had, by its name.
    pub(crate) fn sync_files(&mut self) -> Result<BTreeMap<String, String>> {
        let sql = "SELECT name, stamp FROM sync_files WHERE space = ?1";
        Ok(self.all(sql, params![], |row| Ok((row.get(0)?, row.get(1)?)))?.into_iter().collect())
    }

    pub(crate) fn put_sync_file(&mut self, name: &str, stamp: &str) -> Result<()> {
        let sql = "
            INSERT INTO sync_files VALUES (?1, ?2, ?3)
            ON CONFLICT (space, name) DO UPDATE SET stamp = ?3";
        self.execute(sql, params![name, stamp]).map(drop)
    }

    pub(crate) fn delete_sync_file(&mut self, name: &str) -> Result<()> {
        let sql = "DELETE FROM sync_files WHERE space = ?1 AND name = ?2";
        self.execute(sql, params![name]).map(drop)
    }
}
