//! What a caller asks of recall.

use serde::{Deserialize, Serialize};

use crate::domain::{Conditions, Kind, Moment};

/// A search. Only the text is needed; any text is a valid query.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(default)]
#[non_exhaustive]
pub struct Query {
    /// A question, a request or some words. A period that it names, such as "in March", is preferred,
    /// and brings what was true then.
    #[serde(rename = "query")]
    pub text: String,
    /// At most this many hits. The default is five, or twenty if the query asks for everything on a subject.
    pub limit: Option<usize>,
    /// Pass over this many hits, to get the next page.
    pub offset: usize,
    /// Only this kind.
    pub kind: Option<Kind>,
    /// Only memories with all of these tags.
    pub tags: Vec<String>,
    /// Only what was said in this conversation.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub thread: Option<String>,
    /// Only memories whose `fields` meet these.
    #[serde(rename = "where", skip_serializing_if = "Option::is_none")]
    pub conditions: Option<Conditions>,
    /// Only what was said or happened at or after this time.
    pub since: Option<Moment>,
    /// Only what was said or happened at or before this time.
    pub until: Option<Moment>,
    /// Answer with what was true at this time.
    pub as_of: Option<Moment>,
    /// Look in every project, not only the current one.
    pub all_projects: bool,
    /// Search the archive too.
    pub archived: bool,
    /// Give each hit the signals that made its score.
    pub explain: bool,
    /// Let the language model reword the query and choose among more candidates.
    pub deep: bool,
    /// Do not count the hits as used.
    pub peek: bool,
    /// Apply the higher threshold, for memories that nobody asked for.
    pub strict: bool,
    /// Apply no threshold: return the nearest, however unrelated they are.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub nearest: bool,
}

impl Query {
    /// A search for `text` with the default options.
    pub fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }
}
