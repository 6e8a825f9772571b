//! This machine's place in the folder, and noticing that the store is a copy of another's.

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};

use super::{file, folder::Entry};
use crate::{
    domain::{Error, Id, Result},
    features::Context,
    store::{ReplicaKey, Topic, Unsent},
};

/// What a synced space keeps between runs.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Machine {
    pub(super) folder: PathBuf,
    /// Names its own folder in there.
    pub(super) id: Id,
    /// Names it in version vectors. A restored store would count some numbers a second time, so it
    /// takes a new name.
    pub(super) actor: Id,
    /// The database and its epoch, as they were when those names were chosen.
    identity: Id,
    epoch: i64,
    /// The number of its next file.
    pub(super) next: u64,
    /// About how much of its files later ones have overtaken.
    pub(super) stale_bytes: u64,
    /// Its files have to be written afresh, with everything that the store has.
    #[serde(default)]
    pub(super) is_incomplete: bool,
    /// The fingerprint of the key that its files are encrypted with.
    pub(super) key: Option<String>,
}

impl Machine {
    /// Begins to sync through `folder`, unless the space does already.
    pub(super) fn join(cx: &Context, folder: &Path) -> Result<()> {
        let step = format_args!("cannot use {} as the sync folder", folder.display());
        let made = fs::create_dir_all(folder).and_then(|()| folder.canonicalize());
        let folder = made.map_err(|cause| Error::io(step, cause))?;
        if folder.to_str().is_none() {
            return Err(Error::invalid("the folder's path is not Unicode; rename it"));
        }
        if Self::read(cx)?.is_some_and(|machine| machine.folder == folder) {
            return Ok(());
        }
        let (identity, space) = (identity(cx)?, &cx.caller.space);
        let mut erasures = cx.services.database.erasures()?;
        erasures.retain(|one| one.is_of(space));
        cx.write(|commit| {
            let tx = commit.tx();
            // Nobody has noted what changed while the space was not synced.
            tx.enqueue_all(if tx.is_synced { Unsent::Due } else { Unsent::Changed })?;
            for id in erasures.iter().flat_map(|erasure| &erasure.ids) {
                let key = ReplicaKey::of(Topic::Entry, *id);
                if tx.replica(&key)?.is_none() {
                    tx.enqueue(&key, Unsent::Changed)?;
                }
            }
            tx.set_synced(true)?;
            // An epoch that cannot be the store's makes the first run look at what is there.
            let (id, actor, epoch) = (identity, Id::random(), !tx.epoch);
            let (next, stale_bytes, is_incomplete) = (1, 0, false);
            tx.put_sync_state(&Self {
                folder,
                id,
                actor,
                identity,
                epoch,
                next,
                stale_bytes,
                is_incomplete,
                key: None,
            })
        })
    }

    pub(super) fn read(cx: &Context) -> Result<Option<Self>> {
        cx.read(|tx| tx.sync_state())
    }

    /// The same, with new names if the store is a copy of the one that had these.
    pub(super) fn unless_copied(self, cx: &Context) -> Result<Self> {
        let identity = identity(cx)?;
        Ok(if identity == self.identity {
            self
        } else {
            Self { identity, ..self.renamed(identity) }
        })
    }

    /// The same, given its own `files` and those that are `known`. Files that it has not written are
    /// those of its past if it has been restored, and otherwise those of an exact copy of its disk.
    pub(super) fn beside(
        self,
        files: &[&Entry],
        known: &BTreeMap<String, String>,
        epoch: i64,
    ) -> Self {
        let numbers = |is_known: bool| {
            let files =
                files.iter().filter(move |one| known.contains_key(&one.place()) == is_known);
            files.filter_map(|one| file::number_in(&one.name))
        };
        if epoch != self.epoch {
            let next =
                numbers(false).map(|number| number.saturating_add(1)).fold(self.next, u64::max);
            let is_incomplete = self.is_incomplete || numbers(false).next().is_some();
            return Self { actor: Id::random(), epoch, next, is_incomplete, ..self };
        }
        let is_foreign = |number| number >= self.next || numbers(true).any(|ours| ours == number);
        if numbers(false).any(is_foreign) { self.renamed(Id::random()) } else { self }
    }

    fn renamed(self, id: Id) -> Self {
        Self { id, actor: Id::random(), stale_bytes: 0, ..self }
    }
}

fn identity(cx: &Context) -> Result<Id> {
    cx.services.database.identity().map(|identity| Id::derived(&identity))
}
