//! The pages and their forms, a file each.

pub(super) mod actions;
pub(super) mod add;
pub(super) mod admin;
pub(super) mod briefing;
pub(super) mod editor;
pub(super) mod erase;
pub(super) mod files;
pub(super) mod health;
mod history;
pub(super) mod memories;
pub(super) mod memory;
pub(super) mod overview;
pub(super) mod policy;
pub(super) mod review;
mod search;
pub(super) mod task;
pub(super) mod tasks;
