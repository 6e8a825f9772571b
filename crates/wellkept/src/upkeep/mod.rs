//! Keeping a space small and true without destroying anything.

mod exact;
mod extract;
mod rebuild;
mod summary;
