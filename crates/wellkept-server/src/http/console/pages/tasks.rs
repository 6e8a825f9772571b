//! The list of tasks.

use maud::html;
use wellkept::{Result, TaskAction, TaskRequest};

use crate::http::console::{Reply, Visit, dates, layout, notice, widgets};

pub fn show(visit: &Visit) -> Result<Reply> {
    let closed = visit.fields.given("closed").is_some();
    let mut list = TaskRequest::new("", TaskAction::List { closed });
    list.all_projects = true;
    let tasks = visit.space.task(list)?.tasks.unwrap_or_default();
    let content = html! {
        (widgets::heading("Tasks", "Work that a replacement worker can pick up where it was left."))
        @if tasks.is_empty() {
            (widgets::empty(if closed { "No closed tasks" } else { "No open tasks" }, html! {
                "An agent opens one with its task tool, and you can with "
                code { "wellkept task start NAME --goal GOAL" } "."
            }))
        } @else {
            h2.total { (notice::counted(tasks.len(), "task", "tasks")) }
            ul.list {
                @for task in &tasks[widgets::page_of(visit, tasks.len())] {
                    li {
                        a.text href={ "/tasks/" (task.id) } {
                            strong { (widgets::stored(&task.name)) } ": " (widgets::stored(&task.goal))
                        }
                        p.labels {
                            @if task.items.done > 0 && !closed { span.tag.caution { (task.items.done) " to verify" } }
                            span { (task.items) }
                            @if let Some(project) = &task.project { span { "in project " (widgets::stored(project)) } }
                            (dates::time(visit, task.updated))
                        }
                    }
                }
            }
            (widgets::pager(visit, tasks.len(), ["Newer", "Older"]))
        }
        @if closed { a href="/tasks" { "Show open tasks" } } @else { a href="/tasks?closed=1" { "Show closed tasks" } }
    };
    layout::page(visit, "Tasks", content)
}
