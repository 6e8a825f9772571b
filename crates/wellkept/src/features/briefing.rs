//! What an agent is given without asking.
//!
//! Nothing here looks at when a memory was last used, and the clock only hides what has expired:
//! the text stays the same, byte for byte, while memory does, so that prompt caches hold.

use std::cmp::Reverse;

use serde::{Deserialize, Serialize};

use super::{
    Context,
    present::present,
    recall::{self, Recalled},
    task, usage,
};
use crate::{
    domain::{Id, Kind, Memory, Result, Status},
    language::{render, text},
    policy::budget::{self, CUES, Layout, Section},
    search::ranking::Query,
    store::{Outline, Record, Seq},
};

/// After this many entries in a row that were too long for the room left, the rest are not read.
const MOST_MISFITS: usize = 20;

/// Open tasks beyond this many would crowd out the index.
const MOST_TASKS: usize = 5;

/// The titles of what a person wrote leave this share of the budget, one part in so many, for the
/// profile, the tasks and the titles that agents wrote.
const AGENTS_SHARE: usize = 4;

/// The warning when agents' entries have used their share, and a person's titles were left out.
pub(super) const CROWDED: &str = "some titles of your own memories were left out of the briefing to \
    make room for what agents saved; pin what matters, or raise `briefing.budget`";

/// What to brief an agent for.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(default)]
#[non_exhaustive]
pub struct BriefingRequest {
    /// The most tokens to use; the default is in the settings.
    pub budget: Option<usize>,
    /// The user's prompt. The memories that clearly apply to it are added in full.
    pub prompt: Option<String>,
}

/// Text for an agent's context.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub struct Briefing {
    /// Whole entries only; empty if there is nothing to say, or no room to say it.
    pub text: String,
    /// An estimate of its tokens, on the safe side.
    pub tokens: usize,
    /// How many memories and tasks there was no room for.
    pub omitted: usize,
    /// The memories that are given in full, and so need not be given again.
    pub delivered: Vec<Id>,
    /// What is degraded, such as search by meaning.
    #[serde(default)]
    pub warnings: Vec<String>,
}

/// A memory that has a claim to a place in the briefing.
struct Candidate {
    outline: Outline,
    shared: bool,
    in_project: bool,
}

impl Candidate {
    fn section(&self) -> Section {
        match self.outline.kind {
            Kind::Rule => Section::Rules,
            Kind::Profile => Section::Profile,
            _ if self.outline.pinned => Section::Pinned,
            _ => Section::Index,
        }
    }

    /// Smaller is more important: a person's, the pinned, the better sourced, the closer to hand, the
    /// newer.
    fn precedence(&self) -> impl Ord + use<> {
        let Outline { pinned, source, updated, seq, .. } = self.outline;
        let weight = (self.section(), !self.is_persons(), !pinned, source);
        (weight, !self.in_project, Reverse(updated), self.shared, Reverse(seq))
    }

    /// Whether a person wrote or approved it, so that nothing an agent writes may crowd it out.
    fn is_persons(&self) -> bool {
        self.outline.authority.is_protected()
    }
}

pub(crate) fn briefing(cx: &Context, request: &BriefingRequest) -> Result<Briefing> {
    compose(cx, request).inspect(|briefing| usage::count_injected(cx, briefing.tokens))
}

/// As [`briefing`], for when it may never reach an agent: its tokens are not counted.
pub(super) fn compose(cx: &Context, request: &BriefingRequest) -> Result<Briefing> {
    let (spaces, settings) = (cx.with_shared(), &cx.caller.settings.briefing);
    let candidates = candidates(&spaces)?;
    let (in_full, listed) =
        candidates.split_at(candidates.partition_point(|one| one.section() != Section::Index));
    let tasks = cx.read(|tx| task::briefing_entries(tx, &cx.caller))?;
    let ask = |prompt| recall::recall(cx, &Query { strict: true, ..Query::new(prompt) });
    let Recalled { hits, mut warnings, .. } =
        request.prompt.as_ref().map(ask).transpose()?.unwrap_or_default();

    let (budget, entries) =
        (request.budget.unwrap_or(settings.budget), candidates.len() + tasks.len());
    let mut filler =
        Filler { spaces: &spaces, layout: Layout::new(budget, entries), placed: Vec::new() };
    filler.fill(in_full.iter().filter(|one| one.is_persons()), usize::MAX, 0, &[])?;
    // A memory that the prompt calls for is given in full, and then needs no title.
    let called_for: Vec<_> = hits.iter().map(|hit| hit.memory.id).collect();
    let persons = &listed[..listed.partition_point(Candidate::is_persons)];
    let reserve = budget / AGENTS_SHARE + budget::cost(CUES);
    let mut titles = filler.fill(persons.iter(), settings.titles, reserve, &called_for)?;

    let mut by_agents =
        filler.fill(in_full.iter().filter(|one| !one.is_persons()), usize::MAX, 0, &[])?;
    let tasks = tasks.into_iter().take(MOST_TASKS);
    let mut shown = tasks.filter(|task| filler.layout.offer(Section::Tasks, task.clone())).count();
    by_agents += shown;
    for hit in hits {
        let Memory { id, kind, pinned, .. } = hit.memory;
        if !filler.has(id) && filler.layout.offer(Section::Relevant, hit.to_entry()) {
            filler.placed.push((id, Section::Relevant));
            shown += usize::from(kind.is_claim() || pinned);
        }
    }
    if !listed.is_empty() || cx.read(|tx| tx.has_searchable_only(cx.caller.project()))? {
        filler.layout.offer(Section::Cues, CUES.to_owned());
    }
    titles += filler.fill(persons.iter(), settings.titles - titles, 0, &[])?;
    if by_agents > 0 && titles + called_for.len() < persons.len().min(settings.titles) {
        warnings.push(CROWDED.into());
    }
    filler.fill(listed[persons.len()..].iter(), settings.titles - titles, 0, &[])?;

    let Filler { layout, mut placed, .. } = filler;
    shown += placed.iter().filter(|(_, section)| *section != Section::Relevant).count();
    let omitted = entries.saturating_sub(shown);
    let text = layout.finish(omitted);
    placed.sort_by_key(|(_, section)| *section);
    let delivered = placed
        .into_iter()
        .filter(|(_, section)| *section != Section::Index)
        .map(|(id, _)| id)
        .collect();
    Ok(Briefing { tokens: text::tokens(&text), text, omitted, delivered, warnings })
}

