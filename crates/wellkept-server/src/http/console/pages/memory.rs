//! One memory or file: its details, its history, and what can be done to it.

use maud::{Markup, html};
use serde_json::Value;
use wellkept::{Edit, EraseTarget, Error, Kind, Memory, Result, Status};

use crate::http::console::{Reply, Visit, layout, widgets};

pub fn show(visit: &Visit) -> Result<Reply> {
    page(visit, None).map(Reply::Page)
}

pub fn change(visit: &Visit) -> Result<Reply> {
    attempt(visit).map(Reply::Next).or_else(|error| page(visit, Some(error)).map(Reply::Refused))
}

/// Does what the pressed button says, and returns where to go next.
fn attempt(visit: &Visit) -> Result<String> {
    let Visit { space, id, fields, .. } = visit;
    let mut edit = Edit::default();
    let (memory, done) = match fields.text("do") {
        "save" => {
            edit.text = Some(fields.text("text").into());
            edit.why = Some(fields.text("why").into());
            edit.applies = Some(fields.text("applies").into());
            edit.title = Some(fields.text("title").into());
            edit.key = Some(fields.text("key").into());
            edit.tags = Some(fields.text("tags").split(',').map(Into::into).collect());
            edit.kind = fields.parsed("kind")?;
            edit.if_version = fields.parsed("version")?;
            (space.edit(id, edit)?, "updated")
        }
        action @ ("pin" | "unpin") => {
            edit.pinned = Some(action == "pin");
            (space.edit(id, edit)?, if action == "pin" { "pinned" } else { "updated" })
        }
        "forget" => (space.forget(id, None)?, "forgotten"),
        "restore" => (space.restore(id, fields.parsed("version")?)?, "restored"),
        "erase" => {
            let receipt = space.erase(&EraseTarget::Id(id.clone()))?;
            return Ok(format!(
                "/?done={}",
                if receipt.clean_up.complete { "erased" } else { "erasing" }
            ));
        }
        _ => return Err(Error::invalid("the form does not say what to do")),
    };
    let done = if memory.status == Status::Pending { "held" } else { done };
    Ok(format!("/memories/{}?done={done}", memory.id))
}

fn page(visit: &Visit, refusal: Option<Error>) -> Result<Markup> {
    let memory = visit.space.show(&visit.id)?;
    let is_own = !memory.shared || visit.space.id().user().is_none();
    let versions = if is_own { visit.space.history(&visit.id)? } else { Vec::new() };
    let is_file = memory.kind == Kind::File;
    let content = html! {
        (widgets::alerts(refusal.map(|error| error.to_string()).as_slice()))
        article.card.memory {
            @if let Some(title) = memory.title.as_ref().or(memory.path.as_ref()) { h1 { (widgets::stored(title)) } }
            p.lead.code[is_file] { (widgets::stored(&memory.text)) }
            (widgets::labels(&memory))
            @for warning in &memory.warnings { p.alert { (warning) } }
            dl { @for (name, value) in details(&memory) { dt { (name) } dd { (widgets::stored(&value)) } } }
            @if is_own { (actions(visit, &memory)) }
        }
        @if is_own && !is_file { (editor(visit, &memory)) }
        @if versions.len() > 1 { (history(visit, &versions)) }
    };
    layout::frame(visit, if is_file { "Files" } else { "Memories" }, content)
}

fn details(memory: &Memory) -> Vec<(&str, String)> {
    let time = |at: jiff::Timestamp| at.strftime("%-d %b %Y, %H:%M UTC").to_string();
    let exact = memory.fields.iter().map(|(name, value)| match value {
        Value::String(text) => (name.as_str(), text.clone()),
        other => (name.as_str(), other.to_string()),
    });
    let approval = if memory.approved { ", approved by a person" } else { "" };
    let rows = [
        ("Why", memory.why.clone()),
        ("Applies", memory.applies.clone()),
        ("Key", memory.key.clone()),
        ("Speaker", memory.speaker.clone()),
        ("Origin", memory.origin.as_ref().map(|origin| origin.uri.clone())),
        ("Holds until", memory.expiry_day().map(|day| day.to_string())),
        ("Archived", memory.archived_because.clone()),
        ("Written by", Some(format!("{}{approval}", memory.writer))),
        ("Stored", Some(time(memory.created))),
        ("Last used", Some(memory.last_used.map_or("never".into(), time))),
        ("Id", Some(memory.id.to_string())),
    ];
    let rows = rows.into_iter().filter_map(|(name, value)| Some((name, value?)));
    let dates = memory.dates.iter().map(|date| ("Date", date.to_string()));
    dates.chain(exact).chain(rows).collect()
}

