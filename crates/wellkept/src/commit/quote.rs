//! An episode's quotation of a decision, which goes when the decision does.

use super::{Change, Commit};
use crate::{
    domain::{Id, Link, LinkKind, Memory, Result},
    policy::{
        authority::{Act, Verdict},
        recap,
    },
    store::{ReplicaKey, Topic},
};

/// Notes that an episode quotes a decision.
pub(crate) struct Quote {
    pub(crate) episode: Id,
    pub(crate) decision: Id,
}

impl Change for Quote {
    type Applied = ();

    fn act(&self) -> Act<'_> {
        Act::Annotate
    }

    fn apply(self, _: Verdict, commit: &mut Commit<'_>) -> Result<()> {
        let (source, target) = (self.episode, self.decision);
        commit.tx.put_link(Link { source, kind: LinkKind::Quotes, target })?;
        commit.tx.track(&ReplicaKey::of(Topic::Entry, source))
    }
}

impl Commit<'_> {
    /// Takes what `decision` said out of the episodes that quote it. Their history still has it, so
    /// the links stay for an erasure to follow.
    pub(super) fn unquote(&mut self, decision: &Memory) -> Result<()> {
        let links = self.tx.links_to(decision.id)?.into_iter();
        for link in links.filter(|link| link.kind == LinkKind::Quotes) {
            let Some(episode) = self.tx.memory_by_id(link.source)? else { continue };
            let text = recap::unquoted(&episode.memory.text, &decision.text);
            if text != episode.memory.text && !text.is_empty() {
                self.revise(&episode, Memory { text, ..episode.memory.clone() })?;
            }
        }
        Ok(())
    }
}
