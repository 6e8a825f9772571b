//! Searching, browsing and adding.

use maud::{Markup, html};
use wellkept::{Draft, Error, Filter, Hit, Kind, Memory, Query, Recalled, Result, Status, text};

use crate::http::console::{Reply, Visit, layout, widgets};

const PAGE: usize = 50;
const HITS: usize = 20;

/// Enough of a text to know it by; its own page has the rest.
const PREVIEW_BYTES: usize = 420;

pub fn show(visit: &Visit) -> Result<Reply> {
    page(visit, None).map(Reply::Page)
}

pub fn add(visit: &Visit) -> Result<Reply> {
    let mut draft = Draft::new(visit.fields.text("text"));
    draft.kind = visit.fields.parsed("as")?;
    draft.why = visit.fields.given("why").map(Into::into);
    Ok(match visit.in_chosen_project()?.remember(draft) {
        Ok(saved) => Reply::Next(format!("/memories/{}?done={}", saved.memory.id, saved.outcome)),
        Err(error) => Reply::Refused(page(visit, Some(error))?),
    })
}

fn page(visit: &Visit, refusal: Option<Error>) -> Result<Markup> {
    let fields = &visit.fields;
    let kinds = Kind::ALL.iter().filter(|kind| **kind != Kind::File);
    let results = match fields.given("q") {
        Some(query) => search(visit, query)?,
        None => browse(visit)?,
    };
    let content = html! {
        (widgets::heading("Memories", "Everything that your agents have been told or have learnt."))
        form.filters role="search" action="/" {
            input type="search" name="q" value=(fields.text("q")) aria-label="Search"
                placeholder="Search by meaning or by words" data-key="/";
            (widgets::select("kind", Some("Any kind"), kinds, fields.text("kind")))
            (widgets::project_select(visit, "Any project")?)
            (widgets::select("status", Some("In use"), [Status::Archived], fields.text("status")))
            button.primary { "Search" }
        }
        details.add open[refusal.is_some()] {
            summary { "Add a memory" }
            (widgets::form(visit, "/memories", html! {
                .card.stack {
                    (widgets::alerts(refusal.map(|error| error.to_string()).as_slice()))
                    label { "What to remember" textarea name="text" rows="2" required { (fields.text("text")) } }
                    label { "Why" input name="why" value=(fields.text("why")); }
                    .row {
                        (widgets::select("as", None, widgets::KINDS, fields.text("as")))
                        (widgets::project_select(visit, "No project")?)
                        button.primary { "Save" }
                    }
                }
            }))
        }
        (results)
    };
    layout::frame(visit, "Memories", content)
}

fn browse(visit: &Visit) -> Result<Markup> {
    let fields = &visit.fields;
    let mut filter = Filter::default();
    filter.kind = fields.parsed("kind")?;
    filter.status = fields.parsed("status")?;
    filter.all_projects = fields.given("project").is_none();
    filter.after = fields.given("after").map(Into::into);
    filter.limit = Some(PAGE);
    let page = visit.in_chosen_project()?.list(&filter)?;

    let filters = ["kind", "project", "status"].map(|name| (name, fields.text(name)));
    let older = page.next.map(|next| {
        let mut query = form_urlencoded::Serializer::new(String::new());
        query.extend_pairs(filters).append_pair("after", &next).finish()
    });
    Ok(html! {
        @if !page.memories.is_empty() {
            ul.list { @for memory in &page.memories { li { (row(memory, &memory.text)) } } }
        } @else if filters.iter().any(|(_, value)| !value.is_empty()) {
            (widgets::empty("Nothing here", html! { "No memory passes these filters. " a href="/" { "Clear them." } }))
        } @else {
            (widgets::empty("No memories yet", html! {
                "Add one above, connect an agent with " code { "wellkept connect claude-code" }
                ", or bring old notes along with " code { "wellkept import" } "."
            }))
        }
        @if let Some(query) = older { p { a.button href={ "/?" (query) } { "Older" } } }
    })
}

fn search(visit: &Visit, text: &str) -> Result<Markup> {
    let mut query = Query::new(text);
    query.kind = visit.fields.parsed("kind")?;
    query.archived = visit.fields.given("status").is_some();
    query.limit = Some(HITS);
    query.explain = true;
    // A person looking through their memory is not a sign that an agent needs it.
    query.peek = true;
    query.all_projects = visit.fields.given("project").is_none();
    let Recalled { hits, warnings, archived_matches, .. } =
        visit.in_chosen_project()?.recall(&query)?;

    Ok(html! {
        (widgets::alerts(&warnings))
        @if hits.is_empty() {
            (widgets::empty("Nothing related", html! { "An agent that asked this would be told that nothing is stored." }))
        } @else {
            ul.list {
                @for hit in &hits {
                    li { (row(&hit.memory, hit.passage.as_ref().unwrap_or(&hit.memory.text))) (explanation(hit)) }
                }
            }
        }
        @if archived_matches > 0 { p.quiet { "The archive has matches too. Choose “archived” above to see them." } }
    })
}

fn row(memory: &Memory, passage: &str) -> Markup {
    html! {
        a.text href={ "/memories/" (memory.id) } {
            @if let Some(title) = memory.title.as_ref().or(memory.speaker.as_ref()) {
                strong { (widgets::stored(title)) ": " }
            }
            (widgets::stored(&text::shorten(passage, PREVIEW_BYTES)))
        }
        @if let Some(why) = &memory.why {
            p.quiet { "Why: " (widgets::stored(&text::shorten(why, PREVIEW_BYTES))) }
        }
        (widgets::labels(memory))
    }
}

fn explanation(hit: &Hit) -> Markup {
    let largest = hit.explain.iter().map(|part| part.points.abs()).fold(0.0, f64::max);
    html! {
        details.score {
            summary { "Score " (format!("{:.2}", hit.score)) }
            table.bars {
                @for part in &hit.explain {
                    tr.against[part.points < 0.0] {
                        th scope="row" { (part.signal) }
                        td { (widgets::bar(part.points.abs(), largest)) }
                        td { (format!("{:+.2}", part.points)) }
                    }
                }
            }
        }
    }
}