fn actions(visit: &Visit, memory: &Memory) -> Markup {
    let buttons = html! {
        .row {
            @match memory.status {
                Status::Archived => button.primary name="do" value="restore" { "Restore" },
                Status::Pending => a.button href="/review" { "Decide in Review" },
                _ => {
                    @if memory.warnings.iter().any(|warning| warning.other.is_some()) {
                        button name="do" value="restore" { "It still holds" }
                    }
                    @if memory.pinned {
                        button name="do" value="unpin" { "Unpin" }
                    } @else if memory.kind != Kind::File {
                        button name="do" value="pin" { "Pin" }
                    }
                    button name="do" value="forget" { "Forget" }
                }
            }
            button.danger type="button" popovertarget="erase" { "Erase…" }
        }
        #erase.card.stack popover {
            h2 { "Erase this for good?" }
            p { "It is destroyed with its history, its part in summaries and its copies in backups. To keep a way back, forget it instead." }
            .row {
                button type="button" popovertarget="erase" autofocus { "Keep it" }
                button.danger name="do" value="erase" { "Erase for good" }
            }
        }
    };
    widgets::form(visit, &format!("/memories/{}", memory.id), buttons)
}

fn editor(visit: &Visit, memory: &Memory) -> Markup {
    // After a refusal the form shows what was typed, so that nothing is lost.
    let again = visit.fields.text("do") == "save";
    let value = |name, stored: Option<&str>| {
        if again { visit.fields.text(name) } else { stored.unwrap_or_default() }.to_owned()
    };
    let kinds =
        Kind::ALL.iter().filter(|kind| widgets::KINDS.contains(kind) || **kind == memory.kind);
    let fields = html! {
        .card.stack {
            input type="hidden" name="version" value=(memory.version);
            // A browser drops a text area's first line end, so one is there to be dropped.
            label { "Text" textarea name="text" rows="4" required { "\n" (value("text", Some(&memory.text))) } }
            label { "Why" textarea name="why" rows="1" { (value("why", memory.why.as_deref())) } }
            label { "Applies" textarea name="applies" rows="1" { (value("applies", memory.applies.as_deref())) } }
            .row {
                label { "Title" input name="title" value=(value("title", memory.title.as_deref())); }
                label { "Key" input name="key" value=(value("key", memory.key.as_deref())); }
                label { "Tags" input name="tags" value=(value("tags", Some(&memory.tags.join(", ")))); }
            }
            .row {
                (widgets::select("kind", None, kinds, &value("kind", Some(memory.kind.as_str()))))
                button.primary name="do" value="save" { "Save" }
            }
        }
    };
    html! {
        details.add open[again] {
            summary { "Edit" }
            (widgets::form(visit, &format!("/memories/{}", memory.id), fields))
        }
    }
}

fn history(visit: &Visit, versions: &[Memory]) -> Markup {
    html! {
        h2 { "History" }
        ol.list {
            @for (place, version) in versions.iter().enumerate().rev() {
                @let before = &versions[place.saturating_sub(1)];
                li {
                    p.labels {
                        span.tag { "version " (version.version) }
                        span { "by " (version.writer) }
                        time datetime=(version.updated) { (version.updated.strftime("%-d %b %Y, %H:%M UTC")) }
                    }
                    p { (widgets::diff(&wording(before), &wording(version))) }
                    @if place + 1 < versions.len() {
                        (widgets::form(visit, &format!("/memories/{}", version.id), html! {
                            input type="hidden" name="version" value=(version.version);
                            button.link name="do" value="restore" { "Go back to this version" }
                        }))
                    }
                }
            }
        }
    }
}

/// Everything that an edit can change, as one text to compare.
fn wording(memory: &Memory) -> String {
    let parts = [
        ("Why", memory.why.clone()),
        ("Applies", memory.applies.clone()),
        ("Title", memory.title.clone()),
        ("Key", memory.key.clone()),
        ("Path", memory.path.clone()),
        ("Tags", Some(memory.tags.join(", ")).filter(|tags| !tags.is_empty())),
        ("Kind", (memory.kind != Kind::Fact).then(|| memory.kind.to_string())),
        ("Pinned", memory.pinned.then(|| "yes".into())),
    ];
    let parts = parts.into_iter().filter_map(|(name, value)| Some(format!("\n{name}: {}", value?)));
    memory.text.clone() + &parts.collect::<String>()
}
