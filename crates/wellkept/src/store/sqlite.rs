//! The store in one SQLite file, shared by any number of processes.
//!
//! The write-ahead log lets readers run beside the one writer. Opening an up-to-date store writes
//! nothing, so it never waits either.

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use parking_lot::Mutex;
use rusqlite::{Connection, ErrorCode as Sqlite3, TransactionBehavior, types::ValueRef};

use super::{
    Access, Database, Row, Transaction, Value,
    migrations::{self, Dialect},
};
use crate::{Error, Result};

const DIALECT: Dialect = Dialect {
    serial: "INTEGER PRIMARY KEY AUTOINCREMENT",
    name: "TEXT",
    bytes: "BLOB",
    clustered: "WITHOUT ROWID",
};

/// How long a writer waits for its turn. Wellkept's own transactions last under a second.
const PATIENCE: Duration = Duration::from_secs(60);

/// Vectors come in rows of about 2 KiB, which would leave smaller pages half empty.
const PAGE_BYTES: u32 = 8192;

/// Each idle connection keeps a page cache of up to 2 MiB.
const IDLE_CONNECTIONS: usize = 4;

pub(crate) struct Sqlite {
    path: PathBuf,
    idle: Mutex<Vec<Connection>>,
}

impl Sqlite {
    /// Opens the store at `path`, creating it or bringing it up to date as needed.
    pub(crate) fn open(path: &Path) -> Result<Self> {
        create_privately(path)
            .map_err(|cause| Error::unavailable(format!(
                "cannot create the store at {}: {cause}; choose a home folder that you can write to",
                path.display()
            )))?;
        let store = Self { path: path.to_owned(), idle: Mutex::default() };
        let mut connection = store.connect()?;
        store.migrate(&mut connection)?;
        store.idle.lock().push(connection);
        Ok(store)
    }

    fn connect(&self) -> Result<Connection> {
        if let Some(connection) = self.idle.lock().pop() {
            return Ok(connection);
        }
        let connect = || {
            let connection = Connection::open(&self.path)?;
            connection.busy_timeout(PATIENCE)?;
            connection.set_prepared_statement_cache_capacity(64);
            connection.execute_batch(
                "PRAGMA secure_delete = ON; PRAGMA fullfsync = ON; PRAGMA temp_store = MEMORY;",
            )?;
            Ok(connection)
        };
        connect().map_err(|cause| self.explain(cause))
    }

    fn migrate(&self, connection: &mut Connection) -> Result<()> {
        let explain = |cause| self.explain(cause);
        let script = |connection: &Connection| {
            let version: u32 = connection
                .pragma_query_value(None, "user_version", |row| row.get(0))
                .map_err(explain)?;
            migrations::script_from(version as usize, &DIALECT)
        };
        if script(connection)?.is_empty() {
            return Ok(());
        }
        enable_log(connection).map_err(explain)?;
        let transaction = connection
            .transaction_with_behavior(TransactionBehavior::Immediate)
            .map_err(explain)?;
        // Another process may have migrated while this one waited for the lock.
        let script = script(&transaction)?;
        let latest = migrations::LATEST;
        transaction
            .execute_batch(&format!("{script} PRAGMA user_version = {latest};"))
            .and_then(|()| transaction.commit())
            .map_err(explain)
    }

    /// Turns SQLite's failure into one that says what to do about it.
    fn explain(&self, cause: rusqlite::Error) -> Error {
        let path = self.path.display();
        let error = match cause.sqlite_error_code() {
            Some(Sqlite3::DatabaseBusy | Sqlite3::DatabaseLocked) => Error::unavailable(format!(
                "another process is holding {path} locked; nothing was changed, so try again"
            )),
            Some(Sqlite3::DiskFull) => Error::unavailable(format!(
                "the disk that holds {path} is full; nothing was changed, so free some space and \
                 try again"
            )),
            Some(Sqlite3::ReadOnly | Sqlite3::CannotOpen | Sqlite3::PermissionDenied) => {
                Error::unavailable(format!(
                    "cannot write to {path}: {cause}; check the permissions of it and its folder"
                ))
            }
            Some(Sqlite3::DatabaseCorrupt | Sqlite3::NotADatabase) => {
                Error::damaged(format_args!("{path}: {cause}"))
            }
            _ => Error::unavailable(format!(
                "cannot use {path}: {cause}; check the disk and its free space"
            )),
        };
        error.caused_by(cause)
    }
}

/// Creates the file and its folder, for their owner alone. SQLite gives its side files the same mode.
fn create_privately(path: &Path) -> std::io::Result<()> {
    // Closing any handle to the file would drop the locks that this process's connections hold.
    if path.exists() {
        return Ok(());
    }
    let mut folder = std::fs::DirBuilder::new();
    let mut file = std::fs::OpenOptions::new();
    #[cfg(unix)]
    {
        use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
        folder.mode(0o700);
        file.mode(0o600);
    }
    if let Some(parent) = path.parent() {
        folder.recursive(true).create(parent)?;
    }
    match file.write(true).create_new(true).open(path) {
        Err(error) if error.kind() != std::io::ErrorKind::AlreadyExists => Err(error),
        _ => Ok(()),
    }
}

