//! Which memories were imported from which notes.

use super::{Seq, Tx, params};
use crate::domain::{Id, Result};

/// A passage as it was when its note was last imported.
#[derive(Clone, Copy)]
pub(crate) struct ImportedPassage {
    pub(crate) id: Id,
    /// The memory that it became.
    pub(crate) seq: Seq,
    /// It has left the note, and the memory was archived for that.
    pub(crate) is_gone: bool,
}

impl Tx<'_> {
    pub(crate) fn passages_of(&mut self, note: Id) -> Result<Vec<ImportedPassage>> {
        let sql = "SELECT passage, seq, is_gone FROM passages WHERE space = ?1 AND note = ?2";
        self.all(sql, params![&self.seal.name(note.as_str())], |row| {
            Ok(ImportedPassage {
                id: row.name(0)?.parse()?,
                seq: row.get(1)?,
                is_gone: row.get(2)?,
            })
        })
    }

    pub(crate) fn put_passage(&mut self, note: Id, passage: ImportedPassage) -> Result<()> {
        let sql = "
            INSERT INTO passages VALUES (?1, ?2, ?3, ?4, ?5)
            ON CONFLICT (space, note, passage) DO UPDATE SET seq = ?4, is_gone = ?5";
        let [note, id] = [&note, &passage.id].map(|hash| self.seal.name(hash.as_str()));
        self.execute(sql, params![&note, &id, passage.seq, passage.is_gone]).map(drop)
    }

    pub(crate) fn delete_passage(&mut self, note: Id, passage: Id) -> Result<()> {
        let sql = "DELETE FROM passages WHERE space = ?1 AND note = ?2 AND passage = ?3";
        let [note, passage] = [&note, &passage].map(|hash| self.seal.name(hash.as_str()));
        self.execute(sql, params![&note, &passage]).map(drop)
    }
}
