//! Which memories a search may return.

use std::{cell::LazyCell, collections::HashSet};

use jiff::{Timestamp, ZonedDateTime};

use super::Query;
use crate::{
    domain::Kind,
    language::tokeniser,
    search::index::{self, Cards, Facts, Line, Name},
};

/// A query's filters and its caller's project, in the terms of a card.
pub(super) struct Scope {
    now: Timestamp,
    project: Option<Name>,
    kind: Option<Kind>,
    tags: Vec<Name>,
    since: Timestamp,
    until: Timestamp,
}

impl Scope {
    pub(super) fn new(query: &Query, project: Option<&str>, now: &ZonedDateTime) -> Self {
        let zone = now.time_zone();
        Self {
            now: now.timestamp(),
            project: project.map(tokeniser::hash),
            kind: query.kind,
            tags: query.tags.iter().map(|tag| index::tag_name(tag)).collect(),
            since: query.since.map_or(Timestamp::MIN, |since| since.start(zone).timestamp()),
            until: query.until.map_or(Timestamp::MAX, |until| until.end(zone).timestamp()),
        }
    }

    /// The lines of one space that pass, in the archive or out of it as `wanted` says. A key that
    /// has a value in the project hides the same key without a project, whether or not that value
    /// passes the filters.
    pub(super) fn select<'a>(
        &self,
        cards: &'a Cards,
        wanted: impl Fn(bool) -> bool,
    ) -> impl Iterator<Item = Line<'a>> {
        let shadowed = LazyCell::new(|| -> HashSet<Name> {
            let rows = cards.lines().map(|line| line.row);
            rows.filter(|row| !row.is_plain && !row.archived && row.project.is_some())
                .filter_map(|row| row.card.facts.slot.filter(|_| self.sees(&row.card.facts)))
                .collect()
        });
        let has_filters = self.kind.is_some()
            || !self.tags.is_empty()
            || (self.since, self.until) != (Timestamp::MIN, Timestamp::MAX);
        cards.lines().filter(move |Line { row, .. }| {
            if !wanted(row.archived) || row.project.is_some_and(|_| row.project != self.project) {
                return false;
            }
            if row.is_plain && !has_filters {
                return true;
            }
            let facts = &row.card.facts;
            let hidden =
                facts.project.is_none() && facts.slot.is_some_and(|slot| shadowed.contains(&slot));
            !hidden && self.admits(facts)
        })
    }

    pub(super) fn admits(&self, facts: &Facts) -> bool {
        self.sees(facts)
            && self.kind.is_none_or(|kind| kind == facts.kind)
            && (self.since..=self.until).contains(&facts.at)
            && self.tags.iter().all(|tag| facts.tags.contains(tag))
    }

    fn sees(&self, facts: &Facts) -> bool {
        (facts.project.is_none() || facts.project == self.project)
            && facts.expires.is_none_or(|expires| expires >= self.now)
    }
}
