//! What the first pass finds: entries with their BM25, and the order of conversations.

use std::{cell::OnceCell, collections::HashMap, ops::Range};

use super::analysis::{EncodedQuery, ParsedQuery};
use crate::{
    search::index::{Class, Line, QueryVector, Row, Tally, TextHash},
    store::Seq,
};

/// BM25's `k1`: how soon repeating a word stops counting.
const SATURATION: f32 = 1.2;

/// BM25's `b`. It is below the usual 0.75 because a short memory is seldom the better for it.
const LENGTH_EFFECT: f32 = 0.5;

/// No text counts as more than this many times the mean length. Otherwise a word in one long
/// document among short notes would count for nothing.
const LONGEST: f32 = 4.0;

/// A row that is in scope.
pub(super) struct Entry<'a> {
    /// Which of the searched spaces it is in.
    pub(super) space: usize,
    pub(super) row: &'a Row,
    sketches: &'a [u64],
    matches: Range<u32>,
    /// BM25, scaled so that having each of the query's words once gives about 1.
    pub(super) words: f32,
    pub(super) turn: Option<Turn>,
    /// It has a speaker, whom the query does not name.
    pub(super) is_anothers: bool,
    /// A segment has it, and has counted it.
    is_indexed: bool,
    cosine: OnceCell<Option<f32>>,
}

/// A conversation.
#[derive(Default)]
pub(super) struct Thread {
    /// The position of each of its entries, and the entry; in order.
    turns: Vec<(u32, usize)>,
    /// How well all its turns together have the query's words.
    pub(super) words: f32,
}

/// An entry's place in a conversation.
#[derive(Clone, Copy)]
pub(super) struct Turn {
    pub(super) thread: u32,
    pub(super) position: u32,
}

/// Figures for all that is in scope, whether or not it becomes an entry.
#[derive(Default)]
pub(super) struct Census {
    pub(super) rows: usize,
    pub(super) turns: usize,
    length: u64,
    /// How many rows have each of the query's words.
    pub(super) having: Vec<u32>,
    /// Whether the query names anyone who speaks in them.
    pub(super) names_speaker: bool,
    unreadable: usize,
    /// The models that their vectors are from, with `None` for passages that have none.
    models: Vec<Option<TextHash>>,
}

impl Census {
    pub(super) fn add(&mut self, class: &Class, Tally { rows, length }: Tally) {
        self.rows += rows as usize;
        self.turns += usize::from(class.is_turn) * rows as usize;
        self.unreadable += usize::from(class.is_unreadable) * rows as usize;
        self.length += u64::from(length);
        let model = class.model.filter(|_| class.unencoded == 0);
        if !self.models.contains(&model) {
            self.models.push(model);
        }
    }

    /// Whether every passage has a vector from `model`, as is usual.
    pub(super) fn is_encoded_by(&self, model: TextHash) -> bool {
        self.models.iter().all(|used| *used == Some(model))
    }

    /// Whether the model has seen a third of the rows or more, and could not read them.
    pub(super) fn is_much_unreadable(&self) -> bool {
        3 * self.unreadable >= self.rows.max(1)
    }
}

/// The entries, measured against one query.
#[derive(Default)]
pub(super) struct Scan<'a> {
    pub(super) entries: Vec<Entry<'a>>,
    pub(super) threads: Vec<Thread>,
    /// How much each of the query's words counts. They add up to 1.
    pub(super) weights: Vec<f32>,
    pub(super) census: Census,
    /// Each thread, by its space and its name.
    thread_numbers: HashMap<(usize, TextHash), usize>,
    /// For each entry in turn, the query's words that it has, and how often.
    matches: Vec<(u32, u32)>,
    mean_length: f32,
    /// The query's vector, and the model that made it.
    query_vector: Option<(QueryVector, TextHash)>,
}

impl<'a> Scan<'a> {
    pub(super) fn new(parsed: &ParsedQuery, capacity: usize) -> Self {
        let census = Census { having: vec![0; parsed.words.len()], ..Census::default() };
        Self { entries: Vec::with_capacity(capacity), census, ..Self::default() }
    }

