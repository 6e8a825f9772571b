//! A memory's past: the values that its fact has had, and what each of its versions changed.

use maud::{Markup, html};
use wellkept::{Kind, Memory, Result, Status};

use super::actions;
use crate::http::console::{Visit, dates, rows, widgets};

/// The values of a fact, whether an edit, a key or the judge put one in the place of another.
pub(super) fn timeline(visit: &Visit, memory: &Memory) -> Result<Markup> {
    let values = visit.space.timeline(memory.id.as_str())?;
    Ok(html! {
        @if values.len() > 1 {
            h2 { "Timeline" }
            ol.timeline {
                @for (place, value) in values.iter().enumerate() {
                    @let is_archived = place == 0 && value.status == Status::Archived;
                    li.current[value.valid_until.is_none() && !is_archived] {
                        p.labels {
                            span { (dates::validity(visit, value)) }
                            @if is_archived { span.tag.caution { "archived" } }
                            a href={ "/memories?as_of=" (dates::day_in(visit, value, value.valid_from)) } {
                                "All memories on that day"
                            }
                        }
                        @if value.id == memory.id { p { (rows::preview(&value.text)) } }
                        @else { a href=(rows::address(visit, value.id)) { (rows::preview(&value.text)) } }
                    }
                }
            }
        }
    })
}

/// The memory's versions, the latest first.
pub(super) fn versions(visit: &Visit, memory: &Memory) -> Result<Markup> {
    let versions = visit.space.history(memory.id.as_str())?;
    Ok(html! {
        @if versions.len() > 1 {
            h2 { "History" }
            ol.list.history {
                @for (place, version) in versions.iter().enumerate().rev() {
                    li {
                        p.labels {
                            span.tag { "version " (version.version) }
                            span { "by " (version.writer) }
                            (dates::time(visit, version.updated))
                        }
                        (differences(visit, place.checked_sub(1).map(|before| &versions[before]), version))
                        @if place + 1 < versions.len() {
                            (widgets::form(visit, "/go-back", html! {
                                (actions::go_back_fields(memory, version))
                                button.link { "Go back to version " (version.version) }
                            }))
                        }
                    }
                }
            }
        }
    })
}

/// Each field that a version changed, on a line of its own. The first version has all that it set.
fn differences(visit: &Visit, before: Option<&Memory>, version: &Memory) -> Markup {
    let (old, mut new) = (before.map(|before| parts(visit, before)), parts(visit, version));
    let mut old: Vec<_> = old.into_iter().flatten().map(|(_, value)| value).collect();
    if before.is_none() {
        new.retain(|(name, value)| {
            !value.is_empty() && (*name, version.kind) != ("Kind", Kind::Fact)
        });
        old = new.iter().map(|(_, value)| value.clone()).collect();
    }
    let shown: Vec<_> =
        new.iter().zip(&old).filter(|((_, new), old)| before.is_none() || new != *old).collect();
    html! {
        @if shown.is_empty() { p.quiet { "It says the same as the version before." } } @else {
            dl { @for ((name, new), old) in shown { dt { (name) } dd { (widgets::diff(old, new)) } } }
        }
    }
}

/// Everything that an edit can change.
fn parts(visit: &Visit, memory: &Memory) -> Vec<(&'static str, String)> {
    let expiry = memory.expires.map(|end| dates::day_in(visit, memory, end).to_string());
    let exact = memory.fields.iter().map(|(name, value)| format!("{name}: {value}"));
    let parts = [
        ("Text", Some(memory.text.clone())),
        ("Why", memory.why.clone()),
        ("Applies", memory.applies.clone()),
        ("Title", memory.title.clone()),
        ("Key", memory.key.clone()),
        ("Path", memory.path.clone()),
        ("Tags", Some(memory.tags.join(", "))),
        ("Kind", Some(memory.kind.to_string())),
        ("Project", memory.project.clone()),
        ("Holds until", expiry),
        ("Origin", memory.origin.as_ref().map(|origin| origin.uri.clone())),
        ("Fields", Some(exact.collect::<Vec<_>>().join("\n"))),
        ("Pinned", memory.pinned.then(|| "yes".into())),
    ];
    parts.map(|(name, value)| (name, value.unwrap_or_default())).into()
}
