//! The answer to a tool's call: the memories that name its command, its files or its error.
//!
//! This runs many times a turn, so no model is loaded. The index finds the memories that have the
//! call's words, and their texts decide.

use std::{
    cmp::Reverse,
    collections::{BTreeSet, HashMap},
};

use super::{
    Event, Injection,
    giving::{Given, give},
};
use crate::{
    domain::{Memory, Result, Status},
    features::{Context, anchors, present::present, recall::Hit, team::Spaces},
    language::{
        naming::{self, Closeness, Command, Script},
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

/// A memory that names some of a call.
struct Named {
    /// How closely it names each of the call's parts.
    closeness: Vec<Option<Closeness>>,
    /// The memory that marks it as outdated.
    likelier: Option<Memory>,
    memory: Memory,
}

pub(super) fn answer(cx: &Context, event: &Event) -> Result<Injection> {
    let script = event.command.as_deref().map(Script::parse).unwrap_or_default();
    let most = cx.caller.settings.hooks.memories.min(MOST_GIVEN);
    if script.only_looks() || most == 0 {
        return Ok(Injection::default());
    }

    let paths = event.paths.iter().chain(&script.changed).take(MOST_PATHS);
    let call = Call {
        paths: paths.map(|path| path.replace('\\', "/")).collect(),
        commands: script.commands,
        error: event.error.as_deref().map(naming::error_lines).unwrap_or_default(),
    };

    let (terms, mut named) = (call.terms(), Vec::new());
    let spaces = Spaces::of(cx);
    for space in spaces.iter() {
        let candidates = candidates(space, &terms)?;
        space.read(|tx| {
            for seq in candidates {
                let Some(record) =
                    tx.memory(seq)?.filter(|one| one.memory.status == Status::Active)
                else {
                    continue;
                };
                let closeness = call.named_in(&record.memory);
                if closeness.iter().any(Option::is_some) {
                    let memory = present(tx, &space.caller, record)?;
                    let likelier =
                        memory.outdated_by().map(|id| tx.memory_by_id(id)).transpose()?.flatten();
                    let likelier =
                        likelier.map(|record| present(tx, &space.caller, record)).transpose()?;
                    named.push(Named { closeness, likelier, memory });
                }
            }
            Ok(())
        })?;
    }
    named.retain(|one| !spaces.repeats(&one.memory).unwrap_or(false));
    named.iter_mut().try_for_each(|one| spaces.mark(&mut one.memory))?;
    let (given, mut hits) = (Given::read(cx, event)?, Vec::<Hit>::new());
    let fresh = closest(named).into_iter().filter(|one| !given.has(&one.memory));
    for Named { likelier, memory, .. } in fresh.take(most) {
        for memory in likelier.into_iter().chain([memory]) {
            if !given.has(&memory) && hits.iter().all(|hit| hit.memory.id != memory.id) {
                hits.push(Hit::new(memory, 1.0));
            }
        }
    }
    anchors::check(cx, hits.iter_mut().map(|hit| &mut hit.memory));
    give(cx, event, hits, None)
}

/// For each part of the call, the memories that name it most closely; the closest of all first.
fn closest(mut named: Vec<Named>) -> Vec<Named> {
    let overall = |one: &Named| one.closeness.iter().copied().max().flatten();
    named.sort_by_key(|one| Reverse(overall(one)));
    if named.first().and_then(overall) == Some(Closeness::Broad) {
        return if named.len() > MOST_BROAD { Vec::new() } else { named };
    }
    let parts = named.first().map_or(0, |one| one.closeness.len());
    let best_of = |part: usize| named.iter().map(|one| one.closeness[part]).max().flatten();
    let bars: Vec<_> = (0..parts).map(|part| best_of(part).max(Some(Closeness::Exact))).collect();
    named.retain(|one| one.closeness.iter().zip(&bars).any(|(own, bar)| own == bar));
    named
}

impl Call<'_> {
    fn terms(&self) -> Vec<Term> {
        let commands =
            self.commands.iter().flat_map(|one| [&one.program].into_iter().chain(&one.arguments));
        let texts =
            commands.chain(&self.paths).map(String::as_str).chain(self.error.iter().copied());
        let words = texts.flat_map(tokeniser::words).filter(|word| word.form != Form::Function);
        Vec::from_iter(words.map(|word| word.term).collect::<BTreeSet<_>>())
    }

    /// How closely `memory` names each command, each path and the error.
    fn named_in(&self, memory: &Memory) -> Vec<Option<Closeness>> {
        let Memory { text, applies, title, why, .. } = memory;
        let texts = || [text].into_iter().chain(applies).chain(title);
        let command = |one: &Command| texts().filter_map(|text| one.named_in(text)).max();
        let path = |path: &String| {
            // A folder under `applies` was put there for this.
            let applies = applies.as_ref().and_then(|applies| naming::names_path(applies, path));
            let named = texts().filter_map(|text| naming::names_path(text, path));
            named.chain(applies.map(|_| Closeness::Exact)).max()
        };
        let quoting = texts().chain(why).filter(|_| !self.error.is_empty());
        let error = quoting.filter_map(|text| naming::names_error(text, &self.error)).max();
        self.commands
            .iter()
            .map(command)
            .chain(self.paths.iter().map(path))
            .chain([error])
            .collect()
    }
}

/// The claims in scope that have the rarest of `terms`, the best first.
fn candidates(space: &Context, terms: &[Term]) -> Result<Vec<Seq>> {
    let query = Query { strict: true, ..Query::default() };
    let search = Search::new(vec![space.index()], &space.caller, &query);
    let claims = search.claims_with(terms)?;
    let mut counts = HashMap::<Term, f32>::new();
    claims.values().flatten().for_each(|term| *counts.entry(*term).or_default() += 1.0);
    let rarity = |own: &[Term]| own.iter().map(|term| counts[term].sqrt().recip()).sum::<f32>();
    Ok(best(claims.iter().map(|(seq, own)| (rarity(own), *seq)).collect(), CANDIDATES))
}
