//! The search index: what is stored for each memory so that it can be found, and how that is kept true.
//!
//! A memory's [`Card`] is written in the same transaction as the memory, so word search is never
//! behind. Vectors follow in a second transaction, because encoding is slow and may fail. There is
//! no inverted index: scanning a space's cards is quicker than building one in each fresh process.

mod block;
mod cache;
mod card;
mod embed;
mod parts;
mod passages;

mod vectors;
mod writing;

pub use self::embed::{Progress, Reindexed};
pub(crate) use self::{
    block::{Cards, Line, Row},
    cache::CardCache,
    card::{Card, Day, Facts, Passage, TextHash, day, tag_hash},
    embed::{NO_MODEL, READABLE, unavailable},
    parts::parts,
    vectors::{LookupTable, QueryVector, Signs, quantise},
    writing::{is_searchable, put, remove},
};
use jiff::Timestamp;

use crate::{
    domain::{
        Clock, Result,
        model::{Classifier, Encoder},
    },
    store::SpaceStore,
};

/// The index of one space.
#[derive(Clone, Copy)]
pub(crate) struct Index<'a> {
    pub(crate) store: SpaceStore<'a>,
    pub(crate) encoder: Option<&'a dyn Encoder>,
    /// Notes what seems to steer an agent, as it is encoded.
    pub(crate) classifier: Option<&'a dyn Classifier>,
    pub(crate) cache: &'a CardCache,
    pub(crate) clock: &'a Clock,
}

impl Index<'_> {
    /// The space's cards, with every change that has been committed.
    pub(crate) fn cards(&self) -> Result<Cards> {
        self.cache.cards(self.store)
    }

    /// The same, with the words that each revised claim had at `time`. Earlier versions are not
    /// encoded, so they borrow the vector of the current one, which is on the same subject.
    pub(crate) fn cards_at(&self, time: Timestamp) -> Result<Cards> {
        let mut cards = self.cards()?;
        self.store.read(|tx| {
            for seq in tx.versioned_by(time)? {
                let is_later = |card: &&Card| card.facts.kind.is_claim() && card.facts.at > time;
                let Some(current) = cards.get(seq).filter(is_later) else { continue };
                let Some(then) = tx.versions_by(seq, time, 1)?.pop().filter(is_searchable) else {
                    continue;
                };
                let vector = |_| Some(current.passages().next()?.vector);
                let mut card = Card::new(seq, &then, &parts(&then), current.model, vector);
                let Facts { archived, superseded, project, .. } = current.facts;
                card.facts = Facts { archived, superseded, project, ..card.facts };
                cards.set(seq, Some(card));
            }
            Ok(cards)
        })
    }
}
