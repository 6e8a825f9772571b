//! Replacing this machine's files: when they are many or mostly overtaken, when they hold something
//! erased, and when some are lost.
//!
//! What the old files told of is sent again as it now stands, and only then are they removed.

use std::collections::{BTreeSet, HashSet};

use super::{file, folder::Entry, run::Run};
use crate::{
    commit::Update,
    domain::{Error, Id, Result},
    store::{MasterKey, ReplicaKey, Topic, Unsent},
};

/// Past this many files that are less than half full, the smallest are merged.
const MOST_SMALL_FILES: usize = 8;
const FEWEST_MERGED: usize = 4;

/// So little that is overtaken is not worth a rewrite.
const LEAST_STALE_BYTES: u64 = 32 << 10;

impl Run<'_> {
    /// Notices what has gone from the folder. The store has all of it, and sends all that it has if
    /// one of its own files is missing, damaged or under another key, or if another machine's folder was deleted.
    pub(super) fn take_stock(&mut self) -> Result<()> {
        let mut is_incomplete = false;
        for entry in self.own_files() {
            if self.known[&entry.place()] == entry.stamp {
                continue;
            }
            if self.read(&entry).is_ok() {
                self.learn(&[entry])?;
            } else {
                is_incomplete = true;
                self.warn(&entry.place(), &Error::invalid("it was damaged, and is written afresh"));
            }
        }
        let present: HashSet<_> = self.entries.iter().map(Entry::place).collect();
        let gone: Vec<_> =
            self.known.keys().filter(|place| !present.contains(*place)).cloned().collect();
        let key = self.key.as_ref().map(MasterKey::fingerprint);
        if gone.is_empty() && !is_incomplete && key == self.machine.key {
            return Ok(());
        }
        is_incomplete |= key != self.machine.key && !self.own_files().is_empty();
        self.machine.key = key;
        let (owners, _) = self.folder.owners()?;
        is_incomplete |= gone.iter().filter_map(|place| place.split_once('/')).any(|(owner, _)| {
            owner == self.report.machine || owners.iter().all(|other| other != owner)
        });
        self.machine.is_incomplete |= is_incomplete;
        self.known.retain(|place, _| present.contains(place));
        self.note(|tx| {
            tx.put_sync_state(&self.machine)?;
            gone.iter().try_for_each(|place| tx.delete_sync_file(place))
        })
    }

    pub(super) fn compact(&mut self) -> Result<()> {
        let (files, traces) = (self.own_files(), self.cx.read(|tx| tx.traces())?);
        let total: u64 = files.iter().map(|entry| entry.bytes).sum();
        let is_all = self.machine.is_incomplete
            || self.machine.stale_bytes > LEAST_STALE_BYTES.max(total / 2);
        let (small, erased) = (smallest(&files), traces.iter().copied().collect());
        let mut old = files.clone();
        old.retain(|entry| is_all || small.contains(&entry.place()) || self.holds(entry, &erased));

        if self.machine.is_incomplete {
            self.note(|tx| tx.enqueue_all(Unsent::Due))?;
        } else {
            old.iter().try_for_each(|entry| self.enqueue(entry))?;
        }
        self.send()?;
        if old.is_empty() && traces.is_empty() && !is_all {
            return Ok(());
        }
        if is_all {
            (self.machine.stale_bytes, self.machine.is_incomplete) = (0, false);
        }
        // They are forgotten first, or a run that is killed here would take them for lost.
        self.note(|tx| {
            tx.put_sync_state(&self.machine)?;
            old.iter().try_for_each(|entry| tx.delete_sync_file(&entry.place()))
        })?;
        self.remove(&old)?;
        let forget = |id: &Id| ReplicaKey::of(Topic::Trace, *id);
        self.note(|tx| traces.iter().try_for_each(|id| tx.delete_replica(&forget(id))))
    }

    fn enqueue(&self, entry: &Entry) -> Result<()> {
        let content = self.read(entry);
        self.note(|tx| match content {
            Ok(content) => content
                .updates()
                .try_for_each(|(_, update)| tx.enqueue(&update?.key(), Unsent::Due)),
            Err(_) => tx.enqueue_all(Unsent::Due),
        })
    }

    /// The folders in which something of these erased entries is left.
    pub(super) fn holders(&self, erased: &HashSet<Id>) -> BTreeSet<String> {
        let holding = self.entries.iter().filter(|entry| self.holds(entry, erased));
        holding.map(|entry| entry.owner.clone()).collect()
    }

    /// Whether a file has words of any of `ids`. One that cannot be read may have.
    fn holds(&self, entry: &Entry, ids: &HashSet<Id>) -> bool {
        let is_about = |update: Update| update.subjects().iter().any(|id| ids.contains(id));
        !ids.is_empty()
            && self.read(entry).map_or(true, |content| {
                content.updates().any(|(_, update)| update.map_or(true, is_about))
            })
    }
}

/// The places of the files that are to be merged. One is taken only with others of about its size, so
/// that no update is written more than a few times.
fn smallest(files: &[Entry]) -> Vec<String> {
    let mut small: Vec<_> =
        files.iter().filter(|one| one.bytes < file::FULL_BYTES as u64 / 2).collect();
    if small.len() <= MOST_SMALL_FILES {
        return Vec::new();
    }
    small.sort_by_key(|entry| entry.bytes);
    let (mut places, mut bytes) = (Vec::new(), 0);
    for entry in small {
        if places.len() >= FEWEST_MERGED && entry.bytes > bytes {
            break;
        }
        bytes += entry.bytes;
        places.push(entry.place());
    }
    places
}
