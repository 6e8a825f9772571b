//! What an agent is given without asking.
//!
//! Use has a say in which memories are chosen, but none in their order, and the clock only hides
//! what has expired. So the text stays the same, byte for byte, while memory does and all of it
//! fits, and prompt caches hold.

mod candidates;
mod filler;

use serde::{Deserialize, Serialize};

use self::{
    candidates::{Candidate, Candidates, candidates},
    filler::Filler,
};
use super::{
    Context, last_time,
    recall::{self, Recalled},
    task,
    team::Spaces,
    usage,
};
use crate::{
    domain::{Error, Id, Moment, Result},
    language::text,
    policy::budget::{self, CUES, Layout, Section},
    search::ranking::Query,
    store::Seq,
};

/// Open tasks beyond this many would crowd out the index.
const MOST_TASKS: usize = 5;

/// The titles of what a person wrote leave this share of the budget, one part in so many, for the
/// profile, the tasks and the titles that agents wrote.
const AGENTS_SHARE: usize = 4;

/// A briefing of the rules alone counts this many of a sort among those that it omits.
const RULES_COUNTED: usize = 1000;

/// The warning when agents' entries have used their share, and a person's titles were left out.
pub(super) const CROWDED: &str = "some titles of your own memories were left out of the briefing to \
    make room for what agents saved; pin what matters, or raise `briefing.budget`";

const UNTRUSTED: &str = "some of the team's memory in this repository is left out until the user has \
    seen and accepted it, with `wellkept trust`";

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
    /// Brief with what was true at this time, and without tasks.
    pub as_of: Option<Moment>,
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

impl Briefing {
    /// An earlier briefing's `text`, which stands in for one that has failed with `error`.
    #[doc(hidden)]
    pub fn kept(text: String, error: &Error) -> Self {
        let warnings = vec![format!("this briefing is a cached copy: {error}")];
        Self { tokens: text::tokens(&text), text, omitted: 0, delivered: Vec::new(), warnings }
    }
}

pub(crate) fn briefing(cx: &Context, request: &BriefingRequest) -> Result<Briefing> {
    compose(cx, request).inspect(|briefing| usage::count_injected(cx, briefing.tokens))
}

/// As [`briefing`], for when it may never reach an agent: its tokens are not counted.
pub(super) fn compose(cx: &Context, request: &BriefingRequest) -> Result<Briefing> {
    let (spaces, settings) = (Spaces::of(cx), &cx.caller.settings.briefing);
    let as_of = request.as_of.map(|time| time.end(cx.caller.now().time_zone()).timestamp());
    let budget = request.budget.unwrap_or(settings.budget);
    let Candidates { ranked: candidates, unread } =
        candidates(&spaces, as_of, budget::most_entries(budget))?;
    let (in_full, listed) =
        candidates.split_at(candidates.partition_point(|one| one.section() != Section::Index));
    let (persons, agents) = listed.split_at(listed.partition_point(Candidate::is_persons));
    let tasks = match as_of {
        Some(_) => Vec::new(),
        None => cx.read(|tx| task::briefing_entries(tx, &cx.caller))?,
    };
    let ask = |prompt| {
        recall::recall(cx, &Query { strict: true, as_of: request.as_of, ..Query::new(prompt) })
    };
    let Recalled { hits, mut warnings, .. } =
        request.prompt.as_ref().map(ask).transpose()?.unwrap_or_default();

    let entries = candidates.len() + unread + tasks.len();
    let mut filler = Filler::new(&spaces, as_of, Layout::new(budget, entries));
    filler.fill_with_persons(in_full.iter().filter(|one| one.is_persons()))?;
    // A memory that the prompt calls for is given in full, and then needs no title.
    let called_for: Vec<_> = hits.iter().map(|hit| hit.memory.id).collect();
    filler.fill(persons.iter(), budget / AGENTS_SHARE + budget::cost(CUES), &called_for)?;

    filler.fill(in_full.iter().filter(|one| !one.is_persons()), 0, &[])?;
    let tasks = tasks.into_iter().take(MOST_TASKS);
    let tasks =
        tasks.filter(|task| filler.layout.offer(Section::Tasks, None, task.clone())).count();
    if as_of.is_none() {
        let latest = cx.read(|tx| last_time::latest(tx, &cx.caller))?;
        latest.first().inspect(|episode| filler.offer_last_time(&episode.memory));
    }
    hits.iter().for_each(|hit| filler.offer_hit(hit));
    if !listed.is_empty() || cx.read(|tx| tx.has_searchable_only(cx.caller.project()))? {
        filler.layout.offer(Section::Cues, None, CUES.to_owned());
    }
    filler.fill(persons.iter(), 0, &[])?;
    if (tasks > 0 || filler.has_agents_entries())
        && filler.titles(true) + called_for.len() < persons.len().min(settings.titles)
    {
        warnings.push(CROWDED.into());
    }
    filler.fill(agents.iter(), 0, &[])?;
    if spaces
        .team
        .as_ref()
        .map(|team| team.waiting())
        .transpose()?
        .is_some_and(|all| !all.is_empty())
    {
        warnings.push(UNTRUSTED.into());
    }

    let (omitted, delivered) = (entries.saturating_sub(tasks + filler.shown()), filler.delivered());
    let text = filler.layout.finish(omitted);
    Ok(Briefing { tokens: text::tokens(&text), text, omitted, delivered, warnings })
}

/// The rules alone, for an agent that has one job to do.
pub(super) fn rules(cx: &Context, budget: usize) -> Result<Briefing> {
    let spaces = Spaces::of(cx);
    let mut rules =
        candidates(&spaces, None, RULES_COUNTED.max(budget::most_entries(budget)))?.ranked;
    rules.retain(|one| one.section() == Section::Rules);
    let mut filler = Filler::new(&spaces, None, Layout::new(budget, rules.len()));
    filler.fill_with_persons(rules.iter())?;
    let (omitted, delivered) = (rules.len().saturating_sub(filler.shown()), filler.delivered());
    let text = filler.layout.finish(omitted);
    let tokens = text::tokens(&text);
    usage::count_injected(cx, tokens);
    Ok(Briefing { text, tokens, omitted, delivered, warnings: Vec::new() })
}

/// The memories of this space whose titles the briefing would list, given the room.
pub(super) fn listed(cx: &Context) -> Result<Vec<Seq>> {
    let titles = cx.caller.settings.briefing.titles;
    let candidates = candidates(&Spaces::of(cx), None, titles)?.ranked;
    let index = candidates.into_iter().filter(|one| one.section() == Section::Index);
    let listed = index.take(titles).filter(|one| one.space == 0);
    Ok(listed.map(|one| one.outline.seq).collect())
}
