//! The automatic run: once a day, and never on a project that was only waiting for its user.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;

use super::{Entry, PATIENCE, UpkeepReport, UpkeepRequest, judge_first, survey, tend};
use crate::{
    domain::{Kind, Result},
    features::{Context, project::fingerprint},
    policy::ageing::{DAY_SECONDS, Habit},
};

pub(crate) fn upkeep_if_due(cx: &Context) -> Result<Option<UpkeepReport>> {
    cx.caller.require_person("run upkeep")?;
    let cx = &Context { is_background: true, ..cx.clone() };
    let now = cx.caller.now().timestamp();
    // The distance counts either way, or one run under a wrong clock would stop all others.
    let is_due = |ran: Option<Timestamp>| {
        ran.is_none_or(|ran| (now.as_second() - ran.as_second()).abs() >= DAY_SECONDS)
    };
    let worth_a_lock = cx.caller.settings.upkeep.automatic
        && cx.read(|tx| Ok(tx.change > 0 && is_due(tx.upkeep_ran()?)))?;
    let claimed = worth_a_lock
        && cx.write(|commit| match is_due(commit.tx().upkeep_ran()?) {
            true => commit.tx().put_upkeep_ran(now).map(|()| true),
            false => Ok(false),
        })?;
    if !claimed {
        return Ok(None);
    }
    let report = judge_first(cx, PATIENCE, &|_, _| {})?;
    let active = cx.read(survey::survey)?;
    let spared = spared(cx, &active, now)?;
    tend(cx, &UpkeepRequest::default(), active, spared, report).map(Some)
}

/// Brings the habits up to date, and returns the projects to spare.
fn spared(cx: &Context, active: &[Entry], now: Timestamp) -> Result<BTreeSet<Option<String>>> {
    let mut uses: BTreeMap<&Option<String>, BTreeSet<i64>> = BTreeMap::new();
    for entry in active {
        // Upkeep itself writes the summaries, and that is not use.
        let written = Some(entry.updated).filter(|_| entry.kind != Kind::Summary);
        let times = written.into_iter().chain(entry.last_used).filter(|at| *at <= now);
        let times = times.map(Timestamp::as_second);
        // What has no project is seen from all of them, so it is in use whenever any is.
        for project in [&entry.project, &None] {
            uses.entry(project).or_default().extend(times.clone());
        }
    }
    let earlier: BTreeMap<String, Habit> = cx.read(|tx| tx.habits())?.unwrap_or_default();
    let (mut habits, mut spared) = (BTreeMap::new(), BTreeSet::new());
    for (project, uses) in uses {
        let key = fingerprint(project.as_deref().unwrap_or_default());
        let known = earlier.get(&key).copied().filter(|habit| habit.last <= now.as_second());
        let habit = Habit::after(known, uses);
        if habit.is_none_or(|habit| habit.is_spared(now.as_second())) {
            spared.insert(project.clone());
        }
        habits.extend(habit.map(|habit| (key, habit)));
    }
    cx.write(|commit| commit.tx().put_habits(&habits))?;
    Ok(spared)
}
