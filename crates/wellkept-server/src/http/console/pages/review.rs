//! The review queue.

use maud::{Markup, html};
use wellkept::{Error, Memory, Result, ReviewItem};

use crate::http::console::{Reply, Visit, layout, widgets};

/// Deciding on these brings the next ones up.
const SHOWN: usize = 50;

pub fn show(visit: &Visit) -> Result<Reply> {
    let items = visit.space.review()?;
    let content = html! {
        (widgets::heading("Review", "What waits for your word. Neither answer destroys anything."))
        @if items.is_empty() {
            (widgets::empty("Nothing to review", html! {
                "Rules that an agent proposes, untrusted content, and memories that disagree or have gone stale will wait here."
            }))
        } @else {
            p.keys.quiet { kbd { "j" } kbd { "k" } " move " kbd { "a" } " approve " kbd { "r" } " reject" }
            @for item in items.iter().take(SHOWN) { (card(visit, item)) }
            @if items.len() > SHOWN { p.quiet { "And " (items.len() - SHOWN) " more." } }
        }
    };
    layout::page(visit, "Review", content)
}

pub fn decide(visit: &Visit) -> Result<Reply> {
    let answer = visit.fields.text("do");
    match answer {
        "approve" => visit.space.approve(&visit.id, visit.fields.parsed("version")?)?,
        "reject" => visit.space.reject(&visit.id)?,
        _ => return Err(Error::invalid("the form does not say what to do")),
    };
    Ok(Reply::Next(format!("/review?done={answer}")))
}

fn card(visit: &Visit, item: &ReviewItem) -> Markup {
    html! {
        section.card.stack.item tabindex="0" aria-label=(item.reason) {
            p { span.tag.caution { (item.reason) } " " (widgets::stored(&item.message)) }
            .pair {
                (side("This one", &item.memory))
                @if let Some(other) = &item.other { (side("The other", other)) }
            }
            @if let Some(proposal) = &item.proposal {
                p.quiet {
                    "The language model would " (if proposal.approve { "approve" } else { "reject" }) ": "
                    (widgets::stored(&proposal.because))
                }
            }
            (widgets::form(visit, &format!("/review/{}", item.id), html! {
                input type="hidden" name="version" value=(item.memory.version);
                .row {
                    button.primary name="do" value="approve" data-key="a" { "Approve" }
                    button name="do" value="reject" data-key="r" { "Reject" }
                }
            }))
        }
    }
}

/// All that an agent would be shown of a memory, since approving vouches for all of it.
fn side(caption: &str, memory: &Memory) -> Markup {
    let details = [
        ("Title", &memory.title),
        ("Key", &memory.key),
        ("Why", &memory.why),
        ("Applies", &memory.applies),
    ];
    html! {
        div {
            h2.caption { (caption) }
            a.text href={ "/memories/" (memory.id) } { (widgets::stored(&memory.text)) }
            @for (name, value) in details {
                @if let Some(value) = value { p.quiet { (name) ": " (widgets::stored(value)) } }
            }
            @for (name, value) in &memory.fields { p.quiet { (widgets::stored(&format!("{name}: {value}"))) } }
            (widgets::labels(memory))
        }
    }
}
