//! The master keys that a process has, and the spaces' keys that are kept under them.

use std::collections::BTreeMap;

use parking_lot::RwLock;

use super::{
    Access, Database, MasterKey, SpaceStore, Transaction, WriteTx, params,
    seal::{Seal, random},
};
use crate::domain::{Error, Id, Result, SpaceId};

/// The property that holds the master key's fingerprint. It lies beside the keys.
pub(super) const MASTER: &str = "master";

/// The property that is set until sealing has reached every space and every copy.
const SEALING: &str = "sealing";

/// What opens a store and its copies.
#[derive(Default)]
pub(crate) struct Keyring {
    /// While the master key is being changed, there are two.
    pub(crate) masters: RwLock<Vec<MasterKey>>,
    /// Keeps the spaces' keys and the register of erasures in the store's place.
    pub(crate) vault: Option<Box<dyn Database>>,
}

impl Keyring {
    pub(crate) fn master(&self, fingerprint: &str) -> Result<MasterKey> {
        let masters = self.masters.read();
        let found = masters.iter().find(|master| master.fingerprint() == fingerprint);
        found.cloned().ok_or_else(|| {
            Error::unavailable(match masters.first() {
                None => {
                    "the memory is encrypted and no key was given; set WELLKEPT_KEY, or `key_file` \
                    or `key_command` in config.toml"
                        .into()
                }
                Some(given) => format!(
                    "the key is wrong: the memory is encrypted with the key whose fingerprint is \
                     {fingerprint}, and this one's is {}; give the right one",
                    given.fingerprint()
                ),
            })
        })
    }

    /// The key that was given first, with which a store is sealed.
    pub(crate) fn first(&self) -> Option<MasterKey> {
        self.masters.read().first().cloned()
    }

    /// Makes a key for a space, unless the store is not sealed. Without a vault, it is kept in the
    /// store's own `transaction`.
    pub(super) fn new_key(&self, transaction: &mut dyn Transaction) -> Result<Option<(Id, Seal)>> {
        let Some(vault) = &self.vault else { return self.insert_key(transaction) };
        let mut transaction = vault.begin(Access::Write)?;
        let key = self.insert_key(transaction.as_mut())?;
        transaction.commit().map(|()| key)
    }

    fn insert_key(&self, transaction: &mut dyn Transaction) -> Result<Option<(Id, Seal)>> {
        let Some(fingerprint) = lock_master(transaction)? else { return Ok(None) };
        let (id, material) = (Id::random(), random::<32>());
        let wrapped = self.master(&fingerprint)?.for_keys().seal(&material);
        let sql = "INSERT INTO keys (id, master, wrapped) VALUES (?1, ?2, ?3)";
        transaction.execute(sql, params![&id, &*fingerprint, &*wrapped])?;
        Ok(Some((id, Seal::new(&material))))
    }
}

/// The master key's fingerprint. The lock keeps a new key from slipping past a rotation.
fn lock_master(transaction: &mut dyn Transaction) -> Result<Option<String>> {
    let (sql, mut found) =
        ("UPDATE properties SET value = value WHERE name = ?1 RETURNING value", None);
    transaction.query(sql, params![MASTER], &mut |row| row.get(0).map(|value| found = value))?;
    Ok(found)
}

/// A space's key as it is stored.
pub(super) struct WrappedKey {
    pub(super) id: String,
    pub(super) master: String,
    pub(super) wrapped: Vec<u8>,
}

