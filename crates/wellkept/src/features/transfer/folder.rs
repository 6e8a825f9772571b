//! Importing the `memories` folder in which Anthropic's SDKs keep the memory tool's files.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use super::{Import, line::Entry};
use crate::{
    domain::{Error, Result},
    language::text,
    policy::path::ROOT,
};

/// What version control and file managers leave in a folder. The model wrote none of it.
const LITTER: &[&str] = &[".git", ".DS_Store", "Thumbs.db"];

impl Import<'_> {
    /// Reads a folder as the memory tool's `/memories`. It may also be the folder above, which the
    /// SDKs call the base path. A file that is already stored gets a new version.
    ///
    /// # Errors
    ///
    /// The folder cannot be listed, or the store fails. A file that cannot be read is reported.
    pub fn add_memory_folder(&mut self, folder: &Path) -> Result<()> {
        read(folder, self.space.caller.settings.limits.file_bytes, &mut |at, path, file| {
            self.batch_bytes += file.as_ref().map_or(0, String::len);
            self.push(at, file.map(|text| Entry::File { path, text }))
        })
    }

    /// Whether `path` is a folder called `memories`, or one that holds only such a folder.
    pub(super) fn is_memory_folder(path: &Path) -> bool {
        locate(path).is_some_and(|folder| !is_hermes(&folder))
    }
}

/// Hermes has a `memories` folder too, with a profile and notes whose entries are parted by `§`.
fn is_hermes(folder: &Path) -> bool {
    const NAMES: [&str; 2] = ["USER.md", "MEMORY.md"];
    let is_parted = |name: &&str| {
        text::read_file(&folder.join(name), 1 << 20)
            .is_ok_and(|text| text.lines().any(|line| line.trim() == "§"))
    };
    let is_its = |entry: &fs::DirEntry| {
        NAMES.contains(&entry.file_name().to_string_lossy().trim_end_matches(".lock"))
    };
    NAMES.iter().any(is_parted)
        || (folder.join(NAMES[0]).is_file()
            && list(folder).is_ok_and(|entries| entries.iter().all(is_its)))
}

/// Is given a file's place on the disk, its path under `/memories`, and its text.
type Each<'a> = &'a mut dyn FnMut(String, String, Result<String>) -> Result<()>;

pub(super) fn read(folder: &Path, file_bytes: usize, each: Each<'_>) -> Result<()> {
    read_entries(list(locate(folder).as_deref().unwrap_or(folder))?, ROOT, file_bytes, each)
}

fn read_entries(
    entries: Vec<fs::DirEntry>,
    parent: &str,
    file_bytes: usize,
    each: Each<'_>,
) -> Result<()> {
    for entry in entries {
        let (at, path) = (entry.path(), format!("{parent}/{}", entry.file_name().display()));
        let file = match entry.file_type() {
            Ok(kind) if kind.is_dir() => match list(&at) {
                Ok(entries) => {
                    read_entries(entries, &path, file_bytes, each)?;
                    continue;
                }
                Err(error) => Err(error),
            },
            Ok(kind) if kind.is_file() => text::read_file(&at, file_bytes),
            // A link could lead to anything on the disk.
            _ => Err(Error::invalid("not a regular file; put a copy in its place")),
        };
        each(at.display().to_string(), path, file)?;
    }
    Ok(())
}

fn locate(path: &Path) -> Option<PathBuf> {
    let is_named = |path: &Path| path.ends_with("memories") && path.is_dir();
    if is_named(&std::path::absolute(path).ok()?) {
        return Some(path.to_owned());
    }
    let [only] = &list(path).ok()?[..] else { return None };
    Some(only.path()).filter(|inner| is_named(inner))
}

fn list(folder: &Path) -> Result<Vec<fs::DirEntry>> {
    let mut entries = fs::read_dir(folder)
        .and_then(Iterator::collect::<io::Result<Vec<_>>>)
        .map_err(|cause| Error::io(format_args!("cannot list {}", folder.display()), cause))?;
    entries.retain(|entry| !LITTER.iter().any(|name| entry.file_name() == *name));
    entries.sort_by_key(fs::DirEntry::file_name);
    Ok(entries)
}
