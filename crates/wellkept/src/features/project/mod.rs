//! Projects: optional labels inside a space, recognised by marks that survive moves and clones.

mod checkout;
mod folder;
mod marks;

use std::{collections::BTreeMap, path::Path};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

#[cfg(any(test, fuzzing))]
pub(crate) use self::checkout::normalise_remote;
pub use self::marks::Marks;
pub(crate) use self::{
    checkout::{Checkout, git_command},
    marks::identify_project,
};
use super::Context;
use crate::{
    commit::MoveProject,
    domain::{Error, Result, Status, check_name},
    store::Tx,
};

/// A project and how much is stored in it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub struct Project {
    /// The name that its memories carry.
    pub name: String,
    /// How many active memories it has.
    pub memories: usize,
    /// The remotes, first commits, folders and former names by which it is recognised.
    pub aliases: Vec<String>,
}

/// The result of [`Space::merge_projects`](crate::Space::merge_projects).
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub struct ProjectMerge {
    /// How many memories and tasks moved.
    pub moved: usize,
    /// How many of them were archived, because the other project had their key or their text.
    pub archived: usize,
}

pub(crate) fn in_project(cx: &Context, name: &str) -> Result<Context> {
    let name = name.trim();
    check_name("project", name)?;
    let project = cx.read(|tx| tx.canonical_project(name))?;
    Ok(cx.with(|caller| caller.project = Some(project)))
}

/// A folder that is not under git is a project if it looks like one, has been one before, or
/// `is_workspace`: the user has opened it in a host.
pub(crate) fn in_directory(cx: &Context, directory: &Path, is_workspace: bool) -> Result<Context> {
    let outside = || cx.with(|caller| caller.project = None);
    let Some(checkout) = Checkout::discover(directory) else {
        let mut marks = Marks::find(directory, false)
            .or_else(|| Marks::of_plain(directory).filter(|_| is_workspace));
        for plain in directory.ancestors().map_while(Marks::of_plain) {
            if marks.is_none()
                && cx.read(|tx| tx.project_of(&format!("folder:{}", plain.place)))?.is_some()
            {
                marks = Some(plain);
            }
        }
        let entered = marks.map(|marks| marks::enter_by(cx, &marks)).transpose()?;
        return Ok(entered.flatten().unwrap_or_else(outside));
    };
    let enter = |checkout: &Checkout| match marks::enter_by(cx, &Marks::of(checkout))? {
        None => marks::enter_by(cx, &Marks::in_full(checkout)),
        entered => Ok(entered),
    };
    let mut space = enter(&checkout)?.unwrap_or_else(outside);
    let parent = checkout.parent().as_ref().map(enter).transpose()?.flatten();
    space.caller.parent = parent.and_then(|parent| parent.caller.project);
    (space.workspace, space.workspace_project) =
        (Some(checkout.root), space.caller.project.clone());
    Ok(space)
}

pub(crate) fn inside(cx: &Context, parent: &str) -> Result<Context> {
    let parent = in_project(cx, parent)?.caller.project;
    Ok(cx.with(|caller| {
        caller.parent = parent.filter(|parent| caller.project().is_some_and(|own| own != parent))
    }))
}

fn enter(cx: &Context, project: String, new_aliases: Vec<String>) -> Context {
    let mut space = Context { new_aliases, ..cx.with(|caller| caller.project = Some(project)) };
    // A mark that appears between writes must be noted before the older ones are gone.
    if !space.new_aliases.is_empty()
        && space.caller.require_writer().is_ok()
        && space.store().best_effort(|tx| space.save_aliases(tx))
    {
        space.new_aliases.clear();
    }
    space
}

pub(crate) fn projects(tx: &mut Tx<'_>) -> Result<Vec<Project>> {
    let mut active: BTreeMap<_, _> =
        tx.task_projects()?.into_iter().map(|name| (name, 0)).collect();
    for (project, status, count) in tx.counts()? {
        if let Some(name) = project.filter(|_| status != Status::Pending) {
            *active.entry(name).or_default() += if status == Status::Active { count } else { 0 };
        }
    }
    let describe = |(name, memories): (String, usize)| {
        Ok(Project { aliases: tx.aliases_of(&name)?, name, memories })
    };
    active.into_iter().map(describe).collect()
}

pub(crate) fn merge_projects(cx: &Context, from: &str, into: &str) -> Result<ProjectMerge> {
    cx.caller.require_person("merge projects")?;
    check_name("project", from)?;
    check_name("project", into)?;
    cx.write(|commit| {
        let from = commit.tx().canonical_project(from.trim())?;
        let into = commit.tx().canonical_project(into.trim())?;
        if from == into {
            return Err(Error::invalid("those are already one project; name two"));
        }
        let has_marks = !commit.tx().aliases_of(&from)?.is_empty();
        let (moved, archived) = commit.submit(MoveProject { from: &from, into: &into })?;
        if moved == 0 && !has_marks {
            return Err(unknown(&from));
        }
        Ok(ProjectMerge { moved, archived })
    })
}

/// Sixteen hexadecimal digits that stand for some content.
pub(crate) fn fingerprint(content: impl AsRef<[u8]>) -> String {
    Sha256::digest(content)[..8].iter().map(|byte| format!("{byte:02x}")).collect()
}

/// The same for a file. Line ends do not count, since git changes them between systems.
pub(crate) fn file_fingerprint(mut bytes: Vec<u8>) -> String {
    bytes.retain(|byte| *byte != b'\r');
    fingerprint(bytes)
}

/// The present name of a project that has memories or tasks.
pub(super) fn existing(tx: &mut Tx<'_>, name: &str) -> Result<String> {
    let name = tx.canonical_project(name.trim())?;
    if projects(tx)?.iter().any(|project| project.name == name) {
        Ok(name)
    } else {
        Err(unknown(&name))
    }
}

fn unknown(name: &str) -> Error {
    Error::not_found(format!("there is no project {name}; `wellkept project list` shows them"))
}
