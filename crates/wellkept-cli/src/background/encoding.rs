//! Encoding in a process of its own.
//!
//! That process holds a lock on a file, and deletes the file as it ends. So a file that nobody holds
//! means that it was killed.

use std::{
    fs::{self, File},
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
    path::PathBuf,
    thread,
    time::Duration,
};

use wellkept::{Error, Progress, Result, Space};

use super::detach;
use crate::context::Context;

/// How often a process that only watches asks how much is left.
const POLL: Duration = Duration::from_secs(1);

/// For a command that soon ends: has another process encode what its space lacks. A server does so itself.
pub fn encode_afterwards(context: &Context) {
    let start = || {
        open_lock(context)?;
        let started =
            context.child().and_then(|mut child| detach(child.args(["reindex", "--missing"])));
        started.map_err(|cause| Error::io("cannot start a process", cause))
    };
    if context.url().is_none()
        && let Err(error) = start()
    {
        tracing::warn!(%error, "nothing is being encoded; run `wellkept reindex --missing`");
    }
}

/// Starts that process again if it was killed.
pub fn resume_encoding(context: &Context) {
    let lock = lock_path(context).ok().and_then(|path| File::open(path).ok());
    if lock.is_some_and(|lock| lock.try_lock().is_ok()) {
        encode_afterwards(context);
    }
}

/// Encodes what `space` lacks, once no other process is doing so, and returns warnings.
pub fn encode(context: &Context, space: &Space, progress: Progress<'_>) -> Result<Vec<String>> {
    let mut total = 0;
    let _lock = loop {
        let lock = open_lock(context)?;
        if !matches!(lock.try_lock(), Err(fs::TryLockError::WouldBlock)) {
            break lock;
        }
        let left = space.unencoded()?;
        total = left.max(total);
        progress(total - left, total);
        thread::sleep(POLL);
    };
    let warnings = space.encode(progress);
    // After a failure too, or every command would start another that fails.
    _ = fs::remove_file(lock_path(context)?);
    warnings
}

fn open_lock(context: &Context) -> Result<File> {
    let path = lock_path(context)?;
    let opened = fs::create_dir_all(context.home()?).and_then(|()| File::create(&path));
    opened.map_err(|cause| Error::io(format_args!("cannot write {}", path.display()), cause))
}

/// It depends on the model, so that a command with another does not take the work up.
fn lock_path(context: &Context) -> Result<PathBuf> {
    let space = (&context.globals.database, context.space_id()?, context.model()?);
    let hash = BuildHasherDefault::<DefaultHasher>::default().hash_one(space);
    Ok(context.home()?.join(format!("encoding-{hash:016x}.lock")))
}
