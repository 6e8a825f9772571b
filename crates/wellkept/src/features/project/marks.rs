//! Telling which project a checkout belongs to, here or on a server that cannot see it.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{Checkout, checkout::folder_identity, enter, fingerprint, folder};
use crate::{
    domain::{Result, check_name},
    features::Context,
    store::Tx,
};

/// What a git checkout, or another folder of a project, is recognised by.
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
    /// `remote` without shorthands and aliases. It is looked for with the first commit.
    #[serde(default)]
    pub canonical_remote: Option<String>,
    /// The `place` that its folder had before it was put under git.
    #[serde(default)]
    pub former_place: Option<String>,
}

impl Marks {
    /// The marks of the project around `directory`, if there is one. Finding the first commit
    /// walks the whole history, so it is left out unless asked for.
    #[doc(hidden)]
    pub fn find(directory: &Path, with_first_commit: bool) -> Option<Self> {
        let Some(checkout) = Checkout::discover(directory) else {
            return folder::marked(directory).map(|folder| Self::of_folder(&folder));
        };
        Some(if with_first_commit { Self::in_full(&checkout) } else { Self::of(&checkout) })
    }

    /// The marks of `folder` as a project of its own, unless it is one such as the account's home.
    #[doc(hidden)]
    pub fn of_plain(folder: &Path) -> Option<Self> {
        folder::possible(folder).map(|folder| Self::of_folder(&folder))
    }

    /// The top of the repository that `directory` is in a submodule of.
    #[doc(hidden)]
    pub fn parent_of(directory: &Path) -> Option<PathBuf> {
        Some(Checkout::discover(directory)?.parent()?.root)
    }

    pub(crate) fn of(checkout: &Checkout) -> Self {
        let plain = Self::of_folder(&checkout.main);
        Self {
            remote: checkout.remote.clone().filter(|remote| check_name("remote", remote).is_ok()),
            place: fingerprint(
                checkout.folder.as_deref().unwrap_or(&checkout.main.to_string_lossy()),
            ),
            first_commit: None,
            former_place: Some(plain.place.clone()),
            ..plain
        }
    }

    pub(super) fn in_full(checkout: &Checkout) -> Self {
        Self {
            first_commit: Some(checkout.first_commit().unwrap_or_default()),
            canonical_remote: checkout
                .canonical_remote()
                .filter(|remote| check_name("remote", remote).is_ok()),
            ..Self::of(checkout)
        }
    }

    fn of_folder(folder: &Path) -> Self {
        let name = folder.file_name().unwrap_or_default().to_string_lossy();
        Self {
            remote: None,
            place: fingerprint(
                folder_identity(folder).as_deref().unwrap_or(&folder.to_string_lossy()),
            ),
            name: name.replace(char::is_control, " "),
            first_commit: Some(String::new()),
            canonical_remote: None,
            former_place: None,
        }
    }
}

pub(crate) fn identify_project(cx: &Context, marks: &Marks) -> Result<Option<String>> {
    Ok(enter_by(cx, marks)?.and_then(|cx| cx.caller.project))
}

/// The same caller in the project that has these `marks`; `None` if that takes the first commit to tell.
pub(super) fn enter_by(cx: &Context, marks: &Marks) -> Result<Option<Context>> {
    let Marks { remote, place, first_commit, canonical_remote, former_place, .. } = marks;
    let optional = [remote, first_commit, canonical_remote, former_place].into_iter().flatten();
    for mark in optional.filter(|mark| !mark.is_empty()).chain([place]) {
        check_name("project's mark", mark)?;
    }
    let Some((project, new_aliases)) = cx.read(|tx| identify(tx, marks))? else { return Ok(None) };
    check_name("project", &project)?;
    Ok(Some(enter(cx, project, new_aliases)))
}

/// The project that a checkout belongs to, and those of its marks that are not stored yet.
fn identify(tx: &mut Tx<'_>, given: &Marks) -> Result<Option<(String, Vec<String>)>> {
    let Marks { remote, place, name, first_commit, canonical_remote, former_place } = given;
    let remotes = remote
        .iter()
        .chain(canonical_remote.iter().filter(|other| Some(*other) != remote.as_ref()));
    let mut marks: Vec<_> = remotes.map(|remote| format!("remote:{remote}")).collect();
    marks.push(format!("folder:{place}"));

    let mut project = None;
    for mark in
        marks.iter().cloned().chain(former_place.iter().map(|place| format!("folder:{place}")))
    {
        project = project.or(tx.project_of(&mark)?);
    }
    let has = |aliases: &[String], kind: &str| aliases.iter().any(|alias| alias.starts_with(kind));
    let known = project.as_ref().map(|name| tx.aliases_of(name)).transpose()?.unwrap_or_default();
    // Finding the first commit walks the whole history, so it is done once for a project.
    let commit = match first_commit {
        _ if has(&known, "commit:") => None,
        None => return Ok(None),
        Some(commit) => Some(commit).filter(|commit| !commit.is_empty()),
    };
    if let Some(mark) = commit.map(|commit| format!("commit:{commit}")) {
        // Two remotes with one first commit are a template and its offspring, not one project,
        // unless they name one repository and differ only in the way to it.
        let ending =
            |remote: &str| remote.replace("/_git/", "/").rsplit('/').take(2).collect::<String>();
        let is_another = |aliases: Vec<String>| {
            remote.as_ref().is_some_and(|remote| {
                has(&aliases, "remote:")
                    && aliases.iter().all(|alias| ending(alias) != ending(remote))
            })
        };
        if let (None, Some(relative)) = (&project, tx.project_of(&mark)?)
            && !is_another(tx.aliases_of(&relative)?)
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
            let suffix: String = commit.unwrap_or(place).chars().take(8).collect();
            tx.canonical_project(&format!("{name}@{suffix}"))?
        }
    };
    Ok(Some((project, marks)))
}
