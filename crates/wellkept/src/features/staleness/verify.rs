//! Checking every anchor, keeping what was found, and asking a person about it.

use std::collections::{BTreeMap, HashMap};

use serde::{Deserialize, Serialize};

use super::{
    warning,
    workspace::{Finding, THOROUGH_TIME},
};
use crate::{
    api::Space,
    commit::{Ledger, gate},
    domain::{Anchor, AnchorKind, Id, Memory, Result, Status},
    features::{review::Reason, upkeep::Pace},
    store::{Action, Flag, Record, Selection},
};

/// Git shortens a commit to no fewer digits than this.
const SHORTEST_HASH: usize = 7;

/// What the caller knows and the engine cannot find out.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Verification {
    /// The current revision of origins, by URI. Wellkept never fetches one.
    pub revisions: BTreeMap<String, String>,
    /// What a remote client found on its own disk, from [`Workspace::check`](super::Workspace::check).
    pub checked: Vec<Anchored>,
    /// Only report.
    pub dry_run: bool,
}

/// A memory's anchors, on their way to a remote client or back from it.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub struct Anchored {
    /// The memory.
    pub id: Id,
    /// Its version. A report on an earlier one is passed over.
    pub version: u32,
    /// Those of its anchors that were seen in the client's project.
    pub anchors: Vec<Anchor>,
}

/// The result of [`Space::verify`].
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub struct VerifyReport {
    /// How many memories were checked, wholly or in part.
    pub checked: usize,
    /// How many have anchors or an origin of which nothing could be checked from here.
    pub unchecked: usize,
    /// The stale memories, each with a warning that says what changed.
    pub stale: Vec<Memory>,
}

impl Space {
    /// The anchors that a client in this project can check on its own disk.
    pub fn anchored(&self) -> Result<Vec<Anchored>> {
        let mut anchored = Vec::new();
        for Record { memory, .. } in self.verifiable()? {
            let anchors = memory.anchors.iter().filter(|anchor| self.can_check(&memory, anchor));
            let anchors: Vec<_> = anchors.cloned().collect();
            if !anchors.is_empty() {
                anchored.push(Anchored { id: memory.id, version: memory.version, anchors });
            }
        }
        Ok(anchored)
    }

    /// Checks every active memory against this project's files and against what the caller
    /// reports. A stale one keeps its warning on every surface and goes to review, until a later
    /// check finds it whole again. No memory's text, version or idle time changes.
    pub fn verify(&self, request: &Verification) -> Result<VerifyReport> {
        if !request.dry_run {
            self.require_writer()?;
        }
        request.screen()?;
        let before = self.verifiable()?;
        let mut after = before.clone();
        let mut memories: Vec<_> = after.iter_mut().map(|record| &mut record.memory).collect();
        let findings = self.mark_anchors(&mut memories, THOROUGH_TIME);
        let reports: HashMap<_, _> =
            request.checked.iter().map(|one| ((one.id, one.version), &one.anchors)).collect();

        let mut report = VerifyReport::default();
        for (memory, findings) in memories.into_iter().zip(findings) {
            let mut checked = findings.iter().any(Finding::is_settled);
            if let Some(reported) = reports.get(&(memory.id, memory.version)) {
                checked |= self.take_report(memory, reported);
            }
            checked |= take_revision(memory, &request.revisions);
            *if checked { &mut report.checked } else { &mut report.unchecked } += 1;
        }
        if !request.dry_run {
            let changed = before.iter().zip(&after).filter(|(old, new)| old.memory != new.memory);
            Pace::new().in_batches(self, &changed.collect::<Vec<_>>(), |ledger, (old, new)| {
                ledger.keep_findings(old, &new.memory.anchors)
            })?;
        }
        after.retain(|record| warning(&record.memory).is_some());
        report.stale =
            self.read(|tx| after.into_iter().map(|record| self.present(tx, record)).collect())?;
        Ok(report)
    }

    fn verifiable(&self) -> Result<Vec<Record>> {
        let now = self.now().timestamp();
        let mut records = Vec::new();
        self.read(|tx| {
            tx.visit(
                Selection { status: Some(Status::Active), ..Default::default() },
                |_, record| {
                    let Memory { anchors, origin, .. } = &record.memory;
                    if (!anchors.is_empty() || origin.is_some()) && !record.memory.is_expired(now) {
                        records.push(record);
                    }
                    Ok(())
                },
            )
        })?;
        Ok(records)
    }

