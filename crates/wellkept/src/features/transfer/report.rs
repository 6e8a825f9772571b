//! The account that an import gives.

use serde::{Deserialize, Serialize};

use crate::domain::{Error, Outcome};

/// Beyond this many, failures are only counted.
const FAILURES_LISTED: usize = 1000;

/// What an import did, or in a dry run would do.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub struct ImportReport {
    /// New memories.
    pub added: usize,
    /// New values for stored keys, and passages that were edited in their notes.
    pub updated: usize,
    /// Archived, since their passages have gone from their notes.
    #[serde(default)]
    pub removed: usize,
    /// Already there, in any status.
    pub unchanged: usize,
    /// Disagreed with what the user said, and went to review.
    pub kept: usize,
    /// Wait for a person.
    pub held: usize,
    /// Had a secret masked. Each is also counted under its outcome.
    pub masked: usize,
    /// How many memories of the space now wait for the judge, which upkeep runs.
    #[serde(default)]
    pub unjudged: usize,
    /// How many passages of the space have yet to be encoded, if the import did not wait for that.
    #[serde(default)]
    pub unencoded: usize,
    /// The entries that could not be imported, up to a thousand.
    pub failed: Vec<ImportFailure>,
    /// How many more failed than are listed.
    pub more_failed: usize,
    /// What is degraded or was passed over.
    pub warnings: Vec<String>,
}

/// An entry that could not be imported.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub struct ImportFailure {
    /// Where it is, such as `notes.jsonl:12`.
    pub at: String,
    /// What is wrong with it.
    pub message: String,
}

impl ImportReport {
    /// Adds what another import did, such as one into another space.
    pub fn absorb(&mut self, other: Self) {
        self.added += other.added;
        self.updated += other.updated;
        self.removed += other.removed;
        self.unchanged += other.unchanged;
        self.kept += other.kept;
        self.held += other.held;
        self.masked += other.masked;
        self.unjudged += other.unjudged;
        self.unencoded += other.unencoded;
        self.failed.extend(other.failed);
        self.more_failed += other.more_failed + self.failed.len().saturating_sub(FAILURES_LISTED);
        self.failed.truncate(FAILURES_LISTED);
        for warning in other.warnings {
            if !self.warnings.contains(&warning) {
                self.warnings.push(warning);
            }
        }
    }

    pub(super) fn count(&mut self, outcome: Outcome) {
        *match outcome {
            Outcome::Added => &mut self.added,
            Outcome::Updated => &mut self.updated,
            Outcome::Unchanged => &mut self.unchanged,
            Outcome::Kept => &mut self.kept,
            Outcome::Held => &mut self.held,
        } += 1;
    }

    pub(super) fn fail(&mut self, at: String, error: &Error) {
        if self.failed.len() < FAILURES_LISTED {
            self.failed.push(ImportFailure { at, message: error.to_string() });
        } else {
            self.more_failed += 1;
        }
    }
}
