//! What has changed around a task since it was written: its notes' sources, and the commit.
//!
//! What cannot be checked is never called changed.

use crate::language::text;
use std::{
    collections::{BTreeMap, HashSet},
    fs,
};

use serde::{Deserialize, Serialize};

use super::TaskRequest;
use crate::{
    domain::{Note, Task, Writer},
    features::{
        Context,
        project::{Checkout, file_fingerprint},
    },
};

/// A larger file is no document, and hashing it would slow every `resume`.
const SOURCE_BYTES: u64 = 32 << 20;

/// Something that is no longer what a task recorded.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub struct Drift {
    /// The source's URI; `None` for the git commit.
    pub source: Option<String>,
    /// The latest note that rests on the source.
    pub note: Option<usize>,
    /// The revision, content hash or commit that was recorded.
    pub was: String,
    /// What it is now; `None` for a file that is gone.
    pub now: Option<String>,
}

/// How things stand now, as far as that is known.
#[derive(Default)]
pub(super) struct Present {
    commit: Option<String>,
    revisions: BTreeMap<String, String>,
    /// The hash of each file that could be checked; `None` if it is gone.
    digests: BTreeMap<String, Option<String>>,
}

impl Present {
    /// The commit and the sources that differ from their latest record. Writing another note on a
    /// source therefore acknowledges its change.
    pub(super) fn drifts(&self, task: &Task) -> Vec<Drift> {
        let commits = task.commit.clone().zip(self.commit.clone());
        let moved = commits
            .filter(|(was, now)| !was.starts_with(now) && !now.starts_with(was))
            .map(|(was, now)| Drift { source: None, note: None, was, now: Some(now) });
        let mut seen = HashSet::new();
        let latest = task.notes.iter().rev().filter(|note| {
            note.source.as_ref().is_some_and(|source| seen.insert(source.uri.as_str()))
        });
        latest.filter_map(|note| self.drift(note)).chain(moved).collect()
    }

    /// How the source of one note has changed since it was written.
    pub(super) fn drift(&self, note: &Note) -> Option<Drift> {
        let source = note.source.as_ref()?;
        let reported = self.revisions.get(&source.uri).map(|now| Some(now.clone()));
        let hashed = self.digests.get(&source.uri).cloned();
        let pairs = [source.revision.clone().zip(reported), note.digest.clone().zip(hashed)];
        let (was, now) =
            pairs.into_iter().flatten().find(|(was, now)| now.as_ref() != Some(was))?;
        Some(Drift { source: Some(source.uri.clone()), note: Some(note.number), was, now })
    }
}

pub(super) fn look_around(cx: &Context, task: &Task, request: &TaskRequest) -> Present {
    let mut present = Present { revisions: request.revisions.clone(), ..Present::default() };
    // Another project's files and commits say nothing about this task.
    if task.project.is_some() && task.project != cx.caller.project {
        return Present { commit: request.commit.clone(), ..present };
    }
    present.commit = current_commit(cx, request);
    let Some(root) = &cx.workspace else { return present };
    let hashed = task.notes.iter().filter(|note| note.digest.is_some());
    let uris: HashSet<_> = hashed.filter_map(|note| Some(&note.source.as_ref()?.uri)).collect();
    for uri in uris {
        let digest = digest_of(cx, uri);
        // A task of no project may have been written in another repository.
        let gone = task.project.is_some()
            && matches!(root.join(text::local_path(uri.trim())).try_exists(), Ok(false));
        if digest.is_some() || gone {
            present.digests.insert(uri.clone(), digest);
        }
    }
    present
}

pub(super) fn current_commit(cx: &Context, request: &TaskRequest) -> Option<String> {
    let stated = request.commit.clone();
    let seen = || Checkout::discover(cx.workspace.as_ref()?)?.head();
    match cx.caller.writer() {
        Writer::Person => stated.or_else(seen),
        Writer::Agent => seen().or(stated),
    }
}

/// A hash of the content of `uri`, if that is a file inside the workspace.
pub(super) fn digest_of(cx: &Context, uri: &str) -> Option<String> {
    let root = cx.workspace.as_ref()?;
    let path = root.join(text::local_path(uri.trim())).canonicalize().ok()?;
    let metadata = path.metadata().ok()?;
    if !path.starts_with(root) || !metadata.is_file() || metadata.len() > SOURCE_BYTES {
        return None;
    }
    fs::read(path).ok().map(file_fingerprint)
}
