//! The bridge to the asynchronous client.
//!
//! One thread serves the sockets and timers of the whole process, and a caller merely sleeps until
//! its answer is there. The `postgres` crate runs a runtime on the caller's thread instead, and so
//! panics when it is used or dropped on a thread that already has one.

use std::{io, sync::LazyLock};

use tokio::{
    runtime::{Builder, Runtime},
    task::coop::unconstrained,
};

use crate::domain::{Error, Result};

static RUNTIME: LazyLock<io::Result<Runtime>> = LazyLock::new(|| {
    let mut builder = Builder::new_multi_thread();
    builder.worker_threads(1).thread_name("wellkept-postgres").enable_all().build()
});

/// Sleeps until `future` is ready.
pub(super) fn block_on<T>(future: impl Future<Output = T>) -> Result<T> {
    let failed = |cause| Error::unavailable(format!("cannot start the PostgreSQL client: {cause}"));
    let _context = RUNTIME.as_ref().map_err(failed)?.enter();
    // If the caller is a Tokio task, its budget would run out and never be renewed.
    Ok(pollster::block_on(unconstrained(future)))
}
