//! Backups of the whole store, every space included.

use std::{fmt, sync::Arc};

use super::{Services, clean_up};
use crate::{
    domain::{Backup, Error, Restored, Result},
    store::Copies,
};

/// The backups of a store. They span every space, so this is for whoever runs the store.
///
/// A database server keeps its own backups, and every method then fails with `invalid`.
#[derive(Clone)]
pub struct Backups(pub(crate) Arc<Services>);

impl fmt::Debug for Backups {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Backups").finish_non_exhaustive()
    }
}

impl Backups {
    /// Saves one consistent snapshot while writers carry on, and deletes the oldest backups beyond
    /// the number that the settings keep. When this returns, the backup is on disk.
    pub fn take(&self) -> Result<Backup> {
        let copies = self.copies()?;
        clean_up::scrub(&self.0, copies.as_ref());
        let backup = copies.back_up(self.0.clock.now().timestamp())?;
        self.rotate(copies.as_ref());
        Ok(backup)
    }

    /// Every backup, the newest first.
    pub fn list(&self) -> Result<Vec<Backup>> {
        self.copies()?.backups()
    }

    /// Makes the store what it was in a backup, less whatever was erased or revoked since, and keeps what it
    /// held as another backup. Other processes may have the store open, and it may be damaged.
    ///
    /// # Errors
    ///
    /// `not_found` for an unknown name, and `invalid` for a damaged backup. Nothing changes then.
    pub fn restore(&self, name: &str) -> Result<Restored> {
        let copies = self.copies()?;
        clean_up::scrub(&self.0, copies.as_ref());
        let named = |backup: &Backup| {
            name.trim().strip_prefix(&backup.name).is_some_and(|rest| matches!(rest, "" | ".db"))
        };
        let backup = copies.backups()?.into_iter().find(named).ok_or_else(|| {
            Error::not_found("no backup has that name; `backup list` shows the names")
        })?;
        let now = self.0.clock.now().timestamp();
        let restored =
            copies.restore(backup, now, &|copy, missed| clean_up::replay(&self.0, copy, missed))?;
        // Some of the backup's sessions may have been signed out of since.
        self.0.database.delete_all_sessions()?;
        self.rotate(copies.as_ref());
        Ok(restored)
    }

    /// The work that came before is done by now, so a failure here must not look like its failure.
    fn rotate(&self, copies: &dyn Copies) {
        if let Err(error) = copies.rotate(self.0.settings.records.backups.get()) {
            tracing::warn!(%error, "old backups were not deleted");
        }
    }

    fn copies(&self) -> Result<Box<dyn Copies + '_>> {
        self.0.database.copies()?.ok_or_else(|| {
            Error::invalid(
                "Wellkept does not back up a database server; use the server's own tools, such as \
                 pg_dump",
            )
        })
    }
}
