//! Rules in the user's own words, which need no review.
//!
//! An agent's claim that the user said something proves nothing, but a hook sees what was typed. It
//! keeps each standing instruction for a day, and a rule that says the same is adopted: stored with
//! the user's words and nothing else, in force at once, and announced.

use std::{cell::LazyCell, cmp::Reverse};

use super::{
    Context,
    finder::{Finding, Found},
};
use crate::{
    commit::{Commit, Judgement, Write, Written, gate::Secrets},
    domain::{
        Draft, Kind, Memory, Outcome, Result, Source, Status, Trigger, WritePolicy, Writer,
        model::{Purpose, Relation, Statement},
    },
    language::{guard, text, wording},
    policy::{Caller, authority::Authority},
    store::Mark,
};

/// People type a few sentences; a longer prompt has probably had something pasted into it.
const LONGEST_TYPED_BYTES: usize = 1000;

/// An agent saves a rule soon after it is given, so only so many of the latest are compared with it.
const MOST_COMPARED: usize = 12;

/// The likeness, by meaning and by words, from which a rule is taken to reword an instruction. A
/// wrong match costs little, since only the user's own sentence comes into force.
const REWORDED: f32 = 0.42;

/// What the agent is told when its rule was adopted.
pub(crate) fn adopted(rule: &Memory) -> String {
    format!(
        "The user's own words are in force at once, without review: \"{}\" Tell them so, and that \
         `wellkept forget {}` undoes it. Only the words were kept; a reason can be saved as a fact.",
        rule.text.split_whitespace().collect::<Vec<_>>().join(" "),
        rule.id
    )
}

/// The rest are announced at the next event, which keeps the notice under any host's limit.
const MOST_ANNOUNCED: usize = 5;

/// As much as a typed sentence holds.
const ANNOUNCED_BYTES: usize = 600;

/// Whether `memory` is a rule that is in force only because the user was heard to say it.
pub(crate) fn is_adopted(memory: &Memory) -> bool {
    let Memory { kind, status, writer, approved, .. } = *memory;
    (kind, status, writer, approved) == (Kind::Rule, Status::Active, Writer::Agent, false)
}

/// Notes the standing instructions among what was `found` in a prompt that the user typed.
pub(super) fn hear(cx: &Context, prompt: &str, found: &Found<'_>) {
    if !believes(&cx.caller) || prompt.len() > LONGEST_TYPED_BYTES {
        return;
    }
    let instructs = |finding: &&Finding<'_>| {
        matches!(finding.statement, Statement::Rule | Statement::Preference | Statement::Decision)
            && !wording::is_one_off(finding.sentences)
            && !wording::is_cut_by_quotation(prompt, finding.sentences)
    };
    let mut heard: Vec<_> = found.findings.iter().filter(instructs).map(as_said).collect();
    let cued = wording::standing_instructions(prompt).into_iter();
    let cued: Vec<_> = cued
        .filter(|one| !heard.iter().any(|other| other.contains(one) || one.contains(other)))
        .collect();
    heard.extend(cued);
    heard.retain(|words| guard::find_secret(words).is_none() && !words.contains('\0'));
    if !heard.is_empty() {
        let marks = heard.into_iter().map(str::to_owned);
        cx.store().best_effort(|tx| tx.put_marks(Mark::Heard, marks, cx.caller.now().timestamp()));
    }
}

/// Whether this caller is believed about what the user typed, and that needs no review.
pub(super) fn believes(caller: &Caller) -> bool {
    caller.writer() == Writer::Person && caller.settings.writes == WritePolicy::Automatic
}

/// An instruction's whole sentence, unless that has more beside it than "from now on" or "please".
fn as_said<'a>(Finding { words, sentences, .. }: &Finding<'a>) -> &'a str {
    const MOST_BESIDE: usize = 4;
    let count = |text: &str| text.split_whitespace().count();
    if count(sentences) <= count(words) + MOST_BESIDE { sentences } else { words }
}

