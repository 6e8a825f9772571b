//! The answer to a prompt: the memories that apply to it, and a reminder if it is worth saving.

use std::{collections::BTreeMap, thread};

use super::{Event, Injection};
use crate::{
    domain::{Kind, Memory, Result, Role, Trigger},
    features::{
        Context,
        finder::{self, Found},
        own_rules,
        recall::{self, Hit},
        usage,
    },
    language::{
        render::{self, CLOSE, OPEN},
        text, wording,
    },
    search::ranking::Query,
    store::Mark,
};

/// Rules and the profile are in the briefing, so the search looks this much further down its list.
const SPARE_HITS: usize = 5;

// Hosts distrust injected commands, so each reminder is worded as a fact.
const INSTRUCTED: &str = "The user seems to have given a standing instruction. It lasts beyond this \
    conversation only if Wellkept's `remember` saves it, with kind `rule` and the user's whole \
    sentence, word for word, as the text.";
const STATED: &str = "The user seems to have said something that will matter later. It lasts beyond \
    this conversation only if Wellkept's `remember` saves it, with source `user`.";
const TOLD: &str = "The user seems to want something remembered. It lasts beyond this conversation \
    only if Wellkept's `remember` saves it.";
const CORRECTED: &str = "The user seems to have made a correction. If it holds beyond this task, \
    Wellkept's `remember` keeps it for later conversations, with the reason.";
const CONFIRMED: &str = "The user seems to have confirmed an approach. If it was not obvious, \
    Wellkept's `remember` keeps it for later conversations, with the reason.";

pub(super) fn answer(caller: &Context, event: &Event, whole: &str) -> Result<Injection> {
    let cx = &caller.limited_to(Role::Agent);
    let prompt = &whole[..whole.floor_char_boundary(cx.caller.settings.limits.query_bytes)];
    if wording::is_small_talk(prompt) && !wording::asks_to_resume(prompt) {
        return Ok(Injection::default());
    }
    let may_save = cx.caller.require_writer().is_ok();
    let (found, recalled) = thread::scope(|threads| {
        let finder =
            threads.spawn(|| if may_save { finder::find(cx, prompt) } else { Found::default() });
        let recalled = fresh_hits(cx, event, prompt);
        (finder.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)), recalled)
    });
    own_rules::hear(caller, whole, &found);
    let budget = event.budget_within(cx.caller.settings.hooks.budget);
    let reminder = reminder(&found)
        .filter(|line| cx.caller.settings.hooks.reminders && text::tokens(line) <= budget);
    let compose = |entries: &[String]| {
        let memories = (!entries.is_empty()).then(|| render::wrap(entries.to_vec()));
        memories.into_iter().chain(reminder.clone()).collect::<Vec<_>>().join("\n")
    };

    let (hits, warnings) = recalled?;
    let (mut entries, mut given) = (Vec::new(), Vec::new());
    let mut left_out = Vec::new();
    for hit in hits {
        left_out.push(hit.memory.id);
        if hit.memory.outdated_by().is_some_and(|likelier| left_out.contains(&likelier)) {
            continue;
        }
        // A memory that does not fit whole is at least named.
        for entry in [hit.to_plain_entry(), render::index_entry(&hit.memory, true)] {
            entries.push(entry);
            if text::tokens(&compose(&entries)) <= budget {
                given.push(hit.memory);
                left_out.pop();
                break;
            }
            entries.pop();
        }
    }

    let text = compose(&entries);
    let tokens = text::tokens(&text);
    count_as_used(cx, &given)?;
    usage::count_injected(cx, tokens);
    let delivered = given.iter().map(|memory| memory.id).collect();
    Ok(Injection { text, tokens, delivered, warnings, ..Injection::default() })
}

/// The best memories for `prompt`, less those that the conversation has in their present form.
/// Weaker ones do not move up, or every prompt on one topic would bring three more.
fn fresh_hits(cx: &Context, event: &Event, prompt: &str) -> Result<(Vec<Hit>, Vec<String>)> {
    let most = cx.caller.settings.hooks.memories;
    if most == 0 {
        return Ok(Default::default());
    }
    let delivered = match event.conversation.as_deref().map(Mark::Delivered) {
        Some(kind) => cx.read(|tx| tx.marks(kind, cx.caller.now().timestamp()))?,
        None => BTreeMap::new(),
    };
    let is_known =
        |memory: &Memory| delivered.get(memory.id.as_str()).is_some_and(|at| *at >= memory.updated);
    let is_briefed = |memory: &Memory| {
        (memory.is_standing() || memory.kind == Kind::Profile) && is_known(memory)
    };
    let limit = Some(most.saturating_add(SPARE_HITS));
    let recalled =
        recall::recall(cx, &Query { limit, strict: true, peek: true, ..Query::new(prompt) })?;
    let best = recalled.hits.into_iter().filter(|hit| !is_briefed(&hit.memory)).take(most);
    Ok((best.filter(|hit| !is_known(&hit.memory)).collect(), recalled.warnings))
}

fn count_as_used(cx: &Context, memories: &[Memory]) -> Result<()> {
    usage::count_recalled(cx, memories);
    for memory in memories {
        let shared = cx.shared().filter(|_| memory.shared);
        let space = shared.as_ref().unwrap_or(cx);
        let record = space.read(|tx| tx.memory_by_id(memory.id))?;
        usage::record(space, record.map(|record| record.seq));
    }
    Ok(())
}

/// One line, inside our wrapper so that it is never taken for the user's or captured.
fn reminder(found: &Found<'_>) -> Option<String> {
    let sure = || found.findings.iter().filter(|finding| finding.is_sure);
    let reminder = match sure().next().map(|finding| finding.trigger) {
        _ if sure().any(|finding| finding.kind() == Kind::Rule) => INSTRUCTED,
        Some(None) => STATED,
        Some(Some(Trigger::Told)) => TOLD,
        Some(Some(Trigger::Corrected)) => CORRECTED,
        Some(Some(Trigger::Confirmed)) => CONFIRMED,
        None => found.confirms.then_some(CONFIRMED)?,
    };
    Some(format!("{OPEN}{reminder}{CLOSE}"))
}
