//! Putting questions to a person, and carrying out the answers.

use super::{Change, Commit, Forget, Restore, Revise, file};
use crate::language::text;
use crate::{
    domain::{
        AnchorKind, Error, Hold, Id, Kind, Link, LinkKind, Memory, Reason, Resolution, Result,
        Status,
    },
    language::guard,
    policy::{
        Caller,
        authority::{Act, Verdict},
        edit,
    },
    store::{Action, Flag, Record, Tx},
};

/// A person's answer to a review item. It comes to the memory that results.
pub(crate) struct Answer {
    pub(crate) item: Flag,
    pub(crate) approve: bool,
}

impl Change for Answer {
    type Applied = Record;

    fn act(&self) -> Act<'_> {
        Act::Curate(if self.approve { "approve" } else { "reject" })
    }

    fn apply(self, _: Verdict, commit: &mut Commit<'_>) -> Result<Record> {
        let Self { item, approve } = self;
        let record = commit.tx.linked_memory(item.seq)?;
        if item.reason.is_hold() {
            let because = "rejected in review".into();
            return match record.memory.kind {
                _ if approve => release(commit, record),
                Kind::File => file::reject(commit, record, because),
                _ => commit.archive(record, because),
            };
        }
        match (item.reason, approve, edit::follow_renames(&record.memory)) {
            (Reason::Stale, false, _) => return confirm(commit, record),
            (Reason::Stale, true, Some(renamed)) => {
                return commit.submit(Revise::new(record, renamed));
            }
            _ => {}
        }
        // A closed item stays, so that the question is not asked again.
        commit.tx.put_flag(&Flag { open: false, ..item.clone() })?;
        commit.log(record.memory.id, if approve { Action::Approved } else { Action::Rejected })?;
        let other = item.other.map(|seq| commit.tx.linked_memory(seq)).transpose()?;
        let lost =
            item.revision.map(|id| commit.tx.revision(record.seq, id)).transpose()?.flatten();
        match (item.reason, other, lost) {
            _ if !approve => Ok(record),
            (Reason::Share, ..) => Ok(record),
            (Reason::Stale, ..) => commit.archive(record, "stale".into()),
            (Reason::Forget, ..) => commit.submit(Forget { stored: record, reason: item.note }),
            (Reason::Duplicate, Some(other), _) => {
                commit.merge_into(other, record.memory.id).and(Ok(record))
            }
            (Reason::Conflict, Some(mut other), _) => {
                commit.supersede(record, &other.memory)?;
                other.memory = edit::unarchived(other.memory);
                commit.submit(Restore::new(other))
            }
            (_, Some(other), _) => commit.supersede(other, &record.memory).and(Ok(record)),
            (_, None, Some(lost)) => Revise::revert(commit, record, lost),
            (_, None, None) => {
                Err(Error::not_found("that version is no longer kept; reject the item"))
            }
        }
    }
}

/// Puts a proposal into use beside the memory that it would have replaced, which keeps the key.
pub(crate) struct KeepBoth(pub(crate) Flag);

impl Change for KeepBoth {
    type Applied = Record;

    fn act(&self) -> Act<'_> {
        Act::Curate("approve")
    }

    fn apply(self, _: Verdict, commit: &mut Commit<'_>) -> Result<Record> {
        let Self(item) = self;
        let mut proposal = commit.tx.linked_memory(item.seq)?;
        (proposal.memory.key, proposal.memory.replaces) = (None, None);
        let record = release(commit, proposal)?;
        // A closed item keeps the judge from ending one with the other.
        let other = item.other.filter(|other| *other != record.seq);
        if other.is_some() {
            let settled = Flag::new(Reason::Contradiction, record.seq, other, commit.now);
            commit.tx.put_flag(&Flag { open: false, ..settled })?;
        }
        Ok(record)
    }
}

