//! Destroying memories, with their earlier values and their part in summaries.

use std::collections::HashSet;

use super::{
    Change, Commit,
    gate::{self, Secrets},
};
use crate::{
    domain::{Id, LinkKind, Memory, Result},
    language::text,
    policy::{
        Caller,
        authority::{Act, Verdict},
        summary::{self, extract},
    },
    store::{Action, Erasure, Record, Tx},
};

/// Applies an erasure to this copy of the store.
pub(crate) struct Erase {
    pub(crate) erasure: Erasure,
    /// Whether traces may remain that Wellkept must clean up, given whether anything was found.
    pub(crate) leaves_traces: fn(bool) -> bool,
}

/// What an erasure came to.
#[derive(Default)]
pub(crate) struct Erased {
    pub(crate) destroyed: Vec<Id>,
    /// The summaries that were written again. They have no vectors yet.
    pub(crate) rebuilt: Vec<Record>,
}

impl Change for Erase {
    type Applied = Erased;

    fn act(&self) -> Act<'_> {
        Act::Curate("erase")
    }

    fn apply(mut self, _: Verdict, commit: &mut Commit<'_>) -> Result<Erased> {
        let (mut erased, erasure) = (Erased::default(), &mut self.erasure);
        let found = if erasure.whole_space {
            erased.destroyed = [commit.tx.memory_ids()?, commit.tx.task_ids(None)?].concat();
            // Proposals that were approved have left no memory, but other machines may have them.
            commit.tx.merged_ids()?.into_iter().try_for_each(|id| commit.tx.track_erasure(id))?;
            // The log goes too, and is left with one entry that says who did this.
            let rows = commit.tx.wipe()?;
            commit.log(erasure.id, Action::Wiped)?;
            erasure.key = commit.tx.replace_key()?;
            rows > 0 || erasure.key.is_some()
        } else {
            erasure.ids = lineage(&mut commit.tx, &erasure.ids)?;
            destroy(commit, &erasure.ids, &mut erased)?;
            commit.tx.clear_quoting_marks()?;
            !erased.destroyed.is_empty() || !erased.rebuilt.is_empty()
        };
        let rebuilt = erased.rebuilt.iter().map(|summary| &summary.memory.id);
        for id in erasure.ids.iter().chain(&erased.destroyed).chain(rebuilt) {
            commit.tx.track_erasure(*id)?;
        }
        commit.tx.record_erasure(erasure, !(self.leaves_traces)(found))?;
        Ok(erased)
    }
}

/// Deletes the space with its name. It comes to the `removal` of its user, with the key to destroy.
pub(crate) struct RemoveSpace {
    pub(crate) removal: Erasure,
}

impl Change for RemoveSpace {
    type Applied = Erasure;

    fn act(&self) -> Act<'_> {
        Act::Curate("remove a user")
    }

    fn apply(self, _: Verdict, commit: &mut Commit<'_>) -> Result<Erasure> {
        Ok(Erasure { key: commit.tx.delete_space()?, ..self.removal })
    }
}

/// `ids` and, however indirectly, their earlier values, their duplicates, the proposals to change them,
/// the episodes that quote them and those of closed tasks.
pub(crate) fn lineage(tx: &mut Tx<'_>, ids: &[Id]) -> Result<Vec<Id>> {
    closure(ids, |id| {
        let mut found = targets(tx, id, LinkKind::Supersedes)?;
        found.extend(sources(
            tx,
            id,
            &[LinkKind::Duplicates, LinkKind::Disputes, LinkKind::Quotes],
        )?);
        found.extend(tx.task_by_id(id)?.and_then(|task| task.episode));
        // The receipt lists them in the order of their arrival.
        found.sort_by_cached_key(|id| tx.memory_by_id(*id).ok().flatten().map(|record| record.seq));
        Ok(found)
    })
}

