//! Secrets and steering.
