//! Figures that show whether a space's memory is healthy.

use std::collections::BTreeMap;

use jiff::{ToSpan, ZonedDateTime, civil::Date};
use serde::{Deserialize, Serialize};

use super::{Context, judge};
use crate::{
    domain::{Error, Kind, Result, Source, Status},
    store::{Action, Counter, Tx},
};

/// A quarter of a year shows a trend and fits on a screen.
const WEEKS: i64 = 12;

/// The rates cover this many days, today included.
const RECENT_DAYS: u16 = 30;

/// Above this share of stale hits, an agent can no longer take what it recalls at face value.
const STALENESS_LIMIT: f64 = 0.1;

/// The size and health of a space, over all its projects. A rate lies between 0 and 1, and is
/// `None` where there was nothing to measure.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub struct Stats {
    /// Memories in use, not counting files.
    pub active: usize,
    /// Memories and files that await a person.
    pub pending: usize,
    /// Memories and files in the archive.
    pub archived: usize,
    /// Files in use.
    pub files: usize,
    /// Tasks that are under way.
    pub open_tasks: usize,
    /// Tasks that were closed.
    pub closed_tasks: usize,
    /// Items in the review queue.
    pub awaiting_review: usize,
    /// Memories that the judge has yet to compare with their neighbours.
    #[serde(default)]
    pub unjudged: usize,
    /// The active memories of each kind.
    pub by_kind: BTreeMap<Kind, usize>,
    /// The active memories from each source.
    pub by_source: BTreeMap<Source, usize>,
    /// The share of active rules, facts and procedures that give a reason.
    pub why_rate: Option<f64>,
    /// The last twelve weeks, ending with this one.
    pub weeks: Vec<Week>,
    /// How many days, up to today, the figures below cover.
    pub days: u16,
    /// The share of `remember` calls that repeated or reworded a stored memory.
    pub duplicate_rate: Option<f64>,
    /// Memories that recall returned.
    pub recalled: usize,
    /// The share of them that were stale.
    pub staleness_rate: Option<f64>,
    /// Tokens that briefings and hooks put into agents' contexts.
    pub tokens_injected: usize,
    /// Corrections that repeated a memory which the agent had not been given.
    pub omissions: usize,
    /// Memories that the judge superseded or marked as outdated.
    #[serde(default)]
    pub changes_noticed: usize,
    /// Supersessions and marks that were overruled.
    #[serde(default)]
    pub changes_undone: usize,
    /// What calls for attention, with the remedy.
    pub warnings: Vec<String>,
}

/// What came and went in one week.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub struct Week {
    /// Its Monday.
    pub start: Date,
    /// Additions, changes and proposals.
    pub writes: usize,
    /// Memories that were archived or erased.
    pub prunes: usize,
}

pub(crate) fn stats(cx: &Context) -> Result<Stats> {
    let unjudged = judge::waiting(cx)?;
    cx.read(|tx| count(tx, &cx.caller.now(), unjudged))
}

fn count(tx: &mut Tx<'_>, now: &ZonedDateTime, unjudged: usize) -> Result<Stats> {
    let mut stats = Stats { days: RECENT_DAYS, unjudged, ..Stats::default() };
    stats.count_contents(tx)?;
    stats.weeks = weeks(tx, now)?;
    stats.count_recent(tx, now.date())?;
    if let Some(rate) = stats.staleness_rate.filter(|rate| *rate > STALENESS_LIMIT) {
        stats.warnings.push(format!(
            "{:.0}% of the memories recalled were stale; run `wellkept verify`, then `wellkept \
             review`",
            rate * 100.0
        ));
    }
    Ok(stats)
}

impl Stats {
    fn count_contents(&mut self, tx: &mut Tx<'_>) -> Result<()> {
        let mut could_give_reason = 0;
        for (status, kind, source, count) in tx.census()? {
            match status {
                Status::Pending => self.pending += count,
                Status::Archived => self.archived += count,
                Status::Active if kind == Kind::File => self.files += count,
                Status::Active => {
                    self.active += count;
                    *self.by_kind.entry(kind).or_default() += count;
                    *self.by_source.entry(source).or_default() += count;
                    if kind.is_claim() && kind != Kind::Profile {
                        could_give_reason += count;
                    }
                }
            }
        }
        self.why_rate = rate(tx.count_reasoned()?, could_give_reason);
        (self.open_tasks, self.closed_tasks) = (tx.count_tasks(true)?, tx.count_tasks(false)?);
        self.awaiting_review = tx.count_open_flags()?;

        Ok(())
    }

    fn count_recent(&mut self, tx: &mut Tx<'_>, today: Date) -> Result<()> {
        let first = today.saturating_sub((i64::from(RECENT_DAYS) - 1).days());
        let totals = tx.tallies(first, today)?;
        let total = |tally| totals.get(&tally).copied().unwrap_or_default();
        self.duplicate_rate = rate(total(Counter::Repeated), total(Counter::Offered));
        self.recalled = total(Counter::Recalled);
        self.staleness_rate = rate(total(Counter::Stale), self.recalled);
        self.tokens_injected = total(Counter::Injected);
        self.omissions = total(Counter::Omitted);
        (self.changes_noticed, self.changes_undone) =
            (total(Counter::Noticed), total(Counter::Undone));
        Ok(())
    }
}

fn weeks(tx: &mut Tx<'_>, now: &ZonedDateTime) -> Result<Vec<Week>> {
    let since_monday = i64::from(now.weekday().to_monday_zero_offset());
    let monday = now.date().saturating_sub(since_monday.days());
    let week = |ago: i64| Week { start: monday.saturating_sub(ago.weeks()), writes: 0, prunes: 0 };
    let mut weeks: Vec<_> = (0..WEEKS).rev().map(week).collect();
    let zone = now.time_zone();
    let since = zone.to_timestamp(weeks[0].start.into()).map_err(|cause| {
        Error::invalid("the clock is too far from the present for statistics").caused_by(cause)
    })?;
    for (at, action, count) in tx.log_totals(since, now.timestamp())? {
        let day = zone.to_datetime(at).date();
        let Some(week) = weeks.iter_mut().rfind(|week| week.start <= day) else { continue };
        if matches!(action, Action::Added | Action::Updated | Action::Held) {
            week.writes += count;
        } else if matches!(action, Action::Archived | Action::Erased) {
            week.prunes += count;
        }
    }
    Ok(weeks)
}

fn rate(part: usize, whole: usize) -> Option<f64> {
    (whole > 0).then(|| part as f64 / whole as f64)
}
