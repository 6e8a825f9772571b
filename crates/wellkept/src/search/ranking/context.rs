//! The signals that need no token vectors: when, by whom and how something was said.

use super::{Signal, analysis::ParsedQuery, scan::Scan};
use crate::search::index::Day;

const RECENCY_HALF_LIFE_DAYS: f32 = 30.0;

/// People tell of things for some days after they happen, and seldom before.
const DAYS_TOLD_BEFORE: f32 = 2.0;
const DAYS_TOLD_AFTER: f32 = 7.0;

/// Beyond this, being later in a conversation makes no difference.
const LATE_POSITION: u32 = 30;

/// The value of `signal` for an entry, or 0 if it does not apply or needs token vectors.
pub(super) fn measure(scan: &Scan<'_>, parsed: &ParsedQuery, entry: usize, signal: Signal) -> f32 {
    let entry = &scan.entries[entry];
    let facts = &entry.row.card.facts;
    match (signal, entry.turn) {
        (Signal::Words, _) => entry.words,
        (Signal::Period, _) => period(parsed, facts.day, &facts.dates),
        (Signal::Speaker, _) => speaker(scan, entry.is_anothers),
        (Signal::Recency, _) => {
            let days = parsed.now.duration_since(facts.at).as_secs().max(0) as f32 / 86_400.0;
            0.5_f32.powf(days / RECENCY_HALF_LIFE_DAYS)
        }
        (Signal::Chatter, Some(_)) => 1.0,
        (Signal::ThreadWords, Some(turn)) => scan.threads[turn.thread as usize].words,
        (Signal::News, Some(_)) => f32::from(!facts.dates.is_empty()),
        (Signal::Question, Some(_)) => f32::from(facts.questions) / 100.0,
        (Signal::Position, Some(turn)) => (turn.position.min(LATE_POSITION) as f32).ln_1p(),
        (Signal::Length, Some(_)) => (entry.row.passages().count().max(1) as f32).ln(),
        _ => 0.0,
    }
}

/// For what was said on `day` and speaks of `dates`: 1 inside the query's period, fading to 0 with
/// distance from it.
pub(super) fn period(parsed: &ParsedQuery, day: Day, dates: &[[Day; 2]]) -> f32 {
    let Some([first, last]) = parsed.period else { return 0.0 };
    if dates.iter().any(|span| speaks_of_period(parsed, span)) {
        return 1.0;
    }
    let distance =
        ((first - day) as f32 / DAYS_TOLD_BEFORE).max((day - last) as f32 / DAYS_TOLD_AFTER);
    if distance < 4.0 { (-distance.max(0.0)).exp() } else { 0.0 }
}

pub(super) fn speaks_of_period(parsed: &ParsedQuery, &[from, to]: &[Day; 2]) -> bool {
    // "Last year" overlaps any month of that year, and says little about that month.
    (parsed.period).is_some_and(|[first, last]| {
        from <= last && first <= to && to - from <= (last - first).max(31)
    })
}

/// -1 for the words of someone other than the speaker whom the query names.
pub(super) fn speaker(scan: &Scan<'_>, is_anothers: bool) -> f32 {
    if scan.census.names_speaker && is_anothers { -1.0 } else { 0.0 }
}
