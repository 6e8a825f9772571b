//! The parts that several pages share.

use maud::{Markup, html};
use similar::{ChangeTag, TextDiff};
use wellkept::{Kind, Memory, Result, Status, text};

use super::Visit;

/// The kinds that a person writes.
pub(super) const KINDS: [Kind; 5] =
    [Kind::Fact, Kind::Rule, Kind::Profile, Kind::Procedure, Kind::Episode];

/// Comparing words takes time that grows faster than the text, so longer texts go by lines.
const WORD_DIFF_BYTES: usize = 8 << 10;

/// A form that changes something.
pub(super) fn form(visit: &Visit, action: &str, content: Markup) -> Markup {
    html! {
        form method="post" action=(action) {
            input type="hidden" name="csrf" value=(visit.csrf);
            (content)
        }
    }
}

pub(super) fn heading(title: &str, explanation: &str) -> Markup {
    html! { hgroup { h1 { (title) } p.quiet { (explanation) } } }
}

/// Says why a page is bare, and what would fill it.
pub(super) fn empty(title: &str, advice: Markup) -> Markup {
    html! { .empty { h2 { (title) } p { (advice) } } }
}

pub(super) fn alerts(messages: &[String]) -> Markup {
    html! { @for message in messages { p.alert role="alert" { (message) } } }
}

/// A drop-down list. `unset` names the choice of none, if there is one.
pub(super) fn select<T: ToString>(
    name: &str,
    unset: Option<&str>,
    values: impl IntoIterator<Item = T>,
    chosen: &str,
) -> Markup {
    html! {
        select name=(name) aria-label=(name) {
            @if let Some(unset) = unset { option value="" { (unset) } }
            @for value in values.into_iter().map(|value| value.to_string()) {
                option value=(value) selected[value == chosen] { (value) }
            }
        }
    }
}

pub(super) fn project_select(visit: &Visit, unset: &str) -> Result<Markup> {
    let names = visit.space.projects()?.into_iter().map(|project| project.name);
    Ok(select("project", Some(unset), names, visit.fields.text("project")))
}

/// A memory's kind, source and date, and whatever calls for care.
pub(super) fn labels(memory: &Memory) -> Markup {
    html! {
        p.labels {
            span class={ "tag " (memory.kind) } { (memory.kind) }
            @if memory.pinned { span.tag.rule { "pinned" } }
            @if memory.shared { span.tag { "shared" } }
            @if memory.status != Status::Active { span.tag.caution { (memory.status) } }
            @for warning in &memory.warnings {
                span.tag.caution title=(warning.message) { (warning.code) }
            }
            span { (memory.source) }
            time datetime=(memory.at) { (memory.said().strftime("%-d %b %Y")) }
            @for place in [&memory.project, &memory.path].into_iter().flatten() { span { (place) } }
            @for tag in &memory.tags { span { "#" (tag) } }
        }
    }
}

/// Stored text, with its line ends kept and anything invisible made visible.
pub(super) fn stored(content: &str) -> Markup {
    html! { span.stored dir="auto" { (text::printable(content)) } }
}

/// `new`, with what was removed from `old` struck out and what was added marked.
pub(super) fn diff(old: &str, new: &str) -> Markup {
    let (old, new) = (text::printable(old), text::printable(new));
    let mut config = TextDiff::configure();
    config.timeout(std::time::Duration::from_millis(200));
    let diff = if old.len().max(new.len()) <= WORD_DIFF_BYTES {
        config.diff_words(&*old, &*new)
    } else {
        config.diff_lines(&*old, &*new)
    };
    html! {
        span.stored dir="auto" {
            @for change in diff.iter_all_changes() {
                @match change.tag() {
                    ChangeTag::Delete => del { (change.value()) },
                    ChangeTag::Insert => ins { (change.value()) },
                    ChangeTag::Equal => (change.value()),
                }
            }
        }
    }
}

/// A bar that is `value` out of `most` long.
pub(super) fn bar(value: f64, most: f64) -> Markup {
    let percent = if most > 0.0 { (100.0 * value / most).clamp(0.0, 100.0) } else { 0.0 };
    html! {
        svg.bar aria-hidden="true" {
            rect.track width="100%" height="100%" rx="3" {}
            rect width={ (format!("{percent:.1}")) "%" } height="100%" rx="3" {}
        }
    }
}
