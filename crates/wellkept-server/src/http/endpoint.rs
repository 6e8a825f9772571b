//! Serving one declared operation.

use std::sync::Arc;

use axum::{
    extract::{FromRequestParts, Path, Request},
    http::{HeaderMap, HeaderValue, Method, StatusCode, header::ETAG, request::Parts},
    response::Response,
};
use serde_json::Value;
use wellkept::{Error, ErrorCode, Result};

use super::{App, Refusal, input, json, visitor::Visitor};
use crate::api::{Call, Endpoint, Load, header};

pub(super) async fn serve(
    app: Arc<App>,
    endpoint: &'static Endpoint,
    request: Request,
) -> Result<Response, Refusal> {
    let route = &endpoint.route;
    let (mut parts, body) = request.into_parts();
    let mut visitor = Visitor::admit(&app, &parts).await?;
    visitor.require(route)?;
    let place = app.enter(&visitor, &parts)?;

    let id = id(&mut parts, route.path).await?;
    let in_query = |name: &str| endpoint.field(name).filter(|_| !route.has_body());
    let mut input = input::query(parts.uri.query(), in_query)?;
    visitor.take_project(&mut input)?;
    let version = if_match(&parts.headers)?;
    let key = input::header(&parts.headers, header::IDEMPOTENCY_KEY)?;
    let key = key.filter(|_| route.load == Load::Write);
    let body = app.read_body(body).await?;

    let work = move || {
        if route.method == Method::PUT && body.is_empty() {
            return Err(Error::invalid("the body is empty; to clear everything, send {}"));
        }
        if route.has_body() {
            input = input::object(body)?;
        }
        if endpoint.field("project").is_none() {
            visitor.take_project(&mut input)?;
        }
        let checked = version.filter(|_| endpoint.field("if_version").is_some());
        input.extend(checked.map(|version| ("if_version".into(), version.into())));
        let space = visitor.space()?;
        let outdated = |version| space.show(&id).is_ok_and(|memory| memory.version != version);
        // An operation that does not check the version in its transaction can at least be undone.
        let reply = if checked.is_none() && version.is_some_and(outdated) {
            Err(Error::new(ErrorCode::Conflict, "it has another version by now; read it again"))
        } else {
            run(endpoint, Call { space: space.clone(), id: id.clone(), input }, key)
        };
        // Of the conflicts that a request can meet, HTTP has a status for just this one.
        Ok(match reply {
            Ok(reply) => Ok(respond(endpoint, &reply)),
            Err(error) if error.code() == ErrorCode::Conflict && version.is_some_and(outdated) => {
                Err(Refusal::from(error).with_status(StatusCode::PRECONDITION_FAILED))
            }
            Err(error) => Err(error.into()),
        })
    };
    app.workers.run(place, route.load, work).await?
}

fn run(endpoint: &Endpoint, call: Call, idempotency_key: Option<String>) -> Result<Value> {
    let Some(key) = idempotency_key else { return (endpoint.run)(call) };
    let (space, request) = (call.space.clone(), canonical(endpoint, &call));
    space.once(&key, request.as_bytes(), |space| {
        (endpoint.run)(Call { space: space.clone(), ..call })
    })
}

/// The request as text that is the same in whatever order its fields were sent.
fn canonical(endpoint: &Endpoint, call: &Call) -> String {
    let mut request = serde_json::json!([endpoint.route.name, call.id, call.input]);
    request.sort_all_objects();
    request.to_string()
}

fn respond(endpoint: &Endpoint, reply: &Value) -> Response {
    let mut response = json(reply);
    if endpoint.returns_memory() {
        let tag = HeaderValue::try_from(format!("\"{}\"", reply["version"]));
        response.headers_mut().extend(tag.map(|tag| (ETAG, tag)));
    }
    response
}

async fn id(parts: &mut Parts, path: &str) -> Result<String> {
    if !path.contains('{') {
        return Ok(String::new());
    }
    let id = Path::from_request_parts(parts, &()).await;
    id.map(|Path(id)| id).map_err(|_| Error::invalid("the id in the path is not UTF-8"))
}

/// The version that `If-Match` names. Proxies that compress make a tag weak, and people leave the
/// quotes out.
fn if_match(headers: &HeaderMap) -> Result<Option<u32>> {
    let Some(tag) = input::header(headers, "If-Match")?.filter(|tag| tag != "*") else {
        return Ok(None);
    };
    let version = tag.trim_start_matches("W/").trim_matches('"').parse();
    version.map(Some).map_err(|_| Error::invalid(r#"If-Match takes one version, such as "3""#))
}
