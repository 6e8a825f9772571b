//! The first pass, over every card in scope: BM25, and the order of conversations.

use std::{collections::HashMap, ops::Range};

use super::analysis::{EncodedQuery, ParsedQuery};
use crate::{
    search::index::Row,
    search::index::{Line, QueryVector, TextHash},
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
}

/// A conversation.
#[derive(Default)]
pub(super) struct Thread {
    /// Its entries, in the order of their arrival.
    turns: Vec<usize>,
    /// How well all of them together have the query's words.
    pub(super) words: f32,
}

/// An entry's place in a conversation.
#[derive(Clone, Copy)]
pub(super) struct Turn {
    pub(super) thread: u32,
    pub(super) position: u32,
}

/// Everything in scope, measured against one query.
#[derive(Default)]
pub(super) struct Scan<'a> {
    pub(super) entries: Vec<Entry<'a>>,
    pub(super) threads: Vec<Thread>,
    /// How much each of the query's words counts. They add up to 1.
    pub(super) weights: Vec<f32>,
    /// Whether the query names anyone who speaks in this space.
    pub(super) names_speaker: bool,
    /// For each entry in turn, the query's words that it has, and how often.
    matches: Vec<(u32, u32)>,
    total_length: u64,
    mean_length: f32,
    /// The query's vector, and the model that made it.
    query_vector: Option<(QueryVector, TextHash)>,
    /// The models that the entries' vectors are from, with `None` for passages that have none.
    models: Vec<Option<TextHash>>,
}

impl<'a> Scan<'a> {
    pub(super) fn new(capacity: usize) -> Self {
        Self { entries: Vec::with_capacity(capacity), ..Self::default() }
    }

    /// Matches one space's words, which needs no model and so goes on while the query is encoded.
    pub(super) fn add(
        &mut self,
        parsed: &ParsedQuery,
        space: usize,
        lines: impl Iterator<Item = Line<'a>>,
    ) {
        let (mut threads, mut latest) = (HashMap::new(), None);
        lines.for_each(|Line { row, speaker, terms, sketches }| {
            let turn = row.thread.map(|name| {
                // Turns come in runs.
                let known = latest.filter(|&(latest, _)| latest == name).map(|(_, thread)| thread);
                let thread =
                    known.unwrap_or_else(|| *threads.entry(name).or_insert(self.threads.len()));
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
            let is_named = parsed.names(speaker);
            let is_anothers = !is_named && !speaker.is_empty();
            let model = row.model.filter(|_| row.unencoded == 0);
            if !self.models.contains(&model) {
                self.models.push(model);
            }
            self.names_speaker |= is_named;
            self.total_length += u64::from(row.length);
            self.entries.push(Entry {
                space,
                row,
                sketches,
                matches,
                words: 0.0,
                turn,
                is_anothers,
            });
        });
    }

    /// Makes the next entry a turn of `thread`, which may be a new one.
    fn join(&mut self, thread: usize) -> Turn {
        if thread == self.threads.len() {
            self.threads.push(Thread::default());
        }
        let turns = &mut self.threads[thread].turns;
        turns.push(self.entries.len());
        Turn { thread: thread as u32, position: turns.len() as u32 - 1 }
    }

    /// Works out BM25, once everything has been added.
    pub(super) fn weigh(&mut self, parsed: &ParsedQuery) {
        let mut counts = vec![0; parsed.words.len()];
        self.matches.iter().for_each(|&(word, _)| counts[word as usize] += 1);
        self.weights = parsed.weights(&counts, self.entries.len());
        self.mean_length = (self.total_length as f32 / self.entries.len() as f32).max(1.0);
        for entry in 0..self.entries.len() {
            self.entries[entry].words =
                self.strengths(entry).map(|(word, strength)| self.weights[word] * strength).sum();
        }
        for thread in 0..self.threads.len() {
            self.threads[thread].words =
                self.words_together(self.threads[thread].turns.iter().copied());
        }
    }

    /// How many of the entries are turns of conversations.
    pub(super) fn turns(&self) -> usize {
        self.threads.iter().map(|thread| thread.turns.len()).sum()
    }

    /// From now on, entries have a cosine.
    pub(super) fn compare(&mut self, meaning: &EncodedQuery) {
        self.query_vector =
            meaning.query_vector.clone().map(|query_vector| (query_vector, meaning.model));
        if !self.is_encoded_by(meaning.model) {
            let foreign =
                self.entries.iter_mut().filter(|entry| entry.row.model != Some(meaning.model));
            foreign.for_each(|entry| entry.sketches = &[]);
        }
    }

    /// Whether every passage has a vector from `model`, as is usual.
    pub(super) fn is_encoded_by(&self, model: TextHash) -> bool {
        self.models.iter().all(|used| *used == Some(model))
    }

    /// Whether the model has seen a third of the entries or more, and could not read them.
    pub(super) fn is_much_unreadable(&self) -> bool {
        let is_unreadable =
            |entry: &&Entry<'_>| entry.row.unencoded == 0 && entry.sketches.is_empty();
        3 * self.entries.iter().filter(is_unreadable).count() >= self.entries.len().max(1)
    }

    /// The best of an entry's passages, if the model has read any.
    pub(super) fn cosine(&self, entry: usize) -> Option<f32> {
        let row = self.entries[entry].row;
        let query_vector = self.vector_for(row)?;
        row.passages().filter_map(|passage| query_vector.cosine(passage.vector)).reduce(f32::max)
    }

    /// A guess at [`Self::cosine`] that need not read the card.
    pub(super) fn estimate(&self, entry: usize) -> Option<f32> {
        self.query_vector.as_ref()?.0.estimate(self.entries[entry].sketches)
    }

    /// The query's vector, if it can be compared with those of `row`.
    pub(super) fn vector_for(&self, row: &Row) -> Option<&QueryVector> {
        self.query_vector
            .as_ref()
            .filter(|(_, model)| row.model == Some(*model))
            .map(|(query_vector, _)| query_vector)
    }

    /// The query's words that an entry has, each with BM25's weight: 1 for once in a text of mean length.
    pub(super) fn strengths(&self, entry: usize) -> impl Iterator<Item = (usize, f32)> {
        let Entry { matches, row, .. } = &self.entries[entry];
        self.matches[matches.start as usize..matches.end as usize].iter().map(|&(word, count)| {
            let length = (row.length as f32 / self.mean_length).min(LONGEST);
            let damping = SATURATION * (1.0 - LENGTH_EFFECT + LENGTH_EFFECT * length);
            (word as usize, (1.0 + SATURATION) * count as f32 / (count as f32 + damping))
        })
    }

    /// The turns that are these steps later, or earlier, in an entry's conversation.
    pub(super) fn around(&self, entry: usize, steps: &[isize]) -> impl Iterator<Item = usize> {
        steps.iter().filter_map(move |&steps| {
            let Turn { thread, position } = self.entries[entry].turn?;
            self.threads[thread as usize]
                .turns
                .get((position as usize).checked_add_signed(steps)?)
                .copied()
        })
    }

    /// How well several entries, taken as one text, have the query's words: from 0 to 1.
    pub(super) fn words_together(&self, entries: impl Iterator<Item = usize>) -> f32 {
        let mut totals = vec![0.0; self.weights.len()];
        entries
            .flat_map(|entry| self.strengths(entry))
            .for_each(|(word, strength)| totals[word] += strength);
        totals
            .iter()
            .zip(&self.weights)
            .map(|(total, weight)| weight * total / (total + SATURATION))
            .sum()
    }
}
