//! Looking after a space or a tenant: moving memories, upkeep, erasure and reports.

use std::{io::Write, path::PathBuf, time::Duration};

use super::Space;
use crate::{
    domain::Result,
    features::{
        access,
        anchors::Anchored,
        audit::{self, AuditFilter, AuditPage},
        disclosure::{self, Policy},
        encode,
        erase::{EraseTarget, Receipt},
        project::{self, Marks, Project, ProjectMerge},
        stats::{self, Stats},
        sync::{self, SyncReport, SyncRequest},
        transfer::{self, ExportRequest, Import},
        upkeep::{self, UpkeepReport, UpkeepRequest},
        verify::{self, Verification, VerifyReport},
    },
    search::index::{Progress, Reindexed},
};

impl Space {
    /// Begins an import. With `dry_run` it only reports.
    pub fn import(&self, dry_run: bool) -> Result<Import<'_>> {
        transfer::import(&self.0, dry_run)
    }

    /// Writes one snapshot of the space, every project and status, a memory or a task a line; a long
    /// history takes several. An
    /// [`Import`](crate::Import) by a person reads it back with nothing lost. Returns the number of
    /// lines. An agent's export leaves out what awaits review.
    pub fn export(&self, out: &mut dyn Write) -> Result<usize> {
        self.export_with(&ExportRequest::default(), out)
    }

    /// Writes one snapshot of the space for a person to read: every project and status, with
    /// earlier versions, files and tasks. Unlike [`Space::export`], it cannot be imported again.
    pub fn export_markdown(&self, out: &mut dyn Write) -> Result<()> {
        self.export_with(&ExportRequest { markdown: true, project: None }, out).map(drop)
    }

    /// As [`Space::export`] or [`Space::export_markdown`], perhaps of one project only.
    ///
    /// # Errors
    ///
    /// `not_found` if the space has no such project.
    pub fn export_with(&self, request: &ExportRequest, out: &mut dyn Write) -> Result<usize> {
        access::record_export(&self.0)?;
        self.0.read(|tx| transfer::export(tx, &self.0.caller, request, out))
    }

    /// Every project that has memories or tasks, by name.
    pub fn projects(&self) -> Result<Vec<Project>> {
        self.0.read(project::projects)
    }

    /// Moves everything in `from` to `into`, which is from then on also found by `from`'s name and
    /// marks. Where both have a key or a text, the memory in `into` stays and the other is archived.
    pub fn merge_projects(&self, from: &str, into: &str) -> Result<ProjectMerge> {
        project::merge_projects(&self.0, from, into)
    }

    /// The project of a checkout that is on a client's disk. `None` means that it cannot be told
    /// without the first commit: ask again with that.
    pub fn identify_project(&self, marks: &Marks) -> Result<Option<String>> {
        project::identify_project(&self.0, marks)
    }

    /// The anchors that a client in this project can check on its own disk.
    pub fn anchored(&self) -> Result<Vec<Anchored>> {
        verify::anchored(&self.0)
    }

    /// Checks every active memory against this project's files and against what the caller
    /// reports. A stale one keeps its warning on every surface and goes to review, until a later
    /// check finds it whole again. No memory's text, version or idle time changes.
    pub fn verify(&self, request: &Verification) -> Result<VerifyReport> {
        verify::verify(&self.0, request)
    }

    /// Judges what waits for the judge, archives what is expired, idle or over the cap, folds old
    /// episodes into summaries and verifies anchors, in every project. [`Space::restore`] undoes any
    /// archiving. It judges for 15 seconds at most, and counts the rest as `unjudged`.
    ///
    /// # Errors
    ///
    /// `forbidden` for an agent. A summariser's failure is not an error of the run, and is in
    /// [`UpkeepReport::failed`].
    pub fn upkeep(&self, request: &UpkeepRequest) -> Result<UpkeepReport> {
        upkeep::upkeep(&self.0, request, upkeep::PATIENCE, &|_, _| {})
    }

    /// As [`Space::upkeep`], but it judges all that waits, and tells `progress` how far it is.
    pub fn upkeep_with_progress(
        &self,
        request: &UpkeepRequest,
        progress: Progress<'_>,
    ) -> Result<UpkeepReport> {
        upkeep::upkeep(&self.0, request, Duration::MAX, progress)
    }

    /// Only judges what waits for the judge, for about as long as `patience`.
    #[doc(hidden)]
    pub fn judge_backlog(&self, patience: Duration) -> Result<UpkeepReport> {
        upkeep::judge_backlog(&self.0, patience)
    }

    /// Runs [`Space::upkeep`] if no process has begun to in the last day, and the settings allow it.
    /// A long-running process calls this now and then; when nothing is due it costs one read.
    ///
    /// Nothing counts as idle in a project that has been out of use for a month, until it has been
    /// in use for a week again.
    pub fn upkeep_if_due(&self) -> Result<Option<UpkeepReport>> {
        upkeep::upkeep_if_due(&self.0)
    }

    /// Makes every card again from its memory, and encodes whatever has no vector from the model in
    /// use. Searches and writes go on meanwhile; if it is interrupted, the next run goes on from there.
    ///
    /// # Errors
    ///
    /// `unavailable` if there is a model and it cannot be loaded. Word search is repaired even then.
    pub fn reindex(&self, progress: Progress<'_>) -> Result<Reindexed> {
        self.0.caller.require_writer()?;
        self.0.index().reindex(progress)
    }

    /// Encodes the passages that have no vector yet, the newest first, and returns warnings. If it is
    /// interrupted, the next call goes on from there.
    pub fn encode(&self, progress: Progress<'_>) -> Result<Vec<String>> {
        self.0.caller.require_writer()?;
        encode::missing(&self.0, progress).map(|filled| filled.warnings)
    }

    /// How many passages [`Self::encode`] has to do.
    pub fn unencoded(&self) -> Result<usize> {
        self.0.index().count_missing()
    }

    /// Destroys the target with its earlier values, search data and review items, the proposals to change
    /// it, the duplicates merged into it and its part in summaries. It is then removed from the
    /// store's free pages, its log, its backups and this machine's files in the sync folder. There is no
    /// way back.
    ///
    /// # Errors
    ///
    /// `forbidden` for an agent, and `not_found` if the target names nothing. A clean-up that could
    /// not be finished is no error: the receipt says so.
    pub fn erase(&self, target: &EraseTarget) -> Result<Receipt> {
        sync::erase(&self.0, target)
    }

    /// Exchanges changes with the other machines that sync through one folder. Files that are
    /// incomplete, damaged or too new are warnings, and are tried again by the next run.
    ///
    /// # Errors
    ///
    /// `forbidden` for an agent, `invalid` if no folder was ever named, and `unavailable` if the
    /// folder cannot be reached. Work goes on meanwhile, and a later run sends it.
    pub fn sync(&self, request: &SyncRequest) -> Result<SyncReport> {
        sync::sync(&self.0, request)
    }

    /// The folder through which this space is synced, if it is.
    pub fn sync_folder(&self) -> Result<Option<PathBuf>> {
        sync::folder(&self.0)
    }

    /// Counts and rates for this space, from one snapshot. They hold no content.
    pub fn stats(&self) -> Result<Stats> {
        stats::stats(&self.0)
    }

    /// Who changed what in this space. Only a person may ask.
    pub fn audit(&self, filter: &AuditFilter) -> Result<AuditPage> {
        self.0.read(|tx| audit::audit(tx, &self.0.caller, filter))
    }

    /// The policy that applies to this space.
    pub fn policy(&self) -> Policy {
        disclosure::policy(&self.0)
    }
}
