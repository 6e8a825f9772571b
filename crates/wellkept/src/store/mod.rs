//! The record: every row that Wellkept keeps, and no policy.
//!
//! A [`Database`] runs portable SQL in transactions, and that is all that differs between
//! databases. The queries are written once, a file for each table, as methods of [`Tx`]: a
//! transaction that is bound to one space.

mod accesses;
mod aliases;
mod backlog;
mod batch;
mod cards;
mod copies;
mod directory;
mod erasures;
mod files;
mod keys;
mod links;
mod listing;
mod log;
mod marks;
mod memories;
mod migrations;
mod outlines;
mod passages;
#[cfg(feature = "postgres")]
mod postgres;
mod replicas;
mod requests;
mod reviews;
mod seal;
mod segments;
mod sessions;
mod sql;
mod sqlite;
mod sync;
mod tallies;
mod tasks;
mod team;
mod tenants;
mod totals;
mod transplant;
mod tx;
mod unjudged;
mod upkeep;
mod usage;
mod vault;
mod versions;

#[cfg(feature = "postgres")]
pub(crate) use self::postgres::Postgres;
pub use self::seal::MasterKey;
pub(crate) use self::{
    accesses::AccessPosition,
    backlog::Backlog,
    cards::Wanted,
    copies::{Copies, Replay, Scrubbed},
    directory::Directory,
    erasures::{Erasure, Revoked},
    keys::Keyring,
    log::{Action, LogPosition},
    marks::{Mark, fingerprint},
    memories::{Record, Selection, Seq, encode},
    migrations::{LATEST as FORMAT, legacy},
    outlines::{Outline, Outlines},
    passages::ImportedPassage,
    replicas::{Replica, ReplicaKey, Topic, Unsent},
    requests::Attempt,
    reviews::Flag,
    seal::{CONVERSATION_KEY, Cipher},
    segments::SegmentInfo,
    sessions::{Proof, Session},
    sql::{Row, Value, params},
    sqlite::Sqlite,
    tallies::Counter,
    team::Trust,
    totals::Sort,
    tx::{Holdings, SpaceStore, Tx, WriteTx},
    usage::Usage,
};
use crate::domain::{Error, Result};

/// What a transaction is for, which decides whom it waits for and what it survives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Access {
    /// Sees one snapshot and never waits for a writer.
    Read,
    /// Waits its turn; its commit waits for the disk.
    Write,
    /// Waits its turn, but writes only what can be made again, so it does not wait for the disk.
    Derive,
    /// Bookkeeping for a read: fails rather than wait for a writer or for the disk.
    BestEffort,
}

/// A database that can hold the store.
pub(crate) trait Database: Send + Sync {
    /// Starts a transaction. Dropping it rolls it back. One that may write fails if the store is no
    /// longer in the format that this process writes.
    fn begin(&self, access: Access) -> Result<Box<dyn Transaction + '_>>;

    /// What this process knows of its spaces and their keys.
    fn directory(&self) -> &Directory;

    /// Spreads the spaces over a cluster's workers, and counts the tables that this moved.
    fn distribute(&self) -> Result<usize> {
        Err(Error::invalid(
            "only a store in PostgreSQL can be distributed; name it with --database",
        ))
    }

    /// Reads the whole database and describes any damage.
    fn check(&self) -> Result<Vec<String>>;

    /// Stands for this very database: a copy of it, here or elsewhere, has another.
    fn identity(&self) -> Result<String>;

    /// Waits for sole charge of the store's files and backups. `None` for a database server,
    /// whose own backups and clean-up apply.
    fn copies(&self) -> Result<Option<Box<dyn Copies + '_>>> {
        Ok(None)
    }
}

/// Runs SQL that every supported database understands, with parameters written `?1`, `?2`…
pub(crate) trait Transaction {
    /// Runs a statement and counts the rows that it changed.
    fn execute(&mut self, sql: &str, params: &[Value<'_>]) -> Result<u64>;

    /// Runs a statement whose answer nobody needs. If it fails, either this does or the commit.
    fn post(&mut self, sql: &str, params: &[Value<'_>]) -> Result<()> {
        self.execute(sql, params).map(drop)
    }

    /// Runs a statement and shows each row to `visit`.
    fn query(
        &mut self,
        sql: &str,
        params: &[Value<'_>],
        visit: &mut dyn FnMut(&dyn Row) -> Result<()>,
    ) -> Result<()>;

    /// Makes a best-effort commit wait for the disk, because other processes will cache what it
    /// writes. Where the database is a file, a crash that loses the commit ends them too.
    fn make_durable(&mut self) {}

    fn commit(self: Box<Self>) -> Result<()>;
}
