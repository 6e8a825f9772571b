//! Finds the stored memories that a new one may repeat or correct.

use std::collections::BTreeSet;

use super::{Card, Line, Probe, is_searchable};
use crate::{
    api::Space,
    domain::{Kind, Result, Status},
    language::tokeniser::Term,
    store::Record,
};

/// The writer reads each of them, so there are few.
const MOST: usize = 3;

/// "I live in Leeds" and "I moved to Porto" are about this close; two facts about one project are not.
const NEAR_IN_MEANING: f32 = 0.45;

/// A guess at a cosine that high is seldom lower than this.
const WORTH_A_LOOK: f32 = 0.27;

/// The share of their terms, grammar included, that two statements on one subject have in common.
const NEAR_IN_WORDS: f32 = 0.5;

impl Space {
    /// The few active memories nearest to `record` that its project sees, the nearest first.
    /// Claims are compared with claims, and events with events.
    pub(crate) fn related(&self, record: &Record) -> Result<Vec<Record>> {
        let cards = self.cards()?;
        let Some(subject) = cards.get(record.seq).and_then(Subject::of) else {
            return Ok(Vec::new());
        };
        let (own, now) = (subject.card, self.now().timestamp());
        let mut near: Vec<_> = (cards.lines())
            .filter(|line| subject.may_be_near(line))
            .map(|line| &*line.row.card)
            .filter(|card| {
                let facts = &card.facts;
                card.seq != own.seq
                    && facts.kind.is_claim() == own.facts.kind.is_claim()
                    && facts.kind != Kind::File
                    && !facts.archived
                    && facts.expires.is_none_or(|expires| expires >= now)
                    && (facts.project.is_none() || facts.project == own.facts.project)
            })
            .filter_map(|card| Some((subject.nearness(card)?, card.seq)))
            .collect();
        near.sort_by(|left, right| right.0.total_cmp(&left.0).then(right.1.cmp(&left.1)));
        self.read(|tx| {
            let mut records = Vec::new();
            for &(_, seq) in near.iter().take(MOST) {
                let in_use = |other: &Record| {
                    is_searchable(&other.memory) && other.memory.status == Status::Active
                };
                records.extend(tx.memory(seq)?.filter(in_use));
            }
            Ok(records)
        })
    }
}

/// What a memory is about, judged by its opening passage.
struct Subject<'a> {
    card: &'a Card,
    probe: Option<Probe>,
    terms: BTreeSet<Term>,
    length: usize,
}

impl<'a> Subject<'a> {
    fn of(card: &'a Card) -> Option<Self> {
        let passage = card.passages().next()?;
        let terms = passage.terms.iter().copied().collect();
        Some(Self { card, probe: Probe::new(passage.vector), terms, length: passage.terms.len() })
    }

    fn may_be_near(&self, other: &Line<'_>) -> bool {
        let probe = self.probe.as_ref().filter(|_| other.row.model == self.card.model);
        probe
            .and_then(|probe| probe.estimate(other.sketches))
            .is_none_or(|guess| guess >= WORTH_A_LOOK)
    }

    /// `None` if `other` is about something else.
    fn nearness(&self, other: &Card) -> Option<f32> {
        let passage = other.passages().next()?;
        let probe = self.probe.as_ref().filter(|_| other.model == self.card.model);
        if let Some(cosine) = probe.and_then(|probe| probe.cosine(passage.vector)) {
            return (cosine >= NEAR_IN_MEANING).then_some(cosine);
        }
        let common = passage.terms.iter().filter(|term| self.terms.contains(*term)).count();
        let overlap =
            common.min(self.length) as f32 * 2.0 / (self.length + passage.terms.len()) as f32;
        (overlap >= NEAR_IN_WORDS).then_some(overlap)
    }
}
