//! What the store lists beside memories: backups, files, the audit trail and advice on review items.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Id, Status, named_enum};

named_enum! {
    /// Why a backup exists.
    pub enum Occasion {
        /// Someone asked for it.
        Requested = "requested",
        /// The store was about to move to a newer format.
        BeforeMigration = "before-migration",
        /// The store was about to be replaced by another backup.
        BeforeRestore = "before-restore",
        /// A restore replaced a store that could not be read. These are its bytes, for salvage.
        Damaged = "damaged",
        /// Someone put it among the backups under a name of their own. It is never rotated.
        Foreign = "foreign",
    }
}

/// One snapshot of the store.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Backup {
    /// What [`Backups::restore`](crate::Backups::restore) knows it by.
    pub name: String,
    /// When it was taken.
    pub created: Timestamp,
    /// Why it was taken.
    pub occasion: Occasion,
    /// Its size.
    pub bytes: u64,
}

/// The result of [`Backups::restore`](crate::Backups::restore).
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Restored {
    /// The backup that the store now matches.
    pub backup: Backup,
    /// What the store held until then, unless it was new.
    pub previous: Option<Backup>,
}

/// A file without its text, which [`Space::show`](crate::Space::show) gives.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub struct FileEntry {
    /// Stays the same through edits and renames.
    pub id: Id,
    /// Where it is, under `/memories`.
    pub path: String,
    /// The size of its text.
    pub bytes: usize,
    /// A pending file is open to the memory tool, but not to recall.
    pub status: Status,
    /// When it last changed.
    pub updated: Timestamp,
}

/// One change. It holds ids and never content.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub struct AuditEntry {
    /// When it was made.
    pub at: Timestamp,
    /// Who made it.
    pub actor: String,
    /// What was done, such as `added`, `approved` or `erased`.
    pub action: String,
    /// What it was done to; for `wiped`, the id of the receipt.
    pub subject: Id,
}

/// The answer that the language model would give to a review item.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub struct Resolution {
    /// Whether it would approve.
    pub approve: bool,
    /// Its reason.
    pub because: String,
}

named_enum! {
    /// What an entry in a tenant's record of access tells of.
    pub enum AccessAction {
        /// An admin reached into another user's space.
        Entered = "entered",
        /// A space was exported.
        Exported = "exported",
        /// A caller was turned away.
        Refused = "refused",
        /// A token was made.
        TokenCreated = "token_created",
        /// A token was revoked.
        TokenRevoked = "token_revoked",
        /// The tenant's policy was replaced.
        PolicyChanged = "policy_changed",
        /// Memories were erased, or a whole space, or the tenant.
        Erased = "erased",
        /// A user was removed.
        UserRemoved = "user_removed",
    }
}

/// One entry in a tenant's record of access. It never holds a memory's words.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub struct AccessEntry {
    /// When it happened.
    pub at: Timestamp,
    /// What happened.
    pub action: AccessAction,
    /// The id of the caller's token, `sso:` and a hash for a single sign-on, or `operator` at the store itself.
    pub actor: String,
    /// The user whose token or sign-on it was.
    pub by: Option<String>,
    /// The user whose space or token it concerns.
    pub user: Option<String>,
    /// The route that was called, the id of a token or a receipt, or the new policy.
    pub detail: Option<String>,
    /// The request's id, as the server's log has it.
    pub request: Option<String>,
}
