//! Measures each signal for the shortlisted entries, and puts them in order.

use std::{
    borrow::Cow,
    collections::{BTreeMap, HashMap},
};

use super::{
    Signal,
    analysis::{EncodedQuery, ParsedQuery},
    context,
    rerank::Match,
    scan::{Census, Scan},
    shortlist,
    signals::Signals,
};
use crate::{
    language::tokeniser::Form,
    search::index::{QueryVector, READABLE, TextHash},
    store::Seq,
};

/// The overall match of an entry that has nothing to do with the query.
const ORDINARY_MATCH: f32 = 0.25;

/// How many of the nearest memories stand for what the query is about.
const LEADERS: usize = 10;

/// An entry with its score.
#[derive(Clone, Debug)]
pub(crate) struct Ranked {
    pub(crate) space: usize,
    pub(crate) seq: Seq,
    /// The digest of the passage that matched best.
    pub(crate) passage: Option<TextHash>,
    pub(crate) signals: Signals,
    pub(crate) points: f32,
    /// How many entries of its sort were searched: turns, or those that stand alone.
    pub(crate) crowd: usize,
    /// It has one of the query's words, and the model can read little of one or the other.
    pub(crate) by_word_alone: bool,
}

/// The examined entries, the best first. Of equals, the later arrival comes first.
pub(super) fn rank(
    scan: &Scan<'_>,
    parsed: &ParsedQuery,
    meaning: Option<&EncodedQuery>,
    examined: &BTreeMap<usize, Match<'_>>,
) -> Vec<Ranked> {
    let (mut thread_best, mut alone) = (HashMap::new(), Vec::new());
    for (&number, close) in examined {
        let entry = &scan.entries[number];
        match entry.turn {
            Some(turn) => {
                let best = thread_best.entry(turn.thread).or_insert(f32::MIN);
                *best = close.overall().max(*best);
            }
            None => alone.extend(scan.cosine(number).map(|cosine| (cosine, number))),
        }
    }
    let leader = |entry| QueryVector::new(examined[&entry].passage?.vector);
    let leaders = shortlist::best(alone, LEADERS).into_iter().filter_map(leader).collect();
    let ranker = Ranker { scan, parsed, meaning, examined, thread_best, leaders };

    let mut ranked: Vec<_> =
        examined.iter().rev().map(|(&entry, close)| ranker.measure(entry, close)).collect();
    let arrival = |entry: &Ranked| (entry.space, entry.seq);
    ranked.sort_by(|left, right| {
        right.points.total_cmp(&left.points).then(arrival(right).cmp(&arrival(left)))
    });
    ranked
}

struct Ranker<'a> {
    scan: &'a Scan<'a>,
    parsed: &'a ParsedQuery,
    meaning: Option<&'a EncodedQuery>,
    examined: &'a BTreeMap<usize, Match<'a>>,
    thread_best: HashMap<u32, f32>,
    leaders: Vec<QueryVector>,
}

impl<'a> Ranker<'a> {
    fn measure(&self, number: usize, close: &Match<'_>) -> Ranked {
        let scan = self.scan;
        let entry = &scan.entries[number];
        let signals = Signals::new(|signal| match (signal, entry.turn) {
            (Signal::Meaning, _) => close.cosine,
            // The curve prefers a fair match of every word to a perfect match of half of them.
            (Signal::NearWords, _) => self.weighted(
                close.words.iter().map(|word| word.min(1.0)).map(|word| word - word * word / 2.0),
            ),
            (Signal::Together, _) => close.together,
            (Signal::Subject, None) => close.subject,
            (Signal::Focus, None) => close.focus,
            (Signal::Agreement, None) => self.agreement(number, close),
            (Signal::Answer, Some(_)) => (scan.around(number, &[-1]))
                .find(|&before| scan.entries[before].row.card.facts.questions > 0)
                .map_or(0.0, |question| (self.close(question).overall() - ORDINARY_MATCH).max(0.0)),
            (Signal::Nearby, Some(_)) => self.supplied(close, scan.around(number, &[-2, -1, 1, 2])),
            (Signal::Thread, Some(turn)) => self.thread_best[&turn.thread] - close.overall(),
            _ => context::measure(scan, self.parsed, number, signal),
        });
        let has_word =
            scan.strengths(number).any(|(word, _)| self.parsed.words[word].form == Form::Content);
        let trust = self.meaning.map_or(0.0, |meaning| meaning.trust);
        let Census { rows, turns, .. } = scan.census;
        let passage = close.passage.map(|passage| passage.digest);
        Ranked {
            space: entry.space,
            seq: entry.row.card.seq,
            passage,
            points: signals.total(),
            signals,
            by_word_alone: has_word && (scan.estimate(number).is_none() || trust < READABLE),
            crowd: if entry.turn.is_some() { turns } else { rows - turns },
        }
    }

    fn close(&self, entry: usize) -> Cow<'a, Match<'a>> {
        let by_spelling = || Cow::Owned(Match::by_spelling(self.scan, self.meaning, entry));
        self.examined.get(&entry).map_or_else(by_spelling, Cow::Borrowed)
    }

    fn weighted(&self, values: impl Iterator<Item = f32>) -> f32 {
        values.zip(&self.scan.weights).map(|(value, weight)| value * weight).sum()
    }

    /// The mean cosine with the leaders. In a small space the missing ones count as unrelated.
    fn agreement(&self, number: usize, close: &Match<'_>) -> f32 {
        let vector = close.passage.filter(|_| self.scan.estimate(number).is_some());
        let sum = vector.and_then(|passage| {
            self.leaders
                .iter()
                .map(|query_vector| query_vector.cosine(passage.vector))
                .sum::<Option<f32>>()
        });
        EncodedQuery::blend(self.meaning, sum.map(|sum| sum / LEADERS as f32), close.cosine)
    }

    /// How much better the query's words are matched if these other turns may help.
    fn supplied(&self, close: &Match<'_>, others: impl Iterator<Item = usize>) -> f32 {
        let mut best = close.words.clone();
        for other in others {
            best.iter_mut()
                .zip(&self.close(other).words)
                .for_each(|(best, word)| *best = best.max(*word));
        }
        self.weighted(best.iter().zip(&close.words).map(|(best, own)| best - own))
    }
}
