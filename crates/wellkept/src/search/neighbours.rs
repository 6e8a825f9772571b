//! The one pair finder: the stored memories that a given one may repeat or correct.

use jiff::Timestamp;

use super::{
    index::{Card, Cards, Line, QueryVector, TextHash},
    ranking::TopK,
};
use crate::{domain::Kind, language::tokeniser::Term, store::Seq};

/// A writer reads each of them, so there are few.
const MOST: usize = 3;

/// "I live in Leeds" and "I moved to Porto" are about this close; two facts about one project are not.
const NEAR_IN_MEANING: f32 = 0.45;

/// The share of their terms, grammar included, that two statements on one subject have in common.
const NEAR_IN_WORDS: f32 = 0.5;

/// This many of the nearest by their sketches are measured exactly.
const MEASURED_EXACTLY: usize = 48;

/// Comparing every pair of a large batch would take quadratic time. So beyond this many comparisons,
/// about a second's worth, each memory is compared only with those that arrived near it.
const COMPARISONS: usize = 100_000_000;
const LEAST_REACH: usize = 2000;

/// The memories in use in one space, among which neighbours are found.
pub(crate) struct Neighbours<'a> {
    /// In the order of arrival.
    lines: Vec<Line<'a>>,
    /// How far to either side of a memory its neighbours are looked for.
    reach: usize,
}

impl<'a> Neighbours<'a> {
    /// Prepares to find the neighbours of `batch` memories.
    pub(crate) fn new(cards: &'a Cards, batch: usize, now: Timestamp) -> Self {
        let in_use = |Line { row, .. }: &Line<'_>| {
            let holds = || row.card.facts.expires.is_none_or(|expires| expires >= now);
            !row.archived && row.kind != Kind::File && (row.is_plain || holds())
        };
        let reach = (COMPARISONS / 2 / batch.max(1)).max(LEAST_REACH);
        Self { lines: cards.lines().filter(in_use).collect(), reach }
    }

    /// The few memories nearest to `seq` that its project sees, the nearest first. Claims are
    /// compared with claims, and events with events.
    pub(crate) fn of(&self, seq: Seq) -> Vec<Seq> {
        let Ok(place) = self.lines.binary_search_by_key(&seq, |line| line.row.card.seq) else {
            return Vec::new();
        };
        let Some(subject) = Subject::new(self.lines[place]) else { return Vec::new() };
        let (own, mut likeliest) = (subject.line.row, TopK::new(MEASURED_EXACTLY));
        let window = place.saturating_sub(self.reach)..self.lines.len().min(place + self.reach);
        for other in window.filter(|other| *other != place) {
            let line = &self.lines[other];
            let is_seen = line.row.project.is_none() || line.row.project == own.project;
            if is_seen && line.row.kind.is_claim() == own.kind.is_claim() {
                likeliest.offer((subject.estimate(line), other));
            }
        }
        let cards = likeliest.finish().map(|other| &*self.lines[other].row.card);
        let mut near: Vec<_> =
            cards.filter_map(|card| Some((subject.nearness(card)?, card.seq))).collect();
        near.sort_by(|left, right| right.0.total_cmp(&left.0).then(right.1.cmp(&left.1)));
        near.into_iter().take(MOST).map(|(_, seq)| seq).collect()
    }
}

/// What a memory is about, judged by its opening passage.
struct Subject<'a> {
    line: Line<'a>,
    vector: Option<QueryVector>,
    terms: &'a [Term],
}

impl<'a> Subject<'a> {
    fn new(line: Line<'a>) -> Option<Self> {
        let passage = line.row.passages().next()?;
        Some(Self { line, vector: QueryVector::new(passage.vector), terms: passage.terms })
    }

    fn vector_for(&self, model: Option<TextHash>) -> Option<&QueryVector> {
        self.vector.as_ref().filter(|_| model == self.line.row.model)
    }

    /// A guess at [`Self::nearness`] that need not read the card.
    fn estimate(&self, other: &Line<'_>) -> f32 {
        let by_meaning =
            self.vector_for(other.row.model).and_then(|own| own.estimate(other.sketches));
        by_meaning.unwrap_or_else(|| {
            let (own, other) = (self.line.row.term_sketch, other.row.term_sketch);
            (own & other).count_ones() as f32 / (own | other).count_ones().max(1) as f32
        })
    }

    /// `None` if `other` is about something else.
    fn nearness(&self, other: &Card) -> Option<f32> {
        let passage = other.passages().next()?;
        if let Some(cosine) =
            self.vector_for(other.model).and_then(|own| own.cosine(passage.vector))
        {
            return (cosine >= NEAR_IN_MEANING).then_some(cosine);
        }
        let common = passage.terms.iter().filter(|term| self.terms.contains(term)).count();
        let total = self.terms.len() + passage.terms.len();
        let overlap = common.min(self.terms.len()) as f32 * 2.0 / total as f32;
        (overlap >= NEAR_IN_WORDS).then_some(overlap)
    }
}
