//! Encryption at rest: what becomes of each sort of value on its way into a sealed space, and back.
//!
//! Content is encrypted with a random nonce. What is looked up must be the same each time, so a name
//! goes through AES-SIV, which is its keyed hash followed by its ciphertext, and a hash is hashed again
//! with a key. `columns` lists where each sort is stored.

mod cipher;
mod columns;

use std::{borrow::Cow, sync::Arc};

use aes_siv::{KeyInit, siv::Aes256Siv};
use ring::hmac;

pub(crate) use self::cipher::Cipher;
pub use self::cipher::MasterKey;
pub(super) use self::cipher::random;
use self::cipher::{Secret, decode, encode, unreadable};
use crate::domain::Result;

/// Begins the key of the episode that a conversation leaves. The time follows, and stays in the clear,
/// so that the latest are found in order.
pub(crate) const CONVERSATION_KEY: &str = "conversation:";
const TIME_DIGITS: usize = 14;

/// A space's key. The default stands for none, and leaves every value as it is.
#[derive(Clone, Default)]
pub(crate) struct Seal(Option<Arc<Keys>>);

struct Keys {
    content: Cipher,
    names: [u8; 64],
    hashes: hmac::Key,
}

impl Seal {
    pub(super) const NONE: &Self = &Self(None);

    pub(super) fn new(material: &[u8]) -> Self {
        let secret = Secret::new(material);
        Self(Some(Arc::new(Keys {
            content: secret.cipher("content"),
            names: secret.derive("names"),
            hashes: hmac::Key::new(hmac::HMAC_SHA256, &secret.derive::<32>("hashes")),
        })))
    }

    pub(super) fn is_on(&self) -> bool {
        self.0.is_some()
    }

    pub(super) fn text<'a>(&self, text: &'a str) -> Cow<'a, str> {
        self.0.as_ref().map_or(text.into(), |keys| keys.content.seal_text(text).into())
    }

    pub(super) fn open_text<'a>(&self, text: &'a str) -> Result<Cow<'a, str>> {
        self.0.as_ref().map_or(Ok(text.into()), |keys| Ok(keys.content.open_text(text)?.into()))
    }

    /// How long a text is that takes up `stored` bytes.
    pub(super) fn text_length(&self, stored: usize) -> usize {
        if self.is_on() { Cipher::plain_length(stored) } else { stored }
    }

    pub(super) fn bytes<'a>(&self, bytes: &'a [u8]) -> Cow<'a, [u8]> {
        self.0.as_ref().map_or(bytes.into(), |keys| keys.content.seal(bytes).into())
    }

    pub(super) fn open_bytes<'a>(&self, bytes: &'a [u8]) -> Result<Cow<'a, [u8]>> {
        self.0.as_ref().map_or(Ok(bytes.into()), |keys| Ok(keys.content.open(bytes.into())?.into()))
    }

    /// An empty name stays empty, since it stands for none.
    pub(super) fn name<'a>(&self, name: &'a str) -> Cow<'a, str> {
        let Some(mut siv) = self.siv().filter(|_| !name.is_empty()) else { return name.into() };
        encode(&siv.encrypt([b""; 0], name.as_bytes()).expect("there are no headers")).into()
    }

    /// Also opens a [`Self::slot`] or a [`Self::path`], each of which ends in a name.
    pub(super) fn open_name(&self, stored: &str) -> Result<String> {
        let Some(mut siv) = self.siv().filter(|_| !stored.is_empty()) else {
            return Ok(stored.into());
        };
        let name = stored.rsplit(['/', ':']).next().unwrap_or(stored);
        let name = siv.decrypt([b""; 0], &decode(name)?).map_err(|_| unreadable())?;
        String::from_utf8(name).map_err(|_| unreadable())
    }

    pub(super) fn project<'a>(&self, project: Option<&'a str>) -> Cow<'a, str> {
        self.name(project.unwrap_or_default())
    }

    /// A memory's key, as it is compared.
    pub(super) fn slot<'a>(&self, slot: &'a str) -> Cow<'a, str> {
        let time = slot.strip_prefix(CONVERSATION_KEY).and_then(|rest| rest.get(..TIME_DIGITS));
        match time.filter(|time| self.is_on() && time.bytes().all(|byte| byte.is_ascii_digit())) {
            Some(time) => format!("{CONVERSATION_KEY}{time}:{}", self.name(slot)).into(),
            None => self.name(slot),
        }
    }

    /// A file's path. It begins with its [`Self::folder`], so a folder's files are still one range.
    pub(super) fn path<'a>(&self, path: &'a str) -> Cow<'a, str> {
        match path.rsplit_once('/').filter(|_| self.is_on()) {
            Some((folder, _)) => format!("{}/{}", self.folder(folder), self.name(path)).into(),
            None => self.name(path),
        }
    }

    /// A keyed hash for a folder and for each one above it.
    pub(super) fn folder<'a>(&self, folder: &'a str) -> Cow<'a, str> {
        if !self.is_on() {
            return folder.into();
        }
        let ends = folder.match_indices('/').map(|(at, _)| at).chain([folder.len()]);
        let level = |end| format!("/{}", encode(&self.hash(&folder.as_bytes()[..end])[..8]));
        ends.filter(|end| *end > 0).map(level).collect()
    }

    /// Keeps a hash of some words from confirming a guess at them.
    pub(super) fn hash<'a>(&self, hash: &'a [u8]) -> Cow<'a, [u8]> {
        let keyed =
            |keys: &Arc<Keys>| hmac::sign(&keys.hashes, hash).as_ref()[..16].to_vec().into();
        self.0.as_ref().map_or(hash.into(), keyed)
    }

    /// The same for a hash that is stored as a number.
    pub(super) fn number(&self, hash: u64) -> i64 {
        let bytes = hash.to_le_bytes();
        let keyed = self.hash(&bytes);
        i64::from_le_bytes(std::array::from_fn(|place| keyed[place]))
    }

    fn siv(&self) -> Option<Aes256Siv> {
        self.0.as_ref().map(|keys| Aes256Siv::new(&keys.names.into()))
    }
}
