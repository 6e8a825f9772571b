//! The automatic run: once a day, and never on a project that was only waiting for its user.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Entry, UpkeepReport, UpkeepRequest, ageing::DAY_SECONDS};
use crate::{
    api::Space,
    domain::{Kind, Result},
    features::project::fingerprint,
};

/// A project that is not used for longer than this is on a break. Its memories are idle because
/// their user is away, which says nothing of their worth.
const BREAK_SECONDS: i64 = 30 * DAY_SECONDS;

/// After a break, this much use gives what still matters the chance to be recalled.
const RETURN_SECONDS: i64 = 7 * DAY_SECONDS;

/// How a project has been used. A memory keeps only its latest use, so each run carries this on.
/// It is filed under a fingerprint of the project's name, so that nothing here needs erasing.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Habit {
    /// The latest use, in seconds.
    last: i64,
    /// The first use after the latest break.
    returned: Option<i64>,
}

impl Habit {
    /// Takes in uses, the earliest first.
    fn after(earlier: Option<Self>, uses: impl IntoIterator<Item = i64>) -> Option<Self> {
        uses.into_iter().fold(earlier, |habit, at| match habit {
            None => Some(Self { last: at, returned: None }),
            Some(habit) if at - habit.last > BREAK_SECONDS => {
                Some(Self { last: at, returned: Some(at) })
            }
            Some(habit) => Some(Self { last: at.max(habit.last), ..habit }),
        })
    }

    fn is_spared(self, now: i64) -> bool {
        now - self.last > BREAK_SECONDS
            || self.returned.is_some_and(|returned| self.last - returned < RETURN_SECONDS)
    }
}

impl Space {
    /// Runs [`Space::upkeep`] if no process has begun to in the last day, and the settings allow it.
    /// A long-running process calls this now and then; when nothing is due it costs one read.
    ///
    /// Nothing counts as idle in a project that has been out of use for a month, until it has been
    /// in use for a week again.
    pub fn upkeep_if_due(&self) -> Result<Option<UpkeepReport>> {
        self.require_person("run upkeep")?;
        let now = self.now().timestamp();
        // The distance counts either way, or one run under a wrong clock would stop all others.
        let is_due = |ran: Option<Timestamp>| {
            ran.is_none_or(|ran| (now.as_second() - ran.as_second()).abs() >= DAY_SECONDS)
        };
        let worth_a_lock = self.settings.upkeep.automatic
            && self.read(|tx| Ok(tx.change > 0 && is_due(tx.upkeep_ran()?)))?;
        let claimed = worth_a_lock
            && self.write(|ledger| match is_due(ledger.tx.upkeep_ran()?) {
                true => ledger.tx.put_upkeep_ran(now).map(|()| true),
                false => Ok(false),
            })?;
        if !claimed {
            return Ok(None);
        }
        let active = self.survey()?;
        let spared = self.spared(&active, now)?;
        self.tend(&UpkeepRequest::default(), active, spared).map(Some)
    }

    /// Brings the habits up to date, and returns the projects to spare.
    fn spared(&self, active: &[Entry], now: Timestamp) -> Result<BTreeSet<Option<String>>> {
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
        let earlier: BTreeMap<String, Habit> = self.read(|tx| tx.habits())?.unwrap_or_default();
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
        self.write(|ledger| ledger.tx.put_habits(&habits))?;
        Ok(spared)
    }
}
