//! Filling a briefing with memories, so that none that is outdated stands without the likelier one.

use jiff::Timestamp;

use super::candidates::{Candidate, Order};
use crate::{
    domain::{Id, Memory, Reason, Result, Status},
    features::{Context, anchors, present::present_flagged, recall::Hit, team::Spaces, timeline},
    language::{render, wording},
    policy::budget::{Layout, Section},
    store::Outline,
};

/// After this many entries in a row that were too long for the room left, the rest are not read.
const MOST_MISFITS: usize = 20;

/// How far a chain of marks is followed. The last is then given with its mark alone.
const MOST_MARKS: usize = 4;

pub(super) struct Filler<'a> {
    spaces: &'a Spaces,
    as_of: Option<Timestamp>,
    pub(super) layout: Layout<Option<Order>>,
    placed: Vec<Placed>,
}

struct Placed {
    id: Id,
    section: Section,
    /// `None` for a hit that could not have been a candidate, such as an episode.
    is_persons: Option<bool>,
}

/// A candidate's memory.
struct Loaded {
    memory: Memory,
    /// It has changed a fact, or disagrees with another memory, so its date matters.
    is_contested: bool,
}

impl<'a> Filler<'a> {
    pub(super) fn new(
        spaces: &'a Spaces,
        as_of: Option<Timestamp>,
        layout: Layout<Option<Order>>,
    ) -> Self {
        Self { spaces, as_of, layout, placed: Vec::new() }
    }

