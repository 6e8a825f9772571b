//! Putting what was found through the gate and before the judge.

use std::collections::HashSet;

use super::{Capture, Proposal, Purpose};
use crate::{
    commit::{Commit, Screened, Write, gate::Secrets},
    domain::{Draft, Hold, Kind, Outcome, Result, Status, WritePolicy},
    features::{anchors, own_rules, present::present_written, revise},
    store::Record,
};

/// Memories in one transaction, so that other writers never wait long.
const BATCH: usize = 200;

/// Whose words the drafts are.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Words {
    Users,
    /// A model's, or a record of the conversation.
    Others,
}

impl Capture<'_> {
    /// Stores the drafts, in order, and returns what was new.
    pub(super) fn store(&mut self, drafts: Vec<Draft>, words: Words) -> Result<Vec<Proposal>> {
        let (caller, dry_run) = (self.space.caller.clone(), self.request.dry_run);
        let mut writes = Vec::new();
        for draft in drafts {
            match Screened::new(&caller, self.write(draft, words)) {
                Ok(write) => writes.push(write),
                Err(error) => self.report.warn([format!("something was left out: {error}")]),
            }
        }
        anchors::note(&self.space, &mut writes);
        let mut stored = Vec::new();
        while !writes.is_empty() {
            // What is said again must meet the verdict on what was said in between.
            let mut seen = HashSet::new();
            let distinct = writes.iter().take_while(|write| seen.insert(write.get().new.digest()));
            let length = distinct.take(BATCH).count();
            let batch = writes.drain(..length);
            let new: Vec<_> = self.space.write_unless(dry_run, |commit| {
                batch
                    .filter_map(|write| self.apply_unless_known(commit, write).transpose())
                    .collect()
            })?;
            let (outcomes, records): (Vec<_>, Vec<_>) = new.into_iter().unzip();
            let memories: Vec<_> = match dry_run {
                true => records.into_iter().map(|record| record.memory).collect(),
                false => revise::follow_up_all(&self.space, records, &mut self.report.warnings),
            };
            let earlier: Vec<_> = (self.space)
                .read(|tx| memories.iter().map(|memory| tx.predecessors(memory.id)).collect())?;
            for ((outcome, memory), earlier) in outcomes.into_iter().zip(memories).zip(earlier) {
                let is_held = memory.hold == Some(Hold::Steering);
                let outcome = if is_held { Outcome::Held } else { outcome };
                if memory.duplicate_of.is_none() {
                    let present = |record| present_written(&self.space, record);
                    let supersedes = earlier.into_iter().map(present).collect();
                    stored.push(Proposal { outcome, memory, supersedes });
                }
            }
        }
        Ok(stored)
    }

    /// As [`Self::store`], for what the report lists.
    pub(super) fn propose(&mut self, drafts: Vec<Draft>, words: Words) -> Result<()> {
        let found = drafts.len();
        let new = self.store(drafts, words)?;
        self.report.unchanged += found - new.len();
        self.report.proposals.extend(new);
        Ok(())
    }

    fn write(&self, mut draft: Draft, words: Words) -> Write {
        let caller = &self.space.caller;
        draft.thread.clone_from(&self.request.thread);
        draft.fields.extend(self.request.fields.clone());
        if self.request.facts_only && draft.kind.is_none_or(Kind::is_claim) {
            draft.kind = Some(Kind::Fact);
        }
        let is_rule = draft.kind == Some(Kind::Rule);
        let is_typed =
            words == Words::Users && self.purpose == Purpose::Learn { makes_rules: true };
        // Nobody would approve it, and as a fact it is at least in use.
        if is_rule && !is_typed && self.is_learning() {
            draft.kind = Some(Kind::Fact);
        }
        let mut write = Write::new(caller, draft, Secrets::Mask);
        if (words, self.purpose) == (Words::Users, Purpose::Propose) {
            write.new.hold = Some(Hold::Policy);
        }
        if is_rule && is_typed { write.typed(None) } else { write }
    }

    /// Whether what is found goes into use.
    pub(super) fn is_learning(&self) -> bool {
        self.purpose != Purpose::Propose
            && self.space.caller.settings.writes == WritePolicy::Automatic
    }

    /// Applies a write, unless its words are known and were not said again since. Learning offers a
    /// claim only once, so one with no date is said now; in capture it may have been said at any time.
    fn apply_unless_known(
        &self,
        commit: &mut Commit<'_>,
        write: Screened<Write>,
    ) -> Result<Option<(Outcome, Record)>> {
        let memory = &write.get().new;
        let is_learning = self.is_learning() && memory.kind.is_claim();
        let is_later = |time| if memory.undated { is_learning } else { Some(memory.at) > time };
        let is_known = |Record { memory: old, .. }: &Record| match old.status {
            Status::Active => {
                let is_twin = old.project == memory.project
                    && (memory.kind != Kind::Rule || old.kind == Kind::Rule);
                !(is_learning && is_twin && is_later(Some(old.last_said())))
            }
            Status::Pending => {
                !self.is_learning() || !matches!(old.hold, Some(Hold::Policy | Hold::Rule))
            }
            Status::Archived if old.superseded_by.is_some() => !is_later(old.valid_until),
            Status::Archived => !is_later(Some(old.updated)),
        };
        let of_none = (!self.request.facts_only).then_some(None);
        for project in [memory.project.as_deref()].into_iter().chain(of_none) {
            if commit.tx().memories_by_digest(project, &memory.digest())?.iter().any(is_known) {
                return Ok(None);
            }
        }
        let written = commit.apply(write)?;
        if own_rules::is_adopted(&written.record.memory) {
            own_rules::note_adoption(commit, &written)?;
        }
        let record = written.proposal.unwrap_or(written.record);
        Ok((written.outcome != Outcome::Unchanged).then_some((written.outcome, record)))
    }
}
