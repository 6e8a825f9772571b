//! Recall: the memories that bear on a query, the best first, or none.

mod beside;
mod deep;
mod finding;
mod hits;
mod placing;
mod reply;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;

pub use self::reply::{Contribution, Earlier, Hit, Recalled};
use super::{
    Context, anchors, encode,
    team::{Layer, Spaces},
    usage,
};
use crate::{
    domain::{Error, Result, Status},
    language::wording,
    search::ranking::{Query, Ranked, Search, threshold},
};

pub(crate) const DEFAULT_LIMIT: usize = 5;

/// The default for a query that asks for everything on a subject.
const BROAD_LIMIT: usize = 20;

/// Without a threshold, callers page far. A longer shortlist can change the order, so up to here every
/// page has the same one.
const RANKED_ALIKE: usize = 220;

/// Whoever wants more than this wants `list` or `export`.
const MOST_HITS: usize = 1000;

pub(crate) fn recall(cx: &Context, query: &Query) -> Result<Recalled> {
    if query.limit == Some(0) {
        return Err(Error::invalid("the limit must be at least 1"));
    }
    if query.offset >= MOST_HITS {
        return Err(Error::invalid(format!(
            "recall ends after {MOST_HITS} hits; use `list` or `export`"
        )));
    }

    let spaces = Spaces::of(cx);
    // A hook is strict, and does not wait for the judge.
    let prepare = |team: &Layer| if query.strict { team.encode() } else { team.compare(cx) };
    if let Some(Err(error)) = spaces.team.as_ref().map(prepare) {
        tracing::warn!(%error, "the team's memory was not compared with the person's own");
    }
    let search = Search::new(spaces.iter().map(Context::index).collect(), &cx.caller, query);
    let text = search.text;
    let is_broad = !query.strict && wording::asks_for_all(text);
    let page = query.limit.unwrap_or(if is_broad { BROAD_LIMIT } else { DEFAULT_LIMIT });
    let limit = page.saturating_add(query.offset).min(MOST_HITS);
    // Some more are ranked than are given, so as to tell whether there are any.
    let least = if query.nearest { RANKED_ALIKE } else { 0 };
    let mut found = search.find(text, (limit + BROAD_LIMIT).max(least))?;
    if found.has_unencoded {
        encode::resume(cx);
    }
    let chosen = query.deep.then(|| deep::choose(&spaces, &search, text, &found.ranked, limit));
    search.keep_related(&mut found.ranked, found.topic);
    finding::widen(&search, &mut found, limit)?;
    if is_broad {
        finding::follow_name(&spaces, &search, &mut found, limit)?;
    }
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

    let is_given = |entry: &Ranked| {
        hits.iter().any(|placed| (placed.space, placed.seq) == (entry.space, entry.seq))
    };
    let rest = found.ranked.iter().skip(limit).filter(|entry| !is_given(entry));
    let more_matches = rest.filter(|entry| threshold::is_clear(entry)).count();

    let mut hits: Vec<_> =
        hits.into_iter().map(|placed| (Some((placed.space, placed.seq)), placed.hit)).collect();
    for decision in beside::decisions(cx, &search, &found.open_items)? {
        let place =
            hits.iter().position(|(_, hit)| hit.score < decision.score).unwrap_or(hits.len());
        hits.insert(place, (None, decision));
    }
    let (rows, mut hits): (Vec<_>, Vec<_>) =
        hits.into_iter().take(limit).skip(query.offset).unzip();
    anchors::check(cx, hits.iter_mut().map(|hit| &mut hit.memory));
    if !query.peek {
        let stored = rows.iter().zip(&hits).filter_map(|(row, hit)| Some(((*row)?, &hit.memory)));
        usage::count_recalled(cx, stored.clone().map(|(_, memory)| memory));
        let current = stored
            .filter(|(_, memory)| memory.status == Status::Active && memory.valid_until.is_none());
        let used: BTreeSet<_> = current.map(|(row, _)| row).collect();
        for (number, space) in spaces.iter().enumerate() {
            usage::record(space, used.iter().filter(|(of, _)| *of == number).map(|(_, seq)| *seq));
        }
    }
    let waiting_matches = beside::waiting_matches(cx, &search, &found.open_items);
    Ok(Recalled { hits, more_matches, archived_matches, waiting_matches, warnings: found.warnings })
}
