//! How much one space may hold.

use serde::{Deserialize, Serialize};

use crate::{
    commit::Ledger,
    domain::{Error, Result},
};

/// The most that a space may have in use, pending included. What is archived does not count, so
/// forgetting makes room. By default there is no quota.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Quota {
    /// Memories and files.
    pub memories: Option<usize>,
    /// Their texts and the open tasks, together.
    pub bytes: Option<usize>,
}

impl Quota {
    /// The stricter of the two in each respect.
    pub(super) fn tightened(self, other: Self) -> Self {
        let least = |one: Option<usize>, other| one.into_iter().chain(other).min();
        Self {
            memories: least(self.memories, other.memories),
            bytes: least(self.bytes, other.bytes),
        }
    }
}

impl Ledger<'_> {
    /// Runs `work`, and fails if it has taken the space past its quota. Only growth is refused, so
    /// a space that is over a newly lowered quota can still be tidied.
    pub(crate) fn within_quota<T>(
        &mut self,
        work: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let quota = self.space.settings.quota;
        if quota == Quota::default() {
            return work(self);
        }
        let before = self.tx.holdings()?;
        let done = work(self)?;
        let after = self.tx.holdings()?;
        check("memories", quota.memories, before.memories, after.memories)?;
        check("bytes", quota.bytes, before.bytes, after.bytes)?;
        Ok(done)
    }
}

fn check(unit: &str, quota: Option<usize>, before: usize, after: usize) -> Result<()> {
    match quota {
        Some(quota) if after > quota.max(before) => Err(Error::too_large(format!(
            "this would bring the space to {after} {unit} and its quota is {quota}; forget what is \
             no longer needed, or ask for a larger quota"
        ))),
        _ => Ok(()),
    }
}
