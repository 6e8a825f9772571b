//! Removing the traces of erased rows from the store's file, its log and its backups.
//!
//! `secure_delete` zeroes a deleted row, but not the copies of it that were left in the slack of
//! other pages when the tree was rebalanced. Only rewriting the file removes those.

use std::{path::PathBuf, time::Duration};

use super::{
    Sqlite, create_privately,
    folder::{Folder, failed, remove, remove_database, with_suffix},
    register::missing_from,
};
use crate::{
    domain::{Backup, ErrorCode, Occasion, Result},
    store::{Database, Erasure, Replay, Scrubbed},
};

/// Writers are held up while the log waits for a reader, so it waits briefly and several times.
const READER_PATIENCE: Duration = Duration::from_millis(50);
const READER_ATTEMPTS: usize = 20;

const READER_NOTE: &str = "Another process is in the middle of reading, so the store's files still \
    hold the erased text. Once that read ends, the next command or write removes it.";

impl Folder<'_> {
    pub(super) fn scrub_all(&self, replay: Replay<'_>) -> Result<Scrubbed> {
        let database: &dyn Database = self.store;
        let mut scrubbed = Scrubbed::default();
        if database.has_unfinished_erasures()? {
            let register = self.register()?;
            self.discard_drafts()?;
            for backup in self.list()? {
                match self.scrub_backup(&backup, &register, replay) {
                    Ok(note) => scrubbed.notes.extend(note),
                    Err(error) => {
                        scrubbed.unfinished = true;
                        scrubbed.notes.push(format!(
                            "The backup {} may still hold the erased text: {error}. Put that right \
                             or delete the backup, then run `wellkept erase --finish`.",
                            backup.name
                        ));
                    }
                }
            }
            self.store.rewrite()?;
            let reminder = self.store.reminder();
            create_privately(&reminder).map_err(failed("create", &reminder))?;
            if !scrubbed.unfinished {
                database.mark_erasures_finished()?;
            }
        }
        if self.store.reminder().exists() && !self.empty_log_patiently()? {
            scrubbed.unfinished = true;
            scrubbed.notes.push(READER_NOTE.into());
        }
        Ok(scrubbed)
    }

    /// Cleans one backup or, if it is damaged, deletes it and says so.
    fn scrub_backup(
        &self,
        backup: &Backup,
        register: &[Erasure],
        replay: Replay<'_>,
    ) -> Result<Option<String>> {
        let path = self.path_of(backup);
        if backup.occasion != Occasion::Damaged {
            match Sqlite::at(&path).replay_missed(register, replay) {
                Err(error)
                    if error.code() == ErrorCode::Internal
                        && backup.occasion != Occasion::Foreign => {}
                done => return done.map(|()| None),
            }
        }
        remove_database(&path)?;
        Ok(Some(format!("The backup {} was too damaged to clean, and was deleted.", backup.name)))
    }

    fn empty_log_patiently(&self) -> Result<bool> {
        for _ in 0..READER_ATTEMPTS {
            if self.empty_log(READER_PATIENCE)? {
                return Ok(true);
            }
            std::thread::sleep(READER_PATIENCE / 5);
        }
        Ok(false)
    }

    /// Moves the log into the file and cuts it to nothing, unless someone is still reading it.
    fn empty_log(&self, patience: Duration) -> Result<bool> {
        let blocked: bool = self.store.run(|connection| {
            connection.busy_timeout(patience)?;
            connection.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get(0))
        })?;
        if !blocked {
            remove(&self.store.reminder())?;
        }
        Ok(!blocked)
    }
}

impl Sqlite {
    /// A file that exists while the log has yet to be emptied after an erasure.
    fn reminder(&self) -> PathBuf {
        with_suffix(&self.path, "-erasing")
    }

    /// Ends a clean-up that a reader blocked, if that can be done without waiting for anyone.
    pub(super) fn finish_blocked_scrub(&self) {
        if self.reminder().exists()
            && let Ok(folder) = Folder::lock(self, Duration::ZERO)
            && let Err(error) = folder.empty_log(Duration::ZERO)
        {
            tracing::debug!(%error, "emptying the log put off");
        }
    }

    /// Applies to a copy of the store the erasures that it has missed.
    pub(super) fn replay_missed(&self, register: &[Erasure], replay: Replay<'_>) -> Result<()> {
        // Some other program's database is not ours to change.
        if register.is_empty() || self.version()? == 0 {
            return Ok(());
        }
        self.migrate()?;
        let database: &dyn Database = self;
        missing_from(&self.applied()?, register)
            .try_for_each(|erasure| replay(database, erasure))?;
        if database.has_unfinished_erasures()? {
            self.rewrite()?;
            database.mark_erasures_finished()?;
        }
        Ok(())
    }

    /// Rebuilds the file from its live rows, by way of a temporary file rather than memory.
    fn rewrite(&self) -> Result<()> {
        self.run(|connection| {
            connection.execute_batch("PRAGMA synchronous = FULL; PRAGMA temp_store = FILE; VACUUM")
        })
    }
}
