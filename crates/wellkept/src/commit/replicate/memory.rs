//! Storing a memory as another machine has it, and finding it a place among this store's own.

use std::collections::HashSet;

use super::{Acknowledge, Meeting, Pass, annex, update::Version};
use crate::{
    commit::Commit,
    domain::{Id, Link, LinkKind, Memory, Reason, Result, Status},
    policy::{edit, path, revisions},
    store::{Action, Flag, Record, ReplicaKey, Topic},
};

/// A circle of memories that have each given way to the next is looked for up to this length.
const LONGEST_CIRCLE: usize = 16;

/// Stores `theirs`, or what it comes to with `ours`, unless that has to wait.
pub(super) fn take(
    commit: &mut Commit<'_>,
    theirs: &Version,
    ours: Option<&Version>,
    meeting: &Meeting,
    pass: Pass,
    acknowledge: Acknowledge<'_>,
) -> Result<bool> {
    let mut memory = theirs.memory.clone();
    commit.resolve_project(&mut memory.project)?;
    let stored = commit.tx.memory_by_id(memory.id)?;
    let is_alike = ours.is_some_and(|ours| revisions::order(&ours.memory, &memory).is_eq());
    let is_plain = (meeting.is_later || stored.is_none() || is_alike)
        && rivals(commit, &memory)?.is_empty()
        && erased_sources(commit, theirs)?.is_empty()
        && stranded(commit, &memory)?.is_none();
    if (pass == Pass::First && !is_plain) || !has_target(commit, &memory)? {
        return Ok(false);
    }

    let (mut next, mut lost) = (memory.clone(), None);
    if let Some(stored) = stored.as_ref().filter(|_| meeting.is_concurrent) {
        let seen = revisions::Seen {
            by_us: descends(commit, stored, &stored.memory, memory.revision_id)?,
            by_them: descends(commit, stored, &memory, stored.memory.revision_id)?,
        };
        (next, lost) = revisions::converge(&stored.memory, &memory, seen);
    }
    let mut winner = None;
    let mut losers = rivals(commit, &next)?;
    if let Some(place) = losers.iter().position(|one| revisions::keeps_place(&one.memory, &next)) {
        winner = Some(losers.swap_remove(place));
        losers.clear();
        next.status = Status::Archived;
    }
    let losers: Vec<_> =
        losers.into_iter().map(|one| give_way(commit, one, &next)).collect::<Result<_>>()?;

    let reason =
        theirs.reason.max(ours.filter(|_| meeting.is_concurrent).and_then(|ours| ours.reason));
    let save = |commit: &mut Commit<'_>| save(commit, stored, next, memory, reason, &theirs.links);
    let record = if meeting.is_later { commit.untracked(save) } else { save(commit) }?;
    acknowledge(commit)?;
    if let Some(revision) = lost.filter(|_| record.memory.status == Status::Active) {
        let item = Flag::new(Reason::Conflict, record.seq, None, commit.now);
        ask(commit, Flag { id: revision, revision: Some(revision), ..item })?;
    }
    annex::withdraw_unfitting(commit, record.seq)?;
    match winner {
        Some(winner) => {
            let loser = give_way(commit, record, &winner.memory)?;
            account_for(commit, winner, &[loser])
        }
        None => account_for(commit, record, &losers),
    }?;
    Ok(true)
}

/// A proposal is put beside the memory that it would change, so that has to be here first.
pub(super) fn has_target(commit: &mut Commit<'_>, memory: &Memory) -> Result<bool> {
    let target = memory.replaces.filter(|_| memory.status == Status::Pending);
    target.map_or(Ok(true), |id| commit.is_known(id))
}

