//! Rules in the user's own words, which need no review.
//!
//! An agent's claim that the user said something proves nothing, but a hook sees what was typed. It
//! keeps a fingerprint of each standing instruction for a day, and a rule that matches is adopted:
//! stored with those words and nothing else, in force at once, and announced.

use super::Context;
use crate::{
    commit::{Commit, Write, Written, gate::Secrets},
    domain::{Draft, Kind, Memory, Result, Source, Status, Trigger, WritePolicy, Writer},
    language::{guard, text, wording},
    policy::authority::Authority,
    store::{Mark, fingerprint},
};

/// What the agent is told when its rule was adopted.
pub(crate) const ADOPTED: &str = "These are the user's own words, so the rule is in force at once, \
    without review. Tell them so. Only the words were kept; a reason can be saved as a fact.";

/// The rest are announced at the next event, which keeps the notice under any host's limit.
const MOST_ANNOUNCED: usize = 5;

/// As much as a typed prompt can hold.
const ANNOUNCED_BYTES: usize = 600;

/// Whether `memory` is a rule that is in force only because the user was heard to say it.
pub(crate) fn is_adopted(memory: &Memory) -> bool {
    let Memory { kind, status, writer, approved, .. } = *memory;
    (kind, status, writer, approved) == (Kind::Rule, Status::Active, Writer::Agent, false)
}

/// Notes the standing instructions that the user typed in `prompt`.
pub(super) fn hear(cx: &Context, prompt: &str) {
    if cx.caller.writer() != Writer::Person || cx.caller.settings.writes != WritePolicy::Automatic {
        return;
    }
    let mut sentences = wording::standing_instructions(prompt);
    // A short secret could be guessed from its hash.
    sentences.retain(|sentence| guard::find_secret(sentence).is_none());
    if !sentences.is_empty() {
        let marks = sentences.into_iter().map(mark);
        cx.store().best_effort(|tx| tx.put_marks(Mark::Heard, marks, cx.caller.now().timestamp()));
    }
}

/// Adds a notice for each adopted rule that the user has not been told of, and returns the
/// marks that this settles.
pub(super) fn announce(cx: &Context, notices: &mut Vec<String>) -> Result<Vec<String>> {
    cx.read(|tx| {
        let marks = tx.marks(Mark::Unannounced, cx.caller.now().timestamp())?;
        let ids: Vec<_> = marks.into_keys().take(MOST_ANNOUNCED).collect();
        for id in ids.iter().filter_map(|id| id.parse().ok()) {
            let rule = tx.memory_by_id(id)?.map(|record| record.memory).filter(is_adopted);
            notices.extend(rule.as_ref().map(announcement));
        }
        Ok(ids)
    })
}

/// Puts an agent's rule into force if the user said every sentence of it. `None` leaves it to be
/// written like any other, and so to be held.
pub(super) fn adopt(commit: &mut Commit<'_>, offered: &Write) -> Result<Option<Written>> {
    let (caller, now) = (commit.caller, commit.now);
    let Memory { kind, writer, hold, text, project, .. } = &offered.new;
    if (*kind, *writer, *hold) != (Kind::Rule, Writer::Agent, None)
        || caller.settings.writes != WritePolicy::Automatic
    {
        return Ok(None);
    }
    let heard = commit.tx().marks(Mark::Heard, now)?;
    let marks: Vec<_> = text::sentences(text).map(mark).collect();
    if marks.is_empty() || !marks.iter().all(|mark| heard.contains_key(mark)) {
        return Ok(None);
    }
    // Every other field is the agent's own, and would be briefed among the instructions. With no
    // key, the rule cannot hide another memory either.
    let draft = Draft {
        kind: Some(Kind::Rule),
        source: Some(Source::User),
        trigger: Some(Trigger::Told),
        project: project.clone(),
        ..Draft::new(text)
    };
    let rule = Write::new(caller, draft, Secrets::Refuse);
    // The user said the words, and not that anything else should give way to them.
    let displaced = match (offered.target(commit)?, commit.rival(&rule.new)?) {
        (Some(named), Some(twin)) if named.seq != twin.seq => return Ok(None),
        (named, twin) => named.or(twin),
    };
    if displaced.as_ref().is_some_and(|old| Authority::of(&old.memory).is_protected()) {
        return Ok(None);
    }
    let written = commit.submit(rule.typed(displaced))?;
    // The words count once, so that a rule which the user then forgets cannot be put back.
    marks.iter().try_for_each(|mark| commit.tx().delete_mark(Mark::Heard, mark))?;
    commit.tx().put_marks(Mark::Unannounced, [written.record.memory.id.to_string()], now)?;
    Ok(Some(written))
}

fn mark(sentence: &str) -> String {
    fingerprint(&text::normalise(sentence))
}

fn announcement(rule: &Memory) -> String {
    let words = rule.text.split_whitespace().collect::<Vec<_>>().join(" ");
    let scope = rule.project.as_deref().unwrap_or("every project");
    let notice = format!(
        "Wellkept saved your rule for {scope}: \"{}\" To undo that, run `wellkept forget {}`.",
        text::shorten(&words, ANNOUNCED_BYTES),
        rule.id
    );
    text::printable(&notice).into_owned()
}
