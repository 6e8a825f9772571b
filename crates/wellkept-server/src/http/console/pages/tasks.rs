//! A board for each task.

use maud::{Markup, html};
use wellkept::{ItemStatus, Result, Task, TaskAction, TaskRequest, text};

use crate::http::console::{Reply, Visit, layout, widgets};

const COLUMNS: [(ItemStatus, &str); 5] = [
    (ItemStatus::Todo, "To do"),
    (ItemStatus::Doing, "Doing"),
    (ItemStatus::Blocked, "Blocked"),
    (ItemStatus::Done, "Claimed done"),
    (ItemStatus::Verified, "Verified"),
];

const BOARDS: usize = 20;
const CARD_BYTES: usize = 240;

pub fn show(visit: &Visit) -> Result<Reply> {
    let closed = visit.fields.given("closed").is_some();
    let (space, mut list) =
        (visit.in_chosen_project()?, TaskRequest::new("", TaskAction::List { closed }));
    list.all_projects = visit.fields.given("project").is_none();
    let (listed, mut tasks) = (space.task(list)?.tasks.unwrap_or_default(), Vec::new());
    for summary in listed.iter().take(BOARDS) {
        let whole = TaskAction::Show { item: None, note: None };
        tasks.extend(space.task(TaskRequest::new(summary.id, whole))?.record);
    }
    let content = html! {
        (widgets::heading("Tasks", "Work that a replacement worker can pick up where it was left."))
        @if tasks.is_empty() {
            (widgets::empty("No tasks", html! {
                "An agent opens one with its task tool, and you can with "
                code { "wellkept task start NAME --goal GOAL" } "."
            }))
        }
        @for task in &tasks { (board(task)) }
        @if listed.len() > BOARDS { p.quiet { "And " (listed.len() - BOARDS) " more; " code { "wellkept task list" } " has them all." } }
        p {
            @if closed { a href="/tasks" { "Show open tasks" } } @else { a href="/tasks?closed=1" { "Show closed tasks" } }
        }
    };
    layout::page(visit, "Tasks", content)
}

fn board(task: &Task) -> Markup {
    let short = |content: &str| widgets::stored(&text::shorten(content, CARD_BYTES));
    html! {
        section.card.stack {
            hgroup {
                h2 { (widgets::stored(&task.name)) " " @if let Some(project) = &task.project { span.tag { (project) } } }
                p.quiet { (widgets::stored(&task.goal)) }
            }
            .board {
                @for (status, title) in COLUMNS {
                    @let items: Vec<_> = task.items.iter().filter(|item| item.status == status).collect();
                    div class=(status) {
                        h3.caption { (title) " · " (items.len()) }
                        @for item in items {
                            p {
                                span.quiet { (item.number) ". " } (short(&item.text))
                                @let remark = item.changes.last().and_then(|last| last.evidence.as_ref().or(last.why.as_ref()));
                                @if let Some(remark) = remark { small.quiet { (short(remark)) } }
                            }
                        }
                    }
                }
            }
            @if !task.notes.is_empty() {
                details {
                    summary { "Notes · " (task.notes.len()) }
                    @for note in task.notes.iter().rev() {
                        p.note {
                            span.tag { (note.kind) } " " (widgets::stored(&note.text))
                            @for more in [&note.why, &note.answer].into_iter().flatten() {
                                span.quiet { " — " (widgets::stored(more)) }
                            }
                        }
                    }
                }
            }
        }
    }
}
