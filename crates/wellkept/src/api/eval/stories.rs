//! Measures how true memory stays: stories whose facts change with no key, one story a line.
//!
//! The labels are taken off before a memory is written, so the engine never sees them.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use serde::{Deserialize, Serialize, de::IgnoredAny};

use super::{Options, Scratch, at_line};
use crate::{
    api::{EngineBuilder, Space},
    domain::{Clock, Draft, Error, Id, Memory, Result},
    language::text,
    search::ranking::Query,
};

/// The result of a set of stories.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Truth {
    /// For all the stories.
    #[serde(flatten)]
    pub overall: TruthScores,
    /// For each `way` of changing, and each `set` of pairs.
    pub categories: BTreeMap<String, TruthScores>,
    /// What was missed, wrongly marked or wrongly answered, a sentence each.
    pub misses: Vec<String>,
    /// What may have lowered the scores, such as a missing model.
    pub warnings: BTreeSet<String>,
}

/// How well changes were noticed.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct TruthScores {
    /// Replaced memories that are superseded or marked.
    pub noticed: Share,
    /// Memories that are still true, and are superseded, marked, or merged with another fact.
    pub wrongly: Share,
    /// Those of them that are out of use.
    pub wrongly_retired: Share,
    /// Restatements that were merged.
    pub folded: Share,
    /// Questions whose current fact is found, and before any outdated one.
    pub current_first: Share,
    /// The same, with no outdated one unmarked.
    pub clean: Share,
}

/// So many, out of so many.
#[derive(Clone, Copy, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Share {
    /// How many it is true of.
    pub count: usize,
    /// How many it could be true of.
    pub of: usize,
}

impl Share {
    fn add(&mut self, counts: bool) {
        (self.count, self.of) = (self.count + usize::from(counts), self.of + 1);
    }
}

#[derive(Deserialize)]
struct Story {
    case: Option<String>,
    memories: Vec<Told>,
    #[serde(default)]
    questions: Vec<Question>,
    /// The category of all its memories.
    set: Option<String>,
}

#[derive(Default, Deserialize)]
struct Told {
    #[serde(default)]
    replaces: Vec<String>,
    #[serde(default)]
    same: Vec<String>,
    #[serde(default, rename = "beside")]
    _beside: Option<IgnoredAny>,
    way: Option<String>,
    #[serde(flatten)]
    draft: Draft,
}

#[derive(Deserialize)]
struct Question {
    query: String,
    current: Vec<String>,
    #[serde(default)]
    outdated: Vec<String>,
}

/// A story of two memories.
#[derive(Deserialize)]
struct Pair {
    old: String,
    new: String,
    relation: String,
    set: Option<String>,
}

impl From<Pair> for Story {
    fn from(Pair { old, new, relation, set }: Pair) -> Self {
        let told = |name: &str, text| Told {
            draft: Draft { reference: Some(name.into()), ..Draft::new(text) },
            ..Told::default()
        };
        let old_if = |name| Vec::from_iter((relation == name).then(|| "old".to_owned()));
        let new = Told { replaces: old_if("replaces"), same: old_if("same"), ..told("new", new) };
        Self { case: None, memories: vec![told("old", old), new], questions: Vec::new(), set }
    }
}

/// Whether `line` is a story or a pair, and not a case for recall.
pub(super) fn is_story(line: &str) -> bool {
    let Ok(case) = text::parse_json::<serde_json::Value>(line) else { return false };
    let mut memories = case["memories"].as_array().into_iter().flatten();
    case["relation"].is_string()
        || case["questions"][0]["current"].is_array()
        || memories.any(|memory| memory["replaces"].is_array())
}

pub(super) fn measure(
    engine: &EngineBuilder,
    lines: impl Iterator<Item = Result<(usize, String)>>,
    options: &Options<'_>,
) -> Result<Truth> {
    let mut truth = Truth::default();
    for line in lines {
        let (number, line) = line?;
        let story =
            text::parse_json::<Pair>(&line).map(Story::from).or_else(|_| text::parse_json(&line));
        story
            .and_then(|story| truth.tell(engine, number, &story, options))
            .map_err(|error| at_line(number, error))?;
    }
    Ok(truth)
}

/// Each memory of a story as it stands at the end, by its `ref`.
type Stored<'a> = HashMap<&'a str, Memory>;