    /// Offers candidates in order, until the index is full or only `reserve` tokens are left.
    pub(super) fn fill<'c>(
        &mut self,
        candidates: impl Iterator<Item = &'c Candidate>,
        reserve: usize,
        skip: &[Id],
    ) -> Result<()> {
        self.offer_each(candidates, reserve, |filler, candidate, loaded| {
            Ok(skip.contains(&loaded.memory.id) || filler.offer_pair(candidate, &loaded, 0)?)
        })
    }

    /// As [`Self::fill`], for what must never be crowded out. Those that are marked as outdated need
    /// room for two, and so come last.
    pub(super) fn fill_with_persons<'c>(
        &mut self,
        candidates: impl Iterator<Item = &'c Candidate>,
    ) -> Result<()> {
        let mut marked = Vec::new();
        self.offer_each(candidates, 0, |filler, candidate, loaded| {
            let is_marked = loaded.memory.outdated_by().is_some();
            marked.extend(is_marked.then_some(candidate));
            Ok(is_marked || filler.offer(candidate, &loaded))
        })?;
        self.fill(marked.into_iter(), 0, &[])
    }

    /// Gives a hit in full, unless it is there already or the memory that marks it is not.
    pub(super) fn offer_hit(&mut self, hit: &Hit) {
        let Memory { id, kind, pinned, .. } = hit.memory;
        if !self.has(id)
            && hit.memory.outdated_by().is_none_or(|likelier| self.has(likelier))
            && self.layout.offer(Section::Relevant, None, hit.to_plain_entry())
        {
            let is_persons = (kind.is_claim() || pinned).then_some(true);
            self.placed.push(Placed { id, section: Section::Relevant, is_persons });
        }
    }

    /// Gives the episode of the last conversation.
    pub(super) fn offer_last_time(&mut self, episode: &Memory) {
        let entry = render::item(
            &format!("{} {}, {}", episode.id, episode.source, episode.said().date()),
            &episode.text,
        );
        if !self.has(episode.id) && self.layout.offer(Section::LastTime, None, entry) {
            self.placed.push(Placed {
                id: episode.id,
                section: Section::LastTime,
                is_persons: None,
            });
        }
    }

    /// How many titles are listed: all, or only a person's.
    pub(super) fn titles(&self, only_persons: bool) -> usize {
        let counts = |placed: &&Placed| !only_persons || placed.is_persons == Some(true);
        self.placed.iter().filter(|placed| placed.section == Section::Index).filter(counts).count()
    }

    pub(super) fn has_agents_entries(&self) -> bool {
        self.placed.iter().any(|placed| placed.is_persons == Some(false))
    }

    /// How many of the candidates have a place.
    pub(super) fn shown(&self) -> usize {
        self.placed.iter().filter(|placed| placed.is_persons.is_some()).count()
    }

    /// The memories that are given in full, by section.
    pub(super) fn delivered(&self) -> Vec<Id> {
        let mut in_full: Vec<_> =
            self.placed.iter().filter(|placed| placed.section != Section::Index).collect();
        in_full.sort_by_key(|placed| placed.section);
        in_full.into_iter().map(|placed| placed.id).collect()
    }

    fn offer_each<'c>(
        &mut self,
        candidates: impl Iterator<Item = &'c Candidate>,
        reserve: usize,
        mut offer: impl FnMut(&mut Self, &'c Candidate, Loaded) -> Result<bool>,
    ) -> Result<()> {
        let (most_titles, mut misfits) = (self.spaces[0].caller.settings.briefing.titles, 0);
        for candidate in candidates {
            let is_index_full = candidate.section() == Section::Index
                && self.titles(candidate.is_persons()) >= most_titles;
            if is_index_full || misfits == MOST_MISFITS || self.layout.is_full(reserve) {
                break;
            }
            if let Some(loaded) = self.load(candidate)?.filter(|one| !self.has(one.memory.id)) {
                misfits = if offer(self, candidate, loaded)? { 0 } else { misfits + 1 };
            }
        }
        Ok(())
    }

    /// Offers a memory after the one that marks it, and not at all if that does not fit.
    fn offer_pair(&mut self, candidate: &Candidate, loaded: &Loaded, depth: usize) -> Result<bool> {
        if let Some(likelier) = loaded.memory.outdated_by().filter(|_| depth < MOST_MARKS)
            && !self.offer_likelier(likelier, depth)?
        {
            return Ok(false);
        }
        Ok(self.has(loaded.memory.id) || self.offer(candidate, loaded))
    }

    fn offer_likelier(&mut self, id: Id, depth: usize) -> Result<bool> {
        if self.has(id) {
            return Ok(true);
        }
        let find = |(number, space): (usize, &Context)| {
            Some(space.read(|tx| tx.memory_by_id(id)).transpose()?.map(|record| (number, record)))
        };
        let Some((space, record)) = self.spaces.iter().enumerate().find_map(find).transpose()?
        else {
            return Ok(false);
        };
        let in_project = record.memory.project.is_some();
        let candidate = Candidate { outline: Outline::of(&record), space, in_project };
        self.load(&candidate)?.map_or(Ok(false), |one| self.offer_pair(&candidate, &one, depth + 1))
    }

    fn offer(&mut self, candidate: &Candidate, Loaded { memory, is_contested }: &Loaded) -> bool {
        let section = candidate.section();
        let entry = if section == Section::Index {
            let speaks_of_time = !memory.dates.is_empty()
                || memory.expires.or(memory.valid_until).is_some()
                || wording::is_of_the_moment(&memory.heading());
            render::index_entry(memory, *is_contested || speaks_of_time)
        } else {
            render::entry(memory)
        };
        let order = candidate.order(memory.outdated_by().is_some());
        let fits = self.layout.offer(section, Some(order), entry);
        if fits {
            self.placed.push(Placed {
                id: memory.id,
                section,
                is_persons: Some(candidate.is_persons()),
            });
        }
        fits
    }

    fn has(&self, id: Id) -> bool {
        self.placed.iter().any(|placed| placed.id == id)
    }

    /// The candidate's memory, unless a writer has changed its standing in the meantime.
    fn load(&self, Candidate { outline, space, .. }: &Candidate) -> Result<Option<Loaded>> {
        let space = &self.spaces[*space];
        let mut loaded = space.read(|tx| {
            let Some(record) = tx.memory(outline.seq)? else { return Ok(None) };
            let flags = tx.flags_about(outline.seq)?;
            let is_contested = flags.iter().any(|flag| flag.reason == Reason::Contradiction);
            let memory = match self.as_of {
                Some(time) => timeline::value_at(tx, &space.caller, record, time)?,
                None if record.memory.status != Status::Active => None,
                None => Some(present_flagged(tx, &space.caller, record, &flags)?),
            };
            let memory = memory.filter(|memory| memory.kind == outline.kind);
            Ok(memory.map(|memory| Loaded { memory, is_contested }))
        })?;
        if let Some(Loaded { memory, .. }) = &mut loaded {
            self.spaces.mark(memory)?;
            // What is stale for the team depends on the branch, and so is never stored.
            if memory.team.is_some() {
                anchors::check(&self.spaces[0], [memory]);
            }
        }
        Ok(loaded)
    }
}
