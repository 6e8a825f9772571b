//! Memories as people read them. Colour goes only to a terminal.

use console::style;
use jiff::{Timestamp, tz::TimeZone};
use serde_json::Value;
use wellkept::{Memory, Status, text};

/// Stored text, with nothing in it that a terminal would act on.
pub fn safe(text: &str) -> String {
    text::printable(text).into_owned()
}

/// The same, with no line ends.
pub fn one_line(text: &str) -> String {
    safe(text).replace('\n', " ")
}

/// Each count that is not zero with its words, such as "2 merged".
pub fn tally(counts: &[(usize, &str)]) -> Vec<String> {
    let counts = counts.iter().filter(|(count, _)| *count > 0);
    counts.map(|(count, what)| format!("{count} {what}")).collect()
}

/// `count` things, such as "1 memory" or "2 memories".
pub fn counted(count: usize, one: &str, many: &str) -> String {
    format!("{count} {}", if count == 1 { one } else { many })
}

/// An instant in the reader's zone, to the minute.
pub fn time(instant: Timestamp) -> String {
    instant.to_zoned_datetime(TimeZone::system()).strftime("%Y-%m-%d %H:%M").to_string()
}

/// The day of an instant in the reader's zone.
pub fn day(instant: Timestamp) -> String {
    instant.to_zoned_datetime(TimeZone::system()).date().to_string()
}

/// What was done to a memory, on one line.
pub fn done(verb: impl std::fmt::Display, memory: &Memory) -> String {
    format!("{} {}  {}", style(verb).green().bold(), style(memory.id).cyan(), heading(memory))
}

/// A row of a list.
pub fn row(memory: &Memory) -> String {
    let about = format!("{:<9} {}", memory.kind, memory.said().date());
    let mut marks: Vec<_> = memory.warnings.iter().map(|warning| warning.code.as_str()).collect();
    marks.extend(memory.pinned.then_some("pinned"));
    marks.extend(memory.expires.filter(|end| memory.valid_until == Some(*end)).map(|_| "expired"));
    let marks = if marks.is_empty() { String::new() } else { format!("  ({})", marks.join(", ")) };
    format!(
        "{}  {}  {}{}",
        style(memory.id).cyan(),
        style(about).dim(),
        heading(memory),
        style(marks).yellow()
    )
}

/// A few lines: `passage` for the text, the reason, and how far to trust it.
pub fn card(memory: &Memory, passage: &str) -> String {
    let source = if memory.team.is_some() { "team" } else { memory.source.as_str() };
    let mut about = vec![memory.kind.to_string(), source.to_owned()];
    about.push(memory.said().date().to_string());
    let place = if memory.team.is_some() { &memory.team } else { &memory.project };
    about.extend([&memory.speaker, &memory.path, place].into_iter().flatten().cloned());
    about.extend(memory.shared.then(|| "shared".to_owned()));
    about.extend(match memory.valid_until {
        Some(end) => Some(format!("ended {}", day(end))),
        None => (memory.status != Status::Active).then(|| memory.status.to_string()),
    });
    let about = style(safe(&about.join(" · "))).dim();

    let mut lines = vec![format!("{}  {about}", style(memory.id).cyan()), indent(&safe(passage))];
    let details = [
        ("why", memory.why.clone()),
        ("applies", memory.applies.clone()),
        ("dates", dates(memory)),
    ];
    for (name, value) in details {
        lines.extend(value.map(|value| detail(name, &value)));
    }
    for warning in &memory.warnings {
        lines.push(indent(&style(safe(&warning.to_string())).yellow().to_string()));
    }
    lines.join("\n")
}

/// A card with all that an agent would be shown, since approving vouches for that.
pub fn card_to_approve(memory: &Memory) -> String {
    let rest =
        [("title", memory.title.clone()), ("key", memory.key.clone()), ("fields", fields(memory))];
    let rest = rest.into_iter().filter_map(|(name, value)| Some(detail(name, &value?)));
    [card(memory, &memory.text)].into_iter().chain(rest).collect::<Vec<_>>().join("\n")
}

/// A named line of a card.
pub fn detail(name: &str, value: &str) -> String {
    indent(&format!("{} {}", style(format!("{name}:")).dim(), safe(value)))
}

pub fn fields(memory: &Memory) -> Option<String> {
    list(memory.fields.iter().map(|(name, value)| match value {
        Value::String(text) => format!("{name}={text}"),
        other => format!("{name}={other}"),
    }))
}

/// Everything about a memory.
pub fn whole(memory: &Memory) -> String {
    let status = match (&memory.archived_because, memory.hold) {
        (Some(because), _) => format!("{} ({because})", memory.status),
        (None, Some(hold)) => format!("{} ({hold})", memory.status),
        (None, None) => memory.status.to_string(),
    };
    let origin = memory.origin.as_ref().map(|origin| match &origin.revision {
        Some(revision) => format!("{} at {revision}", origin.uri),
        None => origin.uri.clone(),
    });
    let approval = if memory.approved { ", approved" } else { "" };
    let rows = [
        ("title", memory.title.clone()),
        ("why", memory.why.clone()),
        ("applies", memory.applies.clone()),
        ("dates", dates(memory)),
        ("fields", fields(memory)),
        ("id", Some(memory.id.to_string())),
        ("kind", Some(format!("{}{}", memory.kind, if memory.pinned { ", pinned" } else { "" }))),
        ("status", Some(status)),
        ("path", memory.path.clone()),
        ("team", memory.team.clone()),
        ("key", memory.key.clone()),
        ("project", memory.project.clone()),
        ("tags", list(memory.tags.iter().cloned())),
        ("source", Some(format!("{} (written by {}{approval})", memory.source, memory.writer))),
        ("origin", origin),
        ("anchors", list(memory.anchors.iter().map(|anchor| anchor.name.clone()))),
        ("condenses", list(memory.condenses.iter().map(ToString::to_string))),
        ("speaker", memory.speaker.clone()),
        ("thread", memory.thread.clone()),
        ("ref", memory.reference.clone()),
        ("replaces", memory.replaces.map(|id| id.to_string())),
        ("said", Some(time(memory.at))),
        ("expires", memory.expires.map(time)),
        ("version", Some(format!("{}, of {}", memory.version, time(memory.updated)))),
        ("last used", memory.last_used.map(time)),
        ("warnings", list(memory.warnings.iter().map(ToString::to_string))),
    ];
    let rows = rows.into_iter().filter_map(|(name, value)| Some((name, value?)));
    format!("{}\n\n{}", safe(memory.text.trim_end()), table(rows))
}

/// Names and values in two columns.
pub fn table<'a>(rows: impl IntoIterator<Item = (&'a str, String)>) -> String {
    let rows: Vec<_> = rows.into_iter().collect();
    let width = rows.iter().map(|(name, _)| name.len()).max().unwrap_or_default();
    let row = |(name, value): &(&str, String)| {
        let value = safe(value).replace('\n', &format!("\n{:width$}  ", ""));
        format!("{}  {value}", style(format!("{name:width$}")).dim())
    };
    rows.iter().map(row).collect::<Vec<_>>().join("\n")
}

pub fn indent(text: &str) -> String {
    format!("  {}", text.trim_end().replace('\n', "\n  "))
}

pub fn heading(memory: &Memory) -> String {
    one_line(&memory.heading())
}

fn dates(memory: &Memory) -> Option<String> {
    list(memory.dates.iter().map(ToString::to_string))
}

fn list(items: impl Iterator<Item = String>) -> Option<String> {
    Some(items.collect::<Vec<_>>().join(", ")).filter(|list| !list.is_empty())
}
