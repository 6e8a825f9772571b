//! Forgetting and restoring. Neither destroys anything.

use super::{Ledger, gate};
use crate::{
    api::Space,
    domain::{Error, Kind, Memory, Result, Status, Writer},
    features::{files, review::Reason},
    language::{guard, text},
    store::{Action, Flag, Record, Usage},
};

/// A reason is a remark, not a second memory.
const REASON_BYTES: usize = 500;

impl Space {
    /// Archives a memory; [`Space::restore`] undoes it.
    ///
    /// An agent cannot forget a rule or a pinned memory. Its request goes to review, and the
    /// memory comes back still active.
    pub fn forget(&self, id: &str, reason: Option<&str>) -> Result<Memory> {
        let reason = reason.map(str::trim).filter(|reason| !reason.is_empty());
        if let Some(kind) = reason.and_then(guard::find_secret) {
            return Err(gate::sensitive("reason", kind));
        }
        // Agents read the reason in the archive, so it must not be a way round the gate.
        let reason = reason
            .filter(|reason| !guard::steers(reason))
            .map(|reason| text::shorten(reason, REASON_BYTES).into_owned());
        let record = self.write(|ledger| {
            let record = self.find(&mut ledger.tx, id)?;
            ledger.forget(record, reason)
        })?;
        Ok(self.present_written(record))
    }

    /// Brings an archived memory back and restarts its idle clock; with `version`, makes that
    /// earlier version the newest.
    ///
    /// # Errors
    ///
    /// `conflict` if an active memory has taken its key or its path, or says the same.
    pub fn restore(&self, id: &str, version: Option<u32>) -> Result<Memory> {
        let record = self.write(|ledger| {
            let mut record = match version {
                None if files::is_path(id) => self.find_file_to_restore(&mut ledger.tx, id)?,
                _ => self.find(&mut ledger.tx, id)?,
            };
            if record.memory.status == Status::Archived {
                record = ledger.revive(record)?;
            }
            match version.filter(|version| *version != record.memory.version) {
                Some(version) => ledger.revert(record, version),
                None => Ok(record),
            }
        })?;
        Ok(self.finish(record))
    }
}

impl Ledger<'_> {
    pub(crate) fn forget(&mut self, record: Record, reason: Option<String>) -> Result<Record> {
        if record.memory.status == Status::Archived {
            return Ok(record);
        }
        if self.space.writer() == Writer::Person || !self.needs_consent(&record.memory) {
            let because =
                reason.map_or("forgotten".into(), |reason| format!("forgotten: {reason}"));
            return self.archive(record, because);
        }
        let flags = self.tx.flags_about(record.seq)?;
        if !flags.iter().any(|flag| flag.open && flag.reason == Reason::Forget) {
            let flag = Flag::new(Reason::Forget, record.seq, None, self.now);
            self.tx.put_flag(&Flag { note: reason, ..flag })?;
        }
        Ok(record)
    }

    /// Whether an agent needs a person to take this memory out of use.
    fn needs_consent(&self, memory: &Memory) -> bool {
        let as_agents = Memory { writer: Writer::Agent, ..memory.clone() };
        gate::overreach(&as_agents, self.space.settings.writes).is_some()
    }

    pub(crate) fn revive(&mut self, mut record: Record) -> Result<Record> {
        if self.overreach(&Memory { writer: Writer::Agent, ..record.memory.clone() })?.is_some() {
            self.space.require_person("restore this memory")?;
        }
        if record.memory.kind == Kind::File {
            self.require_place(&record.memory)?;
        }
        let memory = &mut record.memory;
        memory.archived_because = None;
        memory.expires = memory.expires.filter(|expires| *expires >= self.now);
        // What was rejected goes back to the queue, not into use.
        if memory.hold.is_some() {
            memory.status = Status::Pending;
            let target = memory.replaces.map(|id| self.tx.memory_by_id(id)).transpose()?.flatten();
            self.queue_held(&record, Reason::Held, target.as_ref())?;
            return self.amend(record, Action::Restored);
        }
        memory.status = Status::Active;
        memory.last_used = Some(self.now);
        if let Some(rival) = self.rival(&record.memory)? {
            let id = rival.memory.id;
            return Err(Error::conflict(format!(
                "memory {id} has taken its place; forget it first"
            )));
        }
        self.tx.add_usage(record.seq, Usage { last: self.now, count: 0 })?;
        self.amend(record, Action::Restored)
    }

    fn revert(&mut self, record: Record, version: u32) -> Result<Record> {
        let versions = self.tx.versions(record.seq)?;
        let oldest = versions.first().unwrap_or(&record.memory).version;
        let wanted = |old: &Memory| old.version == version && self.space.may_see(old);
        let Some(old) = versions.into_iter().find(wanted) else {
            let latest = record.memory.version;
            let message =
                format!("there is no version {version}; choose one from {oldest} to {latest}");
            return Err(Error::not_found(message));
        };
        // The content goes back; where the memory lives and how it stands do not.
        let current = record.memory.clone();
        let new = Memory {
            project: current.project,
            path: current.path,
            status: current.status,
            hold: current.hold,
            archived_because: None,
            expires: old.expires.filter(|expires| *expires >= self.now),
            ..old
        };
        if new.kind == Kind::File {
            return self.revert_file(record, new);
        }
        self.propose(record, new)
    }
}
