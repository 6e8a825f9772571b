//! Tests of the real binary. Most behaviour is in the scripts under `tests/scenarios`; the other
//! modules cover what a script cannot say.
#![allow(clippy::unwrap_used)]

mod background;
mod claude_code;
mod concurrency;
mod console;
mod conversations;
#[path = "../../../wellkept/tests/engine/database_server.rs"]
mod database_server;
mod docs;
mod encryption;
mod erasure;
mod eval;
#[cfg(target_os = "linux")]
mod faults;
mod help;
mod hook;
mod judge;
mod learning;
mod mcp;
mod postgres;
mod readers;
mod released;
mod scenarios;
mod server;
mod store;
mod support;
mod sync;
mod tool;
