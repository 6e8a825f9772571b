//! What the engine asks of whoever writes summaries.

use serde::Serialize;

use super::{Memory, Result};

/// Writes the prose of summaries, in place of the extractive default; see
/// [`EngineBuilder::summariser`](crate::EngineBuilder::summariser).
///
/// It is never called inside a transaction. Ids, amounts, dates and `fields` are carried beside
/// the prose whatever it returns. Its text passes the gate, and if it fails nothing changes.
pub trait Summariser: Send + Sync {
    /// One text that keeps the decisions, reasons and open problems of all the material.
    fn summarise(&self, material: &Material<'_>) -> Result<String>;
}

/// What one summary is made from.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Material<'a> {
    /// The rolling summary so far, which the new text replaces.
    pub earlier: Option<&'a str>,
    /// The episodes to take in, the oldest first.
    pub episodes: &'a [Memory],
    /// The length to stay within. A longer text is accepted, but seals the summary sooner.
    pub max_bytes: usize,
}
