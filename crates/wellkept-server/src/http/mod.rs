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
mod refusal;
mod router;
mod settings;
mod streams;
mod visitor;
mod workers;

use std::{
    io,
    net::{SocketAddr, TcpListener},
    num::NonZero,
    sync::Arc,
    time::Duration,
};

use axum::{
    body::{Body, Bytes},
    http::request::Parts,
};
use governor::{DefaultKeyedRateLimiter, Quota, RateLimiter};
use tokio::sync::oneshot;
use wellkept::{Engine, Error, Result, Role, SpaceId};

pub(crate) use self::refusal::{Refusal, json};
pub use self::settings::ServerSettings;
use self::{
    connection::Activity,
    metrics::Metrics,
    visitor::Visitor,
    workers::{Place, Workers},
};
use crate::upkeep;

/// With its parent gone, nobody is waiting for an embedded server's answers.
const ORPHAN_GRACE: Duration = Duration::from_secs(1);

/// How often the rate limiter forgets the callers who are back to a full allowance.
const SWEEP_EVERY: Duration = Duration::from_secs(60);

/// A server that has its address, and is yet to answer.
pub struct Server {
    listener: TcpListener,
    address: SocketAddr,
    app: App,
}

impl Server {
    /// Takes the address in `settings`. Connections wait from now until [`Self::run`].
    pub fn bind(engine: Engine, mut settings: ServerSettings) -> Result<Self> {
        let failed = |cause: io::Error| {
            let address = settings.listen;
            let message =
                format!("cannot listen on {address}: {cause}; name another with --listen");
            Error::unavailable(message).caused_by(cause)
        };
        let listener = TcpListener::bind(settings.listen).map_err(failed)?;
        listener.set_nonblocking(true).map_err(failed)?;
        let address = listener.local_addr().map_err(failed)?;
        settings.connections = listen::affordable(settings.connections);
        let quota = |rate| Quota::per_second(rate).allow_burst(settings.burst);
        let app = App {
            engine,
            embedded: false,
            invitation: None,
            workers: Workers::new(&settings),
            rate: NonZero::new(settings.rate).map(quota).map(RateLimiter::keyed),
            metrics: Metrics::new(),
            settings,
        };
        Ok(Self { listener, address, app })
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
        match self.address {
            address if address.ip().is_unspecified() => {
                format!("http://localhost:{}", address.port())
            }
            address => format!("http://{address}"),
        }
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
            listen::serve(listener, router::router(app.clone()), &app.settings, stop).await;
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
    upkeep::in_background(move || {
        let engine = engine.clone();
        Ok(engine.spaces()?.into_iter().map(move |id| Ok(engine.space(id, Role::Admin)?.into())))
    });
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
