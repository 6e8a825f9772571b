//! Replays a regression conversation: a script of writes, clock moves and expected recalls.
//!
//! A step is a line `verb: text`. The indented lines under it give its options and what is expected.

use std::collections::BTreeSet;

use serde::Serialize;
use serde_json::{Map, Value};

use super::{Scratch, at_line};
use crate::{
    api::{EngineBuilder, Space},
    domain::{Clock, Draft, Error, Outcome, Result, Role},
    features::{read::Filter, recall::Hit},
    language::text,
    search::ranking::Query,
};

const DRAFT_OPTIONS: &[&str] = &[
    "kind", "key", "source", "title", "why", "applies", "tags", "pinned", "at", "expires",
    "speaker", "thread", "replaces",
];
const QUERY_OPTIONS: &[&str] =
    &["limit", "kind", "tags", "since", "until", "archived", "strict", "deep"];
const RECALL_CHECKS: &[&str] = &["first", "finds", "omits", "silent"];

/// The result of a regression conversation.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Replay {
    /// How many expectations were met.
    pub passed: usize,
    /// Those that were not.
    pub failed: Vec<Failure>,
    /// What may be the cause, such as a missing model.
    pub warnings: BTreeSet<String>,
}

/// An expectation that was not met.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Failure {
    /// Where it is in the script.
    pub line: usize,
    /// The expectation, as written.
    pub expected: String,
    /// What happened instead.
    pub got: String,
}

/// One line: `name: value`, or a bare name.
struct Line {
    number: usize,
    name: String,
    value: String,
}

struct Step {
    head: Line,
    details: Vec<Line>,
}

pub(super) fn replay(
    engine: &EngineBuilder,
    lines: impl Iterator<Item = Result<(usize, String)>>,
) -> Result<Replay> {
    let steps = parse(lines)?;
    let scratch = Scratch::new(engine.clone())?;
    let mut player = Player { space: scratch.space.clone(), replay: Replay::default() };
    for step in &steps {
        player.play(step).map_err(|error| at_line(step.head.number, error))?;
    }
    if player.replay.passed + player.replay.failed.len() == 0 {
        return Err(Error::invalid(
            "it expects nothing; under a `recall:`, add a line such as `finds: …`",
        ));
    }
    Ok(player.replay)
}

fn parse(lines: impl Iterator<Item = Result<(usize, String)>>) -> Result<Vec<Step>> {
    let mut steps: Vec<Step> = Vec::new();
    for line in lines {
        let (number, written) = line?;
        if written.trim_start().starts_with('#') {
            continue;
        }
        let (name, value) = written.split_once(':').unwrap_or((&written, ""));
        let line =
            Line { number, name: name.trim().to_lowercase(), value: value.trim().to_owned() };
        match steps.last_mut().filter(|_| written.starts_with(char::is_whitespace)) {
            Some(step) => step.details.push(line),
            None => steps.push(Step { head: line, details: Vec::new() }),
        }
    }
    Ok(steps)
}

impl Step {
    /// The step's options as JSON. A detail that is neither an option nor a check is a mistake.
    fn options(&self, options: &[&str], checks: &[&str]) -> Result<Value> {
        let mut fields = Map::new();
        for Line { name, value, .. } in
            self.details.iter().filter(|line| !checks.contains(&line.name.as_str()))
        {
            let value = match name.as_str() {
                _ if !options.contains(&name.as_str()) => {
                    let known = [options, checks].concat().join(", ");
                    let known = if known.is_empty() { "nothing" } else { &known };
                    return Err(Error::invalid(format!(
                        "an indented line is not understood; this step takes {known}"
                    )));
                }
                "tags" => value.split(',').map(str::trim).collect(),
                "limit" => value.parse::<u64>().map_or_else(|_| value.as_str().into(), Value::from),
                "pinned" | "archived" | "strict" | "deep" => {
                    (!["no", "false"].contains(&value.to_lowercase().as_str())).into()
                }
                _ => value.as_str().into(),
            };
            fields.insert(name.clone(), value);
        }
        Ok(fields.into())
    }
}

