//! Backups of the whole store, every space included.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{
    api::Engine,
    domain::{Error, Result, named_enum},
    store::Copies,
};

named_enum! {
    /// Why a backup exists.
    pub enum Occasion {
        /// Someone asked for it.
        Requested = "requested",
        /// The store was about to move to a newer format.
        BeforeMigration = "before-migration",
        /// The store was about to be replaced by another backup.
        BeforeRestore = "before-restore",
        /// A restore replaced a store that could not be read. These are its bytes, for salvage.
        Damaged = "damaged",
        /// Someone put it among the backups under a name of their own. It is never rotated.
        Foreign = "foreign",
    }
}

/// One snapshot of the store.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Backup {
    /// What [`Backups::restore`] knows it by.
    pub name: String,
    /// When it was taken.
    pub created: Timestamp,
    /// Why it was taken.
    pub occasion: Occasion,
    /// Its size.
    pub bytes: u64,
}

/// The result of [`Backups::restore`].
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Restored {
    /// The backup that the store now matches.
    pub backup: Backup,
    /// What the store held until then, unless it was new.
    pub previous: Option<Backup>,
}

/// The backups of a store. They span every space, so this is for whoever runs the store.
///
/// A database server keeps its own backups, and every method then fails with `invalid`.
#[derive(Clone, Debug)]
pub struct Backups(pub(crate) Engine);

impl Engine {
    /// The backups of this store. For one that will not open, see
    /// [`EngineBuilder::backups`](crate::EngineBuilder::backups).
    pub fn backups(&self) -> Backups {
        Backups(self.clone())
    }
}

impl Backups {
    /// Saves one consistent snapshot while writers carry on, and deletes the oldest backups beyond
    /// the number that the settings keep. When this returns, the backup is on disk.
    pub fn take(&self) -> Result<Backup> {
        let copies = self.copies()?;
        self.0.scrub(copies.as_ref());
        let backup = copies.back_up(self.0.0.clock.now().timestamp())?;
        self.rotate(copies.as_ref());
        Ok(backup)
    }

    /// Every backup, the newest first.
    pub fn list(&self) -> Result<Vec<Backup>> {
        self.copies()?.backups()
    }

    /// Makes the store what it was in a backup, less whatever was erased since, and keeps what it
    /// held as another backup. Other processes may have the store open, and it may be damaged.
    ///
    /// # Errors
    ///
    /// `not_found` for an unknown name, and `invalid` for a damaged backup. Nothing changes then.
    pub fn restore(&self, name: &str) -> Result<Restored> {
        let copies = self.copies()?;
        self.0.scrub(copies.as_ref());
        let named = |backup: &Backup| {
            name.trim().strip_prefix(&backup.name).is_some_and(|rest| matches!(rest, "" | ".db"))
        };
        let backup = copies.backups()?.into_iter().find(named).ok_or_else(|| {
            Error::not_found("no backup has that name; `backup list` shows the names")
        })?;
        let now = self.0.0.clock.now().timestamp();
        let restored =
            copies.restore(backup, now, &|copy, erasure| self.0.replay(copy, erasure))?;
        self.rotate(copies.as_ref());
        Ok(restored)
    }

    /// The work that came before is done by now, so a failure here must not look like its failure.
    fn rotate(&self, copies: &dyn Copies) {
        if let Err(error) = copies.rotate(self.0.settings().records.backups.get()) {
            tracing::warn!(%error, "old backups were not deleted");
        }
    }

    fn copies(&self) -> Result<Box<dyn Copies + '_>> {
        self.0.0.database.copies()?.ok_or_else(|| {
            Error::invalid(
                "Wellkept does not back up a database server; use the server's own tools, such as \
                 pg_dump",
            )
        })
    }
}
