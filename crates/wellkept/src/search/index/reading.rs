//! Reads cards from the store.

use super::{Card, is_searchable, parts};
use crate::{
    domain::Result,
    store::{Record, Seq, Tx, Wanted},
};

/// Shows `visit` some cards, with `None` for a tombstone. Those that are damaged come last, made again
/// from their memories. They are found by their words until they are written again, with vectors.
pub(super) fn each_card(
    tx: &mut Tx<'_>,
    wanted: Wanted<'_>,
    mut visit: impl FnMut(Seq, Option<Card>),
) -> Result<()> {
    let mut damaged = Vec::new();
    tx.each_card(wanted, |seq, data| match data.map(|data| Card::from_bytes(seq, data)) {
        Some(None) => damaged.push(seq),
        card => visit(seq, card.flatten()),
    })?;
    for seq in damaged {
        let wordy =
            |Record { memory, .. }| Card::new(seq, &memory, &parts(&memory), None, |_| None);
        visit(seq, tx.memory(seq)?.filter(|record| is_searchable(&record.memory)).map(wordy));
    }
    Ok(())
}
