//! Recording that memories were used, without ever making a read wait for a writer.

use std::collections::{BTreeMap, HashMap};

use parking_lot::Mutex;

use crate::{
    Result, Role, Space, SpaceId,
    store::{Access, Seq, Tx, Usage},
};

/// Uses that could not be recorded because a writer was at work. They go with the space's next
/// read; a process that ends first loses them, which costs at most some idle time.
#[derive(Default)]
pub(crate) struct Backlog(Mutex<HashMap<SpaceId, BTreeMap<Seq, Usage>>>);

impl Space {
    /// Counts these memories as used now.
    pub(crate) fn record_use(&self, seqs: impl IntoIterator<Item = Seq>) {
        // A reader changes nothing. The shared space is read in that role by those who use it.
        if self.role == Role::Reader && self.id.user().is_some() {
            return;
        }
        let now = self.now().timestamp();
        let backlog = &self.engine.0.backlog.0;
        let mut due = backlog.lock().remove(&self.id).unwrap_or_default();
        for seq in seqs {
            let count = due.get(&seq).map_or(0, |usage| usage.count) + 1;
            due.insert(seq, Usage { last: now, count });
        }
        let recorded = due.is_empty()
            || self.aside(|tx| due.iter().try_for_each(|(seq, usage)| tx.add_usage(*seq, *usage)));
        if !recorded {
            backlog.lock().entry(self.id.clone()).or_default().append(&mut due);
        }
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
