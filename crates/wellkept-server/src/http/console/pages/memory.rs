//! One memory or file: its details, its past, and what can be done to it.

use maud::{Markup, html};
use serde_json::Value;
use wellkept::{Error, Kind, Memory, Result, Status};

use super::{editor, history};
use crate::http::console::{
    Reply, Visit, dates, layout, notice,
    rows::{self, Subject},
    widgets,
};

pub fn show(visit: &Visit) -> Result<Reply> {
    page(visit, None).map(Reply::Page)
}

/// With `refusal`, the editor is open and says why it was turned down.
pub(super) fn page(visit: &Visit, refusal: Option<&Error>) -> Result<Markup> {
    let memory = visit.space.show(&visit.id)?;
    let (is_own, is_file) = (visit.owns(&memory), memory.kind == Kind::File);
    let (section, whole_list) =
        if is_file { ("Files", "/files") } else { ("Memories", "/memories") };
    let list = visit.fields.given("list").map_or(whole_list, |_| visit.fields.address("list"));
    let title = memory.title.clone().or(memory.path.clone());
    let content = html! {
        a href=(list) { "Back to the list" }
        article.card.stack {
            h1 { (widgets::stored(&title.unwrap_or_else(|| notice::capitalised(memory.kind.as_str())))) }
            p.lead.code[is_file] { (widgets::stored(&memory.text)) }
            (rows::labels(visit, &memory))
            @for warning in &memory.warnings {
                p.alert {
                    (widgets::stored(&notice::capitalised(&warning.to_string()))) ". "
                    @if let Some(other) = warning.other { a href=(rows::address(visit, other)) { "See that memory" } }
                }
            }
            (details(visit, &memory))
            @if is_own { (buttons(visit, &memory, list)) } @else { (super::admin::spaces::curate_button(visit)) }
        }
        @if is_own {
            @if !is_file { (editor::form(visit, &memory, refusal)?) }
            (history::timeline(visit, &memory)?)
            (history::versions(visit, &memory)?)
        }
    };
    layout::frame(visit, section, content)
}

fn details(visit: &Visit, memory: &Memory) -> Markup {
    let texts = [
        ("Why", memory.why.as_ref()),
        ("Applies", memory.applies.as_ref()),
        ("Key", memory.key.as_ref()),
        ("Speaker", memory.speaker.as_ref()),
        ("Conversation", memory.thread.as_ref()),
        ("Origin", memory.origin.as_ref().map(|origin| &origin.uri)),
        ("Archived", memory.archived_because.as_ref()),
    ];
    html! {
        dl {
            @for date in &memory.dates { dt { "Date" } dd { (widgets::stored(&date.to_string())) } }
            @for (name, value) in &memory.fields {
                dt { (widgets::stored(name)) }
                dd {
                    @match value {
                        Value::String(text) => (widgets::stored(text)),
                        other => (widgets::stored(&other.to_string())),
                    }
                }
            }
            @for (name, text) in texts { @if let Some(text) = text { dt { (name) } dd { (widgets::stored(text)) } } }
            dt { "Written by" } dd { (memory.writer) @if memory.approved { ", approved by a person" } }
            dt { "Stored" } dd { (dates::time(visit, memory.created)) }
            dt { "Last used" } dd { @if let Some(used) = memory.last_used { (dates::time(visit, used)) } @else { "never" } }
            dt { "Id" } dd { (memory.id) }
        }
    }
}

fn buttons(visit: &Visit, memory: &Memory, list: &str) -> Markup {
    let is_marked = memory.warnings.iter().any(|warning| warning.other.is_some());
    let content = html! {
        (widgets::hidden("id", memory.id))
        (widgets::hidden("list", list))
        .row {
            @if memory.status == Status::Pending { a.button href="/review" { "Decide in Review" } }
            @if is_marked { button name="do" value="uphold" { "It still holds" } }
            @for (action, words, _) in Subject::of(memory).actions() {
                button.danger[action == "erase"] name="do" value=(action) { (words) }
            }
        }
    };
    widgets::form(visit, "/act", content)
}
