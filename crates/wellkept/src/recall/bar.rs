//! Decides what is related enough to be returned at all.

use super::{Signal, rank::Ranked};

/// Drops what falls below the bar.
pub(super) fn apply(ranked: &mut Vec<Ranked>, strict: bool) {
    let evidence = |ranked: &Ranked| {
        let value = |signal| ranked.signals.value(signal);
        (value(Signal::Meaning) + value(Signal::NearWords)) / 2.0 + 0.2 * value(Signal::Coverage)
    };
    let context = |ranked: &Ranked| {
        ranked.signals.value(Signal::Window) + ranked.signals.value(Signal::Thread)
    };
    let (lead, follow) = if strict { (0.33, 0.27) } else { (0.23, 0.18) };
    if ranked.iter().all(|ranked| evidence(ranked) < lead) {
        ranked.clear();
    }
    ranked.retain(|ranked| evidence(ranked) + context(ranked) >= follow);
}
