//! A team's conventions: Markdown files in the repository, read as a layer under the person's own memory.

mod compare;
mod file;
mod folder;
mod mirror;
mod share;
mod trust;

use std::ops::Deref;

pub use self::{
    folder::{TeamFile, TeamFolder},
    share::Shared,
    trust::{Team, TrustRequest},
};
pub(crate) use self::{
    mirror::Layer,
    share::{files_of, require_checkout, share, unshare},
    trust::{load, notices, team, trust},
};
use super::Context;
use crate::domain::{Memory, Result};

/// Every space that a caller reads: its own, the tenant's shared one, and the team's.
pub(crate) struct Spaces {
    spaces: Vec<Context>,
    pub(crate) team: Option<Layer>,
}

impl Spaces {
    /// A folder that cannot be mirrored, as on a full disk, does not keep the rest from being read.
    pub(crate) fn of(cx: &Context) -> Self {
        let warn = |error: &_| tracing::warn!(%error, "the team's memory is left out");
        let team = Layer::of(cx).inspect_err(warn).ok().flatten();
        let mut spaces = cx.with_shared();
        spaces.extend(team.as_ref().map(|team| team.space.clone()));
        Self { spaces, team }
    }

    /// The place of the team's space among them.
    pub(crate) const TEAM: usize = 2;

    /// Whether it is the team's, and the person has it already.
    pub(crate) fn repeats(&self, memory: &Memory) -> Result<bool> {
        let own = &self.spaces[0];
        Ok(memory.team.is_some() && own.read(|tx| compare::repeats(tx, own, memory))?)
    }

    /// Marks a presented memory if the person's and the team's disagree about it.
    pub(crate) fn mark(&self, memory: &mut Memory) -> Result<()> {
        self.team.as_ref().map_or(Ok(()), |team| team.mark(&self.spaces[0], memory))
    }
}

impl Deref for Spaces {
    type Target = [Context];

    fn deref(&self) -> &[Context] {
        &self.spaces
    }
}

/// Has the judge compare what is new. It may have to be loaded, so no hook waits for this.
pub(crate) fn catch_up(cx: &Context) {
    if let Some(Err(error)) = Spaces::of(cx).team.map(|team| team.compare(cx)) {
        tracing::warn!(%error, "the team's memory was not compared with the person's own");
    }
}
