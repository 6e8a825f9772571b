//! Writing a great deal without holding other writers up.

use std::time::{Duration, Instant};

use super::Context;
use crate::{commit::Commit, domain::Result};

/// The memories that one transaction changes.
pub(super) const BATCH: usize = 250;

/// How long transactions may follow one another without a pause.
const STINT: Duration = Duration::from_millis(400);

/// SQLite has no queue: a waiting writer tries again every 100 ms, and would keep finding the next
/// batch at work. A longer pause than that is sure to let it in.
const PAUSE: Duration = Duration::from_millis(120);

/// A series of transactions that leaves gaps for other writers.
pub(super) struct Throttle {
    /// When the first transaction since the last pause began.
    since: Option<Instant>,
}

impl Throttle {
    pub(super) fn new() -> Self {
        Self { since: None }
    }

    pub(super) fn write<T>(
        &mut self,
        space: &Context,
        work: impl FnOnce(&mut Commit<'_>) -> Result<T>,
    ) -> Result<T> {
        if self.since.take_if(|since| since.elapsed() > STINT).is_some() {
            std::thread::sleep(PAUSE);
        }
        self.since.get_or_insert_with(Instant::now);
        space.write(work)
    }

    /// Does `work` for each item, a batch to a transaction.
    pub(super) fn in_batches<T>(
        &mut self,
        space: &Context,
        items: &[T],
        mut work: impl FnMut(&mut Commit<'_>, &T) -> Result<()>,
    ) -> Result<()> {
        items.chunks(BATCH).try_for_each(|batch| {
            self.write(space, |commit| batch.iter().try_for_each(|item| work(commit, item)))
        })
    }
}
