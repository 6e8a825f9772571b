//! The search index.

mod writing;

pub use self::writing::Progress;
pub(crate) use self::writing::{put, remove};
