//! A memory as a caller offers it, before the gate.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{Anchor, Kind, Moment, Origin, Source, Trigger};

/// Something to remember. Only `text` is required; the fields mean what they do on a
/// [`Memory`](crate::Memory).
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub struct Draft {
    /// The knowledge itself.
    pub text: String,
    /// Defaults to the kind of the memory that it replaces, else to a fact.
    pub kind: Option<Kind>,
    /// Names a fact that has one answer: a later value under the same key replaces this one.
    pub key: Option<String>,
    /// Defaults to `user` from a person, `inferred` from an agent and `tool` in an import.
    pub source: Option<Source>,
    /// A short name for the briefing's index.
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
    /// Always brief it in full, and never archive it.
    #[serde(default, alias = "pin")]
    pub pinned: bool,
    /// When it was said or happened; defaults to now.
    pub at: Option<Moment>,
    /// When it stops being true. A bare date lasts through that day.
    pub expires: Option<Moment>,
    /// The document that it was taken from.
    pub origin: Option<Origin>,
    /// For a remote client to set, with [`Workspace::note`](crate::Workspace::note). A space that
    /// has the project's files notes its own.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub anchors: Vec<Anchor>,
    /// Defaults to the current project.
    pub project: Option<String>,
    /// Who said it.
    pub speaker: Option<String>,
    /// The conversation that it is a turn of.
    pub thread: Option<String>,
    /// The caller's own label, never interpreted.
    #[serde(rename = "ref")]
    pub reference: Option<String>,
    /// The id of the memory that this corrects.
    pub replaces: Option<String>,
}

impl Draft {
    /// A draft with this text and nothing else.
    pub fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }
}
