//! Which memories a search may return.

use std::collections::HashSet;

use jiff::{Timestamp, ZonedDateTime};

use super::Query;
use crate::{
    domain::Kind,
    language::tokeniser,
    search::index::{self, Cards, Facts, Line, TextHash},
    store::Seq,
};

/// A query's filters and its caller's project, in the terms of a card.
pub(crate) struct Scope {
    now: Timestamp,
    project: Option<TextHash>,
    all_projects: bool,
    kind: Option<Kind>,
    tags: Vec<TextHash>,
    since: Timestamp,
    until: Timestamp,
}

impl Scope {
    pub(crate) fn new(query: &Query, project: Option<&str>, now: &ZonedDateTime) -> Self {
        let zone = now.time_zone();
        Self {
            now: now.timestamp(),
            project: project.map(tokeniser::hash),
            all_projects: query.all_projects,
            kind: query.kind,
            tags: query.tags.iter().map(|tag| index::tag_hash(tag)).collect(),
            since: query.since.map_or(Timestamp::MIN, |since| since.start(zone).timestamp()),
            until: query.until.map_or(Timestamp::MAX, |until| until.end(zone).timestamp()),
        }
    }

    /// Whether the project has a memory that may hide another by its key.
    pub(super) fn may_have_keys(&self, cards: &Cards) -> bool {
        !self.all_projects
            && cards.lines().any(|Line { row, .. }| !row.is_plain && row.project == self.project)
    }

    /// The lines of one space that pass, in the archive or out of it as `wanted` says. What is
    /// `hidden` stays so whether or not the value that hides it passes the filters.
    pub(super) fn select<'a>(
        &self,
        cards: &'a Cards,
        hidden: &HashSet<Seq>,
        wanted: impl Fn(bool) -> bool,
    ) -> impl Iterator<Item = Line<'a>> {
        let has_filters = self.kind.is_some()
            || !self.tags.is_empty()
            || (self.since, self.until) != (Timestamp::MIN, Timestamp::MAX);
        cards.lines().filter(move |Line { row, .. }| {
            if !wanted(row.archived) || !self.sees(row.project) {
                return false;
            }
            if row.is_plain && !has_filters {
                return true;
            }
            !hidden.contains(&row.card.seq) && self.admits(&row.card.facts)
        })
    }

    fn sees(&self, project: Option<TextHash>) -> bool {
        project.is_none() || project == self.project || self.all_projects
    }

    pub(crate) fn admits(&self, facts: &Facts) -> bool {
        self.sees(facts.project)
            && facts.expires.is_none_or(|expires| expires >= self.now)
            && self.kind.is_none_or(|kind| kind == facts.kind)
            && (self.since..=self.until).contains(&facts.at)
            && self.tags.iter().all(|tag| facts.tags.contains(tag))
    }
}
