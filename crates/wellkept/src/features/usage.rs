//! Counting what is used and what is repeated, without ever making a read wait for a writer.

use jiff::{SignedDuration, Timestamp};

use super::Context;
use crate::{
    domain::{Kind, Memory, Role, Trigger, WarningCode},
    policy::Caller,
    store::{Counter, Seq},
};

/// A memory that was used this recently is taken to be in the agent's context: about a working day.
const DELIVERY_LASTS: SignedDuration = SignedDuration::from_hours(12);

/// Counts these memories as used now, and writes the counts that are due in the same go.
pub(super) fn record(cx: &Context, seqs: impl IntoIterator<Item = Seq>) {
    if leaves_traces(&cx.caller) {
        cx.services.backlog.flush(cx.store(), seqs, cx.caller.now().timestamp());
    }
}

/// Counts what recall returned. It is written with the [`record`] that follows.
pub(super) fn count_recalled<'a>(cx: &Context, memories: impl IntoIterator<Item = &'a Memory>) {
    for memory in memories {
        count(cx, Counter::Recalled, 1);
        let stale = memory.warnings.iter().any(|warning| warning.code == WarningCode::Stale);
        count(cx, Counter::Stale, stale.into());
    }
}

/// Counts tokens that were put into an agent's context without its asking.
pub(super) fn count_injected(cx: &Context, tokens: usize) {
    count(cx, Counter::Injected, tokens);
    record(cx, []);
}

/// Counts `new` as a rewording of `old`.
pub(super) fn count_rewording(cx: &Context, new: &Memory, old: &Memory) {
    count(cx, Counter::Repeated, 1);
    count(cx, Counter::Omitted, was_omitted(new, old, cx.caller.now().timestamp()).into());
    record(cx, []);
}

/// Whether `new` is a correction that repeats `old`, which the agent had not been given in full.
pub(super) fn was_omitted(new: &Memory, old: &Memory, now: Timestamp) -> bool {
    let always_briefed = old.is_standing() || old.kind == Kind::Profile;
    let recalled = old.last_used.is_some_and(|used| now.duration_since(used) < DELIVERY_LASTS);
    new.trigger == Some(Trigger::Corrected) && !always_briefed && !recalled
}

fn count(cx: &Context, counter: Counter, amount: usize) {
    if amount > 0 && leaves_traces(&cx.caller) {
        cx.services.backlog.count(&cx.caller.space, cx.caller.now().date(), counter, amount);
    }
}

/// A reader changes nothing. The shared space is read in that role by those who use it.
fn leaves_traces(caller: &Caller) -> bool {
    caller.role != Role::Reader || caller.space.user().is_none()
}
