//! Erasing. The question has a page of its own, so that no other button is within reach of a slip.

use maud::html;
use wellkept::{EraseTarget, ErrorCode, Memory, Result};

use crate::http::console::{
    Notice, Reply, Visit, fields, layout,
    notice::{self, counted},
    rows, widgets,
};

/// The page that asks about the memories which a form names. Declining leads back to that form's page, and
/// so does erasing, unless the form names a `list` to go to instead.
pub(super) fn address(visit: &Visit) -> String {
    let back = visit.back();
    let mut query: Vec<_> = visit.fields.all("id").map(|id| ("id", id)).collect();
    query.extend([("declined", &*back), ("list", visit.fields.given("list").unwrap_or(&back))]);
    fields::with_query("/erase", &query)
}

pub fn ask(visit: &Visit) -> Result<Reply> {
    let mut memories = Vec::new();
    for id in visit.ids()? {
        match visit.space.show(id.as_str()) {
            Err(error) if error.code() == ErrorCode::NotFound => {}
            found => memories.push(found?),
        }
    }
    let others = visit.space.erased_with(&visit.ids()?)?;
    let list = |memories: &[Memory]| {
        html! { ul.list { @for memory in memories { li { (rows::summary(visit, memory, &memory.text)) } } } }
    };
    let content = html! {
        @if memories.is_empty() {
            (widgets::heading("Nothing to erase", "It is no longer stored."))
            a href=(visit.fields.address("list")) { "Back to the list" }
        } @else {
            (widgets::heading(
                &format!("Erase {} for good?", notice::memories(memories.len() + others.len())),
                "Each is destroyed with its history, its earlier values, its part in summaries and its copies in backups. To keep a way back, forget it instead.",
            ))
            (widgets::form(visit, &visit.here, html! {
                .row {
                    a.button href=(visit.fields.address("declined")) autofocus { "Do not erase" }
                    button.danger { "Erase for good" }
                }
            }))
            (list(&memories))
            @if !others.is_empty() {
                h2 { "Earlier values, duplicates and proposals go too" }
                (list(&others))
                p.quiet { "To spare one that is in the archive, open it and restore it first." }
            }
        }
    };
    layout::page(visit, "Memories", content)
}

/// An erasure takes the replies that make other forms happen once, so a second click finds nothing left.
pub fn confirm(visit: &Visit) -> Result<Reply> {
    let (mut erased, mut notes, mut failures) = (0, Vec::new(), Vec::new());
    for id in visit.ids()? {
        match visit.space.erase(&EraseTarget::Id(id.to_string())) {
            Ok(receipt) => {
                (erased, notes) = (erased + receipt.erased.len(), receipt.clean_up.notes)
            }
            Err(error) if error.code() == ErrorCode::NotFound => {}
            Err(error) => failures.push(error),
        }
    }
    let mut text = match (erased, failures.first()) {
        (0, None) => vec!["Erased already: nothing of that is stored.".to_owned()],
        (0, Some(_)) => Vec::new(),
        _ => vec![format!(
            "Erased {}.",
            counted(erased, "memory, with its history", "memories, with their history")
        )],
    };
    if let Some(first) = failures.first() {
        text.push(format!("{} could not be erased: {first}.", notice::memories(failures.len())));
    }
    text.extend(notes);
    let notice = Notice { is_warning: !failures.is_empty(), ..Notice::new(text.join(" ")) };
    Ok(Reply::Done(notice, visit.fields.address("list").to_owned()))
}
