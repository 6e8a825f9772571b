//! Dropping the questions that a write has answered, so that nobody is asked them.

use super::Commit;
use crate::{
    domain::{Kind, Memory, Result, Source, Status},
    policy::merge,
    store::{Record, Seq},
};

const BECAUSE: &str = "no longer in question";

impl Commit<'_> {
    /// Turns down the proposals that add nothing to `record`, which is in use, and those for its
    /// place that the user has overtaken with it.
    pub(super) fn drop_moot(&mut self, record: &Record, is_revised: bool) -> Result<()> {
        let memory = &record.memory;
        if memory.status != Status::Active || !memory.kind.is_claim() {
            return Ok(());
        }
        for other in self.tx.memories_by_digest(memory.project.as_deref(), &memory.digest())? {
            if other.memory.status == Status::Pending && adds_nothing(&other.memory, memory) {
                self.retire(other, BECAUSE.into())?;
            }
        }
        if is_revised { self.drop_overtaken(record.seq, memory) } else { Ok(()) }
    }

    /// Turns down the proposals to change `target` that were made before the user said `latest`.
    pub(super) fn drop_overtaken(&mut self, target: Seq, latest: &Memory) -> Result<()> {
        let flags = self.tx.flags_about(target)?.into_iter();
        for flag in flags.filter(|flag| flag.reason.is_hold() && flag.other == Some(target)) {
            let proposal = self.tx.linked_memory(flag.seq)?;
            if latest.source == Source::User
                && proposal.memory.at < latest.at
                && !proposal.memory.is_standing()
            {
                self.retire(proposal, BECAUSE.into())?;
            }
        }
        Ok(())
    }
}

fn adds_nothing(proposal: &Memory, memory: &Memory) -> bool {
    (proposal.kind == memory.kind || proposal.kind == Kind::Fact)
        && (memory.pinned || !proposal.pinned)
        && proposal.replaces.is_none_or(|target| target == memory.id)
        && (memory.kind == Kind::Rule || merge::same_value(memory, proposal))
}
