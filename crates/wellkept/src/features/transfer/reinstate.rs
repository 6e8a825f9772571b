//! Putting an exported memory back as it was: id, standing, history and review items.

use super::line::{Exported, ExportedFlag};
use crate::{
    api::Space,
    commit::{
        Ledger, Outcome,
        gate::{self, Admitted, Secrets},
    },
    domain::{Hold, Kind, Memory, Result, Status, check_name},
    features::{files, review::Reason},
    language::guard,
    store::{Action, Flag, Record, Usage},
};

/// An exported line that has passed the gate. A file can be edited, so it is checked like any other.
pub(super) struct Screened {
    line: Exported,
    pub(super) masked: bool,
}

impl Screened {
    pub(super) fn new(space: &Space, mut line: Exported) -> Result<Self> {
        let mut masked = false;
        for memory in line.history.iter_mut().chain([&mut line.memory]) {
            files::check_exported(memory)?;
            masked |= gate::screen(memory, &space.settings.limits, Secrets::Mask)?;
            if !memory.approved {
                memory.hold = memory.hold.or(gate::distrust(memory));
            }
            match (memory.status, memory.hold) {
                (Status::Active, Some(_)) => memory.status = Status::Pending,
                (Status::Pending, None) => memory.hold = Some(Hold::Policy),
                _ => {}
            }
        }
        for note in line.review.iter_mut().filter_map(|flag| flag.note.as_mut()) {
            *note = guard::mask(note).unwrap_or_else(|| std::mem::take(note));
        }
        line.project_aliases.retain(|alias| check_name("alias", alias).is_ok());
        Ok(Self { line, masked })
    }
}

impl Ledger<'_> {
    /// Stores an exported memory. Where the space already has it, the later change wins.
    pub(super) fn reinstate(&mut self, Screened { line, .. }: Screened) -> Result<Outcome> {
        let Exported { mut memory, uses, history, review, project_aliases } = line;
        memory.project = self.canonical_project(memory.project)?;
        if let Some(project) = &memory.project {
            project_aliases.iter().try_for_each(|alias| self.tx.add_alias(alias, project))?;
        }
        let stored = self.tx.memory_by_id(memory.id)?;
        let age = |memory: &Memory| (memory.version, memory.updated);
        if stored.as_ref().is_some_and(|stored| age(&stored.memory) >= age(&memory)) {
            return Ok(Outcome::Unchanged);
        }
        if memory.kind == Kind::File && memory.status != Status::Archived {
            if self.is_displaced(&memory)? {
                return self.import_file(memory);
            }
            self.require_place(&memory)?;
        }
        if memory.status == Status::Active && self.rival(&memory)?.is_some() {
            return self.offer_as_new(memory);
        }

        let (record, outcome) = match stored {
            Some(stored) => (self.overwrite(stored, memory)?, Outcome::Updated),
            None if memory.status == Status::Pending => (self.add(memory)?, Outcome::Held),
            None => (self.add(memory)?, Outcome::Added),
        };
        for version in history.iter().filter(|old| old.version < record.memory.version) {
            self.tx.keep_version(record.seq, version)?;
        }
        if let Some(last) = record.memory.last_used {
            let count = uses.saturating_sub(self.tx.uses(record.seq)?).clamp(0, u32::MAX.into());
            self.tx.add_usage(record.seq, Usage { last, count })?;
        }
        // The item of a memory that replaces another may come with that other's line.
        if record.memory.status == Status::Pending {
            self.queue_held(&record, Reason::Held, None)?;
        }
        review.into_iter().try_for_each(|flag| self.requeue(flag))?;
        Ok(outcome)
    }

    /// The space has since given the memory's key or text to another, so the gate decides.
    fn offer_as_new(&mut self, memory: Memory) -> Result<Outcome> {
        let memory = Memory { version: 1, ..memory };
        let (replaces, expiry_phrase) = (None, None);
        self.import(Admitted { memory, replaces, kind_stated: true, expiry_phrase, masked: false })
    }

    fn overwrite(&mut self, stored: Record, memory: Memory) -> Result<Record> {
        if stored.memory.version < memory.version {
            self.tx.keep_version(stored.seq, &stored.memory)?;
        }
        for flag in self.tx.flags_about(stored.seq)? {
            if flag.seq == stored.seq || !flag.reason.is_hold() {
                self.tx.delete_flag(flag.id)?;
            }
        }
        let record = Record { seq: stored.seq, memory };
        self.put(&record, Action::Updated)?;
        Ok(record)
    }

    /// Restores a review item, if its memories are here and stand as the item supposes.
    fn requeue(&mut self, flag: ExportedFlag) -> Result<()> {
        let ExportedFlag { id, reason, memory, other, note, open, created } = flag;
        let Some(subject) = self.tx.memory_by_id(memory)? else { return Ok(()) };
        let found = other.map(|id| self.tx.memory_by_id(id)).transpose()?.flatten();
        let fits = if reason.is_hold() {
            subject.memory.status == Status::Pending && id == memory
        } else {
            found.is_some() == other.is_some() && (!open || subject.memory.status == Status::Active)
        };
        if fits {
            let other = found.map(|other| other.seq);
            self.tx.put_flag(&Flag { id, reason, seq: subject.seq, other, note, open, created })?;
        }
        Ok(())
    }
}
