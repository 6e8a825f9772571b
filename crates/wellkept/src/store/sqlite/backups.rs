//! Taking, rotating and restoring backups.
//!
//! A restore writes through SQLite, as one transaction, and never swaps the file: other processes
//! keep their connections and see the old store or the restored one.

use std::{
    fs::{self, File},
    io,
    mem::ManuallyDrop,
    path::Path,
};

use jiff::Timestamp;
use rusqlite::backup::{Backup as Transfer, StepResult};

use super::{
    Sqlite, enable_log,
    folder::{Draft, Folder, failed, remove_database, with_suffix},
};
use crate::{
    domain::{Backup, Error, ErrorCode, Occasion, Restored, Result},
    store::{Copies, Database, Erasure, Replay, Scrubbed},
};

impl Copies for Folder<'_> {
    fn scrub(&self, replay: Replay<'_>) -> Result<Scrubbed> {
        self.scrub_all(replay)
    }

    fn repeat(&self, change: &dyn Fn(&dyn Database) -> Result<()>) -> Result<Scrubbed> {
        self.repeat_in_all(change)
    }

    fn save_register(&self) -> Result<()> {
        self.register().map(drop)
    }

    fn back_up(&self, now: Timestamp) -> Result<Backup> {
        self.adopt_register()?;
        self.take(Occasion::Requested, now)
    }

    fn backups(&self) -> Result<Vec<Backup>> {
        self.list()
    }

    fn rotate(&self, keep: usize) -> Result<()> {
        let backups = self.list()?;
        for occasion in Occasion::ALL.iter().filter(|occasion| **occasion != Occasion::Foreign) {
            let mut surplus = backups.iter().filter(|one| one.occasion == *occasion).skip(keep);
            surplus.try_for_each(|backup| remove_database(&self.path_of(backup)))?;
        }
        Ok(())
    }

    fn restore(&self, backup: Backup, now: Timestamp, replay: Replay<'_>) -> Result<Restored> {
        let register = self.register()?;
        let draft = self.prepare(&backup, &register, replay)?;
        let previous = self.replace_store(&draft.0, now)?;
        // The backup itself holds erased text if it was away during an erasure.
        let original = self.store.at(&self.path_of(&backup));
        if let Err(error) = original.replay_missed(&register, replay) {
            tracing::warn!(%error, "the restored backup was not cleaned of what was erased");
        }
        Ok(Restored { backup, previous })
    }
}

impl Folder<'_> {
    /// A sound and up-to-date copy of a backup, with nothing erased in it and with new epochs.
    fn prepare(&self, backup: &Backup, register: &[Erasure], replay: Replay<'_>) -> Result<Draft> {
        let unusable = || {
            Error::invalid(format!(
                "the backup {} is damaged, or is not a Wellkept store; nothing was changed, so \
                 choose another",
                backup.name
            ))
        };
        let draft = self.draft("restore")?;
        let prepare = || {
            let original = self.store.at(&self.path_of(backup));
            if original.version()? == 0 || !original.check()?.is_empty() {
                return Err(unusable());
            }
            original.copy_to(&draft.0)?;
            let copy = self.store.at(&draft.0);
            copy.adopt()?;
            <dyn Database>::master(&copy)?;
            copy.replay_missed(register, replay)?;
            if self.is_sealed()? {
                <dyn Database>::seal_spaces(&copy)?;
                <dyn Database>::end_sealing(&copy)?;
                copy.purge()?;
            }
            copy.run(|connection| {
                connection.execute_batch("UPDATE counters SET epoch = random()")?;
                enable_log(connection)
            })
        };
        match prepare() {
            Ok(()) => Ok(draft),
            Err(error) if error.code() == ErrorCode::Internal => Err(unusable().caused_by(error)),
            Err(error) => Err(error),
        }
    }

    /// Whether what is restored must be sealed. Of a damaged store, only the key that was given tells.
    fn is_sealed(&self) -> Result<bool> {
        let store: &dyn Database = self.store;
        match store.key_store().properties() {
            Ok(_) => Ok(store.master()?.is_some()),
            Err(_) => Ok(store.keyring().first().is_some()),
        }
    }

    /// Replaces the store with the database at `source`, and returns a backup of what it held.
    fn replace_store(&self, source: &Path, now: Timestamp) -> Result<Option<Backup>> {
        let is_new = self.store.path.metadata().is_ok_and(|file| file.len() == 0);
        let mut previous = None;
        let replaced = self.overwrite(source, || {
            if !is_new {
                previous = Some(match self.take(Occasion::BeforeRestore, now) {
                    Err(error) if error.code() == ErrorCode::Internal => self.set_aside(now)?,
                    taken => taken?,
                });
            }
            Ok(())
        });
        match replaced {
            // SQLite will not even write to a file whose header is gone, so it is given one.
            Err(error) if error.code() == ErrorCode::Internal => {
                let previous = previous.map_or_else(|| self.set_aside(now), Ok)?;
                let mend = || io::copy(&mut File::open(source)?, &mut *self.store.raw_file()?);
                mend().map_err(failed("write", &self.store.path))?;
                self.overwrite(source, || Ok(())).map(|()| Some(previous))
            }
            replaced => replaced.map(|()| previous),
        }
    }

    /// Copies `source` over the store in one transaction. `first` runs once writers are locked
    /// out, so that it sees every write that is about to be replaced.
    fn overwrite(&self, source: &Path, first: impl FnOnce() -> Result<()>) -> Result<()> {
        let explain = |cause| self.store.explain(cause);
        let source = self.store.at(source).connect()?;
        let mut target = self.store.connect()?;
        // This lets SQLite write to a file that is shorter than its header says.
        target.execute_batch("PRAGMA writable_schema = ON").map_err(explain)?;
        let transfer = Transfer::new(&source, &mut target).map_err(explain)?;
        let step = |pages| match transfer.step(pages).map_err(explain)? {
            StepResult::More | StepResult::Done => Ok(()),
            _ => Err(self.store.locked()),
        };
        step(0)?;
        first()?;
        step(-1)
    }

    /// Keeps the bytes of a store that SQLite cannot read, for whoever wants to salvage them.
    fn set_aside(&self, now: Timestamp) -> Result<Backup> {
        let draft = self.draft("damaged")?;
        let copy = || io::copy(&mut *self.store.raw_file()?, &mut File::create(&draft.0)?);
        copy().map_err(failed("copy", &self.store.path))?;
        let backup = self.publish(&draft, Occasion::Damaged, now)?;
        let log = with_suffix(&self.store.path, "-wal");
        if log.exists() {
            let kept = with_suffix(&self.path_of(&backup), "-wal");
            fs::copy(&log, kept).map_err(failed("copy", &log))?;
        }
        Ok(backup)
    }
}

impl Sqlite {
    /// Writes one snapshot to an empty file. Unlike a copy of the pages, it holds only live rows.
    pub(super) fn copy_to(&self, target: &Path) -> Result<()> {
        let target = target.as_os_str().as_encoded_bytes();
        self.run(|connection| connection.execute("VACUUM INTO CAST(?1 AS TEXT)", [target]))
            .map(drop)
    }

    /// The store's file. It is never closed, because that would drop the locks that this
    /// process's connections hold on it.
    fn raw_file(&self) -> io::Result<ManuallyDrop<File>> {
        File::options().read(true).write(true).open(&self.path).map(ManuallyDrop::new)
    }
}
