//! One memory on several machines, through a folder that something else carries.
//!
//! A run takes in the files that it does not know, writes what has changed here into new ones, and
//! replaces those of its own that are due. It never touches another machine's. How the copies come to
//! agree is in `commit::replicate`.

mod compact;
mod file;
mod folder;
#[cfg(any(test, fuzzing))]
pub(crate) mod fuzzing;
mod machine;
mod receive;
mod run;
mod send;

use std::{
    collections::HashSet,
    path::{Path, PathBuf},
    time::Duration,
};

use serde::{Deserialize, Serialize};

use self::{folder::Folder, machine::Machine, run::Run};
use super::{
    Context, encode,
    erase::{self, EraseTarget, Receipt},
    judge, team,
};
use crate::domain::{Error, Id, Reason, Result};

/// What has arrived is judged for this long. The rest is left to upkeep.
const JUDGING_TIME: Duration = Duration::from_secs(10);

/// Beyond this many, warnings are left out.
const MOST_WARNINGS: usize = 50;

/// What [`Space::sync`](crate::Space::sync) is to do. The default is one more run.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct SyncRequest {
    /// The folder to sync through from now on, on the disk of the machine that has the store.
    #[cfg_attr(feature = "openapi", schema(value_type = Option<String>))]
    pub folder: Option<PathBuf>,
    /// Stop syncing. The folder is left as it is.
    pub stop: bool,
}

/// What a run of [`Space::sync`](crate::Space::sync) did.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub struct SyncReport {
    /// How many memories, files and tasks were written, changed or erased here.
    pub sent: usize,
    /// How many were on other machines.
    pub received: usize,
    /// How many turned out to have been changed in two places. Each is a review item.
    pub conflicts: usize,
    /// The sync folder.
    pub folder: String,
    /// The name of this machine's folder in it.
    pub machine: String,
    /// The files that could not be taken in, and what else is degraded. Nothing is lost by these.
    pub warnings: Vec<String>,
}

impl SyncReport {
    fn new(folder: &Path, machine: String) -> Self {
        Self { folder: folder.display().to_string(), machine, ..Self::default() }
    }

    fn warn(&mut self, warning: String) {
        if self.warnings.len() < MOST_WARNINGS {
            self.warnings.push(warning);
        }
    }
}

pub(crate) fn sync(cx: &Context, request: &SyncRequest) -> Result<SyncReport> {
    cx.caller.require_person("sync")?;
    cx.caller.require_writer()?;
    if (request.folder.is_some() || request.stop) && !cx.caller.admission.is_at_store {
        return Err(Error::forbidden(
            "only whoever runs the store chooses its sync folder; run `wellkept sync DIR` there",
        ));
    }
    let cx = &as_sync(cx);
    let unset = || Error::invalid("no sync folder is set; name one, as in `wellkept sync DIR`");
    match &request.folder {
        Some(_) if request.stop => return Err(Error::invalid("either name a folder or stop")),
        Some(folder) => Machine::join(cx, folder)?,
        None if request.stop => {
            let machine = Machine::read(cx)?.ok_or_else(unset)?;
            cx.write(|commit| commit.tx().set_synced(false))?;
            let name = Folder::new(&machine.folder, &cx.caller.space).name_of(machine.id);
            return Ok(SyncReport::new(&machine.folder, name));
        }
        None => {}
    }
    let mut run = Run::begin(cx)?.ok_or_else(unset)?;
    if request.folder.is_some() && matches!(run.folder.owners()?, (ours, true) if ours.len() == 1) {
        let others =
            "the folder also has the memory of another --user or --tenant, which stays apart";
        run.report.warn(others.into());
    }
    exchange(&mut run)?;
    Ok(run.report)
}

/// The folder through which the space is synced, if it is.
pub(crate) fn folder(cx: &Context) -> Result<Option<PathBuf>> {
    Ok(Machine::read(cx)?.map(|machine| machine.folder))
}

/// Erases from the store and then from this machine's files in the sync folder, and tells of the
/// copies that are left elsewhere.
pub(crate) fn erase(cx: &Context, target: &EraseTarget) -> Result<Receipt> {
    let mut receipt = erase::erase(cx, target)?;
    let shared = team::files_of(cx, &receipt.erased).into_iter();
    let still =
        |path| format!("It is still shared in {path}, and in git's history if that was committed.");
    receipt.clean_up.notes.extend(shared.map(still));
    let cx = &as_sync(cx);
    let clean = || {
        let Some(mut run) = Run::begin(cx)? else { return Ok(None) };
        exchange(&mut run)?;
        let holders = Vec::from_iter(run.holders(&receipt.erased.iter().copied().collect()));
        Ok::<_, Error>((!holders.is_empty()).then(|| {
            format!(
                "In the sync folder it is still in {}, until the machine that owns each next syncs. If \
                 one never will, delete its folder and sync again.",
                holders.join(" and ")
            )
        }))
    };
    let note =
        clean().unwrap_or_else(|error| Some(format!("The sync folder still holds it: {error}.")));
    receipt.clean_up.complete &= note.is_none();
    receipt.clean_up.notes.extend(note);
    Ok(receipt)
}

/// What arrives was within the quota where it was written, and refusing it would keep the copies apart.
fn as_sync(cx: &Context) -> Context {
    Context { attempt: None, ..cx.unmetered().with(|caller| caller.actor = "sync".into()) }
}

fn exchange(run: &mut Run<'_>) -> Result<()> {
    run.take_stock()?;
    let mut new = run.entries.clone();
    new.retain(|entry| !run.known.contains_key(&entry.place()));
    if !new.is_empty() {
        let before = conflicts(run.cx)?;
        let taken = run.receive(new)?;
        run.report.received = taken.len();
        run.report.conflicts = conflicts(run.cx)?.difference(&before).count();
        follow_up(run.cx, &taken)?;
    }
    run.report.sent = run.send()?;
    run.compact()
}

fn conflicts(cx: &Context) -> Result<HashSet<Id>> {
    let items = cx.read(|tx| tx.open_flags(usize::MAX))?.into_iter();
    Ok(items.filter(|item| item.reason == Reason::Conflict).map(|item| item.id).collect())
}

/// Gives what has arrived its vectors, and puts it to the judge beside what was written here.
fn follow_up(cx: &Context, taken: &[Id]) -> Result<()> {
    let seqs = cx.read(|tx| {
        let seq = |id: &Id| tx.memory_by_id(*id).map(|found| found.map(|one| one.seq)).transpose();
        taken.iter().filter_map(seq).collect::<Result<Vec<_>>>()
    })?;
    if seqs.is_empty() {
        return Ok(());
    }
    encode::written(cx, &seqs);
    encode::complete_index(cx);
    if cx.services.judge.as_ref().is_some_and(|judge| judge.is_ready()) {
        judge::catch_up(cx, JUDGING_TIME, &|_, _| {})?;
    }
    Ok(())
}
