//! Which memories a search may return.

use crate::policy::Caller;
use std::collections::HashSet;

use jiff::{
    Timestamp, ZonedDateTime,
    civil::{Date, Time},
};

use super::Query;
use crate::{
    domain::Kind,
    language::{dates, tokeniser},
    search::index::{self, Cards, Facts, Line, TextHash},
    store::Seq,
};

/// A query's filters and its caller's project, in the terms of a card.
pub(crate) struct Scope {
    now: Timestamp,
    project: Option<TextHash>,
    parent: Option<TextHash>,
    all_projects: bool,
    kind: Option<Kind>,
    tags: Vec<TextHash>,
    thread: Option<TextHash>,
    /// Cards have no fields, so what fails the conditions is among the hidden.
    has_conditions: bool,
    since: Timestamp,
    /// What was said later is left out, and so has not yet ended what it supersedes.
    pub(crate) until: Timestamp,
    with_archive: bool,
    pub(crate) as_of: Option<Timestamp>,
    /// The first and last instant of a period in the past that the query asks about.
    pub(crate) period: Option<[Timestamp; 2]>,
}

impl Scope {
    pub(crate) fn new(query: &Query, text: &str, caller: &Caller, now: &ZonedDateTime) -> Self {
        let zone = now.time_zone();
        let [until, as_of] = [query.until, query.as_of].map(|end| Some(end?.end(zone).timestamp()));
        // What nobody asked for is never a value that has ended.
        let period = (as_of.is_none() && !query.strict).then(|| past_period(text, now)).flatten();
        Self {
            now: as_of.unwrap_or(now.timestamp()),
            project: caller.project().map(tokeniser::hash),
            parent: caller.parent.as_deref().map(tokeniser::hash),
            all_projects: query.all_projects,
            kind: query.kind,
            tags: query.tags.iter().map(|tag| index::tag_hash(tag)).collect(),
            thread: query.thread.as_deref().map(str::trim).map(tokeniser::hash),
            has_conditions: query.conditions.is_some(),
            since: query.since.map_or(Timestamp::MIN, |since| since.start(zone).timestamp()),
            until: until.into_iter().chain(as_of).min().unwrap_or(Timestamp::MAX),
            with_archive: query.archived,
            as_of,
            period,
        }
    }

    /// Whether the project has a memory that may hide another by its key.
    pub(super) fn may_have_keys(&self, cards: &Cards) -> bool {
        !self.all_projects
            && cards
                .iter()
                .any(|card| card.facts.slot.is_some() && card.facts.project == self.project)
    }

    /// The keys that the project had given a value by [`Self::until`].
    pub(super) fn keys_in_project(&self, cards: &Cards) -> HashSet<TextHash> {
        let had = |facts: &&Facts| facts.project == self.project && facts.at <= self.until;
        cards.iter().map(|card| &card.facts).filter(had).filter_map(|facts| facts.slot).collect()
    }

    /// The lines of one space that pass, and that are `searched` or else only counted. What is
    /// `hidden` stays so whether or not the value that hides it passes the filters.
    pub(super) fn select<'a>(
        &self,
        cards: &'a Cards,
        hidden: &HashSet<Seq>,
        searched: bool,
    ) -> impl Iterator<Item = Line<'a>> {
        let has_filters = self.kind.is_some()
            || !self.tags.is_empty()
            || self.thread.is_some()
            || self.has_conditions
            || (self.since, self.until) != (Timestamp::MIN, Timestamp::MAX);
        cards.lines().filter(move |Line { row, .. }| {
            let is_searched = !row.archived || self.searches_archived(&row.card.facts);
            if is_searched != searched || !self.sees(row.project) {
                return false;
            }
            if row.is_plain && !has_filters {
                return true;
            }
            !hidden.contains(&row.card.seq) && self.admits(&row.card.facts)
        })
    }

    /// Whether an archived memory is searched: for its own sake, or for its successor's.
    pub(crate) fn searches_archived(&self, facts: &Facts) -> bool {
        let asks_back = self.as_of.is_some() || self.expired_since_period(facts);
        self.with_archive || facts.superseded || (facts.kind.is_claim() && asks_back)
    }

    fn expired_since_period(&self, facts: &Facts) -> bool {
        (self.period.zip(facts.expires)).is_some_and(|([first, last], end)| {
            facts.at <= last && (first..self.now).contains(&end)
        })
    }

    fn sees(&self, project: Option<TextHash>) -> bool {
        project.is_none() || project == self.project || project == self.parent || self.all_projects
    }

    pub(crate) fn admits(&self, facts: &Facts) -> bool {
        self.sees(facts.project)
            && (facts.expires.is_none_or(|expires| expires >= self.now)
                || self.expired_since_period(facts))
            && self.kind.is_none_or(|kind| kind == facts.kind)
            && (self.thread.is_none() || self.thread == facts.thread)
            && (self.since..=self.until).contains(&facts.at)
            && self.tags.iter().all(|tag| facts.tags.contains(tag))
    }
}

/// The period that `text` names, if it was over before today.
fn past_period(text: &str, now: &ZonedDateTime) -> Option<[Timestamp; 2]> {
    let span = dates::period_in(text, now).filter(|span| span.to < now.date())?;
    let instant = |day: Date, time| now.time_zone().to_timestamp(day.to_datetime(time)).ok();
    Some([instant(span.from, Time::MIN)?, instant(span.to, Time::MAX)?])
}
