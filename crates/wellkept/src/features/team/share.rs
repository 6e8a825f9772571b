//! Putting one of a person's memories into the repository, and taking it out again.

use serde::{Deserialize, Serialize};

use super::{Layer, TeamFile, file, mirror::checkout_files};
use crate::{
    commit::Share,
    domain::{Anchor, Draft, Error, Id, Kind, Memory, Result, Status},
    features::{Context, anchors, present::present},
    search::lookup,
};

/// A memory, and what becomes of its file in the repository.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub struct Shared {
    /// The memory.
    pub memory: Memory,
    /// Its file, from the top of the repository.
    pub path: String,
    /// What the file is to hold; `None` if it is to be removed. A server reads and writes no
    /// repository, so there this is for the caller to do.
    pub text: Option<String>,
    /// An agent has asked, so nothing is to be written until a person agrees.
    pub proposed: bool,
}

pub(crate) fn share(cx: &Context, id: &str) -> Result<Shared> {
    let shared = cx.write(|commit| {
        let stored = lookup::memory(commit.tx(), &cx.caller, id)?;
        require_shareable(cx, &stored.memory)?;
        let file = TeamFile::of(&with_names(cx, stored.memory.clone()));
        if let Err(error) = file.read(&cx.caller) {
            return Err(Error::invalid(format!("the team could not read its file: {error}")));
        }
        let proposed = !commit.submit(Share { stored: &stored, digest: file.digest() })?;
        let memory = present(commit.tx(), &cx.caller, stored)?;
        Ok(Shared { memory, path: file.path, text: Some(file.text), proposed })
    })?;
    match checkout_files(cx) {
        Some(files) if !shared.proposed => files.save(shared),
        _ => Ok(shared),
    }
}

/// A memory that was written elsewhere has not been looked for in these files.
fn with_names(cx: &Context, mut memory: Memory) -> Memory {
    let is_ours = |one: &&Anchor| !one.follows_origin() && anchors::can_check(cx, &memory, one);
    memory.anchors = memory.anchors.iter().filter(is_ours).cloned().collect();
    if memory.anchors.is_empty()
        && let Some(files) = checkout_files(cx)
    {
        let Memory { text, why, applies, .. } = memory.clone();
        let mut draft = Draft { why, applies, ..Draft::new(text) };
        files.note(&mut draft);
        memory.anchors = draft.anchors;
    }
    memory
}

/// `id` is that of the team's memory, or of the person's own that it was shared from.
pub(crate) fn unshare(cx: &Context, id: &str) -> Result<Shared> {
    cx.caller.require_person("take a memory out of the repository")?;
    let is_named = |one: Id| Id::range(id).is_some_and(|(low, high)| (low..=high).contains(&one));
    let mut named = Layer::of(cx)?.map_or(Ok(Vec::new()), |layer| layer.memories())?;
    named.retain(|memory| {
        let path = memory.team.as_deref().unwrap_or_default();
        is_named(memory.id) || path == id || file::shared_from(path).is_some_and(is_named)
    });
    let memory = match (named.pop(), named.pop()) {
        (Some(memory), None) => memory,
        (Some(_), Some(_)) => {
            return Err(Error::invalid("several shared memories match; give the whole id"));
        }
        (None, _) => {
            return Err(Error::not_found(
                "nothing with that id is shared here; `wellkept trust --dry-run` lists what is",
            ));
        }
    };
    let shared = Shared {
        path: memory.team.clone().unwrap_or_default(),
        memory,
        text: None,
        proposed: false,
    };
    checkout_files(cx).map_or(Ok(shared.clone()), |files| files.save(shared))
}

/// The files of this checkout that any of `ids` was shared as.
pub(crate) fn files_of(cx: &Context, ids: &[Id]) -> Vec<String> {
    let files = checkout_files(cx).and_then(|files| files.team_folder()).unwrap_or_default().files;
    let paths = files.into_iter().map(|file| file.path);
    paths.filter(|path| file::shared_from(path).is_some_and(|id| ids.contains(&id))).collect()
}

/// Refuses to approve the sharing of `memory` where its file could not be written.
pub(crate) fn require_checkout(cx: &Context, memory: &Memory) -> Result<()> {
    if checkout_files(cx).is_none() || !cx.caller.is_in_project_of(memory) {
        return Err(Error::conflict(format!(
            "sharing writes a file in the repository; run `wellkept share {}` there",
            memory.id
        )));
    }
    require_shareable(cx, memory)
}

fn require_shareable(cx: &Context, memory: &Memory) -> Result<()> {
    let refusal = match memory.kind {
        Kind::Profile => {
            return Err(Error::forbidden("the profile is about you, and is never shared"));
        }
        kind if !kind.is_claim() => {
            "only a rule, a fact or a procedure is shared; save what the team needs as one"
        }
        _ if memory.status != Status::Active => "it is not in use; approve or restore it first",
        _ if !cx.caller.is_in_project_of(memory) => {
            "it belongs to another project; share it in that one's repository"
        }
        _ => return Ok(()),
    };
    Err(Error::invalid(refusal))
}
