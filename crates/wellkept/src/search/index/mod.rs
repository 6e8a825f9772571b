//! The search index: what is stored for each memory so that it can be found, and how that is kept true.
//!
//! A memory's [`Card`] is written in the same transaction as the memory, so word search is never
//! behind. Vectors follow in a second transaction, because encoding is slow and may fail. A small space's
//! cards are simply scanned. A large one's are also built into the segments of an inverted index.

mod block;
mod bytes;
mod cache;
mod card;
mod class;
mod embed;
mod open_items;
mod parts;
mod passages;
mod reading;
mod segment;
mod vectors;
mod view;
mod writing;

pub use self::embed::{Progress, Reindexed};
pub(crate) use self::{
    block::{Cards, Line, Row, Table},
    cache::CardCache,
    card::{Card, Day, Facts, Passage, TextHash, day, tag_hash},
    class::Class,
    embed::{NO_MODEL, READABLE, unavailable},
    open_items::OpenItems,
    parts::parts,
    segment::{Label, Page, Posting, RowId, Selected, Tally, probe, retrying},
    vectors::{LookupTable, QueryVector, Signs, quantise},
    view::View,
    writing::{erase, is_searchable, put},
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
    /// A space with more passages than this gets segments.
    pub(crate) index_above: usize,
}

impl<'a> Index<'a> {
    /// The index with every change that has been committed. Use it inside [`retrying`].
    pub(crate) fn view(&self) -> Result<View<'a>> {
        self.cache.view(self.store)
    }

    /// Whether this process holds any of it.
    pub(crate) fn is_cached(&self) -> bool {
        self.cache.has(self.store.id)
    }

    /// As [`Self::view`], with the words that each revised claim had at `time`. Earlier versions are not
    /// encoded, so they borrow the vector of the current one, which is on the same subject.
    pub(crate) fn view_at(&self, time: Timestamp) -> Result<View<'a>> {
        let mut view = self.view()?;
        let mut revised = view.cards(self.store.read(|tx| tx.versioned_by(time))?)?;
        revised.retain(|card| card.facts.kind.is_claim() && card.facts.at > time);
        self.store.read(|tx| {
            for current in revised {
                let seq = current.seq;
                let Some(then) = tx.versions_by(seq, time, 1)?.pop().filter(is_searchable) else {
                    continue;
                };
                let vector = |_| Some(current.passages().next()?.vector);
                let mut card = Card::new(seq, &then, &parts(&then), current.model, vector);
                let Facts { archived, superseded, project, .. } = current.facts;
                card.facts = Facts { archived, superseded, project, ..card.facts };
                view.contents.set(seq, Some(card));
            }
            Ok(view)
        })
    }
}
