//! Measures each signal for the shortlisted entries, and puts them in order.

use std::collections::{BTreeMap, HashMap};

use super::{
    Signal,
    ask::{Ask, Meaning},
    scan::Scan,
    shortlist::{self, Close},
    signals::Signals,
};
use crate::{
    index::{Day, Facts, Name, Probe},
    store::Seq,
};

const RECENCY_HALF_LIFE_DAYS: f32 = 30.0;

/// People tell of things for some days after they happen, and seldom before.
const DAYS_TOLD_BEFORE: f32 = 2.0;
const DAYS_TOLD_AFTER: f32 = 7.0;

/// The match of an entry that has nothing to do with the query.
const ORDINARY_MATCH: f32 = 0.25;

/// How many of the best matches stand for what the query is about.
const LEADERS: usize = 4;

/// An entry with its score.
#[derive(Clone, Debug)]
pub(crate) struct Ranked {
    pub(super) space: usize,
    pub(crate) seq: Seq,
    /// The digest of the passage that matched best.
    pub(super) passage: Name,
    pub(crate) signals: Signals,
    pub(super) points: f32,
}

/// The shortlist, the best first.
pub(super) fn rank(
    scan: &Scan<'_>,
    ask: &Ask,
    meaning: Option<&Meaning>,
    shortlist: &BTreeMap<usize, Close<'_>>,
) -> Vec<Ranked> {
    let mut thread_best = HashMap::new();
    for (&entry, close) in shortlist {
        if let Some(turn) = scan.entries[entry].turn {
            let best = thread_best.entry(turn.thread).or_insert(f32::MIN);
            *best = overall(close).max(*best);
        }
    }
    let encoded = || shortlist.iter().filter(|(entry, _)| scan.entries[**entry].cosine.is_some());
    let leaders = shortlist::best(
        encoded().map(|(&entry, close)| (close.together + 0.4 * close.cosine, entry)).collect(),
        LEADERS,
    );
    let leaders =
        leaders.iter().filter_map(|entry| Probe::new(shortlist[entry].best.1.vector)).collect();
    let step = (scan.entries.len() / 16).max(1);
    let sample = scan
        .entries
        .iter()
        .step_by(step)
        .filter(|entry| entry.cosine.is_some())
        .filter_map(|entry| Probe::new(entry.passages().next()?.1.vector))
        .collect();
    let mut means = vec![0.0; scan.weights.len()];
    for close in shortlist.values() {
        means
            .iter_mut()
            .zip(&close.words)
            .for_each(|(mean, word)| *mean += word / shortlist.len() as f32);
    }
    let ranker = Ranker { scan, ask, meaning, shortlist, thread_best, leaders, sample, means };

    let mut ranked: Vec<_> =
        shortlist.iter().rev().map(|(&entry, close)| ranker.measure(entry, close)).collect();
    ranked.sort_by(|left, right| right.points.total_cmp(&left.points));
    ranked
}

struct Ranker<'a> {
    scan: &'a Scan<'a>,
    ask: &'a Ask,
    meaning: Option<&'a Meaning>,
    shortlist: &'a BTreeMap<usize, Close<'a>>,
    thread_best: HashMap<u32, f32>,
    leaders: Vec<Probe>,
    sample: Vec<Probe>,
    means: Vec<f32>,
}

