//! Which files make up a model, and how to tell that a copy of one is right.

use std::{
    fs::{self, File},
    io,
    path::Path,
};

use serde::Deserialize;
use sha2::{Digest, Sha256};

/// Files of one commit of a model's repository. The hub's listing has this form.
#[derive(Deserialize)]
pub(crate) struct Revision {
    #[serde(rename = "sha")]
    pub commit: String,
    #[serde(rename = "siblings")]
    pub files: Vec<RemoteFile>,
}

/// The hub states a hash only for large files, and a mirror may state nothing.
#[derive(Clone, Deserialize)]
pub(crate) struct RemoteFile {
    #[serde(rename = "rfilename")]
    pub path: String,
    pub(super) size: Option<u64>,
    #[serde(rename = "lfs")]
    hash: Option<Hash>,
}

#[derive(Clone, Deserialize)]
struct Hash {
    sha256: String,
}

impl RemoteFile {
    /// A file of which only the path is known.
    pub fn at(path: &str) -> Self {
        Self { path: path.into(), size: None, hash: None }
    }

    pub(super) fn has_hash(&self) -> bool {
        self.hash.is_some()
    }

    /// Fails unless `copy` has the size and the hash, as far as they are known.
    pub(super) fn verify(&self, copy: &Path) -> io::Result<()> {
        let mut file = File::open(copy)?;
        let found = file.metadata()?.len();
        if let Some(size) = self.size.filter(|&size| size != found) {
            return Err(io::Error::other(format!("it should have {size} bytes")));
        }
        if let Some(Hash { sha256 }) = &self.hash {
            let mut hash = Sha256::new();
            io::copy(&mut file, &mut hash)?;
            if format!("{:x}", hash.finalize()) != *sha256 {
                return Err(io::Error::other("it has the wrong hash"));
            }
        }
        Ok(())
    }
}

/// A revision that Wellkept was tested with. Nothing that the hub says about it is trusted.
pub(crate) struct Pinned {
    pub name: &'static str,
    pub commit: &'static str,
    pub files: &'static [PinnedFile],
}

pub(crate) struct PinnedFile {
    pub path: &'static str,
    pub size: u64,
    pub sha256: &'static str,
}

impl Pinned {
    /// Whether `snapshot` has every file at its size. Hashing them would slow every start.
    pub fn is_in(&self, snapshot: &Path) -> bool {
        self.files.iter().all(|file| {
            fs::metadata(snapshot.join(file.path)).is_ok_and(|found| found.len() == file.size)
        })
    }

    pub(super) fn revision(&self) -> Revision {
        let file = |file: &PinnedFile| RemoteFile {
            path: file.path.into(),
            size: Some(file.size),
            hash: Some(Hash { sha256: file.sha256.into() }),
        };
        Revision { commit: self.commit.into(), files: self.files.iter().map(file).collect() }
    }
}
