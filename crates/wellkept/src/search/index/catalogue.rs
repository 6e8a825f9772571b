//! Keeps the cards of recently searched spaces in memory, and in step with the store.

use std::{collections::HashMap, sync::Arc};

use parking_lot::Mutex;

use super::{Card, Cards, is_searchable, parts};
use crate::{
    api::{Space, SpaceId},
    domain::Result,
    store::{Record, Seq, Tx},
};

/// What a space costs when it has no cards, so that many empty ones are evicted too.
const EMPTY_BYTES: usize = 512;

/// The catalogues of all spaces.
#[derive(Default)]
pub(crate) struct Catalogues(Mutex<Shelves>);

#[derive(Default)]
struct Shelves {
    spaces: HashMap<SpaceId, Shelf>,
    bytes: usize,
    /// Counts visits, to tell which space was searched longest ago.
    visits: u64,
}

#[derive(Default)]
struct Shelf {
    catalogue: Arc<Mutex<Catalogue>>,
    bytes: usize,
    visited: u64,
}

#[derive(Default)]
struct Catalogue {
    epoch: i64,
    change: i64,
    cards: Cards,
    bytes: usize,
}

impl Space {
    /// This space's cards, with every change that has been committed.
    pub(crate) fn cards(&self) -> Result<Cards> {
        let shelves = &self.engine.0.catalogues.0;
        let catalogue = shelves.lock().spaces.entry(self.id.clone()).or_default().catalogue.clone();
        // The snapshot is taken under the lock, so it is never older than the catalogue.
        let mut catalogue = catalogue.lock();
        let caught_up = self.read(|tx| catalogue.catch_up(tx));
        let limit = self.engine.settings().limits.index_bytes;
        shelves.lock().account(&self.id, EMPTY_BYTES + catalogue.bytes, limit);
        caught_up.map(|()| catalogue.cards.clone())
    }
}

impl Shelves {
    /// Notes a visit and the size of its space, and evicts others while the total is over `limit`.
    fn account(&mut self, id: &SpaceId, bytes: usize, limit: usize) {
        let Some(shelf) = self.spaces.get_mut(id) else { return };
        self.visits += 1;
        self.bytes = self.bytes - shelf.bytes + bytes;
        (shelf.bytes, shelf.visited) = (bytes, self.visits);
        while self.bytes > limit {
            let others =
                self.spaces.iter().filter(|(other, shelf)| *other != id && shelf.bytes > 0);
            let Some((idlest, _)) = others.min_by_key(|(_, shelf)| shelf.visited) else { return };
            self.bytes -= self.spaces.remove(&idlest.clone()).map_or(0, |shelf| shelf.bytes);
        }
    }
}

impl Catalogue {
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
        let mut shelves = Shelves::default();
        let mut visit = |user: &str, bytes| {
            let id = SpaceId::new("tenant", user).unwrap();
            shelves.spaces.entry(id.clone()).or_default();
            shelves.account(&id, bytes, 100);
            let mut users: Vec<_> = shelves.spaces.keys().filter_map(SpaceId::user).collect();
            users.sort_unstable();
            users.concat()
        };
        assert_eq!([visit("a", 40), visit("b", 40), visit("a", 40)], ["a", "ab", "ab"]);
        assert_eq!(visit("c", 40), "ac");
        assert_eq!(visit("d", 400), "d");
    }
}
