//! MCP over streamable HTTP. It keeps no sessions, so any replica can answer any request.

use std::sync::Arc;

use axum::{
    body::{Body, to_bytes},
    extract::{Request, State},
    http::header::CONTENT_TYPE,
    response::Response,
};
use rmcp::transport::streamable_http_server::{
    StreamableHttpServerConfig, StreamableHttpService, session::never::NeverSessionManager,
};
use wellkept::ErrorCode;

use super::{App, Refusal, visitor::Visitor};
use crate::{
    api::Load,
    mcp::{self, Server},
};

/// Far more than any of the transport's own refusals.
const REFUSAL_BYTES: usize = 4096;

pub(super) async fn serve(
    State(app): State<Arc<App>>,
    request: Request,
) -> Result<Response, Refusal> {
    let (parts, body) = request.into_parts();
    let visitor = Visitor::admit(&app, &parts).await?;
    let place = app.enter(&visitor, &parts)?;
    let body = app.read_body(body).await?;
    let place = app.workers.turn(place, Load::Write).await?;
    mcp::check_size(&body)?;

    // The tool's thread holds the server, and with it the place.
    let server = Server::new(move || {
        let _place = &place;
        visitor.space().map(Into::into)
    });
    // Host and Origin have been checked already, as on every route.
    let config = StreamableHttpServerConfig::default()
        .with_legacy_session_mode(false)
        .with_json_response(true)
        .with_max_request_body_bytes(app.engine.settings().limits.request_bytes)
        .disable_allowed_hosts()
        .disable_allowed_origins();
    let sessions = Arc::new(NeverSessionManager::default());
    let service = StreamableHttpService::new(move || Ok(server.clone()), sessions, config);
    let request = Request::from_parts(parts, Body::from(body));
    reshape(app.workers.in_time(service.handle(request)).await?.map(Body::new)).await
}

/// Gives the transport's plain-text refusals the API's shape. JSON-RPC errors stay as they are.
async fn reshape(response: Response) -> Result<Response, Refusal> {
    let status = response.status();
    let kind = response.headers().get(CONTENT_TYPE);
    if status.is_success() || kind.is_some_and(|kind| kind == "application/json") {
        return Ok(response);
    }
    let text = to_bytes(response.into_body(), REFUSAL_BYTES).await.unwrap_or_default();
    // What follows a second colon is the parser's account, which may quote the request.
    let text = String::from_utf8_lossy(&text).split(": ").take(2).collect::<Vec<_>>().join(": ");
    let code = if status.is_server_error() { ErrorCode::Internal } else { ErrorCode::Invalid };
    Err(Refusal::new(code, format!("not an MCP request ({text})")).with_status(status))
}
