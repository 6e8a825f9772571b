//! Serving one connection, and deciding when it ends.

use std::{
    convert::Infallible,
    pin::Pin,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    task::{Context, Poll, ready},
    time::Duration,
};

use axum::{
    Router,
    body::Bytes,
    http::{HeaderValue, Request, header::CONNECTION},
    response::Response,
};
use hyper::{
    body::{Body, Frame, Incoming, SizeHint},
    server::conn::http1,
    service::{Service, service_fn},
};
use hyper_util::{
    rt::{TokioIo, TokioTimer},
    service::TowerToHyperService,
};
use tokio::{
    io::{self, AsyncRead, AsyncWrite, AsyncWriteExt},
    net::TcpStream,
    sync::{Notify, Semaphore, watch},
    time::{sleep, timeout},
};
use tokio_io_timeout::TimeoutWriter;
use tokio_rustls::TlsAcceptor;

/// How long the rest of a refused request is read and thrown away. Many clients send all of a body
/// before they read, and would see only a broken pipe if the socket were closed under them.
const LINGER: Duration = Duration::from_secs(5);

/// The time that a client has, even on a full server, to send a request or to take a reply.
const LEAST_IDLE_TIME: Duration = Duration::from_secs(1);

/// What the connections of a server share.
pub(super) struct Connections {
    pub(super) router: TowerToHyperService<Router>,
    pub(super) tls: Option<TlsAcceptor>,
    pub(super) time_limit: Duration,
    /// A permit for each open connection.
    pub(super) room: Arc<Semaphore>,
    /// Each notification closes the connection that has been idle longest.
    pub(super) evict: Notify,
}

impl Connections {
    /// Serves `stream` until it ends or is evicted. The server does not stop while `stopping` is held.
    pub(super) async fn serve(self: Arc<Self>, stream: TcpStream, stopping: watch::Receiver<()>) {
        let activity = Activity::default();
        // Without this, a reply in two writes waits for the client's delayed acknowledgement.
        let _ = stream.set_nodelay(true);
        let converse = async {
            let Some(tls) = &self.tls else {
                return self.converse(stream, &activity, stopping).await;
            };
            if let Ok(Ok(stream)) = timeout(self.time_limit, tls.accept(stream)).await {
                self.converse(stream, &activity, stopping).await;
            }
        };
        tokio::select! {
            () = converse => {}
            () = self.evicted(&activity) => {}
        }
    }

    async fn converse(
        self: &Arc<Self>,
        stream: impl AsyncRead + AsyncWrite + Send + 'static,
        activity: &Activity,
        mut stopping: watch::Receiver<()>,
    ) {
        let mut stream = TimeoutWriter::new(stream);
        stream.set_timeout(Some(self.time_limit));
        let service = service_fn(|request| self.clone().answer(request, activity.clone()));
        // The limit on headers also closes a connection that has been idle for as long.
        let mut connection = http1::Builder::new()
            .timer(TokioTimer::new())
            .header_read_timeout(self.time_limit)
            .serve_connection(TokioIo::new(Box::pin(stream)), service);
        tokio::select! {
            _ = &mut connection => {}
            _ = stopping.changed() => {
                Pin::new(&mut connection).graceful_shutdown();
                let _ = (&mut connection).await;
            }
        }
        let mut stream = connection.into_parts().io.into_inner();
        drop(stopping);
        let _ = stream.shutdown().await;
        let _ = timeout(LINGER, io::copy(&mut stream, &mut io::sink())).await;
    }

    async fn answer(
        self: Arc<Self>,
        mut request: Request<Incoming>,
        activity: Activity,
    ) -> Result<Response, Infallible> {
        request.extensions_mut().insert(activity);
        let read = Arc::new(AtomicBool::new(request.body().is_end_stream()));
        let request = request.map(|body| WatchedBody { body, read: read.clone() });
        let mut response = self.router.call(request).await?;
        // After an unread body, hyper may close the connection without telling the client, whose
        // next request would be lost. On a full server, clients take turns.
        if !read.load(Relaxed) || self.room.available_permits() == 0 {
            response.headers_mut().insert(CONNECTION, HeaderValue::from_static("close"));
        }
        Ok(response)
    }

    /// Returns when this connection is to make room for a new one.
    async fn evicted(&self, activity: &Activity) {
        let mut requests = activity.0.subscribe();
        loop {
            let _ = requests.wait_for(|&count| count == 0).await;
            let chosen = async {
                sleep(LEAST_IDLE_TIME).await;
                self.evict.notified().await;
            };
            tokio::select! {
                biased;
                _ = requests.changed() => {}
                // Another connection may have ended since the notification was sent.
                () = chosen => if self.room.available_permits() == 0 { return },
            }
        }
    }
}

/// Counts a connection's requests that have a place in the queue. With none it is idle, whatever
/// its client is sending, since it counts against no tenant's share.
#[derive(Clone, Default)]
pub(super) struct Activity(watch::Sender<usize>);

/// Keeps a connection from being evicted.
pub(super) struct Busy(Activity);

impl Activity {
    pub(super) fn busy(&self) -> Busy {
        self.0.send_modify(|count| *count += 1);
        Busy(self.clone())
    }
}

impl Drop for Busy {
    fn drop(&mut self) {
        self.0.0.send_modify(|count| *count -= 1);
    }
}

/// A request's body, which notes whether it was read to its end.
struct WatchedBody {
    body: Incoming,
    read: Arc<AtomicBool>,
}

impl Body for WatchedBody {
    type Data = Bytes;
    type Error = hyper::Error;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
    ) -> Poll<Option<hyper::Result<Frame<Bytes>>>> {
        let frame = ready!(Pin::new(&mut self.body).poll_frame(context));
        self.read.store(frame.is_none(), Relaxed);
        Poll::Ready(frame)
    }

    fn size_hint(&self) -> SizeHint {
        self.body.size_hint()
    }
}
