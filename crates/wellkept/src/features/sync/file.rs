//! A file in the sync folder: a header, an update a line, and a checksum.
//!
//! A file is written once and never changed, and its name has its checksum. So no carrier has two
//! versions of one to choose from, and a file that has been read need not be looked at again.

use std::{
    fs::{self, File},
    io::{Read, Write},
    path::Path,
};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::{
    commit::Update,
    domain::{Error, Id, Result},
    language::text,
    store::{Cipher, FORMAT, Keyring, MasterKey},
};

/// A file is closed once it has this much, so that taking one in is a short transaction.
pub(super) const FULL_BYTES: usize = 512 << 10;

/// No file of ours is larger: it is full, and then has one line as long as an export's, encrypted.
const LARGEST_BYTES: usize = FULL_BYTES + (87 << 20);

/// As many as an exported task may have.
const MOST_VALUES: usize = 3_000_000;

#[derive(Serialize, Deserialize)]
struct Header {
    /// The format of the store that wrote it.
    wellkept: usize,
    #[serde(default = "Id::absent")]
    machine: Id,
    #[serde(default)]
    number: u64,
    /// The fingerprint of the master key, if the updates are encrypted.
    #[serde(skip_serializing_if = "Option::is_none")]
    key: Option<String>,
}

#[derive(Serialize, Deserialize)]
struct Trailer {
    sha256: String,
}

/// The lines of a file, without its trailer.
pub(super) struct Content {
    pub(super) machine: Id,
    number: u64,
    text: String,
    cipher: Option<Cipher>,
}

impl Content {
    pub(super) fn new(machine: Id, number: u64, key: Option<&MasterKey>) -> Self {
        let mut content = Self { machine, number, text: String::new(), cipher: None };
        content.push(&Header {
            wellkept: FORMAT,
            machine,
            number,
            key: key.map(MasterKey::fingerprint),
        });
        Self { cipher: key.map(MasterKey::for_sync), ..content }
    }

    /// Reads a file that is whole. A carrier may have changed its line ends.
    pub(super) fn read(path: &Path, keyring: &Keyring) -> Result<Self> {
        let mut bytes = Vec::new();
        File::open(path)
            .and_then(|file| text::decode(file).take(LARGEST_BYTES as u64).read_to_end(&mut bytes))
            .map_err(|cause| Error::io("it cannot be read", cause))?;
        let broken = || {
            Error::invalid(
                "it is incomplete or damaged; it is read once it is whole, and the machine that wrote \
                 it replaces a damaged one at its next sync",
            )
        };
        let first = bytes.split(|byte| *byte == b'\n').next().unwrap_or_default();
        let Header { wellkept, machine, number, key } =
            serde_json::from_slice(first).map_err(|_| broken())?;
        if wellkept > FORMAT {
            return Err(Error::invalid(format!(
                "a newer Wellkept wrote it (format {wellkept}; this one reads up to {FORMAT}); \
                 upgrade Wellkept here, and it is read then"
            )));
        }
        let mut text = String::from_utf8(bytes).map_err(|_| broken())?;
        let end = text.trim_end().rfind('\n').ok_or_else(broken)? + 1;
        let trailer: Trailer = serde_json::from_str(&text.split_off(end)).map_err(|_| broken())?;
        let key = key.map(|key| keyring.master(&key)).transpose().map_err(|_| {
            Error::invalid(
                "it is encrypted with a key that this machine does not have; it is read once both \
                 machines have the same master key",
            )
        })?;
        let content = Self { machine, number, text, cipher: key.as_ref().map(MasterKey::for_sync) };
        (content.checksum() == trailer.sha256).then_some(content).ok_or_else(broken)
    }

    /// Adds a line, and gives its size.
    pub(super) fn push(&mut self, line: &impl Serialize) -> usize {
        let line = serde_json::to_string(line).expect("records have only string keys");
        let line =
            self.cipher.as_ref().map(|cipher| cipher.seal_text(&line)).unwrap_or(line) + "\n";
        self.text.push_str(&line);
        line.len()
    }

    pub(super) fn is_full(&self) -> bool {
        self.text.len() >= FULL_BYTES
    }

    pub(super) fn is_empty(&self) -> bool {
        self.text.lines().nth(1).is_none()
    }

    /// Each update with the number of its line.
    pub(super) fn updates(&self) -> impl Iterator<Item = (usize, Result<Update>)> {
        let lines = (1..).zip(self.text.lines()).skip(1);
        let parse = |line: &str| match &self.cipher {
            Some(cipher) => text::parse_json_within(&cipher.open_text(line)?, MOST_VALUES),
            None => text::parse_json_within(line, MOST_VALUES),
        };
        lines.map(move |(number, line)| (number, parse(line)))
    }

    /// The name that its writer gave it.
    pub(super) fn name(&self) -> String {
        format!("{:08}-{}.jsonl", self.number, &self.checksum()[..NAME_DIGITS])
    }

    /// Puts it into `folder` in one step. When this returns, it is on disk.
    pub(super) fn write(&self, folder: &Path) -> Result<()> {
        let write = || {
            let mut file = tempfile::Builder::new().prefix(UNFINISHED).tempfile_in(folder)?;
            let trailer = serde_json::to_string(&Trailer { sha256: self.checksum() })?;
            writeln!(file, "{}{trailer}", self.text)?;
            file.as_file().sync_all()?;
            file.persist(folder.join(self.name()))?;
            if cfg!(unix) { File::open(folder)?.sync_all() } else { Ok(()) }
        };
        write()
            .map_err(|cause| Error::io(format_args!("cannot write to {}", folder.display()), cause))
    }

    fn checksum(&self) -> String {
        format!("{:x}", Sha256::digest(&self.text))
    }
}

/// How the name of a file begins while it is being written.
pub(super) const UNFINISHED: &str = ".unfinished-";

const NAME_DIGITS: usize = 12;

/// The number in a name that a writer gave, and no carrier has added to.
pub(super) fn number_in(name: &str) -> Option<u64> {
    let (number, checksum) = name.strip_suffix(".jsonl")?.split_once('-')?;
    number.parse().ok().filter(|_| checksum.len() == NAME_DIGITS)
}

/// Changes when a file does.
pub(super) fn stamp(about: &fs::Metadata) -> String {
    let changed = about.modified().ok().and_then(|time| jiff::Timestamp::try_from(time).ok());
    format!("{} {}", about.len(), changed.unwrap_or_default())
}
