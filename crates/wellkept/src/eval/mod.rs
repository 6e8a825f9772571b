//! Measures recall.

mod cache;

pub use cache::CachedEncoder;
