//! Writing a whole space as JSON Lines.

use std::{collections::HashSet, io::Write};

use super::line::{Exported, ExportedFlag};
use crate::{
    api::Space,
    domain::{Error, Result},
    features::task::ExportedTask,
    store::{Record, Selection, Tx},
};

impl Space {
    /// Writes one snapshot of the space, every project and status, a memory or a task a line. An
    /// [`Import`](crate::Import) by a person reads it back with nothing lost. Returns the number of
    /// lines. An agent's export leaves out what awaits review.
    pub fn export(&self, out: &mut dyn Write) -> Result<usize> {
        let failed = |cause| Error::io("cannot write the export", cause);
        let mut projects = HashSet::new();
        let mut lines = 0;
        let mut write = |line: serde_json::Result<String>| {
            lines += 1;
            writeln!(out, "{}", line.map_err(|cause| failed(cause.into()))?).map_err(failed)
        };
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
                write(serde_json::to_string(&line))
            })?;
            tx.task_ids(None)?.into_iter().try_for_each(|id| {
                let task = tx.task(id)?;
                write(serde_json::to_string(&ExportedTask::new(self, tx, task)?))
            })
        })?;
        out.flush().map_err(failed)?;
        Ok(lines)
    }

    pub(super) fn gather(
        &self,
        tx: &mut Tx<'_>,
        Record { seq, memory }: Record,
    ) -> Result<Exported> {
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
