//! The store in a PostgreSQL database, shared by any number of machines.
//!
//! Nothing outlives a transaction but prepared statements, which can be switched off, so a pooler
//! may hand each transaction to another server process.

mod address;
mod citus;
mod connection;
mod driver;
mod errors;
mod pool;
mod tls;
mod values;

use std::sync::{Arc, LazyLock};

use self::{
    address::Address,
    pool::{Lease, Pool},
};
use super::{
    Access, Database, Directory, Keyring, Row, Transaction, Value, legacy,
    migrations::{self, Dialect},
    params,
};
use crate::domain::{Error, Result};

const DIALECT: Dialect = Dialect {
    serial: "BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY",
    name: r#"TEXT COLLATE "C""#,
    bytes: "BYTEA",
    clustered: "",
};

const BEGIN_READ: &str = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY";

/// The lock on the space's row puts writers in order, and each must see what the last committed.
/// The second timeout frees that lock if its holder freezes or is cut off.
const BEGIN_WRITE: &str = "
    BEGIN ISOLATION LEVEL READ COMMITTED;
    SET LOCAL lock_timeout = '30s';
    SET LOCAL idle_in_transaction_session_timeout = '60s';
    SELECT set_config('synchronous_commit', 'on', true)
    WHERE current_setting('synchronous_commit') = 'off'";

/// No timeout is shorter, as zero would mean none.
const BEGIN_BEST_EFFORT: &str = "
    BEGIN ISOLATION LEVEL READ COMMITTED;
    SET LOCAL lock_timeout = '1ms';
    SET LOCAL idle_in_transaction_session_timeout = '60s'";

/// `begin`, failing unless the store is in the format that this process writes. Reading the table
/// also keeps a migration waiting until the transaction ends.
fn checking_format(begin: &str) -> String {
    format!(
        "{begin}; DO $$ BEGIN IF (SELECT version FROM wellkept_format) <> {} THEN
            RAISE EXCEPTION USING ERRCODE = '{}'; END IF; END $$",
        migrations::LATEST,
        errors::FORMAT_CHANGED,
    )
}

/// The advisory lock under which replicas migrate, one at a time.
const MIGRATION_LOCK: i64 = i64::from_be_bytes(*b"wellkept");

pub(crate) struct Postgres {
    pool: Pool,
    directory: Directory,
}

impl Postgres {
    /// Connects, and creates the store or brings it up to date as needed.
    pub(crate) fn connect(url: &str, keyring: Arc<Keyring>) -> Result<Self> {
        let store =
            Self { pool: Pool::new(&Address::parse(url)?), directory: Directory::new(keyring) };
        let version = version(&mut store.session(Access::Read)?)?;
        if !migrations::script_from(version, &DIALECT)?.is_empty() {
            store.migrate()?;
        }
        Ok(store)
    }

    /// Takes the remaining steps, all or none.
    fn migrate(&self) -> Result<()> {
        let mut session = self.session_with(Access::Write, BEGIN_WRITE)?;
        session.execute("SELECT pg_advisory_xact_lock(?1)", params![MIGRATION_LOCK])?;
        if !session.holds("current_setting('server_encoding') = 'UTF8'")? {
            return Err(Error::invalid(
                "the PostgreSQL database cannot hold all text; create one with ENCODING 'UTF8'",
            ));
        }
        // Another replica may have migrated while this one waited for the lock.
        let from = version(&mut session)?;
        let script = migrations::script_from(from, &DIALECT)?;
        session.lease.run_script(&format!(
            "CREATE TABLE IF NOT EXISTS wellkept_format (version BIGINT NOT NULL);
            LOCK TABLE wellkept_format;
            {script}
            DELETE FROM wellkept_format;
            INSERT INTO wellkept_format VALUES ({});",
            migrations::LATEST
        ))?;
        legacy::finish(from, Box::new(session))
    }

