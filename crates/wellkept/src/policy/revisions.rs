//! Reconciling two copies of a memory, from two stores.

use std::cmp::{Ordering, Reverse};

use super::{
    authority::{self, Authority},
    edit, merge,
};
use crate::domain::{Id, Kind, Memory, Status, Writer};

/// Which copy has seen the other's current revision.
pub(crate) struct Seen {
    pub(crate) by_us: bool,
    pub(crate) by_them: bool,
}

/// The current revision of the two copies together and, if they conflict, the revision that lost.
pub(crate) fn reconcile(ours: &Memory, theirs: &Memory, seen: Seen) -> (Memory, Option<Id>) {
    if ours.revision_id == theirs.revision_id {
        // Forgetting, approving and filling in a detail make no revision.
        let (later, earlier) =
            if theirs.updated > ours.updated { (theirs, ours) } else { (ours, theirs) };
        return (complete(later, earlier), None);
    }
    if seen.by_us {
        return (ours.clone(), None);
    }
    // The other store may not have known that a person has vouched for it since.
    let is_protected = |memory| Authority::of(memory).is_protected();
    let demotes = ours.kind != Kind::File && is_protected(ours) && !is_protected(theirs);
    if seen.by_them && !demotes {
        let mut next = theirs.clone();
        if ours.status == Status::Archived
            && theirs.status == Status::Active
            && ours.updated > theirs.updated
        {
            (next.status, next.updated, next.archived_by) =
                (ours.status, ours.updated, ours.archived_by);
            next.archived_because.clone_from(&ours.archived_because);
        }
        return (next, None);
    }
    let (winner, loser) =
        if authority::prevails(theirs, ours) { (theirs, ours) } else { (ours, theirs) };
    if says_the_same(winner, loser) {
        (complete(winner, loser), None)
    } else {
        (winner.clone(), Some(loser.revision_id))
    }
}

/// As [`reconcile`], for copies that are known to have been changed apart, so that a forgetting on one
/// side was not undone on the other. Both machines get the same answer, whichever copy is theirs.
pub(crate) fn converge(ours: &Memory, theirs: &Memory, seen: Seen) -> (Memory, Option<Id>) {
    let is_swapped = seen.by_us || (!seen.by_them && order(ours, theirs).is_gt());
    let (first, second) = if is_swapped { (theirs, ours) } else { (ours, theirs) };
    let weight = |memory: &Memory| (Reverse(standing_authority(memory)), memory.updated);
    if first.revision_id == second.revision_id {
        let (winner, loser) =
            if weight(first) > weight(second) { (first, second) } else { (second, first) };
        return (complete(winner, loser), None);
    }
    let as_written = |memory: &Memory| match memory.status {
        Status::Archived if memory.hold.is_none() => {
            Memory { status: Status::Active, ..edit::unarchived(memory.clone()) }
        }
        _ => memory.clone(),
    };
    let seen = Seen { by_us: false, by_them: seen.by_us || seen.by_them };
    let (mut memory, lost) = reconcile(&as_written(first), &as_written(second), seen);
    let last_act = std::cmp::max_by_key(first, second, |memory| weight(memory));
    if last_act.status == Status::Archived && last_act.hold.is_none() {
        let Memory { archived_by, superseded_by, duplicate_of, valid_until, .. } = *last_act;
        let (status, archived_because) = (Status::Archived, last_act.archived_because.clone());
        memory = Memory {
            status,
            archived_because,
            archived_by,
            superseded_by,
            duplicate_of,
            valid_until,
            updated: memory.updated.max(last_act.updated),
            ..memory
        };
    }
    (memory, lost)
}

/// An order of all copies of a memory, for when nothing else tells two apart.
pub(crate) fn order(one: &Memory, other: &Memory) -> Ordering {
    let content = |memory| serde_json::to_string(&portable(memory)).unwrap_or_default();
    let prevails = authority::prevails(one, other).cmp(&authority::prevails(other, one));
    prevails.then_with(|| content(one).cmp(&content(other)))
}

/// `memory` without what each store has for itself: its number, its use, the name of its project and
/// what was last found on its disk.
fn portable(memory: &Memory) -> Memory {
    let (version, last_used, project, anchors) = Default::default();
    Memory { version, last_used, project, anchors, ..memory.clone() }
}

/// Whose word it is that a memory stands as it does. Time has the least authority.
fn standing_authority(memory: &Memory) -> Authority {
    match (memory.status, memory.archived_by) {
        (Status::Archived, Some(Writer::Person)) => Authority::Person,
        (Status::Archived, Some(Writer::Agent)) => Authority::of(memory).max(Authority::Claimed),
        (Status::Archived, None) | (Status::Pending, _) => Authority::External,
        (Status::Active, _) => Authority::of(memory),
    }
}

/// Of two memories from two machines that cannot both be in use, whether `one` stays. Where they say
/// the same, a rule stays a rule and a key is kept.
pub(crate) fn keeps_place(one: &Memory, other: &Memory) -> bool {
    let role = |memory: &Memory| (memory.is_standing(), memory.key.is_some());
    match role(one).cmp(&role(other)) {
        order if order.is_ne() && says_the_same(one, other) => order.is_gt(),
        _ => authority::prevails(one, other),
    }
}

/// Whether two copies can be one revision. One that was changed by hand in an export cannot.
pub(crate) fn says_the_same(one: &Memory, other: &Memory) -> bool {
    (&one.text, &one.path) == (&other.text, &other.path) && !merge::details_clash(one, other)
}

/// `memory` with the details that only `other` has. An expiry or an anchor that it lacks was removed
/// on purpose.
pub(crate) fn complete(memory: &Memory, other: &Memory) -> Memory {
    if other.hold.is_some() || !authority::may_replace(other, memory) {
        return memory.clone();
    }
    merge::reinforce(memory, &Memory { expires: None, anchors: Vec::new(), ..other.clone() })
}