/// Makes `next` the current revision. The one that was `stored`, and the one that `arrived`, are in
/// history afterwards unless they are that one.
fn save(
    commit: &mut Commit<'_>,
    stored: Option<Record>,
    mut next: Memory,
    arrived: Memory,
    reason: Option<Reason>,
    links: &[Link],
) -> Result<Record> {
    let record = match stored {
        None => commit.add(next)?,
        Some(Record { seq, memory: ours }) => {
            let is_revised = next.revision_id != ours.revision_id;
            if is_revised {
                commit.tx.delete_version(seq, next.revision_id)?;
                commit.tx.insert_version(seq, &ours)?;
            }
            next.version = next.version.max(ours.version + u32::from(is_revised));
            let mut record = Record { seq, memory: next };
            annex::add_to_history(commit, &mut record, arrived)?;
            commit.put(&record, Action::Updated).map(|()| record)?
        }
    };
    links.iter().try_for_each(|link| commit.tx.put_link(*link))?;
    let Memory { id, status, replaces, .. } = record.memory;
    if status == Status::Pending {
        let target = replaces.map(|id| commit.tx.memory_by_id(id)).transpose()?.flatten();
        commit.queue_held(&record, reason.unwrap_or(Reason::Held), target.as_ref())?;
    } else {
        commit.tx.delete_flag(id)?;
    }
    commit.review_staleness(&record).map(|()| record)
}

/// Whether `revision` was made from `ancestor`, as far as the history of `stored` tells.
fn descends(
    commit: &mut Commit<'_>,
    stored: &Record,
    revision: &Memory,
    ancestor: Id,
) -> Result<bool> {
    let (mut ids, mut seen) = (revision.parents.clone(), HashSet::new());
    while let Some(id) = ids.pop() {
        if id == ancestor {
            return Ok(true);
        }
        if seen.insert(id) {
            ids.extend(commit.tx.revision(stored.seq, id)?.into_iter().flat_map(|one| one.parents));
        }
    }
    Ok(false)
}

/// The memories that cannot be in use beside `memory`, for its key, its text or its path.
fn rivals(commit: &mut Commit<'_>, memory: &Memory) -> Result<Vec<Record>> {
    let mut rivals = Vec::new();
    match (&memory.path, memory.status) {
        (Some(path), Status::Active | Status::Pending) => {
            let beneath = commit.tx.files_under(path, false)?;
            let beneath = beneath.iter().map(|file| file.path.as_str());
            for path in path::ancestors(path).chain([path.as_str()]).chain(beneath) {
                rivals.extend(commit.tx.live_file(path)?);
            }
        }
        (None, Status::Active) => {
            rivals.extend(commit.key_holder(memory)?);
            let twin = commit.twin(memory)?;
            rivals.extend(twin.filter(|twin| rivals.iter().all(|one| one.seq != twin.seq)));
        }
        _ => {}
    }
    rivals.retain(|rival| rival.memory.id != memory.id);
    Ok(rivals)
}

fn give_way(commit: &mut Commit<'_>, loser: Record, winner: &Memory) -> Result<Record> {
    match revisions::says_the_same(&loser.memory, winner) {
        true => commit.merge_into(loser, winner.id),
        false => commit.supersede(loser, winner),
    }
}

/// Gives `winner` the details of those `losers` that said the same, and asks about the others.
fn account_for(commit: &mut Commit<'_>, mut winner: Record, losers: &[Record]) -> Result<()> {
    for Record { seq, memory: loser } in losers {
        if loser.duplicate_of.is_none() {
            let id = Id::of_pair("conflict", winner.memory.id, loser.id);
            let item = Flag::new(Reason::Conflict, winner.seq, Some(*seq), commit.now);
            ask(commit, Flag { id, ..item })?;
            continue;
        }
        let memory = revisions::complete(&winner.memory, &Memory { key: None, ..loser.clone() });
        if memory != winner.memory {
            winner.memory = memory;
            commit.put(&winner, Action::Updated)?;
        }
    }
    Ok(())
}

/// Queues a conflict, unless another machine has: the item has one id everywhere.
fn ask(commit: &mut Commit<'_>, item: Flag) -> Result<()> {
    let is_known = commit.tx.replica(&ReplicaKey::of(Topic::Flag, item.id))?.is_some();
    if is_known || !annex::fits(commit, &item)? { Ok(()) } else { commit.tx.put_flag(&item) }
}

