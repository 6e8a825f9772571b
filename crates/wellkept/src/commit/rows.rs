//! The few ways in which a memory's rows change, each keeping history, index, queue and log in step.

use super::Commit;
use crate::{
    domain::{Id, Kind, Memory, Reason, Result, Status, Writer},
    policy::merge,
    search::index,
    store::{Action, Counter, Flag, Record, ReplicaKey, Seq, Topic},
};

/// How many earlier versions a record keeps.
const RECORD_VERSIONS: usize = 100;

impl Commit<'_> {
    /// Stores a new memory as it is.
    pub(super) fn add(&mut self, memory: Memory) -> Result<Record> {
        let action = if memory.status == Status::Pending { Action::Held } else { Action::Added };
        let record = self.tx.insert_memory(memory)?;
        self.saved(&record, action).map(|()| record)
    }

    /// Makes `new` the next revision of `old`, which goes into history.
    pub(super) fn revise(&mut self, old: &Record, new: Memory) -> Result<Record> {
        self.tx.insert_version(old.seq, &old.memory)?;
        if new.text != old.memory.text {
            self.withdraw_questions(old.seq, true)?;
            self.unquote(&old.memory)?;
        }
        let Memory { id, version, revision_id, created, last_used, .. } = old.memory;
        let (version, revision_id, parents) = (version + 1, Id::random(), vec![revision_id]);
        let memory = Memory { id, version, revision_id, parents, created, last_used, ..new };
        let record = self.amend(Record { seq: old.seq, memory }, Action::Updated)?;
        self.trim_history(&record).map(|()| record)
    }

    /// Bounds the history of what programs rewrite without end.
    pub(super) fn trim_history(&mut self, record: &Record) -> Result<()> {
        let bytes = self.caller.settings.limits.file_history_bytes;
        match record.memory.kind {
            Kind::File => self.tx.trim_versions(record, bytes, usize::MAX),
            Kind::Record => self.tx.trim_versions(record, bytes, RECORD_VERSIONS),
            _ => Ok(()),
        }
    }

    /// Puts a revision that was never current here into the history of `record`, which the caller
    /// then saves. If its number is taken it gets that of `record`, which always has the highest.
    pub(super) fn insert_revision(&mut self, record: &mut Record, revision: Memory) -> Result<()> {
        let Record { seq, memory: current } = record;
        let mut revision = Memory { id: current.id, ..revision };
        if revision.version >= current.version || !self.tx.insert_version(*seq, &revision)? {
            revision.version = current.version;
            current.version += u32::from(self.tx.insert_version(*seq, &revision)?);
        }
        Ok(())
    }

    /// Saves a change that is not to what the memory says, and so makes no new revision.
    pub(super) fn amend(&mut self, mut record: Record, action: Action) -> Result<Record> {
        record.memory.updated = self.now;
        self.put(&record, action)?;
        self.review_staleness(&record)?;
        Ok(record)
    }

    /// Saves a memory exactly as given.
    pub(super) fn put(&mut self, record: &Record, action: Action) -> Result<()> {
        self.tx.update_memory(record)?;
        self.saved(record, action)
    }

    /// Tells the index, other machines and the log of a row that was just written.
    fn saved(&mut self, record: &Record, action: Action) -> Result<()> {
        index::put(&mut self.tx, record)?;
        self.tx.track(&ReplicaKey::of(Topic::Entry, record.memory.id))?;
        self.log(record.memory.id, action)
    }

    /// Takes a memory out of use at the caller's wish. `because` is for whoever finds it.
    pub(super) fn archive(&mut self, mut record: Record, because: String) -> Result<Record> {
        record.memory.archived_by = Some(self.caller.writer());
        self.retire(record, because)
    }

    /// Archives a memory whose place `successor` has taken.
    pub(super) fn supersede(&mut self, record: Record, successor: &Memory) -> Result<Record> {
        self.supersede_for(self.caller.writer(), record, successor)
    }

    /// As [`Self::supersede`], when it is not the caller who answers for that.
    pub(super) fn supersede_for(
        &mut self,
        by: Writer,
        mut record: Record,
        successor: &Memory,
    ) -> Result<Record> {
        let memory = &mut record.memory;
        let end = if successor.at < memory.at { successor.last_said() } else { successor.at };
        memory.valid_until = Some(end.max(memory.at));
        (memory.superseded_by, memory.archived_by) = (Some(successor.id), Some(by));
        self.retire(record, format!("superseded by {}", successor.id))
    }

    /// Archives a memory that says what `other` says.
    pub(super) fn merge_into(&mut self, record: Record, other: Id) -> Result<Record> {
        self.merge_for(self.caller.writer(), record, other)
    }

    /// As [`Self::merge_into`], when it is not the caller who answers for that.
    pub(super) fn merge_for(
        &mut self,
        by: Writer,
        mut record: Record,
        other: Id,
    ) -> Result<Record> {
        (record.memory.duplicate_of, record.memory.archived_by) = (Some(other), Some(by));
        self.retire(record, format!("merged into {other}"))
    }

    /// As [`Self::archive`], for what time has ended and nobody chose.
    pub(super) fn retire(&mut self, mut record: Record, because: String) -> Result<Record> {
        let was_pending = record.memory.status == Status::Pending;
        record.memory.status = Status::Archived;
        record.memory.archived_because = Some(because);
        self.withdraw_questions(record.seq, false)?;
        if record.memory.kind.is_claim() && record.memory.duplicate_of.is_none() {
            self.unquote(&record.memory)?;
        }
        self.tx.delete_flag(record.memory.id)?;
        self.amend(record, if was_pending { Action::Rejected } else { Action::Archived })
    }

    /// Removes every row of a memory, leaving a tombstone for other processes' indexes.
    pub(super) fn remove(&mut self, seq: Seq) -> Result<()> {
        for mut flag in self.tx.flags_about(seq)? {
            if flag.reason.is_hold() && flag.seq != seq {
                (flag.other, flag.note) = (None, None);
                self.tx.put_flag(&flag)?;
            } else {
                self.tx.delete_flag(flag.id)?;
            }
        }
        let id = self.tx.delete_memory(seq)?;
        self.tx.track(&ReplicaKey::of(Topic::Entry, id))?;
        index::erase(&mut self.tx, seq)
    }

    /// Drops the review items about what a memory says, and with `answered_too` their answers.
    pub(super) fn withdraw_questions(&mut self, seq: Seq, answered_too: bool) -> Result<()> {
        for flag in self.tx.flags_about(seq)? {
            if !flag.reason.is_hold() && (flag.open || answered_too) {
                self.tx.delete_flag(flag.id)?;
            }
        }
        Ok(())
    }

    /// Stores `memory` as pending and queues it, unless the very same is already waiting.
    pub(super) fn hold(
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
        match waiting {
            Some(waiting) if self.caller.may_see(&waiting.memory) => Ok(waiting),
            // An agent is shown what it offered, and not the details that someone else gave.
            Some(Record { seq, memory: waiting }) => {
                Ok(Record { seq, memory: Memory { id: waiting.id, ..memory } })
            }
            None => {
                let record = self.add(memory)?;
                self.queue_held(&record, reason, target)?;
                Ok(record)
            }
        }
    }

    /// Queues a pending memory. The item has the memory's own id.
    pub(super) fn queue_held(
        &mut self,
        record: &Record,
        reason: Reason,
        target: Option<&Record>,
    ) -> Result<()> {
        let flag = Flag::new(reason, record.seq, target.map(|target| target.seq), self.now);
        self.tx.put_flag(&Flag { id: record.memory.id, ..flag })
    }

    /// Keeps one review item for an active memory while it is stale, and none otherwise.
    pub(super) fn review_staleness(&mut self, record: &Record) -> Result<()> {
        if record.memory.status != Status::Active {
            return Ok(());
        }
        let flags = self.tx.flags_about(record.seq)?;
        let item = flags.iter().find(|flag| flag.reason == Reason::Stale && flag.open);
        match (record.memory.staleness(), item) {
            (Some(_), None) => {
                self.tx.put_flag(&Flag::new(Reason::Stale, record.seq, None, self.now))
            }
            (None, Some(item)) => self.tx.delete_flag(item.id),
            _ => Ok(()),
        }
    }

    pub(crate) fn tally(&mut self, counter: Counter) -> Result<()> {
        self.tx.add_tally(self.caller.now().date(), counter, 1)
    }

    pub(super) fn log(&mut self, subject: Id, action: Action) -> Result<()> {
        self.tx.log(subject, action, &self.caller.actor, self.now)
    }
}
