//! Decides what is related enough to be returned at all.
//!
//! The bars are on similarities, not on ranks or scores, so they need no other memories to compare
//! with. There are two heights: some memory must clear the first for there to be any answer, since
//! that shows the query to be about something that is stored; the rest need only clear the second.

use super::{Signal, ask::Topic, rank::Ranked, signals::Signals};

struct Bar {
    first: f32,
    rest: f32,
}

/// Someone asked, and can pass over a poor hit more easily than guess at a missing one.
const ASKED: Bar = Bar { first: 0.225, rest: 0.16 };

/// Nobody asked, so a poor hit is noise in every prompt.
const STRICT: Bar = Bar { first: 0.30, rest: 0.23 };

/// Among many memories, some resemble any query by chance. So beyond a crowd of this size, the
/// first height rises with each tenfold growth.
const CROWD: f32 = 100.0;
const RISE: f32 = 0.025;

/// Drops what falls below the bar.
pub(super) fn apply(ranked: &mut Vec<Ranked>, topic: Topic, strict: bool) {
    let bar = if strict { STRICT } else { ASKED };
    let first = |entry: &Ranked| bar.first + RISE * (entry.crowd as f32 / CROWD).log10().max(0.0);
    let own = |entry: &Ranked| match topic {
        Topic::None if strict => 0.0,
        Topic::Period if !strict => {
            similarity(&entry.signals).max(entry.signals.value(Signal::Period) * first(entry))
        }
        _ => similarity(&entry.signals),
    };
    if ranked.iter().all(|entry| own(entry) < first(entry)) {
        ranked.clear();
    }
    // A reply may be relevant for the sake of the turns around it.
    ranked.retain(|entry| own(entry) + entry.signals.value(Signal::Nearby) >= bar.rest);
}

fn similarity(signals: &Signals) -> f32 {
    let words = signals.value(Signal::Words).min(1.0);
    0.7 * signals.value(Signal::Meaning) + 0.3 * signals.value(Signal::Together) + 0.1 * words
}
