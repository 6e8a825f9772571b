//! Turns ranked entries into hits, so that what is true comes first.
//!
//! A superseded memory that matches brings its successor in its place. A marked one follows the
//! likelier one. A question about the past brings what was true then.

use std::collections::{HashMap, HashSet};

use jiff::Timestamp;

use super::{Earlier, Hit, hits::hit};
use crate::{
    domain::{Id, Kind, Memory, Result},
    features::{
        Context,
        present::{present, present_flagged},
        team::Spaces,
        timeline,
    },
    search::{
        index::{self, Class, Facts, TextHash},
        ranking::{Part, Ranked, Search},
    },
    store::{Access, Flag, Record, Seq, Tx},
};

/// The most earlier values that a hit lists.
const MOST_EARLIER: usize = 10;

/// How far back the values of one fact are read, to find those of a period.
const MOST_SEARCHED: usize = 200;

/// What being the later word on a subject is worth against matching the query better.
const FOLLOWER_POINTS: f32 = 4.0;

/// A hit, and where it is stored.
pub(super) struct Placed {
    pub(super) space: usize,
    pub(super) seq: Seq,
    pub(super) hit: Hit,
}

/// The first `limit` hits that `ranked` leads to. One that is brought along takes the score of the
/// entry that brought it.
pub(super) fn place(
    spaces: &Spaces,
    search: &Search<'_>,
    ranked: &[Ranked],
    limit: usize,
) -> Result<Vec<Placed>> {
    if spaces.team.is_none() {
        return place_each(spaces, search, ranked, limit);
    }
    // Each of the team's may repeat one of the person's own.
    let mut hits: Vec<Placed> = Vec::new();
    for mut placed in place_each(spaces, search, ranked, 2 * limit)? {
        if !spaces.repeats(&placed.hit.memory)? {
            spaces.mark(&mut placed.hit.memory)?;
            let is_marked =
                |other: &Placed| other.hit.memory.outdated_by() == Some(placed.hit.memory.id);
            let place = hits.iter().position(is_marked).unwrap_or(hits.len());
            placed.hit.score = hits.get(place).map_or(placed.hit.score, |other| other.hit.score);
            hits.insert(place, placed);
        }
    }
    hits.truncate(limit);
    Ok(hits)
}

