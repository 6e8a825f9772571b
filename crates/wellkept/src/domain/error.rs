//! The one error type, split by what the caller should do next.

use serde::{Deserialize, Serialize};

use super::named_enum;

/// The result of anything in Wellkept that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

named_enum! {
    /// What kind of failure an [`Error`] is. The names are the same on every surface.
    pub enum ErrorCode {
        /// The input makes no sense; correct it.
        Invalid = "invalid",
        /// The input holds a secret; leave it out.
        Sensitive = "sensitive",
        /// The input is past a limit; shorten or split it.
        TooLarge = "too_large",
        /// Nothing has that id or name in this space.
        NotFound = "not_found",
        /// The change clashes with what is stored; read it again and decide.
        Conflict = "conflict",
        /// The caller's role does not allow it.
        Forbidden = "forbidden",
        /// The token is missing, unknown, expired or revoked.
        Unauthenticated = "unauthenticated",
        /// Too many requests; wait and repeat.
        RateLimited = "rate_limited",
        /// The store, the disk or a model cannot be used at the moment.
        Unavailable = "unavailable",
        /// Damaged data, or a fault in Wellkept.
        Internal = "internal",
    }
}

/// A failure, with a message that names the cause and the remedy and never repeats a secret.
#[derive(Debug, thiserror::Error, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[error("{message}")]
pub struct Error {
    code: ErrorCode,
    message: String,
    #[serde(skip)]
    source: Option<Box<dyn std::error::Error + Send + Sync>>,
}

impl Error {
    /// An error of the given kind.
    pub fn new(code: ErrorCode, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), source: None }
    }

    /// An [`ErrorCode::Invalid`] error.
    pub fn invalid(message: impl Into<String>) -> Self {
        Self::new(ErrorCode::Invalid, message)
    }

    /// An [`ErrorCode::Unavailable`] error.
    pub fn unavailable(message: impl Into<String>) -> Self {
        Self::new(ErrorCode::Unavailable, message)
    }

    /// A failed input or output `step`, such as "cannot read notes.jsonl".
    pub fn io(step: impl std::fmt::Display, cause: std::io::Error) -> Self {
        use std::io::ErrorKind;
        let code = match cause.kind() {
            ErrorKind::NotFound => ErrorCode::NotFound,
            ErrorKind::InvalidData | ErrorKind::IsADirectory => ErrorCode::Invalid,
            _ => ErrorCode::Unavailable,
        };
        Self::new(code, format!("{step}: {cause}")).caused_by(cause)
    }

    /// Keeps the underlying failure as this error's `source`.
    #[must_use]
    pub fn caused_by(mut self, cause: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> Self {
        self.source = Some(cause.into());
        self
    }

    /// What kind of failure this is.
    pub fn code(&self) -> ErrorCode {
        self.code
    }

    pub(crate) fn too_large(message: impl Into<String>) -> Self {
        Self::new(ErrorCode::TooLarge, message)
    }

    pub(crate) fn not_found(message: impl Into<String>) -> Self {
        Self::new(ErrorCode::NotFound, message)
    }

    pub(crate) fn conflict(message: impl Into<String>) -> Self {
        Self::new(ErrorCode::Conflict, message)
    }

    pub(crate) fn forbidden(message: impl Into<String>) -> Self {
        Self::new(ErrorCode::Forbidden, message)
    }

    /// The refusal of a secret of some `kind`, which never repeats it.
    pub(crate) fn sensitive(field: &str, kind: &str) -> Self {
        let message = format!(
            "nothing was stored: the {field} holds {kind}; leave the value out and say where it is kept"
        );
        Self::new(ErrorCode::Sensitive, message)
    }

    /// Stored data that cannot be understood.
    pub(crate) fn damaged(what: impl std::fmt::Display) -> Self {
        let message = format!("the store is damaged ({what}); run `wellkept doctor`");
        Self::new(ErrorCode::Internal, message)
    }
}
