//! The pages, a file each.

pub(super) mod briefing;
pub(super) mod files;
pub(super) mod health;
pub(super) mod memories;
pub(super) mod memory;
pub(super) mod policy;
pub(super) mod review;
pub(super) mod tasks;
