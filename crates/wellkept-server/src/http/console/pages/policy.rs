//! The memory policy, and the way to take everything out.

use maud::{PreEscaped, html};
use pulldown_cmark::{Event, Options, Parser};
use wellkept::Result;

use crate::http::console::{Reply, Visit, layout};

pub fn show(visit: &Visit) -> Result<Reply> {
    let policy = visit.space.policy();
    // The policy is the engine's own prose. Even so, nothing in it is let through as markup.
    let events = Parser::new_ext(&policy.text, Options::ENABLE_TABLES).map(|event| match event {
        Event::Html(markup) | Event::InlineHtml(markup) => Event::Text(markup),
        event => event,
    });
    let mut rendered = String::new();
    pulldown_cmark::html::push_html(&mut rendered, events);
    let content = html! {
        article.prose { (PreEscaped(rendered)) }
        section.card.stack {
            h2 { "Take it with you" }
            p.quiet { "JSON Lines holds everything and can be imported again. Markdown is for reading." }
            .row {
                a.button href="/export" download { "Export as JSON Lines" }
                a.button href="/export?format=markdown" download { "Export as Markdown" }
            }
        }
    };
    layout::page(visit, "Policy", content)
}
