//! What a database keeps besides its live rows: free pages, a log and backups.

use jiff::Timestamp;

use super::{Database, Erasure};
use crate::domain::{Backup, Restored, Result};

/// Applies erasures to a copy of the store that has missed them.
pub(crate) type Replay<'a> = &'a dyn Fn(&dyn Database, &[Erasure]) -> Result<()>;

/// How far a clean-up got.
#[derive(Default)]
pub(crate) struct Scrubbed {
    /// Something may be left for a later one.
    pub(crate) unfinished: bool,
    /// What a person should know, with no content.
    pub(crate) notes: Vec<String>,
}

/// Sole charge of a store's copies, among all processes, until this is dropped.
///
/// An erasure takes it before deleting anything, so that no backup or restore that is under way
/// can carry the erased rows past the clean-up.
pub(crate) trait Copies {
    /// Removes every trace of the unfinished erasures. With none, it costs one query.
    fn scrub(&self, replay: Replay<'_>) -> Result<Scrubbed>;

    /// Makes a `change` that the store has undergone in each backup too, and removes from all their files
    /// every trace of what was there before.
    fn repeat(&self, change: &dyn Fn(&dyn Database) -> Result<()>) -> Result<Scrubbed>;

    /// Saves the record of erasures outside the store, where it survives damage to the store.
    fn save_register(&self) -> Result<()>;

    /// Saves one snapshot of the whole store, without holding up a writer.
    fn back_up(&self, now: Timestamp) -> Result<Backup>;

    /// The newest first.
    fn backups(&self) -> Result<Vec<Backup>>;

    /// Deletes all but the newest `keep` backups of each occasion.
    fn rotate(&self, keep: usize) -> Result<()>;

    /// Makes the store what it was in a backup, less whatever was erased since.
    fn restore(&self, backup: Backup, now: Timestamp, replay: Replay<'_>) -> Result<Restored>;
}
