//! Which handler answers which request, and what is done around every one of them.

use std::{
    sync::{Arc, LazyLock},
    time::Instant,
};

use axum::{
    Router,
    extract::{MatchedPath, Request, State},
    http::{HeaderMap, HeaderValue, Method, StatusCode, header},
    middleware::{self, Next},
    response::{IntoResponse, Response},
    routing::{MethodFilter, get, on, post},
};
use serde_json::{Value, json};
use tracing::{Instrument, field::Empty};
use wellkept::{Engine, ErrorCode};

use super::{
    App, Refusal, console, endpoint, hosts, json, mcp, metrics, streams,
    trace::{self, Trace},
    visitor,
};
use crate::api::{self, EXPORT, Endpoint, IMPORT};

static ENDPOINTS: LazyLock<Vec<Endpoint>> = LazyLock::new(api::endpoints);
static DOCUMENT: LazyLock<Value> = LazyLock::new(|| api::document(&ENDPOINTS));

const RESOURCE_METADATA: &str = "/.well-known/oauth-protected-resource";

/// What is served at `metrics_listen`. Only the network guards it, so it works while the database is down.
pub(super) fn metrics_router(app: Arc<App>) -> Router {
    Router::new().route("/metrics", get(async move || metrics::respond(&app)))
}

pub(super) fn router(app: Arc<App>) -> Router {
    let mut router = Router::new()
        .route("/healthz", get(async || json(&json!({"status": "ok"}))))
        .route("/readyz", get(ready))
        .route("/openapi.json", get(async || json(&*DOCUMENT)))
        .route("/metrics", get(figures))
        .route("/mcp", post(mcp::serve))
        .route(IMPORT.path, post(streams::import))
        .route(EXPORT.path, get(streams::export));
    for endpoint in ENDPOINTS.iter() {
        let method = MethodFilter::try_from(endpoint.route.method.clone());
        let serve = move |State(app), request| endpoint::serve(app, endpoint, request);
        router = router.route(endpoint.route.path, on(method.expect("a usual method"), serve));
    }
    if let Some(issuer) = &app.issuer {
        for path in ["", "/mcp"] {
            let metadata = issuer.metadata(&format!("{}{path}", app.public_url));
            router = router
                .route(&format!("{RESOURCE_METADATA}{path}"), get(async move || json(&metadata)));
        }
    }
    if !app.embedded {
        router = router.merge(console::router());
    }
    router
        .fallback(async |State(app): State<Arc<App>>, headers: HeaderMap| {
            let message = "there is no such route; /openapi.json lists them";
            console::stray(&app, &headers, Refusal::new(ErrorCode::NotFound, message))
        })
        .method_not_allowed_fallback(async |State(app): State<Arc<App>>, headers: HeaderMap| {
            let refusal =
                Refusal::new(ErrorCode::Invalid, "this route takes another method; see `Allow`");
            console::stray(&app, &headers, refusal.with_status(StatusCode::METHOD_NOT_ALLOWED))
        })
        .layer(middleware::from_fn_with_state(app.clone(), oversee))
        .with_state(app)
}

/// Checks where a request comes from, and counts and logs it.
///
/// The log has the route's pattern, never the path or the query, which can hold a user's words.
async fn oversee(State(app): State<Arc<App>>, request: Request, next: Next) -> Response {
    let started = Instant::now();
    let matched = request.extensions().get::<MatchedPath>().cloned();
    let route = matched.as_ref().map_or("other", MatchedPath::as_str);
    // A client can make methods up, and each would be a new series.
    let usual = [Method::GET, Method::POST, Method::PUT, Method::PATCH, Method::DELETE];
    let method = usual.iter().find(|usual| *usual == request.method());
    let method = method.map_or("other", Method::as_str);
    let trace = Arc::new(Trace::new(request.headers(), format!("{method} {route}")));
    let (id, traceparent) = (&*trace.request.id, trace.parent.as_deref());
    let span = tracing::info_span!(
        "request",
        id,
        traceparent,
        method,
        route,
        tenant = Empty,
        token = Empty
    );

    let mut response = match hosts::check(request.headers(), &app.settings.hosts) {
        Ok(()) => {
            trace::CURRENT.scope(trace.clone(), next.run(request)).instrument(span.clone()).await
        }
        Err(error) => Refusal::from(error).into_response(),
    };
    if let Some(caller) =
        trace.caller.get().cloned().filter(|_| response.status() == StatusCode::FORBIDDEN)
    {
        // The refusal stands even if there is no worker to record it.
        let _ = app
            .run_anonymous(move |_| {
                caller.note_refusal();
                Ok(())
            })
            .await;
    }
    let headers = response.headers_mut();
    headers.extend(id.parse().map(|id: HeaderValue| (trace::REQUEST_ID, id)));
    if app.issuer.is_some() && headers.contains_key(header::WWW_AUTHENTICATE) {
        let path = if route == "/mcp" { route } else { "" };
        let challenge =
            format!(r#"Bearer resource_metadata="{}{RESOURCE_METADATA}{path}""#, app.public_url);
        headers.extend(
            challenge.parse().map(|challenge: HeaderValue| (header::WWW_AUTHENTICATE, challenge)),
        );
    }
    headers.entry(header::CACHE_CONTROL).or_insert(HeaderValue::from_static("no-store"));
    headers.insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));

    let (status, took) = (response.status().as_u16(), started.elapsed());
    app.metrics.count(method, route, status, took);
    if !(response.status().is_success() && ["/healthz", "/readyz", "/metrics"].contains(&route)) {
        let milliseconds = took.as_micros() as f64 / 1000.0;
        span.in_scope(|| tracing::info!(status, milliseconds, "answered"));
    }
    response
}

async fn ready(State(app): State<Arc<App>>) -> Result<Response, Refusal> {
    app.run_anonymous(Engine::ready).await?;
    Ok(json(&json!({"status": "ready"})))
}

async fn figures(State(app): State<Arc<App>>, request: Request) -> Result<Response, Refusal> {
    let (parts, _) = request.into_parts();
    match visitor::authenticate(&app, &parts.headers, None).await {
        // A good token that names no user is all that is needed here.
        Err(error) if error.code() != ErrorCode::Invalid => return Err(error.into()),
        _ => {}
    }
    Ok(metrics::respond(&app))
}
