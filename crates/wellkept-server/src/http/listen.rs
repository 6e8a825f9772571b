//! Accepting connections, and letting them finish.

use std::{net::SocketAddr, num::NonZero, pin::pin, sync::Arc, time::Duration};

use axum::Router;
use hyper_util::service::TowerToHyperService;
use tokio::{
    net::{TcpListener, TcpStream},
    sync::{Notify, OwnedSemaphorePermit, Semaphore, watch},
    time::{sleep, timeout},
};
use tokio_rustls::TlsAcceptor;
use wellkept::{Error, Result};

use super::{ServerSettings, TlsSettings, connection::Connections};

/// Accepting fails while the system is out of file descriptors, which passes.
const PAUSE_AFTER_FAILURE: Duration = Duration::from_millis(100);

/// Takes an address. `setting` names it for whoever must change it.
pub(super) fn bind(
    address: SocketAddr,
    setting: &str,
) -> Result<(std::net::TcpListener, SocketAddr)> {
    let bind = || {
        let listener = std::net::TcpListener::bind(address)?;
        listener.set_nonblocking(true)?;
        listener.local_addr().map(|address| (listener, address))
    };
    bind().map_err(|cause| {
        Error::unavailable(format!(
            "cannot listen on {address}: {cause}; name another with {setting}"
        ))
        .caused_by(cause)
    })
}

pub(super) fn acceptor(TlsSettings { certificate, key }: &TlsSettings) -> Result<TlsAcceptor> {
    let config = wellkept_tls::server::config(certificate, key).map_err(|cause| {
        Error::invalid(format!(
            "cannot serve TLS with {} and {}: {cause}; `server.tls` takes a certificate and its key, as PEM",
            certificate.display(),
            key.display()
        ))
    })?;
    Ok(Arc::new(config).into())
}

/// Raises the process's limit on open files, and returns how many of the `wanted` connections it
/// allows. Half of the files are left for the store and for exports.
pub(super) fn affordable(wanted: NonZero<u16>) -> NonZero<u16> {
    let files = rlimit::increase_nofile_limit(2 * u64::from(wanted.get())).ok();
    let allowed = files.and_then(|files| NonZero::new(u16::try_from(files / 2).ok()?));
    allowed.map_or(wanted, |allowed| allowed.min(wanted))
}

/// Serves until `stop` gives the time that the requests under way may still take.
pub(super) async fn serve(
    listener: TcpListener,
    router: Router,
    tls: Option<TlsAcceptor>,
    settings: &ServerSettings,
    stop: impl Future<Output = Duration>,
) {
    let connections = Arc::new(Connections {
        router: TowerToHyperService::new(router),
        tls,
        time_limit: settings.timeout(),
        room: Arc::new(Semaphore::new(settings.connections.get().into())),
        evict: Notify::new(),
    });
    let stopping = watch::Sender::new(());
    let mut stop = pin!(stop);

    let grace = loop {
        let (stream, permit) = tokio::select! {
            accepted = accept(&listener, &connections) => accepted,
            grace = &mut stop => break grace,
        };
        let serving = connections.clone().serve(stream, stopping.subscribe());
        tokio::spawn(async move {
            serving.await;
            drop(permit);
        });
    };
    drop(listener);
    tracing::info!("stopping");
    stopping.send_replace(());
    if timeout(grace, stopping.closed()).await.is_err() {
        tracing::warn!("stopped with requests unanswered");
    }
}

/// The next connection, once there is room for it. On a full server it replaces an idle one.
async fn accept(
    listener: &TcpListener,
    connections: &Connections,
) -> (TcpStream, OwnedSemaphorePermit) {
    let stream = loop {
        match listener.accept().await {
            Ok((stream, _)) => break stream,
            Err(cause) => tracing::warn!(%cause, "cannot accept a connection"),
        }
        sleep(PAUSE_AFTER_FAILURE).await;
    };
    if connections.room.available_permits() == 0 {
        connections.evict.notify_one();
    }
    let permit = connections.room.clone().acquire_owned().await;
    (stream, permit.expect("the semaphore is never closed"))
}