/// Puts a pending memory into use: as the next version of what it replaces, or as itself.
fn release(commit: &mut Commit<'_>, Record { seq, memory }: Record) -> Result<Record> {
    commit.tx.delete_flag(memory.id)?;
    let named = memory.replaces.map(|id| commit.tx.memory_by_id(id)).transpose()?.flatten();
    let memory =
        Memory { status: Status::Active, hold: None, replaces: None, approved: true, ..memory };
    let target = match named.filter(|named| named.memory.status == Status::Active) {
        Some(named) => Some(named),
        None => commit.rival(&memory)?,
    };
    let Some(target) = target else {
        return commit.amend(Record { seq, memory }, Action::Approved);
    };
    commit.require_free_key(&memory, &target, true)?;
    let (source, edits) = (memory.id, commit.tx.versions(seq)?);
    commit.remove(seq)?;
    let mut record = commit.replace(target, memory)?;
    if !edits.is_empty() {
        edits.into_iter().try_for_each(|edit| commit.insert_revision(&mut record, edit))?;
        commit.put(&record, Action::Updated)?;
    }
    commit.tx.put_link(Link { source, kind: LinkKind::Duplicates, target: record.memory.id })?;
    commit.log(record.memory.id, Action::Approved)?;
    Ok(record)
}

/// A person says that a stale memory still holds: it is anchored to things as they now are.
fn confirm(commit: &mut Commit<'_>, mut record: Record) -> Result<Record> {
    let Memory { anchors, origin, .. } = &mut record.memory;
    for anchor in anchors.iter_mut() {
        let Some(current) = anchor.changed_to.take() else { continue };
        match origin.as_mut().filter(|_| anchor.kind == AnchorKind::Revision) {
            Some(origin) => origin.revision = Some(current),
            None => anchor.revision = Some(current),
        }
    }
    anchors.retain(|anchor| !anchor.lost && anchor.kind != AnchorKind::Revision);
    commit.amend(record, Action::Rejected)
}

/// Holds a memory that has turned out to steer, and comes to whether it did. What a person approved
/// stays, and so do files and summaries, which are not taken out of use whole for one passage.
pub(crate) struct Quarantine(pub(crate) Record);

impl Change for Quarantine {
    type Applied = bool;

    fn act(&self) -> Act<'_> {
        Act::Annotate
    }

    fn apply(self, _: Verdict, commit: &mut Commit<'_>) -> Result<bool> {
        let Self(mut record) = self;
        let Memory { status, approved, kind, .. } = record.memory;
        let is_spared = matches!(kind, Kind::File | Kind::Summary | Kind::Record);
        if status != Status::Active || approved || is_spared {
            return Ok(false);
        }
        (record.memory.status, record.memory.hold) = (Status::Pending, Some(Hold::Steering));
        commit.withdraw_questions(record.seq, false)?;
        commit.queue_held(&record, Reason::Held, None)?;
        commit.amend(record, Action::Held).map(|_| true)
    }
}

/// Attaches a language model's advice to an open item about `pair`. It comes to whether it did.
pub(crate) struct Advise {
    pub(crate) item: Id,
    pub(crate) pair: [Record; 2],
    pub(crate) advice: Resolution,
}

impl Change for Advise {
    type Applied = bool;

    fn screen(&mut self, _: &Caller) -> Result<bool> {
        /// A reason is a sentence, not a second memory.
        const REASON_BYTES: usize = 300;
        let because = &mut self.advice.because;
        if guard::steers(because) || guard::find_secret(because).is_some() {
            return Err(Error::invalid("its reason did not pass the gate"));
        }
        *because = text::shorten(because.trim(), REASON_BYTES).into_owned();
        Ok(false)
    }

    fn act(&self) -> Act<'_> {
        Act::Annotate
    }

    fn apply(self, _: Verdict, commit: &mut Commit<'_>) -> Result<bool> {
        match commit.tx.open_flags_by_id((self.item, self.item))?.pop() {
            Some(item) if are_current(&mut commit.tx, self.pair.each_ref())? => {
                let note = serde_json::to_string(&self.advice).ok();
                commit.tx.put_flag(&Flag { note, ..item }).map(|()| true)
            }
            _ => Ok(false),
        }
    }
}

/// Whether both memories still have the revision and the status that they were read with.
fn are_current(tx: &mut Tx<'_>, pair: [&Record; 2]) -> Result<bool> {
    let state = |record: &Record| (record.memory.revision_id, record.memory.status);
    let [one, other] = pair
        .map(|read| tx.memory(read.seq).map(|now| now.as_ref().map(state) == Some(state(read))));
    Ok(one? && other?)
}
