//! Editing, forgetting, restoring and renewing a memory. None of them destroys anything.

use jiff::Timestamp;

use super::{
    Change, Commit, WriteFile, Written, file,
    gate::{self, Secrets},
    write::settle,
};
use crate::language::text;
use crate::{
    domain::{Error, Hold, Id, Kind, Memory, Reason, Result, Status, Writer},
    language::guard,
    policy::{
        Caller,
        authority::{Act, Intent, Verdict},
        edit,
    },
    store::{Action, Counter, Flag, Record, Usage},
};

/// A reason is a remark, not a second memory.
const REASON_BYTES: usize = 500;

/// The next version of a memory. It comes to the memory, or to the proposal that waits for a person.
pub(crate) struct Revise {
    stored: Record,
    new: Memory,
    hidden: Option<Memory>,
}

impl Revise {
    pub(crate) fn new(stored: Record, new: Memory) -> Self {
        Self { stored, new, hidden: None }
    }

    /// Makes an `earlier` version of a memory or a file its newest.
    pub(crate) fn revert(
        commit: &mut Commit<'_>,
        stored: Record,
        earlier: Memory,
    ) -> Result<Record> {
        let new = edit::revert(&stored.memory, earlier, commit.now);
        match new.kind {
            Kind::File => commit.submit(WriteFile::reverted(stored, new, commit.caller)),
            _ => commit.submit(Self::new(stored, new)),
        }
    }
}

impl Change for Revise {
    type Applied = Record;

    fn screen(&mut self, caller: &Caller) -> Result<bool> {
        gate::refuse_file(&self.stored.memory)?;
        gate::refuse_file(&self.new)?;
        gate::screen(&mut self.new, &caller.settings.limits, Secrets::Refuse)
    }

    fn load(&mut self, commit: &mut Commit<'_>) -> Result<()> {
        let (old, new) = (&self.stored.memory, &mut self.new);
        commit.resolve_project(&mut new.project)?;
        if new == old {
            return Ok(());
        }
        new.writer = commit.caller.writer();
        let distrust = gate::distrust(new);
        if old.status != Status::Active {
            // It stays out of use, but must not be restorable as if it were harmless.
            new.hold = old.hold.or(distrust.filter(|_| !old.approved));
            return Ok(());
        }
        // A person need not approve again what they have approved, or are only relabelling.
        let reviewed = new.writer == Writer::Person
            && distrust == gate::distrust(old)
            && (distrust != Some(Hold::Steering) || new.text == old.text);
        new.approved &= reviewed;
        new.hold = distrust.filter(|_| !reviewed);
        self.hidden = commit.hidden_by(new)?;
        Ok(())
    }

    fn act(&self) -> Act<'_> {
        let (stored, hidden) = (Some(&self.stored.memory), self.hidden.as_ref());
        Act::Write { new: &self.new, intent: Intent::Edit, stored, hidden }
    }

    fn apply(self, verdict: Verdict, commit: &mut Commit<'_>) -> Result<Record> {
        let Self { stored, new, .. } = self;
        if new == stored.memory {
            return Ok(stored);
        }
        if stored.memory.status != Status::Active {
            return commit.revise(&stored, new);
        }
        commit.require_free_key(&new, &stored, false)?;
        // If it is held, the proposal is a memory of its own.
        let (id, revision_id, parents) = (Id::random(), Id::random(), Vec::new());
        let new = Memory { id, revision_id, parents, version: 1, created: commit.now, ..new };
        let is_revised = new.text != stored.memory.text;
        let Written { record, proposal, .. } = settle(commit, verdict, Some(stored), new)?;
        if verdict == Verdict::Allow {
            commit.drop_moot(&record, is_revised)?;
        }
        Ok(proposal.unwrap_or(record))
    }
}

/// Archives a memory, or asks a person to. It comes to the memory as it then stands.
pub(crate) struct Forget {
    pub(crate) stored: Record,
    pub(crate) reason: Option<String>,
}

impl Change for Forget {
    type Applied = Record;

