//! Work that happens once, and that a person can take back.
//!
//! What it takes to do so is kept with the reply to an idempotency key. So it lasts a day, is sealed
//! with its space, is there for every server, and goes with any erasure.

use std::collections::BTreeSet;

use serde::{
    Deserialize, Serialize,
    de::{DeserializeOwned, IgnoredAny},
};

use super::{Context, encode, idempotency};
use crate::{
    commit::{ExportedFlag, Snapshot, Standing, Undo},
    domain::{Error, ErrorCode, Id, LinkKind, Memory, Result, Status},
    policy::edit,
    store::Tx,
};

/// No request to the API has this for its route and body, so none can plant a snapshot.
const REQUEST: &[u8] = b"\0undoable";

#[derive(Serialize, Deserialize)]
struct Done<Reply> {
    reply: Reply,
    snapshot: Snapshot,
}

pub(crate) fn undoably<Reply: Serialize + DeserializeOwned>(
    cx: &Context,
    key: &str,
    about: &[Id],
    work: impl FnOnce(Context) -> Result<Reply>,
) -> Result<Reply> {
    cx.caller.require_person("undo a change")?;
    let done = idempotency::once(cx, key, REQUEST, |once| {
        let (before, ended) = cx.read(|tx| {
            let before = look_before(tx, about)?;
            ended_by(tx, &before).map(|ended| (before, ended))
        })?;
        let reply = work(once)?;
        Ok(Done { reply, snapshot: cx.read(|tx| look_after(tx, before, &ended))? })
    })?;
    Ok(done.reply)
}

pub(crate) fn undo(cx: &Context, key: &str) -> Result<()> {
    cx.caller.require_person("undo a change")?;
    let done = match idempotency::reply_to::<Done<IgnoredAny>>(cx, key, REQUEST) {
        Err(error) if error.code() == ErrorCode::Conflict => None,
        done => done?,
    };
    let Done { snapshot, .. } = done.ok_or_else(|| {
        Error::not_found("a change can be undone for a day, and only until something is erased")
    })?;
    let seqs = cx.write(|commit| commit.submit(Undo(snapshot)))?;
    encode::written(cx, &seqs);
    Ok(())
}

/// The memories that are named, and those that a change to them is apt to reach: the holders of their
/// keys and texts, and the proposals to change them.
fn look_before(tx: &mut Tx<'_>, about: &[Id]) -> Result<Snapshot> {
    let mut records = Vec::new();
    for id in about {
        let Some(record) = tx.memory_by_id(*id)? else { continue };
        let (memory, project) = (&record.memory, record.memory.project.as_deref());
        let alike = tx.memories_by_digest(project, &memory.digest())?;
        records.extend(alike.into_iter().filter(|one| one.memory.status != Status::Archived));
        records.extend(memory.slot().map_or(Ok(None), |slot| tx.memory_by_slot(project, &slot))?);
        for flag in tx.flags_about(record.seq)?.iter().filter(|flag| flag.reason.is_hold()) {
            records.extend(tx.memory(flag.seq)?);
        }
        records.push(record);
    }
    records.sort_by_key(|record| record.seq);
    records.dedup_by_key(|record| record.seq);

    let mut snapshot = Snapshot::default();
    for record in records {
        for flag in tx.flags_about(record.seq)? {
            snapshot.flags.push(ExportedFlag::of(tx, flag)?);
        }
        snapshot.memories.push((record.memory, None));
    }
    Ok(snapshot)
}

/// Notes how the work left each memory, and adds those that the judge has ended because of it.
fn look_after(tx: &mut Tx<'_>, mut snapshot: Snapshot, ended: &BTreeSet<Id>) -> Result<Snapshot> {
    for id in ended_by(tx, &snapshot)?.difference(ended) {
        let is_noted = snapshot.memories.iter().any(|(memory, _)| memory.id == *id);
        if let Some(record) = tx.memory_by_id(*id)?.filter(|_| !is_noted) {
            let memory = Memory { status: Status::Active, ..edit::unarchived(record.memory) };
            snapshot.memories.push((memory, None));
        }
    }
    for (memory, left) in &mut snapshot.memories {
        *left = Standing::of(tx, memory.id)?;
    }
    Ok(snapshot)
}

/// The memories that those of a snapshot have superseded, or that were merged into them.
fn ended_by(tx: &mut Tx<'_>, snapshot: &Snapshot) -> Result<BTreeSet<Id>> {
    let mut ended = BTreeSet::new();
    for (memory, _) in &snapshot.memories {
        ended.extend(tx.predecessors(memory.id)?.iter().map(|record| record.memory.id));
        let merged = tx.links_to(memory.id)?.into_iter();
        ended.extend(
            merged.filter(|link| link.kind == LinkKind::Duplicates).map(|link| link.source),
        );
    }
    Ok(ended)
}
