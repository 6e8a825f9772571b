//! Noticing when what a memory names has changed or gone.
//!
//! [`Anchor`](crate::Anchor)s are noted when a memory is written and stored on it. A read checks
//! them within a few milliseconds and keeps nothing; [`Space::verify`](crate::Space::verify)
//! searches as long as it takes, stores what it finds and queues it for review. Only
//! [`Workspace`] touches the disk, and what it could not check is never called stale.

mod context;
mod mention;
mod renames;
mod search;
#[cfg(test)]
mod tests;
mod workspace;

#[cfg(any(test, fuzzing))]
pub(crate) use self::mention::mentions;
pub use self::workspace::{Anchored, Workspace};
pub(crate) use self::{
    context::{after_edit, can_check, check, mark_all, note},
    workspace::{Finding, THOROUGH_TIME},
};