impl Ranker<'_> {
    fn measure(&self, number: usize, close: &Close<'_>) -> Ranked {
        let Self { scan, ask, .. } = self;
        let entry = &scan.entries[number];
        let facts = &entry.card.facts;
        let around = |steps: &'static [isize]| {
            steps.iter().filter_map(move |&steps| scan.neighbour(number, steps))
        };
        let flag = |holds: bool| f32::from(u8::from(holds));
        let resemblance = |probes: &[Probe]| {
            let sum: Option<f32> =
                probes.iter().map(|probe| probe.cosine(close.best.1.vector)).sum();
            sum.filter(|_| entry.cosine.is_some() && !probes.is_empty())
                .map(|sum| sum / probes.len() as f32)
        };
        let signals = Signals::new(|signal| match signal {
            Signal::Meaning => close.cosine,
            Signal::Words => entry.words,
            Signal::Coverage => scan.strengths(number).map(|(word, _)| scan.weights[word]).sum(),
            Signal::NearWords => self.weighted(close.words.iter().copied()),
            Signal::NearSquared => self.weighted(close.words.iter().map(|word| word * word)),
            Signal::Together => close.together,
            Signal::Subject => close.subject,
            Signal::Focus => close.focus,
            Signal::Standout => close
                .words
                .iter()
                .zip(&self.means)
                .map(|(word, mean)| word - mean)
                .fold(0.0, f32::max),
            Signal::Agreement => {
                Meaning::blend(self.meaning, resemblance(&self.leaders), close.cosine)
            }
            Signal::Hub => Meaning::blend(self.meaning, resemblance(&self.sample), 0.2),
            Signal::Period => period(ask, facts),
            Signal::Speaker => speaker(scan, ask, facts),
            Signal::Dated => flag(ask.wants_date && !facts.dates.is_empty()),
            Signal::HasDate => flag(!facts.dates.is_empty()),
            Signal::Answer => around(&[-1])
                .filter(|&before| scan.entries[before].card.facts.manner.questions > 0)
                .find_map(|before| self.shortlist.get(&before))
                .map_or(0.0, |before| (overall(before) - ORDINARY_MATCH).max(0.0)),
            Signal::Previous => self.supplied(close, around(&[-1])),
            Signal::Window => self.supplied(close, around(&[-2, -1, 1, 2])),
            Signal::Nearby => scan.words_together(around(&[-2, -1, 0, 1, 2])),
            Signal::Thread => {
                entry.turn.map_or(0.0, |turn| self.thread_best[&turn.thread] - overall(close))
            }
            Signal::ThreadWords => entry.turn.map_or(0.0, |turn| {
                scan.words_together(scan.threads[turn.thread as usize].iter().copied())
            }),
            Signal::Fresh => entry.turn.map_or(0.0, |_| {
                let said: Vec<_> = around(&[-1, -2, -3, -4])
                    .flat_map(|before| scan.strengths(before))
                    .map(|(word, _)| word)
                    .collect();
                scan.strengths(number)
                    .filter(|(word, _)| !said.contains(word))
                    .map(|(word, _)| scan.weights[word])
                    .sum()
            }),
            Signal::Question => f32::from(facts.manner.questions) / 100.0,
            Signal::Names => f32::from(facts.manner.names.min(2)) / 2.0,
            Signal::FirstPerson => f32::from(facts.manner.first_person.min(3)) / 3.0,
            Signal::Position => {
                entry.turn.map_or(0.0, |turn| (turn.position.min(30) as f32).ln_1p())
            }
            Signal::Length => entry.turn.map_or(0.0, |_| (entry.passages().count() as f32).ln()),
            Signal::Brevity => {
                entry.turn.map_or(0.0, |_| (21.0 / (close.best.1.length.min(20) as f32 + 1.0)).ln())
            }
            Signal::Chatter => flag(entry.turn.is_some()),
            Signal::Recency => {
                let days = ask.now.duration_since(facts.at).as_secs_f32().max(0.0) / 86_400.0;
                0.5_f32.powf(days / RECENCY_HALF_LIFE_DAYS)
            }
        });
        Ranked {
            space: entry.space,
            seq: entry.card.seq,
            passage: close.best.1.digest,
            points: signals.total(),
            signals,
        }
    }

    fn weighted(&self, values: impl Iterator<Item = f32>) -> f32 {
        values.zip(&self.scan.weights).map(|(value, weight)| value * weight).sum()
    }

    /// How much better the query's words are matched if these other turns may help.
    fn supplied(&self, close: &Close<'_>, others: impl Iterator<Item = usize>) -> f32 {
        let mut best = close.words.clone();
        for other in others {
            let words = self
                .shortlist
                .get(&other)
                .map_or_else(|| shortlist::literal(self.scan, other), |close| close.words.clone());
            best.iter_mut().zip(words).for_each(|(best, word)| *best = best.max(word));
        }
        self.weighted(best.iter().zip(&close.words).map(|(best, own)| best - own))
    }
}

/// One figure for how well an entry matches by itself.
fn overall(close: &Close<'_>) -> f32 {
    0.7 * close.together + 0.3 * close.cosine
}

/// 1 inside the query's period, fading to 0 with distance from it.
pub(super) fn period(ask: &Ask, facts: &Facts) -> f32 {
    let Some([first, last]) = ask.period else { return 0.0 };
    // "Last year" overlaps any month of that year, and says little about that month.
    let speaks_of =
        |&[from, to]: &[Day; 2]| from <= last && first <= to && to - from <= (last - first).max(31);
    if facts.dates.iter().any(speaks_of) {
        return 1.0;
    }
    let distance = ((first - facts.day) as f32 / DAYS_TOLD_BEFORE)
        .max((facts.day - last) as f32 / DAYS_TOLD_AFTER);
    if distance < 4.0 { (-distance.max(0.0)).exp() } else { 0.0 }
}

/// -1 for the words of someone other than the speaker whom the query names.
pub(super) fn speaker(scan: &Scan<'_>, ask: &Ask, facts: &Facts) -> f32 {
    if scan.names_speaker && !facts.speaker.is_empty() && !ask.names(&facts.speaker) {
        -1.0
    } else {
        0.0
    }
}