fn destroy(commit: &mut Commit<'_>, ids: &[Id], erased: &mut Erased) -> Result<()> {
    for &id in ids {
        if let Some(record) = commit.tx.memory_by_id(id)? {
            commit.remove(record.seq)?;
        } else if commit.tx.task_by_id(id)?.is_some() {
            commit.tx.delete_task(id)?;
        } else {
            commit
                .tx
                .links_from(id)?
                .into_iter()
                .try_for_each(|link| commit.tx.delete_link(link))?;
            continue;
        }
        erased.destroyed.push(id);
    }

    // A summary may have been made from another, so all inputs are read before any is rewritten.
    let tx = &mut commit.tx;
    let summaries =
        closure(ids, |id| sources(tx, id, &[LinkKind::Summarises]))?.split_off(ids.len());
    let originals: Vec<_> = summaries.iter().map(|id| originals(tx, *id)).collect::<Result<_>>()?;
    for (id, originals) in summaries.into_iter().zip(originals) {
        let Some(old) = commit.tx.memory_by_id(id)? else { continue };
        commit.remove(old.seq)?;
        match rewritten(commit.caller, &old.memory, &originals) {
            Some(summary) => erased.rebuilt.push(commit.add(summary)?),
            None => erased.destroyed.push(id),
        }
    }
    erased.destroyed.iter().try_for_each(|id| commit.log(*id, Action::Erased))
}

/// The episodes that are left of all that went into a summary, at any depth; the oldest first.
fn originals(tx: &mut Tx<'_>, summary: Id) -> Result<Vec<Memory>> {
    let mut records = Vec::new();
    closure(&[summary], |id| {
        let inputs = targets(tx, id, LinkKind::Summarises)?;
        if inputs.is_empty() {
            records.extend(tx.memory_by_id(id)?.filter(|record| record.memory.hold.is_none()));
        }
        Ok(inputs)
    })?;
    records.sort_by_key(|record| (record.memory.at, record.seq));
    Ok(records.into_iter().map(|record| record.memory).collect())
}

/// What stands in for the summary `old`. An erasure must not fail over a summary, so one that the
/// gate would stop is given up; its originals are still in the archive.
fn rewritten(caller: &Caller, old: &Memory, originals: &[Memory]) -> Option<Memory> {
    // What is held is only a proposed change to a summary, which is itself written again.
    if originals.is_empty() || old.hold.is_some() {
        return None;
    }
    let limits = &caller.settings.limits;
    let prose = text::shorten(&extract::summarise(None, originals), limits.text_bytes).into_owned();
    let Memory { id, status, archived_by, pinned, created, .. } = *old;
    let archived_because = old.archived_because.as_ref().map(|_| "rebuilt".to_owned());
    let composed = summary::compose(caller, None, originals, prose);
    // Every machine that the erasure reaches writes the same revision.
    let revision_id = Id::derived(&format!("{id} {}", composed.text));
    let mut summary = Memory {
        id,
        revision_id,
        status,
        archived_by,
        archived_because,
        pinned,
        created,
        ..composed
    };
    gate::screen(&mut summary, limits, Secrets::Mask).ok()?;
    (!gate::steers(&summary)).then_some(summary)
}

fn targets(tx: &mut Tx<'_>, source: Id, kind: LinkKind) -> Result<Vec<Id>> {
    let links = tx.links_from(source)?.into_iter();
    Ok(links.filter(|link| link.kind == kind).map(|link| link.target).collect())
}

fn sources(tx: &mut Tx<'_>, target: Id, kinds: &[LinkKind]) -> Result<Vec<Id>> {
    let links = tx.links_to(target)?.into_iter();
    Ok(links.filter(|link| kinds.contains(&link.kind)).map(|link| link.source).collect())
}

/// `start`, and then every id that `next` leads to from there, each once.
fn closure(start: &[Id], mut next: impl FnMut(Id) -> Result<Vec<Id>>) -> Result<Vec<Id>> {
    let (mut ids, mut seen) = (start.to_vec(), start.iter().copied().collect::<HashSet<_>>());
    let mut place = 0;
    while let Some(&id) = ids.get(place) {
        ids.extend(next(id)?.into_iter().filter(|id| seen.insert(*id)));
        place += 1;
    }
    Ok(ids)
}