/// The erased memories whose words `version` may have.
pub(super) fn erased_sources(commit: &mut Commit<'_>, version: &Version) -> Result<Vec<Id>> {
    let mut erased = Vec::new();
    for link in version.memory.links().iter().chain(&version.links) {
        if matches!(link.kind, LinkKind::Summarises | LinkKind::Quotes | LinkKind::Disputes)
            && commit.is_erased(link.target)?
        {
            erased.push(link.target);
        }
    }
    Ok(erased)
}

/// The memory that has to come back into use because `memory` has given way to nothing: itself, if
/// its successor was erased, or the best of a circle in which two machines have chosen differently.
fn stranded(commit: &mut Commit<'_>, memory: &Memory) -> Result<Option<Id>> {
    let successor = |memory: &Memory| memory.superseded_by.or(memory.duplicate_of);
    if successor(memory).map(|id| commit.is_erased(id)).transpose()? == Some(true) {
        return Ok(Some(memory.id));
    }
    let (mut best, mut next) = (memory.clone(), successor(memory));
    for _ in 0..LONGEST_CIRCLE {
        if next == Some(memory.id) {
            return Ok(Some(best.id));
        }
        let Some(other) = next.map(|id| commit.tx.memory_by_id(id)).transpose()?.flatten() else {
            break;
        };
        next = successor(&other.memory);
        if (other.memory.at, other.memory.id) > (best.at, best.id) {
            best = other.memory;
        }
    }
    Ok(None)
}

/// Brings a memory back into use if the one `id` has given way to nothing.
pub(super) fn rescue(commit: &mut Commit<'_>, id: Id) -> Result<()> {
    let Some(record) = commit.tx.memory_by_id(id)? else { return Ok(()) };
    stranded(commit, &record.memory)?.map_or(Ok(()), |id| reinstate(commit, id))
}

pub(super) fn reinstate(commit: &mut Commit<'_>, id: Id) -> Result<()> {
    let Some(mut record) = commit.tx.memory_by_id(id)? else { return Ok(()) };
    if record.memory.hold.is_some() {
        return detach(commit, record);
    }
    record.memory = Memory { status: Status::Active, ..edit::unarchived(record.memory) };
    let rivals = rivals(commit, &record.memory)?;
    if let Some(winner) =
        rivals.iter().find(|rival| revisions::keeps_place(&rival.memory, &record.memory))
    {
        return give_way(commit, record, &winner.memory).map(drop);
    }
    rivals.into_iter().try_for_each(|rival| give_way(commit, rival, &record.memory).map(drop))?;
    commit.amend(record, Action::Restored).map(drop)
}

/// Leaves a memory in the archive with no successor, so that erasing that one does not take it along.
pub(super) fn detach(commit: &mut Commit<'_>, record: Record) -> Result<()> {
    let memory = edit::unarchived(record.memory);
    commit.retire(Record { memory, ..record }, "its successor was erased".into()).map(drop)
}

/// Removes a proposal that has become a revision of `heir` on another machine. Whatever else it has
/// said here goes into that one's history.
pub(super) fn absorb(
    commit: &mut Commit<'_>,
    id: Id,
    heir: Id,
    pass: Pass,
    acknowledge: Acknowledge<'_>,
) -> Result<bool> {
    let proposal = commit.tx.memory_by_id(id)?;
    let is_plain = proposal.is_none() && !commit.is_erased(heir)?;
    if !is_plain && (pass == Pass::First || !commit.is_known(heir)?) {
        return Ok(false);
    }
    if let Some(Record { seq, memory }) = proposal {
        let revisions = commit.tx.versions(seq)?;
        commit.remove(seq)?;
        if let Some(mut heir) = commit.tx.memory_by_id(heir)? {
            for revision in revisions.into_iter().chain([memory]) {
                if revision.text != heir.memory.text
                    && commit.tx.versions_like(heir.seq, &revision, false)?.is_empty()
                {
                    annex::add_to_history(commit, &mut heir, revision)?;
                }
            }
            commit.untracked(|commit| commit.put(&heir, Action::Updated))?;
        }
    }
    commit.tx.links_from(id)?.into_iter().try_for_each(|link| commit.tx.delete_link(link))?;
    commit.tx.put_link(Link { source: id, kind: LinkKind::Duplicates, target: heir })?;
    acknowledge(commit).map(|()| true)
}
