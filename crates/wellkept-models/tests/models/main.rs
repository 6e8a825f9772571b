//! The real judge and classifier, and the language-model clients against a mock server.

#![allow(clippy::unwrap_used)]

mod classifier;
mod judge;
mod mock;
mod remote;
