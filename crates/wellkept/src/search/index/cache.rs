//! Keeps the indexes of recently searched spaces in memory, and in step with the store.

use std::{collections::HashMap, sync::Arc};

use parking_lot::Mutex;

use super::{View, reading, segment, view::Contents};
use crate::{
    domain::{Result, SpaceId},
    store::{SpaceStore, Tx, Wanted},
};

/// What a space costs when it has no cards, so that many empty ones are evicted too.
const EMPTY_BYTES: usize = 512;

/// The indexes of all spaces, within a limit of bytes.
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
    cached: Arc<Mutex<Cached>>,
    bytes: usize,
    visited: u64,
}

#[derive(Default)]
struct Cached {
    epoch: i64,
    change: i64,
    contents: Contents,
    /// The ids of the store's segments, and of those among them that cannot be read.
    listed: Vec<i64>,
    damaged: Vec<i64>,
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

    pub(super) fn has(&self, id: &SpaceId) -> bool {
        self.spaces.lock().spaces.contains_key(id)
    }

    pub(super) fn view<'a>(&self, store: SpaceStore<'a>) -> Result<View<'a>> {
        let cached = self.spaces.lock().spaces.entry(store.id.clone()).or_default().cached.clone();
        // The snapshot is taken under the lock, so it is never older than what is cached.
        let mut cached = cached.lock();
        let caught_up = store.read(|tx| cached.catch_up(tx));
        if cached.bytes() > self.limit {
            cached.shrink();
        }
        // Once a damaged segment has gone, the next write builds another.
        cached.damaged.retain(|id| {
            !store.best_effort(|tx| tx.advance().and_then(|()| tx.delete_segment(*id)))
        });
        self.spaces.lock().account(store.id, cached.bytes(), self.limit);
        caught_up.map(|()| View { store, contents: cached.contents.clone() })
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

impl Cached {
    /// After a failure it has some of the changes, and will read all of them again.
    fn catch_up(&mut self, tx: &mut Tx<'_>) -> Result<()> {
        if tx.epoch != self.epoch || tx.change < self.change {
            *self = Self { epoch: tx.epoch, ..Self::default() };
        }
        let has_lost = self.contents.segments.iter().any(|segment| segment.is_lost());
        if tx.change == self.change && !has_lost {
            return Ok(());
        }
        if has_lost || self.change == 0 || tx.segment_ids()? != self.listed {
            self.reload(tx)?;
        } else {
            reading::each_card(tx, Wanted::Since(self.change), |seq, card| {
                self.contents.fetched.lock().forget(seq);
                self.contents.set(seq, card);
            })?;
        }
        self.contents.open_items = Arc::default();
        self.change = tx.change;
        Ok(())
    }

    /// Reads the list of segments and every loose card. A segment that stays keeps its pages.
    fn reload(&mut self, tx: &mut Tx<'_>) -> Result<()> {
        let listed = tx.segments()?;
        let mut contents = Contents::default();
        // What is damaged stays so, even while the store is too busy to delete it.
        let sound = listed.iter().filter(|one| !self.damaged.contains(&one.id));
        contents.segments = segment::open(tx, &Vec::from_iter(sound), &self.contents.segments)?;
        let is_usable = |id| contents.segments.iter().any(|segment| segment.id == id);
        let (usable, damaged): (Vec<_>, Vec<_>) = listed.iter().partition(|one| is_usable(one.id));
        let stale: Vec<_> = usable.iter().flat_map(|segment| &segment.stale).copied().collect();
        let gaps = segment::gaps(&usable, tx.last_seq);
        for wanted in gaps.into_iter().map(Wanted::Range).chain([Wanted::Listed(&stale)]) {
            reading::each_card(tx, wanted, |seq, card| contents.set(seq, card))?;
        }
        self.damaged = damaged.iter().map(|segment| segment.id).collect();
        self.listed = listed.iter().map(|segment| segment.id).collect();
        self.contents = contents;
        Ok(())
    }

    fn bytes(&self) -> usize {
        let Contents { loose_bytes, segments, fetched, open_items, .. } = &self.contents;
        let pages: usize = segments.iter().map(|segment| segment.bytes()).sum();
        let held = open_items.get().map_or(0, |items| items.bytes());
        EMPTY_BYTES + loose_bytes + pages + held + fetched.lock().bytes
    }

    /// Lets go of what searches have read, and can read again.
    fn shrink(&mut self) {
        self.contents.fetched = Arc::default();
        self.contents.segments.iter_mut().for_each(|segment| *segment = segment.unloaded().into());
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