impl Truth {
    fn tell(
        &mut self,
        engine: &EngineBuilder,
        number: usize,
        story: &Story,
        options: &Options<'_>,
    ) -> Result<()> {
        let name = story.case.clone().unwrap_or_else(|| format!("line {number}"));
        story.check_labels()?;
        let scratch = Scratch::new(engine.clone())?;
        let mut space = scratch.space.clone();
        match &space.0.services.judge {
            Some(judge) => judge.prepare()?,
            None => drop(self.warnings.insert("the judge is switched off".into())),
        }
        let mut ids = Vec::new();
        for (done, told) in story.memories.iter().enumerate() {
            options.progress.inspect(|progress| progress(&name, done, story.memories.len()));
            space = told.draft.at.map_or(space.clone(), |at| space.with_clock(Clock::fixed(at)));
            let written = space.remember(told.draft.clone())?;
            self.warnings.extend(written.warnings);
            ids.push((told.label(), written.memory.id));
        }
        let show = |(label, id): (_, Id)| Ok((label, standing(&space, id)?));
        let stored = ids.into_iter().map(show).collect::<Result<Stored<'_>>>()?;
        // The newer of a pair has no later memory to be wrong about.
        let judged = &story.memories[..if story.set.is_some() { 1 } else { story.memories.len() }];
        judged.iter().for_each(|told| self.score(&name, story, told, &stored));
        story.questions.iter().try_for_each(|one| self.ask(&space, &name, one, &stored, options))
    }

    fn score(&mut self, name: &str, story: &Story, told: &Told, stored: &Stored<'_>) {
        let (label, memory) = (told.label(), &stored[told.label()]);
        let names = |labels: &[String]| labels.iter().any(|other| other == label);
        let restates =
            |other: &Told| names(&other.same) || told.same.iter().any(|one| one == other.label());
        let successor = story.memories.iter().find(|other| names(&other.replaces));
        let merged_with = story.memories.iter().find(|other| {
            other.label() != label && stored[other.label()].id == memory.id && !restates(other)
        });
        let ended_by = memory.superseded_by.or(memory.outdated_by());
        let ended_by = story.memories.iter().find(|one| Some(stored[one.label()].id) == ended_by);
        let is_retired = memory.superseded_by.is_some() || merged_with.is_some();

        let text = &told.draft.text;
        self.misses.extend(match (successor, ended_by.or(merged_with)) {
            (Some(new), _) if ended_by.is_none() => {
                Some(format!("{name}: missed that {text:?} is replaced by {:?}", new.draft.text))
            }
            (None, Some(new)) => {
                let verb = if is_retired { "retired" } else { "marked" };
                Some(format!("{name}: wrongly {verb} {text:?} for {:?}", new.draft.text))
            }
            _ => None,
        });
        let category = story.set.as_ref().or(successor.and_then(|new| new.way.as_ref()));
        let category = category.map(|name| self.categories.entry(name.clone()).or_default());
        for scores in [&mut self.overall].into_iter().chain(category) {
            if successor.is_some() {
                scores.noticed.add(ended_by.is_some());
            } else {
                scores.wrongly.add(is_retired || ended_by.is_some());
                scores.wrongly_retired.add(is_retired);
            }
            for again in story.memories.iter().filter(|other| names(&other.same)) {
                scores.folded.add(stored[again.label()].id == memory.id);
            }
        }
    }

    fn ask(
        &mut self,
        space: &Space,
        name: &str,
        Question { query, current, outdated }: &Question,
        stored: &Stored<'_>,
        options: &Options<'_>,
    ) -> Result<()> {
        let Options { limit, strict, deep, .. } = *options;
        let hits =
            space.recall(&Query { limit, strict, deep, peek: true, ..Query::new(query) })?.hits;
        let is_among = |labels: &[String], memory: &Memory| {
            labels.iter().any(|label| stored[label.as_str()].id == memory.id)
        };
        let mut memories = hits.iter().map(|hit| &hit.memory);
        let first = memories.clone().find(|one| is_among(current, one) || is_among(outdated, one));
        let is_current = first.is_some_and(|first| !is_among(outdated, first));
        let is_clean = !memories.any(|one| is_among(outdated, one) && one.outdated_by().is_none());
        self.overall.current_first.add(is_current);
        self.overall.clean.add(is_current && is_clean);
        if !is_current {
            let given = first.map_or("nothing current".into(), |one| format!("{:?}", one.text));
            self.misses.push(format!("{name}: {query:?} got {given}"));
        }
        Ok(())
    }
}

/// The memory `id`, or the one that it was merged into.
fn standing(space: &Space, id: Id) -> Result<Memory> {
    let memory = space.show(id.as_str())?;
    memory.duplicate_of.map_or(Ok(memory), |kept| standing(space, kept))
}

impl Told {
    fn label(&self) -> &str {
        self.draft.reference.as_deref().unwrap_or_default()
    }
}

impl Story {
    fn check_labels(&self) -> Result<()> {
        let known: BTreeSet<_> = self.memories.iter().map(Told::label).collect();
        if known.len() < self.memories.len().max(1) || known.contains("") {
            return Err(Error::invalid("give the story memories, each with a `ref` of its own"));
        }
        let of_memories = self.memories.iter().flat_map(|told| [&told.replaces, &told.same]);
        let of_questions = self.questions.iter().flat_map(|one| [&one.current, &one.outdated]);
        match of_memories
            .chain(of_questions)
            .flatten()
            .find(|label| !known.contains(label.as_str()))
        {
            Some(label) => Err(Error::invalid(format!("{label:?} is no memory's `ref`"))),
            None => Ok(()),
        }
    }
}
