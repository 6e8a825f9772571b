//! Settling an admitted memory against what is stored, inside the writing transaction.

use super::{
    Ledger, Outcome,
    gate::{self, Admitted, Secrets},
    merge,
};
use crate::{
    domain::{Error, Hold, Kind, Memory, Result, Status, Writer},
    features::{erase::MERGED_INTO, review::Reason},
    store::{Action, Flag, Record, Usage},
};

/// What a write came to.
pub(crate) struct Settled {
    pub(crate) outcome: Outcome,
    /// The memory that now stands; after `Held`, the one that waits.
    pub(crate) record: Record,
    /// After `Kept`, the value that lost and went to review.
    pub(crate) proposal: Option<Record>,
}

impl Settled {
    fn new(outcome: Outcome, record: Record) -> Self {
        Self { outcome, record, proposal: None }
    }
}

impl Ledger<'_> {
    /// Adds, updates, holds or drops `new`, by the rules in [`merge`].
    pub(crate) fn settle(&mut self, new: Admitted) -> Result<Settled> {
        let target = match self.target(&new)? {
            None if !new.memory.dates.is_empty() => {
                self.twin(&new.memory)?.filter(|twin| merge::postpones(&twin.memory, &new.memory))
            }
            target => target,
        };
        let mut memory = match &target {
            Some(target) => self.screened(inherit(new, &target.memory))?,
            None => new.memory,
        };
        memory.hold = memory.hold.or(self.overreach(&memory)?);
        match target {
            Some(target)
                if merge::same_value(&target.memory, &memory)
                    && !merge::postpones(&target.memory, &memory) =>
            {
                self.require_free_key(&memory, &target)?;
                self.repeat(target, &memory)
            }
            Some(target) => self.challenge(target, memory),
            None => match self.twin(&memory)? {
                Some(twin) => self.repeat(twin, &memory),
                None => self.introduce(memory),
            },
        }
    }

    /// The active memory that `new` is a value for: the one it names, or the holder of its key.
    pub(crate) fn target(&mut self, new: &Admitted) -> Result<Option<Record>> {
        if let Some(id) = &new.replaces {
            let named = self.space.find(&mut self.tx, id)?;
            gate::refuse_file(&named.memory)?;
            if let Some(named) = self.if_current(named)? {
                return Ok(Some(named));
            }
        }
        self.key_holder(&new.memory)
    }

    /// The active memory under `memory`'s key, in its project.
    fn key_holder(&mut self, memory: &Memory) -> Result<Option<Record>> {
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
    fn twin(&mut self, memory: &Memory) -> Result<Option<Record>> {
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
    fn if_current(&mut self, record: Record) -> Result<Option<Record>> {
        if record.memory.status != Status::Active {
            return Ok(None);
        }
        if record.memory.is_expired(self.now) {
            self.archive(record, "expired".into())?;
            return Ok(None);
        }
        Ok(Some(record))
    }

    /// What was put together from two memories can be past a limit, or a secret by its key.
    fn screened(&self, mut memory: Memory) -> Result<Memory> {
        gate::screen(&mut memory, &self.space.settings.limits, Secrets::Refuse)?;
        Ok(memory)
    }

    fn introduce(&mut self, memory: Memory) -> Result<Settled> {
        if memory.hold.is_some() {
            let record = self.hold(memory, Reason::Held, None)?;
            return Ok(Settled::new(Outcome::Held, record));
        }
        Ok(Settled::new(Outcome::Added, self.add(memory)?))
    }

    /// Why a memory must wait for a person because an agent wrote it. Beyond what the gate sees: a
    /// project's key hides the same key without a project, which must not switch off a rule or a pin.
    pub(super) fn overreach(&mut self, memory: &Memory) -> Result<Option<Hold>> {
        let hold = gate::overreach(memory, self.space.settings.writes);
        let (None, Writer::Agent, Some(_), Some(slot)) =
            (hold, memory.writer, &memory.project, memory.slot())
        else {
            return Ok(hold);
        };
        let hidden = self.tx.memory_by_slot(None, &slot)?;
        Ok(hidden.filter(|hidden| hidden.memory.is_standing()).map(|_| Hold::Dispute))
    }

    fn repeat(&mut self, mut record: Record, new: &Memory) -> Result<Settled> {
        // What would have been held vouches for nothing.
        if new.hold.is_none() {
            let reinforced = merge::reinforce(&record.memory, new);
            if reinforced != record.memory {
                let memory = self.screened(reinforced)?;
                record = self.amend(Record { memory, ..record }, Action::Updated)?;
            }
            self.tx.add_usage(record.seq, Usage::once(self.now))?;
            record.memory.last_used = record.memory.last_used.max(Some(self.now));
        }
        Ok(Settled::new(Outcome::Unchanged, record))
    }

    /// Offers a different value for `target`.
    pub(super) fn challenge(&mut self, target: Record, mut new: Memory) -> Result<Settled> {
        self.require_free_key(&new, &target)?;
        let untrusted = matches!(new.hold, Some(Hold::External | Hold::Steering));
        let (outcome, reason) = match (merge::contest(&target.memory, &new), new.hold) {
            (Outcome::Updated, None) => {
                return Ok(Settled::new(Outcome::Updated, self.replace(target, new)?));
            }
            (Outcome::Kept, None) => (Outcome::Kept, Reason::Disagreement),
            // Untrusted content does not even get to cast doubt on what it attacks.
            (Outcome::Kept | Outcome::Held, _) if !untrusted => (Outcome::Held, Reason::Disputed),
            _ => (Outcome::Held, Reason::Held),
        };
        new.hold = new.hold.or(Some(Hold::Dispute));
        let waiting = self.hold(new, reason, Some(&target))?;
        Ok(match outcome {
            Outcome::Kept => Settled { outcome, record: target, proposal: Some(waiting) },
            _ => Settled::new(outcome, waiting),
        })
    }

    /// Refuses to give `target` a key that another memory holds.
    pub(crate) fn require_free_key(&mut self, new: &Memory, target: &Record) -> Result<()> {
        match self.key_holder(new)? {
            Some(holder) if holder.seq != target.seq => Err(Error::conflict(format!(
                "memory {} already holds that key; change or forget it first",
                holder.memory.id
            ))),
            _ => Ok(()),
        }
    }

    /// Makes `new` the value of `target`. If that value was already stored on its own, as when an
    /// agent repeats a write with `replaces`, only one of the two stays active.
    pub(crate) fn replace(&mut self, target: Record, mut new: Memory) -> Result<Record> {
        new.id = target.memory.id;
        if let Some(twin) = self.twin(&new)? {
            let twin_stays = twin.memory.key.is_some()
                || twin.memory.is_standing()
                || merge::contest(&twin.memory, &new) != Outcome::Updated;
            if twin_stays {
                self.archive(target, format!("replaced by {}", twin.memory.id))?;
                return Ok(twin);
            }
            self.archive(twin, format!("{MERGED_INTO} {}", new.id))?;
        }
        self.revise(&target, new)
    }

    /// Stores `memory` as pending and queues it, unless the very same is already waiting.
    pub(crate) fn hold(
        &mut self,
        mut memory: Memory,
        reason: Reason,
        target: Option<&Record>,
    ) -> Result<Record> {
        memory.status = Status::Pending;
        memory.replaces = target.map(|target| target.memory.id);
        let alike = self.tx.memories_by_digest(memory.project.as_deref(), &memory.digest())?;
        let waiting = alike.into_iter().find(|Record { memory: other, .. }| {
            other.status == Status::Pending
                && (other.kind, other.replaces, other.slot())
                    == (memory.kind, memory.replaces, memory.slot())
                && merge::same_value(other, &memory)
        });
        if let Some(waiting) = waiting {
            return Ok(waiting);
        }
        let record = self.add(memory)?;
        self.queue_held(&record, reason, target)?;
        Ok(record)
    }

    /// Queues a pending memory. The item has the memory's own id.
    pub(crate) fn queue_held(
        &mut self,
        record: &Record,
        reason: Reason,
        target: Option<&Record>,
    ) -> Result<()> {
        let flag = Flag::new(reason, record.seq, target.map(|target| target.seq), self.now);
        self.tx.put_flag(&Flag { id: record.memory.id, ..flag })
    }
}

/// A new value takes over its predecessor's place: project, pin, and unless given, key, kind and tags.
fn inherit(new: Admitted, old: &Memory) -> Memory {
    let mut memory = new.memory;
    if !new.kind_stated {
        memory.kind = old.kind;
    }
    if memory.kind != Kind::Fact && new.expiry_phrase.is_some() {
        memory.expires = None;
    }
    memory.project = old.project.clone().filter(|_| memory.kind != Kind::Profile);
    memory.key = memory.key.or_else(|| old.key.clone());
    memory.pinned |= old.pinned;
    if memory.tags.is_empty() {
        memory.tags.clone_from(&old.tags);
    }
    memory
}
