//! The only writer of memories, tasks and review items.
//!
//! Every write is a [`Change`], and takes the same three steps. It is *screened* by the [`gate`] for
//! limits, secrets and steering. It is *decided* by [`authority::decide`], from who asks, what is
//! stored and the policy. And it is *applied* through the primitives in `rows`, which keep history,
//! links, the index, the review queue and the log in step, and which no other layer can call.

mod erase;
mod exported;
mod file;
pub(crate) mod gate;
mod judgement;
mod lifecycle;
mod maintain;
mod moot;
mod quote;
mod replicate;
mod review;
mod rivals;
mod rows;
mod task;
mod team;
mod undo;
mod write;

use jiff::Timestamp;

pub(crate) use self::{
    erase::{Erase, Erased, RemoveSpace, lineage},
    exported::{Exported, ExportedFlag},
    file::{WriteFile, require_free_path},
    judgement::{Effect, Judgement, Overrule},
    lifecycle::{Forget, Renew, Restore, Revise},
    maintain::{Condense, MarkAnchors, MoveProject, Retire},
    quote::Quote,
    replicate::{Arrivals, Receive, Received, Update, outgoing},
    review::{Advise, Answer, KeepBoth, Quarantine},
    task::{ExportedTask, WriteTask},
    team::{DropMirror, Mirror, SetTrust, Share},
    undo::{Snapshot, Standing, Undo},
    write::{Write, Written},
};
use crate::{
    domain::{Error, Result},
    policy::{
        Caller,
        authority::{self, Act, Verdict},
    },
    store::{SpaceStore, Tx, WriteTx},
};

/// One kind of write.
pub(crate) trait Change {
    /// What the change came to.
    type Applied;

    /// Puts the texts that it brings through the gate, and says whether a secret was masked.
    fn screen(&mut self, _: &Caller) -> Result<bool> {
        Ok(false)
    }

    /// Reads what is stored in its way, unless it was made from that in the same transaction.
    fn load(&mut self, _: &mut Commit<'_>) -> Result<()> {
        Ok(())
    }

    /// What it would do.
    fn act(&self) -> Act<'_>;

    /// Carries out the verdict.
    fn apply(self, verdict: Verdict, commit: &mut Commit<'_>) -> Result<Self::Applied>;
}

/// A change that has passed the gate. It can be read, but not altered.
pub(crate) struct Screened<C> {
    change: C,
    pub(crate) masked: bool,
}

impl<C: Change> Screened<C> {
    /// Screening needs no transaction, so it need not hold up other writers.
    pub(crate) fn new(caller: &Caller, mut change: C) -> Result<Self> {
        Ok(Self { masked: change.screen(caller)?, change })
    }

    pub(crate) fn get(&self) -> &C {
        &self.change
    }
}

/// A writing transaction on behalf of one caller. Dropping it leaves no trace.
pub(crate) struct Commit<'a> {
    tx: WriteTx<'a>,
    pub(crate) caller: &'a Caller,
    pub(crate) now: Timestamp,
}

impl<'a> Commit<'a> {
    /// Other writers wait until it ends, so its holder must not encode or call out.
    pub(crate) fn begin(store: SpaceStore<'a>, caller: &'a Caller) -> Result<Self> {
        caller.require_writer()?;
        Ok(Self { tx: WriteTx::begin(store)?, caller, now: caller.now().timestamp() })
    }

    /// The transaction, for reading and bookkeeping.
    pub(crate) fn tx(&mut self) -> &mut Tx<'a> {
        &mut self.tx
    }

    /// Screens, decides and applies a change.
    pub(crate) fn submit<C: Change>(&mut self, change: C) -> Result<C::Applied> {
        self.apply(Screened::new(self.caller, change)?)
    }

    /// Decides and applies a change that was screened beforehand.
    pub(crate) fn apply<C: Change>(
        &mut self,
        Screened { mut change, .. }: Screened<C>,
    ) -> Result<C::Applied> {
        change.load(self)?;
        let verdict = authority::decide(self.caller, change.act())?;
        change.apply(verdict, self)
    }

    /// Fails if the changes so far have taken the space past its quota. Only growth is refused, so a
    /// space that is over a newly lowered quota can still be tidied.
    pub(crate) fn check_quota(&self) -> Result<()> {
        let check = |unit, quota: Option<usize>, before: usize, after| match quota {
            Some(quota) if after > quota.max(before) => Err(Error::too_large(format!(
                "this would bring the space to {after} {unit} and its quota is {quota}; forget what \
                 is no longer needed, or ask for a larger quota"
            ))),
            _ => Ok(()),
        };
        let (quota, before, after) =
            (self.caller.settings.quota, self.tx.held_before(), self.tx.holdings);
        check("memories", quota.memories, before.memories, after.memories)?;
        check("bytes", quota.bytes, before.bytes, after.bytes)
    }

    /// When this returns, the changes are on disk.
    pub(crate) fn finish(self) -> Result<()> {
        self.check_quota()?;
        self.tx.commit()
    }
}
