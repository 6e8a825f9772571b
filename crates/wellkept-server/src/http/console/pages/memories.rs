//! Browsing, now or as of a date, and the filters that searching shares.

use maud::{Markup, html};
use wellkept::{Browse, Error, Kind, Result};

use super::{add, search};
use crate::http::console::{
    Reply, Visit, layout, notice,
    rows::{self, Row, Subject},
    widgets,
};

/// The value of the project filter that means none. No project has a blank name.
const NO_PROJECT: &str = " ";

pub fn show(visit: &Visit) -> Result<Reply> {
    page(visit, None).map(Reply::Page)
}

/// With `refusal`, the form that adds a memory is open and says why it was turned down.
pub(super) fn page(visit: &Visit, refusal: Option<&Error>) -> Result<Markup> {
    let (fields, filters) = (&visit.fields, filters(visit)?);
    let kinds = Kind::ALL.iter().filter(|kind| **kind != Kind::File);
    let shelves = [("", "In use"), ("archived", "Archived"), ("shared", "Shared")];
    let results = match fields.given("q") {
        Some(query) => search::results(visit, query, &filters)?,
        None => browse(visit, filters.clone())?,
    };
    let content = html! {
        (widgets::heading("Memories", "Everything that your agents have been told or have learnt."))
        form.filters role="search" action="/memories" {
            input type="search" name="q" value=(fields.text("q")) aria-label="Search"
                placeholder="Search by meaning or by words" data-key="/";
            (widgets::select(("Kind", "kind"), &[("", "Any kind")], kinds, fields.text("kind")))
            (widgets::project_select(visit, &[("", "Any project"), (NO_PROJECT, "No project")])?)
            (widgets::select(("Show", "show"), &shelves, None::<&str>, fields.text("show")))
            (widgets::as_of_input(visit))
            button.primary { "Search" }
        }
        (add::form(visit, refusal)?)
        @if let Some(time) = filters.as_of {
            p.alert {
                "This is what was true on " (time) ", as it stood then. "
                a href=(visit.here_with(&[("as_of", ""), ("from", "")])) { "Back to today" }
            }
        }
        (results)
    };
    layout::frame(visit, "Memories", content)
}

fn filters(visit: &Visit) -> Result<Browse> {
    let fields = &visit.fields;
    let as_of = fields.parsed("as_of")?;
    let project = visit.in_project(&visit.space, "project")?.project().map(str::to_owned);
    Ok(Browse {
        kind: fields.parsed("kind")?,
        project: (project.is_some() || fields.text("project") == NO_PROJECT).then_some(project),
        archived: fields.text("show") == "archived" && as_of.is_none(),
        only_shared: fields.text("show") == "shared",
        as_of,
        offset: fields.text("from").parse().unwrap_or_default(),
        limit: widgets::PAGE,
    })
}

fn browse(visit: &Visit, mut request: Browse) -> Result<Markup> {
    let (total, mut memories) = visit.space.browse(&request)?;
    let start = widgets::page_of(visit, total).start;
    if std::mem::replace(&mut request.offset, start) != start {
        memories = visit.space.browse(&request)?.1;
    }
    let row = |memory| Row {
        subject: (request.as_of.is_none() && visit.owns(memory)).then(|| Subject::of(memory)),
        content: rows::summary(visit, memory, &memory.text),
    };
    let rows: Vec<_> = memories.iter().map(row).collect();
    let is_filtered =
        ["kind", "project", "show", "as_of"].iter().any(|name| !visit.fields.text(name).is_empty());
    Ok(html! {
        @if total > 0 {
            h2.total { (notice::memories(total)) }
            (rows::list(visit, &rows))
            (widgets::pager(visit, total, ["Newer", "Older"]))
        } @else if is_filtered {
            (widgets::empty("Nothing here", html! { "No memory passes these filters. " a href="/memories" { "Clear them." } }))
        } @else {
            (widgets::empty("No memories in use", html! {
                "Add one above, connect an agent with " code { "wellkept connect claude-code" }
                ", or bring old notes along with " code { "wellkept import" } "."
            }))
        }
        @if request.only_shared { (super::admin::spaces::curate_button(visit)) }
    })
}
