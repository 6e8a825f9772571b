//! Who is asking. The token decides the tenant, the user and the role; headers can only narrow that.

use axum::http::{HeaderMap, request::Parts};
use jiff::fmt::temporal::DateTimeParser;
use serde_json::{Map, Value};
use wellkept::{Credential, Error, ErrorCode, Result, Role, Space};

use super::{App, input, oidc, trace};
use crate::api::{Route, header};

/// A caller whose token is good and who is within the rate limit.
pub(super) struct Visitor {
    space: Space,
    project: Option<String>,
    parent: Option<String>,
    checkout: Option<String>,
}

impl Visitor {
    pub(super) async fn admit(app: &App, request: &Parts) -> Result<Self> {
        let header = |name| input::header(&request.headers, name);
        let mut space = authenticate(app, &request.headers, header(header::USER)?).await?;
        if is_true(header(header::SHARED)?)? && space.id().user().is_some() {
            space = space.in_space_of(None)?;
        }
        if let Some(role) = header(header::ROLE)? {
            space = space.limited_to(role.parse()?);
        }
        if let Some(zone) = header(header::ZONE)? {
            space = space.in_zone(DateTimeParser::new().parse_time_zone(zone).map_err(|_| {
                Error::invalid(format!(
                    "{} is a name like Europe/Oslo, or an offset like +01:00",
                    header::ZONE
                ))
            })?);
        }
        let visitor = Self::within_rate(app, space)?;
        let (project, parent) = (header(header::PROJECT)?, header(header::PARENT)?);
        Ok(Self { project, parent, checkout: header(header::CHECKOUT)?, ..visitor })
    }

    /// The caller who was let into `space`, unless they ask too often.
    pub(super) fn within_rate(app: &App, space: Space) -> Result<Self> {
        let caller = (space.actor().to_owned(), space.id().clone());
        if app.rate.as_ref().is_some_and(|rate| rate.check_key(&caller).is_err()) {
            let rate = app.settings.rate;
            let message = format!("more than {rate} requests a second (`server.rate`); slow down");
            return Err(Error::new(ErrorCode::RateLimited, message));
        }
        Ok(Self { space, project: None, parent: None, checkout: None })
    }

    pub(super) fn tenant(&self) -> &str {
        self.space.id().tenant()
    }

    pub(super) fn role(&self) -> Role {
        self.space.role()
    }

    /// Refuses a caller whose role is too low, before anything is read or queued.
    pub(super) fn require(&self, route: &Route) -> Result<()> {
        let (has, needs) = (self.space.role(), route.role);
        if has >= needs {
            return Ok(());
        }
        let message = format!("`{}` needs the role {needs}, and this caller has {has}", route.name);
        Err(Error::new(ErrorCode::Forbidden, message))
    }

    /// Takes `project` out of a query or a body. It overrides the header.
    pub(super) fn take_project(&mut self, input: &mut Map<String, Value>) -> Result<()> {
        match input.shift_remove("project") {
            Some(Value::String(project)) => self.project = Some(project),
            Some(Value::Null) | None => {}
            Some(_) => return Err(Error::invalid("`project` must be a string")),
        }
        Ok(())
    }

    /// The caller's space, inside the project that was named. It reads the store.
    pub(super) fn space(&self) -> Result<Space> {
        let [project, parent, checkout] = [&self.project, &self.parent, &self.checkout]
            .map(|name| name.as_deref().filter(|name| !name.trim().is_empty()));
        let space =
            project.map_or_else(|| Ok(self.space.clone()), |name| self.space.in_project(name))?;
        let space = checkout.map_or_else(|| space.clone(), |checkout| space.in_checkout(checkout));
        parent.map_or_else(|| Ok(space.clone()), |name| space.inside(name))
    }
}

pub(super) async fn authenticate(
    app: &App,
    headers: &HeaderMap,
    user: Option<String>,
) -> Result<Space> {
    let authorization = input::header(headers, "Authorization").ok().flatten().unwrap_or_default();
    let token = match authorization.split_once(' ') {
        Some((scheme, token)) if scheme.eq_ignore_ascii_case("bearer") => token.trim().to_owned(),
        _ => {
            let message = "send `Authorization: Bearer TOKEN`; `wellkept token create` makes one";
            return Err(Error::new(ErrorCode::Unauthenticated, message));
        }
    };
    identify(app, user, credential_of(app, token)).await
}

/// What a token stands for. Finding that out may wait for the issuer, so it is left to a worker.
pub(super) fn credential_of(
    app: &App,
    token: String,
) -> impl FnOnce() -> Result<Credential> + use<> {
    let issuer = app.issuer.clone().filter(|_| oidc::is_jwt(&token));
    move || match issuer {
        Some(issuer) => issuer.verify(&token),
        None => Ok(Credential::Token(token)),
    }
}

/// The space that a credential opens. The log and the record of access learn who is asking.
pub(super) async fn identify(
    app: &App,
    user: Option<String>,
    credential: impl FnOnce() -> Result<Credential> + Send + 'static,
) -> Result<Space> {
    let trace = trace::CURRENT.get();
    let request = trace.request.clone();
    let space =
        app.run_anonymous(move |engine| engine.admit(&credential()?, user.as_deref(), request));
    let space = space.await?;
    trace.caller.get_or_init(|| space.clone());
    tracing::Span::current().record("tenant", space.id().tenant()).record("token", space.actor());
    Ok(space)
}

fn is_true(shared: Option<String>) -> Result<bool> {
    let value = shared.map_or(Ok(false), |value| value.to_lowercase().parse());
    value.map_err(|_| Error::invalid(format!("{} is either true or false", header::SHARED)))
}
