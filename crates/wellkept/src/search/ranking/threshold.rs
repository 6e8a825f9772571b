//! Decides what is related enough to be returned at all.
//!
//! The thresholds are on similarities, not on ranks or scores, so they need no other memories to compare
//! with. There are two levels: some memory must clear the first for there to be any answer, since
//! that shows the query to be about something that is stored; the rest need only clear the second.
//! Only where nobody asked does the order count too: what is far behind the best is left out.

use super::{Signal, analysis::Topic, score::Ranked, signals::Signals};

struct Threshold {
    first: f32,
    rest: f32,
    /// How far the first level falls with each tenfold step down from [`CROWD`].
    fall: f32,
    /// How much faster it rises beyond [`LARGE_CROWD`].
    further: f32,
}

/// Someone asked, and can pass over a poor hit more easily than guess at a missing one.
const ASKED: Threshold = Threshold { first: 0.225, rest: 0.16, fall: 0.04, further: 0.05 };

/// Nobody asked, so a poor hit is noise in every prompt.
const STRICT: Threshold = Threshold { first: 0.30, rest: 0.23, fall: 0.0, further: 0.08 };

/// Among many memories, some resemble any query by chance. So beyond a crowd of this size, the
/// first level rises with each tenfold growth.
const CROWD: f32 = 100.0;
const RISE: f32 = 0.025;

/// From this size on, nearly every subject has a memory that touches on it.
const LARGE_CROWD: f32 = 3000.0;

/// Beside a good answer, a memory with none of the query's words needs this share of its similarity.
const SHARE_OF_BEST: f32 = 0.4;

/// Where nobody asked, a memory this many points behind the best is seldom a second answer.
const STRICT_GAP: f32 = 3.0;

/// Drops what falls below the threshold.
pub(crate) fn apply(ranked: &mut Vec<Ranked>, topic: Topic, strict: bool) {
    let threshold = if strict { STRICT } else { ASKED };
    let first = |entry: &Ranked| {
        let steps = (entry.crowd as f32 / CROWD).log10();
        let further = (entry.crowd as f32 / LARGE_CROWD).log10().max(0.0) * threshold.further;
        threshold.first + steps * if steps > 0.0 { RISE } else { threshold.fall } + further
    };
    let own = |entry: &Ranked| {
        let similarity = similarity(&entry.signals);
        match topic {
            Topic::None if strict => 0.0,
            _ if strict => similarity,
            // Without the model's view, one shared word is all the evidence that there can be.
            _ if entry.by_word_alone => similarity.max(first(entry)),
            Topic::Period => similarity.max(entry.signals.value(Signal::Period) * first(entry)),
            Topic::None | Topic::Subject => similarity,
        }
    };
    if ranked.iter().all(|entry| own(entry) < first(entry)) {
        ranked.clear();
    }
    let best = ranked.iter().map(own).fold(0.0, f32::max);
    ranked.retain(|entry| {
        let value = |signal| entry.signals.value(signal);
        let is_bare = [Signal::Words, Signal::Period, Signal::Chatter].map(value) == [0.0; 3];
        let rest = threshold.rest.min(first(entry));
        let level = if is_bare { rest.max(SHARE_OF_BEST * best) } else { rest };
        // A reply may be relevant for the sake of the turns around it.
        own(entry) + value(Signal::Nearby) >= level
    });
    if let Some(best) = ranked.first().map(|best| best.points).filter(|_| strict) {
        ranked.retain(|entry| entry.points >= best - STRICT_GAP);
    }
}

/// Whether an entry is related clearly enough to be worth another request.
pub(crate) fn is_clear(entry: &Ranked) -> bool {
    similarity(&entry.signals) >= STRICT.first
}

fn similarity(signals: &Signals) -> f32 {
    let words = signals.value(Signal::Words).min(1.0);
    0.7 * signals.value(Signal::Meaning) + 0.3 * signals.value(Signal::Together) + 0.1 * words
}
