//! Daily tallies, and the counts that statistics are made from.

use std::collections::BTreeMap;

use jiff::civil::Date;

use super::{Tx, params};
use crate::domain::{Result, named_enum};

named_enum! {
    /// Something that is counted by the day.
    pub(crate) enum Counter {
        /// Memories that recall returned.
        Recalled = "recalled",
        /// Those of them that were stale.
        Stale = "stale",
        /// Tokens that were put into an agent's context without its asking.
        Injected = "injected",
        /// Calls of `remember`.
        Offered = "offered",
        /// Those of them that said what was already known.
        Repeated = "repeated",
        /// Those of them that were corrections, of an agent that had not been given the memory.
        Omitted = "omitted",
        /// Memories that the judge superseded or marked.
        Noticed = "noticed",
        /// Supersessions and marks that were overruled.
        Undone = "undone",
    }
}

impl Tx<'_> {
    pub(crate) fn add_tally(&mut self, day: Date, tally: Counter, amount: usize) -> Result<()> {
        let sql = "
            INSERT INTO tallies (space, day, tally, total) VALUES (?1, ?2, ?3, ?4)
            ON CONFLICT (space, day, tally) DO UPDATE SET total = tallies.total + ?4";
        let amount = i64::from(u32::try_from(amount).unwrap_or(u32::MAX));
        self.post(sql, params![day.to_string().as_str(), tally.as_str(), amount])
    }

    /// The totals from one day to another, inclusive.
    pub(crate) fn tallies(&mut self, from: Date, to: Date) -> Result<BTreeMap<Counter, usize>> {
        let sql = "SELECT tally, total FROM tallies WHERE space = ?1 AND day BETWEEN ?2 AND ?3";
        let mut totals = BTreeMap::new();
        self.each(sql, params![from.to_string().as_str(), to.to_string().as_str()], |row| {
            *totals.entry(row.parse(0)?).or_default() += row.get::<usize>(1)?;
            Ok(())
        })?;
        Ok(totals)
    }

    pub(crate) fn trim_tallies(&mut self, before: Date) -> Result<()> {
        let sql = "DELETE FROM tallies WHERE space = ?1 AND day < ?2";
        self.execute(sql, params![before.to_string().as_str()]).map(drop)
    }

    /// How many active rules, facts and procedures give a reason.
    pub(crate) fn count_reasoned(&mut self) -> Result<usize> {
        let sql = "
            SELECT COUNT(*) FROM memories WHERE space = ?1 AND status = 'active'
            AND kind IN ('rule', 'fact', 'procedure') AND has_reason = 1";
        Ok(self.first(sql, params![], |row| row.get(0))?.unwrap_or_default())
    }
}
