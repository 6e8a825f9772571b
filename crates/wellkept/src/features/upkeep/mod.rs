//! Keeping a space small and true without destroying anything.
//!
//! A run surveys one snapshot, decides outside any transaction, and then writes in short batches.
//! Every write first checks that its memory is still as it was surveyed, so a run can be killed,
//! or race with writers or with another run, and nothing is archived twice or by mistake.

mod ageing;
mod command;
mod compact;
mod propose;
mod schedule;
mod summariser;
mod survey;
#[cfg(test)]
mod tests;

use std::{collections::BTreeSet, time::Duration};

use serde::{Deserialize, Serialize};

pub(crate) use self::schedule::upkeep_if_due;
use self::survey::Entry;
use super::{
    Context, access, audit, clean_up, encode,
    judge::{self, CaughtUp},
    throttle::Throttle,
    verify::{self, Verification},
};
use crate::{
    commit::Retire,
    domain::{Id, Kind, Memory, Result},
    search::index::Progress,
};

/// How long a run judges when nobody is watching its progress: well within a request's time limit.
pub(crate) const PATIENCE: Duration = Duration::from_secs(15);

/// Beyond this many, what was archived is only counted.
const ARCHIVED_LISTED: usize = 100;

/// How to run [`Space::upkeep`](crate::Space::upkeep).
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
    /// Always 0: the judge settles duplicates and contradictions, and none goes to review.
    pub queued: usize,
    /// Memories that the judge compared with their neighbours.
    #[serde(default)]
    pub judged: usize,
    /// Memories whose place a newer one has taken.
    #[serde(default)]
    pub superseded: usize,
    /// Restatements that were merged into another memory.
    #[serde(default)]
    pub merged: usize,
    /// Memories that were marked as outdated.
    #[serde(default)]
    pub marked: usize,
    /// Memories that still wait for the judge.
    #[serde(default)]
    pub unjudged: usize,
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

/// A memory that upkeep archived. [`Space::restore`](crate::Space::restore) brings it back.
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

impl From<CaughtUp> for UpkeepReport {
    fn from(CaughtUp { judged, retired, marked, left, warnings }: CaughtUp) -> Self {
        let superseded = retired.iter().filter(|memory| memory.superseded_by.is_some()).count();
        let merged = retired.len() - superseded;
        let mut report = Self {
            judged,
            superseded,
            merged,
            marked,
            unjudged: left,
            warnings,
            ..Self::default()
        };
        for memory in &retired {
            report.list(memory, memory.archived_because.as_deref().unwrap_or_default());
        }
        report
    }
}

/// One run in progress.
struct Run<'a> {
    space: &'a Context,
    request: &'a UpkeepRequest,
    /// The projects in which nothing counts as idle.
    spared: BTreeSet<Option<String>>,
    throttle: Throttle,
    report: UpkeepReport,
}

pub(crate) fn upkeep(
    cx: &Context,
    request: &UpkeepRequest,
    patience: Duration,
    progress: Progress<'_>,
) -> Result<UpkeepReport> {
    cx.caller.require_person("run upkeep")?;
    cx.caller.require_writer()?;
    let report = match request.dry_run {
        true => UpkeepReport { unjudged: judge::waiting(cx)?, ..Default::default() },
        false => judge_first(cx, patience, progress)?,
    };
    tend(cx, request, cx.read(survey::survey)?, BTreeSet::new(), report)
}

/// The judge's part of a run. It goes first, so that what has changed is not archived as idle.
fn judge_first(cx: &Context, patience: Duration, progress: Progress<'_>) -> Result<UpkeepReport> {
    let mut caught_up = judge::catch_up(cx, patience, progress)?;
    judge::settle_marks(cx, &mut caught_up)?;
    Ok(caught_up.into())
}

pub(crate) fn judge_backlog(cx: &Context, patience: Duration) -> Result<UpkeepReport> {
    cx.caller.require_person("run upkeep")?;
    judge::catch_up(cx, patience, &|_, _| {}).map(Into::into)
}

fn tend(
    cx: &Context,
    request: &UpkeepRequest,
    mut active: Vec<Entry>,
    spared: BTreeSet<Option<String>>,
    report: UpkeepReport,
) -> Result<UpkeepReport> {
    cx.services.activity.upkeep_runs.add(u64::from(!request.dry_run));
    let space = &cx.in_background("upkeep");
    let mut run = Run { space, request, spared, throttle: Throttle::new(), report };
    run.archive_expired(&mut active)?;
    // Episodes go first, so that a summary about to take in more of them is not found idle.
    let begun = run.compact(&mut active)?;
    run.archive_idle(&mut active)?;
    run.enforce_cap(&mut active, begun)?;

    let Run { mut report, .. } = run;
    let (dry_run, activity) = (request.dry_run, &cx.services.activity);
    if !dry_run {
        activity
            .archived
            .add((report.expired + report.idle + report.over_cap + report.condensed) as u64);
        activity.failed_summaries.add(report.failed.len() as u64);
    }
    if !dry_run {
        let warnings = encode::missing(space, &|_, _| {})?.warnings;
        report.warnings.extend(warnings.into_iter().filter(|_| space.services.encoder.is_some()));
    }

    if space.workspace.is_some() {
        let stale = verify::verify(space, &Verification { dry_run, ..Default::default() })?.stale;
        report.stale = stale.len();
    }
    if !dry_run {
        space.write(|commit| {
            let now = commit.now;
            for stored in
                commit.tx().latest_held()?.into_iter().filter(|one| one.memory.is_expired(now))
            {
                commit.submit(Retire { stored, because: "expired".into() })?;
            }
            commit.tx().trim_marks(now)?;
            audit::trim_records(commit.tx(), &space.caller)
        })?;
        access::trim(space)?;
        if !space.services.database.unfinished_erasures()?.is_empty() {
            report.warnings.extend(clean_up::finish_erasures(&space.services)?.notes);
        }
        propose::propose_answers(space, &mut report)?;
    }
    Ok(report)
}