    /// Makes entries of one space's loose cards, and counts them.
    pub(super) fn add(
        &mut self,
        parsed: &ParsedQuery,
        space: usize,
        lines: impl Iterator<Item = Line<'a>>,
    ) {
        let (entries, matches) = (self.entries.len(), self.matches.len());
        self.push(parsed, space, lines, false);
        for Entry { row, is_anothers, .. } in &self.entries[entries..] {
            self.census.add(&row.class, Tally { rows: 1, length: row.length });
            self.census.names_speaker |= row.class.has_speaker && !is_anothers;
        }
        self.matches[matches..]
            .iter()
            .for_each(|&(word, _)| self.census.having[word as usize] += 1);
    }

    /// After [`Self::weigh`], makes entries of cards that segments have counted. Each thread of their
    /// space then needs [`Self::complete_thread`].
    pub(super) fn add_candidates(
        &mut self,
        parsed: &ParsedQuery,
        space: usize,
        lines: impl Iterator<Item = Line<'a>>,
    ) {
        let first = self.entries.len();
        self.push(parsed, space, lines, true);
        self.weigh_from(first);
    }

    fn push(
        &mut self,
        parsed: &ParsedQuery,
        space: usize,
        lines: impl Iterator<Item = Line<'a>>,
        is_indexed: bool,
    ) {
        let mut latest = None;
        lines.for_each(|Line { row, speaker, terms, sketches }| {
            let turn = row.thread.map(|name| {
                // Turns come in runs.
                let known = latest.filter(|&(latest, _)| latest == name).map(|(_, thread)| thread);
                let thread = known.unwrap_or_else(|| {
                    *self.thread_numbers.entry((space, name)).or_insert(self.threads.len())
                });
                latest = Some((name, thread));
                self.join(thread)
            });
            let start = self.matches.len();
            for place in terms.iter().filter_map(|&term| parsed.place(term)) {
                match self.matches[start..].iter_mut().find(|(word, _)| *word as usize == place) {
                    Some((_, count)) => *count += 1,
                    None => self.matches.push((place as u32, 1)),
                }
            }
            let matches = start as u32..self.matches.len() as u32;
            let is_anothers = !speaker.is_empty() && !parsed.names(speaker);
            let words = 0.0;
            self.entries.push(Entry {
                space,
                row,
                sketches,
                matches,
                words,
                turn,
                is_anothers,
                is_indexed,
                cosine: OnceCell::new(),
            });
        });
    }

    /// Makes the next entry a turn of `thread`, which may be a new one.
    fn join(&mut self, thread: usize) -> Turn {
        if thread == self.threads.len() {
            self.threads.push(Thread::default());
        }
        let turns = &mut self.threads[thread].turns;
        let position = turns.len() as u32;
        turns.push((position, self.entries.len()));
        Turn { thread: thread as u32, position }
    }

    /// Works out BM25, once everything has been counted.
    pub(super) fn weigh(&mut self, parsed: &ParsedQuery) {
        self.weights = parsed.weights(&self.census.having, self.census.rows);
        self.mean_length = (self.census.length as f32 / self.census.rows as f32).max(1.0);
        self.weigh_from(0);
        for thread in 0..self.threads.len() {
            self.threads[thread].words =
                self.words_together(self.threads[thread].turns.iter().map(|(_, entry)| *entry));
        }
    }

    fn weigh_from(&mut self, first: usize) {
        for entry in first..self.entries.len() {
            self.entries[entry].words =
                self.strengths(entry).map(|(word, strength)| self.weights[word] * strength).sum();
        }
    }

    /// The name and the number of each thread of a space.
    pub(super) fn threads_of(&self, space: usize) -> Vec<(TextHash, usize)> {
        let threads = self.thread_numbers.iter().filter(|((of, _), _)| *of == space);
        threads.map(|((_, name), thread)| (*name, *thread)).collect()
    }

