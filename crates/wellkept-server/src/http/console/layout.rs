//! What surrounds every page.

use maud::{DOCTYPE, Markup, html};
use wellkept::{Result, Role};

use super::{
    Notice, Reply, Visit, fields,
    session::{ENTER_PATH, OpenSpace},
    widgets,
};

const SECTIONS: [(&str, &str); 8] = [
    ("Overview", "/"),
    ("Memories", "/memories"),
    ("Review", "/review"),
    ("Briefing", "/briefing"),
    ("Files", "/files"),
    ("Tasks", "/tasks"),
    ("Health", "/health"),
    ("Policy", "/policy"),
];

const ADMIN_SECTIONS: [(&str, &str); 4] = [
    ("Spaces", "/admin/spaces"),
    ("Tokens", "/admin/tokens"),
    ("Audit trail", "/admin/audit"),
    ("Tenant policy", "/admin/policy"),
];

/// A page of `section`, for someone who is signed in.
pub(super) fn page(visit: &Visit, section: &str, content: Markup) -> Result<Reply> {
    frame(visit, section, content).map(Reply::Page)
}

pub(super) fn frame(visit: &Visit, section: &str, content: Markup) -> Result<Markup> {
    let (waiting, id) = (visit.space.awaiting_review()?, visit.space.id());
    let links = |sections: &[(&str, &str)]| {
        html! {
            @for (name, address) in sections {
                a href=(address) aria-current=[(*name == section).then_some("page")] {
                    (name)
                    @if *name == "Review" && waiting > 0 { " " span.count { (waiting) } }
                }
            }
        }
    };
    let body = html! {
        header.side {
            a.skip href="#content" { "Skip to the content" }
            (brand())
            nav aria-label="Sections" { (links(&SECTIONS)) }
            @if visit.space.role() == Role::Admin { nav aria-label="Admin" { (links(&ADMIN_SECTIONS)) } }
            .account {
                span title="User and tenant" {
                    @if visit.open == OpenSpace::Own { (widgets::stored(id.user().unwrap_or("shared"))) " · " }
                    (id.tenant())
                }
                (widgets::form(visit, "/sign-out", html! { button.link { "Sign out" } }))
            }
        }
        main #content tabindex="-1" {
            @if visit.open != OpenSpace::Own { (elsewhere(visit)) }
            @if let Some(notice) = &visit.notice { (announcement(visit, notice)) }
            (content)
        }
    };
    Ok(document(section, "app", body))
}

fn elsewhere(visit: &Visit) -> Markup {
    html! {
        .alert.line {
            p {
                @match visit.space.id().user() {
                    Some(user) => { "This is the space of " strong { (widgets::stored(user)) } ". Your visit is on the audit trail." },
                    None => "This is the shared space, which every user of the tenant reads.",
                }
            }
            (widgets::form(visit, ENTER_PATH, html! { button.link { "Back to your own" } }))
        }
    }
}

fn announcement(visit: &Visit, notice: &Notice) -> Markup {
    html! {
        .notice.line.warning[notice.is_warning] {
            p role=(if notice.is_warning { "alert" } else { "status" }) { (widgets::stored(&notice.text)) }
            @if let Some(key) = &notice.undo {
                (widgets::form(visit, "/undo", html! {
                    (widgets::hidden("at", visit.fields.text("at")))
                    button name="change" value=(key) data-key="u" { "Undo" }
                }))
            }
            button.link type="button" aria-label="Close the notice" data-close hidden { "✕" }
        }
    }
}

pub(super) fn sign_in(reason: &str, has_sign_on: bool, back: &str) -> Markup {
    let body = html! {
        main.card {
            (brand())
            h1 { "Sign in" }
            p { (reason) }
            @if has_sign_on {
                p { a.button.primary href=(fields::with_query("/sign-on", &[("back", back)])) { "Use single sign-on" } }
            }
            p.quiet {
                "Paste a token from " code { "wellkept token create --role person --user NAME" }
                ", or open the link that " code { "wellkept serve" } " prints as it starts, which works once."
            }
            form.stack method="post" action="/sign-in" {
                (widgets::hidden("back", back))
                label { "Token" input type="password" name="token" autocomplete="off" required; }
                button.primary { "Sign in" }
            }
        }
    };
    document("Sign in", "alone", body)
}

pub(super) fn failure(title: &str, reason: &str) -> Markup {
    let body = html! {
        main.card {
            (brand())
            h1 { (title) }
            p role="alert" { (widgets::stored(reason)) }
            a href="/" { "Back to the overview" }
        }
    };
    document(title, "alone", body)
}

fn brand() -> Markup {
    html! { a.brand href="/" { img src="/icon.svg" alt="" width="24" height="24"; "Wellkept" } }
}

fn document(title: &str, class: &str, body: Markup) -> Markup {
    html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (title) " · Wellkept" }
                link rel="icon" href="/icon.svg";
                link rel="stylesheet" href="/console.css";
                script src="/console.js" defer {}
            }
            body class=(class) { (body) }
        }
    }
}
