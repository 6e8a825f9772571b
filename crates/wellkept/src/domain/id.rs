//! Ids: short enough for an agent to repeat, random so that a prefix is soon unique.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};
use sha2::{Digest as _, Sha256};

use super::{Error, Result};

/// Base 32 without the letters that are mistaken for digits.
const ALPHABET: &[u8; 32] = b"0123456789abcdefghjkmnpqrstvwxyz";
const LENGTH: usize = 12;

/// Sixty-four bits from the operating system.
pub(crate) fn random() -> u64 {
    getrandom::u64().expect("the system has a source of random numbers")
}

/// Names a memory, a revision, a review item or a task: twelve letters and digits.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Id([u8; LENGTH]);

impl Id {
    /// A new id.
    pub(crate) fn random() -> Self {
        Self::from_bits(random())
    }

    /// The id that every store arrives at for the same `content`.
    pub(crate) fn derived(content: &str) -> Self {
        let hash = Sha256::digest(content);
        Self::from_bits(u64::from_le_bytes(std::array::from_fn(|place| hash[place])))
    }

    /// The id that every store gives to `what` concerns two memories, in whichever order.
    pub(crate) fn of_pair(what: &str, one: Self, other: Self) -> Self {
        Self::derived(&format!("{what} {} {}", one.min(other), one.max(other)))
    }

    /// Stands in a field that a record from release 0.1.0 lacks. No real id begins with a digit.
    pub(crate) const fn absent() -> Self {
        Self([b'0'; LENGTH])
    }

    /// It begins with a letter and a digit, so that it reads as neither number nor word.
    fn from_bits(mut bits: u64) -> Self {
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
