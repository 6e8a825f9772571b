//! The real judge, and the language-model clients against a mock server.

#![allow(clippy::unwrap_used)]

mod judge;
mod mock;
mod remote;
