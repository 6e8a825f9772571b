//! Taking in a memory from another store, with its history and its review items.
//!
//! The two histories are joined, so no revision is lost whatever the order of exports and imports.
//! Which one is then current is for [`revisions::reconcile`] to say.

use std::collections::HashSet;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{
    Change, Commit, file,
    gate::{self, Secrets},
};
use crate::{
    domain::{Hold, Id, Kind, Link, LinkKind, Memory, Outcome, Reason, Result, Status, check_name},
    language::guard,
    policy::{
        Caller,
        authority::{self, Act, Verdict},
        edit,
        path::FilePath,
        revisions,
    },
    store::{Action, Flag, Record, Seq, Tx, Usage, legacy},
};

/// A memory's line in an export.
#[derive(Serialize, Deserialize)]
pub(crate) struct Exported {
    #[serde(flatten)]
    pub(crate) memory: Memory,
    #[serde(default)]
    pub(crate) uses: i64,
    /// Its earlier versions, the oldest first. A long history is spread over several lines.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) history: Vec<Memory>,
    /// The revisions that come in later lines.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) more_history: Vec<Id>,
    /// The review items whose memories have all been written by this line.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) review: Vec<ExportedFlag>,
    /// On the first memory of a project, the marks by which the project is recognised.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) project_aliases: Vec<String>,
}

/// A review item or a verdict as it travels, naming its memories by id.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct ExportedFlag {
    pub(crate) id: Id,
    pub(crate) reason: Reason,
    pub(crate) memory: Id,
    pub(crate) other: Option<Id>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) revision: Option<Id>,
    pub(crate) note: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) judge: Option<String>,
    pub(crate) open: bool,
    pub(crate) created: Timestamp,
}

impl ExportedFlag {
    pub(crate) fn of(tx: &mut Tx<'_>, flag: Flag) -> Result<Self> {
        let Flag { id, reason, seq, other, revision, note, judge, open, created } = flag;
        let mut id_of = |seq| tx.linked_memory(seq).map(|record| record.memory.id);
        let (memory, other) = (id_of(seq)?, other.map(id_of).transpose()?);
        Ok(Self { id, reason, memory, other, revision, note, judge, open, created })
    }

    /// The item for a store in which its memories have these numbers.
    pub(super) fn stored_as(self, seq: Seq, other: Option<Seq>) -> Flag {
        let Self { id, reason, revision, note, judge, open, created, .. } = self;
        Flag { id, reason, seq, other, revision, note, judge, open, created }
    }

    pub(super) fn screen(&mut self) -> Result<()> {
        // Only a pair has a verdict: nothing else may be kept out of the queue.
        let is_pair = matches!(self.reason, Reason::Duplicate | Reason::Contradiction);
        let judge = self.judge.take().filter(|_| is_pair && self.other.is_some());
        self.judge = judge.map(|judge| gate::label("judge", &judge)).transpose()?;
        self.note = self.note.take().map(|note| guard::mask(&note).unwrap_or(note));
        Ok(())
    }
}

/// What became of a line.
pub(crate) struct Arrival {
    pub(crate) outcome: Outcome,
    /// The review item, if the memory was changed in both stores.
    pub(crate) conflict: Option<Id>,
}

impl From<Outcome> for Arrival {
    fn from(outcome: Outcome) -> Self {
        Self { outcome, conflict: None }
    }
}

impl Change for Exported {
    type Applied = Arrival;

    /// An export can be edited, so it is checked like anything else.
    fn screen(&mut self, caller: &Caller) -> Result<bool> {
        legacy::convert(&mut self.history, &mut self.memory);
        let mut masked = false;
        for memory in self.history.iter_mut().chain([&mut self.memory]) {
            masked |= screen_foreign(memory, caller)?;
        }
        self.review.iter_mut().try_for_each(ExportedFlag::screen)?;
        Ok(masked)
    }