fn place_each(
    spaces: &[Context],
    search: &Search<'_>,
    ranked: &[Ranked],
    limit: usize,
) -> Result<Vec<Placed>> {
    let (mut hits, mut seen) = (Vec::new(), HashSet::new());
    // Hits of one space share a transaction and a statement, since each is a round trip to a server.
    let mut reading: Option<(usize, Tx<'_>)> = None;
    let mut read = HashMap::new();
    for (place, entry) in ranked.iter().enumerate() {
        if hits.len() >= limit {
            break;
        }
        let space = &spaces[entry.space];
        if reading.take_if(|(open, _)| *open != entry.space).is_some() {
            read.clear();
        }
        let (_, tx) = match &mut reading {
            Some(reading) => reading,
            none => none.insert((entry.space, space.store().begin(Access::Read)?)),
        };
        if !read.contains_key(&entry.seq) {
            let next = ranked[place..].iter().take_while(|next| next.space == entry.space);
            read =
                tx.memories(&Vec::from_iter(next.take(limit - hits.len()).map(|next| next.seq)))?;
        }
        let (hits, seen) = (&mut hits, &mut seen);
        if let Some((record, is_alone)) = read.remove(&entry.seq) {
            Placing { space, tx, search, ranked, entry, hits, seen, is_alone }.place(record)?;
        }
    }
    hits.truncate(limit);
    Ok(hits)
}

/// The placing of one entry.
struct Placing<'a, 't> {
    space: &'a Context,
    tx: &'a mut Tx<'t>,
    search: &'a Search<'a>,
    ranked: &'a [Ranked],
    entry: &'a Ranked,
    hits: &'a mut Vec<Placed>,
    seen: &'a mut HashSet<(usize, Seq, Option<TextHash>)>,
    /// Nothing else refers to the entry's memory, as is usual, so nothing else has to be read.
    is_alone: bool,
}

impl Placing<'_, '_> {
    fn place(&mut self, record: Record) -> Result<()> {
        let passage = self.entry.passage.filter(|_| record.memory.kind == Kind::File);
        if !self.seen.insert((self.entry.space, record.seq, passage)) {
            return Ok(());
        }
        if self.is_alone && record.memory.superseded_by.is_none() {
            self.value(&record, &[])?
                .into_iter()
                .for_each(|memory| self.push(record.seq, memory, &[]));
            return Ok(());
        }
        self.is_alone = false;
        let (scope, caller) = (&self.search.scope, &self.space.caller);
        let last = timeline::successor_by(self.tx, record.clone(), scope.until)?;
        if last.as_ref().is_none_or(|last| last.seq != record.seq) {
            last.map(|last| self.place(last)).transpose()?;
            if !self.search.query.archived {
                return Ok(());
            }
        }
        let flags = self.tx.flags_about(record.seq)?;
        let Some(memory) = self.value(&record, &flags)? else { return Ok(()) };
        let most = if scope.period.is_some() { MOST_SEARCHED } else { MOST_EARLIER };
        let earlier = timeline::earlier(self.tx, caller, &record, most)?;

        let mut likelier = self.find(memory.outdated_by())?;
        let is_since = |memory: &Memory| scope.period.is_some_and(|[_, last]| memory.at > last);
        if let Some(rival) = likelier.take_if(|rival| is_since(&memory) || !is_since(&rival.memory))
        {
            self.place(rival)?;
        }
        if scope.period.is_none() && memory.kind.is_claim() {
            self.place_followers(&memory)?;
        }
        let of_period = earlier.iter().filter(|value| {
            scope.period.is_some_and(|[first, last]| value.memory.held_between(first, last))
        });
        let mut values = Vec::new();
        for value in of_period {
            // A memory that was superseded may be a hit already; an earlier version cannot.
            if value.memory.superseded_by.is_none() || !self.search.query.archived {
                values.push((value.seq, present(self.tx, caller, value.clone())?));
            }
        }
        let (place, said) = (if is_since(&memory) { values.len() } else { 0 }, memory.at);
        values.insert(place, (record.seq, memory));
        values.into_iter().for_each(|(seq, value)| self.push(seq, value, &earlier));

        likelier.map(|rival| self.place(rival)).transpose()?;
        self.place_challengers(record.seq, said, &flags)
    }

    /// The memory as the query asks for it, unless it has left the scope since its card was read.
    fn value(&mut self, record: &Record, flags: &[Flag]) -> Result<Option<Memory>> {
        let (scope, caller, stored) = (&self.search.scope, &self.space.caller, &record.memory);
        let with_archive = self.search.query.archived;
        let value = match scope.as_of {
            _ if !index::is_searchable(stored) || !(stored.is_on_record() || with_archive) => None,
            _ if stored.at > scope.until => {
                timeline::value_at(self.tx, caller, record.clone(), scope.until)?
            }
            Some(time) if !with_archive => {
                timeline::value_at(self.tx, caller, record.clone(), time)?
            }
            _ => Some(present_flagged(self.tx, caller, record.clone(), flags)?),
        };
        let facts = Facts::of(stored);
        let is_searched = scope.part_of(&Class::of(&facts), facts.at, facts.expires) == Part::InUse;
        Ok(value.filter(|value| is_searched && self.search.admits(value)))
    }

    /// Places the later words on a memory's subject that match the query nearly as well.
    fn place_followers(&mut self, memory: &Memory) -> Result<()> {
        let Ranked { space, points, .. } = *self.entry;
        for follower in self.tx.followers(memory.id)? {
            let is_close = |other: &Ranked| {
                (other.space, other.seq) == (space, follower.seq)
                    && other.points > points - FOLLOWER_POINTS
            };
            if self.ranked.iter().any(is_close) {
                self.place(follower)?;
            }
        }
        Ok(())
    }

    /// Places what was said after a memory and lost to it. Either may be the true one.
    fn place_challengers(&mut self, seq: Seq, said: Timestamp, flags: &[Flag]) -> Result<()> {
        let marks =
            flags.iter().filter(|flag| flag.open && flag.is_about_pair() && flag.seq == seq);
        for marked in marks.filter_map(|flag| flag.other) {
            let marked = self.tx.linked_memory(marked)?;
            if (marked.memory.at, marked.seq) > (said, seq) {
                self.place(marked)?;
            }
        }
        Ok(())
    }

    fn find(&mut self, id: Option<Id>) -> Result<Option<Record>> {
        id.map_or(Ok(None), |id| self.tx.memory_by_id(id))
    }

    fn push(&mut self, seq: Seq, memory: Memory, earlier: &[Record]) {
        let space = self.entry.space;
        let is_own = |other: &&Ranked| (other.space, other.seq) == (space, seq);
        let own = [self.entry].into_iter().chain(self.ranked).find(is_own).unwrap_or(self.entry);
        let entry = Ranked { points: self.entry.points, ..own.clone() };
        let is_before = |other: &&Record| {
            other.memory.revision_id != memory.revision_id
                && other.memory.valid_until <= memory.valid_until.or(Some(Timestamp::MAX))
                && other.memory.valid_from <= memory.last_said()
        };
        let earlier = earlier.iter().filter(is_before).take(MOST_EARLIER);
        let earlier = earlier.filter_map(|other| Earlier::of(&other.memory)).collect();
        self.hits.push(Placed { space, seq, hit: hit(self.search, memory, earlier, &entry) });
    }
}
