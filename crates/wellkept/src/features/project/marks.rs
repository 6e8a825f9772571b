//! Telling which project a checkout belongs to, here or on a server that cannot see it.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::{Checkout, enter, fingerprint};
use crate::{
    domain::{Result, check_name},
    features::Context,
    store::Tx,
};

/// What a git checkout is recognised by.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub struct Marks {
    /// The address of its remote, as `host/owner/name`.
    pub remote: Option<String>,
    /// A hash that stands for its place on the disk.
    pub place: String,
    /// The name of its folder.
    pub name: String,
    /// Absent until it has been looked for, and empty if there is none.
    pub first_commit: Option<String>,
}

impl Marks {
    /// The marks of the repository around `directory`, if there is one. Finding the first commit
    /// walks the whole history, so it is left out unless asked for.
    #[doc(hidden)]
    pub fn find(directory: &Path, with_first_commit: bool) -> Option<Self> {
        let checkout = Checkout::discover(directory)?;
        let first_commit = with_first_commit.then(|| checkout.first_commit().unwrap_or_default());
        Some(Self { first_commit, ..Self::of(&checkout) })
    }

    pub(super) fn of(checkout: &Checkout) -> Self {
        let path = checkout.main.to_string_lossy();
        let name = checkout.main.file_name().unwrap_or_default().to_string_lossy();
        Self {
            remote: checkout.remote.clone().filter(|remote| check_name("remote", remote).is_ok()),
            place: fingerprint(checkout.folder.as_deref().unwrap_or(&path)),
            name: name.replace(char::is_control, " "),
            first_commit: None,
        }
    }
}

pub(crate) fn identify_project(cx: &Context, marks: &Marks) -> Result<Option<String>> {
    let commit = marks.first_commit.clone().filter(|commit| !commit.is_empty());
    for mark in marks.remote.iter().chain(&commit).chain([&marks.place]) {
        check_name("project's mark", mark)?;
    }
    let mut needs_commit = false;
    let first_commit = || {
        needs_commit = marks.first_commit.is_none();
        commit
    };
    let (project, new_aliases) = cx.read(|tx| identify(tx, marks, first_commit))?;
    if needs_commit {
        return Ok(None);
    }
    check_name("project", &project)?;
    Ok(enter(cx, project, new_aliases).caller.project)
}

/// The project that a checkout belongs to, and those of its marks that are not stored yet.
pub(super) fn identify(
    tx: &mut Tx<'_>,
    Marks { remote, place, name, .. }: &Marks,
    first_commit: impl FnOnce() -> Option<String>,
) -> Result<(String, Vec<String>)> {
    let mut marks: Vec<_> = remote.iter().map(|remote| format!("remote:{remote}")).collect();
    marks.push(format!("folder:{place}"));

    let mut project = None;
    for mark in &marks {
        project = project.or(tx.project_of(mark)?);
    }
    let has = |aliases: &[String], kind: &str| aliases.iter().any(|alias| alias.starts_with(kind));
    let known = project.as_ref().map(|name| tx.aliases_of(name)).transpose()?.unwrap_or_default();
    // Finding the first commit walks the whole history, so it is done once for a project.
    let commit = if has(&known, "commit:") { None } else { first_commit() };
    if let Some(mark) = commit.as_ref().map(|commit| format!("commit:{commit}")) {
        // Two remotes with one first commit are a template and its offspring, not one project.
        if let (None, Some(relative)) = (&project, tx.project_of(&mark)?)
            && (remote.is_none() || !has(&tx.aliases_of(&relative)?, "remote:"))
        {
            project = Some(relative);
        }
        marks.push(mark);
    }
    marks.retain(|mark| !known.contains(mark));

    let project = match (project, remote) {
        (Some(project), _) => project,
        (None, Some(remote)) => tx.canonical_project(remote)?,
        (None, None) => {
            let suffix: String = commit.as_ref().unwrap_or(place).chars().take(8).collect();
            tx.canonical_project(&format!("{name}@{suffix}"))?
        }
    };
    Ok((project, marks))
}
