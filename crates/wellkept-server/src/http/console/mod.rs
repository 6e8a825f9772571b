//! The web console: pages rendered on the server, forms that post, and nothing from the network.
//!
//! Templates escape whatever they are given, and the content security policy allows no inline
//! script or style, so stored text stays text. Everything works without the one small script.

mod layout;
mod pages;
mod session;
mod sign_on;
mod widgets;

use std::{collections::HashMap, sync::Arc};

use axum::{
    Router,
    extract::{FromRequestParts, Path, Request, State},
    http::{HeaderValue, Method, StatusCode, header},
    middleware,
    response::{Html, IntoResponse, Redirect, Response},
    routing::{MethodRouter, get, post},
};
use maud::Markup;
use wellkept::{Error, ErrorCode, Result, Space};

pub(super) use self::session::Invitation;
use self::{
    pages::{briefing, files, health, memories, memory, policy, review, tasks},
    session::Session,
};
use super::{App, Refusal, streams};
use crate::api::{ExportFormat, ExportOptions, Load};

const CONTENT_SECURITY_POLICY: &str = "default-src 'none'; style-src 'self'; script-src 'self'; \
    img-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'";

/// Far more than any form has. Without a bound, tiny fields take many times a body's size.
const MOST_FIELDS: usize = 10_000;

pub(super) fn router() -> Router<Arc<App>> {
    Router::new()
        .route("/", view(memories::show))
        .route("/memories", act(memories::add))
        .route("/memories/{id}", view(memory::show).merge(act(memory::change)))
        .route("/review", view(review::show))
        .route("/review/{id}", act(review::decide))
        .route("/briefing", view(briefing::show))
        .route("/files", view(files::show))
        .route("/tasks", view(tasks::show))
        .route("/health", view(health::show))
        .route("/policy", view(policy::show))
        .route("/export", get(export))
        // A link checker's HEAD must not use the invitation up.
        .route("/sign-in", get(session::accept_invitation).head(async || ()).post(session::sign_in))
        .route("/sign-on", get(sign_on::begin))
        .route(sign_on::RETURN_PATH, get(sign_on::finish))
        .route("/sign-out", post(session::sign_out))
        .route("/console.css", asset("text/css", include_str!("assets/console.css")))
        .route("/console.js", asset("text/javascript", include_str!("assets/console.js")))
        .route("/icon.svg", asset("image/svg+xml", include_str!("assets/icon.svg")))
        .layer(middleware::map_response(async |mut response: Response| {
            response.headers_mut().extend([
                (
                    header::CONTENT_SECURITY_POLICY,
                    HeaderValue::from_static(CONTENT_SECURITY_POLICY),
                ),
                (header::REFERRER_POLICY, HeaderValue::from_static("same-origin")),
            ]);
            response
        }))
}

/// One request by a person who is signed in.
struct Visit {
    space: Space,
    /// Proves that a form came from one of our pages.
    csrf: String,
    /// The `{id}` in the path.
    id: String,
    fields: Fields,
}

/// The query of a `GET`, or the form of a `POST`.
struct Fields(HashMap<String, String>);

impl Fields {
    fn parse(encoded: &[u8]) -> Self {
        // Browsers send a text area's line ends as CRLF.
        let fields = form_urlencoded::parse(encoded)
            .take(MOST_FIELDS)
            .map(|(name, value)| (name.into_owned(), value.replace("\r\n", "\n")));
        Self(fields.collect())
    }

    fn text(&self, name: &str) -> &str {
        self.0.get(name).map_or("", String::as_str)
    }

    /// The field, unless it is absent or blank.
    fn given(&self, name: &str) -> Option<&str> {
        Some(self.text(name)).filter(|value| !value.trim().is_empty())
    }

    fn parsed<T: std::str::FromStr>(&self, name: &str) -> Result<Option<T>> {
        let invalid = |_| Error::invalid(format!("`{name}` has a value that is not understood"));
        self.given(name).map(str::parse).transpose().map_err(invalid)
    }
}

impl Visit {
    /// The space as the project in the `project` field sees it.
    fn in_chosen_project(&self) -> Result<Space> {
        self.fields
            .given("project")
            .map_or(Ok(self.space.clone()), |name| self.space.in_project(name))
    }
}

enum Reply {
    Page(Markup),
    /// A form, shown again with what was typed and why it was refused.
    Refused(Markup),
    /// Where to go after a change, so that reloading does not repeat it.
    Next(String),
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
    serve(&app, handler, request).await.unwrap_or_else(|refusal| failure(&app, refusal))
}

async fn serve(app: &App, handler: Handler, request: Request) -> Result<Response, Refusal> {
    let (mut parts, body) = request.into_parts();
    let session = Session::of(&parts.headers)?;
    let visitor = session.admit(app).await?;
    let place = app.enter(&visitor, &parts)?;
    let id = Path::from_request_parts(&mut parts, &()).await.map(|Path(id)| id).unwrap_or_default();
    let (fields, load) = if parts.method == Method::POST {
        (session.check_form(&app.read_body(body).await?)?, Load::Write)
    } else {
        (Fields::parse(parts.uri.query().unwrap_or_default().as_bytes()), Load::Read)
    };
    let work =
        move || handler(&Visit { space: visitor.space()?, csrf: session.csrf(), id, fields });
    Ok(match app.workers.run(place, load, work).await? {
        Reply::Page(page) => html(StatusCode::OK, page),
        Reply::Refused(page) => html(StatusCode::UNPROCESSABLE_ENTITY, page),
        Reply::Next(address) => Redirect::to(&address).into_response(),
    })
}

async fn export(State(app): State<Arc<App>>, request: Request) -> Response {
    let (parts, _) = request.into_parts();
    let fields = Fields::parse(parts.uri.query().unwrap_or_default().as_bytes());
    let (format, disposition) = match fields.text("format") {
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
    download.await.unwrap_or_else(|refusal| failure(&app, refusal))
}

fn failure(app: &App, refusal: Refusal) -> Response {
    let page = match refusal.error.code() {
        ErrorCode::Unauthenticated => {
            layout::sign_in(&refusal.error.to_string(), sign_on::client(app).is_ok())
        }
        _ => layout::failure(&refusal.error),
    };
    html(refusal.status, page)
}

fn html(status: StatusCode, page: Markup) -> Response {
    (status, Html(page.into_string())).into_response()
}
