//! What this process has done since it started, for a server's metrics. None of it reads the store.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// A number that any thread may add to.
#[derive(Debug, Default)]
pub struct Count(AtomicU64);

impl Count {
    /// The sum so far.
    pub fn get(&self) -> u64 {
        self.0.load(Relaxed)
    }

    pub(crate) fn add(&self, amount: u64) {
        self.0.fetch_add(amount, Relaxed);
    }
}

/// The counts of one engine.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Activity {
    /// Pairs that were put to the judge.
    pub pairs_judged: Count,
    /// The time that it took.
    pub judging_microseconds: Count,
    /// Memories that it could not judge yet.
    pub judgements_put_off: Count,
    /// Runs of upkeep that began.
    pub upkeep_runs: Count,
    /// Memories that those archived.
    pub archived: Count,
    /// Summaries that they could not make.
    pub failed_summaries: Count,
    /// Large writes that were handed over to be encoded.
    pub encodings_queued: Count,
    /// Those of them that are done.
    pub encodings_done: Count,
}