    /// Takes a client's word on the state of anchors, but not on which anchors there are.
    fn take_report(&self, memory: &mut Memory, reported: &[Anchor]) -> bool {
        let mut checked = false;
        for found in reported {
            let ours = |anchor: &Anchor| anchor.is(found) && self.can_check(memory, anchor);
            let Some(at) = memory.anchors.iter().position(ours) else { continue };
            let anchor = &mut memory.anchors[at];
            anchor.lost = found.lost;
            anchor.changed_to = found.changed_to.clone().filter(|_| anchor.follows_origin());
            anchor.seen_in = anchor.seen_in.take().map(|old| found.seen_in.clone().unwrap_or(old));
            checked = true;
        }
        checked
    }
}

impl Verification {
    /// What is reported is stored and shown to agents, so it must not be a way round the gate.
    fn screen(&self) -> Result<()> {
        let anchors = self.checked.iter().flat_map(|memory| &memory.anchors);
        let found = anchors.flat_map(|anchor| anchor.seen_in.iter().chain(&anchor.changed_to));
        let mut reported = self.revisions.values().chain(found);
        reported.try_for_each(|text| gate::label("reported revision or path", text).map(drop))
    }
}

/// Compares a memory's origin with the reported revisions, and says whether it could.
fn take_revision(memory: &mut Memory, revisions: &BTreeMap<String, String>) -> bool {
    let Some(origin) = &memory.origin else { return false };
    let Some((read, current)) = origin.revision.as_ref().zip(revisions.get(&origin.uri)) else {
        return false;
    };
    memory.anchors.retain(|anchor| anchor.kind != AnchorKind::Revision);
    if !same_revision(read.trim(), current.trim()) {
        let changed_to = Some(current.trim().to_owned());
        memory
            .anchors
            .push(Anchor { changed_to, ..Anchor::new(AnchorKind::Revision, &origin.uri) });
    }
    true
}

/// Equal, or one hash and its abbreviation.
fn same_revision(one: &str, other: &str) -> bool {
    let is_hash = |text: &str| {
        text.len() >= SHORTEST_HASH
            && text.bytes().all(|byte| byte.is_ascii_hexdigit())
            && !text.bytes().all(|byte| byte.is_ascii_digit())
    };
    let abbreviates = |short: &str, long: &str| {
        short.len() >= SHORTEST_HASH && is_hash(long) && long.starts_with(short)
    };
    one == other || abbreviates(one, other) || abbreviates(other, one)
}

impl Ledger<'_> {
    /// Stores a check's findings, unless the memory has changed since it was read. They are
    /// bookkeeping, so they touch neither its times nor the index.
    fn keep_findings(&mut self, read: &Record, anchors: &[Anchor]) -> Result<()> {
        let Some(mut record) = self.tx.memory(read.seq)? else { return Ok(()) };
        record.memory.last_used = read.memory.last_used;
        if record.memory != read.memory {
            return Ok(());
        }
        record.memory.anchors = anchors.to_vec();
        self.tx.put_memory(&record)?;
        self.review_staleness(&record)
    }

    /// Keeps one review item for an active memory while it is stale, and none otherwise.
    pub(crate) fn review_staleness(&mut self, record: &Record) -> Result<()> {
        if record.memory.status != Status::Active {
            return Ok(());
        }
        let flags = self.tx.flags_about(record.seq)?;
        let item = flags.iter().find(|flag| flag.reason == Reason::Stale && flag.open);
        match (warning(&record.memory), item) {
            (Some(_), None) => {
                self.tx.put_flag(&Flag::new(Reason::Stale, record.seq, None, self.now))
            }
            (None, Some(item)) => self.tx.delete_flag(item.id),
            _ => Ok(()),
        }
    }

    /// A person says that a stale memory still holds: it is anchored to things as they now are.
    pub(crate) fn confirm(&mut self, mut record: Record) -> Result<Record> {
        let Memory { anchors, origin, .. } = &mut record.memory;
        for anchor in anchors.iter_mut() {
            let Some(current) = anchor.changed_to.take() else { continue };
            match origin.as_mut().filter(|_| anchor.kind == AnchorKind::Revision) {
                Some(origin) => origin.revision = Some(current),
                None => anchor.revision = Some(current),
            }
        }
        anchors.retain(|anchor| !anchor.lost && anchor.kind != AnchorKind::Revision);
        self.amend(record, Action::Rejected)
    }
}
