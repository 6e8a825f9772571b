//! Closing a task, and the episode that it leaves.

use super::{TaskReply, show::Detail};
use crate::{
    api::Space,
    commit::{
        Outcome,
        gate::{self, Secrets},
    },
    domain::{Draft, Item, ItemStatus, Kind, Note, NoteKind, Result, Source, Task},
    language::text,
};

/// The episode is for finding the task again; the closed task itself keeps every detail.
const ENTRIES_LISTED: usize = 20;
const ENTRY: Detail = Detail::Brief(60);

impl Space {
    pub(super) fn close_task(&self, name: &str) -> Result<TaskReply> {
        let (task, settled) = self.write(|ledger| {
            let mut task = self.find_task(&mut ledger.tx, name)?;
            task.require_open()?;
            let draft = Draft {
                kind: Some(Kind::Episode),
                source: Some(Source::Tool),
                title: Some(format!("Closed task {}", task.name)),
                tags: vec!["task".into()],
                // An empty project is none, where an absent one would be the current one.
                project: Some(task.project.clone().unwrap_or_default()),
                ..Draft::new(text::shorten(&episode(&task), self.settings.limits.text_bytes))
            };
            let mut admitted = gate::admit(self, draft, Secrets::Mask)?;
            // A note's "tomorrow" was said when the note was written, not now.
            admitted.memory.dates.clear();
            let settled = ledger.settle(admitted)?;
            (task.closed, task.episode) = (Some(ledger.now), Some(settled.record.memory.id));
            ledger.save_task(&mut task)?;
            Ok((task, settled))
        })?;
        let mut warnings = self.embed_written(&[settled.record.seq]);
        if settled.outcome == Outcome::Held {
            warnings.push("the task's episode waits for a person's approval".into());
        }
        let text = format!("Closed task {}. Items: {}.", task.name, task.summary().items);
        Ok(TaskReply { episode: task.episode, warnings, ..TaskReply::about(&task, text) })
    }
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
