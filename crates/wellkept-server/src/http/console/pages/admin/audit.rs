//! The audit trail: who reached what in the tenant, and who changed what in the open space.

use maud::{Markup, html};
use wellkept::{AccessFilter, AuditFilter, Result};

use crate::http::console::{Reply, Visit, dates, layout, notice, widgets};

pub fn show(visit: &Visit) -> Result<Reply> {
    let of_changes = visit.fields.text("of") == "changes";
    let (entries, next) = if of_changes { changes(visit)? } else { accesses(visit)? };
    let trails = [("", "Access to the tenant"), ("changes", "Changes in this space")];
    let content = html! {
        (widgets::heading("Audit trail", "Who did what, and when. It holds names and ids, and never a memory's words."))
        form.filters action="/admin/audit" {
            (widgets::select(("Show", "of"), &trails, None::<&str>, visit.fields.text("of")))
            @if of_changes { label { "Memory id" input name="subject" value=(visit.fields.text("subject")); } } @else {
                label { "User" input name="user" value=(visit.fields.text("user")); }
                label { "Since" input type="date" name="since" value=(visit.fields.text("since")); }
            }
            button.primary { "Show" }
        }
        @if entries.is_empty() {
            (widgets::empty("No entries", html! { "Nothing on the trail passes these filters." }))
        } @else {
            ol.list { @for entry in entries { li { (entry) } } }
        }
        .row {
            @if visit.fields.given("after").is_some() { a.button href=(visit.here_with(&[("after", "")])) { "Newest" } }
            @if let Some(next) = next { a.button rel="next" href=(visit.here_with(&[("after", &next)])) { "Older" } }
        }
    };
    layout::page(visit, "Audit trail", content)
}

fn accesses(visit: &Visit) -> Result<(Vec<Markup>, Option<String>)> {
    let (fields, mut filter) = (&visit.fields, AccessFilter::default());
    (filter.user, filter.after) = (fields.parsed("user")?, fields.parsed("after")?);
    filter.since = fields.parsed("since")?;
    let page = visit.space.tenant_audit(&filter)?;
    let entries = page.entries.iter().map(|entry| {
        html! {
            p {
                strong { (notice::capitalised(&entry.action.as_str().replace('_', " "))) }
                @if let Some(user) = &entry.user { ": " (widgets::stored(user)) }
            }
            p.labels {
                (dates::time(visit, entry.at))
                span { "by " @if let Some(by) = &entry.by { (widgets::stored(by)) ", " } (entry.actor) }
                @if let Some(detail) = &entry.detail { (widgets::stored(detail)) }
                @if let Some(request) = &entry.request { span { "request " (request) } }
            }
        }
    });
    Ok((entries.collect(), page.next))
}

fn changes(visit: &Visit) -> Result<(Vec<Markup>, Option<String>)> {
    let mut filter = AuditFilter::default();
    (filter.id, filter.after) = (visit.fields.parsed("subject")?, visit.fields.parsed("after")?);
    let page = visit.space.audit(&filter)?;
    let entries = page.entries.iter().map(|entry| {
        html! {
            p { strong { (notice::capitalised(&entry.action)) } " " code { (entry.subject) } }
            p.labels { (dates::time(visit, entry.at)) span { "by " (entry.actor) } }
        }
    });
    Ok((entries.collect(), page.next))
}
