//! The one queue of what awaits a person: held memories, disputes, conflicts and stale memories.

use std::collections::HashMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{
    Context, encode,
    present::{present, present_written},
    revise, team,
};
use crate::{
    commit::{Answer, Commit, KeepBoth},
    domain::{Error, Hold, Id, Kind, Memory, Reason, Resolution, Result, Status},
    language::text,
    policy::{Caller, edit},
    search::lookup,
    store::{Flag, Record, Seq, Tx},
};

/// A question for a person. Whichever way it is answered, nothing is destroyed.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub struct ReviewItem {
    /// For a held memory, the memory's own id.
    pub id: Id,
    /// Why it is here.
    pub reason: Reason,
    /// The reason in a sentence, with what approving will do.
    pub message: String,
    /// What each answer would do, in a few words.
    #[serde(default)]
    pub choices: Choices,
    /// The memory in question.
    pub memory: Memory,
    /// The memory that gives way if the item is approved.
    pub other: Option<Memory>,
    /// What the language model would answer, if one is configured and upkeep has asked it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub proposal: Option<Resolution>,
    /// When it was queued.
    pub created: Timestamp,
}

/// What can become of two memories that disagree, besides what approving and rejecting do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ThirdAnswer {
    /// The other stays, and the item's own memory is archived.
    KeepOther,
    /// The proposal comes into use without its key, and the other stays.
    KeepBoth,
}

impl ReviewItem {
    /// The answer that it has besides the two [`Choices`], if any.
    #[doc(hidden)]
    pub fn third_answer(&self) -> Option<ThirdAnswer> {
        third_answer(self.reason, &self.memory, self.other.as_ref()?)
    }
}

fn third_answer(reason: Reason, memory: &Memory, other: &Memory) -> Option<ThirdAnswer> {
    let could_both_hold = memory.kind.is_claim()
        && other.status == Status::Active
        && memory.digest() != other.digest();
    match reason {
        Reason::Duplicate | Reason::Contradiction => Some(ThirdAnswer::KeepOther),
        _ => (reason.is_hold() && could_both_hold).then_some(ThirdAnswer::KeepBoth),
    }
}

/// The two answers to a review item, named by their outcomes.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub struct Choices {
    /// What approving does.
    pub approve: String,
    /// What rejecting does.
    pub reject: String,
}

/// Answers to several review items, each named by its id or its memory's.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Answers {
    /// The items to accept.
    pub approve: Vec<String>,
    /// The items to turn down.
    pub reject: Vec<String>,
}

pub(crate) fn review(tx: &mut Tx<'_>, caller: &Caller) -> Result<Vec<ReviewItem>> {
    caller.require_person("see what awaits review")?;
    // Many items may be about one memory, which is then presented once.
    let mut presented: HashMap<Seq, Memory> = HashMap::new();
    let mut load = |tx: &mut Tx<'_>, seq| {
        if let Some(memory) = presented.get(&seq) {
            return Ok(memory.clone());
        }
        let record = tx.linked_memory(seq)?;
        present(tx, caller, record).inspect(|memory| drop(presented.insert(seq, memory.clone())))
    };
    let flags = tx.open_flags(usize::MAX)?;
    let item = |flag: Flag| {
        let own = load(tx, flag.seq)?;
        let (memory, other) = match lost_revision(tx, &flag)? {
            Some(lost) => (lost, Some(own)),
            None => (own, flag.other.map(|seq| load(tx, seq)).transpose()?),
        };
        let (message, proposal) = (describe(&flag, &memory), flag.advice());
        let choices = choices(&flag, &memory);
        let Flag { id, reason, created, .. } = flag;
        Ok(ReviewItem { id, reason, message, choices, memory, other, proposal, created })
    };
    flags.into_iter().map(item).collect()
}

