//! Judging entries.
