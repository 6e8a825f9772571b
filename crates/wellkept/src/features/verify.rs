//! Checking every anchor, keeping what was found, and asking a person about it.

use std::collections::{BTreeMap, HashMap};

use serde::{Deserialize, Serialize};

use super::{
    Context,
    anchors::{self, Anchored, Finding, THOROUGH_TIME},
    present::present,
    team::{Layer, Spaces},
    throttle::Throttle,
};
use crate::{
    commit::{MarkAnchors, gate},
    domain::{Anchor, AnchorKind, Draft, Memory, Result, Status},
    store::{Record, Selection},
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
    /// What a remote client found on its own disk, from [`Workspace::check`](crate::Workspace::check).
    pub checked: Vec<Anchored>,
    /// Only report.
    pub dry_run: bool,
}

/// The result of [`Space::verify`](crate::Space::verify).
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub struct VerifyReport {
    /// How many memories were checked, wholly or in part.
    pub checked: usize,
    /// How many have anchors or an origin of which nothing could be checked from here.
    pub unchecked: usize,
    /// The stale memories, each with a warning that says what changed. The team's are among them,
    /// whether or not the repository is trusted.
    pub stale: Vec<Memory>,
    /// Why some of the team's files are not read, or not as they were meant.
    #[serde(default)]
    pub failures: Vec<String>,
}

pub(crate) fn anchored(cx: &Context) -> Result<Vec<Anchored>> {
    let mut anchored = Vec::new();
    let own = verifiable(cx)?.into_iter().map(|record| record.memory);
    for memory in own.chain(teams(cx, Spaces::of(cx).team.as_ref())?) {
        let anchors =
            memory.anchors.iter().filter(|anchor| anchors::can_check(cx, &memory, anchor));
        let anchors: Vec<_> = anchors.cloned().collect();
        if !anchors.is_empty() {
            anchored.push(Anchored { id: memory.id, version: memory.version, anchors });
        }
    }
    Ok(anchored)
}

pub(crate) fn verify(cx: &Context, request: &Verification) -> Result<VerifyReport> {
    if !request.dry_run {
        cx.caller.require_writer()?;
    }
    request.screen()?;
    let before = verifiable(cx)?;
    let mut after = before.clone();
    let layer = Layer::of(cx)?;
    let mut teams = teams(cx, layer.as_ref())?;
    let own = after.iter_mut().map(|record| &mut record.memory);
    let mut memories: Vec<_> = own.chain(&mut teams).collect();
    let findings = anchors::mark_all(cx, &mut memories, THOROUGH_TIME);
    let reports: HashMap<_, _> =
        request.checked.iter().map(|one| ((one.id, one.version), &one.anchors)).collect();

    let mut report = VerifyReport::default();
    for (memory, findings) in memories.into_iter().zip(findings) {
        let mut checked = findings.iter().any(Finding::is_settled);
        if let Some(reported) = reports.get(&(memory.id, memory.version)) {
            checked |= take_report(cx, memory, reported);
        }
        checked |= take_revision(memory, &request.revisions);
        *if checked { &mut report.checked } else { &mut report.unchecked } += 1;
    }
    if !request.dry_run {
        let changed = before.iter().zip(&after).filter(|(old, new)| old.memory != new.memory);
        Throttle::new().in_batches(cx, &changed.collect::<Vec<_>>(), |commit, (old, new)| {
            commit.submit(MarkAnchors { read: old, anchors: &new.memory.anchors })
        })?;
    }
    after.retain(|record| record.memory.staleness().is_some());
    report.stale =
        cx.read(|tx| after.into_iter().map(|record| present(tx, &cx.caller, record)).collect())?;
    for mut memory in teams {
        let Some(warning) = memory.staleness() else { continue };
        memory.warnings.push(warning);
        // An agent's CI is told which file is stale, but not what an untrusted one says.
        if !cx.caller.may_see(&memory) {
            let Memory { id, team, warnings, .. } = memory;
            memory =
                Memory { id, team, warnings, ..cx.caller.compose(Draft::new("(not trusted)")) };
        }
        report.stale.push(memory);
    }
    report.failures = layer.map_or(Ok(Vec::new()), |layer| layer.failures(cx))?;
    Ok(report)
}

/// The team's memories that name something.
fn teams(cx: &Context, layer: Option<&Layer>) -> Result<Vec<Memory>> {
    let mut memories = layer.map_or(Ok(Vec::new()), Layer::memories)?;
    memories.retain(|one| !one.anchors.is_empty() && !one.is_expired(cx.caller.now().timestamp()));
    Ok(memories)
}

fn verifiable(cx: &Context) -> Result<Vec<Record>> {
    let now = cx.caller.now().timestamp();
    let mut records = Vec::new();
    cx.read(|tx| {
        tx.visit(Selection { status: Some(Status::Active), ..Default::default() }, |_, record| {
            let Memory { anchors, origin, .. } = &record.memory;
            if (!anchors.is_empty() || origin.is_some()) && !record.memory.is_expired(now) {
                records.push(record);
            }
            Ok(())
        })
    })?;
    Ok(records)
}

/// Takes a client's word on the state of anchors, but not on which anchors there are.
fn take_report(cx: &Context, memory: &mut Memory, reported: &[Anchor]) -> bool {
    let mut checked = false;
    for found in reported {
        let ours = |anchor: &Anchor| anchor.is(found) && anchors::can_check(cx, memory, anchor);
        let Some(at) = memory.anchors.iter().position(ours) else { continue };
        let anchor = &mut memory.anchors[at];
        anchor.lost = found.lost;
        anchor.renamed_to = found.renamed_to.clone().filter(|_| found.lost);
        anchor.changed_to = found.changed_to.clone().filter(|_| anchor.follows_origin());
        anchor.seen_in = anchor.seen_in.take().map(|old| found.seen_in.clone().unwrap_or(old));
        checked = true;
    }
    checked
}

impl Verification {
    /// What is reported is stored and shown to agents, so it must not be a way round the gate.
    fn screen(&self) -> Result<()> {
        let anchors = self.checked.iter().flat_map(|memory| &memory.anchors);
        let found = anchors.flat_map(|anchor| {
            [&anchor.seen_in, &anchor.changed_to, &anchor.renamed_to].into_iter().flatten()
        });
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
