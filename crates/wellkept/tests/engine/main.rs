//! The engine through its public interface, on a real database.

// Helpers are part of the tests, and fail as the tests do.
#![allow(clippy::unwrap_used)]

mod access;
mod authority;
mod backups;
mod capture;
mod console;
mod database_server;
mod encoding;
mod encryption;
mod erasure;
mod file_commands;
mod file_model;
mod files;
mod filters;
mod format;
mod gate;
mod hooks;
mod index;
mod judge;
mod layers;
mod merging;
mod model;
mod postgres;
mod promises;
mod records;
mod review;
mod stats;
mod support;
mod sync;
mod task_harness;
mod tasks;
mod team;
mod tenants;
mod time;
mod umpire;
mod vault;
