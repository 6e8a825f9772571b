//! Recording that memories were used, without ever making a read wait for a writer.

use std::collections::{BTreeMap, HashMap};

use jiff::civil::Date;
use parking_lot::Mutex;

use crate::{
    api::{Role, Space, SpaceId},
    domain::Result,
    store::{Access, Counter, Seq, Tx, Usage},
};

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
        self.uses.iter().try_for_each(|(seq, usage)| tx.add_usage(*seq, *usage))?;
        self.tallies.iter().try_for_each(|((day, tally), sum)| tx.add_tally(*day, *tally, *sum))
    }
}

impl Space {
    /// Counts these memories as used now, and writes the tallies that are due in the same go.
    pub(crate) fn record_use(&self, seqs: impl IntoIterator<Item = Seq>) {
        if !self.leaves_traces() {
            return;
        }
        let now = self.now().timestamp();
        let backlog = &self.engine.0.backlog.0;
        let mut due = backlog.lock().remove(&self.id).unwrap_or_default();
        seqs.into_iter().for_each(|seq| due.add_use(seq, Usage::once(now)));
        if (due.uses.is_empty() && due.tallies.is_empty()) || self.aside(|tx| due.write(tx)) {
            return;
        }
        let mut backlog = backlog.lock();
        let later = backlog.entry(self.id.clone()).or_default();
        due.uses.into_iter().for_each(|(seq, usage)| later.add_use(seq, usage));
        for (key, sum) in due.tallies {
            *later.tallies.entry(key).or_default() += sum;
        }
    }

    /// Adds to today's tally. Nothing is written until the next [`Self::record_use`].
    pub(crate) fn tally(&self, tally: Counter, amount: usize) {
        if amount > 0 && self.leaves_traces() {
            let key = (self.now().date(), tally);
            let mut backlog = self.engine.0.backlog.0.lock();
            *backlog.entry(self.id.clone()).or_default().tallies.entry(key).or_default() += amount;
        }
    }

    /// A reader changes nothing. The shared space is read in that role by those who use it.
    fn leaves_traces(&self) -> bool {
        self.role != Role::Reader || self.id.user().is_none()
    }

    /// Does a read's bookkeeping if the store is free at this moment, and says whether it did.
    pub(crate) fn aside(&self, work: impl FnOnce(&mut Tx<'_>) -> Result<()>) -> bool {
        let attempt = || {
            let mut tx = self.begin(Access::Aside)?;
            work(&mut tx)?;
            tx.commit()
        };
        attempt().inspect_err(|error| tracing::debug!(%error, "bookkeeping put off")).is_ok()
    }
}
