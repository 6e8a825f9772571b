//! The store in one SQLite file, shared by any number of processes.
//!
//! The write-ahead log lets readers run beside the one writer. Opening an up-to-date store writes
//! nothing, so it never waits either.

mod backups;
mod folder;
mod register;
mod scrub;
mod slack;
#[cfg(test)]
mod tests;

use std::{
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use jiff::Timestamp;
use parking_lot::Mutex;
use rusqlite::{
    Connection, ErrorCode as Sqlite3, config::DbConfig, ffi::SQLITE_IOERR_SHMSIZE, types::ValueRef,
};

use self::folder::Folder;
use super::{
    Access, Copies, Database, Directory, Keyring, Row, Transaction, Value, legacy,
    migrations::{self, Dialect},
};
use crate::domain::{Error, Occasion, Result};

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
    directory: Directory,
}

impl Sqlite {
    /// Opens the store at `path`, creating it or bringing it up to date as needed. An older store
    /// is backed up first, as of `now`.
    pub(crate) fn open(path: &Path, now: Timestamp, keyring: Arc<Keyring>) -> Result<Self> {
        let store = Self::unopened(path, keyring)?;
        if store.is_outdated()? {
            let folder = Folder::lock(&store, PATIENCE)?;
            // Another process may have migrated while this one waited for the lock.
            if store.is_outdated()? {
                if store.version()? > 0 {
                    folder.take(Occasion::BeforeMigration, now)?;
                }
                store.run(enable_log)?;
                store.migrate()?;
                folder.adopt_register()?;
            }
        }
        store.finish_blocked_scrub();
        Ok(store)
    }

    /// The store at `path`, of which nothing has been read: it may be damaged, or in any format.
    pub(crate) fn unopened(path: &Path, keyring: Arc<Keyring>) -> Result<Self> {
        create_privately(path).map_err(|cause| {
            Error::unavailable(format!(
                "cannot create the store at {}: {cause}; choose a home folder that you can write to",
                path.display()
            ))
        })?;
        Ok(Self::new(path, keyring))
    }

    fn new(path: &Path, keyring: Arc<Keyring>) -> Self {
        Self { path: path.to_owned(), idle: Mutex::default(), directory: Directory::new(keyring) }
    }

    /// The copy of this store at `path`.
    fn at(&self, path: &Path) -> Self {
        Self::new(path, self.directory.keyring.clone())
    }