    /// Takes account of a thread's turns in segments: their memories in order, and how strongly they have
    /// each of the query's words in all.
    pub(super) fn complete_thread(&mut self, thread: usize, indexed: &[Seq], totals: Vec<f32>) {
        let mut turns = std::mem::take(&mut self.threads[thread].turns);
        turns.sort_by_key(|(_, entry)| self.entries[*entry].row.card.seq);
        let mut loose = Vec::new();
        for (position, number) in &mut turns {
            let entry = &mut self.entries[*number];
            *position =
                (indexed.partition_point(|seq| *seq < entry.row.card.seq) + loose.len()) as u32;
            entry.turn = Some(Turn { thread: thread as u32, position: *position });
            loose.extend((!entry.is_indexed).then_some(*number));
        }
        self.threads[thread] = Thread { turns, words: self.words_with(totals, loose.into_iter()) };
    }

    /// From now on, entries have a cosine.
    pub(super) fn compare(&mut self, meaning: &EncodedQuery) {
        self.query_vector =
            meaning.query_vector.clone().map(|query_vector| (query_vector, meaning.model));
        if !self.census.is_encoded_by(meaning.model) {
            let foreign = self
                .entries
                .iter_mut()
                .filter(|entry| entry.row.class.model != Some(meaning.model));
            foreign.for_each(|entry| entry.sketches = &[]);
        }
    }

    /// The best of an entry's passages, if the model has read any.
    pub(super) fn cosine(&self, entry: usize) -> Option<f32> {
        let Entry { row, cosine, .. } = &self.entries[entry];
        *cosine.get_or_init(|| {
            let query_vector = self.vector_for(row)?;
            row.passages()
                .filter_map(|passage| query_vector.cosine(passage.vector))
                .reduce(f32::max)
        })
    }

    /// A guess at [`Self::cosine`] that need not read the card.
    pub(super) fn estimate(&self, entry: usize) -> Option<f32> {
        self.query_vector.as_ref()?.0.estimate(self.entries[entry].sketches)
    }

    /// The query's vector, if it can be compared with those of `row`.
    pub(super) fn vector_for(&self, row: &Row) -> Option<&QueryVector> {
        self.query_vector
            .as_ref()
            .filter(|(_, model)| row.class.model == Some(*model))
            .map(|(query_vector, _)| query_vector)
    }

    /// The query's words that an entry has, each with its [`Self::strength`].
    pub(super) fn strengths(&self, entry: usize) -> impl Iterator<Item = (usize, f32)> {
        let Entry { matches, row, .. } = &self.entries[entry];
        let matches = self.matches[matches.start as usize..matches.end as usize].iter();
        matches.map(|&(word, count)| (word as usize, self.strength(count, row.length)))
    }

    /// BM25's weight for having a word `count` times: 1 for once in a text of mean length.
    pub(super) fn strength(&self, count: u32, length: u32) -> f32 {
        let length = (length as f32 / self.mean_length).min(LONGEST);
        let damping = SATURATION * (1.0 - LENGTH_EFFECT + LENGTH_EFFECT * length);
        (1.0 + SATURATION) * count as f32 / (count as f32 + damping)
    }

    /// The entries that are these steps later, or earlier, in an entry's conversation.
    pub(super) fn around(&self, entry: usize, steps: &[i32]) -> impl Iterator<Item = usize> {
        steps.iter().filter_map(move |&steps| {
            let Turn { thread, position } = self.entries[entry].turn?;
            let (turns, wanted) =
                (&self.threads[thread as usize].turns, position.checked_add_signed(steps)?);
            Some(turns[turns.binary_search_by_key(&wanted, |(position, _)| *position).ok()?].1)
        })
    }

    /// How well several entries, taken as one text, have the query's words: from 0 to 1.
    pub(super) fn words_together(&self, entries: impl Iterator<Item = usize>) -> f32 {
        self.words_with(vec![0.0; self.weights.len()], entries)
    }

    /// The same, with some strength of each word to begin with.
    fn words_with(&self, mut totals: Vec<f32>, entries: impl Iterator<Item = usize>) -> f32 {
        entries
            .flat_map(|entry| self.strengths(entry))
            .for_each(|(word, strength)| totals[word] += strength);
        totals.iter().zip(&self.weights).map(|(total, weight)| weight * saturated(*total)).sum()
    }
}

/// What a word counts for in several texts together, from 0 to 1, given the sum of its strengths.
pub(super) fn saturated(total: f32) -> f32 {
    total / (total + SATURATION)
}
