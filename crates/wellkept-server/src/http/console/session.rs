//! What a browser's cookies say: whose session it is, which space is open, and in which time zone.

use axum::http::HeaderMap;
use jiff::{fmt::temporal::DateTimeParser, tz::TimeZone};
use wellkept::{Credential, Error, ErrorCode, Result, Role};

use super::{
    cookies,
    fields::Fields,
    secrets::{digest, hex},
};
use crate::http::{
    App,
    visitor::{self, Visitor},
};

pub(super) const COOKIE: &str = "wellkept";
const SPACE_COOKIE: &str = "wellkept_space";

/// The script sets it. Until then, times are in the server's zone.
const ZONE_COOKIE: &str = "wellkept_zone";

/// Where a form that opens another space is sent.
pub(super) const ENTER_PATH: &str = "/space";

/// An admin who has left another's space open is back in their own the next day.
const SPACE_SECONDS: i64 = 12 * 60 * 60;

pub(super) struct Session {
    pub(super) secret: String,
    pub(super) open: OpenSpace,
    pub(super) zone: Option<TimeZone>,
}

/// The space that the pages show. It is only a wish: the engine decides on each request.
#[derive(Clone, PartialEq)]
pub(super) enum OpenSpace {
    Own,
    Shared,
    User(String),
}

impl OpenSpace {
    pub(super) fn named(name: &str) -> Self {
        match name.strip_prefix("user:") {
            Some(user) => Self::User(user.to_owned()),
            None if name == "shared" => Self::Shared,
            None => Self::Own,
        }
    }

    pub(super) fn name(&self) -> String {
        match self {
            Self::Own => "own".into(),
            Self::Shared => "shared".into(),
            Self::User(user) => format!("user:{user}"),
        }
    }

    pub(super) fn cookie(&self, app: &App, request: &HeaderMap) -> String {
        let seconds = if *self == Self::Own { 0 } else { SPACE_SECONDS };
        cookies::set(app, request, SPACE_COOKIE, &self.name(), seconds)
    }
}

impl Session {
    pub(super) fn of(request: &HeaderMap) -> Result<Self> {
        let cookie = |name| cookies::get(request, name);
        Ok(Self {
            secret: cookie(COOKIE).ok_or_else(|| signed_out("You are not signed in."))?,
            open: OpenSpace::named(&cookie(SPACE_COOKIE).unwrap_or_default()),
            zone: cookie(ZONE_COOKIE)
                .and_then(|zone| DateTimeParser::new().parse_time_zone(zone).ok()),
        })
    }

    /// Checks the session as the API does a token, rate limit and all.
    pub(super) async fn admit(&self, app: &App) -> Result<Visitor> {
        let credential = Credential::Session(self.secret.clone());
        let user = if let OpenSpace::User(user) = &self.open { Some(user.clone()) } else { None };
        let mut space = visitor::identify(app, user, || Ok(credential)).await?;
        if self.open == OpenSpace::Shared {
            space = space.in_space_of(None)?;
        }
        if let Some(zone) = &self.zone {
            space = space.in_zone(zone.clone());
        }
        Visitor::within_rate(app, space)
    }

    /// Only a page that was served in this session can know this.
    pub(super) fn csrf(&self) -> String {
        hex(&digest(format!("form {}", self.secret)))
    }

    pub(super) fn check_form(&self, form: &Fields) -> Result<()> {
        // Comparing digests leaks nothing by how long it takes.
        if digest(form.text("csrf")) != digest(self.csrf()) {
            let message = "this form is not from this session; reload its page and try again";
            return Err(Error::new(ErrorCode::Forbidden, message));
        }
        Ok(())
    }
}

/// The console is for people only.
pub(super) fn require_person(visitor: &Visitor) -> Result<()> {
    if visitor.role() < Role::Person {
        return Err(signed_out("The console needs the role person or admin."));
    }
    Ok(())
}

pub(super) fn signed_out(message: &str) -> Error {
    Error::new(ErrorCode::Unauthenticated, message)
}