    fn lease(&self) -> Result<Lease<'_>> {
        let idle = self.idle.lock().pop();
        let connection = Some(idle.map_or_else(|| self.connect(), Ok)?);
        Ok(Lease { store: self, connection, may_wait: false, is_reusable: true })
    }

    /// A connection that can read even on a full disk. Readers of the log share an index in a file,
    /// and where there is no room for that file, this one locks the store and keeps its own.
    fn lease_for_reading(&self) -> Result<Lease<'_>> {
        let mut lease = self.lease()?;
        let has_no_room = lease.run(|connection| {
            connection.busy_timeout(PATIENCE)?;
            let failure = connection
                .prepare_cached("PRAGMA user_version")
                .and_then(|mut probe| probe.exists([]))
                .err();
            Ok(failure.and_then(|cause| cause.sqlite_extended_error_code())
                == Some(SQLITE_IOERR_SHMSIZE))
        })?;
        if has_no_room {
            self.idle.lock().clear();
            (lease.connection, lease.is_reusable) = (Some(self.connect()?), false);
            lease.run(|connection| connection.execute_batch("PRAGMA locking_mode = EXCLUSIVE"))?;
        }
        Ok(lease)
    }

    fn connect(&self) -> Result<Connection> {
        let connect = || {
            let connection = Connection::open(&self.path)?;
            connection.busy_timeout(PATIENCE)?;
            connection.set_prepared_statement_cache_capacity(64);
            // Otherwise a statement that might use a partial index is planned again for each value.
            connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG, true)?;
            connection.execute_batch(
                "PRAGMA secure_delete = ON; PRAGMA fullfsync = ON; PRAGMA temp_store = MEMORY;",
            )?;
            Ok(connection)
        };
        connect().map_err(|cause| self.explain(cause))
    }

    /// Does maintenance on a connection of its own, whose settings `work` is free to change.
    fn run<T>(&self, work: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Result<T> {
        work(&self.connect()?).map_err(|cause| self.explain(cause))
    }

    /// How many steps of the schema the store has taken.
    fn version(&self) -> Result<usize> {
        self.lease_for_reading()?.run(version)
    }

    fn is_outdated(&self) -> Result<bool> {
        Ok(!migrations::script_from(self.version()?, &DIALECT)?.is_empty())
    }

    /// Takes the remaining steps, all or none. The caller holds the [`Folder`].
    fn migrate(&self) -> Result<()> {
        let (from, to) = (self.version()?, migrations::LATEST);
        let script = migrations::script_from(from, &DIALECT)?;
        if script.is_empty() {
            return Ok(());
        }
        let transaction = self.lease()?;
        let script = format!("BEGIN IMMEDIATE; {script} PRAGMA user_version = {to};");
        transaction.run(|connection| connection.execute_batch(&script))?;
        legacy::finish(from, Box::new(transaction))
    }

    fn locked(&self) -> Error {
        Error::unavailable(format!(
            "another process is holding {} locked; nothing was changed, so try again",
            self.path.display()
        ))
    }

    /// Turns SQLite's failure into one that says what to do about it.
    fn explain(&self, cause: rusqlite::Error) -> Error {
        let path = self.path.display();
        let error = match cause.sqlite_error_code() {
            Some(Sqlite3::DatabaseBusy | Sqlite3::DatabaseLocked) => self.locked(),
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

fn version(connection: &Connection) -> rusqlite::Result<usize> {
    let version: u32 = connection.pragma_query_value(None, "user_version", |row| row.get(0))?;
    Ok(version as usize)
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
            Access::BestEffort => (Duration::ZERO, "PRAGMA synchronous = NORMAL; BEGIN IMMEDIATE"),
        };
        let mut lease =
            if access == Access::Read { self.lease_for_reading() } else { self.lease() }?;
        lease.may_wait = matches!(access, Access::Write | Access::Derive);
        lease.run(|connection| {
            connection.busy_timeout(patience)?;
            connection.execute_batch(sql)
        })?;
        if access != Access::Read && lease.run(version)? != migrations::LATEST {
            return Err(migrations::format_changed());
        }
        Ok(Box::new(lease))
    }

    fn directory(&self) -> &Directory {
        &self.directory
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

    /// A copy is a new file, with a new number or a new time of birth, wherever it is put.
    fn identity(&self) -> Result<String> {
        let about = std::fs::metadata(&self.path).map_err(|cause| {
            Error::io(format_args!("cannot read {}", self.path.display()), cause)
        })?;
        let born = about.created().ok().and_then(|born| Timestamp::try_from(born).ok());
        #[cfg(unix)]
        let number = std::os::unix::fs::MetadataExt::ino(&about);
        #[cfg(not(unix))]
        let number = 0;
        Ok(format!("{number} {}", born.unwrap_or_default()))
    }

    fn copies(&self) -> Result<Option<Box<dyn Copies + '_>>> {
        Ok(Some(Box::new(Folder::lock(self, PATIENCE)?)))
    }
}

/// A connection on loan from the store, inside a transaction.
struct Lease<'a> {
    store: &'a Sqlite,
    connection: Option<Connection>,
    /// It is not on behalf of a read, so its commit can be followed by other work.
    may_wait: bool,
    is_reusable: bool,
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
        self.run(|connection| connection.execute_batch("COMMIT"))?;
        if self.may_wait {
            self.store.finish_blocked_scrub();
        }
        Ok(())
    }
}

impl Drop for Lease<'_> {
    fn drop(&mut self) {
        let Some(connection) = self.connection.take() else { return };
        let clean = connection.is_autocommit() || connection.execute_batch("ROLLBACK").is_ok();
        let mut idle = self.store.idle.lock();
        if clean && self.is_reusable && idle.len() < IDLE_CONNECTIONS {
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
    fn names(&self) -> Vec<&str> {
        self.as_ref().column_names().collect()
    }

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
