//! The files beside the store: the backups, and the lock that guards them.
//!
//! A backup is a whole SQLite store named like `0007-20260304T100000Z-before-restore.db`. The
//! number orders them, because a clock can stand still or jump back.

use std::{
    ffi::OsString,
    fs::{self, File, TryLockError},
    io,
    path::{Path, PathBuf},
    time::Duration,
};

use jiff::{Timestamp, civil::DateTime, tz::Offset};

use super::{Sqlite, create_privately};
use crate::domain::{Backup, Error, Occasion, Result};

const TIME_FORMAT: &str = "%Y%m%dT%H%M%SZ";

/// What SQLite adds to a database's name for its other files.
const SIDE_FILES: &[&str] = &["-wal", "-shm", "-journal"];

/// A store's folder, locked against other erasures, backups and restores.
pub(super) struct Folder<'a> {
    pub(super) store: &'a Sqlite,
    _lock: File,
}

impl<'a> Folder<'a> {
    pub(super) fn lock(store: &'a Sqlite, patience: Duration) -> Result<Self> {
        const PAUSE: Duration = Duration::from_millis(10);
        let path = store.path.with_file_name("backups.lock");
        let open = || File::options().write(true).open(&path);
        let lock = create_privately(&path).and_then(|()| open()).map_err(failed("open", &path))?;
        let mut waited = Duration::ZERO;
        loop {
            match lock.try_lock() {
                Ok(()) => return Ok(Self { store, _lock: lock }),
                Err(TryLockError::Error(cause)) => return Err(failed("lock", &path)(cause)),
                Err(TryLockError::WouldBlock) if waited >= patience => {
                    return Err(Error::unavailable(
                        "another process is erasing, backing up or restoring; try again when it \
                         has finished",
                    ));
                }
                Err(TryLockError::WouldBlock) => std::thread::sleep(PAUSE),
            }
            waited += PAUSE;
        }
    }

    fn backups_path(&self) -> PathBuf {
        self.store.path.with_file_name("backups")
    }

    pub(super) fn path_of(&self, backup: &Backup) -> PathBuf {
        self.backups_path().join(format!("{}.db", backup.name))
    }

    /// Every backup, the newest first, and then the stores that someone else put among them.
    pub(super) fn list(&self) -> Result<Vec<Backup>> {
        let folder = self.backups_path();
        let list = || {
            let mut backups = Vec::new();
            for entry in fs::read_dir(&folder)? {
                backups.extend(describe(&entry?.path())?);
            }
            backups.sort_by_key(|backup| (number_of(backup), backup.created));
            backups.reverse();
            Ok(backups)
        };
        match folder.exists() {
            true => list().map_err(failed("read", &folder)),
            false => Ok(Vec::new()),
        }
    }

    /// Saves one snapshot of the store.
    pub(super) fn take(&self, occasion: Occasion, now: Timestamp) -> Result<Backup> {
        let draft = self.draft("backup")?;
        self.store.copy_to(&draft.0)?;
        self.publish(&draft, occasion, now)
    }

    /// An empty file to work in. It is no backup until it is published.
    pub(super) fn draft(&self, name: &str) -> Result<Draft> {
        let path = self.backups_path().join(format!("{name}.partial"));
        remove_database(&path)?;
        create_privately(&path).map_err(failed("create", &path))?;
        Ok(Draft(path))
    }

    /// Makes a draft the newest backup, in one step that waits for the disk.
    pub(super) fn publish(
        &self,
        draft: &Draft,
        occasion: Occasion,
        now: Timestamp,
    ) -> Result<Backup> {
        let number = self.list()?.iter().filter_map(number_of).max().map_or(1, |last| last + 1);
        let name = format!("{number:04}-{}-{occasion}", now.strftime(TIME_FORMAT));
        let path = self.backups_path().join(format!("{name}.db"));
        let publish = || {
            rename_durably(&draft.0, &path)?;
            describe(&path)?.ok_or_else(|| io::ErrorKind::NotFound.into())
        };
        publish().map_err(failed("write", &path))
    }

    /// Deletes the drafts that a killed process left behind.
    pub(super) fn discard_drafts(&self) -> Result<()> {
        let Ok(entries) = fs::read_dir(self.backups_path()) else { return Ok(()) };
        let mut paths = entries.flatten().map(|entry| entry.path());
        paths.try_for_each(|path| match path.extension() {
            Some(extension) if extension == "partial" => remove_database(&path),
            _ => Ok(()),
        })
    }
}

/// A file that is deleted unless it is published.
pub(super) struct Draft(pub(super) PathBuf);

impl Drop for Draft {
    fn drop(&mut self) {
        // If this fails, the next erasure deletes it.
        let _ = remove_database(&self.0);
    }
}

fn describe(path: &Path) -> io::Result<Option<Backup>> {
    let name = path.file_name().and_then(|name| name.to_str()?.strip_suffix(".db"));
    let Some(name) = name.filter(|_| path.is_file()) else { return Ok(None) };
    let metadata = path.metadata()?;
    let (created, occasion) = match parse_name(name) {
        Some((_, created, occasion)) => (created, occasion),
        None => (metadata.modified()?.try_into().unwrap_or_default(), Occasion::Foreign),
    };
    Ok(Some(Backup { name: name.to_owned(), created, occasion, bytes: metadata.len() }))
}

fn parse_name(name: &str) -> Option<(u32, Timestamp, Occasion)> {
    let (number, rest) = name.split_once('-')?;
    let (time, occasion) = rest.split_once('-')?;
    let created = Offset::UTC.to_timestamp(DateTime::strptime(TIME_FORMAT, time).ok()?).ok()?;
    Some((number.parse().ok()?, created, occasion.parse().ok()?))
}

fn number_of(backup: &Backup) -> Option<u64> {
    parse_name(&backup.name).map(|(number, ..)| number.into())
}

pub(super) fn with_suffix(path: &Path, suffix: &str) -> PathBuf {
    let mut name = OsString::from(path);
    name.push(suffix);
    name.into()
}

/// Deletes a database with its side files, which go first so that none is left without it.
pub(super) fn remove_database(path: &Path) -> Result<()> {
    SIDE_FILES.iter().chain(&[""]).try_for_each(|suffix| remove(&with_suffix(path, suffix)))
}

pub(super) fn remove(path: &Path) -> Result<()> {
    match fs::remove_file(path) {
        Err(cause) if cause.kind() != io::ErrorKind::NotFound => Err(failed("delete", path)(cause)),
        _ => Ok(()),
    }
}

pub(super) fn rename_durably(from: &Path, to: &Path) -> io::Result<()> {
    File::options().write(true).open(from)?.sync_all()?;
    fs::rename(from, to)?;
    // Only Unix can open a folder to flush it, and only Unix needs to.
    match to.parent().filter(|_| cfg!(unix)) {
        Some(folder) => File::open(folder.join("."))?.sync_all(),
        None => Ok(()),
    }
}

pub(super) fn failed(verb: &str, path: &Path) -> impl FnOnce(io::Error) -> Error + use<> {
    let step = format!("cannot {verb} {}", path.display());
    move |cause| {
        Error::unavailable(format!(
            "{step}: {cause}; check the folder's permissions and free space"
        ))
        .caused_by(cause)
    }
}
