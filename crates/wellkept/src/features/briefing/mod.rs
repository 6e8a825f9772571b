//! What an agent is given without asking.
//!
//! Nothing here looks at when a memory was last used, and the clock only hides what has expired:
//! the text stays the same, byte for byte, while memory does, so that prompt caches hold.

mod layout;

use std::{cmp::Reverse, collections::HashSet};

use serde::{Deserialize, Serialize};

pub(crate) use self::layout::is_framing;
use self::layout::{CUES, Layout, Section};
use super::{recall::Query, render};
use crate::{
    api::Space,
    domain::{Id, Kind, Memory, Result, Status},
    language::text,
    store::{Outline, Seq},
};

/// After this many entries in a row that were too long for the room left, the rest are not read.
const MOST_MISFITS: usize = 20;

/// Open tasks beyond this many would crowd out the index.
const MOST_TASKS: usize = 5;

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

    /// Smaller is more important: the pinned, the better sourced, the closer to hand, the newer.
    fn precedence(&self) -> impl Ord + use<> {
        let Outline { pinned, source, updated, seq, .. } = self.outline;
        (
            self.section(),
            !pinned,
            source,
            !self.in_project,
            Reverse(updated),
            self.shared,
            Reverse(seq),
        )
    }
}

impl Space {
    /// The rules, the profile, what is pinned, the open tasks and an index of the rest, within a
    /// token budget. Being listed does not count as use; being given for a prompt does.
    pub fn briefing(&self, request: &BriefingRequest) -> Result<Briefing> {
        self.compose_briefing(request).inspect(|briefing| self.count_injected(briefing.tokens))
    }

    /// As [`Self::briefing`], for when it may never reach an agent: its tokens are not counted.
    pub(crate) fn compose_briefing(&self, request: &BriefingRequest) -> Result<Briefing> {
        let candidates = self.candidates()?;
        let (in_full, listed) =
            candidates.split_at(candidates.partition_point(|one| one.section() != Section::Index));
        let budget = request.budget.unwrap_or(self.settings.briefing.budget);
        let tasks = self.task_entries()?;
        let entries = candidates.len() + tasks.len();
        let mut layout = Layout::new(budget, entries);

        let mut delivered = self.fill(&mut layout, in_full, &[], usize::MAX)?;
        let mut shown = delivered.len();
        for task in tasks.into_iter().take(MOST_TASKS) {
            shown += usize::from(layout.offer(Section::Tasks, task));
        }
        let mut warnings = Vec::new();
        if let Some(prompt) = &request.prompt {
            let recalled = self.recall(&Query { strict: true, ..Query::new(prompt) })?;
            for hit in recalled.hits {
                let Memory { id, kind, .. } = hit.memory;
                if !delivered.contains(&id) && layout.offer(Section::Relevant, hit.to_entry()) {
                    delivered.push(id);
                    shown += usize::from(kind.is_claim() || hit.memory.pinned);
                }
            }
            warnings = recalled.warnings;
        }
        if !listed.is_empty() || self.read(|tx| tx.has_searchable_only(self.project()))? {
            layout.offer(Section::Cues, CUES.to_owned());
        }
        shown += self.fill(&mut layout, listed, &delivered, self.settings.briefing.titles)?.len();

        let omitted = entries.saturating_sub(shown);
        let text = layout.finish(omitted);
        Ok(Briefing { tokens: text::tokens(&text), text, omitted, delivered, warnings })
    }

    /// The memories of this space whose titles the briefing would list, given the room.
    pub(crate) fn listed(&self) -> Result<Vec<Seq>> {
        let index = self.candidates()?.into_iter().filter(|one| one.section() == Section::Index);
        let listed = index.take(self.settings.briefing.titles).filter(|one| !one.shared);
        Ok(listed.map(|one| one.outline.seq).collect())
    }

    /// What could be briefed from this space and the shared one, the most important first.
    fn candidates(&self) -> Result<Vec<Candidate>> {
        let now = self.now().timestamp();
        let mut candidates = Vec::new();
        for (space, shared) in [(Some(self), false), (self.shared().as_ref(), true)] {
            let Some(space) = space else { continue };
            let (mut local, mut global) = space.read(|tx| {
                let local = self.project.as_deref().map(|project| tx.outlines(Some(project)));
                Ok((local.transpose()?.unwrap_or_default(), tx.outlines(None)?))
            })?;
            let in_force = |outline: &Outline| outline.expires.is_none_or(|expires| expires >= now);
            local.retain(in_force);
            let shadows: HashSet<_> = local.iter().filter_map(|one| one.slot.as_ref()).collect();
            global.retain(|one| {
                in_force(one) && !one.slot.as_ref().is_some_and(|slot| shadows.contains(slot))
            });
            for (outlines, in_project) in [(local, true), (global, false)] {
                let candidate = |outline| Candidate { outline, shared, in_project };
                candidates.extend(outlines.into_iter().map(candidate));
            }
        }
        candidates.sort_by_key(Candidate::precedence);
        Ok(candidates)
    }

    /// Offers candidates in order until `most` are placed, and returns the ids of those.
    fn fill(
        &self,
        layout: &mut Layout,
        candidates: &[Candidate],
        skip: &[Id],
        most: usize,
    ) -> Result<Vec<Id>> {
        let (mut placed, mut misfits) = (Vec::new(), 0);
        for candidate in candidates {
            if placed.len() == most || misfits == MOST_MISFITS || layout.is_full() {
                break;
            }
            let Some(memory) = self.load(candidate)?.filter(|memory| !skip.contains(&memory.id))
            else {
                continue;
            };
            let entry = match candidate.section() {
                Section::Index => render::index_entry(&memory),
                _ => memory.to_entry(),
            };
            if layout.offer(candidate.section(), entry) {
                placed.push(memory.id);
                misfits = 0;
            } else {
                misfits += 1;
            }
        }
        Ok(placed)
    }

    /// The candidate's memory, unless a writer has changed its standing in the meantime.
    fn load(&self, candidate: &Candidate) -> Result<Option<Memory>> {
        let shared = self.shared().filter(|_| candidate.shared);
        let space = shared.as_ref().unwrap_or(self);
        space.read(|tx| {
            let record = tx.memory(candidate.outline.seq)?.filter(|record| {
                record.memory.status == Status::Active
                    && record.memory.kind == candidate.outline.kind
            });
            record.map(|record| space.present(tx, record)).transpose()
        })
    }
}
