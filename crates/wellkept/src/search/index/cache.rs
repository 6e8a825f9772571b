//! Keeps the cards of recently searched spaces in memory, and in step with the store.

use std::{collections::HashMap, sync::Arc};

use parking_lot::Mutex;

use super::{Card, Cards, is_searchable, parts};
use crate::{
    domain::{Result, SpaceId},
    store::{Record, Seq, SpaceStore, Tx},
};

/// What a space costs when it has no cards, so that many empty ones are evicted too.
const EMPTY_BYTES: usize = 512;

/// The cards of all spaces, within a limit of bytes.
pub(crate) struct CardCache {
    spaces: Mutex<Spaces>,
    limit: usize,
}

#[derive(Default)]
struct Spaces {
    spaces: HashMap<SpaceId, Slot>,
    bytes: usize,
    /// Counts visits, to tell which space was searched longest ago.
    visits: u64,
}

#[derive(Default)]
struct Slot {
    cached: Arc<Mutex<CachedCards>>,
    bytes: usize,
    visited: u64,
}

#[derive(Default)]
struct CachedCards {
    epoch: i64,
    change: i64,
    cards: Cards,
    bytes: usize,
}

impl CardCache {
    pub(crate) fn new(limit: usize) -> Self {
        Self { spaces: Mutex::default(), limit }
    }

    /// How many spaces it holds, and their bytes.
    pub(crate) fn size(&self) -> (usize, usize) {
        let spaces = self.spaces.lock();
        (spaces.spaces.len(), spaces.bytes)
    }

    pub(super) fn cards(&self, store: SpaceStore<'_>) -> Result<Cards> {
        let cached = self.spaces.lock().spaces.entry(store.id.clone()).or_default().cached.clone();
        // The snapshot is taken under the lock, so it is never older than what is cached.
        let mut cached = cached.lock();
        let caught_up = store.read(|tx| cached.catch_up(tx));
        self.spaces.lock().account(store.id, EMPTY_BYTES + cached.bytes, self.limit);
        caught_up.map(|()| cached.cards.clone())
    }
}

impl Spaces {
    /// Notes a visit and the size of its space, and evicts others while the total is over `limit`.
    fn account(&mut self, id: &SpaceId, bytes: usize, limit: usize) {
        let Some(slot) = self.spaces.get_mut(id) else { return };
        self.visits += 1;
        self.bytes = self.bytes - slot.bytes + bytes;
        (slot.bytes, slot.visited) = (bytes, self.visits);
        while self.bytes > limit {
            let others = self.spaces.iter().filter(|(other, slot)| *other != id && slot.bytes > 0);
            let Some((idlest, _)) = others.min_by_key(|(_, slot)| slot.visited) else { return };
            self.bytes -= self.spaces.remove(&idlest.clone()).map_or(0, |slot| slot.bytes);
        }
    }
}

impl CachedCards {
    /// After a failure it has some of the changes, and will read all of them again.
    fn catch_up(&mut self, tx: &mut Tx<'_>) -> Result<()> {
        if tx.epoch != self.epoch || tx.change < self.change {
            *self = Self { epoch: tx.epoch, ..Self::default() };
        }
        if tx.change == self.change {
            return Ok(());
        }
        let mut unreadable = Vec::new();
        tx.each_card(self.change, |seq, data| {
            match data.map(|data| Card::from_bytes(seq, data)) {
                Some(None) => unreadable.push(seq),
                card => self.set(seq, card.flatten()),
            }
        })?;
        // These are found by their words until they are written again, with vectors.
        for seq in unreadable {
            let wordy =
                |Record { memory, .. }| Card::new(seq, &memory, &parts(&memory), None, |_| None);
            self.set(
                seq,
                tx.memory(seq)?.filter(|record| is_searchable(&record.memory)).map(wordy),
            );
        }
        self.change = tx.change;
        Ok(())
    }

    fn set(&mut self, seq: Seq, card: Option<Card>) {
        self.bytes += card.as_ref().map_or(0, Card::bytes);
        self.bytes -= self.cards.set(seq, card).map_or(0, |old| old.bytes());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_space_searched_longest_ago_is_evicted_but_never_the_one_in_use() {
        let mut spaces = Spaces::default();
        let mut visit = |user: &str, bytes| {
            let id = SpaceId::new("tenant", user).unwrap();
            spaces.spaces.entry(id.clone()).or_default();
            spaces.account(&id, bytes, 100);
            let mut users: Vec<_> = spaces.spaces.keys().filter_map(SpaceId::user).collect();
            users.sort_unstable();
            users.concat()
        };
        assert_eq!([visit("a", 40), visit("b", 40), visit("a", 40)], ["a", "ab", "ab"]);
        assert_eq!(visit("c", 40), "ac");
        assert_eq!(visit("d", 400), "d");
    }
}
