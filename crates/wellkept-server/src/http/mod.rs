//! The HTTP server. It holds nothing that the database does not, so replicas are interchangeable.
//!
//! A request passes the check of `hosts`, becomes a `visitor` by its token, waits its turn among
//! the `workers`, and reaches the engine on a thread that may block.

mod connection;
mod console;
mod endpoint;
mod hosts;
mod input;
mod listen;
mod mcp;
mod metrics;
mod oidc;
mod refusal;
mod router;
mod settings;
mod streams;
mod trace;
mod visitor;
mod workers;

use std::{
    future::pending,
    io,
    net::{SocketAddr, TcpListener},
    num::NonZero,
    sync::Arc,
    time::Duration,
};

use axum::{
    body::{Body, Bytes},
    http::{Uri, request::Parts},
};
use governor::{DefaultKeyedRateLimiter, Quota, RateLimiter};
use tokio::sync::oneshot;
use tokio_rustls::TlsAcceptor;
use wellkept::{Engine, Error, Result, Role, SpaceId};

pub(crate) use self::refusal::{Refusal, json};
use self::{
    connection::Activity,
    metrics::Metrics,
    oidc::Issuer,
    visitor::Visitor,
    workers::{Place, Workers},
};
pub use self::{
    oidc::{Grant, OidcSettings},
    settings::{ServerSettings, TlsSettings},
};
use crate::upkeep;

/// With its parent gone, nobody is waiting for an embedded server's answers.
const ORPHAN_GRACE: Duration = Duration::from_secs(1);

/// How often the rate limiter forgets the callers who are back to a full allowance, and the vault is asked.
const SWEEP_EVERY: Duration = Duration::from_secs(60);

/// A server that has its address, and is yet to answer.
pub struct Server {
    listener: TcpListener,
    metrics: Option<(TcpListener, SocketAddr)>,
    tls: Option<TlsAcceptor>,
    url: String,
    app: App,
}

impl Server {
    /// Takes the address in `settings`. Connections wait from now until [`Self::run`].
    pub fn bind(engine: Engine, mut settings: ServerSettings) -> Result<Self> {
        let (listener, address) = listen::bind(settings.listen, "--listen")?;
        let metrics = settings
            .metrics_listen
            .map(|at| listen::bind(at, "`server.metrics_listen`"))
            .transpose()?;
        let tls = settings.tls.as_ref().map(listen::acceptor).transpose()?;
        let url = local_url(address, tls.is_some());
        let public_url =
            settings.public_url.as_deref().unwrap_or(&url).trim_end_matches('/').to_owned();
        let public = public_url
            .parse::<Uri>()
            .ok()
            .filter(|url| url.scheme().is_some() && url.path() == "/");
        let public = public.ok_or_else(|| {
            Error::invalid(
                "`server.public_url` is a scheme and a host, like https://memory.example.com",
            )
        })?;
        settings.hosts.extend(public.host().map(Into::into));
        let issuer = settings
            .oidc
            .clone()
            .map(|oidc| Issuer::new(oidc, &public_url).map(Arc::new))
            .transpose()?;
        settings.connections = listen::affordable(settings.connections);
        let quota = |rate| Quota::per_second(rate).allow_burst(settings.burst);
        let app = App {
            metrics: Metrics::new(engine.clone()),
            engine,
            public_url,
            issuer,
            embedded: false,
            invitation: None,
            workers: Workers::new(&settings),
            rate: NonZero::new(settings.rate).map(quota).map(RateLimiter::keyed),
            settings,
        };
        Ok(Self { listener, metrics, tls, url, app })
    }

    /// Makes it the private child of one program: it serves no console, and it stops when its
    /// standard input closes, which happens however that program ends.
    #[must_use]
    pub fn embedded(mut self) -> Self {
        self.app.embedded = true;
        self
    }

    /// Makes the link that signs the owner of `space` into the console. It works once, within an
    /// hour, and on this replica only.
    pub fn invite(&mut self, space: SpaceId) -> Result<String> {
        let (invitation, path) = console::Invitation::new(space)?;
        self.app.invitation = Some(invitation);
        Ok(format!("{}{path}", self.url()))
    }

    /// Where it is reached from this machine.
    pub fn url(&self) -> String {
        self.url.clone()
    }

    /// Where its metrics are served without a token, if anywhere.
    pub fn metrics_url(&self) -> Option<String> {
        self.metrics.as_ref().map(|(_, address)| local_url(*address, false) + "/metrics")
    }

