//! The few ways in which a memory's rows change, each keeping history, index, queue and log in step.

use jiff::Timestamp;

use crate::{
    api::Space,
    domain::{Memory, Result, Status},
    search::index,
    store::{Access, Action, Record, Seq, Tx},
};

/// A writing transaction on behalf of one caller.
pub(crate) struct Ledger<'a> {
    pub(crate) tx: Tx<'a>,
    pub(crate) space: &'a Space,
    pub(crate) now: Timestamp,
}

impl Space {
    /// Runs `work` in one transaction, which is on disk when this returns and leaves no trace if
    /// it fails. Other writers wait meanwhile, so `work` must not encode or call out.
    pub(crate) fn write<T>(&self, work: impl FnOnce(&mut Ledger<'_>) -> Result<T>) -> Result<T> {
        let mut ledger = self.ledger()?;
        let done = ledger.within_quota(work)?;
        self.take_key(&mut ledger.tx)?;
        ledger.tx.commit()?;
        Ok(done)
    }

    /// As [`Self::write`], but rolled back at the end: a dry run.
    pub(crate) fn rehearse<T>(&self, work: impl FnOnce(&mut Ledger<'_>) -> Result<T>) -> Result<T> {
        self.ledger()?.within_quota(work)
    }

    fn ledger(&self) -> Result<Ledger<'_>> {
        self.require_writer()?;
        let tx = self.begin(Access::Write)?;
        let mut ledger = Ledger { tx, space: self, now: self.now().timestamp() };
        self.save_aliases(&mut ledger.tx)?;
        Ok(ledger)
    }
}

impl Ledger<'_> {
    /// Stores a new memory as it is.
    pub(crate) fn add(&mut self, memory: Memory) -> Result<Record> {
        let action = if memory.status == Status::Pending { Action::Held } else { Action::Added };
        let record = self.tx.insert_memory(memory)?;
        index::put(&mut self.tx, &record)?;
        self.log(&record, action)?;
        Ok(record)
    }

    /// Makes `new` the next version of `old`, which goes into history.
    pub(crate) fn revise(&mut self, old: &Record, new: Memory) -> Result<Record> {
        self.tx.keep_version(old.seq, &old.memory)?;
        if new.text != old.memory.text {
            self.withdraw_questions(old.seq, true)?;
        }
        let Memory { id, version, created, last_used, .. } = old.memory;
        let memory = Memory { id, version: version.saturating_add(1), created, last_used, ..new };
        self.amend(Record { seq: old.seq, memory }, Action::Updated)
    }

    /// Saves a change that is not to what the memory says, and so makes no new version.
    pub(crate) fn amend(&mut self, mut record: Record, action: Action) -> Result<Record> {
        record.memory.updated = self.now;
        self.put(&record, action)?;
        self.review_staleness(&record)?;
        Ok(record)
    }

    /// Saves a memory exactly as given.
    pub(crate) fn put(&mut self, record: &Record, action: Action) -> Result<()> {
        self.tx.put_memory(record)?;
        index::put(&mut self.tx, record)?;
        self.log(record, action)
    }

    /// Takes a memory out of use. `because` is shown to whoever finds it in the archive.
    pub(crate) fn archive(&mut self, mut record: Record, because: String) -> Result<Record> {
        let action = match record.memory.status {
            Status::Pending => Action::Rejected,
            Status::Active | Status::Archived => Action::Archived,
        };
        record.memory.status = Status::Archived;
        record.memory.archived_because = Some(because);
        self.withdraw_questions(record.seq, false)?;
        for flag in self.tx.flags_about(record.seq)? {
            if flag.reason.is_hold() && flag.seq == record.seq {
                self.tx.delete_flag(flag.id)?;
            }
        }
        self.amend(record, action)
    }

    /// Removes every row of a memory, leaving a tombstone for other processes' indexes.
    pub(crate) fn remove(&mut self, seq: Seq) -> Result<()> {
        for mut flag in self.tx.flags_about(seq)? {
            if flag.reason.is_hold() && flag.seq != seq {
                (flag.other, flag.note) = (None, None);
                self.tx.put_flag(&flag)?;
            } else {
                self.tx.delete_flag(flag.id)?;
            }
        }
        self.tx.delete_memory(seq)?;
        index::remove(&mut self.tx, seq)
    }

    /// Drops the review items about what a memory says, and with `answered_too` their answers.
    fn withdraw_questions(&mut self, seq: Seq, answered_too: bool) -> Result<()> {
        for flag in self.tx.flags_about(seq)? {
            if !flag.reason.is_hold() && (flag.open || answered_too) {
                self.tx.delete_flag(flag.id)?;
            }
        }
        Ok(())
    }

    pub(crate) fn log(&mut self, record: &Record, action: Action) -> Result<()> {
        self.tx.log(record.memory.id, action, &self.space.actor, self.now)
    }
}
