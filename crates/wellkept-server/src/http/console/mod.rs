//! The web console: pages rendered on the server, forms that post, and nothing from the network.
//!
//! Templates escape whatever they are given, and the content security policy allows no inline
//! script or style, so stored text stays text. Every job can be done without the one small script.

mod cookies;
mod dates;
mod fields;
mod layout;
mod notice;
mod pages;
mod rows;
mod secrets;
mod session;
mod sign_in;
mod sign_on;
mod visit;
mod widgets;

use std::sync::Arc;

use axum::{
    Router,
    extract::{Request, State},
    http::{HeaderMap, HeaderValue, Method, StatusCode, Uri, header, request::Parts},
    middleware,
    response::{Html, IntoResponse, Redirect, Response},
    routing::{MethodRouter, get, post},
};
use maud::Markup;
use wellkept::{ErrorCode, Result};

pub(super) use self::sign_in::Invitation;
use self::{
    fields::Fields,
    notice::Notice,
    pages::{
        actions, add, admin, briefing, editor, erase, files, health, memories, memory, overview,
        policy, review, task, tasks,
    },
    session::Session,
    visit::{Reply, Visit},
};
use super::{App, Refusal, streams};
use crate::api::{ExportFormat, ExportOptions, Load};

const CONTENT_SECURITY_POLICY: &str = "default-src 'none'; style-src 'self'; script-src 'self'; \
    img-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'";

pub(super) fn router() -> Router<Arc<App>> {
    Router::new()
        .route("/", view(overview::show))
        .route("/memories", view(memories::show).merge(act(add::save)))
        .route("/memories/{id}", view(memory::show).merge(act(editor::save)))
        .route("/act", act(actions::apply))
        .route("/go-back", act(actions::go_back))
        .route("/undo", act(actions::undo))
        .route("/erase", view(erase::ask).merge(act(erase::confirm)))
        .route("/review", view(review::show))
        .route("/review/{id}", act(review::decide))
        .route("/briefing", view(briefing::show))
        .route("/files", view(files::show))
        .route("/tasks", view(tasks::show))
        .route("/tasks/{id}", view(task::show).merge(act(task::change)))
        .route("/health", view(health::show))
        .route("/policy", view(policy::show))
        .route("/export", get(export))
        .route(session::ENTER_PATH, act(admin::spaces::enter))
        .route("/admin/spaces", view(admin::spaces::show))
        .route("/admin/tokens", view(admin::tokens::show).merge(act(admin::tokens::create)))
        .route("/admin/tokens/{id}", act(admin::tokens::revoke))
        .route("/admin/audit", view(admin::audit::show))
        .route("/admin/policy", view(admin::policy::show).merge(act(admin::policy::save)))
        // A link checker's HEAD must not use the invitation up.
        .route("/sign-in", get(sign_in::accept_invitation).head(async || ()).post(sign_in::paste))
        .route("/sign-on", get(sign_on::begin))
        .route(sign_on::RETURN_PATH, get(sign_on::finish))
        .route("/sign-out", post(sign_in::sign_out))
        .route("/console.css", asset("text/css", include_str!("assets/console.css")))
        .route("/console.js", asset("text/javascript", include_str!("assets/console.js")))
        .route("/icon.svg", asset("image/svg+xml", include_str!("assets/icon.svg")))
        .layer(middleware::map_response(async |response| guarded(response)))
}

/// Answers a request that no route takes: a browser with a page, and a program with `refusal`.
pub(super) fn stray(app: &App, request: &HeaderMap, refusal: Refusal) -> Response {
    let accepted = request.get(header::ACCEPT).and_then(|accepted| accepted.to_str().ok());
    if app.embedded || !accepted.is_some_and(|accepted| accepted.contains("text/html")) {
        return refusal.into_response();
    }
    let page = layout::failure("There is no such page", "Check the address for a slip.");
    guarded(html(refusal.status, page))
}

type Handler = fn(&Visit) -> Result<Reply>;

fn view(handler: Handler) -> MethodRouter<Arc<App>> {
    get(move |State(app), request| answer(app, handler, request))
}

fn act(handler: Handler) -> MethodRouter<Arc<App>> {
    post(move |State(app), request| answer(app, handler, request))
}

