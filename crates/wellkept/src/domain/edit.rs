//! A change to some fields of a memory.

use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Map, Value};

use super::{Kind, Moment, Origin, Source};

/// The fields to change; the rest stay. An empty string clears an optional text.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Edit {
    /// New text. It counts as said now, by the editor, unless `at` or `source` say otherwise.
    pub text: Option<String>,
    /// A new kind.
    pub kind: Option<Kind>,
    /// A new key.
    pub key: Option<String>,
    /// A new source.
    pub source: Option<Source>,
    /// A new title.
    pub title: Option<String>,
    /// A new reason.
    pub why: Option<String>,
    /// A new condition.
    pub applies: Option<String>,
    /// The whole new list of tags.
    pub tags: Option<Vec<String>>,
    /// The whole new set of exact values.
    pub fields: Option<Map<String, Value>>,
    /// Pin or unpin.
    pub pinned: Option<bool>,
    /// When it was really said.
    pub at: Option<Moment>,
    /// A new expiry, or with `Some(None)` (in JSON, `null`) none.
    #[serde(deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    pub expires: Option<Option<Moment>>,
    /// A new origin, or with `Some(None)` (in JSON, `null`) none.
    #[serde(deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    pub origin: Option<Option<Origin>>,
    /// The project to move it to.
    pub project: Option<String>,
    /// Refuse unless the memory is still at this version.
    pub if_version: Option<u32>,
}

/// Tells a `null` from an absent field.
fn present<'de, T: Deserialize<'de>, D: Deserializer<'de>>(from: D) -> Result<Option<T>, D::Error> {
    T::deserialize(from).map(Some)
}
