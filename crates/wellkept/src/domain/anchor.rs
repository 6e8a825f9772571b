//! Anchors: what a memory takes to exist outside the store.

use serde::{Deserialize, Serialize};

use super::named_enum;

/// A memory that names more than this is a listing, and would go stale with every change.
pub(crate) const MOST_ANCHORS: usize = 16;

named_enum! {
    /// What an [`Anchor`] holds on to.
    pub enum AnchorKind {
        /// A file or folder that the text names.
        File = "file",
        /// An identifier that the text names.
        Symbol = "symbol",
        /// A command-line flag that the text names.
        Flag = "flag",
        /// The content of the local file that is the memory's origin.
        Origin = "origin",
        /// The revision of the memory's origin, once a caller has reported another.
        Revision = "revision",
    }
}

/// Something that existed when a memory was written. If it goes or changes, the memory is stale.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub struct Anchor {
    /// What it is.
    pub kind: AnchorKind,
    /// The path, identifier, flag or URI.
    pub name: String,
    /// The file in which it was last seen, which is where a check looks first.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub seen_in: Option<String>,
    /// For an origin, its content hash or revision when it was read.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub revision: Option<String>,
    /// The project in whose files it was seen, if that is not the memory's own.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub checkout: Option<String>,
    /// The latest check found it gone.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub lost: bool,
    /// The other hash or revision that the latest check found.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub changed_to: Option<String>,
    /// For a file that is gone, the path to which git says that it was renamed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub renamed_to: Option<String>,
}

impl Anchor {
    pub(crate) fn new(kind: AnchorKind, name: impl Into<String>) -> Self {
        let (seen_in, revision, checkout, changed_to, renamed_to) = Default::default();
        Self {
            kind,
            name: name.into(),
            seen_in,
            revision,
            checkout,
            lost: false,
            changed_to,
            renamed_to,
        }
    }

    /// Whether both hold on to the same thing, whatever state they found it in.
    pub(crate) fn is(&self, other: &Self) -> bool {
        (self.kind, &self.name) == (other.kind, &other.name)
    }

    /// Whether it follows the memory's origin, and not something that the text names.
    pub(crate) fn follows_origin(&self) -> bool {
        matches!(self.kind, AnchorKind::Origin | AnchorKind::Revision)
    }

    /// What the latest check found wrong, for a reader.
    pub(crate) fn problem(&self) -> Option<String> {
        let Self { kind, name, .. } = self;
        if let Some(path) = &self.renamed_to {
            return Some(format!("{name} was renamed to {path}"));
        }
        match (kind, self.lost, &self.changed_to) {
            (_, false, None) => None,
            (AnchorKind::File, ..) => Some(format!("{name} no longer exists")),
            (AnchorKind::Symbol | AnchorKind::Flag, ..) => {
                Some(format!("`{name}` is no longer in the project"))
            }
            (AnchorKind::Origin | AnchorKind::Revision, _, None) => {
                Some(format!("its origin {name} no longer exists"))
            }
            // An agent may report a revision, so one that could be words is not repeated.
            (AnchorKind::Revision, _, Some(current)) if is_number_or_hash(current) => {
                Some(format!("its origin {name} is now at revision {current}"))
            }
            (AnchorKind::Origin | AnchorKind::Revision, _, Some(_)) => {
                Some(format!("its origin {name} has changed"))
            }
        }
    }
}

/// Whether a revision is like `7`, `v2.1`, `2026-03-04` or a commit.
fn is_number_or_hash(revision: &str) -> bool {
    let digits = revision.trim_start_matches(['v', 'r']);
    revision.len() <= 40 && digits.chars().all(|c| c.is_ascii_hexdigit() || ".-:".contains(c))
}
