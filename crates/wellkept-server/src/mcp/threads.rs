//! Which thread a tool's work runs on.
//!
//! Tokio's blocking threads take turns, and each gathers memory of its own. Calls mostly come one at a
//! time, so one thread takes all that find it free.

use std::sync::LazyLock;

use tokio::{
    runtime::{Builder, Handle, Runtime},
    sync::Mutex,
    task::JoinError,
};

static USUAL: LazyLock<Option<Mutex<Runtime>>> = LazyLock::new(|| {
    Builder::new_current_thread().max_blocking_threads(1).build().ok().map(Mutex::new)
});

pub(super) async fn run<T: Send + 'static>(
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<T, JoinError> {
    let turn = USUAL.as_ref().and_then(|usual| usual.try_lock().ok());
    let pool = turn.as_ref().map_or_else(Handle::current, |usual| usual.handle().clone());
    let work = move || {
        let _turn = turn;
        work()
    };
    pool.spawn_blocking(work).await
}
