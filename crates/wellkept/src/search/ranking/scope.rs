//! Which memories a search may return.

use std::collections::HashSet;

use jiff::{
    Timestamp, ZonedDateTime,
    civil::{Date, Time},
};

use super::Query;
use crate::{
    domain::{Kind, Result},
    language::{dates, tokeniser},
    policy::Caller,
    search::index::{self, Card, Class, Facts, Label, Line, Page, Selected, TextHash, View},
    store::Seq,
};

/// The two are ranked apart, so that the archive has no say in which words are rare.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Part {
    /// What may be a hit.
    InUse,
    /// What is only counted.
    Archive,
}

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
    pub(super) fn may_have_keys(&self, view: &View<'_>) -> bool {
        !self.all_projects && view.may_have(|class| class.has_key && class.project == self.project)
    }

    /// The keys that the project had given a value by [`Self::until`].
    pub(super) fn keys_in_project(&self, view: &View<'_>) -> Result<HashSet<TextHash>> {
        let mut keys = HashSet::new();
        view.each_card(
            |class| class.has_key && class.project == self.project,
            |Card { facts, .. }| keys.extend(facts.slot.filter(|_| facts.at <= self.until)),
        )?;
        Ok(keys)
    }

    /// The lines of one space that pass, and belong to `part`. What is `hidden` stays so whether or not
    /// the value that hides it passes the filters.
    pub(super) fn select<'a>(
        &self,
        lines: impl Iterator<Item = Line<'a>>,
        hidden: &HashSet<Seq>,
        part: Part,
    ) -> impl Iterator<Item = Line<'a>> {
        let has_filters = self.labels().next().is_some() || self.has_conditions || self.has_times();
        lines.filter(move |Line { row, .. }| {
            let (class, card) = (&row.class, &row.card);
            // Most are settled by their class, without a look at the card.
            self.may_admit(class, part)
                && (!(has_filters || class.has_key || class.expires)
                    || !hidden.contains(&card.seq)
                        && self.admits(&card.facts)
                        && self.part_of(class, card.facts.at, card.facts.expires) == part)
        })
    }

    /// As [`Self::select`], for the rows of a space's segments whose classes are also `wanted`.
    pub(super) fn select_indexed<'v>(
        &self,
        view: &'v View<'_>,
        hidden: &HashSet<Seq>,
        part: Part,
        wanted: impl Fn(&Class) -> bool,
    ) -> Result<Vec<Selected<'v>>> {
        let mut selected = view.select(|class| self.may_admit(class, part) && wanted(class))?;
        let labels = || self.labels().map(Label::term);
        view.load(selected.iter().flat_map(|one| {
            let fixed = [Page::EXPIRIES].into_iter().chain(self.has_times().then_some(Page::TIMES));
            fixed.map(|page| (one.segment, page)).chain(one.segment.pages_of(labels()))
        }))?;
        for one in &mut selected {
            one.retain_expiring(|class, at, end| {
                self.is_in_force(at, Some(end)) && self.part_of(class, at, Some(end)) == part
            });
            if self.has_times() {
                one.retain_said(|at| (self.since..=self.until).contains(&at));
            }
            labels().for_each(|label| one.require(label));
            hidden.iter().for_each(|seq| one.remove_memory(*seq));
        }
        Ok(selected)
    }

    /// Whether some of a class may pass and belong to `part`.
    fn may_admit(&self, class: &Class, part: Part) -> bool {
        let depends_on_expiry = class.archived && class.expires;
        self.admits_sort(class.project, class.kind)
            && (depends_on_expiry || self.part_of(class, self.now, None) == part)
    }

    /// An archived memory may be searched for its own sake, or for its successor's.
    pub(crate) fn part_of(&self, class: &Class, at: Timestamp, expires: Option<Timestamp>) -> Part {
        let asks_back = || self.as_of.is_some() || self.expired_since_period(at, expires);
        let is_searched = !class.archived
            || self.with_archive
            || class.superseded
            || (class.kind.is_claim() && asks_back());
        if is_searched { Part::InUse } else { Part::Archive }
    }

    pub(crate) fn admits(&self, facts: &Facts) -> bool {
        self.admits_sort(facts.project, facts.kind)
            && self.is_in_force(facts.at, facts.expires)
            && (self.thread.is_none() || self.thread == facts.thread)
            && (self.since..=self.until).contains(&facts.at)
            && self.tags.iter().all(|tag| facts.tags.contains(tag))
    }

    fn admits_sort(&self, project: Option<TextHash>, kind: Kind) -> bool {
        (project.is_none()
            || project == self.project
            || project == self.parent
            || self.all_projects)
            && self.kind.is_none_or(|wanted| wanted == kind)
    }

    fn is_in_force(&self, at: Timestamp, expires: Option<Timestamp>) -> bool {
        expires.is_none_or(|end| end >= self.now) || self.expired_since_period(at, expires)
    }

    fn expired_since_period(&self, at: Timestamp, expires: Option<Timestamp>) -> bool {
        (self.period.zip(expires))
            .is_some_and(|([first, last], end)| at <= last && (first..self.now).contains(&end))
    }

    fn has_times(&self) -> bool {
        (self.since, self.until) != (Timestamp::MIN, Timestamp::MAX)
    }

    fn labels(&self) -> impl Iterator<Item = Label> {
        self.tags.iter().copied().map(Label::Tag).chain(self.thread.map(Label::Thread))
    }
}

/// The period that `text` names, if it was over before today.
fn past_period(text: &str, now: &ZonedDateTime) -> Option<[Timestamp; 2]> {
    let span = dates::period_in(text, now).filter(|span| span.to < now.date())?;
    let instant = |day: Date, time| now.time_zone().to_timestamp(day.to_datetime(time)).ok();
    Some([instant(span.from, Time::MIN)?, instant(span.to, Time::MAX)?])
}
