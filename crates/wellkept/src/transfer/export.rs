//! Writing a whole space as JSON Lines.

use std::{collections::HashSet, io::Write};

use super::line::{Exported, ExportedFlag};
use crate::{
    Error, Result, Space,
    store::{Record, Selection, Tx},
};

impl Space {
    /// Writes one snapshot of the space, every project and status, a memory a line. An
    /// [`Import`](crate::Import) by a person reads it back with nothing lost. Returns the number of
    /// lines. An agent's export leaves out what awaits review.
    pub fn export(&self, out: &mut dyn Write) -> Result<usize> {
        let failed = |cause| Error::io("cannot write the export", cause);
        let mut projects = HashSet::new();
        let mut lines = 0;
        self.read(|tx| {
            tx.visit(Selection::default(), |tx, record| {
                if !self.may_see(&record.memory) {
                    return Ok(());
                }
                let mut line = self.gather(tx, record)?;
                if let Some(project) = &line.memory.project
                    && projects.insert(project.clone())
                {
                    line.project_aliases = tx.aliases_of(project)?;
                }
                serde_json::to_writer(&mut *out, &line).map_err(|cause| failed(cause.into()))?;
                lines += 1;
                out.write_all(b"\n").map_err(failed)
            })
        })?;
        out.flush().map_err(failed)?;
        Ok(lines)
    }

    fn gather(&self, tx: &mut Tx<'_>, Record { seq, memory }: Record) -> Result<Exported> {
        let mut history = tx.versions(seq)?;
        history.retain(|version| self.may_see(version));
        let mut review = Vec::new();
        let may_review = self.require_person("review").is_ok();
        for flag in tx.flags_about(seq)? {
            if may_review && flag.seq.max(flag.other.unwrap_or_default()) == seq {
                let mut id_of = |seq| tx.linked_memory(seq).map(|record| record.memory.id);
                review.push(ExportedFlag {
                    id: flag.id,
                    reason: flag.reason,
                    memory: id_of(flag.seq)?,
                    other: flag.other.map(id_of).transpose()?,
                    note: flag.note,
                    open: flag.open,
                    created: flag.created,
                });
            }
        }
        Ok(Exported { memory, uses: tx.uses(seq)?, history, review, project_aliases: Vec::new() })
    }
}
