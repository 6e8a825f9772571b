//! The parts that several pages share.

use std::{fmt::Display, ops::Range};

use maud::{Markup, html};
use similar::{ChangeTag, TextDiff};
use wellkept::{Kind, Result, text};

use super::Visit;

/// The kinds that a person writes.
pub(super) const KINDS: [Kind; 5] =
    [Kind::Fact, Kind::Rule, Kind::Profile, Kind::Procedure, Kind::Episode];

/// Rows on one page of any list.
pub(super) const PAGE: usize = 50;

/// Comparing words takes time that grows faster than the text, so longer texts go by lines.
const WORD_DIFF_BYTES: usize = 8 << 10;

/// A form that changes something.
pub(super) fn form(visit: &Visit, action: &str, content: Markup) -> Markup {
    html! { form method="post" action=(action) { (form_fields(visit)) (content) } }
}

/// What every form that changes something carries.
pub(super) fn form_fields(visit: &Visit) -> Markup {
    html! {
        (hidden("csrf", &visit.csrf))
        (hidden("nonce", &visit.nonce))
        (hidden("space", visit.open.name()))
        (hidden("back", &visit.here))
    }
}

/// A folded form that is sent to this page, and whose draft the script keeps under `name` until it is saved.
pub(super) fn draft_form(
    visit: &Visit,
    (title, name): (&str, &str),
    refusal: Option<Markup>,
    content: Markup,
) -> Markup {
    let id = visit.space.id();
    let draft = format!("{}/{}/{name}", id.tenant(), id.user().unwrap_or_default());
    html! {
        details.add open[refusal.is_some()] {
            summary { (title) }
            form.card.stack method="post" action=(visit.here) data-draft=(draft) data-refused[refusal.is_some()] {
                (form_fields(visit))
                @if let Some(refusal) = refusal { .alert role="alert" tabindex="-1" autofocus { (refusal) } }
                (content)
                .row { button.primary { "Save" } a.button href=(visit.here) data-discard { "Discard" } }
            }
        }
    }
}

pub(super) fn hidden(name: &str, value: impl Display) -> Markup {
    html! { input type="hidden" name=(name) value=(value.to_string()); }
}

pub(super) fn text_area(label: &str, name: &str, rows: usize, value: &str) -> Markup {
    // A browser drops a text area's first line end, so one is there to be dropped.
    html! { label { (label) textarea name=(name) rows=(rows) { "\n" (value) } } }
}

pub(super) fn heading(title: &str, explanation: &str) -> Markup {
    html! { hgroup { h1 { (stored(title)) } p.quiet { (stored(explanation)) } } }
}

/// Says why a page is bare, and what would fill it.
pub(super) fn empty(title: &str, advice: Markup) -> Markup {
    html! { .empty { h2 { (title) } p { (advice) } } }
}

pub(super) fn alerts(messages: &[String]) -> Markup {
    html! { @for message in messages { p.alert role="alert" { (message) } } }
}

/// A drop-down list: the `special` values with their own words, and then `values` as they are.
pub(super) fn select<T: ToString>(
    (label, name): (&str, &str),
    special: &[(&str, &str)],
    values: impl IntoIterator<Item = T>,
    chosen: &str,
) -> Markup {
    html! {
        label {
            (label)
            select name=(name) {
                @for (value, words) in special { option value=(value) selected[*value == chosen] { (words) } }
                @for value in values.into_iter().map(|value| value.to_string()) {
                    option value=(value) selected[value == chosen] { (value) }
                }
            }
        }
    }
}

/// The choice of a project in a filter. The chosen one is offered even when it has been emptied.
pub(super) fn project_select(visit: &Visit, special: &[(&str, &str)]) -> Result<Markup> {
    let mut names: Vec<_> =
        visit.space.projects()?.into_iter().map(|project| project.name).collect();
    let chosen = visit.fields.given("project").map(str::to_owned);
    names.extend(chosen.filter(|chosen| !names.contains(chosen)));
    Ok(select(("Project", "project"), special, names, visit.fields.text("project")))
}

/// A field for a project's name, which suggests those that exist.
pub(super) fn project_input(visit: &Visit, name: &str, value: &str) -> Result<Markup> {
    Ok(html! {
        label { "Project" input name=(name) value=(value) list="projects" placeholder="None"; }
        datalist #projects { @for project in visit.space.projects()? { option value=(project.name) {} } }
    })
}

pub(super) fn as_of_input(visit: &Visit) -> Markup {
    html! { label { "As of" input type="date" name="as_of" value=(visit.fields.text("as_of")); } }
}

/// The rows of the page that was asked for, or of the last one if the list has become shorter.
pub(super) fn page_of(visit: &Visit, total: usize) -> Range<usize> {
    let asked = visit.fields.text("from").parse::<usize>().unwrap_or_default();
    let start = if asked < total { asked } else { total.saturating_sub(1) / PAGE * PAGE };
    start..total.min(start + PAGE)
}

/// Links to the pages on either side, if there are any.
pub(super) fn pager(visit: &Visit, total: usize, [before, after]: [&str; 2]) -> Markup {
    let Range { start, end } = page_of(visit, total);
    let from = |row: usize| visit.here_with(&[("from", &row.to_string())]);
    html! {
        @if end - start < total {
            .row.pager {
                @if start > 0 { a.button rel="prev" href=(from(start.saturating_sub(PAGE))) { (before) } }
                span.quiet { (start + 1) "–" (end) " of " (total) }
                @if end < total { a.button rel="next" href=(from(end)) { (after) } }
            }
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
