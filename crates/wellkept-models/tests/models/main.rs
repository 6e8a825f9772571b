//! The real encoder, recall with it, and the language-model clients against a mock server.

#![allow(clippy::unwrap_used)]

mod mock;
mod remote;