    /// Serves until the process is interrupted or told to end, then finishes the requests under
    /// way. `started` is called once such a signal would be handled.
    pub fn run(self, started: impl FnOnce() -> Result<()>) -> Result<()> {
        let failed = |cause| Error::io("cannot start the server", cause);
        let runtime = tokio::runtime::Runtime::new().map_err(failed)?;
        let app = Arc::new(self.app);
        let served = runtime.block_on(async {
            let listener = tokio::net::TcpListener::from_std(self.listener).map_err(failed)?;
            let signal = signal().map_err(failed)?;
            let stop = async {
                tokio::select! {
                    () = signal => app.settings.timeout(),
                    () = input_closed(), if app.embedded => ORPHAN_GRACE,
                }
            };
            started()?;
            app.engine.encode_in_background();
            start_upkeep(app.engine.clone());
            tokio::spawn(sweep_rate_limits(app.clone()));
            tokio::spawn(repeat_missed_erasures(app.clone()));
            if let Some((listener, _)) = self.metrics {
                let (listener, app) =
                    (tokio::net::TcpListener::from_std(listener).map_err(failed)?, app.clone());
                let router = router::metrics_router(app.clone());
                tokio::spawn(async move {
                    listen::serve(listener, router, None, &app.settings, pending()).await
                });
            }
            listen::serve(listener, router::router(app.clone()), self.tls, &app.settings, stop)
                .await;
            Ok(())
        });
        // Whatever is still at work was never acknowledged, and its transaction rolls back.
        runtime.shutdown_background();
        served
    }
}

/// What every handler shares.
pub(crate) struct App {
    /// To be called only through `workers`.
    pub(crate) engine: Engine,
    pub(crate) settings: ServerSettings,
    pub(crate) embedded: bool,
    /// With no slash at its end.
    public_url: String,
    issuer: Option<Arc<Issuer>>,
    invitation: Option<console::Invitation>,
    workers: Workers,
    /// By token and space; none if there is no limit.
    rate: Option<DefaultKeyedRateLimiter<(String, SpaceId)>>,
    metrics: Metrics,
}

impl App {
    /// Gives `request` a place in the queue, out of the share of its tenant.
    fn enter(&self, visitor: &Visitor, request: &Parts) -> Result<Place> {
        let connection = request.extensions.get::<Activity>().expect("set for every request");
        self.workers.enter(visitor.tenant(), connection.busy())
    }

    /// Runs `work` for a caller who is not yet known.
    async fn run_anonymous<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Engine) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let engine = self.engine.clone();
        self.workers.run_anonymous(move || work(&engine)).await
    }

    pub(crate) async fn read_body(&self, body: Body) -> Result<Bytes, Refusal> {
        input::body(body, self.engine.settings().limits.request_bytes, self.settings.timeout())
            .await
    }
}

/// Replicas need not agree on who does a space's upkeep: the space notes when it began.
fn start_upkeep(engine: Engine) {
    let handles = |list: fn(&Engine) -> Result<Vec<SpaceId>>| {
        let engine = engine.clone();
        move || {
            let engine = engine.clone();
            Ok(list(&engine)?.into_iter().map(move |id| Ok(engine.space(id, Role::Admin)?.into())))
        }
    };
    upkeep::in_background(handles(Engine::spaces));
    upkeep::sync_in_background(handles(Engine::synced_spaces));
}

/// A database may be restored under a running server, and must not go on serving what was erased.
async fn repeat_missed_erasures(app: Arc<App>) {
    loop {
        tokio::time::sleep(SWEEP_EVERY).await;
        let engine = app.engine.clone();
        if let Err(error) = workers::blocking(move || engine.repeat_missed_erasures()).await {
            tracing::warn!(%error, "the vault was not asked for missed erasures");
        }
    }
}

fn local_url(address: SocketAddr, has_tls: bool) -> String {
    let scheme = if has_tls { "https" } else { "http" };
    match address.ip().is_unspecified() {
        true => format!("{scheme}://localhost:{}", address.port()),
        false => format!("{scheme}://{address}"),
    }
}

async fn sweep_rate_limits(app: Arc<App>) {
    while let Some(rate) = &app.rate {
        tokio::time::sleep(SWEEP_EVERY).await;
        rate.retain_recent();
    }
}

#[cfg(unix)]
fn signal() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut interrupt, mut end) =
        (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = end.recv() => {}
        }
    })
}

#[cfg(windows)]
fn signal() -> io::Result<impl Future<Output = ()>> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move {
        interrupt.recv().await;
    })
}

async fn input_closed() {
    let (closed, wait) = oneshot::channel();
    std::thread::spawn(move || closed.send(io::copy(&mut io::stdin(), &mut io::sink())));
    let _ = wait.await;
}
