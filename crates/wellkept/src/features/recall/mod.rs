//! Recall: the memories that bear on a query, the best first, or none.

mod beside;
mod deep;
mod hits;
mod placing;
mod reply;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;

pub use self::reply::{Contribution, Earlier, Hit, Recalled};
use super::{Context, anchors, usage};
use crate::{
    domain::{Error, Result, Status},
    search::ranking::{Query, Search, threshold},
};

pub(crate) const DEFAULT_LIMIT: usize = 5;

/// Whoever wants more than this wants `list` or `export`.
const MOST_HITS: usize = 1000;

pub(crate) fn recall(cx: &Context, query: &Query) -> Result<Recalled> {
    let limit = query.limit.unwrap_or(DEFAULT_LIMIT).min(MOST_HITS);
    if limit == 0 {
        return Err(Error::invalid("the limit must be at least 1"));
    }

    let spaces = cx.with_shared();
    let search = Search::new(spaces.iter().map(Context::index).collect(), &cx.caller, query);
    let text = search.text;
    let mut found = search.find(text, limit)?;
    let chosen = query.deep.then(|| deep::choose(&spaces, &search, text, &found.ranked, limit));
    threshold::apply(&mut found.ranked, found.topic, query.strict);
    let ranked = match chosen {
        Some(Ok(hits)) => hits,
        Some(Err(error)) => {
            found.warnings.push(format!("this is an ordinary recall, not a deep one: {error}"));
            placing::place(&spaces, &search, &found.ranked, limit)?
        }
        None => placing::place(&spaces, &search, &found.ranked, limit)?,
    };

    let mut hits = beside::last_time(cx, &search)?;
    let resumed: Vec<_> = hits.iter().map(|placed| placed.hit.memory.id).collect();
    hits.extend(ranked.into_iter().filter(|placed| !resumed.contains(&placed.hit.memory.id)));
    hits.truncate(limit);

    threshold::apply(&mut found.archived, found.topic, query.strict);
    let to_beat = found.ranked.get(limit - 1).map_or(f32::MIN, |last| last.points);
    let archived_matches =
        found.archived.iter().filter(|entry| entry.points > to_beat).take(limit).count();

    let used: BTreeSet<_> = (hits.iter())
        .filter(|placed| {
            placed.hit.memory.status == Status::Active && placed.hit.memory.valid_until.is_none()
        })
        .map(|placed| (placed.space, placed.seq))
        .collect();
    let mut hits: Vec<_> = hits.into_iter().map(|placed| placed.hit).collect();
    anchors::check(cx, hits.iter_mut().map(|hit| &mut hit.memory));
    if !query.peek {
        usage::count_recalled(cx, hits.iter().map(|hit| &hit.memory));
        for (number, space) in spaces.iter().enumerate() {
            usage::record(space, used.iter().filter(|(of, _)| *of == number).map(|(_, seq)| *seq));
        }
    }
    for decision in beside::decisions(cx, &search)? {
        let place = hits.iter().position(|hit| hit.score < decision.score).unwrap_or(hits.len());
        hits.insert(place, decision);
        hits.truncate(limit);
    }
    let waiting_matches = beside::waiting_matches(cx, &search)?;
    Ok(Recalled { hits, archived_matches, waiting_matches, warnings: found.warnings })
}
