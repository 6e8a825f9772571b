//! Writing summaries again without the memories that are being erased.

use std::collections::{BTreeMap, BTreeSet};

use super::{extract, summary};
use crate::{
    commit::{
        Ledger,
        gate::{self, Secrets},
    },
    domain::{Id, Memory, Result},
    language::text,
    store::Record,
};

/// A summary, with whatever any of its versions took in.
struct Lineage {
    record: Record,
    inputs: BTreeSet<Id>,
}

impl Ledger<'_> {
    /// Removes, with all its versions, every summary that took in one of `erased`, directly or
    /// through another summary, and returns their ids. Each is written again under its id,
    /// extractively, from the originals that remain; one with none left is gone. The new texts
    /// have no vectors yet. The erased memories themselves may be removed before or after.
    pub(crate) fn rebuild_summaries_without(&mut self, erased: &[Id]) -> Result<Vec<Id>> {
        let lineages = self.lineages()?;
        let erased: BTreeSet<_> = erased.iter().copied().collect();
        let mut touched = Vec::new();
        for (id, lineage) in lineages.iter().filter(|(id, _)| !erased.contains(id)) {
            let inputs = all_inputs(lineage, &lineages);
            if inputs.is_disjoint(&erased) {
                continue;
            }
            let mut originals = Vec::new();
            for input in inputs.difference(&erased).filter(|id| !lineages.contains_key(id)) {
                originals.extend(self.tx.memory_by_id(*input)?);
            }
            originals.retain(|original| original.memory.hold.is_none());
            originals.sort_by_key(|original| (original.memory.at, original.seq));
            let originals: Vec<_> = originals.into_iter().map(|record| record.memory).collect();

            self.remove(lineage.record.seq)?;
            if let Some(summary) = self.rewritten(&lineage.record.memory, &originals) {
                self.add(summary)?;
            }
            touched.push(*id);
        }
        Ok(touched)
    }

    fn lineages(&mut self) -> Result<BTreeMap<Id, Lineage>> {
        let mut lineages = BTreeMap::new();
        for seq in self.tx.condensing()? {
            let record = self.tx.linked_memory(seq)?;
            let versions = self.tx.versions(seq)?;
            let versions = versions.iter().chain([&record.memory]);
            let inputs: BTreeSet<_> = versions.flat_map(|one| &one.condenses).copied().collect();
            if !inputs.is_empty() {
                lineages.insert(record.memory.id, Lineage { record, inputs });
            }
        }
        Ok(lineages)
    }

    /// What stands in for `old`. An erasure must not fail over a summary, so one that the gate
    /// would stop is given up; its originals are still in the archive.
    fn rewritten(&self, old: &Memory, originals: &[Memory]) -> Option<Memory> {
        // What is held is only a proposed change to a summary, which is itself written again.
        if originals.is_empty() || old.hold.is_some() {
            return None;
        }
        let limits = &self.space.settings.limits;
        let prose = extract::summarise(None, originals);
        let prose = text::shorten(&prose, limits.text_bytes).into_owned();
        let mut summary = Memory {
            id: old.id,
            status: old.status,
            archived_because: old.archived_because.as_ref().map(|_| "rebuilt".to_owned()),
            pinned: old.pinned,
            created: old.created,
            ..summary::compose(self.space, None, originals, prose)
        };
        gate::screen(&mut summary, limits, Secrets::Mask).ok()?;
        (!summary::steers(&summary)).then_some(summary)
    }
}

/// What a summary took in, and what those took in, to any depth.
fn all_inputs(lineage: &Lineage, lineages: &BTreeMap<Id, Lineage>) -> BTreeSet<Id> {
    let mut inputs = BTreeSet::new();
    let mut unvisited: Vec<_> = lineage.inputs.iter().collect();
    while let Some(id) = unvisited.pop() {
        if inputs.insert(*id) {
            unvisited.extend(lineages.get(id).into_iter().flat_map(|inner| &inner.inputs));
        }
    }
    inputs
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        api::{Engine, Role, SpaceId},
        commit::Edit,
        domain::{Draft, Kind},
    };

    #[test]
    fn no_version_of_any_summary_keeps_an_erased_episode() {
        let home = tempfile::tempdir().unwrap();
        let space =
            Engine::builder().open(&home).unwrap().space(SpaceId::default(), Role::Person).unwrap();
        let episodes = ["We chose zebrafish for OPS-1.", "We chose mice for OPS-2."].map(|text| {
            space.remember(Draft { kind: Some(Kind::Episode), ..Draft::new(text) }).unwrap().memory
        });
        let condense = |inputs: &[Memory]| {
            let summary = summary::compose(&space, None, inputs, extract::summarise(None, inputs));
            space.write(|ledger| ledger.add(summary)).unwrap().memory
        };
        let (both, alone, other) =
            (condense(&episodes), condense(&episodes[..1]), condense(&episodes[1..]));
        let nested = condense(std::slice::from_ref(&both));
        space.edit(both.id.as_str(), Edit { kind: Some(Kind::Fact), ..Edit::default() }).unwrap();

        let touched = space.write(|ledger| ledger.rebuild_summaries_without(&[episodes[0].id]));
        assert_eq!(BTreeSet::from_iter(touched.unwrap()), [both.id, alone.id, nested.id].into());
        assert!(space.show(alone.id.as_str()).is_err());
        for summary in [both, nested, other] {
            let history = space.history(summary.id.as_str()).unwrap();
            let stored = serde_json::to_string(&history).unwrap();
            assert!(stored.contains("mice") && stored.contains("OPS-2"), "{stored}");
            assert!(!stored.contains("zebrafish") && !stored.contains("OPS-1"), "{stored}");
        }
    }
}
