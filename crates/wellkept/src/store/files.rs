//! The memories that are files, by path. A live file is one that is active or pending.

use std::cmp::Reverse;

use super::{Record, Tx, params};
use crate::domain::{FileEntry, Id, Result, Status};

/// Repeats the condition of the index `memories_live_files`, so that queries can use it.
const LIVE: &str = "path IS NOT NULL AND status <> 'archived'";

/// The paths beneath the folder `?2`. In byte order, `0` comes straight after `/`.
const BENEATH: &str = "path > ?2 || '/' AND path < ?2 || '0'";

impl Tx<'_> {
    pub(crate) fn live_file(&mut self, path: &str) -> Result<Option<Record>> {
        Ok(self
            .memories_where(&format!("path = ?2 AND {LIVE}"), params![&self.seal.path(path)])?
            .pop())
    }

    /// Every file at a path: the live one first, then the archived ones from the latest back.
    pub(crate) fn files_at(&mut self, path: &str) -> Result<Vec<Record>> {
        let mut files = self.memories_where("path = ?2", params![&self.seal.path(path)])?;
        files.sort_by_key(|Record { seq, memory }| {
            (memory.status == Status::Archived, Reverse((memory.updated, *seq)))
        });
        Ok(files)
    }

    /// The live files beneath a folder, or the archived ones, by path.
    pub(crate) fn files_under(&mut self, folder: &str, archived: bool) -> Result<Vec<FileEntry>> {
        let standing = if archived { "status = 'archived'" } else { LIVE };
        let sql = format!(
            "SELECT id, path, bytes, status, updated FROM memories
             WHERE space = ?1 AND {BENEATH} AND {standing}"
        );
        let mut files = self.all(&sql, params![&self.seal.folder(folder)], |row| {
            Ok(FileEntry {
                id: row.parse(0)?,
                path: row.name(1)?,
                bytes: row.get(2)?,
                status: row.parse(3)?,
                updated: row.get(4)?,
            })
        })?;
        files.sort_by(|one, other| one.path.cmp(&other.path));
        Ok(files)
    }

    /// The files, in any status, at a path or beneath it.
    pub(crate) fn file_ids_within(&mut self, path: &str) -> Result<Vec<Id>> {
        let sql = format!(
            "SELECT id FROM memories WHERE space = ?1 AND (path = ?3 OR {BENEATH}) ORDER BY seq"
        );
        self.all(&sql, params![&self.seal.folder(path), &self.seal.path(path)], |row| row.parse(0))
    }

    pub(crate) fn has_file(&mut self, path: &str) -> Result<bool> {
        self.has_live("path = ?2", &self.seal.path(path))
    }

    pub(crate) fn has_folder(&mut self, path: &str) -> Result<bool> {
        self.has_live(BENEATH, &self.seal.folder(path))
    }

    fn has_live(&mut self, condition: &str, path: &str) -> Result<bool> {
        let sql = format!(
            "SELECT path FROM memories WHERE space = ?1 AND {condition} AND {LIVE} LIMIT 1"
        );
        Ok(self.first(&sql, params![path], |_| Ok(()))?.is_some())
    }

    /// How many live files there are.
    pub(crate) fn count_files(&mut self) -> Result<usize> {
        let sql = format!("SELECT COUNT(*) FROM memories WHERE space = ?1 AND {LIVE}");
        Ok(self.first(&sql, params![], |row| row.get(0))?.unwrap_or_default())
    }
}
