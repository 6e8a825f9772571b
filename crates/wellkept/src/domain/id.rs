//! Ids: short enough for an agent to repeat, random so that a prefix is soon unique.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

use super::{Error, Result};

/// Base 32 without the letters that are mistaken for digits.
const ALPHABET: &[u8; 32] = b"0123456789abcdefghjkmnpqrstvwxyz";
const LENGTH: usize = 12;

/// Sixty-four bits from the operating system.
pub(crate) fn random() -> u64 {
    getrandom::u64().expect("the system has a source of random numbers")
}

/// Names a memory, a review item or a task: twelve letters and digits.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Id([u8; LENGTH]);

impl Id {
    /// A new id. It begins with a letter and a digit, so that it reads as neither number nor word.
    pub(crate) fn random() -> Self {
        let mut bits = random();
        Self(std::array::from_fn(|place| {
            let choices = match place {
                0 => &ALPHABET[10..],
                1 => &ALPHABET[..10],
                _ => &ALPHABET[..],
            };
            let choice = choices[(bits % choices.len() as u64) as usize];
            bits /= choices.len() as u64;
            choice
        }))
    }

    /// The lowest and highest id that begin with `prefix`, if any can.
    pub(crate) fn range(prefix: &str) -> Option<(Self, Self)> {
        let prefix = prefix.trim().to_ascii_lowercase();
        let padded = |filler: &str| {
            format!("{prefix}{}", filler.repeat(LENGTH.checked_sub(prefix.len())?)).parse().ok()
        };
        if prefix.is_empty() { None } else { padded("0").zip(padded("z")) }
    }

    /// The id as text.
    pub fn as_str(&self) -> &str {
        std::str::from_utf8(&self.0).expect("the alphabet is ASCII")
    }
}

impl FromStr for Id {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        <[u8; LENGTH]>::try_from(text.as_bytes())
            .ok()
            .filter(|bytes| bytes.iter().all(|byte| ALPHABET.contains(byte)))
            .map(Self)
            .ok_or_else(|| Error::invalid("not a Wellkept id, which is twelve letters and digits"))
    }
}

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

impl fmt::Debug for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl TryFrom<String> for Id {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        text.parse()
    }
}

impl From<Id> for String {
    fn from(id: Id) -> Self {
        id.as_str().to_owned()
    }
}
