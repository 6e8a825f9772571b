//! Connections that are opened on demand and kept, with a bounded wait when all are in use.

use std::{
    ops::{Deref, DerefMut},
    thread::{self, ThreadId},
    time::Duration,
};

use parking_lot::{Condvar, Mutex};

use super::{address::Address, connection::Connection, driver::Driver};
use crate::domain::{Error, Result};

/// A transaction lasts milliseconds, so a longer wait for a connection means overload.
const PATIENCE: Duration = Duration::from_secs(5);

pub(super) struct Pool {
    stock: Mutex<Stock>,
    returned: Condvar,
    address: Address,
    driver: Driver,
}

#[derive(Default)]
struct Stock {
    idle: Vec<Connection>,
    /// One entry for each connection on loan.
    borrowers: Vec<ThreadId>,
}

impl Pool {
    pub(super) fn new(address: Address) -> Result<Self> {
        let driver = Driver::start()?;
        Ok(Self { stock: Mutex::default(), returned: Condvar::new(), address, driver })
    }

    pub(super) fn lease(&self, may_wait: bool) -> Result<Lease<'_>> {
        let (borrower, size) = (thread::current().id(), self.address.pool_size);
        // A thread that reads the shared space inside a transaction needs a second connection. If it
        // had to wait, all the borrowers could end up waiting for each other.
        let is_full = |stock: &mut Stock| {
            stock.borrowers.len() >= size && !stock.borrowers.contains(&borrower)
        };
        let mut stock = self.stock.lock();
        if may_wait {
            self.returned.wait_while_for(&mut stock, is_full, PATIENCE);
        }
        if is_full(&mut stock) {
            return Err(Error::unavailable(format!(
                "all {size} connections to PostgreSQL are busy; try again, or raise pool_size in \
                 the database URL"
            )));
        }
        stock.borrowers.push(borrower);
        // This is how service resumes after the server restarts.
        stock.idle.retain(Connection::is_usable);
        let connection = stock.idle.pop();
        drop(stock);

        let mut lease = Lease { pool: self, borrower, connection };
        if lease.connection.is_none() {
            lease.connection = Some(Connection::open(&self.driver, &self.address)?);
        }
        Ok(lease)
    }
}

/// A connection on loan. Dropping it rolls back its transaction.
pub(super) struct Lease<'a> {
    pool: &'a Pool,
    borrower: ThreadId,
    connection: Option<Connection>,
}

impl Deref for Lease<'_> {
    type Target = Connection;

    fn deref(&self) -> &Connection {
        self.connection.as_ref().expect("a lease is handed out with a connection")
    }
}

impl DerefMut for Lease<'_> {
    fn deref_mut(&mut self) -> &mut Connection {
        self.connection.as_mut().expect("a lease is handed out with a connection")
    }
}

impl Drop for Lease<'_> {
    fn drop(&mut self) {
        let mut connection = self.connection.take().filter(Connection::is_usable);
        connection.iter_mut().for_each(Connection::reset);
        let mut stock = self.pool.stock.lock();
        if let Some(place) = stock.borrowers.iter().position(|id| *id == self.borrower) {
            stock.borrowers.swap_remove(place);
        }
        if stock.idle.len() < self.pool.address.pool_size {
            stock.idle.extend(connection);
        }
        self.pool.returned.notify_one();
    }
}
