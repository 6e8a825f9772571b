//! Removing the traces of erased rows from the store's file, its log and its backups.

use std::{path::PathBuf, time::Duration};

use super::{
    Sqlite, create_privately,
    folder::{Folder, failed, remove, remove_database, with_suffix},
    slack,
};
use crate::{
    domain::{Backup, ErrorCode, Occasion, Result},
    store::{Database, Erasure, Replay, Scrubbed, erasures::missed},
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
        let settled = database.settle_erasures()?;
        if !settled.is_empty() {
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
            self.purge_store()?;
            if !scrubbed.unfinished {
                database.mark_erasures_finished(&settled)?;
            }
        }
        self.end(scrubbed)
    }

    pub(super) fn repeat_in_all(
        &self,
        change: &dyn Fn(&dyn Database) -> Result<()>,
    ) -> Result<Scrubbed> {
        let mut scrubbed = Scrubbed::default();
        self.discard_drafts()?;
        for backup in self.list()? {
            let copy = self.store.at(&self.path_of(&backup));
            let repeat =
                || if copy.adopt()? { change(&copy).and_then(|()| copy.purge()) } else { Ok(()) };
            if let Err(error) = repeat() {
                scrubbed.unfinished = true;
                scrubbed.notes.push(format!(
                    "The backup {} is left as it was: {error}. Put that right or delete the backup, then \
                     run this again.",
                    backup.name
                ));
            }
        }
        self.purge_store()?;
        self.end(scrubbed)
    }

    fn purge_store(&self) -> Result<()> {
        self.store.purge()?;
        let reminder = self.store.reminder();
        create_privately(&reminder).map_err(failed("create", &reminder))
    }

    /// Empties the log, if that is due.
    fn end(&self, mut scrubbed: Scrubbed) -> Result<Scrubbed> {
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
            match self.store.at(&path).replay_missed(register, replay) {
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
        if register.is_empty() || !self.adopt()? {
            return Ok(());
        }
        let database: &dyn Database = self;
        replay(database, &missed(&self.applied()?, register))?;
        let settled = database.settle_erasures()?;
        if !settled.is_empty() {
            self.purge()?;
        }
        database.mark_erasures_finished(&settled)
    }

    /// Brings a copy of the store up to its format and under its vault. Some other program's database
    /// is not ours to change, and gives `false`.
    pub(super) fn adopt(&self) -> Result<bool> {
        if self.version()? == 0 {
            return Ok(false);
        }
        self.migrate()?;
        <dyn Database>::join_vault(self).map(|()| true)
    }

    /// Leaves nothing in the file but its live rows.
    pub(super) fn purge(&self) -> Result<()> {
        self.run(|connection| {
            connection.execute_batch("PRAGMA synchronous = FULL")?;
            match slack::clear(connection)? {
                true => Ok(()),
                false => connection.execute_batch("PRAGMA temp_store = FILE; VACUUM"),
            }
        })
    }
}
