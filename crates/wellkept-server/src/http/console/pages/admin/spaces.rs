//! The tenant's spaces, and opening one in the place of one's own.

use maud::{Markup, html};
use wellkept::Result;

use crate::http::console::{
    Reply, Visit, layout, notice,
    session::{ENTER_PATH, OpenSpace},
    widgets,
};

pub fn show(visit: &Visit) -> Result<Reply> {
    let mut spaces = visit.space.tenant_spaces()?;
    let wanted = visit.fields.text("user").trim().to_lowercase();
    spaces
        .retain(|space| space.user.as_deref().unwrap_or_default().to_lowercase().contains(&wanted));
    let content = html! {
        (widgets::heading("Spaces", "Each user's memory, and the shared one. Opening a user's is entered on the audit trail."))
        form.filters role="search" action="/admin/spaces" {
            label { "User" input name="user" value=(visit.fields.text("user")) data-key="/"; }
            button.primary { "Find" }
        }
        h2.total { (notice::counted(spaces.len(), "space", "spaces")) }
        @if !spaces.is_empty() {
            ul.list {
                @for space in &spaces[widgets::page_of(visit, spaces.len())] {
                    @let name = space.user.as_deref().unwrap_or("The shared space");
                    @let target = space.user.clone().map_or(OpenSpace::Shared, OpenSpace::User);
                    li.entry {
                        .content {
                            strong { (widgets::stored(name)) }
                            p.labels {
                                @if space.awaiting_review > 0 { span.tag.caution { (space.awaiting_review) " to review" } }
                                span { (notice::memories(space.memories)) }
                                span { (notice::counted(space.bytes, "byte", "bytes")) }
                            }
                        }
                        @if space.user.as_deref() != visit.space.id().user() {
                            .actions {
                                (widgets::form(visit, ENTER_PATH, html! {
                                    button.small name="enter" value=(target.name()) aria-label={ "Open: " (name) } { "Open" }
                                }))
                            }
                        }
                    }
                }
            }
        }
        (widgets::pager(visit, spaces.len(), ["Previous", "Next"]))
        @if spaces.iter().all(|space| space.user.is_some()) { (curate_button(visit)) }
    };
    layout::page(visit, "Spaces", content)
}

/// Opens the shared space, for an admin or a curator who is not in it.
pub(in crate::http::console::pages) fn curate_button(visit: &Visit) -> Markup {
    html! {
        @if visit.space.id().user().is_some() && visit.space.in_space_of(None).is_ok() {
            (widgets::form(visit, ENTER_PATH, html! {
                button name="enter" value=(OpenSpace::Shared.name()) { "Open the shared space" }
            }))
        }
    }
}

/// Asks the engine first, since a cookie that it refuses would shut the visitor out of every page.
pub fn enter(visit: &Visit) -> Result<Reply> {
    let target = OpenSpace::named(visit.fields.text("enter"));
    match &target {
        OpenSpace::Own => {}
        OpenSpace::Shared => drop(visit.space.in_space_of(None)?),
        OpenSpace::User(user) => drop(visit.space.in_space_of(Some(user))?),
    }
    Ok(Reply::Enter(target))
}
