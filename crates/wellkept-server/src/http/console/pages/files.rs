//! The memory tool's files.

use maud::html;
use wellkept::{FileEntry, Result, Status};

use crate::http::console::{
    Reply, Visit, dates, layout, notice,
    rows::{self, Row, Subject},
    widgets,
};

pub fn show(visit: &Visit) -> Result<Reply> {
    let archived = visit.fields.given("archived").is_some();
    let files = visit.space.files(archived)?;
    let rows: Vec<_> =
        files[widgets::page_of(visit, files.len())].iter().map(|file| row(visit, file)).collect();
    let content = html! {
        (widgets::heading("Files", "The notes that Claude keeps through Anthropic's memory tool."))
        @if files.is_empty() {
            (widgets::empty("No files", html! {
                "They appear when an application gives Claude the memory tool with Wellkept behind it."
            }))
        } @else {
            h2.total { (notice::counted(files.len(), "file", "files")) }
            (rows::list(visit, &rows))
            (widgets::pager(visit, files.len(), ["Previous", "Next"]))
        }
        @if archived { a href="/files" { "Show the files in use" } }
        @else { a href="/files?archived=1" { "Show deleted and idle files" } }
    };
    layout::page(visit, "Files", content)
}

fn row(visit: &Visit, file: &FileEntry) -> Row {
    let subject =
        Subject { id: file.id, name: file.path.clone(), status: file.status, pinned: None };
    let content = html! {
        a.text.code href=(rows::address(visit, file.id)) { (widgets::stored(&file.path)) }
        p.labels {
            @if file.status != Status::Active { span.tag.caution { (file.status) } }
            span { (file.bytes) " bytes" }
            (dates::time(visit, file.updated))
        }
    };
    Row { subject: Some(subject), content }
}
