//! Keeping a space small and true without destroying anything.
//!
//! A run surveys one snapshot, decides outside any transaction, and then writes in short batches.
//! Every write first checks that its memory is still as it was surveyed, so a run can be killed,
//! or race with writers or with another run, and nothing is archived twice or by mistake.

mod ageing;
mod command;
mod compact;
mod exact;
mod extract;
mod pace;
mod pairs;
mod propose;
mod rebuild;
mod schedule;
mod summariser;
mod summary;
mod survey;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

pub(crate) use self::pace::Pace;
use self::survey::Entry;
pub use self::{
    propose::Resolution,
    summariser::{Material, Summariser},
};
use super::staleness::Verification;
use crate::{
    api::Space,
    domain::{Id, Kind, Memory, Result},
};

/// Beyond this many, what was archived is only counted.
const ARCHIVED_LISTED: usize = 100;

/// How to run [`Space::upkeep`].
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct UpkeepRequest {
    /// Only report. No summariser or language model is called.
    pub dry_run: bool,
    /// Condense all but this many of each project's newest episodes, idle or not.
    pub keep_recent: Option<usize>,
}

/// What upkeep did, or in a dry run would do.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub struct UpkeepReport {
    /// Archived because their expiry had passed.
    pub expired: usize,
    /// Archived because nothing had used them for too long.
    pub idle: usize,
    /// Archived because the space was over its cap.
    pub over_cap: usize,
    /// Episodes that were folded into a summary, and archived.
    pub condensed: usize,
    /// Summaries that were begun or extended.
    pub summaries: usize,
    /// Likely duplicates and contradictions that were newly queued for review.
    pub queued: usize,
    /// Memories that are stale.
    pub stale: usize,
    /// Review items for which the language model proposed an answer.
    pub proposed: usize,
    /// The first hundred memories that were archived.
    pub archived: Vec<Retired>,
    /// The summaries that could not be made. Their episodes were left as they were.
    pub failed: Vec<String>,
    /// What is degraded or was put off.
    pub warnings: Vec<String>,
}

/// A memory that upkeep archived. [`Space::restore`] brings it back.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub struct Retired {
    /// Its id.
    pub id: Id,
    /// Its kind.
    pub kind: Kind,
    /// Its title, or the beginning of its text.
    pub heading: String,
    /// Why it was archived.
    pub because: String,
}

impl UpkeepReport {
    fn list(&mut self, memory: &Memory, because: &str) {
        if self.archived.len() < ARCHIVED_LISTED {
            let (heading, because) = (memory.heading().into_owned(), because.to_owned());
            self.archived.push(Retired { id: memory.id, kind: memory.kind, heading, because });
        }
    }
}

/// One run in progress.
struct Run<'a> {
    space: &'a Space,
    request: &'a UpkeepRequest,
    /// The projects in which nothing counts as idle.
    spared: BTreeSet<Option<String>>,
    pace: Pace,
    report: UpkeepReport,
}

impl Space {
    /// Archives what is expired, idle or over the cap, folds old episodes into summaries, verifies
    /// anchors and queues suspect pairs, in every project. [`Space::restore`] undoes any archiving.
    ///
    /// # Errors
    ///
    /// `forbidden` for an agent. A summariser's failure is not an error of the run, and is in
    /// [`UpkeepReport::failed`].
    pub fn upkeep(&self, request: &UpkeepRequest) -> Result<UpkeepReport> {
        self.require_person("run upkeep")?;
        self.require_writer()?;
        self.tend(request, self.survey()?, BTreeSet::new())
    }

    fn tend(
        &self,
        request: &UpkeepRequest,
        mut active: Vec<Entry>,
        spared: BTreeSet<Option<String>>,
    ) -> Result<UpkeepReport> {
        let space = &Self { actor: "upkeep".into(), ..self.unmetered() };
        let (pace, report) = (Pace::new(), UpkeepReport::default());
        let mut run = Run { space, request, spared, pace, report };
        run.archive_expired(&mut active)?;
        // Episodes go first, so that a summary about to take in more of them is not found idle.
        let begun = run.compact(&mut active)?;
        run.archive_idle(&mut active)?;
        run.enforce_cap(&mut active, begun)?;

        let Run { mut report, .. } = run;
        let dry_run = request.dry_run;
        report.queued = space.queue_suspects(&active, dry_run)?;
        if space.workspace.is_some() {
            let stale = space.verify(&Verification { dry_run, ..Default::default() })?.stale;
            report.stale = stale.len();
        }
        if !dry_run {
            space.trim_records()?;
            if space.engine.0.database.has_unfinished_erasures()? {
                report.warnings.extend(space.engine.finish_erasures()?.notes);
            }
            space.propose_answers(&mut report)?;
            if space.engine.0.encoder.is_some() {
                report.warnings.extend(space.embed_missing(&|_, _| {}));
            }
        }
        Ok(report)
    }
}
