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
            warnings.push(Warning::new(code, message));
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
            _ => {}
        }
    }
    for flag in flags.iter().rev().filter(|flag| flag.open && flag.is_about_pair()) {
        if flag.other == Some(seq)
            && let Some(warning) = outdated(tx, caller, &memory, flag)?
        {
            warnings.push(warning);
            break;
        }
    }
    Ok(Memory { warnings, ..memory })
}

/// The warning for a marked memory, if the likelier one holds here and now.
fn outdated(
    tx: &mut Tx<'_>,
    caller: &Caller,
    marked: &Memory,
    flag: &Flag,
) -> Result<Option<Warning>> {
    let rival = tx.linked_memory(flag.seq)?.memory;
    let verb = match flag.reason {
        Reason::Duplicate => "probably repeated",
        _ if rival.source < marked.source || rival.is_standing() && rival.at < marked.at => {
            "contradicted"
        }
        _ => "probably superseded",
    };
    let holds = !rival.is_expired(caller.now().timestamp())
        && (caller.is_in_project_of(&rival) || rival.project == marked.project);
    let warning = Warning::new(WarningCode::Outdated, format!("{verb} by {}", rival.id));
    Ok(holds.then_some(Warning { other: Some(rival.id), ..warning }))
}
