//! Which memories a search may return.

use std::collections::HashSet;

use jiff::{Timestamp, ZonedDateTime};

use super::Query;
use crate::{
    Kind,
    index::{self, Card, Cards, Facts, Name},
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
            project: project.map(index::hash),
            kind: query.kind,
            tags: query.tags.iter().map(|tag| index::tag_name(tag)).collect(),
            since: query.since.map_or(Timestamp::MIN, |since| since.start(zone).timestamp()),
            until: query.until.map_or(Timestamp::MAX, |until| until.end(zone).timestamp()),
        }
    }

    /// The cards of one space that pass, archived ones included. A key that has a value in the
    /// project hides the same key without a project, whether or not that value passes the filters.
    pub(super) fn select<'a>(&self, cards: &'a Cards) -> impl Iterator<Item = &'a Card> {
        let in_project =
            cards.iter().map(|card| &card.facts).filter(|facts| facts.project.is_some());
        let shadowed: HashSet<Name> = match self.project {
            Some(_) => in_project
                .filter(|facts| !facts.archived && self.sees(facts))
                .filter_map(|facts| facts.slot)
                .collect(),
            None => HashSet::new(),
        };
        cards.iter().map(|card| &**card).filter(move |Card { facts, .. }| {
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