    fn screen(&mut self, _: &Caller) -> Result<bool> {
        let reason = self.reason.as_deref().map(str::trim).filter(|reason| !reason.is_empty());
        if let Some(kind) = reason.and_then(guard::find_secret) {
            return Err(Error::sensitive("reason", kind));
        }
        // Agents read the reason in the archive, so it must not be a way round the gate.
        let reason = reason.filter(|reason| !guard::steers(reason));
        self.reason = reason.map(|reason| text::shorten(reason, REASON_BYTES).into_owned());
        Ok(false)
    }

    fn act(&self) -> Act<'_> {
        Act::Forget(&self.stored.memory)
    }

    fn apply(self, verdict: Verdict, commit: &mut Commit<'_>) -> Result<Record> {
        let Self { mut stored, reason } = self;
        if stored.memory.status == Status::Archived {
            // What was superseded is still given as an earlier value, until it is forgotten too.
            if stored.memory.superseded_by.is_none() || verdict != Verdict::Allow {
                return Ok(stored);
            }
            stored.memory = edit::unarchived(stored.memory);
        }
        if verdict == Verdict::Allow {
            let because =
                reason.map_or("forgotten".into(), |reason| format!("forgotten: {reason}"));
            return commit.archive(stored, because);
        }
        let flags = commit.tx.flags_about(stored.seq)?;
        if !flags.iter().any(|flag| flag.open && flag.reason == Reason::Forget) {
            let flag = Flag::new(Reason::Forget, stored.seq, None, commit.now);
            commit.tx.put_flag(&Flag { note: reason, ..flag })?;
        }
        Ok(stored)
    }
}

/// Brings an archived memory back.
pub(crate) struct Restore {
    stored: Record,
    hidden: Option<Memory>,
}

impl Restore {
    pub(crate) fn new(stored: Record) -> Self {
        Self { stored, hidden: None }
    }
}

impl Change for Restore {
    type Applied = Record;

    fn load(&mut self, commit: &mut Commit<'_>) -> Result<()> {
        commit.hidden_by(&self.stored.memory).map(|hidden| self.hidden = hidden)
    }

    fn act(&self) -> Act<'_> {
        Act::Restore { stored: &self.stored.memory, hidden: self.hidden.as_ref() }
    }

    fn apply(self, _: Verdict, commit: &mut Commit<'_>) -> Result<Record> {
        if self.stored.memory.superseded_by.is_some() {
            commit.tally(Counter::Undone)?;
        }
        let mut record = Record { memory: edit::unarchived(self.stored.memory), ..self.stored };
        let memory = &mut record.memory;
        if memory.kind == Kind::File {
            file::require_place(commit, memory)?;
        }
        memory.expires = memory.expires.filter(|expires| *expires >= commit.now);

        // What was rejected goes back to the queue, not into use.
        if memory.hold.is_some() {
            memory.status = Status::Pending;
            let target =
                memory.replaces.map(|id| commit.tx.memory_by_id(id)).transpose()?.flatten();
            commit.queue_held(&record, Reason::Held, target.as_ref())?;
            return commit.amend(record, Action::Restored);
        }
        (memory.status, memory.last_used) = (Status::Active, Some(commit.now));
        if let Some(rival) = commit.rival(memory)? {
            let id = rival.memory.id;
            return Err(Error::conflict(format!(
                "memory {id} has taken its place; forget it first"
            )));
        }
        commit.tx.add_usage(record.seq, Usage { last: commit.now, count: 0 })?;
        commit.amend(record, Action::Restored)
    }
}

/// Moves a record's expiry. Its value is as it was, so there is no revision and it does not count as changed.
pub(crate) struct Renew {
    pub(crate) stored: Record,
    pub(crate) expires: Timestamp,
}

impl Change for Renew {
    type Applied = ();

    fn act(&self) -> Act<'_> {
        Act::Annotate
    }

    fn apply(mut self, _: Verdict, commit: &mut Commit<'_>) -> Result<()> {
        self.stored.memory.expires = Some(self.expires);
        commit.put(&self.stored, Action::Updated)
    }
}
