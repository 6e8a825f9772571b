//! Who may do what to a memory. [`decide`] is asked about every change, and nothing else decides.

use std::cmp::Reverse;

use jiff::{SignedDuration, civil::Time};

use super::Caller;
use crate::domain::{
    Error, Hold, ItemStatus, Kind, Memory, Reason, Result, Source, Status, Task, WritePolicy,
    Writer, named_enum,
};

named_enum! {
    /// Whose word a memory is, the weightiest first.
    pub(crate) enum Authority {
        /// A person wrote or approved it.
        Person = "person",
        /// An agent saved it, in words that the user was seen to type.
        Typed = "typed",
        /// An agent says that the user said it.
        Claimed = "claimed",
        Tool = "tool",
        Inferred = "inferred",
        External = "external",
    }
}

impl Authority {
    pub(crate) fn of(memory: &Memory) -> Self {
        match memory.source {
            _ if memory.writer == Writer::Person || memory.approved => Self::Person,
            // An agent's rule is held unless the user typed it.
            _ if memory.is_standing() && memory.hold.is_none() => Self::Typed,
            Source::User => Self::Claimed,
            Source::Tool => Self::Tool,
            Source::Inferred => Self::Inferred,
            Source::External => Self::External,
        }
    }

    /// Whether an agent needs a person's consent to replace, hide or forget such a memory.
    pub(crate) fn is_protected(self) -> bool {
        self <= Self::Typed
    }

    /// Whether a project's value of this authority hides a `global` one under the same key.
    pub(crate) fn hides(self, global: Self) -> bool {
        self.is_protected() || !global.is_protected()
    }
}

/// What a change would do, with what is stored in its way.
pub(crate) enum Act<'a> {
    /// Store `new`, in the place of `stored` if there is one. `hidden` is the memory of no project
    /// that has the same key.
    Write {
        new: &'a Memory,
        intent: Intent,
        stored: Option<&'a Memory>,
        hidden: Option<&'a Memory>,
    },
    Forget(&'a Memory),
    Restore {
        stored: &'a Memory,
        hidden: Option<&'a Memory>,
    },
    /// Store a task. `stored` is its last version or, for a new one, the last task of its name.
    Task {
        new: &'a Task,
        stored: Option<&'a Task>,
    },
    /// Carry out a judge's verdict. What that may do depends on the two memories, not on who asks.
    Judge,
    /// Say that a memory holds although this one has marked it as outdated.
    Overrule(&'a Memory),
    /// Put a memory into the repository, for the team.
    Share,
    /// Mark a memory or ask a person about it, and leave it in use as it is.
    Annotate,
    /// Something that only a person may do. The words complete "only a person can …".
    Curate(&'static str),
}

/// How a new value means to relate to the stored one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Intent {
    /// It is one more value of a key, which may have been said before the stored one.
    State,
    /// It names the stored one as wrong, or repeats it.
    Correct,
    /// It is the stored one with some fields changed.
    Edit,
    /// It is a rule in words that the user typed.
    Typed,
}

/// What becomes of a change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Verdict {
    Allow,
    /// The stored value was said later, so the new one is kept only as an earlier value.
    Backdate,
    /// The new value waits for a person.
    Hold(Hold, Reason),
    /// Nothing changes, and the request is put to a person.
    Ask,
}

/// Decides a change from who asks, what is stored and the policy.
///
/// # Errors
///
/// `forbidden` if the caller may not even ask for it.
pub(crate) fn decide(caller: &Caller, act: Act<'_>) -> Result<Verdict> {
    caller.require_writer()?;
    let (by_agent, policy) = (caller.writer() == Writer::Agent, caller.settings.writes);
    let only_a_person = |act| caller.require_person(act).map(|()| Verdict::Allow);
    match act {
        Act::Write { stored: Some(stored), .. } if stored.status != Status::Active => {
            only_a_person("change an archived memory")
        }
        Act::Write { new, intent, stored, hidden } => {
            // A person's import may say that an agent wrote it.
            let by_agent = by_agent || new.writer == Writer::Agent;
            let overreach = match intent {
                Intent::Typed if policy == WritePolicy::Automatic => None,
                _ => overreach(new, hidden, policy).filter(|_| by_agent),
            };
            Ok(write(new, intent, stored, new.hold.or(overreach), by_agent))
        }
        Act::Forget(stored) => {
            // Files are the agent's own notes, whoever imported them.
            let is_protected = stored.kind != Kind::File && Authority::of(stored).is_protected();
            let needs_consent = is_protected || overreach(stored, None, policy).is_some();
            Ok(if by_agent && needs_consent { Verdict::Ask } else { Verdict::Allow })
        }
        Act::Restore { stored, hidden }
            if stored.archived_by == Some(Writer::Person)
                || overreach(stored, hidden, policy).is_some() =>
        {
            only_a_person("restore this memory")
        }
        Act::Task { new, stored: Some(stored) } if by_agent && evades_verification(new, stored) => {
            Err(Error::forbidden("only a person verifies this task; mark it done and ask the user"))
        }
        Act::Overrule(likelier)
            if Authority::of(likelier).is_protected() || policy == WritePolicy::Review =>
        {
            only_a_person("say that both of these hold")
        }
        Act::Share => Ok(if by_agent { Verdict::Ask } else { Verdict::Allow }),
        Act::Curate(act) => only_a_person(act),
        Act::Restore { .. } | Act::Task { .. } | Act::Judge | Act::Overrule(_) | Act::Annotate => {
            Ok(Verdict::Allow)
        }
    }
}

