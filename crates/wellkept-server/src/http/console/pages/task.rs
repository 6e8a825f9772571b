//! One task: every item with all of its evidence, to be verified or reopened.

use maud::{Markup, html};
use wellkept::{Error, ErrorCode, Item, ItemStatus, Result, Space, Task, TaskAction, TaskRequest};

use crate::http::console::{Notice, Reply, Visit, dates, layout, widgets};

/// What waits for a person comes first.
const GROUPS: [(ItemStatus, &str); 6] = [
    (ItemStatus::Done, "Claimed done"),
    (ItemStatus::Blocked, "Blocked"),
    (ItemStatus::Doing, "Doing"),
    (ItemStatus::Todo, "To do"),
    (ItemStatus::Verified, "Verified"),
    (ItemStatus::Removed, "Removed"),
];

pub fn show(visit: &Visit) -> Result<Reply> {
    let task = load(&visit.space, &visit.id)?;
    let groups = GROUPS.map(|(status, title)| {
        (status, title, task.items.iter().filter(|item| item.status == status).collect::<Vec<_>>())
    });
    let (focused, mut places) = (visit.row_to_focus(task.items.len()), 0..);
    let content = html! {
        a href=(if task.closed.is_some() { "/tasks?closed=1" } else { "/tasks" }) { "Back to the list" }
        (widgets::heading(&task.name, &task.goal))
        @if let Some(closed) = task.closed { p.alert { "This task was closed on " (dates::time(visit, closed)) "." } }
        @if let Some(setup) = &task.setup { p { "Set up with " code { (widgets::stored(setup)) } } }
        @for (status, title, items) in groups.iter().filter(|(.., items)| !items.is_empty()) {
            section class={ "stack " (status) } {
                h2 { (title) " · " (items.len()) }
                ul.list {
                    @for (item, place) in items.iter().zip(&mut places) {
                        li.item tabindex="-1" autofocus[focused == Some(place)] {
                            (record(visit, item))
                            @if task.closed.is_none() { (forms(visit, item, place)) }
                        }
                    }
                }
            }
        }
        @if !task.notes.is_empty() {
            h2 { "Notes · " (task.notes.len()) }
            ul.list {
                @for note in task.notes.iter().rev() {
                    li {
                        p { (widgets::stored(&note.text)) }
                        (remarks([("Why", &note.why), ("Answer", &note.answer)]))
                        p.labels { span.tag { (note.kind) } span { "by " (note.writer) } (dates::time(visit, note.at)) }
                    }
                }
            }
        }
    };
    layout::page(visit, "Tasks", content)
}

fn load(space: &Space, id: &str) -> Result<Task> {
    let reply = space.task(TaskRequest::new(id, TaskAction::Show { item: None, note: None }))?;
    reply.record.ok_or_else(|| Error::new(ErrorCode::NotFound, "there is no such task"))
}

fn record(visit: &Visit, item: &Item) -> Markup {
    html! {
        p { span.quiet { (item.number) ". " } strong { (widgets::stored(&item.text)) } }
        @if let Some(steps) = &item.steps { p.quiet { "Steps: " (widgets::stored(steps)) } }
        @for change in item.changes.iter().rev() {
            .change {
                p.labels { span.tag { (change.status) } span { "by " (change.writer) } (dates::time(visit, change.at)) }
                (remarks([("Evidence", &change.evidence), ("Why", &change.why)]))
            }
        }
    }
}

fn remarks(remarks: [(&str, &Option<String>); 2]) -> Markup {
    html! {
        @for (name, remark) in remarks {
            @if let Some(remark) = remark { p { span.quiet { (name) ": " } (widgets::stored(remark)) } }
        }
    }
}

fn forms(visit: &Visit, item: &Item, place: usize) -> Markup {
    let form = |action: &str, question: &str, words: &str| {
        let content = html! {
            (widgets::hidden("item", item.number))
            (widgets::hidden("seen", item.changes.len()))
            (widgets::hidden("at", place))
            .row {
                label { (question) input name="remark" required; }
                button name="do" value=(action) { (words) }
            }
        };
        widgets::form(visit, &visit.here, content)
    };
    let reopen = || form("reopen", "Why it must be done again", "Reopen");
    html! {
        @match item.status {
            ItemStatus::Done => .pair { (form("verify", "What you checked", "Verify")) (reopen()) },
            ItemStatus::Verified | ItemStatus::Removed => details { summary { "Reopen…" } (reopen()) },
            _ => {},
        }
    }
}

pub fn change(visit: &Visit) -> Result<Reply> {
    let fields = &visit.fields;
    let (item, remark) =
        (fields.parsed("item")?.unwrap_or_default(), fields.text("remark").to_owned());
    let (action, outcome) = match fields.text("do") {
        "verify" => {
            let (status, evidence) = (ItemStatus::Verified, Some(remark));
            (TaskAction::Set { item, status, evidence, why: None }, "verified")
        }
        "reopen" => (TaskAction::Reopen { item, why: remark }, "reopened, and is to do again"),
        _ => return Err(Error::invalid("the form does not say what to do")),
    };
    let notice = visit.once(&[], |space| {
        let stored = load(space, &visit.id)?.items.into_iter().find(|one| one.number == item);
        if stored.map(|stored| stored.changes.len()) != fields.parsed("seen")? {
            return Err(Error::new(
                ErrorCode::Conflict,
                "that item has changed since you saw it; look again",
            ));
        }
        let mut text = space.task(TaskRequest::new(&visit.id, action))?.warnings;
        text.insert(0, format!("Item {item} is {outcome}."));
        Ok(Notice::new(text.join(" ")))
    })?;
    Ok(visit.done(notice))
}
