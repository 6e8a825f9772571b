//! How a segment is cut into pages, and what is on them.

use jiff::Timestamp;
use zerocopy::{
    FromBytes, Immutable, IntoBytes, KnownLayout, Unaligned,
    little_endian::{I32, I64, U16, U32, U64},
};

use crate::{
    language::tokeniser::Term,
    search::index::{
        Class, TextHash,
        bytes::{Reader, Writer},
        card,
    },
};

/// Goes up with any change to this file. A segment of another version is built again.
const VERSION: u8 = 1;

/// A row's place in its segment. Rows are in the order of arrival.
pub(crate) type RowId = u32;

/// A page's place in its segment. The fixed ones are followed by the cells, and those by the postings.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Page(pub(super) usize);

impl Page {
    /// The [`Header`].
    pub(super) const HEADER: Self = Self(0);
    /// A [`RowRecord`] for each row.
    pub(crate) const ROWS: Self = Self(1);
    /// A [`ThreadRecord`] for each conversation, by name.
    pub(crate) const THREADS: Self = Self(2);
    /// The rows of each conversation in turn.
    pub(crate) const TURNS: Self = Self(3);
    /// For each row, the [`Instant`] at which it was said.
    pub(crate) const TIMES: Self = Self(4);
    /// An [`ExpiryRecord`] for each row that expires.
    pub(crate) const EXPIRIES: Self = Self(5);
    /// For each row, the day on which it was said.
    pub(crate) const DAYS: Self = Self(6);
    /// A [`DateRecord`] for each period that a row speaks of.
    pub(crate) const DATES: Self = Self(7);
    /// For each cell, its class and the mean of its vectors.
    pub(super) const CENTROIDS: Self = Self(8);
    pub(super) const FIXED: usize = 9;
}

/// Declares structures that are read from a page where they lie.
macro_rules! records {
    ($($record:item)*) => {$(
        #[derive(Clone, Copy, FromBytes, IntoBytes, Immutable, KnownLayout, Unaligned)]
        #[repr(C)]
        $record
    )*};
}

records! {
    pub(super) struct RowRecord {
        /// Counted from the start of the segment's range.
        pub(super) seq: U32,
        pub(super) class: U16,
        pub(super) length: U16,
        /// Its conversation's place on [`Page::THREADS`], if it is a turn.
        pub(super) thread: U16,
    }

    pub(super) struct ThreadRecord {
        pub(super) name: U64,
        /// Where its rows are on [`Page::TURNS`].
        pub(super) start: U32,
        pub(super) end: U32,
    }

    pub(super) struct Instant {
        second: I64,
        nanosecond: I32,
    }

    pub(super) struct ExpiryRecord {
        pub(super) row: U32,
        pub(super) at: Instant,
        pub(super) expires: Instant,
    }

    pub(super) struct DateRecord {
        pub(super) row: U32,
        pub(super) days: [I32; 2],
    }

    /// A page of postings is a count of these, then these by term, and then each term's postings.
    pub(super) struct TermRecord {
        pub(super) term: Term,
        /// Where its postings end. They begin where those of the term before it end.
        pub(super) end: U32,
    }

    /// A row that has a term, and how often.
    pub(crate) struct Posting(U32);
}

impl Instant {
    pub(super) fn new(time: Timestamp) -> Self {
        Self { second: time.as_second().into(), nanosecond: time.subsec_nanosecond().into() }
    }

    pub(super) fn get(self) -> Timestamp {
        Timestamp::new(self.second.get(), self.nanosecond.get()).unwrap_or_default()
    }
}

impl Posting {
    pub(super) fn new(row: RowId, count: u32) -> Self {
        Self((row << 8 | count.min(u8::MAX.into())).into())
    }

    pub(crate) fn row(self) -> RowId {
        self.0.get() >> 8
    }

    pub(crate) fn count(self) -> u32 {
        self.0.get() % 256
    }
}

/// What has postings beside the words of a text. Each is a term of its own.
#[derive(Clone, Copy)]
pub(crate) enum Label {
    /// One word of the speaker's name.
    Speaker(Term),
    Tag(TextHash),
    Thread(TextHash),
}

impl Label {
    /// Like any two terms, it is the same as another once in four billion times.
    pub(crate) fn term(self) -> Term {
        let (sort, hash) = match self {
            Self::Speaker(term) => (1, u32::from_le_bytes(term).into()),
            Self::Tag(hash) => (2, hash),
            Self::Thread(hash) => (3, hash),
        };
        let mut hasher = crc32fast::Hasher::new_with_initial(sort);
        hasher.update(&u64::to_le_bytes(hash));
        hasher.finalize().to_le_bytes()
    }
}

/// How many rows there are of something, and their content words.
#[derive(Clone, Copy, Default)]
pub(crate) struct Tally {
    pub(crate) rows: u32,
    pub(crate) length: u32,
}

/// All that is known of a segment before any search has read from it.
#[derive(Clone, Default)]
pub(crate) struct Header {
    pub(crate) classes: Vec<Class>,
    /// For each class.
    pub(super) tallies: Vec<Tally>,
    pub(super) cells: usize,
    /// The first term on each page of postings.
    pub(super) first_terms: Vec<Term>,
}

impl Header {
    pub(super) fn pages(&self) -> usize {
        Page::FIXED + self.cells + self.first_terms.len()
    }

    /// The page that has the postings of `term`, if there are any.
    pub(super) fn page_of(&self, term: Term) -> Option<Page> {
        let place = self.first_terms.partition_point(|first| *first <= term).checked_sub(1)?;
        Some(Page(Page::FIXED + self.cells + place))
    }

    pub(super) fn to_bytes(&self) -> Vec<u8> {
        let mut out = Writer::default();
        out.number(self.cells);
        out.list(self.first_terms.iter().copied());
        for (class, tally) in self.classes.iter().zip(&self.tallies) {
            class.write(&mut out);
            out.number(tally.rows as usize);
            out.number(tally.length as usize);
        }
        out.0
    }

    pub(super) fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let mut from = Reader(bytes);
        let (cells, first_terms) = (from.number()? as usize, from.list()?.into());
        let mut header = Self { cells, first_terms, ..Self::default() };
        while !from.0.is_empty() {
            header.classes.push(Class::read(&mut from)?);
            header.tallies.push(Tally { rows: from.number()?, length: from.number()? });
        }
        Some(header)
    }
}

/// A page as it is stored under `number`. What has the right checksum is trusted from then on.
pub(super) fn with_checksum(number: i64, mut page: Vec<u8>) -> Vec<u8> {
    page.extend(checksum(number, &page));
    page
}

/// `None` if the page is damaged, out of its place, or of another version.
pub(super) fn checked(number: i64, mut stored: Vec<u8>) -> Option<Vec<u8>> {
    let (page, sum) = stored.split_last_chunk()?;
    let length = (*sum == checksum(number, page)).then_some(page.len())?;
    stored.truncate(length);
    Some(stored)
}

fn checksum(number: i64, page: &[u8]) -> [u8; 4] {
    let mut hasher = crc32fast::Hasher::new();
    for part in [&[VERSION, card::VERSION], &number.to_le_bytes()[..], page] {
        hasher.update(part);
    }
    hasher.finalize().to_le_bytes()
}
