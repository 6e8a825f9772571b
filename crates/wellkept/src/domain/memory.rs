//! What a memory is.

use std::{borrow::Cow, fmt};

use jiff::{
    Timestamp, ZonedDateTime,
    civil::Date,
    tz::{Offset, TimeZone},
};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use sha2::{Digest as _, Sha256};

use super::{
    Anchor, Conditions, Error, Hold, Id, Kind, Result, Source, Status, Trigger, WarningCode, Writer,
};
use crate::domain::text;

/// Equal for memories that say the same thing.
pub(crate) type Digest = [u8; 16];

/// The longest key, tag, speaker, thread, project, tenant or user.
const NAME_BYTES: usize = 512;

/// A title is a line in an index, not the memory.
pub(crate) const TITLE_BYTES: usize = 90;

/// A stored memory, at one version.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub struct Memory {
    /// Stays the same through every change.
    pub id: Id,
    /// The knowledge itself, as written.
    pub text: String,
    /// What it holds.
    pub kind: Kind,
    /// Names a fact that has one answer.
    pub key: Option<String>,
    /// Where the knowledge came from.
    pub source: Source,
    /// A short name for the briefing's index; without one, the start of the text is used.
    pub title: Option<String>,
    /// The reason behind it.
    pub why: Option<String>,
    /// When it applies.
    pub applies: Option<String>,
    /// What made it worth saving.
    pub trigger: Option<Trigger>,
    /// Labels to filter by.
    #[serde(default)]
    pub tags: Vec<String>,
    /// Values that must stay exact.
    #[serde(default)]
    pub fields: Map<String, Value>,
    /// Always briefed in full, and never archived by upkeep.
    #[serde(default)]
    pub pinned: bool,
    /// When it was said or happened.
    pub at: Timestamp,
    /// The speaker's offset from UTC at that time, in seconds.
    #[serde(default)]
    pub utc_offset: i32,
    /// No time was given, so `at` is the time of writing.
    #[serde(default)]
    pub undated: bool,
    /// The latest date on which it is known to have been said again.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub said_again: Option<Timestamp>,
    /// After this instant it is never recalled.
    pub expires: Option<Timestamp>,
    /// From when it was true, which is when it was said.
    #[serde(default)]
    pub valid_from: Timestamp,
    /// Until when it was true: when its successor was said, or when it expired. `None` while it is
    /// current.
    pub valid_until: Option<Timestamp>,
    /// The document that it was taken from.
    pub origin: Option<Origin>,
    /// The files, symbols and flags that it names, and its origin, as they were found on disk.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub anchors: Vec<Anchor>,
    /// The project that it belongs to; with none, it is seen from every project.
    pub project: Option<String>,
    /// Who said it.
    pub speaker: Option<String>,
    /// The conversation that it is a turn of.
    pub thread: Option<String>,
    /// The caller's own label, never interpreted.
    #[serde(rename = "ref")]
    pub reference: Option<String>,
    /// Where a file is, under `/memories`.
    pub path: Option<String>,
    /// The memory that this one will replace if it is approved.
    pub replaces: Option<Id>,
    /// The memory whose value took the place of this one's.
    pub superseded_by: Option<Id>,
    /// The memory that says the same, and that this one was merged into.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub duplicate_of: Option<Id>,
    /// For a summary, the episodes that it was made from. They are in the archive.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub condenses: Vec<Id>,
    /// Whether it is in use.
    pub status: Status,
    /// Why no agent may see it. Only approval clears this; rejection keeps it.
    pub hold: Option<Hold>,
    /// Why it was archived.
    pub archived_because: Option<String>,
    /// Who archived it; `None` if time did, by expiry or idleness.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub archived_by: Option<Writer>,
    /// Who wrote this version.
    pub writer: Writer,
    /// A person approved what an agent or untrusted content said.
    #[serde(default)]
    pub approved: bool,
    /// It comes from the tenant's shared space, not from the caller's own.
    #[serde(default)]
    pub shared: bool,
    /// It is the team's, and this is its file in the repository.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub team: Option<String>,
    /// Its place in this store's history of the memory, counted from 1.
    pub version: u32,
    /// Names this version in every store.
    #[serde(default = "Id::absent")]
    pub revision_id: Id,
    /// The revisions that it was made from.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub parents: Vec<Id>,
    /// When it was first stored.
    pub created: Timestamp,
    /// When it last changed.
    pub updated: Timestamp,
    /// When it was last recalled or repeated.
    pub last_used: Option<Timestamp>,
    /// The relative dates in the text, resolved against `at`.
    #[serde(default)]
    pub dates: Vec<DateSpan>,
    /// Reasons to read it with care. They are worked out on reading, and not stored.
    #[serde(default)]
    pub warnings: Vec<Warning>,
}

impl Memory {
    /// When it was said, in the speaker's zone.
    pub fn said(&self) -> ZonedDateTime {
        let offset = Offset::from_seconds(self.utc_offset).unwrap_or(Offset::UTC);
        self.at.to_zoned_datetime(TimeZone::fixed(offset))
    }

