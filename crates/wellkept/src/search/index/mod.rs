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
use crate::{
    domain::{Result, model::Encoder},
    store::SpaceStore,
};

/// The index of one space.
#[derive(Clone, Copy)]
pub(crate) struct Index<'a> {
    pub(crate) store: SpaceStore<'a>,
    pub(crate) encoder: Option<&'a dyn Encoder>,
    pub(crate) cache: &'a CardCache,
}

impl Index<'_> {
    /// The space's cards, with every change that has been committed.
    pub(crate) fn cards(&self) -> Result<Cards> {
        self.cache.cards(self.store)
    }
}
