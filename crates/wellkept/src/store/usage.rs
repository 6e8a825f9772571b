//! When and how often each memory was used.

use std::collections::HashMap;

use jiff::Timestamp;

use super::{Seq, Tx, params, tx::with_keys};
use crate::domain::Result;

/// Some uses of one memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Usage {
    pub(crate) last: Timestamp,
    pub(crate) count: i64,
}

impl Usage {
    pub(crate) fn once(at: Timestamp) -> Self {
        Self { last: at, count: 1 }
    }
}

impl Tx<'_> {
    /// Adds to a memory's record of use. A clock that has jumped back never makes it look idler.
    pub(crate) fn add_usage(&mut self, seq: Seq, usage: Usage) -> Result<()> {
        self.add_usage_to_each(&[seq], usage)
    }

    pub(super) fn add_usage_to_each(&mut self, seqs: &[Seq], usage: Usage) -> Result<()> {
        let sql = "
            INSERT INTO usage (space, seq, last_used, uses)
            SELECT space, seq, ?2, ?3 FROM memories WHERE space = ?1 AND seq IN ({keys})
            ON CONFLICT (space, seq) DO UPDATE SET
                last_used = CASE WHEN usage.last_used > ?2 THEN usage.last_used ELSE ?2 END,
                uses = usage.uses + ?3";
        with_keys(sql, params![usage.last, usage.count], seqs)
            .try_for_each(|(sql, params)| self.post(&sql, &params))?;
        if self.is_synced { seqs.iter().try_for_each(|seq| self.track_use(*seq)) } else { Ok(()) }
    }

    /// How often each memory was used, of those that were used more than once.
    pub(crate) fn repeated_uses(&mut self) -> Result<HashMap<Seq, i64>> {
        let sql = "SELECT seq, uses FROM usage WHERE space = ?1 AND uses > 1";
        Ok(self.all(sql, params![], |row| Ok((row.get(0)?, row.get(1)?)))?.into_iter().collect())
    }

    pub(crate) fn uses(&mut self, seq: Seq) -> Result<i64> {
        let sql = "SELECT uses FROM usage WHERE space = ?1 AND seq = ?2";
        Ok(self.first(sql, params![seq], |row| row.get(0))?.unwrap_or_default())
    }
}
