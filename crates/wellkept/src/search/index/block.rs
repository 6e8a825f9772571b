//! Cards in memory, in blocks that are laid out for scanning.
//!
//! A search visits every memory, and a card lies wherever the allocator put it. So each block copies
//! what that visit needs into a few arrays, and a card itself is read only for the likeliest. A
//! change lays out one block anew.

use std::{
    collections::BTreeMap,
    sync::{Arc, OnceLock},
};

use super::{
    Card, Class, Passage, TextHash,
    class::MANY_UNENCODED,
    vectors::{sketch, sketch_of_terms},
};
use crate::{domain::Kind, language::tokeniser::Term, store::Seq};

/// Laying out this many cards takes a fraction of a millisecond.
const BLOCK_CARDS: Seq = 256;

/// Cards at one moment. A clone shares the blocks, so a search holds no lock.
#[derive(Clone, Default)]
pub(crate) struct Cards(BTreeMap<Seq, Arc<Block>>);

#[derive(Clone, Default)]
struct Block {
    cards: Vec<Arc<Card>>,
    table: OnceLock<Table>,
}

/// Some cards, laid out for scanning.
#[derive(Clone, Default)]
pub(crate) struct Table {
    rows: Vec<Row>,
    /// For each row in turn, its speaker's terms and then its text's.
    terms: Vec<Term>,
    sketches: Vec<u64>,
}

/// Something that can be a hit: a memory, or one passage of a file.
#[derive(Clone)]
pub(crate) struct Row {
    pub(crate) card: Arc<Card>,
    /// Of a file, where the one passage begins.
    only: Option<u32>,
    /// How many content words it has.
    pub(crate) length: u32,
    pub(crate) class: Class,
    /// The conversation that it is a turn of.
    pub(crate) thread: Option<TextHash>,
    /// The [`sketch_of_terms`] of its text.
    pub(crate) term_sketch: u64,
    speaker_terms: u32,
    text_terms: u32,
    sketch_words: u32,
}

/// A row with its part of the block's arrays.
#[derive(Clone, Copy)]
pub(crate) struct Line<'a> {
    pub(crate) row: &'a Row,
    pub(crate) speaker: &'a [Term],
    pub(crate) terms: &'a [Term],
    /// The [`sketch`] of each passage that has a vector.
    pub(crate) sketches: &'a [u64],
}

impl Cards {
    pub(crate) fn len(&self) -> usize {
        self.0.values().map(|block| block.cards.len()).sum()
    }

    pub(crate) fn get(&self, seq: Seq) -> Option<&Arc<Card>> {
        let block = self.0.get(&(seq / BLOCK_CARDS))?;
        Some(&block.cards[block.place(seq).ok()?])
    }

    /// In the order of arrival.
    pub(crate) fn lines(&self) -> impl Iterator<Item = Line<'_>> {
        self.0.values().flat_map(|block| block.lines())
    }

    /// Puts a card in, or with `None` takes it out, and returns the one that was there.
    pub(super) fn set(&mut self, seq: Seq, card: Option<Card>) -> Option<Arc<Card>> {
        let block = Arc::make_mut(self.0.entry(seq / BLOCK_CARDS).or_default());
        block.table.take();
        let places = block.place(seq).map_or_else(|free| free..free, |taken| taken..taken + 1);
        block.cards.splice(places, card.map(Arc::new)).next()
    }
}

impl Block {
    fn lines(&self) -> impl Iterator<Item = Line<'_>> {
        self.table.get_or_init(|| Table::of(&self.cards)).lines()
    }

    fn place(&self, seq: Seq) -> Result<usize, usize> {
        match self.cards.last() {
            Some(last) if last.seq >= seq => self.cards.binary_search_by_key(&seq, |card| card.seq),
            _ => Err(self.cards.len()),
        }
    }
}

impl Table {
    pub(crate) fn of(cards: &[Arc<Card>]) -> Self {
        let mut table = Self { rows: Vec::with_capacity(cards.len()), ..Self::default() };
        for card in cards {
            if card.facts.kind == Kind::File {
                card.passage_starts().for_each(|start| table.push(card, Some(start)));
            } else {
                table.push(card, None);
            }
        }
        table.terms.shrink_to_fit();
        table.sketches.shrink_to_fit();
        table
    }

    fn push(&mut self, card: &Arc<Card>, only: Option<u32>) {
        let facts = &card.facts;
        self.terms.extend(&facts.speaker);
        let (terms, sketches) = (self.terms.len(), self.sketches.len());
        let (mut length, mut unencoded) = (0, 0);
        for passage in passages(card, only) {
            length += passage.length;
            unencoded += usize::from(passage.vector.is_empty());
            self.terms.extend(passage.terms);
            self.sketches.extend(sketch(passage.vector));
        }
        let class = Class {
            model: card.model,
            unencoded: unencoded.min(MANY_UNENCODED) as u8,
            is_unreadable: unencoded == 0 && self.sketches.len() == sketches,
            ..Class::of(facts)
        };
        self.rows.push(Row {
            card: card.clone(),
            only,
            length,
            class,
            thread: facts.thread.filter(|_| class.is_turn),
            term_sketch: sketch_of_terms(&self.terms[terms..]),
            speaker_terms: facts.speaker.len() as u32,
            text_terms: (self.terms.len() - terms) as u32,
            sketch_words: (self.sketches.len() - sketches) as u32,
        });
    }

    pub(crate) fn lines(&self) -> impl Iterator<Item = Line<'_>> {
        let (mut terms, mut sketches) = (&self.terms[..], &self.sketches[..]);
        self.rows.iter().map_while(move |row| {
            Some(Line {
                row,
                speaker: terms.split_off(..row.speaker_terms as usize)?,
                terms: terms.split_off(..row.text_terms as usize)?,
                sketches: sketches.split_off(..row.sketch_words as usize)?,
            })
        })
    }
}

impl Row {
    pub(crate) fn passages(&self) -> impl Iterator<Item = Passage<'_>> {
        passages(&self.card, self.only)
    }
}

fn passages(card: &Card, only: Option<u32>) -> impl Iterator<Item = Passage<'_>> {
    card.passages_from(only.unwrap_or(0)).take(if only.is_some() { 1 } else { usize::MAX })
}
