//! The trail of who changed what. It holds ids and never content.

use jiff::Timestamp;

use super::{Tx, params};
use crate::{Id, Result, memory::named_enum};

named_enum! {
    /// What was done to a memory.
    pub(crate) enum Action {
        Added = "added",
        Updated = "updated",
        Held = "held",
        Approved = "approved",
        Rejected = "rejected",
        Archived = "archived",
        Restored = "restored",
    }
}

impl Tx<'_> {
    pub(crate) fn log(
        &mut self,
        subject: Id,
        action: Action,
        actor: &str,
        at: Timestamp,
    ) -> Result<()> {
        let sql = "
            INSERT INTO log (space, change, subject, action, actor, at)
            VALUES (?1, ?2, ?3, ?4, ?5, ?6) ON CONFLICT DO NOTHING";
        self.execute(sql, params![self.change, &subject, action.as_str(), actor, at]).map(drop)
    }
}
