//! Sealing a store that is in plain text, and changing its master key.

use std::sync::Arc;

use serde::Serialize;

use super::{
    Context, Services,
    clean_up::CleanUp,
    sync::{self, SyncRequest},
};
use crate::{
    domain::{Error, Result, Role, TenantPolicy, named_enum},
    store::{Database, MasterKey},
};

named_enum! {
    /// How far a store is encrypted.
    pub enum Encryption {
        /// Not at all.
        Plain = "plain",
        /// Some of it is still in plain text, until [`Engine::encrypt`](crate::Engine::encrypt) runs to its end.
        Partial = "partial",
        /// Every space.
        Sealed = "sealed",
    }
}

/// What [`Engine::encrypt`](crate::Engine::encrypt) or [`Engine::rotate_key`](crate::Engine::rotate_key) did.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Sealing {
    /// How many spaces were sealed, or had their key put under the new master key.
    pub spaces: usize,
    /// Whether backups and sync folders have followed.
    #[serde(flatten)]
    pub clean_up: CleanUp,
}

pub(crate) fn encryption(services: &Services) -> Result<Encryption> {
    let database = &services.database;
    Ok(match database.master()? {
        None => Encryption::Plain,
        Some(_) if database.is_being_sealed()? || !database.plain_spaces()?.is_empty() => {
            Encryption::Partial
        }
        Some(_) => Encryption::Sealed,
    })
}

/// Says so if whoever gave a key would be wrong to rely on it. That is no error, because every
/// process must have the key before the store is sealed.
pub(crate) fn warn_unless_sealed(database: &dyn Database) -> Result<()> {
    if database.keyring().first().is_some()
        && (database.master()?.is_none() || database.is_being_sealed()?)
    {
        tracing::warn!("a key is given, but the store has plain text; run `wellkept encrypt`");
    }
    Ok(())
}

pub(crate) fn encrypt(services: &Arc<Services>) -> Result<Sealing> {
    let on_server = "The database server's own files, log and dumps keep the plain text for a while. Run \
        VACUUM FULL, take a new dump, and delete the old ones.";
    let sealing = change_everywhere(services, on_server, &|store| {
        let sealed = store.seal_spaces()?;
        // Only the store itself is marked until the end, so that a kill does not go unnoticed.
        if !std::ptr::addr_eq(store, services.database.as_ref()) {
            store.end_sealing()?;
        }
        Ok(sealed)
    })?;
    if sealing.clean_up.complete {
        services.database.end_sealing()?;
    }
    Ok(sealing)
}

pub(crate) fn rotate_key(services: &Arc<Services>, new: &MasterKey) -> Result<Sealing> {
    let keyring = services.database.keyring();
    if services.database.master()?.is_none() {
        return Err(Error::invalid(
            "the store is not encrypted; run `wellkept encrypt` with a key",
        ));
    }
    keyring.masters.write().push(new.clone());
    let on_server =
        "An earlier dump of the database that holds the keys opens only with the old key.";
    let mut sealing = change_everywhere(services, on_server, &|store| store.rewrap_keys(new))?;
    if let Some(copies) = keyring.vault.as_ref().map(|vault| vault.copies()).transpose()?.flatten()
    {
        sealing.clean_up.complete &= !copies.repeat(&|_| Ok(()))?.unfinished;
    }
    Ok(sealing)
}

/// Makes a `change` to the store and to each backup, and then has the sync folders written afresh.
fn change_everywhere(
    services: &Arc<Services>,
    on_server: &str,
    change: &dyn Fn(&dyn Database) -> Result<usize>,
) -> Result<Sealing> {
    let copies = services.database.copies()?;
    let spaces = change(services.database.as_ref())?;
    let mut clean_up = match copies {
        Some(copies) => copies.repeat(&|backup| change(backup).map(drop))?.into(),
        None => CleanUp { complete: true, notes: vec![on_server.into()] },
    };
    for id in services.database.synced_spaces()? {
        let caller = services.caller(id, Role::Admin, &TenantPolicy::default());
        let synced = sync::sync(&Context::new(services.clone(), caller), &SyncRequest::default());
        clean_up.notes.push(match synced {
            Ok(report) => format!(
                "Give the same key to the other machines that sync through {}.",
                report.folder
            ),
            Err(error) => format!("A sync folder is as it was until the next sync: {error}."),
        });
    }
    Ok(Sealing { spaces, clean_up })
}