impl dyn Database + '_ {
    pub(crate) fn keyring(&self) -> &Keyring {
        &self.directory().keyring
    }

    /// The database that has the keys.
    pub(super) fn key_store(&self) -> &dyn Database {
        self.keyring().vault.as_deref().unwrap_or(self)
    }

    /// Fails unless this process has the store's vault and its key. A new store is sealed if it has a key.
    pub(crate) fn unlock(&self) -> Result<()> {
        self.join_vault()?;
        if self.master()?.is_none() && self.keyring().first().is_some() && self.is_empty()? {
            self.choose_master()?;
        }
        Ok(())
    }

    /// The master key in force; `None` if the store is not sealed.
    pub(crate) fn master(&self) -> Result<Option<MasterKey>> {
        let fingerprint = self.key_store().properties()?.remove(MASTER);
        fingerprint.map(|fingerprint| self.keyring().master(&fingerprint)).transpose()
    }

    /// The key with this id; `None` if it has been destroyed.
    pub(super) fn space_key(&self, id: &str) -> Result<Option<Seal>> {
        let stored = self.key_store().keys_where("id = ?1", id)?.pop();
        stored.map(|key| Ok(Seal::new(&self.unwrap(key)?))).transpose()
    }

    fn unwrap(&self, WrappedKey { master, wrapped, .. }: WrappedKey) -> Result<Vec<u8>> {
        self.keyring().master(&master)?.for_keys().open(wrapped)
    }

    pub(super) fn keys_where(&self, condition: &str, value: &str) -> Result<Vec<WrappedKey>> {
        keys_where(self.begin(Access::Read)?.as_mut(), condition, value)
    }

    /// Seals each space that is not sealed yet, in a transaction of its own, and counts those. The
    /// store counts as being sealed until [`Self::end_sealing`].
    pub(crate) fn seal_spaces(&self) -> Result<usize> {
        self.choose_master()?;
        self.put_property(SEALING, "")?;
        let plain = self.plain_spaces()?;
        for id in &plain {
            let mut tx = WriteTx::begin(SpaceStore { database: self, id })?;
            if !tx.seal.is_on() {
                tx.seal_rows()?;
                tx.commit()?;
            }
        }
        Ok(plain.len())
    }

    pub(crate) fn end_sealing(&self) -> Result<()> {
        self.change("DELETE FROM properties WHERE name = ?1", params![SEALING])
    }

    pub(crate) fn is_being_sealed(&self) -> Result<bool> {
        Ok(self.properties()?.contains_key(SEALING))
    }

    pub(crate) fn plain_spaces(&self) -> Result<Vec<SpaceId>> {
        let sql = "SELECT tenant, owner FROM counters WHERE key_id = ''";
        self.rows(sql, &[], |row| Ok(SpaceId::stored(row.get(0)?, row.get(1)?)))
    }

    /// Makes the first key that was given the master key, unless there is one.
    fn choose_master(&self) -> Result<()> {
        let first = self.keyring().first().ok_or_else(|| {
            Error::invalid("no key was given; set WELLKEPT_KEY to one from `wellkept key create`")
        })?;
        self.key_store().put_property(MASTER, &first.fingerprint())?;
        self.master().map(drop)
    }

    /// Puts every space's key under `new`, all or none, and counts them.
    pub(crate) fn rewrap_keys(&self, new: &MasterKey) -> Result<usize> {
        let mut transaction = self.key_store().begin(Access::Write)?;
        if lock_master(transaction.as_mut())?.is_none() {
            return Ok(0);
        }
        let (fingerprint, cipher) = (new.fingerprint(), new.for_keys());
        let keys = keys_where(transaction.as_mut(), "master <> ?1", &fingerprint)?;
        let count = keys.len();
        for key in keys {
            let (id, wrapped) = (key.id.clone(), cipher.seal(&self.unwrap(key)?));
            let sql = "UPDATE keys SET master = ?2, wrapped = ?3 WHERE id = ?1";
            transaction.execute(sql, params![&*id, &*fingerprint, &*wrapped])?;
        }
        let sql = "UPDATE properties SET value = ?2 WHERE name = ?1";
        transaction.execute(sql, params![MASTER, &*fingerprint])?;
        transaction.commit().map(|()| count)
    }

    pub(super) fn properties(&self) -> Result<BTreeMap<String, String>> {
        let sql = "SELECT name, value FROM properties";
        Ok(self.rows(sql, &[], |row| Ok((row.get(0)?, row.get(1)?)))?.into_iter().collect())
    }

    /// Sets a property, unless it is set.
    pub(super) fn put_property(&self, name: &str, value: &str) -> Result<()> {
        let sql = "INSERT INTO properties (name, value) VALUES (?1, ?2) ON CONFLICT DO NOTHING";
        self.change(sql, params![name, value])
    }
}

fn keys_where(from: &mut dyn Transaction, condition: &str, value: &str) -> Result<Vec<WrappedKey>> {
    let (sql, mut keys) =
        (format!("SELECT id, master, wrapped FROM keys WHERE {condition}"), Vec::new());
    from.query(&sql, params![value], &mut |row| {
        let wrapped = row.get::<&[u8]>(2)?.to_vec();
        keys.push(WrappedKey { id: row.get(0)?, master: row.get(1)?, wrapped });
        Ok(())
    })?;
    Ok(keys)
}
