//! Tests of the real binary. Most behaviour is in the scripts under `tests/scenarios`; the other
//! modules cover what a script cannot say.
#![allow(clippy::unwrap_used)]

mod claude_code;
mod concurrency;
mod erasure;
#[path = "../../../wellkept/tests/engine/database_server.rs"]
mod database_server;
mod hook;
mod mcp;
mod postgres;
mod scenarios;
mod server;
mod store;
mod support;
mod tool;