    fn act(&self) -> Act<'_> {
        Act::Curate("import memories with their history")
    }

    fn apply(self, _: Verdict, commit: &mut Commit<'_>) -> Result<Arrival> {
        let Self { mut memory, uses, mut history, more_history, review, project_aliases } = self;
        join_project(commit, &mut memory.project, &project_aliases)?;
        let last_used = memory.last_used;
        let (mut record, Arrival { outcome, conflict }) = match counterpart(commit, &memory)? {
            // It is a proposal that was approved here.
            Some(stored) if stored.memory.id != memory.id && memory.replaces.is_some() => {
                return Ok(Outcome::Unchanged.into());
            }
            Some(stored) => {
                let ancestors = history.iter().chain([&memory]);
                let ancestors =
                    ancestors.flat_map(|one| one.parents.iter().chain([&one.revision_id]));
                let has_ours =
                    ancestors.chain(&more_history).any(|id| *id == stored.memory.revision_id);
                let merged = merge(commit, stored, &mut memory, has_ours)?;
                history.push(memory);
                merged
            }
            None => {
                if memory.kind == Kind::File && memory.status != Status::Archived {
                    file::require_place(commit, &memory)?;
                }
                let is_held = memory.status == Status::Pending;
                (commit.add(memory)?, if is_held { Outcome::Held } else { Outcome::Added }.into())
            }
        };
        join_history(commit, &mut record, history)?;

        if let Some(last) = last_used {
            let count = uses.saturating_sub(commit.tx.uses(record.seq)?).clamp(0, u32::MAX.into());
            commit.tx.add_usage(record.seq, Usage { last, count })?;
        }
        // The item of a memory that replaces another may come with that other's line.
        if record.memory.status == Status::Pending && outcome != Outcome::Unchanged {
            commit.queue_held(&record, Reason::Held, None)?;
        }
        // An open question that comes again with nothing new may have been settled here.
        let is_news = |flag: &ExportedFlag| {
            outcome != Outcome::Unchanged || !flag.open || flag.reason.is_hold()
        };
        review.into_iter().filter(is_news).try_for_each(|flag| requeue(commit, flag))?;
        Ok(Arrival { outcome, conflict })
    }
}

/// Puts a memory from another store through the gate, and says whether a secret was masked.
pub(super) fn screen_foreign(memory: &mut Memory, caller: &Caller) -> Result<bool> {
    conform(memory)?;
    let masked = gate::screen(memory, &caller.settings.limits, Secrets::Mask)?;
    if !memory.approved {
        memory.hold = memory.hold.or(gate::distrust(memory));
    }
    match (memory.status, memory.hold) {
        (Status::Active, Some(_)) => memory.status = Status::Pending,
        (Status::Pending, None) => memory.hold = Some(Hold::Policy),
        _ => {}
    }
    Ok(masked)
}

/// Holds an exported memory to what is true of every stored one.
fn conform(memory: &mut Memory) -> Result<()> {
    if memory.status != Status::Archived {
        *memory = edit::unarchived(memory.clone());
    }
    (memory.shared, memory.warnings, memory.valid_from) = (false, Vec::new(), memory.at);
    memory.team = None;
    memory.valid_until = memory.valid_until.filter(|_| memory.superseded_by.is_some());
    memory.version = memory.version.clamp(1, u32::MAX / 2);
    if memory.kind == Kind::File {
        let path = FilePath::parse(file::path_of(memory))?;
        path.require_usable()?;
        memory.path = Some(path.as_str().to_owned());
        (memory.project, memory.key, memory.replaces) = (None, None, None);
    } else {
        memory.path = None;
    }
    Ok(())
}

/// Gives an exported project its name here, and notes the marks by which it is recognised.
pub(super) fn join_project(
    commit: &mut Commit<'_>,
    project: &mut Option<String>,
    aliases: &[String],
) -> Result<()> {
    commit.resolve_project(project)?;
    let Some(project) = project else { return Ok(()) };
    let mut aliases = aliases.iter().filter(|alias| check_name("alias", alias).is_ok());
    aliases.try_for_each(|alias| commit.tx.add_alias(alias, project))
}

/// The stored memory that `memory` is a copy of: the one with its id, the one that it was merged
/// into, or else the one that has its key, its text or its path.
fn counterpart(commit: &mut Commit<'_>, memory: &Memory) -> Result<Option<Record>> {
    if let Some(stored) = commit.tx.memory_by_id(memory.id)? {
        return Ok(Some(stored));
    }
    let links = commit.tx.links_from(memory.id)?;
    if let Some(link) = links.iter().find(|link| link.kind == LinkKind::Duplicates) {
        return commit.tx.memory_by_id(link.target);
    }
    let found = match memory.status {
        Status::Active if memory.kind != Kind::File => commit.rival(memory)?,
        _ => occupant(commit, memory)?,
    };
    if let Some(Record { memory: heir, .. }) = &found {
        commit.tx.put_link(Link {
            source: memory.id,
            kind: LinkKind::Duplicates,
            target: heir.id,
        })?;
    }
    Ok(found)
}

/// Another memory that holds the key or the path that `memory` needs.
fn occupant(commit: &mut Commit<'_>, memory: &Memory) -> Result<Option<Record>> {
    let holder = match (memory.status, &memory.path) {
        (Status::Active | Status::Pending, Some(path)) => commit.tx.live_file(path)?,
        (Status::Active, None) => commit.key_holder(memory)?,
        _ => None,
    };
    Ok(holder.filter(|holder| holder.memory.id != memory.id))
}