/// The memories of this space whose titles the briefing would list, given the room.
pub(super) fn listed(cx: &Context) -> Result<Vec<Seq>> {
    let index =
        candidates(&cx.with_shared())?.into_iter().filter(|one| one.section() == Section::Index);
    let listed = index.take(cx.caller.settings.briefing.titles).filter(|one| !one.shared);
    Ok(listed.map(|one| one.outline.seq).collect())
}

/// What could be briefed from a space and the shared one, the most important first.
fn candidates(spaces: &[Context]) -> Result<Vec<Candidate>> {
    let mut candidates = Vec::new();
    for (space, shared) in spaces.iter().zip([false, true]) {
        let now = space.caller.now().timestamp();
        space.read(|tx| {
            let mut global = tx.outlines(None)?;
            let mut local = Vec::new();
            if let Some(project) = space.caller.project() {
                let hidden = tx.hidden_in(project, now)?;
                global.retain(|outline| !hidden.contains(&outline.seq));
                local = tx.outlines(Some(project))?;
            }
            for (outlines, in_project) in [(local, true), (global, false)] {
                let in_force =
                    outlines.into_iter().filter(|one| one.expires.is_none_or(|end| end >= now));
                candidates.extend(in_force.map(|outline| Candidate {
                    outline,
                    shared,
                    in_project,
                }));
            }
            Ok(())
        })?;
    }
    candidates.sort_by_key(Candidate::precedence);
    Ok(candidates)
}

/// A briefing being filled with memories.
struct Filler<'a> {
    spaces: &'a [Context],
    layout: Layout,
    placed: Vec<(Id, Section)>,
}

impl Filler<'_> {
    /// Offers candidates in order until `most` are placed or only `reserve` tokens are left, and
    /// counts those that were placed.
    fn fill<'c>(
        &mut self,
        candidates: impl Iterator<Item = &'c Candidate>,
        most: usize,
        reserve: usize,
        skip: &[Id],
    ) -> Result<usize> {
        let (mut count, mut misfits) = (0, 0);
        for candidate in candidates {
            if count == most || misfits == MOST_MISFITS || self.layout.is_full(reserve) {
                break;
            }
            let is_due = |memory: &Memory| !self.has(memory.id) && !skip.contains(&memory.id);
            let Some(memory) = self.load(candidate)?.filter(is_due) else { continue };
            let section = candidate.section();
            let entry = if section == Section::Index {
                render::index_entry(&memory)
            } else {
                render::entry(&memory)
            };
            if self.layout.offer(section, entry) {
                self.placed.push((memory.id, section));
                (count, misfits) = (count + 1, 0);
            } else {
                misfits += 1;
            }
        }
        Ok(count)
    }

    fn has(&self, id: Id) -> bool {
        self.placed.iter().any(|(placed, _)| *placed == id)
    }

    /// The candidate's memory, unless a writer has changed its standing in the meantime.
    fn load(&self, Candidate { outline, shared, .. }: &Candidate) -> Result<Option<Memory>> {
        let space = &self.spaces[usize::from(*shared)];
        space.read(|tx| {
            let stands = |Record { memory, .. }: &Record| {
                (memory.status, memory.kind) == (Status::Active, outline.kind)
            };
            tx.memory(outline.seq)?
                .filter(stands)
                .map(|record| present(tx, &space.caller, record))
                .transpose()
        })
    }
}
