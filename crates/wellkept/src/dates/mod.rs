//! Relative dates.