    /// The last day on which it holds, in the speaker's zone.
    pub fn expiry_day(&self) -> Option<Date> {
        Some(self.said().time_zone().to_datetime(self.expires?).date())
    }

    /// Its title, or else the beginning of its text.
    pub fn heading(&self) -> Cow<'_, str> {
        let first_line = || self.text.lines().map(str::trim).find(|line| !line.is_empty());
        let heading = self.title.as_deref().or(self.path.as_deref()).or_else(first_line);
        text::shorten(heading.or(self.key.as_deref()).unwrap_or_default(), TITLE_BYTES)
    }

    /// What the latest check of its anchors found wrong, if anything.
    pub(crate) fn staleness(&self) -> Option<Warning> {
        let problems: Vec<_> = self.anchors.iter().filter_map(Anchor::problem).collect();
        let message = problems.join(", and ");
        (!problems.is_empty()).then(|| Warning::new(WarningCode::Stale, message))
    }

    /// The memory that is more likely to be true, once it has been presented.
    pub(crate) fn outdated_by(&self) -> Option<Id> {
        self.warnings.iter().find_map(|warning| warning.other)
    }

    /// When it was said for the last time.
    pub(crate) fn last_said(&self) -> Timestamp {
        self.said_again.unwrap_or(self.at)
    }

    /// The key as it is compared.
    pub(crate) fn slot(&self) -> Option<String> {
        self.key.as_deref().map(text::normalise_key)
    }

    /// What makes two memories exact duplicates. Episodes are events, so for them the stated
    /// time, the speaker and the thread count too; a file is told apart by its path, and a record by
    /// its key or else its id.
    pub(crate) fn digest(&self) -> Digest {
        let mut hash = Sha256::new();
        match &self.path {
            Some(path) => hash.update(format!("\0path {path}")),
            None => hash.update(text::normalise(&self.text)),
        }
        if self.kind == Kind::Record {
            hash.update(format!("\0record {}", self.slot().unwrap_or(self.id.to_string())));
        }
        if matches!(self.kind, Kind::Episode | Kind::Summary) {
            let at = (!self.undated).then(|| self.at.to_string());
            for (name, part) in [("at", &at), ("speaker", &self.speaker), ("thread", &self.thread)]
            {
                if let Some(part) = part {
                    hash.update(format!("\0{name} {part}"));
                }
            }
        }
        let hash = hash.finalize();
        std::array::from_fn(|place| hash[place])
    }

    pub(crate) fn is_expired(&self, now: Timestamp) -> bool {
        self.expires.is_some_and(|expires| expires < now)
    }

    /// Whether it was said in `thread` and meets `conditions`, as far as those are given.
    pub(crate) fn matches(&self, thread: &Option<String>, conditions: &Option<Conditions>) -> bool {
        thread.as_ref().is_none_or(|thread| self.thread.as_deref() == Some(thread.trim()))
            && conditions.as_ref().is_none_or(|conditions| conditions.hold_for(self))
    }

    /// Whether it is a record that a person's program wrote, and so must get back whatever it says.
    pub(crate) fn is_programs_own(&self) -> bool {
        self.kind == Kind::Record && self.writer == Writer::Person && !self.pinned
    }

    /// Whether it is a rule or pinned, and so is always in force.
    pub(crate) fn is_standing(&self) -> bool {
        self.kind == Kind::Rule || self.pinned
    }
}

/// The document that a memory was taken from.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub struct Origin {
    /// A path in the project, or a URL.
    pub uri: String,
    /// The document's revision when it was read.
    pub revision: Option<String>,
}

impl Origin {
    /// The document at `uri`, as of `revision` if that is known.
    pub fn new(uri: impl Into<String>, revision: Option<String>) -> Self {
        Self { uri: uri.into(), revision }
    }
}

/// The days that a phrase such as "next week" stood for.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub struct DateSpan {
    /// The words, as written.
    pub phrase: String,
    /// The first day.
    pub from: Date,
    /// The last day, inclusive.
    pub to: Date,
}

impl fmt::Display for DateSpan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} = {}", self.phrase, self.from)?;
        if self.to == self.from { Ok(()) } else { write!(f, " to {}", self.to) }
    }
}

/// A reason to read a memory with care.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub struct Warning {
    /// The kind of reason.
    pub code: WarningCode,
    /// What happened, for a reader.
    pub message: String,
    /// For `outdated`, the memory that is more likely to be true.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub other: Option<Id>,
}

impl Warning {
    pub(crate) fn new(code: WarningCode, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), other: None }
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.code, self.message)
    }
}

/// Checks a name that is compared and indexed, such as a key, a project or a tenant.
pub(crate) fn check_name(what: &str, name: &str) -> Result<()> {
    if name.len() > NAME_BYTES {
        let size = name.len();
        return Err(Error::too_large(format!(
            "the {what} is {size} bytes and the limit is {NAME_BYTES}; shorten it"
        )));
    }
    if name.trim().is_empty() || name.contains(char::is_control) {
        return Err(Error::invalid(format!("the {what} must be one line of text, and not blank")));
    }
    Ok(())
}
