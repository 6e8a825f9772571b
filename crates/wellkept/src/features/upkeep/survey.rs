//! The little that upkeep needs to know of every active memory.

use jiff::Timestamp;

use crate::{
    domain::{Kind, Memory, Result, Source, Status, Writer},
    language::wording,
    policy::authority::Authority,
    store::{Record, Selection, Seq, Tx},
};

/// An active memory, as it was when the run began.
pub(super) struct Entry {
    pub(super) seq: Seq,
    pub(super) kind: Kind,
    pub(super) authority: Authority,
    pub(super) source: Source,
    pub(super) project: Option<String>,
    pub(super) thread: Option<String>,
    pub(super) at: Timestamp,
    pub(super) updated: Timestamp,
    pub(super) last_used: Option<Timestamp>,
    pub(super) expires: Option<Timestamp>,
    /// It is a rule, a record, part of the profile, pinned or about health, so that only its expiry ends it.
    pub(super) lasting: bool,
    /// It is a summary that upkeep wrote and may extend.
    pub(super) rolling: bool,
}

impl Entry {
    fn new(Record { seq, memory }: Record) -> Self {
        let authority = Authority::of(&memory);
        let lasting = memory.is_standing()
            || matches!(memory.kind, Kind::Profile | Kind::Record)
            || (memory.kind == Kind::Fact && wording::is_about_health(&memory.text));
        let rolling = memory.kind == Kind::Summary
            && !memory.condenses.is_empty()
            && !memory.pinned
            && memory.writer == Writer::Agent;
        let Memory { kind, source, project, thread, at, updated, last_used, expires, .. } = memory;

        Self {
            seq,
            kind,
            source,
            project,
            thread,
            at,
            updated,
            last_used,
            expires,
            lasting,
            rolling,
            authority,
        }
    }

    /// When it was last stored, changed or used. When it was said does not count, so that old
    /// history is not idle on the day it is imported.
    pub(super) fn touched(&self) -> Timestamp {
        self.last_used.map_or(self.updated, |used| used.max(self.updated))
    }

    /// Whether nothing has happened to the memory since the survey.
    pub(super) fn describes(&self, memory: &Memory) -> bool {
        memory.status == Status::Active
            && (memory.updated, memory.last_used) == (self.updated, self.last_used)
            && (memory.kind, &memory.project) == (self.kind, &self.project)
            && (self.lasting || !memory.pinned)
    }
}

/// Every active memory, in the order of arrival.
pub(super) fn survey(tx: &mut Tx<'_>) -> Result<Vec<Entry>> {
    let mut entries = Vec::new();
    let mut active = Selection { status: Some(Status::Active), ..Selection::default() };
    while let Some(records) = tx.next_page(&mut active)? {
        entries.extend(records.into_iter().map(Entry::new));
    }
    Ok(entries)
}
