//! The space that mirrors a checkout's files, so that the team's memory is searched like any other.
//!
//! It is made again whenever the files or the person's trust have changed, which every read checks.
//! Nothing is lost with it.

use std::collections::{HashMap, HashSet};

use super::{TeamFolder, file, folder::MOST_FILES};
use crate::{
    commit::{Mirror, Screened},
    domain::{Error, Hold, Kind, Memory, Result, Role, WritePolicy},
    features::{Context, anchors::Workspace, clean_up},
    language::{guard, text},
    store::{Access, Mark, Trust, Tx, fingerprint},
};

/// A user's mirrors beyond this many are dropped, the oldest first.
const MOST_MIRRORS: usize = 32;

const MOST_FAILURES: usize = 50;
const FAILURE_BYTES: usize = 500;

/// The team's memory of the checkout that the caller is in, as that now stands.
pub(crate) struct Layer {
    /// Its space, for reading.
    pub(crate) space: Context,
    pub(super) repository: String,
}

impl Layer {
    pub(crate) fn of(cx: &Context) -> Result<Option<Self>> {
        if let Some(checkout) = &cx.team_checkout {
            return Self::named(cx, checkout);
        }
        let folder = checkout_files(cx).and_then(|files| files.team_folder());
        folder.map_or(Ok(None), |folder| Self::load(cx, &folder))
    }

    /// Brings the mirror of a folder up to date.
    pub(super) fn load(cx: &Context, folder: &TeamFolder) -> Result<Option<Self>> {
        if folder.files.len() > MOST_FILES {
            return Err(Error::too_large(format!(
                "a team has at most {MOST_FILES} files; remove some"
            )));
        }
        let Some(layer) = Self::named(cx, &folder.checkout)? else { return Ok(None) };
        let (trust, caller) = (cx.read(|tx| tx.trust(&layer.repository))?, &cx.caller);
        let state = (&folder.files, &folder.failures, &caller.project, caller.settings.writes);
        let state = serde_json::json!([state, trust.is_trusted, trust.digests]);
        let (version, now) = (fingerprint(&state.to_string()), caller.now().timestamp());
        let old = layer.version()?;
        if old.as_ref() == Some(&version) {
            return Ok(Some(layer));
        }
        let writer = writer(&layer.space);
        let mut mirror = read(&writer, checkout_files(cx).as_ref(), folder, &trust);
        cx.read(|own| keep_ids(own, &mut mirror.memories))?;
        let mirror = Screened::new(&writer.caller, mirror)?;
        writer.write(|commit| {
            let failures = commit.apply(mirror)?.into_iter().take(MOST_FAILURES);
            let tx = commit.tx();
            [Mark::Mirrored, Mark::Unread].into_iter().try_for_each(|kind| tx.clear_marks(kind))?;
            tx.put_marks(Mark::Unread, failures.map(|failure| harmless(&failure)), now)?;
            tx.put_marks(Mark::Mirrored, [version], now)
        })?;
        if old.is_none() {
            // A tenant's erasure finds a user by their own space.
            cx.store().begin(Access::Derive)?.commit()?;
            let database = cx.services.database.as_ref();
            for id in database.team_spaces(&caller.space)?.iter().rev().skip(MOST_MIRRORS) {
                clean_up::drop_mirror(database, id, &writer.caller)?;
            }
        }
        Ok(Some(layer))
    }

    /// Puts the memories that it has into use or out of it, as the person's trust now stands. A
    /// client's files are not at hand to be read again.
    pub(super) fn follow_trust(&self, cx: &Context, mut memories: Vec<Memory>) -> Result<()> {
        let trust = cx.read(|tx| tx.trust(&self.repository))?;
        memories.iter_mut().for_each(|memory| admit(memory, &trust, cx.caller.settings.writes));
        writer(&self.space)
            .write(|commit| commit.submit(Mirror { memories, failures: Vec::new() }))
            .map(drop)
    }

