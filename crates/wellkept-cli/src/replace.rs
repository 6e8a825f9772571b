//! Replaces a file in one step, so that a crash or a reader finds all of the old or all of the new.

use std::{
    fs,
    io::{self, ErrorKind, Write},
    path::{Path, PathBuf},
};

/// As many links as Linux follows before it suspects a loop.
const LINKS_FOLLOWED: usize = 40;

/// The file keeps its permissions and its owner. A new one is for its owner alone if `private`.
pub fn replace(path: &Path, text: &str, private: bool) -> io::Result<()> {
    let path = behind_links(path);
    let folder = path.parent().ok_or(ErrorKind::IsADirectory)?;
    let existing = fs::metadata(&path).ok();
    // Renaming would succeed, but whoever made the file read-only meant it.
    if existing.as_ref().is_some_and(|about| about.permissions().readonly()) {
        return Err(io::Error::new(ErrorKind::PermissionDenied, "it is read-only"));
    }
    fs::create_dir_all(folder)?;

    let mut builder = tempfile::Builder::new();
    if !private && existing.is_none() {
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    }
    let mut file = builder.prefix(".wellkept").tempfile_in(folder)?;
    if let Some(about) = existing {
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            // Only root can give a file away, and only root needs to.
            let _ = fchown(&file, Some(about.uid()), Some(about.gid()));
        }
        file.as_file().set_permissions(about.permissions())?;
    }
    file.write_all(text.as_bytes())?;
    file.as_file().sync_all()?;
    file.persist(&path)?;
    Ok(())
}

/// Makes `folder` and those above it that are missing, for their owner alone.
pub fn create_private_folder(folder: &Path) -> io::Result<()> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder)
}

/// Settings are often links into a repository of dotfiles. The target need not exist yet.
fn behind_links(path: &Path) -> PathBuf {
    let follow = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
    let chain = std::iter::successors(Some(path.to_owned()), follow);
    chain.take(LINKS_FOLLOWED).last().unwrap_or_default()
}
