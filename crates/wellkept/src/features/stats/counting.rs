//! Counting, as memory is written and read, what cannot be worked out from the store afterwards.

use jiff::{SignedDuration, Timestamp};

use crate::{
    api::Space,
    commit::{Ledger, Outcome, Settled, gate::Admitted},
    domain::{Kind, Memory, Result, Trigger, WarningCode},
    language::wording::{self, Likeness},
    store::Counter,
};

/// A memory that was used this recently is taken to be in the agent's context: about a working day.
const DELIVERY_LASTS: SignedDuration = SignedDuration::from_hours(12);

impl Space {
    /// Counts what recall returned. It is written with the [`Space::record_use`] that follows.
    pub(crate) fn count_recalled<'a>(&self, memories: impl IntoIterator<Item = &'a Memory>) {
        for memory in memories {
            self.tally(Counter::Recalled, 1);
            let stale = memory.warnings.iter().any(|warning| warning.code == WarningCode::Stale);
            self.tally(Counter::Stale, stale.into());
        }
    }

    /// Counts tokens that were put into an agent's context without its asking. A briefing counts
    /// its own.
    pub(crate) fn count_injected(&self, tokens: usize) {
        self.tally(Counter::Injected, tokens);
        self.record_use([]);
    }

    /// Counts a new memory as a repeat if it only rewords one of those `related` to it.
    pub(crate) fn count_rewording(&self, new: &Memory, related: &[Memory]) {
        let reworded = |old: &&Memory| {
            old.kind.is_claim()
                && wording::compare(&old.text, &new.text) == Some(Likeness::Duplicate)
        };
        if new.kind.is_claim()
            && let Some(old) = related.iter().find(reworded)
        {
            self.tally(Counter::Repeated, 1);
            let omitted = is_correction(new) && !was_delivered(old, self.now().timestamp());
            self.tally(Counter::Omitted, omitted.into());
            self.record_use([]);
        }
    }
}

impl Ledger<'_> {
    /// As [`Ledger::settle`], counting the write and whether it was a repeat.
    pub(crate) fn settle_and_count(&mut self, new: Admitted) -> Result<Settled> {
        // A repeat counts as use, so the last use has to be read before it.
        let known = if is_correction(&new.memory) { self.rival(&new.memory)? } else { None };
        let settled = self.settle(new)?;
        let today = self.space.now().date();
        self.tx.add_tally(today, Counter::Offered, 1)?;
        if settled.outcome == Outcome::Unchanged {
            self.tx.add_tally(today, Counter::Repeated, 1)?;
            if known.is_some_and(|known| !was_delivered(&known.memory, self.now)) {
                self.tx.add_tally(today, Counter::Omitted, 1)?;
            }
        }
        Ok(settled)
    }
}

fn is_correction(memory: &Memory) -> bool {
    memory.trigger == Some(Trigger::Corrected)
}

/// Whether an agent at work now has been given all of a memory, and not just its title.
fn was_delivered(memory: &Memory, now: Timestamp) -> bool {
    let always_briefed = memory.is_standing() || memory.kind == Kind::Profile;
    always_briefed || memory.last_used.is_some_and(|used| now.duration_since(used) < DELIVERY_LASTS)
}
