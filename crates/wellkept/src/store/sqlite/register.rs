//! The register of erasures, kept in a file beside the store.
//!
//! Each copy of the store lists the erasures that were applied to it, and the register lists all of
//! them, so the difference is what must be replayed before a backup can be trusted. Being outside
//! the store and the backups, the register survives damage to the one and a return of the others.

use std::{fs, io, path::PathBuf};

use super::{
    Sqlite, create_privately,
    folder::{Folder, failed, rename_durably, with_suffix},
};
use crate::{
    domain::{Error, ErrorCode, Result},
    language::text,
    store::{Access, Database, Erasure, erasures::missed, sql::document},
};

impl Folder<'_> {
    fn register_path(&self) -> PathBuf {
        self.store.path.with_file_name("erasures.jsonl")
    }

    /// Every erasure, after saving to the file those that only the store knew.
    pub(super) fn register(&self) -> Result<Vec<Erasure>> {
        let mut register = self.read_register()?;
        let applied = match self.store.applied() {
            Err(error) if error.code() == ErrorCode::Internal => Vec::new(),
            applied => applied?,
        };
        let new = missed(&register, &applied);
        if !new.is_empty() {
            register = missed(&[], &[register, new].concat());
            self.write_register(&register)?;
        }
        Ok(register)
    }

    /// Counts the registered erasures as past. A store that was begun afresh beside an old
    /// register would otherwise lose, from its backups, a space that was erased before its time.
    pub(super) fn adopt_register(&self) -> Result<()> {
        let unknown = missed(&self.store.applied()?, &self.read_register()?);
        if unknown.is_empty() {
            return Ok(());
        }
        let mut transaction = self.store.begin(Access::Write)?;
        unknown.iter().try_for_each(|erasure| erasure.record(transaction.as_mut(), true))?;
        transaction.commit()
    }

    fn read_register(&self) -> Result<Vec<Erasure>> {
        let path = self.register_path();
        if !path.exists() {
            return Ok(Vec::new());
        }
        let read = || {
            let content = text::read_file(&path, u32::MAX as usize)?;
            let lines = content.lines().filter(|line| !line.trim().is_empty());
            lines.map(text::parse_json).collect::<Result<_>>()
        };
        read().map_err(|cause| {
            Error::unavailable(format!(
                "cannot read the register of erasures, {}; delete it, and it is made again from \
                 the store",
                path.display()
            ))
            .caused_by(cause)
        })
    }

    fn write_register(&self, register: &[Erasure]) -> Result<()> {
        let path = self.register_path();
        let draft = with_suffix(&path, ".partial");
        let lines: String = register.iter().map(|erasure| document(erasure) + "\n").collect();
        let write = || -> io::Result<()> {
            create_privately(&draft)?;
            fs::write(&draft, lines)?;
            rename_durably(&draft, &path)
        };
        write().map_err(failed("write", &path))
    }
}

impl Sqlite {
    /// The erasures that were applied to this copy, in whatever format it is.
    pub(super) fn applied(&self) -> Result<Vec<Erasure>> {
        if self.run(|connection| connection.table_exists(None::<&str>, "erasures"))? {
            <dyn Database>::erasures(self)
        } else {
            Ok(Vec::new())
        }
    }
}
