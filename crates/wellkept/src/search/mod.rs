//! Finding memories: the index, and the ranking of what it holds.

pub(crate) mod index;