/// Switches to the write-ahead log. SQLite does not wait for a rival here, so this does.
fn enable_log(connection: &Connection) -> rusqlite::Result<()> {
    const PAUSE: Duration = Duration::from_millis(10);
    let mut waited = Duration::ZERO;
    loop {
        let sql = format!("PRAGMA page_size = {PAGE_BYTES}; PRAGMA journal_mode = WAL;");
        match connection.execute_batch(&sql) {
            Err(error)
                if error.sqlite_error_code() == Some(Sqlite3::DatabaseBusy)
                    && waited < PATIENCE =>
            {
                std::thread::sleep(PAUSE);
                waited += PAUSE;
            }
            done => return done,
        }
    }
}

impl Database for Sqlite {
    fn begin(&self, access: Access) -> Result<Box<dyn Transaction + '_>> {
        let (patience, sql) = match access {
            Access::Read => (PATIENCE, "BEGIN"),
            Access::Write => (PATIENCE, "PRAGMA synchronous = FULL; BEGIN IMMEDIATE"),
            Access::Derive => (PATIENCE, "PRAGMA synchronous = NORMAL; BEGIN IMMEDIATE"),
            Access::Aside => (Duration::ZERO, "PRAGMA synchronous = NORMAL; BEGIN IMMEDIATE"),
        };
        let lease = Lease { store: self, connection: Some(self.connect()?) };
        lease.run(|connection| {
            connection.busy_timeout(patience)?;
            connection.execute_batch(sql)
        })?;
        Ok(Box::new(lease))
    }

    fn check(&self) -> Result<Vec<String>> {
        let mut problems = Vec::new();
        self.begin(Access::Read)?.query("PRAGMA integrity_check(10)", &[], &mut |row| {
            problems.push(row.get::<String>(0)?);
            Ok(())
        })?;
        problems.retain(|line| line != "ok");
        Ok(problems)
    }
}

/// A connection on loan from the store, inside a transaction.
struct Lease<'a> {
    store: &'a Sqlite,
    connection: Option<Connection>,
}

impl Lease<'_> {
    fn run<T>(&self, work: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Result<T> {
        let connection = self.connection.as_ref().expect("only `drop` takes the connection");
        work(connection).map_err(|cause| self.store.explain(cause))
    }
}

impl Transaction for Lease<'_> {
    fn execute(&mut self, sql: &str, params: &[Value<'_>]) -> Result<u64> {
        self.run(|connection| Ok(connection.prepare_cached(sql)?.execute(bind(params))? as u64))
    }

    fn query(
        &mut self,
        sql: &str,
        params: &[Value<'_>],
        visit: &mut dyn FnMut(&dyn Row) -> Result<()>,
    ) -> Result<()> {
        self.run(|connection| {
            let mut statement = connection.prepare_cached(sql)?;
            let mut rows = statement.query(bind(params))?;
            while let Some(row) = rows.next()? {
                if let Err(error) = visit(row) {
                    return Ok(Err(error));
                }
            }
            Ok(Ok(()))
        })?
    }

    fn commit(self: Box<Self>) -> Result<()> {
        self.run(|connection| connection.execute_batch("COMMIT"))
    }
}

impl Drop for Lease<'_> {
    fn drop(&mut self) {
        let Some(connection) = self.connection.take() else { return };
        let clean = connection.is_autocommit() || connection.execute_batch("ROLLBACK").is_ok();
        let mut idle = self.store.idle.lock();
        if clean && idle.len() < IDLE_CONNECTIONS {
            idle.push(connection);
        }
    }
}

fn bind<'a>(params: &'a [Value<'a>]) -> impl rusqlite::Params + 'a {
    rusqlite::params_from_iter(params.iter().map(|value| match *value {
        Value::Null => ValueRef::Null,
        Value::Integer(number) => ValueRef::Integer(number),
        Value::Text(text) => ValueRef::Text(text.as_bytes()),
        Value::Bytes(bytes) => ValueRef::Blob(bytes),
    }))
}

impl Row for rusqlite::Row<'_> {
    fn value(&self, column: usize) -> Result<Value<'_>> {
        match self.get_ref(column) {
            Ok(ValueRef::Null) => Ok(Value::Null),
            Ok(ValueRef::Integer(number)) => Ok(Value::Integer(number)),
            Ok(ValueRef::Blob(bytes)) => Ok(Value::Bytes(bytes)),
            Ok(ValueRef::Text(bytes)) => std::str::from_utf8(bytes)
                .map(Value::Text)
                .map_err(|_| Error::damaged("text that is not UTF-8")),
            Ok(ValueRef::Real(_)) | Err(_) => Err(Error::damaged("a value of the wrong type")),
        }
    }
}
