//! The rows of one segment that a search may return, and what the segment's pages say of them.

use std::ops::Range;

use jiff::Timestamp;
use zerocopy::little_endian::{I32, U32};

use super::{
    Page, Posting, RowId, Segment, Tally,
    layout::{DateRecord, ExpiryRecord, Instant, RowRecord, ThreadRecord},
};
use crate::{
    language::tokeniser::Term,
    search::index::{Class, Day, TextHash},
    store::Seq,
};

/// It begins as whole classes, and filters then take rows away. Each method names the pages that it needs.
pub(crate) struct Selected<'a> {
    pub(crate) segment: &'a Segment,
    rows: &'a [RowRecord],
    is_in: Vec<bool>,
    /// What is left of each class.
    tallies: Vec<Tally>,
}

impl<'a> Selected<'a> {
    /// Needs [`Page::ROWS`].
    pub(in crate::search::index) fn new(
        segment: &'a Segment,
        wanted: impl Fn(&Class) -> bool,
    ) -> Self {
        let rows: &[RowRecord] = segment.records(Page::ROWS);
        let taken: Vec<_> = segment.classes.iter().map(wanted).collect();
        let is_in = match taken.contains(&false) {
            true => rows.iter().map(|row| taken[usize::from(row.class)]).collect(),
            false => vec![true; rows.len()],
        };
        let tallies = segment.tallies.iter().zip(taken);
        let tallies = tallies.map(|(all, is_taken)| if is_taken { *all } else { Tally::default() });
        Self { segment, rows, is_in, tallies: tallies.collect() }
    }

    /// How many rows the segment has, selected or not.
    pub(crate) fn capacity(&self) -> usize {
        self.rows.len()
    }

    pub(crate) fn has(&self, row: RowId) -> bool {
        self.is_in[row as usize]
    }

    pub(crate) fn rows(&self) -> impl Iterator<Item = RowId> {
        (0..self.rows.len() as RowId).filter(|row| self.has(*row))
    }

    /// The memory of each row.
    pub(crate) fn seqs(&self) -> impl Iterator<Item = Seq> {
        self.rows().map(|row| self.seq(row))
    }

    /// The classes that have rows left.
    pub(crate) fn classes(&self) -> impl Iterator<Item = (&'a Class, Tally)> {
        let classes = self.segment.classes.iter().zip(self.tallies.iter().copied());
        classes.filter(|(_, tally)| tally.rows > 0)
    }

    pub(super) fn left_of(&self, class: usize) -> u32 {
        self.tallies[class].rows
    }

    pub(crate) fn seq(&self, row: RowId) -> Seq {
        self.segment.seqs.start() + Seq::from(self.rows[row as usize].seq.get())
    }

