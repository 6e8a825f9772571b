//! How one memory relates to another.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use super::{Id, Memory, named_enum};

named_enum! {
    /// What the source of a [`Link`] does to its target.
    pub(crate) enum LinkKind {
        /// It is the later value of the target.
        Supersedes = "supersedes",
        /// It said the same, and was merged into the target.
        Duplicates = "duplicates",
        /// Some version of it was made from the target.
        Summarises = "summarises",
        /// It is another value for the target, which awaits review or was turned down.
        Disputes = "disputes",
        /// It is the later word on the target's subject, and comes first where a search finds both.
        /// No field states this, so an export does not have it.
        Follows = "follows",
        /// It is a conversation's episode, and some version of it has the target's words. No field
        /// states this either.
        Quotes = "quotes",
    }
}

/// A relation between two memories. It names them by id, so either may be in another store or gone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Link {
    pub(crate) source: Id,
    pub(crate) kind: LinkKind,
    pub(crate) target: Id,
}

impl Memory {
    /// The links that its fields state. They travel with it, and the store indexes them.
    pub(crate) fn links(&self) -> HashSet<Link> {
        let to = |kind, target| Link { source: self.id, kind, target };
        let from = |kind, source| Link { source, kind, target: self.id };
        (self.condenses.iter().map(|episode| to(LinkKind::Summarises, *episode)))
            .chain(self.replaces.map(|target| to(LinkKind::Disputes, target)))
            .chain(self.duplicate_of.map(|target| to(LinkKind::Duplicates, target)))
            .chain(self.superseded_by.map(|source| from(LinkKind::Supersedes, source)))
            .collect()
    }
}
