//! Items, notes and tasks as entries for a reader. Pure.

use super::{Drift, TaskReply};
use crate::domain::plan::place;
use crate::{
    commit::gate::task::trusted,
    domain::{Item, ItemChange, Note, Result, Task, TaskSummary, Writer},
    language::{render, text},
};

/// How much of a commit or a revision tells it from another.
const REVISION_CHARACTERS: usize = 12;

/// How stored text is shown.
#[derive(Clone, Copy)]
pub(super) enum Detail {
    /// All of it, with any flag.
    Full,
    /// Each text in about this many tokens, and flagged ones not at all.
    Brief(usize),
}

impl Detail {
    pub(super) fn show(self, stored: &str) -> String {
        let Self::Brief(tokens) = self else { return stored.to_owned() };
        let words: Vec<_> = trusted(stored).split_whitespace().take(tokens * 4).collect();
        let line = render::quote(&words.join(" "));
        // No text has more than four bytes to a token, but many have fewer.
        let mut bytes = tokens * 4;
        while text::tokens(&text::shorten(&line, bytes)) > tokens {
            bytes = bytes.min(line.len()) * 9 / 10;
        }
        text::shorten(&line, bytes).into_owned()
    }

    /// `text`, followed by those of its named `details` that it has, each in half the room.
    fn body(self, text: &str, details: &[(&str, Option<&str>)]) -> String {
        let lesser = match self {
            Self::Brief(tokens) => Self::Brief(tokens / 2),
            Self::Full => self,
        };
        let details = details
            .iter()
            .filter_map(|(name, detail)| Some(format!(" | {name}: {}", lesser.show((*detail)?))));
        std::iter::once(self.show(text)).chain(details).collect()
    }
}

/// An item, with the reason or the evidence for its present status.
pub(super) fn item(item: &Item, detail: Detail) -> String {
    let latest = item.changes.last();
    let details = [
        ("Why", latest.and_then(|change| change.why.as_deref())),
        ("Evidence", latest.and_then(|change| change.evidence.as_deref())),
    ];
    let label = format!("item {} {}", item.number, item.status);
    render::item(&label, &detail.body(&item.text, &details))
}

pub(super) fn note(note: &Note, outdated: bool, detail: Detail) -> String {
    let mut label = format!("note {} {}, {}", note.number, note.kind, note.at.strftime("%F"));
    if outdated {
        label += "; its source has changed";
    }
    let details = [
        ("Why", note.why.as_deref()),
        ("Answer", note.answer.as_deref()),
        ("Source", note.source.as_ref().map(|source| source.uri.as_str())),
    ];
    render::item(&label, &detail.body(&note.text, &details))
}

pub(super) fn drift(drift: &Drift, detail: Detail) -> String {
    let (was, now) = (revision(&drift.was), drift.now.as_deref().map(revision));
    let (Some(source), Some(note)) = (&drift.source, drift.note) else {
        let now = now.unwrap_or_default();
        return render::item("commit", &format!("was {was} at the last update, and is now {now}"));
    };
    let change = now.map_or("is gone".into(), |now| format!("changed from {was} to {now}"));
    render::item(&format!("source of note {note}"), &format!("{} {change}", detail.show(source)))
}

fn revision(whole: &str) -> String {
    let is_hash = whole.bytes().all(|byte| byte.is_ascii_hexdigit());
    match whole.get(..REVISION_CHARACTERS) {
        Some(start) if is_hash => start.to_owned(),
        _ => Detail::Brief(2 * REVISION_CHARACTERS).show(whole),
    }
}

/// A task in a line, under `title`.
pub(super) fn summary(task: &TaskSummary, title: &str) -> String {
    let state = if task.closed.is_some() { "closed" } else { "open" };
    render::item(&format!("{} task, {state}; {}", task.id, task.items), title)
}

pub(super) fn title(task: &TaskSummary) -> String {
    format!("{}: {}", task.name, trusted(&task.goal))
}

pub(super) fn list(tasks: Vec<TaskSummary>) -> TaskReply {
    let text = match &tasks[..] {
        [] => "There are no such tasks here.".into(),
        tasks => render::wrap(tasks.iter().map(|task| summary(task, &title(task)))),
    };
    TaskReply { text, tasks: Some(tasks), ..TaskReply::default() }
}

/// One item with its steps and its history, one note, or both.
pub(super) fn entries(task: &Task, item: Option<usize>, note: Option<usize>) -> Result<TaskReply> {
    let mut entries = Vec::new();
    if let Some(number) = item {
        let item = &task.items[place("item", number, task.items.len())?];
        entries.push(self::item(item, Detail::Full));
        entries.extend(item.steps.iter().map(|steps| render::item("steps", steps)));
        entries.extend(item.changes.iter().map(change));
    }
    if let Some(number) = note {
        let note = &task.notes[place("note", number, task.notes.len())?];
        entries.push(self::note(note, false, Detail::Full));
    }
    Ok(TaskReply::about(task, render::wrap(entries)))
}

fn change(change: &ItemChange) -> String {
    let who = if change.writer == Writer::Person { "a person" } else { "an agent" };
    let mut label = format!("{}, by {who}", change.at.strftime("%F"));
    label.extend(change.commit.iter().map(|commit| format!(", at {}", revision(commit))));
    let details = [("Why", change.why.as_deref()), ("Evidence", change.evidence.as_deref())];
    render::item(&label, &Detail::Full.body(change.status.as_str(), &details))
}
