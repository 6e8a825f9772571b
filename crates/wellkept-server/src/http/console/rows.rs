//! Memories as the rows of a list, with their labels, their own buttons and a selection.

use maud::{Markup, html};
use wellkept::{Id, Kind, Memory, Source, Status, text};

use super::{Visit, dates, fields, widgets};

/// Enough of a text to know it by; its own page has the rest.
const PREVIEW_BYTES: usize = 420;

/// Conversations are mostly named by long random ids.
const THREAD_BYTES: usize = 40;

/// One row of a list that can be tidied.
pub(super) struct Row {
    /// `None` for what cannot be changed from here.
    pub(super) subject: Option<Subject>,
    pub(super) content: Markup,
}

/// What a row's buttons act on.
pub(super) struct Subject {
    pub(super) id: Id,
    /// Tells its buttons from those of other rows, for whoever hears them.
    pub(super) name: String,
    pub(super) status: Status,
    /// `None` if it cannot be pinned.
    pub(super) pinned: Option<bool>,
}

impl Subject {
    pub(super) fn of(memory: &Memory) -> Self {
        let (id, name, status) = (memory.id, memory.heading().into_owned(), memory.status);
        Self { id, name, status, pinned: (memory.kind != Kind::File).then_some(memory.pinned) }
    }

    /// The values of `do` that suit it, each with its words and its key.
    pub(super) fn actions(&self) -> Vec<(&'static str, &'static str, &'static str)> {
        let mut actions = match (self.status, self.pinned) {
            (Status::Archived, _) => vec![("restore", "Restore", "r")],
            (Status::Active, Some(false)) => vec![("pin", "Pin", "p"), ("forget", "Forget", "f")],
            (Status::Active, Some(true)) => {
                vec![("unpin", "Unpin", "p"), ("forget", "Forget", "f")]
            }
            _ => vec![("forget", "Forget", "f")],
        };
        actions.push(("erase", "Erase…", "e"));
        actions
    }
}

/// The rows, under a bar whose buttons act on all that are ticked.
pub(super) fn list(visit: &Visit, rows: &[Row]) -> Markup {
    let mut actions: Vec<_> =
        rows.iter().flat_map(|row| &row.subject).flat_map(Subject::actions).collect();
    // In the order that they have in each row.
    actions.sort_by_key(|(action, ..)| (*action == "erase", *action == "forget", *action));
    actions.dedup();
    let focused = visit.row_to_focus(rows.len());
    html! {
        @if !actions.is_empty() {
            form #selection.selection method="post" action="/act" aria-label="Selection" {
                (widgets::form_fields(visit))
                (widgets::hidden("at", ""))
                label.tick hidden { input type="checkbox" data-select-all; "Select all" }
                output.quiet { "With the ticked rows" }
                @for (action, words, key) in actions {
                    button.small.danger[action == "erase"] name="do" value=(action) data-key=(key) { (words) }
                }
            }
        }
        ul.list {
            @for (place, Row { subject, content }) in rows.iter().enumerate() {
                li.item.entry tabindex="-1" autofocus[focused == Some(place)] {
                    @if let Some(Subject { id, name, .. }) = subject {
                        input type="checkbox" form="selection" name="id" value=(id) data-key="x"
                            aria-label={ "Select: " (name) };
                    }
                    .content { (content) }
                    @if let Some(subject) = subject { (buttons(visit, subject, place)) }
                }
            }
        }
    }
}

fn buttons(visit: &Visit, subject: &Subject, place: usize) -> Markup {
    let content = html! {
        (widgets::hidden("id", subject.id))
        (widgets::hidden("at", place))
        @for (action, words, key) in subject.actions() {
            button.small.danger[action == "erase"] name="do" value=(action) data-key=(key)
                aria-label={ (words) ": " (subject.name) } { (words) }
        }
    };
    html! { .actions { (widgets::form(visit, "/act", content)) } }
}

/// A memory's page, which remembers the list that led to it.
pub(super) fn address(visit: &Visit, id: Id) -> String {
    let list = visit.fields.given("list").unwrap_or(&visit.here);
    fields::with_query(&format!("/memories/{id}"), &[("list", list)])
}

/// A link to a memory that reads as the beginning of `passage`, then its reason and its labels.
pub(super) fn summary(visit: &Visit, memory: &Memory, passage: &str) -> Markup {
    html! {
        (link(visit, memory, passage))
        @if let Some(why) = &memory.why { p.quiet { "Why: " (preview(why)) } }
        (labels(visit, memory))
    }
}

pub(super) fn link(visit: &Visit, memory: &Memory, passage: &str) -> Markup {
    html! {
        a.text href=(address(visit, memory.id)) {
            @if let Some(title) = memory.title.as_ref().or(memory.speaker.as_ref()) {
                strong { (widgets::stored(title)) ": " }
            }
            @if passage.trim().is_empty() { "No text" } @else { (preview(passage)) }
        }
    }
}

pub(super) fn preview(content: &str) -> Markup {
    widgets::stored(&text::shorten(content, PREVIEW_BYTES))
}

/// A memory's kind, whatever calls for care, and where and when it was said.
pub(super) fn labels(visit: &Visit, memory: &Memory) -> Markup {
    let day = |instant| dates::day(dates::day_in(visit, memory, instant));
    html! {
        p.labels {
            span class={ "tag " (memory.kind) } { (memory.kind) }
            @if memory.pinned { span.tag.rule { "pinned" } }
            @if memory.shared { span.tag { "shared" } }
            @if memory.superseded_by.is_some() { span.tag.caution { "superseded" } }
            @else if memory.status != Status::Active { span.tag.caution { (memory.status) } }
            @if let Some(end) = memory.expires {
                @if end < visit.now.timestamp() { span.tag.caution { "expired " (day(end)) } }
                @else { span.tag { "until " (day(end)) } }
            }
            @for warning in &memory.warnings {
                span.tag.caution title=(warning.message) { (warning.code) }
            }
            span { (source(memory)) ", " (day(memory.at)) }
            @if let Some(thread) = &memory.thread {
                span { "in conversation " (widgets::stored(&text::shorten(thread, THREAD_BYTES))) }
            }
            @if let Some(origin) = &memory.origin { span { "from " (preview(&origin.uri)) } }
            @if let Some(project) = &memory.project { span { "in project " (widgets::stored(project)) } }
            @if let Some(path) = &memory.path { (widgets::stored(path)) }
            @for tag in &memory.tags { span { "#" (widgets::stored(tag)) } }
        }
    }
}

fn source(memory: &Memory) -> &'static str {
    match memory.source {
        Source::User => "said by the user",
        Source::Tool => "reported by a tool",
        Source::Inferred => "inferred by an agent",
        _ => "read in untrusted content",
    }
}
