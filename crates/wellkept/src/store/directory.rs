//! Finding a space's number and key by its name.
//!
//! That happens before its transaction, and mostly from memory, so that the transaction itself touches
//! only rows that lie with the space. It checks there that what was remembered still holds.

use std::{collections::HashMap, sync::Arc};

use parking_lot::Mutex;

use super::{Access, Keyring, SpaceStore, params, seal::Seal};
use crate::domain::{Error, Result, SpaceId};

/// Past this many, all are forgotten and found again. With its key, one takes about a kibibyte.
const MOST_REMEMBERED: usize = 20_000;

/// What a process knows of one database's spaces.
pub(crate) struct Directory {
    pub(super) keyring: Arc<Keyring>,
    entries: Mutex<HashMap<SpaceId, Entry>>,
}

#[derive(Clone, Default)]
pub(super) struct Entry {
    pub(super) number: i64,
    /// Empty if the space is not sealed.
    pub(super) key_id: String,
    pub(super) seal: Seal,
}

impl Directory {
    pub(super) fn new(keyring: Arc<Keyring>) -> Self {
        Self { keyring, entries: Mutex::default() }
    }

    pub(super) fn forget(&self, id: &SpaceId) {
        self.entries.lock().remove(id);
    }
}

impl SpaceStore<'_> {
    /// `None` if nothing was ever written to the space.
    pub(super) fn entry(self) -> Result<Option<Entry>> {
        let entries = &self.database.directory().entries;
        if let Some(entry) = entries.lock().get(self.id) {
            return Ok(Some(entry.clone()));
        }
        let Some(mut entry) = self.look_up()? else { return Ok(None) };
        if !entry.key_id.is_empty() {
            entry.seal = match self.database.space_key(&entry.key_id)? {
                Some(seal) => seal,
                // It has just been erased, and has another key or is gone.
                None if self.look_up()?.is_none_or(|now| now.key_id != entry.key_id) => {
                    return self.entry();
                }
                None => return Err(key_is_gone()),
            };
        }
        let mut entries = entries.lock();
        if entries.len() >= MOST_REMEMBERED {
            entries.clear();
        }
        entries.insert(self.id.clone(), entry.clone());
        Ok(Some(entry))
    }

    /// The entry as it is stored, without its key.
    pub(super) fn look_up(self) -> Result<Option<Entry>> {
        let (mut transaction, mut number, mut entry) =
            (self.database.begin(Access::Read)?, None, None);
        let sql = "SELECT space FROM spaces WHERE tenant = ?1 AND owner = ?2";
        transaction.query(sql, params![self.id.tenant(), self.id.owner()], &mut |row| {
            row.get(0).map(|found| number = found)
        })?;
        let Some(number) = number else { return Ok(None) };
        let sql = "SELECT key_id FROM counters WHERE space = ?1";
        transaction.query(sql, params![number], &mut |row| {
            row.get(0).map(|key_id| entry = Some(Entry { number, key_id, seal: Seal::default() }))
        })?;
        Ok(entry)
    }

    pub(crate) fn exists(self) -> Result<bool> {
        Ok(self.look_up()?.is_some())
    }
}

fn key_is_gone() -> Error {
    Error::unavailable(
        "this space's key is gone. If the store was restored, `wellkept erase --finish` repeats the \
         erasure that destroyed it; otherwise restore the vault",
    )
}
