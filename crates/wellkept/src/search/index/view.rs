//! A space's index at one moment: its segments, and the loose cards that no segment stands for.

use std::{
    collections::{BTreeSet, HashMap},
    ops::Deref,
    sync::{Arc, OnceLock},
};

use parking_lot::Mutex;

use super::{
    Card, Cards, Class, OpenItems, Signs, TextHash, reading,
    segment::{self, Page, Segment, Selected},
};
use crate::{
    domain::Result,
    store::{Seq, SpaceStore, Wanted},
};

/// What a process holds of a space's index. A clone shares nearly all of it, so a search holds no lock.
#[derive(Clone, Default)]
pub(crate) struct Contents {
    /// The cards that are in no segment, or have changed since theirs was built.
    pub(crate) loose: Cards,
    /// Their [`Card::size`]s together.
    pub(super) loose_size: usize,
    pub(super) loose_bytes: usize,
    /// In the order of their ranges.
    pub(super) segments: Vec<Arc<Segment>>,
    /// The rows that segments still have, and that no longer count.
    stale: Arc<BTreeSet<Seq>>,
    pub(super) fetched: Arc<Mutex<Fetched>>,
    /// Read by the first recall after a change.
    pub(super) open_items: Arc<OnceLock<Arc<OpenItems>>>,
}

/// What searches have read of single memories.
#[derive(Default)]
pub(super) struct Fetched {
    cards: HashMap<Seq, Arc<Card>>,
    tokens: HashMap<Seq, Vec<(TextHash, Signs)>>,
    pub(super) bytes: usize,
}

impl Fetched {
    pub(super) fn forget(&mut self, seq: Seq) {
        self.cards.remove(&seq);
        self.tokens.remove(&seq);
    }
}

impl Contents {
    /// Puts a card in the place of whatever stood for its memory, or with `None` takes that out.
    pub(super) fn set(&mut self, seq: Seq, card: Option<Card>) {
        if self.is_in_segment(seq) {
            Arc::make_mut(&mut self.stale).insert(seq);
        }
        if let Some(new) = &card {
            self.loose_size += new.size();
            self.loose_bytes += new.bytes();
        }
        if let Some(old) = self.loose.set(seq, card) {
            self.loose_size -= old.size();
            self.loose_bytes -= old.bytes();
        }
    }

    /// Whether a segment stands for this memory.
    fn is_in_segment(&self, seq: Seq) -> bool {
        let place = self.segments.partition_point(|segment| *segment.seqs.end() < seq);
        self.segments.get(place).is_some_and(|segment| segment.seqs.contains(&seq))
            && !self.stale.contains(&seq)
    }

    /// Whether any row is of such a class, or lately was.
    pub(crate) fn may_have(&self, wanted: impl Fn(&Class) -> bool) -> bool {
        self.segments.iter().flat_map(|segment| &segment.classes).any(&wanted)
            || self.loose.lines().any(|line| wanted(&line.row.class))
    }
}

/// The contents, and the store from which the rest is read as it is needed.
pub(crate) struct View<'a> {
    pub(super) store: SpaceStore<'a>,
    pub(super) contents: Contents,
}

impl Deref for View<'_> {
    type Target = Contents;

    fn deref(&self) -> &Contents {
        &self.contents
    }
}

