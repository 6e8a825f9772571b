//! The vault: a second, small database that holds the spaces' keys and the register of erasures.
//!
//! No dump of the store has either. So a dump is unreadable for whoever was erased since, and once it
//! is restored, the vault tells which erasures it has missed.

use super::{Access, Database, Erasure, erasures::missed, keys::MASTER, params};
use crate::domain::{Error, Id, Result};

/// The property by which a vault knows its own name, and the one by which a store knows its vault's.
const NAME: &str = "name";
const VAULT: &str = "vault";

impl dyn Database + '_ {
    /// Fails unless the vault is this store's own. One that has none yet moves its keys there.
    pub(super) fn join_vault(&self) -> Result<()> {
        match (self.keyring().vault.as_deref(), self.properties()?.remove(VAULT)) {
            (None, None) => Ok(()),
            (None, Some(_)) => Err(Error::unavailable(
                "this store keeps its keys and erasures in a vault; name it in WELLKEPT_VAULT",
            )),
            (Some(vault), None) => self.move_into(vault),
            (Some(vault), name) if vault.properties()?.remove(NAME) == name => Ok(()),
            (Some(_), Some(_)) => Err(Error::unavailable(
                "WELLKEPT_VAULT names an empty vault, or another store's; name this store's own",
            )),
        }
    }

    fn move_into(&self, vault: &dyn Database) -> Result<()> {
        let misplaced = || Error::invalid("the vault must be a folder or a database of its own");
        if !vault.is_empty()? {
            return Err(misplaced());
        }
        vault.put_property(NAME, Id::random().as_str())?;
        let (name, mut own) = (vault.properties()?.remove(NAME), self.properties()?);
        if own.remove(NAME) == name {
            return Err(misplaced());
        }
        own.get(MASTER).map_or(Ok(()), |master| vault.put_property(MASTER, master))?;
        let (keys, erasures) = (self.keys_where("id <> ?1", "")?, self.erasures()?);
        let news = missed(&vault.erasures()?, &erasures);

        let mut transaction = vault.begin(Access::Write)?;
        for key in &keys {
            let sql = "INSERT INTO keys VALUES (?1, ?2, ?3) ON CONFLICT DO NOTHING";
            transaction.execute(sql, params![&*key.id, &*key.master, &*key.wrapped])?;
        }
        news.iter().try_for_each(|erasure| erasure.record(transaction.as_mut(), true))?;
        transaction.commit()?;

        let mut transaction = self.begin(Access::Write)?;
        for key in &keys {
            transaction.execute("DELETE FROM keys WHERE id = ?1", params![&*key.id])?;
        }
        transaction.execute("DELETE FROM properties WHERE name = ?1", params![MASTER])?;
        let sql = "INSERT INTO properties VALUES (?1, ?2) ON CONFLICT DO NOTHING";
        transaction.execute(sql, params![VAULT, name.as_deref()])?;
        transaction.commit()
    }

    /// Does what follows the transaction of each unfinished erasure, and returns those: it destroys
    /// the keys that they gave up, and enters them in the vault.
    pub(super) fn settle_erasures(&self) -> Result<Vec<Erasure>> {
        let (unfinished, vault) = (self.unfinished_erasures()?, self.keyring().vault.as_deref());
        if unfinished.iter().any(|erasure| erasure.key.is_some() || vault.is_some()) {
            let mut transaction = self.key_store().begin(Access::Write)?;
            for erasure in &unfinished {
                if let Some(key) = &erasure.key {
                    transaction.execute("DELETE FROM keys WHERE id = ?1", params![key])?;
                }
                erasure.record(transaction.as_mut(), false)?;
            }
            transaction.commit()?;
        }
        vault.map_or(Ok(()), Self::clean_vault)?;
        Ok(unfinished)
    }

    /// Clears a vault's files of the keys that were deleted from it.
    fn clean_vault(vault: &dyn Database) -> Result<()> {
        let Some(copies) = vault.copies()? else { return vault.finish_on_server() };
        match copies.scrub(&|_, _| Ok(()))? {
            scrubbed if scrubbed.unfinished => Err(Error::unavailable("the vault is being read")),
            _ => Ok(()),
        }
    }

    /// The whole clean-up of erasures on a database server, which has no copies in Wellkept's care.
    pub(crate) fn finish_on_server(&self) -> Result<()> {
        self.mark_erasures_finished(&self.settle_erasures()?)
    }

    /// The erasures in the vault that this store has not undergone.
    pub(crate) fn missed_erasures(&self) -> Result<Vec<Erasure>> {
        let Some(vault) = self.keyring().vault.as_deref() else { return Ok(Vec::new()) };
        // An erasure reaches the store first, so in this order none that is under way seems missed.
        let register = vault.erasures()?;
        Ok(missed(&self.erasures()?, &register))
    }
}
