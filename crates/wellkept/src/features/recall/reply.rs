//! What recall answers.

use serde::{Deserialize, Serialize};

use crate::{domain::Memory, language::render, search::ranking::Signal};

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

impl Hit {
    /// The hit as one entry for a language model: of a long memory, the passage that matched.
    pub fn to_entry(&self) -> String {
        let place = match (self.lines, &self.passage) {
            (Some([first, last]), _) => format!("; lines {first}-{last}"),
            (None, Some(_)) => "; a passage: read the id for the rest".into(),
            (None, None) => String::new(),
        };
        let shown = self.passage.as_ref().unwrap_or(&self.memory.text);
        render::item(&(render::label(&self.memory) + &place), &render::body(&self.memory, shown))
    }
}