fn write(
    new: &Memory,
    intent: Intent,
    stored: Option<&Memory>,
    hold: Option<Hold>,
    by_agent: bool,
) -> Verdict {
    let is_guess = stored.is_some_and(|stored| is_guess(new, stored));
    let is_protected =
        by_agent && stored.is_some_and(|stored| Authority::of(stored).is_protected());
    match hold {
        // Untrusted content does not get to mark what it contradicts as disputed.
        Some(hold @ (Hold::External | Hold::Steering)) => Verdict::Hold(hold, Reason::Held),
        Some(hold) if is_guess || is_protected => Verdict::Hold(hold, Reason::Disputed),
        Some(hold) => Verdict::Hold(hold, Reason::Held),
        None if intent == Intent::Edit && !by_agent => Verdict::Allow,
        None if intent == Intent::State && stored.is_some_and(|stored| predates(new, stored)) => {
            Verdict::Backdate
        }
        None if is_guess => Verdict::Hold(Hold::Dispute, Reason::Disagreement),
        None if is_protected => Verdict::Hold(Hold::Dispute, Reason::Disputed),
        None => Verdict::Allow,
    }
}

/// Why a memory must wait for a person if an agent puts it into use.
fn overreach(memory: &Memory, hidden: Option<&Memory>, policy: WritePolicy) -> Option<Hold> {
    match memory.kind {
        Kind::Rule => Some(Hold::Rule),
        _ if memory.pinned => Some(Hold::Pin),
        _ if policy == WritePolicy::Review => Some(Hold::Policy),
        _ => hidden.filter(|hidden| Authority::of(hidden).is_protected()).map(|_| Hold::Dispute),
    }
}

/// Whether `new` is a tool's report or an inference that stands against what the user said.
fn is_guess(new: &Memory, stored: &Memory) -> bool {
    stored.source == Source::User && matches!(new.source, Source::Tool | Source::Inferred)
}

/// Whether `new` was said before `stored`, and so is no longer the current value. The user's own
/// statement is current against a weaker one, whatever date that claims.
fn predates(new: &Memory, stored: &Memory) -> bool {
    let outranks = new.source == Source::User
        && (Authority::of(new) < Authority::of(stored) || stored.source != Source::User);
    !new.undated && was_said_before(new, stored) && !outranks
}

/// Whether `new`, which arrived after `stored`, bears an earlier date.
pub(crate) fn was_said_before(new: &Memory, stored: &Memory) -> bool {
    // A bare date stands for its whole day.
    let is_same_day = new.said().time() == Time::MIN
        && stored.last_said().duration_since(new.at) < SignedDuration::from_hours(24);
    new.last_said() < stored.last_said() && !is_same_day
}

/// Whether `one` is at least as weighty as `other`, by whose word it is and by its source.
pub(crate) fn is_as_weighty(one: &Memory, other: &Memory) -> bool {
    Authority::of(one) <= Authority::of(other) && one.source <= other.source
}

/// Whether `new` could take the place of `stored` without a person being asked.
pub(crate) fn may_replace(new: &Memory, stored: &Memory) -> bool {
    write(new, Intent::Correct, Some(stored), None, new.writer == Writer::Agent) == Verdict::Allow
}

/// Of two revisions that were made apart, whether `one` is the current one. Every store gives the
/// same answer: the one in use, then by authority, then by time.
pub(crate) fn prevails(one: &Memory, other: &Memory) -> bool {
    let rank = |memory: &Memory| {
        let trust = Reverse((Authority::of(memory), memory.source));
        (memory.status == Status::Active, trust, memory.at, memory.updated, memory.revision_id)
    };
    rank(one) > rank(other)
}

/// Whether an agent's `new` task verifies an item, or drops the rule that only a person may.
fn evades_verification(new: &Task, stored: &Task) -> bool {
    let verifications = |task: &Task| {
        let changes = task.items.iter().flat_map(|item| &item.changes);
        changes.filter(|change| change.status == ItemStatus::Verified).count()
    };
    stored.person_verifies && (!new.person_verifies || verifications(new) > verifications(stored))
}
