//! Picks the entries that are worth reading token vectors for.
//!
//! The weights here are rough stand-ins for the signals that those vectors will give. They decide
//! only who is on the list, never the order of the hits.

use std::collections::BTreeSet;

use super::{
    Signal,
    ask::{Ask, Meaning},
    close::by_words,
    context,
    scan::Scan,
    signals::Signals,
};

/// Turns and other entries have places of their own, so that chatter cannot crowd out facts.
const TURNS: usize = 80;
const OTHERS: usize = 40;

/// This many times as many turns as have places are weighed with their context.
const POOL: usize = 3;

/// The best few turns bring their neighbours, since an answer may share nothing with the query.
const WITH_NEIGHBOURS: usize = 24;

/// At least the `wanted` likeliest entries, by their numbers in the scan.
pub(super) fn shortlist(
    scan: &Scan<'_>,
    ask: &Ask,
    meaning: Option<&Meaning>,
    wanted: usize,
) -> BTreeSet<usize> {
    let cosine = |entry: usize| {
        let entry = &scan.entries[entry];
        Meaning::blend(meaning, entry.cosine, by_words(entry.words))
    };
    let (mut turns, mut others) = (Vec::new(), Vec::new());
    for (number, entry) in scan.entries.iter().enumerate() {
        let period = context::period(ask, &entry.card.facts);
        if entry.words > 0.0 || entry.cosine.is_some() || period > 0.0 {
            let speaker = context::speaker(scan, ask, &entry.card.facts);
            let thread = entry.turn.map_or(0.0, |turn| scan.threads[turn.thread as usize].words);
            let rough =
                cosine(number) + 0.6 * entry.words + 0.4 * period + 0.2 * speaker + 0.3 * thread;
            if entry.turn.is_some() { &mut turns } else { &mut others }.push((rough, number));
        }
    }

    let places = wanted.max(TURNS);
    let turns = best(turns, POOL * places);
    let neighbours =
        turns.iter().take(WITH_NEIGHBOURS).flat_map(|&entry| scan.around(entry, &[-1, 1, 2]));
    let pool: BTreeSet<usize> = neighbours.chain(turns.iter().copied()).collect();
    let in_context = |entry: usize| {
        let known = Signals::new(|signal| match signal {
            Signal::Meaning => cosine(entry),
            _ => context::measure(scan, ask, entry, signal),
        });
        let nearby = scan.words_together(scan.around(entry, &[-2, -1, 0, 1, 2]));
        let before = scan.around(entry, &[-1]).map(cosine).fold(cosine(entry), f32::max);
        (
            known.total()
                + 3.0 * (cosine(entry) + before + scan.entries[entry].words)
                + 7.0 * nearby,
            entry,
        )
    };
    let turns = best(pool.into_iter().map(in_context).collect(), places);
    turns.into_iter().chain(best(others, wanted.max(OTHERS))).collect()
}

/// The entries with the highest scores, in order. Of equals, the later arrival comes first.
pub(super) fn best(mut scored: Vec<(f32, usize)>, count: usize) -> Vec<usize> {
    let order = |left: &(f32, usize), right: &(f32, usize)| {
        right.0.total_cmp(&left.0).then(right.1.cmp(&left.1))
    };
    if scored.len() > count {
        scored.select_nth_unstable_by(count, order);
        scored.truncate(count);
    }
    scored.sort_unstable_by(order);
    scored.into_iter().map(|(_, entry)| entry).collect()
}
