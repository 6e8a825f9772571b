//! Turning a call into a request, and the response into a reply or an error.

use std::{io::BufReader, net::IpAddr, time::Duration};

use axum::http::{Request, Uri, header::CONTENT_TYPE, request::Builder};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Value, json};
use ureq::{Agent, AsSendBody, Body};
use wellkept::{Clock, Error, ErrorCode, Result};

use super::Client;
use crate::api::{Failure, Load, Route, header};

/// A little more than a server takes, by default, to wait and to work: its own refusal is clearer.
const REPLY_TIMEOUT: Duration = Duration::from_secs(65);

/// Far less than a server or a proxy leaves an idle connection open.
const IDLE_TIME: Duration = Duration::from_secs(5);

pub(crate) fn agent(server: &Uri) -> Agent {
    // A redirect would drop the body, or carry it to a place that the user never named.
    let config = wellkept_tls::http::client().max_redirects(0).max_idle_age(IDLE_TIME);
    let config = if is_loopback(server) { config.proxy(None) } else { config };
    config.build().into()
}

pub(crate) fn is_loopback(server: &Uri) -> bool {
    let host = server.host().unwrap_or_default().trim_matches(['[', ']']);
    host == "localhost" || host.parse().is_ok_and(|host: IpAddr| host.is_loopback())
}

impl Client {
    pub(crate) fn call<T: DeserializeOwned>(
        &self,
        route: &Route,
        id: &str,
        input: impl Serialize,
    ) -> Result<T> {
        let input = json!(input);
        if route.path.contains("{id}") && id.trim_matches('.').is_empty() {
            return Err(Error::invalid("an id is needed; `wellkept list` shows them"));
        }
        let reply = if route.has_body() {
            let body = match input {
                Value::Null => json!({}),
                Value::Object(_) => input,
                // Only the memory tool's input can be anything else, and it is also taken so.
                _ => json!({"input": input}),
            };
            let request = self.request(route, id, ()).header(CONTENT_TYPE, "application/json");
            self.send(route, request, body.to_string())
        } else {
            self.send(route, self.request(route, id, input), ())
        };
        self.read(reply?)
    }

    pub(crate) fn request(&self, route: &Route, id: &str, query: impl Serialize) -> Builder {
        let path = route.path.replace("{id}", &escape(id));
        let zone = Clock::default().now().strftime("%:z").to_string();
        let mut request = Request::builder()
            .method(&route.method)
            .uri(format!("{}{path}{}", self.url, query_string(&json!(query))))
            .header("Authorization", format!("Bearer {}", self.token));
        for (name, value) in [
            (header::USER, self.user.as_deref()),
            (header::PROJECT, self.project.as_deref()),
            (header::PARENT, self.parent.as_deref()),
            (header::CHECKOUT, self.team_checkout()),
            (header::ROLE, self.role.map(|role| role.as_str())),
            (header::ZONE, Some(zone.as_str())),
            (header::SHARED, self.shared.then_some("true")),
        ] {
            if let Some(value) = value {
                request = request.header(name, format!("{}{}", header::ENCODED, escape(value)));
            }
        }
        request
    }

    /// Returns the body of a success.
    pub(crate) fn send(
        &self,
        route: &Route,
        request: Builder,
        body: impl AsSendBody,
    ) -> Result<Body> {
        let request = request.body(body).map_err(|cause| {
            Error::invalid("the request is too long to be sent").caused_by(cause)
        })?;
        let timeout = Some(REPLY_TIMEOUT).filter(|_| route.load != Load::Bulk);
        let request = self.agent.configure_request(request).timeout_global(timeout).build();
        let (head, body) = self.agent.run(request).map_err(|cause| self.lost(cause))?.into_parts();
        if head.status.is_success() {
            return Ok(body);
        }
        Err(self.read(body).map_or_else(
            |_| Error::unavailable(format!("{} answered {}; check the URL", self.url, head.status)),
            |Failure { error }| error,
        ))
    }

    pub(crate) fn read<T: DeserializeOwned>(&self, body: Body) -> Result<T> {
        serde_json::from_reader(BufReader::new(body.into_reader())).map_err(|cause| {
            if cause.is_io() {
                return self.lost(cause);
            }
            let message =
                format!("the reply of {} makes no sense; check the URL and its version", self.url);
            Error::new(ErrorCode::Internal, message)
        })
    }

    pub(crate) fn lost(&self, cause: impl std::error::Error + Send + Sync + 'static) -> Error {
        let message = format!("no answer from {} ({cause}); check that it is running", self.url);
        Error::unavailable(message).caused_by(cause)
    }
}

fn query_string(fields: &Value) -> String {
    let mut query = form_urlencoded::Serializer::new(String::new());
    for (name, value) in fields.as_object().into_iter().flatten() {
        for value in value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice) {
            match value {
                Value::Null => continue,
                Value::String(text) => query.append_pair(name, text),
                value => query.append_pair(name, &value.to_string()),
            };
        }
    }
    let query = query.finish();
    if query.is_empty() { query } else { format!("?{query}") }
}

fn escape(text: &str) -> String {
    utf8_percent_encode(text, NON_ALPHANUMERIC).to_string()
}