    pub(crate) fn class(&self, row: RowId) -> &'a Class {
        &self.segment.classes[usize::from(self.rows[row as usize].class)]
    }

    /// How many content words it has.
    pub(crate) fn length(&self, row: RowId) -> u32 {
        self.rows[row as usize].length.get().into()
    }

    fn remove(&mut self, row: RowId) {
        if std::mem::take(&mut self.is_in[row as usize]) {
            let RowRecord { class, length, .. } = self.rows[row as usize];
            let tally = &mut self.tallies[usize::from(class)];
            tally.rows -= 1;
            tally.length -= u32::from(length.get());
        }
    }

    pub(crate) fn remove_memory(&mut self, seq: Seq) {
        if self.segment.seqs.contains(&seq) {
            let offset = (seq - self.segment.seqs.start()) as u32;
            let first = self.rows.partition_point(|row| row.seq < offset);
            let count = self.rows[first..].iter().take_while(|row| row.seq == offset).count();
            (first..first + count).for_each(|row| self.remove(row as RowId));
        }
    }

    /// Keeps the rows that have `term`. Needs its page.
    pub(crate) fn require(&mut self, term: Term) {
        let postings = self.segment.postings(term).unwrap_or_default();
        let mut having = postings.iter().map(|posting| posting.row()).peekable();
        for row in 0..self.rows.len() as RowId {
            if having.next_if_eq(&row).is_none() {
                self.remove(row);
            }
        }
    }

    /// Keeps rows by when they were said. Needs [`Page::TIMES`].
    pub(crate) fn retain_said(&mut self, keep: impl Fn(Timestamp) -> bool) {
        for (row, at) in (0..).zip(self.segment.records::<Instant>(Page::TIMES)) {
            if !keep(at.get()) {
                self.remove(row);
            }
        }
    }

    /// Keeps rows that expire by when they were said and when they end. Needs [`Page::EXPIRIES`].
    pub(crate) fn retain_expiring(&mut self, keep: impl Fn(&Class, Timestamp, Timestamp) -> bool) {
        for ExpiryRecord { row, at, expires } in self.segment.records(Page::EXPIRIES) {
            if !keep(self.class(row.get()), at.get(), expires.get()) {
                self.remove(row.get());
            }
        }
    }

    /// The rows that have any of `terms`, each with how often in all. Needs their pages.
    pub(crate) fn having(&self, terms: impl IntoIterator<Item = Term>) -> Vec<Posting> {
        let (mut postings, mut lists) = (Vec::<Posting>::new(), 0);
        for list in terms.into_iter().filter_map(|term| self.segment.postings(term)) {
            postings.reserve(list.len());
            postings.extend(list.iter().filter(|posting| self.has(posting.row())));
            lists += 1;
        }
        if lists > 1 {
            postings.sort_by_key(|posting| posting.row());
            postings.dedup_by(|next, kept| {
                let is_same = next.row() == kept.row();
                if is_same {
                    *kept = Posting::new(kept.row(), kept.count() + next.count());
                }
                is_same
            });
        }
        postings
    }

    /// The day on which each row of the segment was said. Needs [`Page::DAYS`].
    pub(crate) fn days(&self) -> impl Iterator<Item = Day> {
        self.segment.records::<I32>(Page::DAYS).iter().map(|day| day.get())
    }

    /// The periods that rows of the segment speak of. Needs [`Page::DATES`].
    pub(crate) fn dates(&self) -> impl Iterator<Item = (RowId, [Day; 2])> {
        let dates = self.segment.records::<DateRecord>(Page::DATES).iter();
        dates.map(|DateRecord { row, days }| (row.get(), days.map(I32::get)))
    }

    /// The number of a turn's conversation in this segment.
    pub(crate) fn thread(&self, row: RowId) -> Option<usize> {
        self.class(row).is_turn.then(|| self.rows[row as usize].thread.into())
    }

    /// How many conversations the segment has. This and the rest need [`Page::THREADS`] and [`Page::TURNS`].
    pub(crate) fn threads(&self) -> usize {
        self.thread_records().len()
    }

    pub(crate) fn thread_named(&self, name: TextHash) -> Option<usize> {
        self.thread_records().binary_search_by_key(&name, |thread| thread.name.get()).ok()
    }

    /// The selected turns of a conversation, in order.
    pub(crate) fn turns(&self, thread: usize) -> impl Iterator<Item = RowId> {
        self.among(self.all_turns(thread))
    }

    /// The selected turns before a turn, and those after it, each the nearest first.
    pub(crate) fn around(
        &self,
        row: RowId,
    ) -> (impl Iterator<Item = RowId>, impl Iterator<Item = RowId>) {
        let turns = self.thread(row).map_or(&[][..], |thread| self.all_turns(thread));
        let Range { start, end } =
            turns.binary_search(&row.into()).map_or(0..turns.len(), |place| place..place + 1);
        (self.among(&turns[..start]).rev(), self.among(&turns[end..]))
    }

    fn among(&self, rows: &'a [U32]) -> impl DoubleEndedIterator<Item = RowId> {
        rows.iter().map(|row| row.get()).filter(|row| self.has(*row))
    }

    fn thread_records(&self) -> &'a [ThreadRecord] {
        self.segment.records(Page::THREADS)
    }

    fn all_turns(&self, thread: usize) -> &'a [U32] {
        let ThreadRecord { start, end, .. } = self.thread_records()[thread];
        &self.segment.records(Page::TURNS)[start.get() as usize..end.get() as usize]
    }
}
