//! The answer to a prompt: the memories that apply to it, and a reminder if it is worth saving.

use std::thread;

use super::{
    Event, Injection,
    giving::{Given, give},
};
use crate::{
    domain::{Kind, Memory, Result, Role, Trigger},
    features::{
        Context,
        finder::{self, Found},
        own_rules,
        recall::{self, Recalled},
    },
    language::{
        render::{CLOSE, OPEN},
        text, wording,
    },
    search::ranking::Query,
};

/// Rules and the profile are in the briefing, so the search looks this much further down its list.
const SPARE_HITS: usize = 5;

/// As much of the prompt before as a terse one leans on.
const EARLIER_BYTES: usize = 200;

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
const MORE: &str = "More memories match this; Wellkept's `recall` gives them.";

pub(super) fn answer(caller: &Context, event: &Event, prompt: &str) -> Result<Injection> {
    let cx = &caller.limited_to(Role::Agent);
    let prompt = wording::without_injected(prompt);
    let prompt = prompt.trim();
    if wording::is_small_talk(prompt) && !wording::asks_to_resume(prompt) {
        return Ok(Injection::default());
    }
    let own = wording::gist(prompt).filter(|gist| !gist.own.contains(&prompt));
    let own = own.map_or(prompt, |gist| gist.own[0]);
    let own = &own[..own.floor_char_boundary(cx.caller.settings.limits.query_bytes)];
    let may_save = cx.caller.require_writer().is_ok();
    let (found, recalled) = thread::scope(|threads| {
        let finder =
            threads.spawn(|| if may_save { finder::find(cx, own) } else { Found::default() });
        let recalled = fresh_hits(cx, event, prompt);
        (finder.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)), recalled)
    });
    // What stands among pasted output may be a part of it.
    if own.len() == prompt.len() {
        own_rules::hear(caller, prompt, &found);
    }
    let reminder = reminder(&found).filter(|_| cx.caller.settings.hooks.reminders);
    let Recalled { hits, warnings, more_matches, .. } = recalled?;
    let more = (more_matches > 0 && !hits.is_empty()).then_some(MORE);
    // Inside our wrapper, it is never taken for the user's or captured.
    let remark = more.into_iter().chain(reminder).collect::<Vec<_>>().join(" ");
    let remark = (!remark.is_empty()).then(|| format!("{OPEN}{remark}{CLOSE}"));
    Ok(Injection { warnings, ..give(cx, event, hits, remark)? })
}

/// The best memories for `prompt`, less those that the conversation has in their present form.
/// Weaker ones do not move up, or every prompt on one topic would bring more.
fn fresh_hits(cx: &Context, event: &Event, prompt: &str) -> Result<Recalled> {
    let most = cx.caller.settings.hooks.memories;
    if most == 0 {
        return Ok(Recalled::default());
    }
    let limit = Some(most.saturating_add(SPARE_HITS));
    let ask = |text: &str| {
        recall::recall(cx, &Query { limit, strict: true, peek: true, ..Query::new(text) })
    };
    let mut recalled = ask(prompt)?;
    if let Some(earlier) = &event.earlier_prompt
        && recalled.hits.is_empty()
        && wording::is_follow_up(prompt)
    {
        let earlier = wording::without_injected(earlier);
        recalled = ask(&format!("{} {prompt}", text::shorten(earlier.trim(), EARLIER_BYTES)))?;
        recalled.hits.retain(|hit| wording::coverage(prompt, &hit.memory.to_entry()) > 0.0);
    }

    let given = Given::read(cx, event)?;
    let is_briefed = |memory: &Memory| {
        (memory.is_standing() || memory.kind == Kind::Profile) && given.has(memory)
    };
    recalled.hits.retain(|hit| !is_briefed(&hit.memory));
    recalled.more_matches += recalled.hits.len().saturating_sub(most);
    recalled.hits.truncate(most);
    recalled.hits.retain(|hit| !given.has(&hit.memory));
    Ok(recalled)
}

fn reminder(found: &Found<'_>) -> Option<&'static str> {
    let sure = || found.findings.iter().filter(|finding| finding.is_sure);
    Some(match sure().next().map(|finding| finding.trigger) {
        _ if sure().any(|finding| finding.kind() == Kind::Rule) => INSTRUCTED,
        Some(None) => STATED,
        Some(Some(Trigger::Told)) => TOLD,
        Some(Some(Trigger::Corrected)) => CORRECTED,
        Some(Some(Trigger::Confirmed)) => CONFIRMED,
        None => found.confirms.then_some(CONFIRMED)?,
    })
}
