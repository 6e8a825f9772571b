//! Makes the pages of a segment from its cards.

use std::{collections::BTreeMap, sync::Arc};

use zerocopy::{Immutable, IntoBytes, little_endian::I32};

use super::{
    Label, Page, Posting, RowId, Tally, cells,
    layout::{DateRecord, ExpiryRecord, Header, Instant, RowRecord, TermRecord, ThreadRecord},
};
use crate::{
    language::tokeniser::Term,
    search::index::{Card, Line, QueryVector, Table, TextHash, bytes::Writer},
    store::Seq,
};

/// A page of postings takes no further term beyond this size, so that a rare word costs a small read.
const POSTINGS_BYTES: usize = 6 << 10;

/// The pages, in order. The `cards` are in the order of arrival, and none is before `first`.
pub(super) fn pages(first: Seq, cards: &[Arc<Card>]) -> Vec<Vec<u8>> {
    let table = Table::of(cards);
    let lines: Vec<_> = table.lines().collect();
    let mut builder = Builder { header: Header::default(), pages: vec![Vec::new(); Page::FIXED] };
    let threads = builder.add_threads(&lines);
    builder.add_rows(first, &lines, &threads);
    builder.add_times(&lines);
    builder.add_cells(&lines);
    builder.add_postings(&lines);
    builder.pages[Page::HEADER.0] = builder.header.to_bytes();
    builder.pages
}

struct Builder {
    header: Header,
    pages: Vec<Vec<u8>>,
}

impl Builder {
    fn push(&mut self, page: Page, record: impl IntoBytes + Immutable) {
        self.pages[page.0].extend(record.as_bytes());
    }

    /// Returns the names of the conversations, in order.
    fn add_threads(&mut self, lines: &[Line<'_>]) -> Vec<TextHash> {
        let mut threads = BTreeMap::<_, Vec<RowId>>::new();
        for (row, line) in (0..).zip(lines) {
            line.row.thread.inspect(|name| threads.entry(*name).or_default().push(row));
        }
        let mut start = 0;
        for (&name, turns) in &threads {
            let end = start + turns.len() as u32;
            let thread = ThreadRecord { name: name.into(), start: start.into(), end: end.into() };
            self.push(Page::THREADS, thread);
            turns.iter().for_each(|row| self.push(Page::TURNS, row.to_le_bytes()));
            start = end;
        }
        threads.into_keys().collect()
    }

    fn add_rows(&mut self, first: Seq, lines: &[Line<'_>], threads: &[TextHash]) {
        let mut classes: Vec<_> = lines.iter().map(|line| line.row.class).collect();
        classes.sort_unstable();
        classes.dedup();
        let mut tallies = vec![Tally::default(); classes.len()];
        for Line { row, .. } in lines {
            let class = classes.partition_point(|class| *class < row.class);
            let thread = threads.partition_point(|name| Some(*name) < row.thread);
            let length = u16::try_from(row.length).unwrap_or(u16::MAX);
            tallies[class].rows += 1;
            tallies[class].length += u32::from(length);
            let (class, thread) = ((class as u16).into(), (thread as u16).into());
            let seq = ((row.card.seq - first) as u32).into();
            self.push(Page::ROWS, RowRecord { seq, class, length: length.into(), thread });
        }
        (self.header.classes, self.header.tallies) = (classes, tallies);
    }

    fn add_times(&mut self, lines: &[Line<'_>]) {
        for (row, line) in (0_u32..).zip(lines) {
            let facts = &line.row.card.facts;
            let (row, at) = (row.into(), Instant::new(facts.at));
            self.push(Page::TIMES, at);
            self.push(Page::DAYS, I32::new(facts.day));
            if let Some(expires) = facts.expires.map(Instant::new) {
                self.push(Page::EXPIRIES, ExpiryRecord { row, at, expires });
            }
            for days in &facts.dates {
                self.push(Page::DATES, DateRecord { row, days: days.map(I32::new) });
            }
        }
    }

    fn add_cells(&mut self, lines: &[Line<'_>]) {
        let mut members = vec![Vec::new(); self.header.classes.len()];
        for (row, line) in (0..).zip(lines) {
            let class = self.header.classes.partition_point(|class| *class < line.row.class);
            let vectors = line.row.passages().map(|passage| (row, passage.vector));
            members[class].extend(vectors.filter(|(_, vector)| QueryVector::has_direction(vector)));
        }
        let mut centroids = Writer::default();
        for (class, members) in members.iter().enumerate() {
            cells::build(class, members, &mut centroids, &mut self.pages);
        }
        self.pages[Page::CENTROIDS.0] = centroids.0;
        self.header.cells = self.pages.len() - Page::FIXED;
    }

    fn add_postings(&mut self, lines: &[Line<'_>]) {
        // One number sorts by term and then by row, several times quicker than a pair.
        let mut uses: Vec<u64> = Vec::new();
        for (row, line) in (0..).zip(lines) {
            let facts = &line.row.card.facts;
            let labels = (line.speaker.iter().copied().map(Label::Speaker))
                .chain(facts.tags.iter().copied().map(Label::Tag))
                .chain(facts.thread.map(Label::Thread));
            let terms = line.terms.iter().copied().chain(labels.map(Label::term));
            uses.extend(terms.map(|term| u64::from(u32::from_be_bytes(term)) << 32 | row));
        }
        uses.sort_unstable();

        let (mut terms, mut postings) = (Vec::new(), Vec::new());
        for uses in uses.chunk_by(|one, next| one >> 32 == next >> 32) {
            let rows = uses.chunk_by(u64::eq);
            let size = size_of_val(&*terms) + size_of::<Posting>() * (postings.len() + uses.len());
            if size > POSTINGS_BYTES {
                self.end_postings(&mut terms, &mut postings);
            }
            postings.extend(rows.map(|same| Posting::new(same[0] as RowId, same.len() as u32)));
            let term: Term = ((uses[0] >> 32) as u32).to_be_bytes();
            terms.push(TermRecord { term, end: (postings.len() as u32).into() });
        }
        self.end_postings(&mut terms, &mut postings);
    }

    fn end_postings(&mut self, terms: &mut Vec<TermRecord>, postings: &mut Vec<Posting>) {
        let Some(first) = terms.first() else { return };
        self.header.first_terms.push(first.term);
        let count = (terms.len() as u32).to_le_bytes();
        self.pages.push([&count, terms.as_bytes(), postings.as_bytes()].concat());
        terms.clear();
        postings.clear();
    }
}
