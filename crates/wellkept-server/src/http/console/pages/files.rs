//! The memory tool's files.

use maud::html;
use wellkept::{Result, Status};

use crate::http::console::{Reply, Visit, layout, widgets};

pub fn show(visit: &Visit) -> Result<Reply> {
    let archived = visit.fields.given("archived").is_some();
    let files = visit.space.files(archived)?;
    let content = html! {
        (widgets::heading("Files", "The notes that Claude keeps through Anthropic's memory tool."))
        @if files.is_empty() {
            (widgets::empty("No files", html! {
                "They appear when an application gives Claude the memory tool with Wellkept behind it."
            }))
        } @else {
            ul.list {
                @for file in &files {
                    li {
                        a.text.code href={ "/memories/" (file.id) } { (widgets::stored(&file.path)) }
                        p.labels {
                            @if file.status != Status::Active { span.tag.caution { (file.status) } }
                            span { (file.bytes) " bytes" }
                            time datetime=(file.updated) { (file.updated.strftime("%-d %b %Y")) }
                        }
                    }
                }
            }
        }
        p {
            @if archived { a href="/files" { "Show the files in use" } }
            @else { a href="/files?archived=1" { "Show deleted and idle files" } }
        }
    };
    layout::page(visit, "Files", content)
}
