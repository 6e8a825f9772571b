//! What a caller asks of recall, and what it answers.

use serde::{Deserialize, Serialize};

use super::Signal;
use crate::domain::{Kind, Memory, Moment};

/// A search. Only the text is needed; any text is a valid query.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(default)]
#[non_exhaustive]
pub struct Query {
    /// A question, a request or some words. A period that it names, such as "in March", is preferred.
    #[serde(rename = "query")]
    pub text: String,
    /// At most this many hits; five by default.
    pub limit: Option<usize>,
    /// Only this kind.
    pub kind: Option<Kind>,
    /// Only memories with all of these tags.
    pub tags: Vec<String>,
    /// Only what was said or happened at or after this time.
    pub since: Option<Moment>,
    /// Only what was said or happened at or before this time.
    pub until: Option<Moment>,
    /// Search the archive too.
    pub archived: bool,
    /// Give each hit the signals that made its score.
    pub explain: bool,
    /// Let the language model reword the query and choose among more candidates.
    pub deep: bool,
    /// Do not count the hits as used.
    pub peek: bool,
    /// Apply the higher bar, for memories that nobody asked for.
    pub strict: bool,
}

impl Query {
    /// A search for `text` with the default options.
    pub fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }
}

/// The result of [`Space::recall`](crate::Space::recall).
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub struct Recalled {
    /// The best first. Empty if nothing is related.
    pub hits: Vec<Hit>,
    /// How many archived memories would be among the hits if the archive were searched.
    pub archived_matches: usize,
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
