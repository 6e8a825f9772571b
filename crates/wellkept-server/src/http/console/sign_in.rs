//! Signing in and out. The browser is given a session's secret, and never what opened the session.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use axum::{
    body::Body,
    extract::{Request, State},
    http::{HeaderMap, header},
    response::{AppendHeaders, IntoResponse, Redirect, Response},
};
use parking_lot::Mutex;
use wellkept::{Credential, Result, SpaceId};

use super::{
    cookies, failure,
    fields::Fields,
    secrets::{digest, random_code},
    session::{self, OpenSpace, Session, signed_out},
};
use crate::http::{
    App, Refusal, input,
    visitor::{self, Visitor},
};

/// The link is printed, so it must not stay good in a log.
const INVITATION_LIFE: Duration = Duration::from_secs(60 * 60);

/// Anybody may send the forms that sign in and out, on every connection at once.
const ANONYMOUS_FORM_BYTES: usize = 16 << 10;

/// A link that signs the owner of a space in, once.
pub(in crate::http) struct Invitation {
    code: Mutex<Option<[u8; 32]>>,
    space: SpaceId,
    issued: Instant,
}

impl Invitation {
    /// A new invitation, and the path and query that accept it.
    pub(in crate::http) fn new(space: SpaceId) -> Result<(Self, String)> {
        let code = random_code::<20>()?;
        let invitation = Self { code: Some(digest(&code)).into(), space, issued: Instant::now() };
        Ok((invitation, format!("/sign-in?code={code}")))
    }

    fn accept(&self, code: &str) -> Option<SpaceId> {
        self.code.lock().take_if(|expected| *expected == digest(code))?;
        (self.issued.elapsed() < INVITATION_LIFE).then(|| self.space.clone())
    }
}

pub(super) async fn accept_invitation(State(app): State<Arc<App>>, request: Request) -> Response {
    let (parts, _) = request.into_parts();
    let fields = Fields::of_query(&parts.uri);
    let accept = async {
        let invitation = app.invitation.as_ref();
        match invitation.and_then(|invitation| invitation.accept(fields.text("code"))) {
            Some(space) => begin(&app, &parts.headers, Credential::Invitation(space), "/").await,
            // Whoever follows the link a second time is signed in already.
            None if fields.given("code").is_none() || is_signed_in(&app, &parts.headers).await => {
                Ok(Redirect::to("/").into_response())
            }
            None => Err(signed_out("That link has been used, or has expired.").into()),
        }
    };
    accept.await.unwrap_or_else(|refusal| failure(&app, refusal, "/"))
}

async fn is_signed_in(app: &App, request: &HeaderMap) -> bool {
    let Ok(session) = Session::of(request) else { return false };
    session.admit(app).await.is_ok()
}

/// There is no session yet to tie this form to; the check of `Origin` keeps other sites from it.
pub(super) async fn paste(State(app): State<Arc<App>>, request: Request) -> Response {
    let (parts, body) = request.into_parts();
    let form = match read_anonymous_form(&app, body).await {
        Ok(form) => form,
        Err(refusal) => return failure(&app, refusal, "/"),
    };
    let (token, back) = (form.text("token").trim().to_owned(), form.address("back"));
    let begun = with_token(&app, &parts.headers, token, back).await;
    begun.unwrap_or_else(|refusal| failure(&app, refusal, back))
}

/// Opens a session with one of Wellkept's tokens or the issuer's, and goes `back`.
pub(super) async fn with_token(
    app: &App,
    request: &HeaderMap,
    token: String,
    back: &str,
) -> Result<Response, Refusal> {
    let credential = visitor::credential_of(app, token);
    begin(app, request, app.run_anonymous(|_| credential()).await?, back).await
}

async fn begin(
    app: &App,
    request: &HeaderMap,
    credential: Credential,
    back: &str,
) -> Result<Response, Refusal> {
    let shown = credential.clone();
    let space = visitor::identify(app, None, || Ok(shown)).await?;
    session::require_person(&Visitor::within_rate(app, space)?)?;
    // The browser is about to lose its earlier session, which nobody could then sign out of.
    let earlier = Session::of(request).ok();
    let open = app.run_anonymous(move |engine| {
        earlier.map_or(Ok(()), |earlier| engine.close_session(&earlier.secret))?;
        let (secret, expires) = engine.open_session(&credential)?;
        Ok((secret, expires.duration_since(engine.clock().now().timestamp()).as_secs()))
    });
    let (secret, seconds) = open.await?;
    Ok(go_with_session(app, request, &secret, seconds, back))
}

pub(super) async fn sign_out(State(app): State<Arc<App>>, request: Request) -> Response {
    let (parts, body) = request.into_parts();
    let sign_out = async {
        let session = Session::of(&parts.headers)?;
        session.check_form(&read_anonymous_form(&app, body).await?)?;
        app.run_anonymous(move |engine| engine.close_session(&session.secret)).await?;
        Ok(go_with_session(&app, &parts.headers, "", 0, "/"))
    };
    sign_out.await.unwrap_or_else(|refusal| failure(&app, refusal, "/"))
}

async fn read_anonymous_form(app: &App, body: Body) -> Result<Fields, Refusal> {
    Ok(Fields::parse(&input::body(body, ANONYMOUS_FORM_BYTES, app.settings.timeout()).await?))
}

fn go_with_session(
    app: &App,
    request: &HeaderMap,
    secret: &str,
    seconds: i64,
    address: &str,
) -> Response {
    let session = cookies::set(app, request, session::COOKIE, secret, seconds);
    let cookies = [session, OpenSpace::Own.cookie(app, request)];
    let cookies = AppendHeaders(cookies.map(|cookie| (header::SET_COOKIE, cookie)));
    (cookies, Redirect::to(address)).into_response()
}