    fn named(cx: &Context, checkout: &str) -> Result<Option<Self>> {
        let is_part = |part: &str| {
            (1..=64).contains(&part.len()) && part.bytes().all(|byte| byte.is_ascii_alphanumeric())
        };
        let (repository, _) = (checkout
            .split_once('-')
            .filter(|(one, other)| is_part(one) && is_part(other)))
        .ok_or_else(|| {
            Error::invalid("a checkout is named REPOSITORY-WORKTREE, each in letters and digits")
        })?;
        let layer = |id| {
            let space = cx.limited_to(Role::Reader).with(|caller| caller.space = id);
            Self { space: Context { attempt: None, ..space }, repository: repository.to_owned() }
        };
        Ok(cx.caller.space.to_team(checkout).map(layer))
    }

    /// Changes with the files, and with what the person has accepted.
    pub(super) fn version(&self) -> Result<Option<String>> {
        let now = self.space.caller.now().timestamp();
        Ok(self.space.read(|tx| tx.marks(Mark::Mirrored, now))?.into_keys().next())
    }
}

/// The files, unless the caller has left their project for another.
pub(super) fn checkout_files(cx: &Context) -> Option<Workspace> {
    let root = cx.workspace.clone().filter(|_| cx.workspace_project == cx.caller.project)?;
    Some(Workspace { root })
}

/// A mirror is kept up for whoever reads it, whatever they may write themselves.
pub(super) fn writer(mirror: &Context) -> Context {
    mirror.unmetered().with(|caller| (caller.role, caller.actor) = (Role::Person, "team".into()))
}

fn read(cx: &Context, files: Option<&Workspace>, folder: &TeamFolder, trust: &Trust) -> Mirror {
    let mut mirror = Mirror { memories: Vec::new(), failures: folder.failures.clone() };
    let (mut paths, mut keys) = (HashSet::new(), HashMap::new());
    for file in folder.files.iter().filter(|file| paths.insert(&file.path)) {
        let (mut memory, lists_names) = match file.read(&cx.caller) {
            Ok(read) => read,
            Err(error) => {
                mirror.failures.push(format!("{}: {error}", file.path));
                continue;
            }
        };
        if !lists_names {
            memory.anchors = Workspace::presume(files, &memory);
        }
        if let Some(first) = memory.slot().and_then(|slot| keys.insert(slot, &file.path)) {
            mirror
                .failures
                .push(format!("{}: {first} has the same key; keep one of them", file.path));
            memory.key = None;
        }
        admit(&mut memory, trust, cx.caller.settings.writes);
        mirror.memories.push(memory);
    }
    mirror
}

/// Gives each memory the id that it was shared under, so that the whole team knows it by one, unless
/// the person has a memory of their own with that id.
fn keep_ids(own: &mut Tx<'_>, memories: &mut [Memory]) -> Result<()> {
    let mut taken: HashSet<_> = memories.iter().map(|memory| memory.id).collect();
    for memory in memories {
        if let Some(id) = memory.team.as_deref().and_then(file::shared_from)
            && own.memory_by_id(id)?.is_none()
            && taken.insert(id)
        {
            memory.id = id;
        }
    }
    Ok(())
}

/// A trusted repository may state facts, but every rule is the person's to accept.
fn admit(memory: &mut Memory, trust: &Trust, policy: WritePolicy) {
    memory.approved =
        memory.reference.as_ref().is_some_and(|digest| trust.digests.contains(digest));
    memory.hold = match memory.kind {
        _ if memory.approved => None,
        _ if !trust.is_trusted => Some(Hold::External),
        Kind::Rule => Some(Hold::Rule),
        _ if memory.pinned => Some(Hold::Pin),
        _ => (policy != WritePolicy::Automatic).then_some(Hold::Policy),
    };
}

/// A failure has the name of a stranger's file, and is stored.
fn harmless(failure: &str) -> String {
    let failure = text::printable(failure);
    text::shorten(guard::mask(&failure).as_deref().unwrap_or(&failure), FAILURE_BYTES).into_owned()
}