pub(crate) fn approve(cx: &Context, id: &str, if_version: Option<u32>) -> Result<Memory> {
    cx.caller.require_person("approve")?;
    let mut to_share = Vec::new();
    let record = cx.write(|commit| {
        let tx = commit.tx();
        let item = find_item(tx, &cx.caller, id)?;
        let version =
            lost_revision(tx, &item)?.unwrap_or(tx.linked_memory(item.seq)?.memory).version;
        if if_version.is_some_and(|seen| seen != version) {
            return Err(Error::conflict("it has changed since you saw it; review it again"));
        }
        submit(cx, commit, item, true, &mut to_share)
    })?;
    share(cx, &to_share)?;
    Ok(revise::follow_up(cx, record))
}

pub(crate) fn reject(cx: &Context, id: &str) -> Result<Memory> {
    cx.caller.require_person("reject")?;
    let record = cx.write(|commit| {
        let item = find_item(commit.tx(), &cx.caller, id)?;
        commit.submit(Answer { item, approve: false })
    })?;
    // A file may have gone back to an earlier text.
    encode::written(cx, &[record.seq]);
    Ok(present_written(cx, record))
}

pub(crate) fn answer_otherwise(cx: &Context, id: Id) -> Result<Memory> {
    cx.caller.require_person("answer review items")?;
    let no_third = || Error::invalid("this item can only be approved or rejected");
    let record = cx.write(|commit| {
        let tx = commit.tx();
        let item = find_item(tx, &cx.caller, id.as_str())?;
        let other = tx.linked_memory(item.other.ok_or_else(no_third)?)?;
        let answer = third_answer(item.reason, &tx.linked_memory(item.seq)?.memory, &other.memory);
        match answer.ok_or_else(no_third)? {
            ThirdAnswer::KeepBoth => commit.submit(KeepBoth(item)),
            ThirdAnswer::KeepOther => {
                let item = Flag { seq: other.seq, other: Some(item.seq), ..item };
                commit.submit(Answer { item, approve: true })
            }
        }
    })?;
    Ok(revise::follow_up(cx, record))
}

/// Answers all of the items or none. One that an earlier answer has settled is passed over.
pub(crate) fn answer(cx: &Context, answers: &Answers) -> Result<Vec<Memory>> {
    cx.caller.require_person("answer review items")?;
    let mut to_share = Vec::new();
    let records = cx.write(|commit| {
        let mut items = Vec::new();
        for (ids, approve) in [(&answers.approve, true), (&answers.reject, false)] {
            for id in ids {
                let named = |error: Error| {
                    Error::new(error.code(), format!("{}: {error}", text::shorten(id, 40)))
                };
                items.push((find_item(commit.tx(), &cx.caller, id).map_err(named)?.id, approve));
            }
        }
        let mut records = Vec::new();
        for (id, approve) in items {
            if let Some(item) = commit.tx().open_flags_by_id((id, id))?.pop() {
                records.push(submit(cx, commit, item, approve, &mut to_share)?);
            }
        }
        Ok(records)
    })?;
    share(cx, &to_share)?;
    Ok(revise::follow_up_all(cx, records, &mut Vec::new()))
}

/// Carries out an answer. A file is written only after the commit, so its memory joins `to_share`.
fn submit(
    cx: &Context,
    commit: &mut Commit<'_>,
    item: Flag,
    approve: bool,
    to_share: &mut Vec<Id>,
) -> Result<Record> {
    let is_shared = approve && item.reason == Reason::Share;
    let record = commit.submit(Answer { item, approve })?;
    if is_shared {
        team::require_checkout(cx, &record.memory)?;
        to_share.push(record.memory.id);
    }
    Ok(record)
}

fn share(cx: &Context, ids: &[Id]) -> Result<()> {
    ids.iter().try_for_each(|id| team::share(cx, id.as_str()).map(drop))
}

/// In a conflict, what the item offers: the revision that lost, or the memory that lost its key.
fn lost_revision(tx: &mut Tx<'_>, flag: &Flag) -> Result<Option<Memory>> {
    match (flag.reason, flag.other) {
        (Reason::Conflict, Some(seq)) => Ok(Some(tx.linked_memory(seq)?.memory)),
        _ => flag.revision.map_or(Ok(None), |id| tx.revision(flag.seq, id)),
    }
}

