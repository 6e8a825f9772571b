//! When and how often each memory was used.

use jiff::Timestamp;

use super::{Seq, Tx, params};
use crate::domain::Result;

/// Some uses of one memory.
#[derive(Clone, Copy, Debug)]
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
        let sql = "
            INSERT INTO usage (space, seq, last_used, uses)
            SELECT space, seq, ?3, ?4 FROM memories WHERE space = ?1 AND seq = ?2
            ON CONFLICT (space, seq) DO UPDATE SET
                last_used = CASE WHEN usage.last_used > ?3 THEN usage.last_used ELSE ?3 END,
                uses = usage.uses + ?4";
        self.execute(sql, params![seq, usage.last, usage.count]).map(drop)
    }

    pub(crate) fn uses(&mut self, seq: Seq) -> Result<i64> {
        let sql = "SELECT uses FROM usage WHERE space = ?1 AND seq = ?2";
        Ok(self.first(sql, params![seq], |row| row.get(0))?.unwrap_or_default())
    }
}
