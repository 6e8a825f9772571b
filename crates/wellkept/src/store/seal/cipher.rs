//! Keys, and what is derived from them.

use std::{fmt, str::FromStr};

use base64::{Engine as _, prelude::BASE64_URL_SAFE_NO_PAD as BASE64};
use ring::{
    aead::{AES_256_GCM, Aad, LessSafeKey, MAX_TAG_LEN, NONCE_LEN, Nonce, UnboundKey},
    hkdf::{HKDF_SHA256, KeyType, Prk, Salt},
};

use crate::domain::{Error, Result};

/// Begins every key that is made here, so that the secret guard and other scanners know one.
const PREFIX: &str = "wkk_";

/// A key is not stretched as a password would be, so it must be too long to guess.
const SHORTEST_KEY: usize = 32;

/// The key under which the keys of a store's spaces are kept. Parse it from its text.
#[derive(Clone)]
pub struct MasterKey(Secret);

impl MasterKey {
    /// The text of a new key, with 256 random bits.
    pub fn generate() -> String {
        format!("{PREFIX}{}", hex(&random::<32>()))
    }

    /// Tells it from other keys, and gives nothing of it away.
    pub fn fingerprint(&self) -> String {
        hex(&self.0.derive::<8>("fingerprint"))
    }

    /// Encrypts the keys of spaces.
    pub(in crate::store) fn for_keys(&self) -> Cipher {
        self.0.cipher("keys")
    }

    /// Encrypts the files in a sync folder.
    pub(crate) fn for_sync(&self) -> Cipher {
        self.0.cipher("sync")
    }
}

impl FromStr for MasterKey {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let text = text.trim();
        if text.len() < SHORTEST_KEY || text.contains(char::is_whitespace) {
            return Err(Error::invalid(format!(
                "a master key is one word of at least {SHORTEST_KEY} random characters; `wellkept key \
                 create` makes one"
            )));
        }
        Ok(Self(Secret::new(text.as_bytes())))
    }
}

impl fmt::Debug for MasterKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("MasterKey").field(&self.fingerprint()).finish()
    }
}

/// Key material, from which HKDF gives an independent key for each purpose.
#[derive(Clone)]
pub(super) struct Secret(Prk);

impl Secret {
    pub(super) fn new(material: &[u8]) -> Self {
        Self(Salt::new(HKDF_SHA256, b"wellkept").extract(material))
    }

    pub(super) fn derive<const BYTES: usize>(&self, purpose: &str) -> [u8; BYTES] {
        struct Length(usize);

        impl KeyType for Length {
            fn len(&self) -> usize {
                self.0
            }
        }

        let mut key = [0; BYTES];
        (self.0.expand(&[purpose.as_bytes()], Length(BYTES)))
            .and_then(|derived| derived.fill(&mut key))
            .expect("HKDF gives up to 8,160 bytes");
        key
    }

    pub(super) fn cipher(&self, purpose: &str) -> Cipher {
        let key = UnboundKey::new(&AES_256_GCM, &self.derive::<32>(purpose));
        Cipher(LessSafeKey::new(key.expect("the key has the cipher's length")))
    }
}

/// AES-256-GCM. A message is its ciphertext, its tag and its random nonce.
pub(crate) struct Cipher(LessSafeKey);

impl Cipher {
    const OVERHEAD: usize = MAX_TAG_LEN + NONCE_LEN;

    pub(in crate::store) fn seal(&self, plain: &[u8]) -> Vec<u8> {
        let (mut message, nonce) = (Vec::with_capacity(plain.len() + Self::OVERHEAD), random());
        message.extend(plain);
        (self.0)
            .seal_in_place_append_tag(
                Nonce::assume_unique_for_key(nonce),
                Aad::empty(),
                &mut message,
            )
            .expect("no value has 64 GiB");
        message.extend(nonce);
        message
    }

    pub(in crate::store) fn open(&self, mut message: Vec<u8>) -> Result<Vec<u8>> {
        let (sealed, nonce) = message.split_last_chunk_mut().ok_or_else(unreadable)?;
        let opened =
            self.0.open_in_place(Nonce::assume_unique_for_key(*nonce), Aad::empty(), sealed);
        let length = opened.map_err(|_| unreadable())?.len();
        message.truncate(length);
        Ok(message)
    }

    pub(crate) fn seal_text(&self, plain: &str) -> String {
        encode(&self.seal(plain.as_bytes()))
    }

    pub(crate) fn open_text(&self, sealed: &str) -> Result<String> {
        String::from_utf8(self.open(decode(sealed)?)?).map_err(|_| unreadable())
    }

    /// How long a text is whose sealed form has this length.
    pub(super) fn plain_length(sealed: usize) -> usize {
        (sealed * 3 / 4).saturating_sub(Self::OVERHEAD)
    }
}

pub(in crate::store) fn random<const BYTES: usize>() -> [u8; BYTES] {
    let mut bytes = [0; BYTES];
    getrandom::fill(&mut bytes).expect("the system has a source of random numbers");
    bytes
}

pub(super) fn encode(bytes: &[u8]) -> String {
    BASE64.encode(bytes)
}

pub(super) fn decode(text: &str) -> Result<Vec<u8>> {
    BASE64.decode(text).map_err(|_| unreadable())
}

pub(super) fn unreadable() -> Error {
    Error::damaged("a value that its key does not open")
}

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}
