//! The sync folder, in which each machine has a folder of its own for each space.

use std::{
    fs::{self, File},
    io::{self, ErrorKind},
    path::{Path, PathBuf},
    thread,
    time::Duration,
};

use super::file;
use crate::{
    domain::{Error, Id, Result, SpaceId},
    features::project::fingerprint,
};

const PREFIX: &str = "wellkept-";

/// Held by the process that is syncing. It also keeps a machine's folder from ever being empty.
const LOCK_FILE: &str = ".lock";

/// How long a run waits for another on this machine, and how often it asks.
const PATIENCE: Duration = Duration::from_secs(120);
const PAUSE: Duration = Duration::from_millis(20);

pub(super) struct Folder {
    root: PathBuf,
    /// How the names of this space's folders begin.
    prefix: String,
}

/// A file that some machine has written.
#[derive(Clone)]
pub(super) struct Entry {
    /// The name of the machine's folder.
    pub(super) owner: String,
    pub(super) name: String,
    pub(super) path: PathBuf,
    pub(super) bytes: u64,
    pub(super) stamp: String,
}

impl Entry {
    /// What the store and messages know it by.
    pub(super) fn place(&self) -> String {
        format!("{}/{}", self.owner, self.name)
    }
}

impl Folder {
    pub(super) fn new(root: &Path, space: &SpaceId) -> Self {
        let space = fingerprint(format!("{}\n{}", space.tenant(), space.owner()));
        Self { root: root.to_owned(), prefix: format!("{PREFIX}{}-", &space[..8]) }
    }

    /// The name of a machine's folder.
    pub(super) fn name_of(&self, machine: Id) -> String {
        format!("{}{machine}", self.prefix)
    }

    pub(super) fn path_of(&self, machine: Id) -> PathBuf {
        self.root.join(self.name_of(machine))
    }

    /// Waits for sole charge of a machine's folder, and clears away what a killed run has left there.
    pub(super) fn lock(&self, machine: Id) -> Result<File> {
        let own = self.path_of(machine);
        let lock = || {
            // The root is never made here: if it is missing, its disk is not mounted.
            fs::create_dir(&own).or_else(|error| except(ErrorKind::AlreadyExists, error))?;
            let lock = File::options().create(true).append(true).open(own.join(LOCK_FILE))?;
            let mut waited = Duration::ZERO;
            while let Err(error) = lock.try_lock() {
                if waited >= PATIENCE || matches!(error, fs::TryLockError::Error(_)) {
                    return Err(error.into());
                }
                thread::sleep(PAUSE);
                waited += PAUSE;
            }
            for name in names(&own)?.iter().filter(|name| name.starts_with(file::UNFINISHED)) {
                fs::remove_file(own.join(name))?;
            }
            Ok(lock)
        };
        lock().map_err(|cause| self.unusable(&cause))
    }

    /// The folders of this space's machines, and whether there are any of other spaces.
    pub(super) fn owners(&self) -> Result<(Vec<String>, bool)> {
        let mut names = names(&self.root).map_err(|cause| self.unusable(&cause))?;
        names.retain(|name| name.starts_with(PREFIX) && self.root.join(name).is_dir());
        let (ours, others): (Vec<_>, Vec<_>) =
            names.into_iter().partition(|name| name.starts_with(&self.prefix));
        Ok((ours, !others.is_empty()))
    }

    /// Every machine's files, in the order of their names. Carriers hide what they are still copying.
    pub(super) fn entries(&self) -> Result<Vec<Entry>> {
        let mut entries = Vec::new();
        for owner in self.owners()?.0 {
            let names = names(&self.root.join(&owner)).map_err(|cause| self.unusable(&cause))?;
            let names =
                names.iter().filter(|name| !name.starts_with('.') && name.contains(".jsonl"));
            entries.extend(names.filter_map(|name| self.entry(&owner, name)));
        }
        Ok(entries)
    }

    pub(super) fn entry(&self, owner: &str, name: &str) -> Option<Entry> {
        let path = self.root.join(owner).join(name);
        let about = fs::metadata(&path).ok().filter(fs::Metadata::is_file)?;
        let (bytes, stamp) = (about.len(), file::stamp(&about));
        Some(Entry { owner: owner.into(), name: name.into(), path, bytes, stamp })
    }

    pub(super) fn remove(&self, entry: &Entry) -> Result<()> {
        let removed =
            fs::remove_file(&entry.path).or_else(|error| except(ErrorKind::NotFound, error));
        removed.map_err(|cause| self.unusable(&cause))
    }

    fn unusable(&self, cause: &io::Error) -> Error {
        Error::unavailable(format!(
            "cannot use the sync folder {}: {cause}; nothing is lost, so sync again once it is back, \
             or name another folder",
            self.root.display()
        ))
    }
}

fn names(folder: &Path) -> io::Result<Vec<String>> {
    let name = |entry: io::Result<fs::DirEntry>| Ok(entry?.file_name().to_string_lossy().into());
    let mut names = fs::read_dir(folder)?.map(name).collect::<io::Result<Vec<String>>>()?;
    names.sort();
    Ok(names)
}

fn except(harmless: ErrorKind, error: io::Error) -> io::Result<()> {
    if error.kind() == harmless { Ok(()) } else { Err(error) }
}
