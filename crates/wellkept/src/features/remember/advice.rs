//! What a writer should know about its write, above all what it might think was kept and was not.

use crate::language::text;
use crate::{
    commit::{Write, Written},
    domain::{Kind, Memory, Outcome, Status},
    features::{Context, own_rules},
    language::wording,
    policy::merge,
};

/// The files in which a project already instructs its agents.
const PROJECT_NOTES: &[&str] = &["CLAUDE.md", "AGENTS.md", ".claude/CLAUDE.md"];

/// Hosts load such a file into every conversation, so a larger one is not a note.
const PROJECT_NOTE_BYTES: usize = 256 << 10;

pub(super) fn advise(cx: &Context, offered: &Write, written: &Written) -> Vec<String> {
    let (new, stored) = (&offered.new, &written.record.memory);
    let mut advice = Vec::new();
    match (stored.expiry_day(), &offered.expiry_phrase) {
        (Some(day), Some(phrase)) if stored.expires == new.expires => {
            advice.push(format!("\"{phrase}\" set the expiry: it is not recalled after {day}."));
        }
        (Some(day), _)
            if written.outcome == Outcome::Unchanged && stored.expires != new.expires =>
        {
            advice.push(format!(
                "It keeps its expiry, and is not recalled after {day}; edit it to change that."
            ));
        }
        _ => {}
    }
    if stored.status == Status::Active && stored.is_expired(cx.caller.now().timestamp()) {
        advice.push("Its expiry has already passed, so it will not be recalled.".into());
    }
    advice.extend(written.replaced.as_ref().and_then(|old| left_behind(old, stored)));
    let waiting = written.proposal.as_ref().map_or(stored, |proposal| &proposal.memory);
    if waiting.status == Status::Pending
        && waiting.id != new.id
        && written.replaced.is_none()
        && waiting.version == 1
    {
        advice.push("The same already waits for the user, and was not queued again.".into());
    }
    match written.outcome {
        Outcome::Unchanged => {
            if offered.kind_stated && new.kind != stored.kind {
                advice.push(format!("It stays a {}; edit it to change its kind.", stored.kind));
            }
            if merge::details_clash(stored, new) {
                advice.push("Its stored details were kept; use `replaces` to change them.".into());
            }
        }
        Outcome::Kept if written.proposal.is_some() => {
            advice.push(
                "The user said otherwise, so that stands; this went to `wellkept review`.".into(),
            );
        }
        Outcome::Kept => advice.push(format!(
            "The stored value was said later, on {}, and stays current; this one went into its \
             history. Use `replaces` if the stored one is wrong.",
            stored.said().date()
        )),
        _ if own_rules::is_adopted(stored) => advice.push(own_rules::adopted(stored)),
        Outcome::Added | Outcome::Updated | Outcome::Held => {
            advice.extend(wording::advise(stored, &project_notes(cx, stored.kind)));
        }
    }
    advice
}

/// Names the details that a replaced value had and its successor lacks. They were about that value,
/// so they are not carried over.
fn left_behind(old: &Memory, new: &Memory) -> Option<String> {
    let details = [
        ("`why`", old.why.is_some() && new.why.is_none()),
        ("`applies`", old.applies.is_some() && new.applies.is_none()),
        ("`fields`", old.fields.keys().any(|name| !new.fields.contains_key(name))),
        ("`title`", old.title.is_some() && new.title.is_none()),
        ("`origin`", old.origin.is_some() && new.origin.is_none()),
        ("expiry", old.expires.is_some() && new.expires.is_none()),
    ];
    let dropped: Vec<_> =
        details.into_iter().filter_map(|(name, is_gone)| is_gone.then_some(name)).collect();
    (!dropped.is_empty()).then(|| {
        format!(
            "Not carried over from the old value: {}. Give again what still holds.",
            dropped.join(", ")
        )
    })
}

fn project_notes(cx: &Context, kind: Kind) -> Vec<(String, String)> {
    let Some(root) = cx.workspace.as_ref().filter(|_| kind.is_claim()) else {
        return Vec::new();
    };
    let read = |name: &&str| {
        Some((name.to_string(), text::read_file(&root.join(name), PROJECT_NOTE_BYTES).ok()?))
    };
    PROJECT_NOTES.iter().filter_map(read).collect()
}
