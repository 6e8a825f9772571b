//! PostgreSQL's failures, as errors that say what to do.
//!
//! None keeps its cause or the server's details, which can quote the values of a row.

use std::error::Error as _;

use tokio_postgres::error::{Severity, SqlState};

use crate::{
    domain::{Error, ErrorCode},
    store::migrations,
};

/// The code that our check of the store's format raises.
pub(super) const FORMAT_CHANGED: &str = "WK001";

type Cause = tokio_postgres::Error;

/// Whether the connection is of no further use.
pub(super) fn is_fatal(cause: &Cause) -> bool {
    cause.as_db_error().is_none_or(|error| error.parsed_severity() != Some(Severity::Error))
}

pub(super) fn connecting(cause: &Cause) -> Error {
    Error::unavailable(format!(
        "cannot connect to PostgreSQL: {}; check the database URL, and that the server is running",
        describe(cause)
    ))
}

pub(super) fn running(cause: &Cause) -> Error {
    let what = describe(cause);
    let Some(state) = cause.code().filter(|_| !is_fatal(cause)) else {
        return Error::unavailable(format!(
            "the connection to PostgreSQL failed ({what}); nothing was changed, so try again"
        ));
    };
    let (code, remedy) = match *state {
        _ if state.code() == FORMAT_CHANGED => return migrations::format_changed(),
        SqlState::LOCK_NOT_AVAILABLE | SqlState::T_R_DEADLOCK_DETECTED => {
            (ErrorCode::Unavailable, "another writer is at work and nothing was changed; try again")
        }
        SqlState::DUPLICATE_PSTATEMENT | SqlState::INVALID_SQL_STATEMENT_NAME => (
            ErrorCode::Unavailable,
            "behind a pooler such as PgBouncer, add prepared_statements=false to the database URL",
        ),
        SqlState::DUPLICATE_TABLE => {
            (ErrorCode::Invalid, "give Wellkept a database or a schema of its own")
        }
        SqlState::INSUFFICIENT_PRIVILEGE => {
            (ErrorCode::Unavailable, "make Wellkept's role the owner of its database")
        }
        SqlState::READ_ONLY_SQL_TRANSACTION => {
            (ErrorCode::Unavailable, "connect to the primary server, not to a standby")
        }
        SqlState::PROGRAM_LIMIT_EXCEEDED => (ErrorCode::TooLarge, "use a shorter name"),
        // The classes for connections, resources, an operator's action and the server's own system.
        _ if ["08", "40", "53", "57", "58"].iter().any(|class| state.code().starts_with(class)) => {
            (ErrorCode::Unavailable, "nothing was changed; check the server and try again")
        }
        _ => (ErrorCode::Internal, "run `wellkept doctor`"),
    };
    Error::new(code, format!("PostgreSQL refused: {what}; {remedy}"))
}

pub(super) fn committing(cause: &Cause) -> Error {
    if is_fatal(cause) { in_doubt() } else { running(cause) }
}

pub(super) fn in_doubt() -> Error {
    Error::unavailable(
        "the connection to PostgreSQL failed during a commit, so the change may have been made; \
         check, or repeat it under the same idempotency key",
    )
}

pub(super) fn silent() -> Error {
    Error::unavailable("PostgreSQL did not answer in time; check the server and the network")
}

pub(super) fn abandoned() -> Error {
    Error::unavailable("PostgreSQL refused part of the change, so none of it was made; try again")
}

fn describe(cause: &Cause) -> String {
    match (cause.as_db_error(), cause.source()) {
        (Some(error), _) => error.message().to_owned(),
        (None, Some(source)) => format!("{cause}: {source}"),
        (None, None) => cause.to_string(),
    }
}