/// Makes the current revision of `stored` the right one of the two, and queues a conflict.
fn merge(
    commit: &mut Commit<'_>,
    stored: Record,
    theirs: &mut Memory,
    has_ours: bool,
) -> Result<(Record, Arrival)> {
    let Record { seq, memory: ours } = &stored;
    (theirs.id, theirs.last_used) = (ours.id, ours.last_used);
    let mut find = |id| {
        if id == ours.revision_id { Ok(Some(ours.clone())) } else { commit.tx.revision(*seq, id) }
    };
    let mut known = find(theirs.revision_id)?;
    if known.as_ref().is_some_and(|known| !revisions::says_the_same(known, theirs)) {
        let content =
            json!([theirs.revision_id, theirs.text, theirs.why, theirs.applies, theirs.fields]);
        theirs.parents =
            vec![std::mem::replace(&mut theirs.revision_id, Id::derived(&content.to_string()))];
        known = find(theirs.revision_id)?;
    }
    let seen = revisions::Seen { by_us: known.is_some(), by_them: has_ours };
    let (mut memory, lost) = revisions::reconcile(ours, theirs, seen);
    let is_revised = memory.revision_id != ours.revision_id;
    memory.version = (ours.version + u32::from(is_revised)).max(theirs.version);

    let is_new = is_revised && !revisions::says_the_same(&memory, ours);
    let outcome = match lost {
        _ if is_new || (memory.status, memory.hold) != (ours.status, ours.hold) => Outcome::Updated,
        Some(_) => Outcome::Kept,
        None => Outcome::Unchanged,
    };
    if is_revised {
        commit.tx.insert_version(*seq, ours)?;
    }
    if outcome == Outcome::Updated {
        commit.tx.delete_flag(ours.id)?;
        commit.withdraw_questions(*seq, is_new)?;
    }
    let mut record = Record { seq: *seq, memory };
    if record.memory != *ours {
        record = take_place(commit, &stored, record)?;
    }
    let conflict = lost.filter(|_| record.memory.status == Status::Active);
    if let Some(revision) = conflict {
        // The item has the revision's id, so that it is the same item in both stores.
        let item = Flag::new(Reason::Conflict, record.seq, None, commit.now);
        commit.tx.put_flag(&Flag { id: revision, revision: Some(revision), ..item })?;
    }
    Ok((record, Arrival { outcome, conflict }))
}

/// Saves `record`. If another memory has its key or its path by now, only one of them stays in use.
fn take_place(commit: &mut Commit<'_>, stored: &Record, record: Record) -> Result<Record> {
    let (old, new) = (&stored.memory, &record.memory);
    match occupant(commit, new)? {
        Some(other) if authority::prevails(new, &other.memory) => {
            drop(commit.supersede(other, new)?)
        }
        Some(other) => return commit.supersede(record, &other.memory),
        None if new.path.is_some()
            && new.status != Status::Archived
            && (old.status == Status::Archived || old.path != new.path) =>
        {
            file::require_free_path(&mut commit.tx, file::path_of(new))?;
        }
        None => {}
    }
    commit.put(&record, Action::Updated).map(|()| record)
}

/// Adds the revisions that the history of `record` lacks.
fn join_history(
    commit: &mut Commit<'_>,
    record: &mut Record,
    revisions: Vec<Memory>,
) -> Result<()> {
    if revisions.is_empty() {
        return Ok(());
    }
    let Memory { revision_id, version, .. } = record.memory;
    let mut known: HashSet<_> =
        commit.tx.revision_ids(record.seq)?.into_iter().chain([revision_id]).collect();
    for revision in revisions.into_iter().filter(|revision| known.insert(revision.revision_id)) {
        commit.insert_revision(record, revision)?;
    }
    if record.memory.version == version { Ok(()) } else { commit.put(record, Action::Updated) }
}

/// Restores a review item, if its memories are here and stand as the item supposes.
fn requeue(commit: &mut Commit<'_>, flag: ExportedFlag) -> Result<()> {
    let ExportedFlag { id, reason, memory, other, open, .. } = flag;
    let Some(subject) = commit.tx.memory_by_id(memory)? else { return Ok(()) };
    let found = other.map(|id| commit.tx.memory_by_id(id)).transpose()?.flatten();
    let is_answered =
        commit.tx.flags_about(subject.seq)?.iter().any(|flag| flag.id == id && !flag.open);
    let fits = if reason.is_hold() {
        subject.memory.status == Status::Pending && id == memory
    } else {
        found.is_some() == other.is_some() && (!open || subject.memory.status == Status::Active)
    };
    if fits && !is_answered {
        commit.tx.put_flag(&flag.stored_as(subject.seq, found.map(|other| other.seq)))?;
    }
    Ok(())
}
