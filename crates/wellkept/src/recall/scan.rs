//! The first pass, over every card in scope: BM25, cosine, and the order of conversations.

use std::{collections::HashMap, ops::Range};

use super::ask::{Ask, Meaning};
use crate::{
    Kind,
    index::{Card, Passage},
};

/// BM25's `k1`: how soon repeating a word stops counting.
const SATURATION: f32 = 1.2;

/// BM25's `b`. It is below the usual 0.75 because a short memory is seldom the better for it.
const LENGTH_EFFECT: f32 = 0.5;

/// No text counts as more than this many times the mean length. Otherwise a word in one long
/// document among short notes would count for nothing.
const LONGEST: f32 = 4.0;

/// Something that can be a hit: a memory, or one passage of a file.
pub(super) struct Entry<'a> {
    /// Which of the searched spaces it is in.
    pub(super) space: usize,
    pub(super) card: &'a Card,
    /// Of a file, the one passage.
    only: Option<Box<Passage<'a>>>,
    /// How many content words it has.
    pub(super) length: u32,
    matches: Range<u32>,
    /// BM25, scaled so that having each of the query's words once gives about 1.
    pub(super) words: f32,
    /// The best of its passages, if the model has read any.
    pub(super) cosine: Option<f32>,
    pub(super) turn: Option<Turn>,
}

impl<'a> Entry<'a> {
    pub(super) fn passages(&self) -> impl Iterator<Item = Passage<'a>> {
        let all = self.only.is_none().then(|| self.card.passages());
        self.only.as_deref().copied().into_iter().chain(all.into_iter().flatten())
    }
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
pub(super) struct Scan<'a> {
    pub(super) entries: Vec<Entry<'a>>,
    pub(super) threads: Vec<Thread>,
    /// How much each of the query's words counts. They add up to 1.
    pub(super) weights: Vec<f32>,
    /// Whether the query names anyone who speaks in this space.
    pub(super) names_speaker: bool,
    /// For each entry in turn, the query's words that it has, and how often.
    matches: Vec<(u32, u32)>,
    mean_length: f32,
}

impl<'a> Scan<'a> {
    /// Matches words, which needs no model and so goes on while the query is being encoded.
    pub(super) fn new(ask: &Ask, cards: impl Iterator<Item = (usize, &'a Card)>) -> Self {
        let mut scan = Self {
            entries: Vec::with_capacity(cards.size_hint().1.unwrap_or_default()),
            threads: Vec::new(),
            weights: Vec::new(),
            names_speaker: false,
            matches: Vec::new(),
            mean_length: 0.0,
        };
        let mut threads = HashMap::new();
        for (space, card) in cards {
            if card.facts.kind == Kind::File {
                card.passages()
                    .for_each(|only| scan.push(ask, space, card, Some(Box::new(only)), None));
                continue;
            }
            let turn = card.facts.thread.filter(|_| card.facts.kind == Kind::Episode).map(|name| {
                let thread = *threads.entry((space, name)).or_insert(scan.threads.len());
                scan.threads.resize_with(threads.len(), Thread::default);
                let turns = &mut scan.threads[thread].turns;
                turns.push(scan.entries.len());
                Turn { thread: thread as u32, position: turns.len() as u32 - 1 }
            });
            scan.names_speaker |= ask.names(&card.facts.speaker);
            scan.push(ask, space, card, None, turn);
        }
        scan.weigh(ask);
        scan
    }

    fn push(
        &mut self,
        ask: &Ask,
        space: usize,
        card: &'a Card,
        only: Option<Box<Passage<'a>>>,
        turn: Option<Turn>,
    ) {
        let start = self.matches.len();
        let mut entry =
            Entry { space, card, only, length: 0, matches: 0..0, words: 0.0, cosine: None, turn };
        let mut length = 0;
        for passage in entry.passages() {
            length += passage.length;
            for place in passage.terms.iter().filter_map(|&term| ask.place(term)) {
                match self.matches[start..].iter_mut().find(|(word, _)| *word as usize == place) {
                    Some((_, count)) => *count += 1,
                    None => self.matches.push((place as u32, 1)),
                }
            }
        }
        (entry.length, entry.matches) = (length, start as u32..self.matches.len() as u32);
        self.entries.push(entry);
    }

    fn weigh(&mut self, ask: &Ask) {
        let mut counts = vec![0; ask.words.len()];
        self.matches.iter().for_each(|&(word, _)| counts[word as usize] += 1);
        self.weights = ask.weights(&counts, self.entries.len());
        let lengths: u64 = self.entries.iter().map(|entry| u64::from(entry.length)).sum();
        self.mean_length = (lengths as f32 / self.entries.len() as f32).max(1.0);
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

    pub(super) fn compare(&mut self, meaning: &Meaning) {
        let Some(probe) = &meaning.probe else { return };
        for entry in self.entries.iter_mut().filter(|entry| entry.card.model == Some(meaning.model))
        {
            entry.cosine = entry
                .passages()
                .filter_map(|passage| probe.cosine(passage.vector))
                .reduce(f32::max);
        }
    }

    /// The query's words that an entry has, each with BM25's weight: 1 for once in a text of mean length.
    pub(super) fn strengths(&self, entry: usize) -> impl Iterator<Item = (usize, f32)> {
        let Entry { matches, length, .. } = &self.entries[entry];
        let length = (*length as f32 / self.mean_length).min(LONGEST);
        let damping = SATURATION * (1.0 - LENGTH_EFFECT + LENGTH_EFFECT * length);
        self.matches[matches.start as usize..matches.end as usize].iter().map(
            move |&(word, count)| {
                (word as usize, (1.0 + SATURATION) * count as f32 / (count as f32 + damping))
            },
        )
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
