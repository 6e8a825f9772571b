//! What recall answers.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{
    domain::{Id, Memory},
    language::{render, text},
    search::ranking::Signal,
};

/// Enough of an earlier value to recognise it by.
const EARLIER_BYTES: usize = 600;

/// How many superseded memories an entry quotes.
const EARLIER_QUOTED: usize = 2;

/// The result of [`Space::recall`](crate::Space::recall).
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub struct Recalled {
    /// The best first. Empty if nothing is related.
    pub hits: Vec<Hit>,
    /// At least this many more are clearly related. `offset` gets them.
    #[serde(default)]
    pub more_matches: usize,
    /// How many archived memories would be among the hits if the archive were searched.
    pub archived_matches: usize,
    /// How many memories that have the query's words wait for a person, and so are not given.
    #[serde(default)]
    pub waiting_matches: usize,
    /// What is degraded, such as search by meaning.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
}

/// A memory that a search found.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub struct Hit {
    /// The memory. Of a file, `text` is only the passage that matched.
    #[serde(flatten)]
    pub memory: Memory,
    /// Between 0 and 1; higher is more relevant.
    pub score: f64,
    /// The part of a long text that matched.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub passage: Option<String>,
    /// The first and last line of a file's passage, counted from 1.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lines: Option<[usize; 2]>,
    /// What made the score, the largest part first, if the query asked.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub explain: Vec<Contribution>,
    /// Up to ten values that this one took the place of, the latest first.
    #[serde(default)]
    pub earlier: Vec<Earlier>,
}

/// A value that is no longer true.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub struct Earlier {
    /// What it said; of a long text, the beginning.
    pub text: String,
    /// When it was said.
    pub from: Timestamp,
    /// When its successor was said.
    pub until: Timestamp,
    /// Its memory. Of an earlier version, that is the hit's own.
    pub id: Id,
}

impl Earlier {
    pub(super) fn of(memory: &Memory) -> Option<Self> {
        let text = text::shorten(&memory.text, EARLIER_BYTES).into_owned();
        Some(Self { text, from: memory.valid_from, until: memory.valid_until?, id: memory.id })
    }
}

/// One signal's part in a score.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub struct Contribution {
    /// What was measured.
    pub signal: Signal,
    /// The measurement.
    pub value: f64,
    /// The measurement times the signal's weight. The score rises with the sum of these.
    pub points: f64,
}

impl Hit {
    pub(crate) fn new(memory: Memory, score: f64) -> Self {
        let (passage, lines, explain, earlier) = Default::default();
        Self { memory, score, passage, lines, explain, earlier }
    }

    /// The hit as one entry for a language model: of a long memory, the passage that matched. It ends
    /// with the memories that it superseded last, since the judge may have been wrong.
    pub fn to_entry(&self) -> String {
        let superseded = self.earlier.iter().filter(|earlier| earlier.id != self.memory.id);
        let quote = |Earlier { text, until, id, .. }: &Earlier| {
            let day = self.memory.said().time_zone().to_datetime(*until).date();
            format!(
                "\n  {}",
                render::item(&format!("{id} earlier; ended {day}"), text).replace('\n', "\n  ")
            )
        };
        self.to_plain_entry() + &superseded.take(EARLIER_QUOTED).map(quote).collect::<String>()
    }

    /// As [`Self::to_entry`], with nothing that is no longer true.
    pub(crate) fn to_plain_entry(&self) -> String {
        let place = match (self.lines, &self.passage) {
            (Some([first, last]), _) => format!("; lines {first}-{last}"),
            (None, Some(_)) => "; a passage: read the id for the rest".into(),
            (None, None) => String::new(),
        };
        let shown = self.passage.as_ref().unwrap_or(&self.memory.text);
        render::item(&(render::label(&self.memory) + &place), &render::body(&self.memory, shown))
    }
}
