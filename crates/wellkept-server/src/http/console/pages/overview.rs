//! The first page: what agents know of the user, and what changed.

use maud::{Markup, html};
use wellkept::{Kind, Memory, Overview, Result};

use crate::http::console::{Reply, Visit, dates, layout, rows, widgets};

pub fn show(visit: &Visit) -> Result<Reply> {
    let Overview { profile, rules, cut_short, recent } = visit.space.overview()?;
    let total = profile.len() + rules.len() + recent.len();
    let standing = |kind, title: &str, when_bare: &str, memories: &[Memory], first: usize| {
        html! {
            section.stack {
                h2 { (title) }
                @if memories.is_empty() { p.quiet { (when_bare) } } @else {
                    ul.list {
                        @for (place, memory) in (first..).zip(memories) { (row(visit, (place, total), memory, None)) }
                    }
                }
                @if cut_short.contains(&kind) {
                    a href={ "/memories?kind=" (kind) } { "These are the latest. See them all" }
                }
            }
        }
    };
    let content = html! {
        (widgets::heading("Overview", "What your agents know about you, and what changed."))
        @if total == 0 {
            (widgets::empty("Nothing is known yet", html! {
                "Connect an agent with " code { "wellkept connect claude-code" } ", or "
                a href="/memories" { "add a memory" } " yourself."
            }))
        } @else {
            .pair {
                (standing(Kind::Profile, "About you", "Nothing yet. What you tell an agent about yourself appears here.", &profile, 0))
                (standing(Kind::Rule, "Your rules", "None yet. Instructions that always hold appear here.", &rules, profile.len()))
            }
            @if !recent.is_empty() {
                section.stack {
                    h2 { "Lately learnt or changed" }
                    ul.list {
                        @for (place, (memory, before)) in (total - recent.len()..).zip(&recent) {
                            (row(visit, (place, total), memory, before.as_ref()))
                        }
                    }
                    a href="/memories" { "See all memories" }
                }
            }
        }
    };
    layout::page(visit, "Overview", content)
}

fn row(
    visit: &Visit,
    (place, total): (usize, usize),
    memory: &Memory,
    before: Option<&Memory>,
) -> Markup {
    let button = |action: &str, words: &str, key: &str| {
        html! {
            (widgets::hidden("at", place))
            button.small name="do" value=(action) data-key=(key)
                aria-label={ (words) ": " (memory.heading()) } { (words) }
        }
    };
    let act = |subject: &Memory, button| {
        widgets::form(visit, "/act", html! { (widgets::hidden("id", subject.id)) (button) })
    };
    let rival = memory.warnings.iter().find_map(|warning| warning.other);
    html! {
        li.item.entry tabindex="-1" autofocus[visit.row_to_focus(total) == Some(place)] {
            .content {
                (rows::link(visit, memory, &memory.text))
                @if let Some(before) = before {
                    p.quiet { "Was: " s { (rows::preview(&before.text)) } " (" (dates::validity(visit, before)) ")" }
                }
                @if let Some(rival) = rival {
                    p.quiet { "It disagrees with " a href=(rows::address(visit, rival)) { "another memory" } ", which agents are given first." }
                }
                (rows::labels(visit, memory))
            }
            @if visit.owns(memory) {
                .actions {
                    @if rival.is_some() { (act(memory, button("uphold", "It still holds", "h"))) }
                    @if let Some(before) = before {
                        (widgets::form(visit, "/go-back", html! {
                            (super::actions::go_back_fields(memory, before))
                            (button("", "Undo the change", "z"))
                        }))
                        @if before.id != memory.id && before.key.is_none() {
                            (act(before, button("restore", "Keep both", "b")))
                        }
                    } @else {
                        (act(memory, button("forget", "Forget", "f")))
                    }
                }
            }
        }
    }
}
