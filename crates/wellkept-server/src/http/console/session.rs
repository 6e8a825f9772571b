//! Signing in. A session is an ordinary token in a cookie, so that every replica honours it and
//! revoking the token ends it.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use axum::{
    body::{Body, Bytes},
    extract::{Request, State},
    http::{self, HeaderMap, header},
    response::{IntoResponse, Redirect, Response},
};
use parking_lot::Mutex;
use sha2::{Digest, Sha256};
use wellkept::{Engine, Error, ErrorCode, NewToken, Result, Role, SpaceId};

use super::{Fields, failure};
use crate::http::{App, Refusal, input, oidc, visitor::Visitor};

const COOKIE: &str = "wellkept";

/// A browser drops a larger one in silence.
const LARGEST_COOKIE_BYTES: usize = 4000;

/// Marks the tokens that the console made, and so may revoke.
const LABEL: &str = "console session";

const SESSION_LIFE: Duration = Duration::from_secs(7 * 24 * 60 * 60);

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

pub(super) struct Session {
    token: String,
}

impl Session {
    pub(super) fn new(token: impl Into<String>) -> Self {
        Self { token: token.into() }
    }

    pub(super) fn of(headers: &HeaderMap) -> Result<Self> {
        cookie_value(headers, COOKIE)
            .map(Self::new)
            .ok_or_else(|| signed_out("You are not signed in."))
    }

    /// Gives the browser the token, if it is good.
    pub(super) async fn begin(self, app: &App, request: &HeaderMap) -> Result<Response, Refusal> {
        self.admit(app).await?;
        if self.token.len() > LARGEST_COOKIE_BYTES {
            return Err(signed_out(
                "That token is too long for a browser; have the issuer leave out some claims.",
            )
            .into());
        }
        Ok(home_with_cookie(app, request, &self.token, SESSION_LIFE))
    }

    /// Checks the token as the API does, rate limit and all. The console is for people only.
    pub(super) async fn admit(&self, app: &App) -> Result<Visitor> {
        let bearer = http::Request::builder()
            .header(header::AUTHORIZATION, format!("Bearer {}", self.token));
        let request = bearer.body(()).map_err(|_| signed_out("That is not a token."))?;
        let visitor = Visitor::admit(app, &request.into_parts().0).await?;
        if visitor.role() < Role::Person {
            return Err(signed_out("The console needs a token with the role person or admin."));
        }
        Ok(visitor)
    }

    /// Only a page that was served in this session can know this.
    pub(super) fn csrf(&self) -> String {
        hex(&digest(&format!("form {}", self.token)))
    }

    pub(super) fn check_form(&self, body: &[u8]) -> Result<Fields, Refusal> {
        let fields = Fields::parse(body);
        // Comparing digests leaks nothing by how long it takes.
        if digest(fields.text("csrf")) != digest(&self.csrf()) {
            let message = "this form did not come from the console; reload the page and try again";
            return Err(Refusal::new(ErrorCode::Forbidden, message));
        }
        Ok(fields)
    }
}

pub(super) async fn accept_invitation(State(app): State<Arc<App>>, request: Request) -> Response {
    let (parts, _) = request.into_parts();
    let fields = Fields::parse(parts.uri.query().unwrap_or_default().as_bytes());
    let accept = async {
        let space =
            app.invitation.as_ref().and_then(|invitation| invitation.accept(fields.text("code")));
        let space = space.ok_or_else(|| signed_out("That link has been used, or has expired."))?;
        let token = app.run_anonymous(move |engine| open_session(engine, space)).await?;
        Ok(home_with_cookie(&app, &parts.headers, &token, SESSION_LIFE))
    };
    accept.await.unwrap_or_else(|refusal| failure(&app, refusal))
}

fn open_session(engine: &Engine, space: SpaceId) -> Result<String> {
    let role = if space.user().is_some() { Role::Person } else { Role::Admin };
    let mut token = NewToken::new(space, role);
    token.label = Some(LABEL.into());
    token.expires = Some((engine.clock().now().timestamp() + SESSION_LIFE).into());
    Ok(engine.create_token(&token)?.secret)
}

/// There is no session yet to tie this form to; the check of `Origin` keeps other sites from it.
pub(super) async fn sign_in(State(app): State<Arc<App>>, request: Request) -> Response {
    let (parts, body) = request.into_parts();
    let sign_in = async {
        let fields = Fields::parse(&read_anonymous_form(&app, body).await?);
        Session::new(fields.text("token").trim()).begin(&app, &parts.headers).await
    };
    sign_in.await.unwrap_or_else(|refusal| failure(&app, refusal))
}

pub(super) async fn sign_out(State(app): State<Arc<App>>, request: Request) -> Response {
    let (parts, body) = request.into_parts();
    let sign_out = async {
        let session = Session::of(&parts.headers)?;
        session.check_form(&read_anonymous_form(&app, body).await?)?;
        if !oidc::is_jwt(&session.token) {
            app.run_anonymous(move |engine| close_session(engine, &session.token)).await?;
        }
        Ok(home_with_cookie(&app, &parts.headers, "", Duration::ZERO))
    };
    sign_out.await.unwrap_or_else(|refusal| failure(&app, refusal))
}

async fn read_anonymous_form(app: &App, body: Body) -> Result<Bytes, Refusal> {
    input::body(body, ANONYMOUS_FORM_BYTES, app.settings.timeout()).await
}

/// Revokes the token if the console made it. One that was pasted in has other uses.
fn close_session(engine: &Engine, secret: &str) -> Result<()> {
    let space = engine.authenticate(secret, None)?;
    let tenant = space.id().tenant();
    for token in engine.tokens(tenant)? {
        if token.id.as_str() == space.actor() && token.label.as_deref() == Some(LABEL) {
            engine.revoke_token(tenant, space.actor())?;
        }
    }
    Ok(())
}

fn home_with_cookie(app: &App, request: &HeaderMap, token: &str, life: Duration) -> Response {
    let cookie = cookie(app, request, COOKIE, token, life.as_secs());
    ([(header::SET_COOKIE, cookie)], Redirect::to("/")).into_response()
}

pub(super) fn cookie(
    app: &App,
    request: &HeaderMap,
    name: &str,
    value: &str,
    seconds: u64,
) -> String {
    let says_https =
        |name| request.get(name).is_some_and(|value| value.as_bytes().starts_with(b"https"));
    let is_https = app.public_url.starts_with("https")
        || says_https("origin")
        || says_https("x-forwarded-proto");
    let secure = if is_https { "; Secure" } else { "" };
    format!("{name}={value}; Path=/; Max-Age={seconds}; HttpOnly; SameSite=Lax{secure}")
}

pub(super) fn cookie_value<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    let lines = headers.get_all(header::COOKIE).iter().filter_map(|line| line.to_str().ok());
    let cookies = lines.flat_map(|line| line.split(';'));
    cookies.filter_map(|one| one.trim().strip_prefix(name)?.strip_prefix('=')).next()
}

pub(super) fn random_code<const BYTES: usize>() -> Result<String> {
    let mut random = [0; BYTES];
    getrandom::fill(&mut random)
        .map_err(|cause| Error::unavailable(format!("no random numbers: {cause}")))?;
    Ok(hex(&random))
}

pub(super) fn signed_out(message: &str) -> Error {
    Error::new(ErrorCode::Unauthenticated, message)
}

pub(super) fn digest(text: &str) -> [u8; 32] {
    Sha256::digest(text).into()
}

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}
