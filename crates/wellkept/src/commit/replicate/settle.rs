//! Settling the updates that had to wait until all had been read.

use std::collections::{BTreeSet, HashMap};

use super::{Pass, Receive, Received, State, Update, memory};
use crate::{
    commit::{Change, Commit, Erase},
    domain::{Id, LinkKind, Result, VersionVector},
    policy::authority::{Act, Verdict},
    store::{Erasure, Topic},
};

/// The updates that wait, each with a number by which the caller knows where it came from. They have
/// passed the gate.
#[derive(Default)]
pub(crate) struct Arrivals {
    pub(crate) waiting: Vec<(usize, Box<Receive>)>,
    /// Whether erased text may stay behind in the store's files, until they are cleaned.
    pub(crate) leave_traces: bool,
}

/// What the [`Arrivals`] came to.
#[derive(Default)]
pub(crate) struct Settled {
    /// The entries that have changed.
    pub(crate) taken: Vec<Id>,
    /// Where those came from that still wait, for a memory that has not arrived.
    pub(crate) unfinished: BTreeSet<usize>,
}

impl Arrivals {
    /// Whether settling them takes an erasure.
    pub(crate) fn may_erase(&self, commit: &mut Commit<'_>) -> Result<bool> {
        for state in self.waiting.iter().map(|(_, one)| &one.update.state) {
            if matches!(state, State::Erased) || !erased_sources(commit, state)?.is_empty() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Erases what other machines have. A memory that gave way to one of those, and that is not erased
    /// with it, was not known there: it comes back, as if the erasure had been first.
    fn erase(&self, commit: &mut Commit<'_>, erasures: Vec<Receive>) -> Result<Vec<Id>> {
        let mut taken = Vec::new();
        for erasure in erasures {
            taken.extend(erasure.meet(commit)?.map(|meeting| (erasure, meeting)));
        }
        let ids: BTreeSet<_> = taken.iter().map(|(erasure, _)| erasure.update.id).collect();
        let mut orphans = Vec::new();
        for &id in &ids {
            let duplicates = commit.tx.links_to(id)?.into_iter();
            let duplicates = duplicates.filter(|link| link.kind == LinkKind::Duplicates);
            for link in duplicates {
                orphans.extend(commit.tx.memory_by_id(link.source)?);
            }
            orphans.extend(commit.tx.predecessors(id)?);
        }
        orphans.retain(|orphan| !ids.contains(&orphan.memory.id));
        orphans.sort_by_key(|orphan| orphan.seq);
        orphans.iter().try_for_each(|orphan| memory::detach(commit, orphan.clone()))?;
        let destroyed = self.destroy(commit, ids.into_iter().collect())?;
        taken.iter().try_for_each(|(erasure, meeting)| erasure.acknowledge(commit, meeting))?;
        orphans.iter().try_for_each(|orphan| memory::reinstate(commit, orphan.memory.id))?;
        Ok(destroyed)
    }

    fn destroy(&self, commit: &mut Commit<'_>, ids: Vec<Id>) -> Result<Vec<Id>> {
        if ids.is_empty() {
            return Ok(ids);
        }
        let erasure = Erasure { ids, ..Erasure::new(&commit.caller.space, commit.now) };
        let leaves_traces = if self.leave_traces { |found| found } else { |_| false };
        let erased = commit.submit(Erase { erasure, leaves_traces })?;
        Ok(erased.rebuilt.into_iter().map(|one| one.memory.id).chain(erased.destroyed).collect())
    }
}

impl Change for Arrivals {
    type Applied = Settled;

    fn act(&self) -> Act<'_> {
        Act::Curate("sync")
    }

    fn apply(mut self, _: Verdict, commit: &mut Commit<'_>) -> Result<Settled> {
        let (erasures, mut rest): (Vec<_>, Vec<_>) = std::mem::take(&mut self.waiting)
            .into_iter()
            .partition(|(_, one)| matches!(one.update.state, State::Erased));
        let erasures = erasures.into_iter().map(|(_, one)| *one).collect();
        let mut settled = Settled { taken: self.erase(commit, erasures)?, ..Settled::default() };

        drop_overtaken(&mut rest);

        // A memory that is about to change is in nobody's way.
        for (_, one) in &rest {
            if let State::Memory(theirs) = &one.update.state
                && memory::has_target(commit, &theirs.memory)?
                && one.meet(commit)?.is_some()
            {
                commit.tx.vacate(one.update.id)?;
            }
        }
        rest.sort_by_key(|(_, one)| one.rank());
        let split = rest.partition_point(|(_, one)| one.update.key().topic == Topic::Entry);
        let annexes = rest.split_off(split);
        let entries: Vec<_> = rest.iter().map(|(_, one)| one.update.id).collect();
        let mut sources = Vec::new();
        for (from, one) in rest {
            sources.extend(erased_sources(commit, &one.update.state)?);
            settled.take(commit, from, *one)?;
        }
        entries.into_iter().try_for_each(|id| memory::rescue(commit, id))?;
        settled.taken.extend(self.destroy(commit, sources)?);
        annexes.into_iter().try_for_each(|(from, one)| settled.take(commit, from, *one))?;
        Ok(settled)
    }
}

impl Receive {
    /// Entries come first, and among them a proposal follows what it would change, or has.
    fn rank(&self) -> (Topic, bool) {
        let is_proposal = match &self.update.state {
            State::Memory(one) => one.memory.replaces.is_some(),
            state => matches!(state, State::Absorbed(_)),
        };
        (self.update.key().topic, is_proposal)
    }
}

impl Settled {
    fn take(&mut self, commit: &mut Commit<'_>, from: usize, one: Receive) -> Result<()> {
        let id = one.update.id;
        match one.take(commit, Pass::Last)? {
            Received::Known => {}
            Received::Taken => self.taken.push(id),
            Received::Waits(_) => drop(self.unfinished.insert(from)),
        }
        Ok(())
    }
}

/// Leaves out each entry's update that another has seen, since what it says may get in the way of others.
fn drop_overtaken(waiting: &mut Vec<(usize, Box<Receive>)>) {
    let is_entry = |update: &Update| update.key().topic == Topic::Entry;
    let mut latest: HashMap<Id, Vec<VersionVector>> = HashMap::new();
    for update in waiting.iter().map(|(_, one)| &one.update).filter(|update| is_entry(update)) {
        let heads = latest.entry(update.id).or_default();
        if !heads.iter().any(|head| *head >= update.seen) {
            heads.retain(|head| head.partial_cmp(&update.seen).is_none());
            heads.push(update.seen.clone());
        }
    }
    waiting.retain(|(_, one)| {
        !is_entry(&one.update) || latest[&one.update.id].contains(&one.update.seen)
    });
}

/// The erased memories whose erasure would have taken an entry in this `state` along.
fn erased_sources(commit: &mut Commit<'_>, state: &State) -> Result<Vec<Id>> {
    match state {
        State::Memory(version) => memory::erased_sources(commit, version),
        State::Absorbed(heir) => Ok(Vec::from_iter(commit.is_erased(*heir)?.then_some(*heir))),
        _ => Ok(Vec::new()),
    }
}

/// Whether the store holds anything that erasing `id` would take.
pub(super) fn has_trace(commit: &mut Commit<'_>, id: Id) -> Result<bool> {
    Ok(!matches!(State::of_entry(&mut commit.tx, id)?, State::Erased)
        || !commit.tx.links_to(id)?.is_empty()
        || !commit.tx.links_from(id)?.is_empty())
}
