//! A blocking client of the HTTP API.

pub(crate) mod disk;
mod transport;

use std::fmt;

use axum::http::Uri;
use ureq::Agent;
use wellkept::{Error, Result, Role};

pub(crate) use self::transport::{agent, is_loopback};

/// A server, and who to be there. Make it a [`Handle`](crate::Handle) to call it.
#[derive(Clone)]
#[must_use]
pub struct Client {
    agent: Agent,
    /// Without a final slash.
    url: String,
    token: String,
    user: Option<String>,
    shared: bool,
    checkout: Option<disk::Checkout>,
    role: Option<Role>,
    pub(crate) project: Option<String>,
    parent: Option<String>,
}

impl Client {
    /// Describes a connection; nothing is sent yet.
    pub fn new(url: &str, token: &str) -> Result<Self> {
        let url = url.trim().trim_end_matches('/');
        let is_usable = |uri: &Uri| {
            matches!(uri.scheme_str(), Some("http" | "https"))
                && uri.query().is_none()
                && uri.authority().is_some_and(|authority| !authority.as_str().contains('@'))
        };
        let Some(uri) = url.parse().ok().filter(is_usable) else {
            return Err(Error::invalid(
                "a server's URL looks like https://memory.example, with no password or query",
            ));
        };
        let token = token.trim();
        if token.is_empty() || !token.bytes().all(|byte| byte.is_ascii_graphic()) {
            return Err(Error::invalid("that is not a token; `wellkept token create` makes one"));
        }
        Ok(Self {
            agent: transport::agent(&uri),
            url: url.to_owned(),
            token: token.to_owned(),
            user: None,
            shared: false,
            checkout: None,
            role: None,
            project: None,
            parent: None,
        })
    }

    /// Names the user, as a token that may act for any user must.
    pub fn for_user(self, user: &str) -> Self {
        Self { user: Some(user.to_owned()), ..self }
    }

    /// Uses the tenant's shared space.
    pub fn shared(self) -> Self {
        Self { shared: true, ..self }
    }

    /// Works inside the project called `name`.
    pub fn in_project(self, name: &str) -> Self {
        Self { project: Some(name.trim().to_owned()), parent: None, ..self }
    }

    /// Works outside any project.
    pub fn global(self) -> Self {
        Self { project: None, parent: None, ..self }
    }

    pub(crate) fn limited_to(self, role: Role) -> Self {
        Self { role: Some(self.role.map_or(role, |own| own.min(role))), ..self }
    }
}

impl fmt::Debug for Client {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Client").field("url", &self.url).finish_non_exhaustive()
    }
}
