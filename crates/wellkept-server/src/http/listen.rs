//! Accepting connections, and letting them finish.

use std::{pin::pin, sync::Arc, time::Duration};

use axum::Router;
use hyper::server::conn::http1;
use hyper_util::{
    rt::{TokioIo, TokioTimer},
    service::TowerToHyperService,
};
use tokio::{
    io::{self, AsyncWriteExt},
    net::{TcpListener, TcpStream},
    sync::{Semaphore, watch},
    time::timeout,
};

use super::ServerSettings;

/// Accepting fails while the process is out of file descriptors, which passes.
const PAUSE_AFTER_FAILURE: Duration = Duration::from_millis(100);

/// How long the rest of a refused request is read and thrown away. Many clients send all of a body
/// before they read, and would see only a broken pipe if the socket were closed under them.
const LINGER: Duration = Duration::from_secs(5);

/// Serves until `stop` gives the time that the requests under way may still take.
pub(super) async fn serve(
    listener: TcpListener,
    router: Router,
    settings: &ServerSettings,
    stop: impl Future<Output = Duration>,
) {
    let room = Arc::new(Semaphore::new(settings.connections.get().into()));
    let stopping = watch::Sender::new(());
    let mut stop = pin!(stop);

    let grace = loop {
        let accept = async { (room.clone().acquire_owned().await, listener.accept().await) };
        let (place, accepted) = tokio::select! {
            accepted = accept => accepted,
            grace = &mut stop => break grace,
        };
        match accepted {
            Ok((stream, _)) => {
                let talk =
                    converse(stream, router.clone(), settings.timeout(), stopping.subscribe());
                tokio::spawn(async move {
                    talk.await;
                    drop(place);
                });
            }
            Err(cause) => {
                tracing::warn!(%cause, "cannot accept a connection");
                tokio::time::sleep(PAUSE_AFTER_FAILURE).await;
            }
        }
    };
    drop(listener);
    tracing::info!("stopping");
    stopping.send_replace(());
    if timeout(grace, stopping.closed()).await.is_err() {
        tracing::warn!("stopped with requests unanswered");
    }
}

/// Serves one connection. The server does not stop while `stopping` is held.
async fn converse(
    stream: TcpStream,
    router: Router,
    patience: Duration,
    mut stopping: watch::Receiver<()>,
) {
    // Without this, a reply in two writes waits for the client's delayed acknowledgement.
    let _ = stream.set_nodelay(true);
    // The time limit also closes a connection that has been idle for as long.
    let mut connection = http1::Builder::new()
        .timer(TokioTimer::new())
        .header_read_timeout(patience)
        .serve_connection(TokioIo::new(stream), TowerToHyperService::new(router));
    tokio::select! {
        _ = &mut connection => {}
        _ = stopping.changed() => {
            std::pin::Pin::new(&mut connection).graceful_shutdown();
            let _ = (&mut connection).await;
        }
    }
    let mut stream = connection.into_parts().io.into_inner();
    drop(stopping);
    let _ = stream.shutdown().await;
    let _ = timeout(LINGER, io::copy(&mut stream, &mut io::sink())).await;
}