/// The instructions that the user typed and that an agent's `offered` rule repeats or rewords. This
/// may ask the encoder, so it belongs outside a transaction.
pub(super) fn source_of(cx: &Context, offered: &Memory) -> Result<Vec<String>> {
    if (offered.kind, offered.writer, offered.hold) != (Kind::Rule, Writer::Agent, None)
        || cx.caller.settings.writes != WritePolicy::Automatic
    {
        return Ok(Vec::new());
    }
    let heard = cx.read(|tx| tx.marks(Mark::Heard, cx.caller.now().timestamp()))?;
    let mut heard: Vec<_> = heard.into_iter().collect();
    heard.sort_by_key(|(_, at)| Reverse(*at));
    let heard = heard.into_iter().map(|(words, _)| words).take(MOST_COMPARED);

    let rule = text::normalise(&offered.text);
    let place = |words: &String| rule.find(&text::normalise(words));
    let (mut quoted, others): (Vec<_>, Vec<_>) = heard.partition(|words| place(words).is_some());
    if !quoted.is_empty() {
        quoted.sort_by_key(place);
        return Ok(quoted);
    }
    let meaning = |text: &str| {
        Some(cx.services.encoder.as_ref()?.encode(text, Purpose::Passage).ok()?.pooled)
    };
    let own = LazyCell::new(|| meaning(&offered.text));
    let likeness = |words: &String| {
        let cosine = own
            .as_ref()
            .zip(meaning(words))
            .map(|(own, other)| own.iter().zip(other).map(|(a, b)| a * b).sum());
        let shared = wording::overlap(&offered.text, words);
        cosine.map_or(shared, |cosine: f32| cosine.max(f32::midpoint(cosine, shared)))
    };
    let alike = others.into_iter().map(|words| (likeness(&words), words));
    let best =
        alike.filter(|(likeness, _)| *likeness >= REWORDED).max_by(|a, b| a.0.total_cmp(&b.0));
    Ok(Vec::from_iter(best.map(|(_, words)| words)))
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

/// Puts what the user was `heard` to say into force, in the place of an agent's `offered` rule. `None`
/// leaves that to be written like any other, and so to be held.
pub(super) fn adopt(
    commit: &mut Commit<'_>,
    offered: &Write,
    heard: &[String],
) -> Result<Option<Written>> {
    if heard.is_empty() {
        return Ok(None);
    }
    let (caller, now) = (commit.caller, commit.now);
    let unused = commit.tx().marks(Mark::Heard, now)?;
    if !heard.iter().all(|words| unused.contains_key(words)) {
        return Ok(None);
    }
    // Every other field is the agent's own, and would be briefed among the instructions. With no
    // key, the rule cannot hide another memory either.
    let draft = Draft {
        kind: Some(Kind::Rule),
        source: Some(Source::User),
        trigger: Some(Trigger::Told),
        project: offered.new.project.clone(),
        ..Draft::new(heard.join(" "))
    };
    let rule = Write::new(caller, draft, Secrets::Refuse);
    // The user said the words, and not that anything else should give way to them. An earlier rule
    // of theirs stays, and is only marked.
    let mut named = offered.target(commit)?;
    let earlier = named.take_if(|named| is_adopted(&named.memory));
    let displaced = match (named, commit.rival(&rule.new)?) {
        (Some(named), Some(twin)) if named.seq != twin.seq => return Ok(None),
        (named, twin) => named.or(twin),
    };
    let is_same = |old: &Memory| old.kind == Kind::Rule && old.digest() == rule.new.digest();
    let is_protected = |old: &Memory| !is_same(old) && Authority::of(old).is_protected();
    if displaced.as_ref().is_some_and(|old| is_protected(&old.memory)) {
        return Ok(None);
    }
    let written = commit.submit(rule.typed(displaced))?;
    if let Some(older) = earlier.as_ref().filter(|older| older.seq != written.record.seq) {
        let (newer, relation) = (&written.record, Relation::MayReplace);
        commit.submit(Judgement { newer, older, relation, judge: "agent" })?;
    }
    // The words count once, so that a rule which the user then forgets cannot be put back.
    heard.iter().try_for_each(|words| commit.tx().delete_mark(Mark::Heard, words))?;
    note_adoption(commit, &written).map(|()| Some(written))
}

/// Has the user told of a rule that has come into force unreviewed.
pub(super) fn note_adoption(commit: &mut Commit<'_>, written: &Written) -> Result<()> {
    let (rule, now) = (&written.record.memory, commit.now);
    let is_new = written.outcome != Outcome::Unchanged && is_adopted(rule);
    commit.tx().put_marks(Mark::Unannounced, is_new.then(|| rule.id.to_string()), now)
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
