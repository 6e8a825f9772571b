//! Connections that are opened on demand and kept, with a bounded wait when all are in use.

use std::{
    cell::Cell,
    marker::PhantomData,
    ops::{Deref, DerefMut},
    time::Duration,
};

use deadpool::managed::{self, Metrics, Object, PoolError, QueueMode, RecycleError, RecycleResult};

use super::{address::Address, connection::Connection, driver::block_on};
use crate::domain::{Error, Result};

/// A transaction lasts milliseconds, so a longer wait for a connection means overload.
const WAIT_TIMEOUT: Duration = Duration::from_secs(5);

thread_local! {
    /// How many connections this thread holds.
    static LEASES: Cell<usize> = const { Cell::new(0) };
}

pub(super) struct Pool {
    main: managed::Pool<Address>,
    /// A thread that reads the shared space inside a transaction needs a second connection. If it
    /// waited for one of `main`, all their holders could end up waiting for each other.
    reserve: managed::Pool<Address>,
}

impl Pool {
    pub(super) fn new(address: &Address) -> Self {
        let pool = || {
            let builder = managed::Pool::builder(address.clone()).max_size(address.pool_size);
            let builder = builder.queue_mode(QueueMode::Lifo).runtime(deadpool::Runtime::Tokio1);
            builder.build().expect("a pool that has a runtime can be built")
        };
        Self { main: pool(), reserve: pool() }
    }

    pub(super) fn lease(&self, may_wait: bool) -> Result<Lease<'_>> {
        let get = |pool: &managed::Pool<Address>, may_wait| {
            let wait = Some(if may_wait { WAIT_TIMEOUT } else { Duration::ZERO });
            let timeouts = managed::Timeouts { wait, ..Default::default() };
            block_on(pool.timeout_get(&timeouts))
        };
        let is_nested = LEASES.get() > 0;
        let connection = match get(&self.main, may_wait && !is_nested)? {
            Err(PoolError::Timeout(_)) if is_nested => get(&self.reserve, may_wait)?,
            connection => connection,
        };
        let connection = connection.map_err(|cause| match cause {
            PoolError::Backend(error) => error,
            _ => Error::unavailable(format!(
                "all {} connections to PostgreSQL are busy; try again, or raise pool_size in the \
                 database URL",
                self.main.manager().pool_size
            )),
        })?;
        LEASES.set(LEASES.get() + 1);
        Ok(Lease { connection, scope: PhantomData })
    }
}

impl managed::Manager for Address {
    type Type = Connection;
    type Error = Error;

    async fn create(&self) -> Result<Connection> {
        Connection::open(self).await
    }

    /// A broken connection is replaced, which is how service resumes after the server restarts.
    async fn recycle(&self, connection: &mut Connection, _: &Metrics) -> RecycleResult<Error> {
        if connection.is_usable() { Ok(()) } else { Err(RecycleError::message("it is broken")) }
    }
}

/// A connection on loan. Dropping it rolls back its transaction.
pub(super) struct Lease<'a> {
    connection: Object<Address>,
    /// Keeps it within the pool's life, and on the thread that counted it.
    scope: PhantomData<(&'a Pool, *const ())>,
}

impl Deref for Lease<'_> {
    type Target = Connection;

    fn deref(&self) -> &Connection {
        &self.connection
    }
}

impl DerefMut for Lease<'_> {
    fn deref_mut(&mut self) -> &mut Connection {
        &mut self.connection
    }
}

impl Drop for Lease<'_> {
    fn drop(&mut self) {
        self.connection.reset();
        LEASES.set(LEASES.get() - 1);
    }
}