impl View<'_> {
    /// The rows of the `wanted` classes, for each segment that has any.
    pub(crate) fn select(&self, wanted: impl Fn(&Class) -> bool) -> Result<Vec<Selected<'_>>> {
        let segments = self.segments.iter().filter(|segment| segment.classes.iter().any(&wanted));
        self.load(segments.clone().map(|segment| (&**segment, Page::ROWS)))?;
        let select = |segment| {
            let mut selected = Selected::new(segment, &wanted);
            self.stale.range(segment.seqs.clone()).for_each(|seq| selected.remove_memory(*seq));
            selected
        };
        Ok(segments.map(Arc::as_ref).map(select).collect())
    }

    pub(crate) fn open_items(&self) -> Result<Arc<OpenItems>> {
        if let Some(known) = self.contents.open_items.get() {
            return Ok(known.clone());
        }
        let read = self.store.read(OpenItems::read)?;
        Ok(self.contents.open_items.get_or_init(|| read.into()).clone())
    }

    /// Reads those of these pages that this process does not have. See [`segment::retrying`].
    pub(crate) fn load<'s>(&self, pages: impl Iterator<Item = (&'s Segment, Page)>) -> Result<()> {
        segment::load(self.store, pages)
    }

    /// Reads the same pages of several segments.
    pub(crate) fn load_each(&self, selected: &[Selected<'_>], pages: &[Page]) -> Result<()> {
        self.load(selected.iter().flat_map(|one| pages.iter().map(|page| (one.segment, *page))))
    }

    pub(crate) fn card(&self, seq: Seq) -> Result<Option<Arc<Card>>> {
        Ok(self.cards([seq])?.pop())
    }

    /// The cards of these memories, each once and in the order of their arrival.
    pub(crate) fn cards(&self, seqs: impl IntoIterator<Item = Seq>) -> Result<Vec<Arc<Card>>> {
        self.gather(seqs, |card| {
            let mut fetched = self.fetched.lock();
            fetched.bytes += card.bytes();
            fetched.cards.insert(card.seq, card.clone());
        })
    }

    /// The same, without keeping those that have to be read.
    pub(crate) fn cards_in_passing(
        &self,
        seqs: impl IntoIterator<Item = Seq>,
    ) -> Result<Vec<Arc<Card>>> {
        self.gather(seqs, |_| {})
    }

    fn gather(
        &self,
        seqs: impl IntoIterator<Item = Seq>,
        on_read: impl Fn(&Arc<Card>),
    ) -> Result<Vec<Arc<Card>>> {
        let mut seqs = Vec::from_iter(seqs);
        seqs.sort_unstable();
        seqs.dedup();
        let (mut cards, fetched) = (Vec::with_capacity(seqs.len()), self.fetched.lock());
        seqs.retain(|&seq| {
            let is_indexed = self.is_in_segment(seq);
            let known = if is_indexed { fetched.cards.get(&seq) } else { self.loose.get(seq) };
            cards.extend(known.cloned());
            is_indexed && known.is_none()
        });
        drop(fetched);
        self.read(&seqs, |card| on_read(cards.push_mut(Arc::new(card))))?;
        cards.sort_unstable_by_key(|card| card.seq);
        Ok(cards)
    }

    /// Shows `visit` every card with a row of a `wanted` class, without keeping them.
    pub(crate) fn each_card(
        &self,
        wanted: impl Fn(&Class) -> bool,
        mut visit: impl FnMut(&Card),
    ) -> Result<()> {
        let selected = self.select(&wanted)?;
        let mut seqs: Vec<_> = selected.iter().flat_map(Selected::seqs).collect();
        seqs.dedup();
        self.read(&seqs, |card| visit(&card))?;
        let mut last = None;
        for line in self.loose.lines().filter(|line| wanted(&line.row.class)) {
            if last.replace(line.row.card.seq) != Some(line.row.card.seq) {
                visit(&line.row.card);
            }
        }
        Ok(())
    }

    /// Shows `visit` the cards of these memories as they are stored now.
    pub(crate) fn read(&self, seqs: &[Seq], mut visit: impl FnMut(Card)) -> Result<()> {
        if seqs.is_empty() {
            return Ok(());
        }
        let visit = |_, card: Option<Card>| card.into_iter().for_each(&mut visit);
        self.store.read(|tx| reading::each_card(tx, Wanted::Listed(seqs), visit))
    }

    /// The token vectors of some passages, each named by its memory and its digest.
    pub(crate) fn tokens(&self, passages: &[(Seq, TextHash)]) -> Result<HashMap<TextHash, Signs>> {
        let (mut tokens, mut missing) = (HashMap::with_capacity(passages.len()), Vec::new());
        let fetched = self.fetched.lock();
        for &(seq, digest) in passages {
            match fetched.tokens.get(&seq).into_iter().flatten().find(|(own, _)| *own == digest) {
                Some((_, signs)) => _ = tokens.insert(digest, signs.clone()),
                None => missing.push((seq, digest)),
            }
        }
        drop(fetched);
        if !missing.is_empty() {
            let keep = |(seq, digest), bytes: &[u8]| {
                let (signs, mut fetched) = (Signs::from_bytes(bytes), self.fetched.lock());
                fetched.bytes += bytes.len() + size_of::<Card>();
                fetched.tokens.entry(seq).or_default().push((digest, signs.clone()));
                tokens.insert(digest, signs);
            };
            self.store.read(|tx| tx.each_vectors(&missing, keep))?;
        }
        Ok(tokens)
    }
}