fn find_item(tx: &mut Tx<'_>, caller: &Caller, id: &str) -> Result<Flag> {
    let mut flags = match Id::range(id) {
        Some(range) => tx.open_flags_by_id(range)?,
        None => Vec::new(),
    };
    if flags.is_empty()
        && let Ok(record) = lookup::memory(tx, caller, id)
    {
        flags = tx.flags_about(record.seq)?;
        flags.retain(|flag| flag.open && flag.judge.is_none() && flag.seq == record.seq);
    }
    match (flags.pop(), flags.pop()) {
        (Some(flag), None) => Ok(flag),
        (Some(_), Some(_)) => Err(Error::invalid("several items match; give an item's whole id")),
        (None, _) => {
            Err(Error::not_found("nothing with that id awaits review; `review` lists what does"))
        }
    }
}

fn choices(flag: &Flag, memory: &Memory) -> Choices {
    let (approve, reject) = match (flag.reason, flag.other) {
        (Reason::Conflict, _) => ("Use this version", "Keep the current version"),
        (Reason::Stale, _) if edit::follow_renames(memory).is_some() => {
            ("Take the new path", "Keep it as it is")
        }
        (Reason::Stale, _) => ("Archive it", "Keep it: it still holds"),
        (Reason::Forget, _) => ("Forget it", "Keep it"),
        (Reason::Share, _) => ("Share it", "Keep it to myself"),
        (Reason::Duplicate | Reason::Contradiction, _) => ("Archive the other", "Keep both"),
        (_, Some(_)) => ("Use the new value", "Keep the old value"),
        (_, None) if memory.kind == Kind::Rule => ("Make it a rule", "Discard it"),
        (_, None) => ("Remember it", "Discard it"),
    };
    Choices { approve: approve.into(), reject: reject.into() }
}

fn describe(flag: &Flag, memory: &Memory) -> String {
    let cause = match (flag.reason, memory.hold) {
        (Reason::Forget, _) => "An agent asks to forget this",
        (Reason::Share, _) => "An agent proposes to share this with the team",
        (Reason::Conflict, _) => "This was changed in two places, and both versions are kept",
        (Reason::Stale, _) => "This may be out of date",
        (Reason::Duplicate, _) => "These two seem to say the same",
        (Reason::Contradiction, _) => "These two seem to disagree",
        (Reason::Disagreement, _) => "This disagrees with what the user said",
        (Reason::Disputed, _) => "An agent wants to change a protected memory",
        (Reason::Held, Some(Hold::External)) => "This comes from untrusted content",
        (Reason::Held, Some(Hold::Steering)) => "This text tries to steer an agent",
        (Reason::Held, Some(Hold::Rule)) => "An agent proposes this rule",
        (Reason::Held, Some(Hold::Pin)) => "An agent wants to pin this",
        (Reason::Held, Some(Hold::Dispute)) => "This would override a protected memory",
        (Reason::Held, Some(Hold::Policy) | None) => "This was proposed for review",
    };
    let effect = match (flag.reason.is_hold(), flag.other) {
        _ if flag.reason == Reason::Conflict => {
            "makes this version current again; rejecting keeps the other"
        }
        _ if flag.reason == Reason::Share => "writes it into the repository's .wellkept folder",
        (true, None) => "puts it into use",
        (true, Some(_)) => "makes it the new value of the other",
        (false, None) if flag.reason == Reason::Stale && edit::follow_renames(memory).is_some() => {
            "puts the new path into it; rejecting keeps it as it is"
        }
        (false, None) if flag.reason == Reason::Stale => {
            "archives it; rejecting says that it still holds"
        }
        (false, None) => "archives it",
        (false, Some(_)) => "archives the other",
    };
    let note = match flag.reason {
        Reason::Forget => flag.note.clone(),
        Reason::Stale => memory.staleness().map(|warning| warning.message),
        _ => None,
    };
    let note = note.map(|note| format!(" ({note})")).unwrap_or_default();
    format!("{cause}{note}. Approving {effect}.")
}
