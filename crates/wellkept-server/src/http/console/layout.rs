//! What surrounds every page.

use maud::{DOCTYPE, Markup, html};
use wellkept::{Error, Result};

use super::{Reply, Visit, widgets};

const SECTIONS: [(&str, &str); 7] = [
    ("Memories", "/"),
    ("Review", "/review"),
    ("Briefing", "/briefing"),
    ("Files", "/files"),
    ("Tasks", "/tasks"),
    ("Health", "/health"),
    ("Policy", "/policy"),
];

/// What `?done=` may say. The address names a notice and never holds its words, so that a link
/// cannot put words into the console's mouth.
const NOTICES: [(&str, &str); 12] = [
    ("added", "Saved."),
    ("updated", "Saved. The earlier version is in its history."),
    ("unchanged", "That was already known."),
    ("kept", "The stored value was kept; the new one is in Review."),
    ("held", "It waits in Review, and no agent sees it until you approve it."),
    ("pinned", "Pinned. It is now in every briefing."),
    ("forgotten", "Moved to the archive. You can restore it at any time."),
    ("restored", "Restored."),
    ("erased", "Erased, with its history."),
    ("erasing", "Erased. Its last traces in the store's files go at the next chance."),
    ("approve", "Approved."),
    ("reject", "Rejected."),
];

/// A page of `section`, for someone who is signed in.
pub(super) fn page(visit: &Visit, section: &str, content: Markup) -> Result<Reply> {
    frame(visit, section, content).map(Reply::Page)
}

pub(super) fn frame(visit: &Visit, section: &str, content: Markup) -> Result<Markup> {
    let waiting = visit.space.awaiting_review()?;
    let id = visit.space.id();
    let notice = NOTICES.iter().find(|(name, _)| *name == visit.fields.text("done"));
    let body = html! {
        header.side {
            (brand())
            nav aria-label="Sections" {
                @for (name, address) in SECTIONS {
                    a href=(address) aria-current=[(name == section).then_some("page")] {
                        (name)
                        @if name == "Review" && waiting > 0 { " " span.count { (waiting) } }
                    }
                }
            }
            .account {
                span title="User and tenant" { (id.user().unwrap_or("shared")) " · " (id.tenant()) }
                (widgets::form(visit, "/sign-out", html! { button.link { "Sign out" } }))
            }
        }
        main {
            @if let Some((_, notice)) = notice { p.notice role="status" { (notice) } }
            (content)
        }
    };
    Ok(document(section, "app", body))
}

pub(super) fn sign_in(reason: &str, has_sign_on: bool) -> Markup {
    let body = html! {
        main.card {
            (brand())
            h1 { "Sign in" }
            p { (reason) }
            @if has_sign_on { p { a.button.primary href="/sign-on" { "Use single sign-on" } } }
            p.quiet {
                "Open the link that " code { "wellkept serve" } " printed, or paste a token from "
                code { "wellkept token create --role person" } "."
            }
            form.stack method="post" action="/sign-in" {
                label { "Token" input type="password" name="token" autocomplete="off" required; }
                button.primary { "Sign in" }
            }
        }
    };
    document("Sign in", "alone", body)
}

pub(super) fn failure(error: &Error) -> Markup {
    let body = html! {
        main.card {
            (brand())
            h1 { "That did not work" }
            p role="alert" { (error) }
            a href="/" { "Back to your memories" }
        }
    };
    document("Error", "alone", body)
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
