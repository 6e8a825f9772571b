//! What follows an erasure's transaction, and repeating an erasure in a copy of the store that missed it.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Services;
use crate::{
    commit::{Commit, DropMirror, Erase, RemoveSpace},
    domain::{Clock, Quota, Result, Role, SpaceId, TenantPolicy},
    policy::Caller,
    store::{Copies, Database, Erasure, Revoked, Scrubbed, SpaceStore},
};

/// How far the removal of erased text from the store's files and backups has got.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub struct CleanUp {
    /// No trace is left in the files that Wellkept manages.
    pub complete: bool,
    /// What stands in the way, and anything else that a person should know.
    pub notes: Vec<String>,
}

impl CleanUp {
    pub(super) fn done() -> Self {
        Self { complete: true, notes: Vec::new() }
    }
}

impl From<Scrubbed> for CleanUp {
    fn from(Scrubbed { unfinished, notes }: Scrubbed) -> Self {
        Self { complete: !unfinished, notes }
    }
}

/// Runs erasures in sole charge of the store's copies, if it has any, and then cleans up once.
pub(super) fn with_clean_up<T>(
    services: &Services,
    erase: impl FnOnce() -> Result<T>,
) -> Result<(T, CleanUp)> {
    let copies = services.database.copies()?;
    let done = erase();
    // This also runs after a refusal, because the caller may be repeating an erasure that was
    // killed between its transaction and its clean-up.
    let clean_up =
        copies.map_or_else(|| leave_to_server(services), |copies| scrub(services, &*copies));
    Ok((done?, clean_up))
}

pub(crate) fn finish_erasures(services: &Services) -> Result<CleanUp> {
    let database = services.database.as_ref();
    let catch_up = || replay(services, database, &database.missed_erasures()?);
    Ok(with_clean_up(services, catch_up)?.1)
}

/// Repeats the erasures that the vault knows of and the store, since it was restored, does not.
pub(crate) fn catch_up(services: &Services) -> Result<()> {
    let missed = services.database.missed_erasures()?.len();
    if missed > 0 {
        tracing::warn!(missed, "the store has missed erasures, which are repeated now");
        finish_erasures(services)?;
    }
    Ok(())
}

pub(super) fn scrub(services: &Services, copies: &dyn Copies) -> CleanUp {
    let scrubbed = copies.scrub(&|copy, missed| replay(services, copy, missed));
    scrubbed.map_or_else(
        |error| unfinished("The store's files may still hold the erased text", &error),
        Into::into,
    )
}

fn leave_to_server(services: &Services) -> CleanUp {
    if let Err(error) = services.database.finish_on_server() {
        return unfinished(
            "The rows are gone, but a key or the register is not up to date",
            &error,
        );
    }
    let mut notes = vec![
        "The rows are gone. The database server's own files, log and backups may hold them for as long \
         as it keeps those."
            .to_owned(),
    ];
    if services.database.keyring().vault.is_none() {
        notes[0] += " Without a vault, restoring an earlier dump brings them back.";
    }
    CleanUp { complete: true, notes }
}

fn unfinished(what: &str, cause: &impl std::fmt::Display) -> CleanUp {
    let note = format!("{what}: {cause}. Once that is put right, run `wellkept erase --finish`.");
    CleanUp { complete: false, notes: vec![note] }
}

/// Applies erasures to a copy of the store. What was made from the erased is looked for again,
/// because the copy may hold summaries and proposals that the store no longer did.
pub(super) fn replay(
    services: &Services,
    database: &dyn Database,
    missed: &[Erasure],
) -> Result<()> {
    // A space whose key is gone can only be wiped, so that comes first.
    let mut missed: Vec<_> = missed.iter().collect();
    missed.sort_by_key(|erasure| !erasure.whole_space && erasure.revoked.is_none());
    missed.into_iter().try_for_each(|erasure| match erasure.revoked {
        Some(Revoked::User(_)) => remove_user(services, database, erasure),
        Some(_) => database.revoke(erasure),
        None => {
            let id = &SpaceId::of(&erasure.tenant, erasure.user.as_deref())?;
            if !(SpaceStore { database, id }).exists()? {
                return database.pass_over(erasure);
            }
            let caller = eraser(services, id, erasure);
            let mut commit = begin(database, &caller, erasure.whole_space)?;
            commit.submit(Erase { erasure: erasure.clone(), leaves_traces: |found| found })?;
            commit.finish()
        }
    })
}

/// Takes a user's space, tokens and name out of a copy of the store.
pub(super) fn remove_user(
    services: &Services,
    database: &dyn Database,
    removal: &Erasure,
) -> Result<()> {
    let (mut removal, mut spaces) = (removal.clone(), database.spaces(Some(&removal.tenant))?);
    spaces.retain(|space| space.user().is_some_and(|user| removal.removes(user)));
    for id in &spaces {
        let caller = eraser(services, id, &removal);
        let mut commit = begin(database, &caller, true)?;
        removal = commit.submit(RemoveSpace { removal })?;
        commit.finish()?;
    }
    database.revoke(&removal)
}

fn eraser(services: &Services, space: &SpaceId, erasure: &Erasure) -> Caller {
    let mut caller = services.caller(space.clone(), Role::Admin, &TenantPolicy::default());
    (caller.actor, caller.clock) = (Role::Person.to_string(), Clock::fixed(erasure.at.into()));
    Arc::make_mut(&mut caller.settings).quota = Quota::default();
    caller
}

fn begin<'a>(
    database: &'a dyn Database,
    caller: &'a Caller,
    will_wipe: bool,
) -> Result<Commit<'a>> {
    let store = SpaceStore { database, id: &caller.space };
    if will_wipe {
        store.abandon_if_keyless()?;
    }
    drop_mirrors(database, caller)?;
    Commit::begin(store, caller)
}

/// Drops the caller's copies of team memory, which may have words that they shared.
pub(super) fn drop_mirrors(database: &dyn Database, caller: &Caller) -> Result<()> {
    database.team_spaces(&caller.space)?.iter().try_for_each(|id| drop_mirror(database, id, caller))
}

pub(super) fn drop_mirror(database: &dyn Database, id: &SpaceId, caller: &Caller) -> Result<()> {
    let mut commit = Commit::begin(SpaceStore { database, id }, caller)?;
    commit.submit(DropMirror)?;
    commit.finish()
}
