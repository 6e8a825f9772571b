//! What upkeep looks up and keeps.

use super::{Seq, Tx, params};
use crate::Result;

impl Tx<'_> {
    /// Every memory of which some version may condense others. Neither kind nor status would tell,
    /// since an edit can change both; so this reads the whole space.
    pub(crate) fn condensing(&mut self) -> Result<Vec<Seq>> {
        let sql = "
            SELECT seq FROM memories WHERE space = ?1 AND document LIKE ?2
            UNION SELECT seq FROM versions WHERE space = ?1 AND document LIKE ?2";
        self.all(sql, params![r#"%"condenses":%"#], |row| row.get(0))
    }
}
