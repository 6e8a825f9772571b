//! The last briefing that a server gave, so that the rules still arrive while it cannot be reached.

use std::{
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
};

use sha2::{Digest, Sha256};
use wellkept::{Clock, Error, ErrorCode};

/// The folder in a client's home.
const FOLDER: &str = "briefings";

/// The place of one caller's briefing for one project.
#[derive(Clone, Debug)]
pub struct KeptBriefing {
    path: PathBuf,
}

impl KeptBriefing {
    /// `whose` is all that the briefing depends on, the token included.
    pub fn new(home: &Path, whose: &str) -> Self {
        Self { path: home.join(FOLDER).join(format!("{:x}", Sha256::digest(whose))) }
    }

    /// Keeps a briefing that has just arrived. If it cannot, an older one must not stand for it.
    pub fn keep(&self, text: &str) {
        let write = || -> io::Result<()> {
            let folder = self.path.parent().ok_or(io::ErrorKind::NotFound)?;
            fs::create_dir_all(folder)?;
            // Only its owner can read a temporary file.
            let mut file = tempfile::NamedTempFile::new_in(folder)?;
            write!(file, "{}\n{text}", Clock::default().now().strftime("%Y-%m-%d %H:%M"))?;
            Ok(file.persist(&self.path).map(drop)?)
        };
        if text.is_empty() || write().is_err() {
            let _ = fs::remove_file(&self.path);
        }
    }

    /// What stands in for a briefing that has failed with `error`, marked as such. A token that no
    /// longer works takes the briefing with it.
    pub fn instead_of(&self, error: &Error) -> Option<String> {
        if matches!(error.code(), ErrorCode::Unauthenticated | ErrorCode::Forbidden) {
            let _ = fs::remove_file(&self.path);
        }
        let kept = fs::read_to_string(&self.path)
            .ok()
            .filter(|_| error.code() == ErrorCode::Unavailable)?;
        let (time, text) = kept.split_once('\n')?;
        Some(format!(
            "Wellkept's server cannot be reached. This is a cached copy of its last briefing, from \
             {time}, and may be out of date. Nothing can be recalled or saved meanwhile.\n{text}"
        ))
    }

    /// Drops every briefing that is kept in `home`, since one may hold what has just been erased.
    pub fn drop_all(home: &Path) -> io::Result<()> {
        match fs::remove_dir_all(home.join(FOLDER)) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => Err(error),
            _ => Ok(()),
        }
    }
}
