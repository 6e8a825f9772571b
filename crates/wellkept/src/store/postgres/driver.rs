//! The bridge to the asynchronous client.
//!
//! The sockets are served by a thread of their own, and a caller merely sleeps until its answer is
//! there. The usual blocking client runs a runtime on the caller's thread instead, and so panics
//! when it is used or dropped on a thread that already has one.

use std::{
    pin::pin,
    sync::Arc,
    task::{Context, Poll, Wake, Waker},
    thread::{self, Thread},
    time::{Duration, Instant},
};

use tokio::runtime::{Builder, Runtime};

use crate::domain::{Error, Result};

/// The thread that serves the sockets. It ends when this is dropped.
pub(super) struct Driver(Option<Runtime>);

impl Driver {
    pub(super) fn start() -> Result<Self> {
        let runtime = Builder::new_multi_thread()
            .worker_threads(1)
            .thread_name("wellkept-postgres")
            .enable_all()
            .build()
            .map_err(|cause| Error::io("cannot start the PostgreSQL client", cause))?;
        Ok(Self(Some(runtime)))
    }

    pub(super) fn spawn(&self, task: impl Future<Output = ()> + Send + 'static) {
        self.0.as_ref().expect("only `drop` takes the runtime").spawn(task);
    }
}

impl Drop for Driver {
    fn drop(&mut self) {
        if let Some(runtime) = self.0.take() {
            runtime.shutdown_background();
        }
    }
}

/// Sleeps until `future` is ready; `None` if `patience` passes with no sign of progress.
pub(super) fn wait<T>(patience: Duration, future: impl Future<Output = T>) -> Option<T> {
    struct Sleeper(Thread);

    impl Wake for Sleeper {
        fn wake(self: Arc<Self>) {
            self.0.unpark();
        }
    }

    let waker = Waker::from(Arc::new(Sleeper(thread::current())));
    let mut future = pin!(future);
    loop {
        if let Poll::Ready(value) = future.as_mut().poll(&mut Context::from_waker(&waker)) {
            return Some(value);
        }
        let asleep = Instant::now();
        thread::park_timeout(patience);
        if asleep.elapsed() >= patience {
            return None;
        }
    }
}