fn asset(kind: &'static str, content: &'static str) -> MethodRouter<Arc<App>> {
    get(async move || ([(header::CONTENT_TYPE, format!("{kind}; charset=utf-8"))], content))
}

async fn answer(app: Arc<App>, handler: Handler, request: Request) -> Response {
    let (mut parts, body) = request.into_parts();
    let serve = async {
        let session = Session::of(&parts.headers)?;
        let visitor = session.admit(&app).await?;
        let place = app.enter(&visitor, &parts)?;
        let (form, load) = match parts.method {
            Method::POST => (Some(app.read_body(body).await?), Load::Write),
            _ => (None, Load::Read),
        };
        let visit =
            Visit::new(&app, &session, visitor.space()?, &mut parts, form.as_deref()).await?;
        let shows_notice = visit.notice.is_some();
        let reply = app.workers.run(place, load, move || visit.handle(handler)).await?;
        Ok(respond(&app, &parts.headers, &session, reply, shows_notice))
    };
    let served = serve.await;
    served.unwrap_or_else(|refusal| failure(&app, refusal, &page_behind(&parts)))
}

fn respond(
    app: &App,
    request: &HeaderMap,
    session: &Session,
    reply: Reply,
    shows_notice: bool,
) -> Response {
    let with_cookie = |cookie, response| ([(header::SET_COOKIE, cookie)], response).into_response();
    let go = |address: &str| Redirect::to(address).into_response();
    match reply {
        Reply::Page(page) if shows_notice => {
            with_cookie(Notice::clearing(app, request), html(StatusCode::OK, page))
        }
        Reply::Page(page) => html(StatusCode::OK, page),
        Reply::Refused(page) => html(StatusCode::UNPROCESSABLE_ENTITY, page),
        Reply::Go(address) => go(&address),
        Reply::Done(notice, address) => {
            with_cookie(notice.cookie(app, request, session), go(&address))
        }
        Reply::Enter(space) => with_cookie(space.cookie(app, request), go("/")),
    }
}

async fn export(State(app): State<Arc<App>>, request: Request) -> Response {
    let (parts, _) = request.into_parts();
    let (format, disposition) = match Fields::of_query(&parts.uri).text("format") {
        "markdown" => (ExportFormat::Markdown, "attachment; filename=wellkept.md"),
        _ => (ExportFormat::Jsonl, "attachment; filename=wellkept.jsonl"),
    };
    let download = async {
        let visitor = Session::of(&parts.headers)?.admit(&app).await?;
        let file =
            streams::download(&app, visitor, &parts, ExportOptions { format, only_project: None })
                .await?;
        Ok(([(header::CONTENT_DISPOSITION, disposition)], file).into_response())
    };
    download.await.unwrap_or_else(|refusal| failure(&app, refusal, "/policy"))
}

/// The page that was asked for, or the one whose form was sent.
fn page_behind(request: &Parts) -> String {
    let referrer = || Uri::try_from(request.headers.get(header::REFERER)?.as_bytes()).ok();
    let page = if request.method == Method::POST { referrer() } else { Some(request.uri.clone()) };
    let address = page.as_ref().and_then(Uri::path_and_query).map_or("", |page| page.as_str());
    fields::local_address(address).to_owned()
}

/// Whoever has to sign in goes `back` afterwards.
fn failure(app: &App, Refusal { status, error }: Refusal, back: &str) -> Response {
    let reason = notice::sentence(&error);
    let page = match error.code() {
        ErrorCode::Unauthenticated => layout::sign_in(&reason, sign_on::client(app).is_ok(), back),
        ErrorCode::NotFound => layout::failure("That is not here", &reason),
        _ => layout::failure("That did not work", &reason),
    };
    html(status, page)
}

fn html(status: StatusCode, page: Markup) -> Response {
    (status, Html(page.into_string())).into_response()
}

fn guarded(mut response: Response) -> Response {
    response.headers_mut().extend([
        (header::CONTENT_SECURITY_POLICY, HeaderValue::from_static(CONTENT_SECURITY_POLICY)),
        (header::REFERRER_POLICY, HeaderValue::from_static("same-origin")),
    ]);
    response
}
