//! Picks the entries that are worth reading token vectors for.
//!
//! The weights here are rough stand-ins for the signals that those vectors will give. They decide
//! only who is on the list, never the order of the hits.

use std::{cmp::Ordering, collections::BTreeSet};

use super::{
    Signal,
    analysis::{EncodedQuery, ParsedQuery},
    context,
    rerank::by_words,
    scan::Scan,
    signals::Signals,
};

/// Of turns and of other entries, this many are measured exactly. In a larger space they are picked
/// by a guess at their cosine, which is several times quicker.
const MEASURED_EXACTLY: usize = 600;

/// Turns and other entries have places of their own, so that chatter cannot crowd out facts.
const TURNS: usize = 80;
const OTHERS: usize = 40;

/// This many times as many turns as have places are weighed with their context.
const POOL: usize = 3;

/// The best few turns bring their neighbours, since an answer may share nothing with the query.
const WITH_NEIGHBOURS: usize = 24;

/// The signals that are known of a row before its card is read.
#[derive(Clone, Copy, Default)]
pub(super) struct Rough {
    pub(super) words: f32,
    pub(super) period: f32,
    pub(super) speaker: f32,
    /// Its conversation's words.
    pub(super) thread: f32,
}

impl Rough {
    pub(super) fn score(&self, meaning: Option<&EncodedQuery>, cosine: Option<f32>) -> f32 {
        let Self { words, period, speaker, thread } = *self;
        let cosine = EncodedQuery::blend(meaning, cosine, by_words(words));
        cosine + 0.6 * words + 0.4 * period + 0.2 * speaker + 0.3 * thread
    }
}

/// At least the `wanted` likeliest entries, by their numbers in the scan.
pub(super) fn shortlist(
    scan: &Scan<'_>,
    parsed: &ParsedQuery,
    meaning: Option<&EncodedQuery>,
    wanted: usize,
) -> BTreeSet<usize> {
    let cosine = |entry| {
        EncodedQuery::blend(meaning, scan.cosine(entry), by_words(scan.entries[entry].words))
    };
    let rough = |number: usize, cosine: Option<f32>| {
        let entry = &scan.entries[number];
        let facts = &entry.row.card.facts;
        let rough = Rough {
            words: entry.words,
            period: parsed.period.map_or(0.0, |_| context::period(parsed, facts.day, &facts.dates)),
            speaker: context::speaker(scan, entry.is_anothers),
            thread: entry.turn.map_or(0.0, |turn| scan.threads[turn.thread as usize].words),
        };
        (rough.words > 0.0 || cosine.is_some() || rough.period > 0.0)
            .then(|| (rough.score(meaning, cosine), number))
    };
    let places = wanted.max(TURNS);
    let mut leaders = [(); 2].map(|()| TopK::new(MEASURED_EXACTLY.max(POOL * places)));
    for (number, entry) in scan.entries.iter().enumerate() {
        if let Some(scored) = rough(number, scan.estimate(number)) {
            leaders[usize::from(entry.turn.is_some())].offer(scored);
        }
    }
    let [others, turns] = leaders.map(|top| -> Vec<_> {
        top.finish().filter_map(|entry| rough(entry, scan.cosine(entry))).collect()
    });

    let turns = best(turns, POOL * places);
    let neighbours =
        turns.iter().take(WITH_NEIGHBOURS).flat_map(|&entry| scan.around(entry, &[-1, 1, 2]));
    let pool: BTreeSet<usize> = neighbours.chain(turns.iter().copied()).collect();
    let in_context = |entry: usize| {
        let own = cosine(entry);
        let known = Signals::new(|signal| match signal {
            Signal::Meaning => own,
            _ => context::measure(scan, parsed, entry, signal),
        });
        let nearby = scan.words_together(scan.around(entry, &[-2, -1, 0, 1, 2]));
        let before = scan.around(entry, &[-1]).map(cosine).fold(own, f32::max);
        (known.total() + 3.0 * (own + before + scan.entries[entry].words) + 7.0 * nearby, entry)
    };
    let turns = best(pool.into_iter().map(in_context).collect(), places);
    turns.into_iter().chain(best(others, wanted.max(OTHERS))).collect()
}

/// The entries with the highest scores, in order. Of equals, the later arrival comes first.
pub(crate) fn best<T: Ord>(mut scored: Vec<(f32, T)>, count: usize) -> Vec<T> {
    keep_best(&mut scored, count);
    scored.sort_unstable_by(order);
    scored.into_iter().map(|(_, entry)| entry).collect()
}

fn order<T: Ord>(left: &(f32, T), right: &(f32, T)) -> Ordering {
    right.0.total_cmp(&left.0).then(right.1.cmp(&left.1))
}

/// Drops all but the best `count`, and returns the highest score that was dropped.
fn keep_best<T: Ord>(scored: &mut Vec<(f32, T)>, count: usize) -> Option<f32> {
    let dropped = (scored.len() > count).then(|| scored.select_nth_unstable_by(count, order).1.0);
    scored.truncate(count);
    dropped
}

/// Keeps the best of a stream of entries. Most are turned away by one comparison.
pub(crate) struct TopK<T> {
    kept: Vec<(f32, T)>,
    count: usize,
    floor: f32,
    has_repeats: bool,
}

impl<T: Ord> TopK<T> {
    pub(crate) fn new(count: usize) -> Self {
        Self { kept: Vec::new(), count, floor: f32::MIN, has_repeats: false }
    }

    /// For entries that may be offered several times, as a memory is for each of its passages. The best
    /// score counts.
    pub(crate) fn with_repeats(count: usize) -> Self {
        Self { has_repeats: true, ..Self::new(count) }
    }

    pub(crate) fn would_keep(&self, score: f32) -> bool {
        score >= self.floor
    }

    pub(crate) fn offer(&mut self, scored: (f32, T)) {
        if self.would_keep(scored.0) {
            self.kept.push(scored);
            if self.kept.len() >= 3 * self.count {
                self.trim();
            }
        }
    }

    fn trim(&mut self) {
        if self.has_repeats {
            self.kept.sort_unstable_by(|left, right| left.1.cmp(&right.1).then(order(left, right)));
            self.kept.dedup_by(|next, best| next.1 == best.1);
        }
        self.floor = keep_best(&mut self.kept, self.count).unwrap_or(self.floor);
    }

    /// The best first.
    pub(crate) fn into_sorted(mut self) -> Vec<T> {
        self.trim();
        best(self.kept, self.count)
    }

    /// In no order.
    pub(crate) fn finish(mut self) -> impl Iterator<Item = T> {
        self.trim();
        self.kept.into_iter().map(|(_, entry)| entry)
    }
}
