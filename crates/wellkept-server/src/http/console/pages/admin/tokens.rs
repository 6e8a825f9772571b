//! The tenant's tokens: making them and revoking them.

use maud::{Markup, html};
use parking_lot::Mutex;
use wellkept::{Error, ErrorCode, IssuedToken, NewToken, Result, Role, SpaceId, Token};

use crate::http::console::{Notice, Reply, Visit, dates, layout, notice, widgets};

pub fn show(visit: &Visit) -> Result<Reply> {
    page(visit, None).map(Reply::Page)
}

/// The secret is in this answer and nowhere else, so there is no redirection.
pub fn create(visit: &Visit) -> Result<Reply> {
    let issued = issue(visit);
    let page = page(visit, Some(&issued))?;
    Ok(if issued.is_ok() { Reply::Page(page) } else { Reply::Refused(page) })
}

fn issue(visit: &Visit) -> Result<IssuedToken> {
    let (fields, tenant) = (&visit.fields, visit.space.id().tenant());
    let user = fields.given("user").map(str::trim);
    let space = user.map_or_else(|| SpaceId::shared(tenant), |user| SpaceId::new(tenant, user))?;
    let mut new = NewToken::new(space, fields.parsed("role")?.unwrap_or(Role::Agent));
    (new.any_user, new.curator) =
        (fields.given("any_user").is_some(), fields.given("curator").is_some());
    (new.label, new.expires) = (fields.given("label").map(Into::into), fields.parsed("expires")?);
    let writes = matches!(new.role, Role::Agent | Role::Person);
    if user.is_none() && writes && !new.any_user && !new.curator {
        return Err(Error::invalid(
            "name its user; without one, it could only read the shared space",
        ));
    }

    // A second click or a reload finds its token among those that are newer than its page.
    static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
    let _turn = ONE_AT_A_TIME.lock();
    let known = fields.parsed("known")?.unwrap_or_default();
    let is_same = |token: &Token| {
        (token.user.as_deref(), token.role, &token.label) == (user, new.role, &new.label)
    };
    if visit.space.tokens()?.iter().skip(known).any(is_same) {
        let message = "this form has made its token already, and a secret is shown only once; if you \
            missed it, revoke that token and make another";
        return Err(Error::new(ErrorCode::Conflict, message));
    }
    visit.space.create_token(&new)
}

pub fn revoke(visit: &Visit) -> Result<Reply> {
    let token = visit.space.revoke_token(&visit.id)?;
    Ok(visit
        .done(Notice::new(format!("Token {} is revoked, and its sessions have ended.", token.id))))
}

fn page(visit: &Visit, issued: Option<&Result<IssuedToken>>) -> Result<Markup> {
    let mut tokens = visit.space.tokens()?;
    tokens.reverse();
    let shown = &tokens[widgets::page_of(visit, tokens.len())];
    let content = html! {
        (widgets::heading("Tokens", "What agents, applications and people sign in with."))
        @if let Some(Ok(issued)) = issued {
            .card.stack role="status" {
                p { "Copy the new token now. It is not shown again." }
                input.code readonly autofocus aria-label="The new token" value=(issued.secret);
            }
        }
        (form(visit, tokens.len(), issued.and_then(|issued| issued.as_ref().err())))
        h2.total { (notice::counted(tokens.len(), "token", "tokens")) }
        @if !shown.is_empty() {
            ul.list { @for (place, token) in shown.iter().enumerate() { (row(visit, token, place, shown.len())) } }
        }
        (widgets::pager(visit, tokens.len(), ["Newer", "Older"]))
    };
    layout::frame(visit, "Tokens", content)
}

fn form(visit: &Visit, known: usize, refusal: Option<&Error>) -> Markup {
    let typed = |name| if refusal.is_some() { visit.fields.text(name) } else { "" };
    let role = Some(typed("role")).filter(|role| !role.is_empty()).unwrap_or(Role::Agent.as_str());
    let fields = html! {
        .card.stack {
            (widgets::alerts(refusal.map(notice::sentence).as_slice()))
            (widgets::hidden("known", known))
            .row {
                label { "Label" input name="label" value=(typed("label")) placeholder="Who has it"; }
                label { "User" input name="user" value=(typed("user")) placeholder="Whose memory it opens"; }
                (widgets::select(("Role", "role"), &[], Role::ALL, role))
                label { "Works until" input type="date" name="expires" value=(typed("expires")); }
            }
            label.tick {
                input type="checkbox" name="any_user" checked[!typed("any_user").is_empty()];
                "For an application, which names any user with each request"
            }
            label.tick {
                input type="checkbox" name="curator" checked[!typed("curator").is_empty()];
                "For a person who may also write the shared space"
            }
            .row { button.primary { "Make the token" } }
        }
    };
    html! {
        details.add open[refusal.is_some()] {
            summary { "New token" }
            (widgets::form(visit, "/admin/tokens", fields))
        }
    }
}

fn row(visit: &Visit, token: &Token, place: usize, count: usize) -> Markup {
    let has_expired = token.expires.is_some_and(|end| end <= visit.now.timestamp());
    let is_own = token.id.as_str() == visit.space.actor();
    html! {
        li.item tabindex="-1" autofocus[visit.row_to_focus(count) == Some(place)] {
            p { strong { (widgets::stored(token.label.as_deref().unwrap_or("No label"))) } " " code { (token.id) } }
            p.labels {
                span.tag { (token.role) }
                @if token.curator { span.tag { "curator" } }
                @if is_own { span.tag.rule { "you signed in with it" } }
                @if token.revoked.is_some() { span.tag.caution { "revoked" } }
                @else if has_expired { span.tag.caution { "expired" } }
                span {
                    @match &token.user {
                        _ if token.any_user => "for any user",
                        Some(user) => { "for " (widgets::stored(user)) },
                        None => "for the shared space",
                    }
                }
                span { "made " (dates::time(visit, token.created)) }
                @if let Some(end) = token.expires { span { "until " (dates::time(visit, end)) } }
                span { @if let Some(used) = token.last_used { "last used " (dates::time(visit, used)) } @else { "never used" } }
            }
            @if token.revoked.is_none() && !has_expired {
                details {
                    summary { "Revoke…" }
                    (widgets::form(visit, &format!("/admin/tokens/{}", token.id), html! {
                        (widgets::hidden("at", place))
                        button.small.danger { "Revoke for good" @if is_own { ", and sign out" } }
                    }))
                }
            }
        }
    }
}
