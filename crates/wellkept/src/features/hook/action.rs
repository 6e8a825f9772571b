//! The answer to a tool's call: the memories that name its command, its files or its error.
//!
//! This runs many times a turn, so no model is loaded. The index finds the memories that have the
//! call's words, and their texts decide.

use std::collections::HashMap;

use super::{
    Event, Injection,
    giving::{Given, give},
};
use crate::{
    domain::{Memory, Result, Status},
    features::{Context, anchors, present::present, recall::Hit},
    language::{
        naming::{self, Closeness, Command},
        tokeniser::{self, Form, Term},
    },
    search::ranking::{Query, Search, best},
    store::Seq,
};

/// This many memories are read from each space.
const CANDIDATES: usize = 60;

const MOST_GIVEN: usize = 2;
const MOST_PATHS: usize = 20;

/// Where more memories than this name a program or a folder, none of them is about it.
const MOST_BROAD: usize = 2;

struct Call<'a> {
    commands: Vec<Command>,
    paths: Vec<String>,
    error: Vec<&'a str>,
}

pub(super) fn answer(cx: &Context, event: &Event) -> Result<Injection> {
    let call = Call {
        commands: event.command.as_deref().map(naming::commands).unwrap_or_default(),
        paths: event.paths.iter().take(MOST_PATHS).map(|path| path.replace('\\', "/")).collect(),
        error: event.error.as_deref().map(naming::error_lines).unwrap_or_default(),
    };
    let only_looks = event.command.is_some() && call.commands.is_empty();
    let most = cx.caller.settings.hooks.memories.min(MOST_GIVEN);
    if only_looks || most == 0 {
        return Ok(Injection::default());
    }

    let (terms, mut named) = (call.terms(), Vec::new());
    for space in cx.with_shared() {
        let candidates = candidates(&space, &terms)?;
        space.read(|tx| {
            for seq in candidates {
                let Some(record) =
                    tx.memory(seq)?.filter(|one| one.memory.status == Status::Active)
                else {
                    continue;
                };
                if let Some(closeness) = call.named_in(&record.memory) {
                    let memory = present(tx, &space.caller, record)?;
                    let likelier =
                        memory.outdated_by().map(|id| tx.memory_by_id(id)).transpose()?.flatten();
                    let likelier =
                        likelier.map(|record| present(tx, &space.caller, record)).transpose()?;
                    named.push((closeness, likelier, memory));
                }
            }
            Ok(())
        })?;
    }
    let closest = named.iter().map(|(closeness, ..)| *closeness).max();
    named.retain(|(closeness, ..)| Some(*closeness) == closest);
    if closest == Some(Closeness::Broad) && named.len() > MOST_BROAD {
        return Ok(Injection::default());
    }

    let (given, mut hits) = (Given::read(cx, event)?, Vec::<Hit>::new());
    for (_, likelier, memory) in named.into_iter().take(most) {
        for memory in likelier.into_iter().chain([memory]) {
            if !given.has(&memory) && hits.iter().all(|hit| hit.memory.id != memory.id) {
                hits.push(Hit::new(memory, 1.0));
            }
        }
    }
    anchors::check(cx, hits.iter_mut().map(|hit| &mut hit.memory));
    give(cx, event, hits, None)
}

impl Call<'_> {
    fn terms(&self) -> Vec<Term> {
        let commands =
            self.commands.iter().flat_map(|one| [&one.program].into_iter().chain(&one.arguments));
        let texts =
            commands.chain(&self.paths).map(String::as_str).chain(self.error.iter().copied());
        let words = texts.flat_map(tokeniser::words).filter(|word| word.form != Form::Function);
        words.map(|word| word.term).collect()
    }

    fn named_in(&self, memory: &Memory) -> Option<Closeness> {
        let texts = [Some(&memory.text), memory.applies.as_ref(), memory.title.as_ref()];
        let mut found = Vec::new();
        for text in texts.into_iter().flatten() {
            found.extend(self.commands.iter().filter_map(|command| command.named_in(text)));
            found.extend(self.paths.iter().filter_map(|path| naming::names_path(text, path)));
        }
        // A folder under `applies` was put there for this.
        let applies = |path: &String| naming::names_path(memory.applies.as_ref()?, path);
        found.extend(self.paths.iter().filter_map(applies).map(|_| Closeness::Exact));
        for text in texts
            .into_iter()
            .chain([memory.why.as_ref()])
            .flatten()
            .filter(|_| !self.error.is_empty())
        {
            found.extend(naming::names_error(text, &self.error));
        }
        found.into_iter().max()
    }
}

/// The claims in scope that have the rarest of `terms`, the best first.
fn candidates(space: &Context, terms: &[Term]) -> Result<Vec<Seq>> {
    let query = Query { strict: true, ..Query::default() };
    let search = Search::new(vec![space.index()], &space.caller, &query);
    let mut counts: HashMap<Term, f32> = terms.iter().map(|term| (*term, 0.0)).collect();
    let mut matches = Vec::new();
    search.each_claim(|card| {
        let own = card.passages().flat_map(|passage| passage.terms);
        let mut own: Vec<Term> = own.filter(|term| terms.contains(term)).copied().collect();
        own.sort_unstable();
        own.dedup();
        own.iter().for_each(|term| *counts.entry(*term).or_default() += 1.0);
        matches.extend((!own.is_empty()).then_some((card.seq, own)));
    })?;
    let rarity = |own: &[Term]| own.iter().map(|term| counts[term].sqrt().recip()).sum::<f32>();
    let scored = matches.iter().enumerate().map(|(place, (_, own))| (rarity(own), place));
    Ok(best(scored.collect(), CANDIDATES).into_iter().map(|place| matches[place].0).collect())
}