struct Player {
    space: Space,
    replay: Replay,
}

impl Player {
    fn play(&mut self, step: &Step) -> Result<()> {
        let Line { name, value, .. } = &step.head;
        match name.as_str() {
            "user" => return self.remember(step, Role::Person),
            "agent" => return self.remember(step, Role::Agent),
            "recall" => return self.recall(step),
            "clock" => self.space = self.space.with_clock(Clock::fixed(value.parse()?)),
            "project" if value.is_empty() => self.space = self.space.global(),
            "project" => self.space = self.space.in_project(value)?,
            "forget" => drop(self.space.forget(&self.id_of(value)?, None)?),
            _ => {
                return Err(Error::invalid(
                    "not a step; begin with user:, agent:, recall:, forget:, clock: or project:, or give a \
                     labelled set as one JSON object a line",
                ));
            }
        }
        step.options(&[], &[]).map(drop)
    }

    fn remember(&mut self, step: &Step, role: Role) -> Result<()> {
        let mut fields = step.options(DRAFT_OPTIONS, &["outcome"])?;
        fields["text"] = step.head.value.as_str().into();
        let mut draft: Draft = text::from_value(fields)?;
        draft.replaces = draft.replaces.map(|words| self.id_of(&words)).transpose()?;
        let written = self.space.limited_to(role).remember(draft)?;
        self.replay.warnings.extend(written.warnings);
        for line in step.details.iter().filter(|line| line.name == "outcome") {
            self.check(
                line,
                line.value.parse::<Outcome>()? == written.outcome,
                written.outcome.to_string(),
            );
        }
        Ok(())
    }

    fn recall(&mut self, step: &Step) -> Result<()> {
        let options: Query = text::from_value(step.options(QUERY_OPTIONS, RECALL_CHECKS)?)?;
        let recalled = self
            .space
            .limited_to(Role::Agent)
            .recall(&Query { text: step.head.value.clone(), ..options })?;
        self.replay.warnings.extend(recalled.warnings);
        let hits = recalled.hits;
        let quoted: Vec<_> =
            hits.iter().map(|hit| format!("{:?}", text::shorten(&hit.memory.text, 80))).collect();
        for line in step.details.iter().filter(|line| RECALL_CHECKS.contains(&line.name.as_str())) {
            let has = |hit: &Hit| contains(&hit.memory.text, &line.value);
            let met = match (line.name.as_str(), line.value.is_empty()) {
                ("silent", true) => hits.is_empty(),
                ("first", false) => hits.first().is_some_and(has),
                ("finds", false) => hits.iter().any(has),
                ("omits", false) => !hits.iter().any(has),
                _ => {
                    return Err(Error::invalid(
                        "`first`, `finds` and `omits` take some words, and `silent` takes none",
                    ));
                }
            };
            self.check(
                line,
                met,
                if hits.is_empty() { "nothing".into() } else { quoted.join(", ") },
            );
        }
        Ok(())
    }

    fn check(&mut self, line: &Line, met: bool, got: String) {
        if met {
            self.replay.passed += 1;
        } else {
            let expected =
                format!("{}: {}", line.name, line.value).trim_end_matches([':', ' ']).to_owned();
            self.replay.failed.push(Failure { line: line.number, expected, got });
        }
    }

    /// A script cannot know ids, so it names a memory by some of its words.
    fn id_of(&self, words: &str) -> Result<String> {
        let mut memories = self.space.list(&Filter::default())?.memories;
        memories.retain(|memory| contains(&memory.text, words));
        match &memories[..] {
            [memory] => Ok(memory.id.to_string()),
            _ => Err(Error::invalid(format!(
                "{} memories have those words; give words that only one has",
                memories.len()
            ))),
        }
    }
}

fn contains(text: &str, words: &str) -> bool {
    text.to_lowercase().contains(&words.to_lowercase())
}
