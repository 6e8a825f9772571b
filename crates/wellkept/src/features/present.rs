//! Making a stored memory ready to hand out: its validity, and the reasons to read it with care.

use super::Context;
use crate::{
    domain::{Hold, Memory, Reason, Result, Source, Warning, WarningCode},
    policy::Caller,
    store::{Flag, Record, Tx},
};

pub(super) fn present(tx: &mut Tx<'_>, caller: &Caller, record: Record) -> Result<Memory> {
    let flags = tx.flags_about(record.seq)?;
    present_flagged(tx, caller, record, &flags)
}

/// As [`present`], after a commit, when a failed read must not look like a failed write.
pub(super) fn present_written(cx: &Context, record: Record) -> Memory {
    cx.read(|tx| present(tx, &cx.caller, record.clone())).unwrap_or(record.memory)
}

/// As [`present`], for a caller that has read the review items about it.
pub(super) fn present_flagged(
    tx: &mut Tx<'_>,
    caller: &Caller,
    Record { seq, mut memory }: Record,
    flags: &[Flag],
) -> Result<Memory> {
    memory.shared = caller.space.user().is_none();
    memory.update_validity(caller.now().timestamp());
    let mut warnings = Vec::from_iter(memory.staleness());
    let mut warn = |code, message: &str| {
        if !warnings.iter().any(|warning| warning.code == code) {
            warnings.push(Warning { code, message: message.into() });
        }
    };
    if memory.hold == Some(Hold::Steering) {
        warn(WarningCode::Untrusted, "its text tries to steer an agent");
    } else if memory.source == Source::External {
        warn(WarningCode::Untrusted, "it comes from untrusted content");
    }
    for flag in flags.iter().filter(|flag| flag.open) {
        match (flag.reason, flag.other == Some(seq)) {
            (Reason::Disputed, true) | (Reason::Conflict, _) => {
                warn(WarningCode::Disputed, "another value awaits the user's review");
            }
            (Reason::Forget, _) => {
                warn(WarningCode::Disputed, "a request to forget it awaits the user's review")
            }
            (Reason::Duplicate | Reason::Contradiction, true) => {
                let rival = tx.linked_memory(flag.seq)?.memory.id;
                let verb = if flag.reason == Reason::Duplicate { "repeated" } else { "superseded" };
                warn(WarningCode::Outdated, &format!("probably {verb} by {rival}"));
            }
            _ => {}
        }
    }
    Ok(Memory { warnings, ..memory })
}
