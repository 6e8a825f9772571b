//! Comparing memories with their neighbours, and queueing those that repeat or contradict each other.

use std::collections::HashSet;

use rayon::prelude::*;

use super::{Context, present::present};
use crate::{
    commit::QueuePair,
    domain::{Memory, Reason, Result, Status},
    language::wording::{self, Likeness},
    policy::authority,
    search::Neighbours,
    store::{Record, Seq, Tx},
};

/// A longer claim is a document, and two of those are never the same but for one word.
const COMPARED_BYTES: usize = 2 << 10;

/// Memories that are compared between two transactions.
const BATCH: usize = 250;

/// No person answers more than this at a sitting; the next run queues more.
const MOST_QUEUED: usize = 500;

/// The neighbours of a memory that was just written. Those that it seems to repeat or contradict
/// are queued.
pub(super) fn relate(cx: &Context, record: &Record) -> Result<Vec<Memory>> {
    let cards = cx.index().cards()?;
    let near = Neighbours::new(&cards, 1, cx.caller.now().timestamp()).of(record.seq);
    let near = cx.read(|tx| load_active(tx, near))?;
    queue(cx, near.iter().filter_map(|other| suspect(record, other)).collect())?;
    cx.read(|tx| near.into_iter().map(|other| present(tx, &cx.caller, other)).collect())
}

/// How far [`compare_since`] got.
pub(super) struct Compared {
    pub(super) queued: usize,
    /// Every claim that was written up to this change has been compared.
    pub(super) up_to: i64,
}

/// Compares each claim that was written after the change `since` with its neighbours.
pub(super) fn compare_since(cx: &Context, since: i64, dry_run: bool) -> Result<Compared> {
    let (mut changed, latest) = cx.read(|tx| Ok((tx.changed_since(since)?, tx.change)))?;
    let cards = cx.index().cards()?;
    changed.retain(|(seq, _)| cards.get(*seq).is_some_and(|card| card.facts.kind.is_claim()));
    let neighbours = Neighbours::new(&cards, changed.len(), cx.caller.now().timestamp());
    let (mut queued, mut seen) = (0, HashSet::new());
    for batch in changed.chunks(BATCH) {
        let found: Vec<_> = batch.par_iter().map(|&(seq, _)| (seq, neighbours.of(seq))).collect();
        let mut suspects = Vec::new();
        cx.read(|tx| {
            for (seq, mut near) in found {
                near.retain(|other| seen.insert((seq.min(*other), seq.max(*other))));
                let Some(record) = load_active(tx, near.first().map(|_| seq))?.pop() else {
                    continue;
                };
                for pair in
                    load_active(tx, near)?.iter().filter_map(|other| suspect(&record, other))
                {
                    suspects.extend(pair.is_due(tx)?.then_some(pair));
                }
            }
            Ok(())
        })?;
        suspects.truncate(MOST_QUEUED - queued);
        queued += if dry_run { suspects.len() } else { queue(cx, suspects)? };
        if queued == MOST_QUEUED {
            return Ok(Compared { queued, up_to: batch[0].1 - 1 });
        }
    }
    Ok(Compared { queued, up_to: latest })
}

fn load_active(tx: &mut Tx<'_>, seqs: impl IntoIterator<Item = Seq>) -> Result<Vec<Record>> {
    let mut records = Vec::new();
    for seq in seqs {
        records.extend(tx.memory(seq)?.filter(|record| record.memory.status == Status::Active));
    }
    Ok(records)
}

fn queue(cx: &Context, suspects: Vec<QueuePair>) -> Result<usize> {
    if suspects.is_empty() {
        return Ok(0);
    }
    cx.write(|commit| suspects.into_iter().map(|pair| commit.submit(pair).map(usize::from)).sum())
}

/// The question to ask, if two memories repeat or contradict each other.
fn suspect(a: &Record, b: &Record) -> Option<QueuePair> {
    let is_short_claim =
        |side: &&Record| side.memory.kind.is_claim() && side.memory.text.len() <= COMPARED_BYTES;
    // Two keys name two questions.
    let comparable = [a, b].iter().all(is_short_claim)
        && a.memory.project == b.memory.project
        && (a.memory.key.is_none() || b.memory.key.is_none());
    if !comparable {
        return None;
    }
    let order = |record: &Record| (record.memory.at, record.memory.updated, record.seq);
    let (older, newer) = if order(a) < order(b) { (a, b) } else { (b, a) };
    let reason = match wording::compare(&older.memory.text, &newer.memory.text)? {
        Likeness::Duplicate => Reason::Duplicate,
        Likeness::Contradiction => Reason::Contradiction,
    };
    // The newer leads if it is as well sourced, and could have replaced the older under a key.
    let newer_leads = newer.memory.source <= older.memory.source
        && authority::may_replace(&newer.memory, &older.memory)
        && !(reason == Reason::Duplicate && older.memory.is_standing());
    let (winner, loser) = if newer_leads { (newer, older) } else { (older, newer) };
    Some(QueuePair { reason, winner: winner.clone(), loser: loser.clone() })
}
