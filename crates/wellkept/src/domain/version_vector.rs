//! Which changes a copy has seen, told without any clock.

use std::{cmp::Ordering, collections::BTreeMap};

use serde::{Deserialize, Serialize};

use super::Id;

/// A count for each machine. Two vectors are unordered if each has something that the other lacks.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct VersionVector(BTreeMap<Id, u32>);

impl VersionVector {
    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn count(&self, machine: Id) -> u32 {
        self.0.get(&machine).copied().unwrap_or_default()
    }

    pub(crate) fn total(&self) -> i64 {
        self.0.values().map(|count| i64::from(*count)).sum()
    }

    pub(crate) fn add(&mut self, machine: Id, more: u32) {
        if more > 0 {
            self.0.insert(machine, self.count(machine).saturating_add(more));
        }
    }

    /// Takes in all that `other` has seen.
    pub(crate) fn join(&mut self, other: &Self) {
        for (&machine, &count) in &other.0 {
            self.add(machine, count.saturating_sub(self.count(machine)));
        }
    }

    fn covers(&self, other: &Self) -> bool {
        other.0.iter().all(|(machine, count)| self.count(*machine) >= *count)
    }
}

impl PartialOrd for VersionVector {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        match (self.covers(other), other.covers(self)) {
            (true, true) => Some(Ordering::Equal),
            (true, false) => Some(Ordering::Greater),
            (false, true) => Some(Ordering::Less),
            (false, false) => None,
        }
    }
}
