//! Recall: the memories that bear on a query, the best first, or none.
//!
//! A search makes two passes. `scan` measures every card in scope by its words and its vector, and
//! `close` reads token vectors for a `shortlist`. `rank` then adds up weighted `signals`, and `bar`
//! drops what is unrelated. `docs/recall.md` has the reasons and the figures.

mod ask;
mod bar;
mod close;
mod context;
mod deep;
mod hits;
mod query;
mod rank;
mod scan;
mod scope;
mod search;
mod shortlist;
mod signals;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;

pub(crate) use self::search::{Baseline, Search};
pub use self::{
    query::{Contribution, Hit, Query, Recalled},
    signals::Signal,
};
use crate::{
    api::Space,
    domain::{Error, Result, Status},
};

pub(crate) const DEFAULT_LIMIT: usize = 5;

/// Whoever wants more than this wants `list` or `export`.
const MOST_HITS: usize = 1000;

impl Space {
    /// Searches this space and the tenant's shared one, as the current project sees them.
    ///
    /// Nothing that is held or has expired is returned. The hits count as used, unless the query is
    /// a peek; recording that never waits for a writer. A model that is missing, changed or failing
    /// is not an error: words are still matched, and the result has a warning.
    ///
    /// # Errors
    ///
    /// `invalid` for a limit of 0, and whatever keeps the store from being read.
    pub fn recall(&self, query: &Query) -> Result<Recalled> {
        let limit = query.limit.unwrap_or(DEFAULT_LIMIT).min(MOST_HITS);
        if limit == 0 {
            return Err(Error::invalid("the limit must be at least 1"));
        }
        let text = &query.text[..query.text.floor_char_boundary(self.settings.limits.query_bytes)];
        let search = Search::new(self, query);
        let mut found = search.find(text, limit)?;
        let chosen = query.deep.then(|| search.deep(text, &found.ranked, limit));
        bar::apply(&mut found.ranked, found.topic, query.strict);
        let hits = match chosen {
            Some(Ok(hits)) => hits,
            Some(Err(error)) => {
                found.warnings.push(format!("this is an ordinary recall, not a deep one: {error}"));
                search.hits(&found.ranked, limit)?
            }
            None => search.hits(&found.ranked, limit)?,
        };

        bar::apply(&mut found.archived, found.topic, query.strict);
        let to_beat = found.ranked.get(limit - 1).map_or(f32::MIN, |last| last.points);
        let archived_matches =
            found.archived.iter().filter(|entry| entry.points > to_beat).take(limit).count();

        let used: BTreeSet<_> = (hits.iter())
            .filter(|placed| placed.hit.memory.status == Status::Active)
            .map(|placed| (placed.space, placed.seq))
            .collect();
        let mut hits: Vec<_> = hits.into_iter().map(|placed| placed.hit).collect();
        self.check_anchors(hits.iter_mut().map(|hit| &mut hit.memory));
        if !query.peek {
            self.count_recalled(hits.iter().map(|hit| &hit.memory));
            for (number, space) in search.spaces.iter().enumerate() {
                space.record_use(used.iter().filter(|(of, _)| *of == number).map(|(_, seq)| *seq));
            }
        }
        Ok(Recalled { hits, archived_matches, warnings: found.warnings })
    }
}
