//! The briefing, exactly as an agent gets it.

use maud::html;
use wellkept::{BriefingRequest, Result, Role};

use crate::http::console::{Reply, Visit, layout, widgets};

pub fn show(visit: &Visit) -> Result<Reply> {
    let mut request = BriefingRequest::default();
    request.prompt = visit.fields.given("prompt").map(Into::into);
    request.as_of = visit.fields.parsed("as_of")?;
    // A reader sees what an agent sees, and its looking does not count as use.
    let briefing =
        visit.in_project(&visit.space, "project")?.limited_to(Role::Reader).briefing(&request)?;
    let budget = visit.space.settings().briefing.budget;
    let content = html! {
        (widgets::heading("Briefing", "What an agent is given without asking, word for word."))
        form.filters action="/briefing" {
            input type="search" name="prompt" value=(visit.fields.text("prompt")) aria-label="Prompt"
                placeholder="Try a prompt, to see what it would add" data-key="/";
            (widgets::project_select(visit, &[("", "No project")])?)
            (widgets::as_of_input(visit))
            button.primary { "Show" }
        }
        (widgets::alerts(&briefing.warnings))
        @if briefing.text.is_empty() {
            (widgets::empty("Nothing to brief", html! { "Rules, your profile, open tasks and the titles of facts will appear here." }))
        } @else {
            .budget {
                (widgets::bar(briefing.tokens as f64, budget as f64))
                span.quiet {
                    (briefing.tokens) " of " (budget) " tokens"
                    @if briefing.omitted > 0 { ", " (briefing.omitted) " left out" }
                }
            }
            pre.card.code.stored { (briefing.text) }
        }
    };
    layout::page(visit, "Briefing", content)
}
