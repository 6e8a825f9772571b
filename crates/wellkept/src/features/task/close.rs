//! Closing a task, and the episode that it leaves.

use super::{TaskReply, find, show::Detail};
use crate::{
    commit::{Write, WriteTask, gate::Secrets},
    domain::{Draft, Item, ItemStatus, Kind, Note, NoteKind, Outcome, Result, Source, Task},
    features::{Context, encode},
    language::text,
};

/// The episode is for finding the task again; the closed task itself keeps every detail.
const ENTRIES_LISTED: usize = 20;
const ENTRY: Detail = Detail::Brief(60);

pub(super) fn close(cx: &Context, name: &str) -> Result<TaskReply> {
    let (task, written) = cx.write(|commit| {
        let task = find(commit.tx(), &cx.caller, name)?;
        task.require_open()?;
        let draft = Draft {
            kind: Some(Kind::Episode),
            source: Some(Source::Tool),
            title: Some(format!("Closed task {}", task.name)),
            tags: vec!["task".into()],
            // An empty project is none, where an absent one would be the current one.
            project: Some(task.project.clone().unwrap_or_default()),
            ..Draft::new(text::shorten(&episode(&task), cx.caller.settings.limits.text_bytes))
        };
        let mut write = Write::new(&cx.caller, draft, Secrets::Mask);
        // A note's "tomorrow" was said when the note was written, not now.
        write.new.dates.clear();
        let written = commit.submit(write)?;
        let new = Task {
            closed: Some(commit.now),
            episode: Some(written.record.memory.id),
            ..task.clone()
        };
        Ok((commit.submit(WriteTask { new, stored: Some(task) })?, written))
    })?;
    let mut warnings = encode::written(cx, &[written.record.seq]);
    if written.outcome == Outcome::Held {
        warnings.push("the task's episode waits for a person's approval".into());
    }
    let text = format!("Closed task {}. Items: {}.", task.name, task.summary().items);
    Ok(TaskReply { episode: task.episode, warnings, ..TaskReply::about(&task, text) })
}

/// How the task stood. What is open comes first, and the proposed next step is no outcome.
fn episode(task: &Task) -> String {
    let with = |text: &str, link: &str, detail: Option<&String>| match detail {
        Some(detail) => format!("{} ({link}: {})", ENTRY.show(text), ENTRY.show(detail)),
        None => ENTRY.show(text),
    };
    let items = |wanted: fn(ItemStatus) -> bool| {
        let why = |item: &Item| item.changes.last().and_then(|change| change.why.clone());
        let items = task.items.iter().filter(|item| wanted(item.status));
        items.map(|item| with(&item.text, "why", why(item).as_ref())).collect()
    };
    let notes = |kind, answered| {
        let describe = |note: &Note| match &note.answer {
            Some(answer) => with(&note.text, "answer", Some(answer)),
            None => with(&note.text, "why", note.why.as_ref()),
        };
        task.latest(kind).filter(|note| note.answer.is_some() == answered).map(describe).collect()
    };
    let latest = task.latest(NoteKind::Progress).take(1).map(|note| ENTRY.show(&note.text));
    let lists: [(&str, Vec<String>); 8] = [
        ("Left unfinished", items(ItemStatus::is_unfinished)),
        ("Open questions", notes(NoteKind::Question, false)),
        ("Decisions", notes(NoteKind::Decision, false)),
        ("Answered questions", notes(NoteKind::Question, true)),
        ("Claimed done, not verified", items(|status| status == ItemStatus::Done)),
        ("Verified", items(|status| status == ItemStatus::Verified)),
        ("Removed from the plan", items(|status| status == ItemStatus::Removed)),
        ("Last progress", latest.collect()),
    ];

    let Task { id, name, goal, .. } = task;
    let mut lines = vec![
        format!("Closed task {name} ({id}). Items: {}.", task.summary().items),
        format!("Goal: {}", ENTRY.show(goal)),
    ];
    for (heading, entries) in lists.into_iter().filter(|(_, entries)| !entries.is_empty()) {
        let (listed, more) = entries.split_at(entries.len().min(ENTRIES_LISTED));
        let more = (!more.is_empty()).then(|| format!("; and {} more", more.len()));
        lines.push(format!("{heading}: {}{}", listed.join("; "), more.unwrap_or_default()));
    }
    lines.join("\n")
}
