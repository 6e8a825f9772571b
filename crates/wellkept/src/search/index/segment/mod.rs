//! Segments: the index of a large space, which is searched without being loaded.
//!
//! A segment is made from a range of cards and never changes. It has postings for their words, and
//! their vectors' sketches in cells of near neighbours, all on pages that are read as a search needs
//! them. A card that changes is scanned with the newest ones, until `plan` has its segment built again.

mod build;
mod cells;
mod layout;
mod plan;
mod selected;
#[cfg(test)]
mod tests;
mod upkeep;

use std::{
    collections::HashMap,
    error::Error as _,
    ops::{Deref, RangeInclusive},
    sync::{
        Arc, OnceLock,
        atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed},
    },
};

use zerocopy::{FromBytes, Immutable, little_endian::U32};

use self::layout::{Header, TermRecord};
pub(super) use self::plan::gaps;
pub(crate) use self::{
    cells::probe,
    layout::{Label, Page, Posting, RowId, Tally},
    selected::Selected,
};
use crate::{
    domain::{Error, Result},
    language::tokeniser::Term,
    store::{SegmentInfo, Seq, SpaceStore, Tx},
};

pub(crate) struct Segment {
    pub(super) id: i64,
    pub(super) seqs: RangeInclusive<Seq>,
    header: Header,
    /// Those that have been read.
    pages: Box<[OnceLock<Box<[u8]>>]>,
    bytes: AtomicUsize,
    is_lost: AtomicBool,
}

impl Deref for Segment {
    type Target = Header;

    fn deref(&self) -> &Header {
        &self.header
    }
}

impl Segment {
    fn new(id: i64, seqs: RangeInclusive<Seq>, header: Header) -> Self {
        let pages: Box<[_]> = (0..header.pages()).map(|_| OnceLock::new()).collect();
        let bytes = size_of_val(&*pages).into();
        Self { id, seqs, header, pages, bytes, is_lost: false.into() }
    }

    /// The same with none of its pages.
    pub(super) fn unloaded(&self) -> Self {
        Self::new(self.id, self.seqs.clone(), self.header.clone())
    }

    /// What it occupies in memory.
    pub(super) fn bytes(&self) -> usize {
        self.bytes.load(Relaxed)
    }

    /// Whether a page could not be read: it is damaged, or the segment has been replaced.
    pub(super) fn is_lost(&self) -> bool {
        self.is_lost.load(Relaxed)
    }

    fn page(&self, page: Page) -> &[u8] {
        self.pages[page.0].get().expect("a page is loaded before it is used")
    }

    fn records<T: FromBytes + Immutable>(&self, page: Page) -> &[T] {
        <[T]>::ref_from_bytes(self.page(page)).unwrap_or_default()
    }

    /// The pages that [`Self::postings`] needs for these terms.
    pub(crate) fn pages_of(
        &self,
        terms: impl IntoIterator<Item = Term>,
    ) -> impl Iterator<Item = (&Self, Page)> {
        terms.into_iter().filter_map(move |term| Some((self, self.page_of(term)?)))
    }

    /// The rows that have `term`, in order.
    fn postings(&self, term: Term) -> Option<&[Posting]> {
        let (count, rest) = U32::read_from_prefix(self.page(self.page_of(term)?)).ok()?;
        let (terms, rest) =
            <[TermRecord]>::ref_from_prefix_with_elems(rest, count.get() as usize).ok()?;
        let place = terms.binary_search_by_key(&term, |record| record.term).ok()?;
        let start = place.checked_sub(1).map_or(0, |before| terms[before].end.get());
        <[Posting]>::ref_from_bytes(rest).ok()?.get(start as usize..terms[place].end.get() as usize)
    }
}

/// Those of the `listed` segments that can be used. One that is `known` already is not read again.
pub(super) fn open(
    tx: &mut Tx<'_>,
    listed: &[&SegmentInfo],
    known: &[Arc<Segment>],
) -> Result<Vec<Arc<Segment>>> {
    let known = |id| known.iter().find(|segment| segment.id == id);
    let new: Vec<_> = listed.iter().map(|one| one.id).filter(|id| known(*id).is_none()).collect();
    let mut headers = HashMap::new();
    tx.each_page(&new, |id, page| {
        let header = layout::checked(id, page).and_then(|page| Header::from_bytes(&page));
        headers.extend(header.map(|header| (id, header)));
    })?;
    let open = |SegmentInfo { id, seqs, .. }: &SegmentInfo| match known(*id) {
        Some(segment) => (!segment.is_lost()).then(|| segment.clone()),
        None => Some(Segment::new(*id, seqs.clone(), headers.remove(id)?).into()),
    };
    Ok(listed.iter().copied().filter_map(open).collect())
}

/// Why a search has to begin again.
#[derive(Debug, thiserror::Error)]
#[error("a segment of the index has been replaced, or is damaged")]
struct Lost;

/// Reads those of these pages that have not been read.
pub(super) fn load<'s>(
    store: SpaceStore<'_>,
    pages: impl Iterator<Item = (&'s Segment, Page)>,
) -> Result<()> {
    let mut missing: HashMap<_, _> = pages
        .filter(|(segment, page)| segment.pages[page.0].get().is_none())
        .map(|(segment, page)| (segment.id + page.0 as i64, (segment, page)))
        .collect();
    if missing.is_empty() {
        return Ok(());
    }
    let mut numbers: Vec<_> = missing.keys().copied().collect();
    numbers.sort_unstable();
    store.read(|tx| {
        tx.each_page(&numbers, |number, stored| {
            if let Some(data) = layout::checked(number, stored)
                && let Some((segment, page)) = missing.remove(&number)
            {
                segment.bytes.fetch_add(data.len(), Relaxed);
                segment.pages[page.0].get_or_init(|| data.into());
            }
        })
    })?;
    missing.values().for_each(|(segment, _)| segment.is_lost.store(true, Relaxed));
    match missing.is_empty() {
        true => Ok(()),
        false => Err(Error::damaged("a page of the index is missing").caused_by(Lost)),
    }
}

/// Runs `work`, which takes views of indexes, and again for as long as it loses a segment. The next view
/// has the segment's successor, or else scans its cards.
pub(crate) fn retrying<T>(mut work: impl FnMut() -> Result<T>) -> Result<T> {
    loop {
        match work() {
            Err(error) if error.source().is_some_and(|cause| cause.is::<Lost>()) => {}
            done => return done,
        }
    }
}
