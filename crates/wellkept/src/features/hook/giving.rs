//! Giving memories to a conversation: once each, within the budget, and counted as used.

use std::collections::BTreeMap;

use jiff::Timestamp;

use super::{Event, Injection};
use crate::{
    domain::{Memory, Result},
    features::{Context, recall::Hit, usage},
    language::{render, text},
    store::Mark,
};

/// What a conversation has been given, and when.
pub(super) struct Given(BTreeMap<String, Timestamp>);

impl Given {
    pub(super) fn read(cx: &Context, event: &Event) -> Result<Self> {
        let read = |kind| cx.read(|tx| tx.marks(kind, cx.caller.now().timestamp()));
        let marks = event.conversation.as_deref().map(Mark::Delivered).map(read);
        Ok(Self(marks.transpose()?.unwrap_or_default()))
    }

    /// Whether the conversation has `memory` in its present form.
    pub(super) fn has(&self, memory: &Memory) -> bool {
        self.0.get(memory.id.as_str()).is_some_and(|at| *at >= memory.updated)
    }
}

/// As many of `hits` as fit, and then the `reminder`.
pub(super) fn give(
    cx: &Context,
    event: &Event,
    hits: Vec<Hit>,
    reminder: Option<String>,
) -> Result<Injection> {
    let budget = event.budget_within(cx.caller.settings.hooks.budget);
    let reminder = reminder.filter(|line| text::tokens(line) <= budget);
    let compose = |entries: &[String]| {
        let memories = (!entries.is_empty()).then(|| render::wrap(entries.to_vec()));
        memories.into_iter().chain(reminder.clone()).collect::<Vec<_>>().join("\n")
    };

    let (mut entries, mut given, mut left_out) = (Vec::new(), Vec::new(), Vec::new());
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
    Ok(Injection { text, tokens, delivered, ..Injection::default() })
}

fn count_as_used(cx: &Context, memories: &[Memory]) -> Result<()> {
    usage::count_recalled(cx, memories);
    for memory in memories.iter().filter(|memory| memory.team.is_none()) {
        let shared = cx.shared().filter(|_| memory.shared);
        let space = shared.as_ref().unwrap_or(cx);
        let record = space.read(|tx| tx.memory_by_id(memory.id))?;
        usage::record(space, record.map(|record| record.seq));
    }
    Ok(())
}
