//! One run's hold on the folder: which files there are, and which of them the store knows.

use std::{collections::BTreeMap, fs::File};

use super::{
    SyncReport,
    file::Content,
    folder::{Entry, Folder},
    machine::Machine,
};
use crate::{
    domain::{Error, Result},
    features::{Context, throttle::Throttle},
    store::{Access, MasterKey, Tx},
};

pub(super) struct Run<'a> {
    pub(super) cx: &'a Context,
    pub(super) folder: Folder,
    pub(super) machine: Machine,
    /// Every machine's files.
    pub(super) entries: Vec<Entry>,
    /// The stamps of the files that the store has written or taken in whole, by their places.
    pub(super) known: BTreeMap<String, String>,
    /// What this machine encrypts its files with.
    pub(super) key: Option<MasterKey>,
    pub(super) throttle: Throttle,
    pub(super) report: SyncReport,
    _lock: File,
}

impl<'a> Run<'a> {
    /// Waits for any other run on this machine. `None` if the space is not synced.
    pub(super) fn begin(cx: &'a Context) -> Result<Option<Self>> {
        loop {
            let Some(stored) = Machine::read(cx)? else { return Ok(None) };
            let machine = stored.clone().unless_copied(cx)?;
            let folder = Folder::new(&machine.folder, &cx.caller.space);
            let lock = folder.lock(machine.id)?;
            let (now, known, epoch) =
                cx.read(|tx| Ok((tx.sync_state::<Machine>()?, tx.sync_files()?, tx.epoch)))?;
            if now.as_ref() != Some(&stored) {
                continue;
            }
            let (entries, name) = (folder.entries()?, folder.name_of(machine.id));
            let own: Vec<_> = entries.iter().filter(|entry| entry.owner == name).collect();
            let machine = machine.beside(&own, &known, epoch);
            if machine != stored {
                cx.write(|commit| commit.tx().put_sync_state(&machine))?;
                continue;
            }
            let report = SyncReport::new(&machine.folder, name);
            let (throttle, database) = (Throttle::new(), &cx.services.database);
            // A store that is yet to be sealed must not pass on in the clear what came encrypted.
            let key = database.master()?.or_else(|| database.keyring().first());
            return Ok(Some(Self {
                cx,
                folder,
                machine,
                entries,
                known,
                key,
                throttle,
                report,
                _lock: lock,
            }));
        }
    }

    pub(super) fn read(&self, entry: &Entry) -> Result<Content> {
        Content::read(&entry.path, self.cx.services.database.keyring())
    }

    pub(super) fn is_own(&self, entry: &Entry) -> bool {
        entry.owner == self.report.machine
    }

    /// This machine's files whose content the store has.
    pub(super) fn own_files(&self) -> Vec<Entry> {
        let is_known =
            |entry: &&Entry| self.is_own(entry) && self.known.contains_key(&entry.place());
        self.entries.iter().filter(is_known).cloned().collect()
    }

    /// Does bookkeeping that a crash would only make the next run do again.
    pub(super) fn note(&self, work: impl FnOnce(&mut Tx<'_>) -> Result<()>) -> Result<()> {
        let mut tx = self.cx.store().begin(Access::Derive)?;
        work(&mut tx)?;
        tx.commit()
    }

    /// Notes that the store has all that these files hold.
    pub(super) fn learn(&mut self, entries: &[Entry]) -> Result<()> {
        if !entries.is_empty() {
            self.note(|tx| {
                entries.iter().try_for_each(|one| tx.put_sync_file(&one.place(), &one.stamp))
            })?;
            self.known.extend(entries.iter().map(|one| (one.place(), one.stamp.clone())));
        }
        Ok(())
    }

    pub(super) fn remove(&mut self, entries: &[Entry]) -> Result<()> {
        self.entries.retain(|entry| entries.iter().all(|other| other.path != entry.path));
        entries.iter().try_for_each(|entry| self.folder.remove(entry))
    }

    pub(super) fn warn(&mut self, place: &str, error: &Error) {
        self.report.warn(format!("{place}: {error}"));
    }
}
