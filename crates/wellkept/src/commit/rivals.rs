//! The stored memories in a new one's way: those that have its key or its text.

use super::Commit;
use crate::{
    domain::{Error, Memory, Result, Status},
    policy::{authority, merge},
    store::Record,
};

impl Commit<'_> {
    /// The active memory under `memory`'s key, in its project.
    pub(super) fn key_holder(&mut self, memory: &Memory) -> Result<Option<Record>> {
        let Some(slot) = memory.slot() else { return Ok(None) };
        let holder = self.tx.memory_by_slot(memory.project.as_deref(), &slot)?;
        holder.map_or(Ok(None), |holder| self.if_current(holder))
    }

    /// The active memory that `memory` cannot stand beside, for its key or its text.
    pub(crate) fn rival(&mut self, memory: &Memory) -> Result<Option<Record>> {
        match self.key_holder(memory)? {
            Some(holder) if holder.memory.id != memory.id => Ok(Some(holder)),
            _ => self.twin(memory),
        }
    }

    /// Another active memory that says the same. Two keys may well have one answer, so memories
    /// that both have a key are not twins.
    pub(super) fn twin(&mut self, memory: &Memory) -> Result<Option<Record>> {
        for other in self.tx.memories_by_digest(memory.project.as_deref(), &memory.digest())? {
            let distinct = memory.key.is_some() && other.memory.key.is_some();
            if other.memory.id != memory.id
                && !distinct
                && let Some(twin) = self.if_current(other)?
            {
                return Ok(Some(twin));
            }
        }
        Ok(None)
    }

    /// `record` if it is in force. One that has expired is archived now, to free its key and text.
    pub(super) fn if_current(&mut self, record: Record) -> Result<Option<Record>> {
        if record.memory.status != Status::Active {
            return Ok(None);
        }
        if record.memory.is_expired(self.now) {
            self.retire(record, "expired".into())?;
            return Ok(None);
        }
        Ok(Some(record))
    }

    /// The memory of no project that `memory` would hide in its own, by having the same key.
    pub(super) fn hidden_by(&mut self, memory: &Memory) -> Result<Option<Memory>> {
        let Some(slot) = memory.slot().filter(|_| memory.project.is_some()) else {
            return Ok(None);
        };
        let hidden = self.tx.memory_by_slot(None, &slot)?.map(|hidden| hidden.memory);
        Ok(hidden.filter(|hidden| hidden.id != memory.id && !hidden.is_expired(self.now)))
    }

    /// Refuses to give `target` a key that another memory holds. With `may_join`, the other may hold
    /// it for the very value `new`, and then takes the place of `target`.
    pub(super) fn require_free_key(
        &mut self,
        new: &Memory,
        target: &Record,
        may_join: bool,
    ) -> Result<()> {
        match self.key_holder(new)?.filter(|holder| holder.seq != target.seq) {
            Some(holder) if !(may_join && merge::same_value(&holder.memory, new)) => {
                let id = holder.memory.id;
                Err(Error::conflict(format!(
                    "memory {id} already holds that key; change or forget it first"
                )))
            }
            _ => Ok(()),
        }
    }

    /// Makes `new` the value of `target`. If that value was already stored on its own, as when an
    /// agent repeats a write with `replaces`, only one of the two stays active.
    pub(super) fn replace(&mut self, target: Record, mut new: Memory) -> Result<Record> {
        new.id = target.memory.id;
        if let Some(twin) = self.rival(&new)? {
            let stays = twin.memory.key.is_some()
                || twin.memory.is_standing()
                || !authority::may_replace(&new, &twin.memory);
            if stays {
                self.supersede(target, &twin.memory)?;
                return Ok(twin);
            }
            self.merge_into(twin, new.id)?;
        }
        self.revise(&target, new)
    }

    /// Brings the name of a project up to date, since it may have been merged into another.
    pub(super) fn resolve_project(&mut self, project: &mut Option<String>) -> Result<()> {
        *project = project.as_deref().map(|name| self.tx.canonical_project(name)).transpose()?;
        Ok(())
    }
}
