//! What recall gives beside the ranking: the last conversation, open tasks' decisions, and word that
//! something waits for the user.

use std::cell::LazyCell;

use super::{Hit, placing::Placed};
use crate::{
    domain::{Draft, Kind, Memory, Result, Source},
    features::{Context, last_time, present::present, task},
    language::wording,
    search::{index::OpenItems, ranking::Search},
    store::Record,
};

/// The share of a query's content words that a text needs, where it is matched by words alone.
const MATCHING_SHARE: f32 = 0.3;

/// For a query that only asks where things stood: the last conversation, or those of its period.
pub(super) fn last_time(cx: &Context, search: &Search<'_>) -> Result<Vec<Placed>> {
    if !wording::asks_to_resume(search.text) {
        return Ok(Vec::new());
    }
    cx.read(|tx| {
        let mut episodes = last_time::latest(tx, &cx.caller)?;
        episodes.retain(|episode| search.admits(&episode.memory));
        let in_period = |episode: &Record| {
            search
                .scope
                .period
                .is_some_and(|[first, last]| (first..=last).contains(&episode.memory.at))
        };
        match episodes.iter().any(in_period) {
            true => episodes.retain(in_period),
            false => episodes.truncate(1),
        }
        let place = |record: Record| {
            Ok(Placed {
                space: 0,
                seq: record.seq,
                hit: Hit::new(present(tx, &cx.caller, record)?, 1.0),
            })
        };
        episodes.into_iter().map(place).collect()
    })
}

/// The decisions of open tasks that have the query's words. Tasks are not indexed, so each is read.
pub(super) fn decisions(cx: &Context, search: &Search<'_>, open: &OpenItems) -> Result<Vec<Hit>> {
    if !open.has_tasks {
        return Ok(Vec::new());
    }
    let mut hits = Vec::new();
    for (task, note) in cx.read(|tx| task::decisions(tx, &cx.caller))? {
        let why = note.why.as_deref().unwrap_or_default();
        let share = wording::coverage(search.text, &format!("{} {why}", note.text));
        let with_task = wording::coverage(
            search.text,
            &format!("{} {why} {} {} decide", note.text, task.name, task.goal),
        );
        let draft = Draft {
            kind: Some(Kind::Episode),
            source: Some(Source::Inferred),
            why: note.why,
            at: Some(note.at.into()),
            ..Draft::new(format!("Decided in the open task {}: {}", task.name, note.text))
        };
        let memory = Memory {
            id: task.id,
            project: task.project,
            writer: note.writer,
            ..cx.caller.compose(draft)
        };
        let share = f32::midpoint(share, with_task);
        if share >= MATCHING_SHARE && search.admits(&memory) {
            hits.push(Hit::new(memory, f64::from((share * 100.0).round()) / 100.0));
        }
    }
    Ok(hits)
}

/// How many memories with the query's words wait for a person.
pub(super) fn waiting_matches(cx: &Context, search: &Search<'_>, open: &OpenItems) -> usize {
    let coverage = LazyCell::new(|| wording::coverage_of(search.text));
    let seen = open.held.iter().filter(|(project, _)| cx.caller.sees_project(project));
    seen.filter(|(_, terms)| coverage(terms) >= 2.0 * MATCHING_SHARE).count()
}
