//! Bookkeeping that waits for a moment when no writer is at work.

use std::collections::{BTreeMap, HashMap};

use jiff::{Timestamp, civil::Date};
use parking_lot::Mutex;

use super::{Counter, Seq, SpaceStore, Tx, Usage};
use crate::domain::{Result, SpaceId};

/// Bookkeeping that could not be recorded because a writer was at work. It goes with the space's
/// next read; a process that ends first loses it, which costs at most some idle time and a count.
#[derive(Default)]
pub(crate) struct Backlog(Mutex<HashMap<SpaceId, Due>>);

#[derive(Default)]
struct Due {
    uses: BTreeMap<Seq, Usage>,
    tallies: BTreeMap<(Date, Counter), usize>,
}

impl Due {
    fn add_use(&mut self, seq: Seq, new: Usage) {
        let usage = self.uses.entry(seq).or_insert(Usage { count: 0, ..new });
        *usage = Usage { last: usage.last.max(new.last), count: usage.count + new.count };
    }

    fn write(&self, tx: &mut Tx<'_>) -> Result<()> {
        let mut alike = BTreeMap::<Usage, Vec<Seq>>::new();
        self.uses.iter().for_each(|(seq, usage)| alike.entry(*usage).or_default().push(*seq));
        alike.iter().try_for_each(|(usage, seqs)| tx.add_usage_to_each(seqs, *usage))?;
        self.tallies.iter().try_for_each(|((day, tally), sum)| tx.add_tally(*day, *tally, *sum))
    }
}

impl Backlog {
    /// Adds to a day's count. Nothing is written until the next [`Self::flush`].
    pub(crate) fn count(&self, space: &SpaceId, day: Date, counter: Counter, amount: usize) {
        let mut backlog = self.0.lock();
        *backlog.entry(space.clone()).or_default().tallies.entry((day, counter)).or_default() +=
            amount;
    }

    /// Writes a use of each of `seqs` and whatever else is due, or keeps it all for the next time.
    pub(crate) fn flush(
        &self,
        store: SpaceStore<'_>,
        seqs: impl IntoIterator<Item = Seq>,
        now: Timestamp,
    ) {
        let mut due = self.0.lock().remove(store.id).unwrap_or_default();
        seqs.into_iter().for_each(|seq| due.add_use(seq, Usage::once(now)));
        if (due.uses.is_empty() && due.tallies.is_empty()) || store.best_effort(|tx| due.write(tx))
        {
            return;
        }
        let mut backlog = self.0.lock();
        let later = backlog.entry(store.id.clone()).or_default();
        due.uses.into_iter().for_each(|(seq, usage)| later.add_use(seq, usage));
        for (key, sum) in due.tallies {
            *later.tallies.entry(key).or_default() += sum;
        }
    }
}
