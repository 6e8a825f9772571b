//! Writes a memory's card and vectors, inside a transaction and without the model.

use std::collections::{HashMap, HashSet};

use super::{Card, TextHash, parts};
use crate::{
    domain::{Kind, Memory, Result, Status},
    store::{Record, Seq, Tx},
};

/// What a model made of one passage.
pub(super) struct Encoded {
    pub(super) pooled: Vec<u8>,
    pub(super) tokens: Vec<u8>,
    pub(super) steering: f32,
}

/// Passages that one model has just encoded, by digest.
pub(super) struct Fresh {
    pub(super) model: TextHash,
    pub(super) passages: HashMap<TextHash, Encoded>,
}

/// What is held, or was rejected, is not in the index at all, so no search can return it. Nor is a
/// record with no text.
pub(crate) fn is_searchable(memory: &Memory) -> bool {
    let is_blank = memory.kind == Kind::Record && memory.text.trim().is_empty();
    memory.hold.is_none() && memory.status != Status::Pending && !is_blank
}

/// Brings a memory's card up to date. Passages that have not changed keep their vectors.
pub(crate) fn put(tx: &mut Tx<'_>, record: &Record) -> Result<()> {
    put_with(tx, record, None)
}

/// As [`remove`], and leaves no trace: the segment that has its terms and its sketch goes too.
pub(crate) fn erase(tx: &mut Tx<'_>, seq: Seq) -> Result<()> {
    remove(tx, seq)?;
    tx.segment_of(seq)?.map_or(Ok(()), |id| tx.delete_segment(id))
}

/// Removes a memory from the index, leaving a tombstone for other processes.
fn remove(tx: &mut Tx<'_>, seq: Seq) -> Result<()> {
    tx.retain_vectors(seq, [])?;
    tx.put_card(seq, None)
}

/// As [`put`], adding `fresh` vectors. They displace those of any other model.
pub(super) fn put_with(tx: &mut Tx<'_>, record: &Record, fresh: Option<&Fresh>) -> Result<()> {
    let Record { seq, memory } = record;
    if !is_searchable(memory) {
        return remove(tx, *seq);
    }
    let stored = tx.card(*seq)?;
    let old = stored.as_deref().and_then(|bytes| Card::from_bytes(*seq, bytes));
    let model = fresh.map(|fresh| fresh.model).or(old.as_ref().and_then(|old| old.model));
    let kept: HashMap<TextHash, &[u8]> = (old.iter().filter(|old| old.model == model))
        .flat_map(Card::passages)
        .map(|passage| (passage.digest, passage.vector))
        .collect();
    let encoded = |digest| fresh?.passages.get(&digest);
    let card = Card::new(*seq, memory, &parts(memory), model, |digest| {
        encoded(digest).map(|encoded| &encoded.pooled[..]).or(kept.get(&digest).copied())
    });

    let digests: HashSet<TextHash> = card.passages().map(|passage| passage.digest).collect();
    if stored.is_some() {
        tx.retain_vectors(
            *seq,
            digests.iter().copied().filter(|digest| kept.contains_key(digest)),
        )?;
    }
    for digest in digests {
        if let Some(Encoded { tokens, .. }) =
            encoded(digest).filter(|encoded| !encoded.tokens.is_empty())
        {
            tx.put_vectors(*seq, digest, tokens)?;
        }
    }
    if old.as_ref() == Some(&card) { Ok(()) } else { tx.put_card(*seq, Some(&card.to_bytes())) }
}