    fn session(&self, access: Access) -> Result<Session<'_>> {
        static WRITE: LazyLock<String> = LazyLock::new(|| checking_format(BEGIN_WRITE));
        static BEST_EFFORT: LazyLock<String> = LazyLock::new(|| checking_format(BEGIN_BEST_EFFORT));
        let begin = match access {
            Access::Read => BEGIN_READ,
            // Replicas outlive a crash of the database. If it lost a change that they had seen,
            // they would miss the next one to take that number; so derived rows wait for the disk.
            Access::Write | Access::Derive => &WRITE,
            Access::BestEffort => &BEST_EFFORT,
        };
        self.session_with(access, begin)
    }

    fn session_with(&self, access: Access, begin: &'static str) -> Result<Session<'_>> {
        let mut lease = self.pool.lease(access != Access::BestEffort)?;
        lease.begin(begin);
        Ok(Session { lease, durable: access != Access::BestEffort })
    }
}

/// How many steps of the schema the store has taken.
fn version(session: &mut Session<'_>) -> Result<usize> {
    // Unlike a look-up by name, the view shows a table that was created during this transaction.
    let exists = "EXISTS (SELECT FROM pg_tables
        WHERE tablename = 'wellkept_format' AND schemaname = ANY (current_schemas(false)))";
    let mut version = 0;
    if session.holds(exists)? {
        session.query("SELECT version FROM wellkept_format", &[], &mut |row| {
            row.get(0).map(|found| version = found)
        })?;
    }
    Ok(version)
}

impl Database for Postgres {
    fn begin(&self, access: Access) -> Result<Box<dyn Transaction + '_>> {
        Ok(Box::new(self.session(access)?))
    }

    fn directory(&self) -> &Directory {
        &self.directory
    }

    fn distribute(&self) -> Result<usize> {
        citus::distribute(self.session_with(Access::Write, BEGIN_WRITE)?)
    }

    /// The server guards its own pages, so all that can be done is to have it read them.
    fn check(&self) -> Result<Vec<String>> {
        let mut problems = Vec::new();
        for (table, _) in migrations::tables() {
            let sql = format!("SELECT COUNT(*) FROM {table}");
            if let Err(error) = self.session(Access::Read)?.execute(&sql, &[]) {
                problems.push(format!("{table}: {error}"));
            }
        }
        Ok(problems)
    }

    /// A dump that is restored is in another cluster, or has new tables.
    fn identity(&self) -> Result<String> {
        let sql = "
            SELECT system_identifier || ' ' || CAST(CAST('counters' AS regclass) AS oid)
            FROM pg_control_system()";
        let mut identity = String::new();
        self.session(Access::Read)?
            .query(sql, &[], &mut |row| row.get(0).map(|found| identity = found))?;
        Ok(identity)
    }
}

/// A transaction on a connection from the pool.
struct Session<'a> {
    lease: Lease<'a>,
    /// Its commit waits for the disk.
    durable: bool,
}

impl Session<'_> {
    fn holds(&mut self, condition: &str) -> Result<bool> {
        Ok(self.execute(&format!("SELECT 1 WHERE {condition}"), &[])? > 0)
    }
}

impl Transaction for Session<'_> {
    fn execute(&mut self, sql: &str, params: &[Value<'_>]) -> Result<u64> {
        self.lease.run(sql, params, &mut |_| Ok(()))
    }

    /// The cause of a failure is lost that way, which only bookkeeping can afford.
    fn post(&mut self, sql: &str, params: &[Value<'_>]) -> Result<()> {
        if self.durable {
            self.execute(sql, params).map(drop)
        } else {
            self.lease.post(sql, params)
        }
    }

    fn query(
        &mut self,
        sql: &str,
        params: &[Value<'_>],
        visit: &mut dyn FnMut(&dyn Row) -> Result<()>,
    ) -> Result<()> {
        self.lease.run(sql, params, visit).map(drop)
    }

    fn make_durable(&mut self) {
        self.durable = true;
    }

    fn commit(mut self: Box<Self>) -> Result<()> {
        let sql =
            if self.durable { "COMMIT" } else { "SET LOCAL synchronous_commit = off; COMMIT" };
        self.lease.commit(sql)
    }
}
