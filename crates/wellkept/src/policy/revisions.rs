//! Reconciling two copies of a memory, from two stores.

use super::{
    authority::{self, Authority},
    merge,
};
use crate::domain::{Id, Kind, Memory, Status};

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

/// Whether two copies can be one revision. One that was changed by hand in an export cannot.
pub(crate) fn says_the_same(one: &Memory, other: &Memory) -> bool {
    (&one.text, &one.path) == (&other.text, &other.path) && !merge::details_clash(one, other)
}

/// `memory` with the details that only `other` has. An expiry or an anchor that it lacks was removed
/// on purpose.
fn complete(memory: &Memory, other: &Memory) -> Memory {
    if other.hold.is_some() || !authority::may_replace(other, memory) {
        return memory.clone();
    }
    merge::reinforce(memory, &Memory { expires: None, anchors: Vec::new(), ..other.clone() })
}
