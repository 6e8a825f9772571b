//! Archiving what is expired, idle or over the cap.

use std::collections::{HashMap, HashSet};

use super::{ARCHIVED_LISTED, Entry, Run};
use crate::{
    api::Space,
    domain::{Kind, Result, Source},
    store::Seq,
};

pub(super) const DAY_SECONDS: i64 = 24 * 60 * 60;

/// Under the cap, each use counts as much as being this much more recent. Recency alone would drop
/// a favourite for a stray note; the count alone would drop whatever was stored today.
const USE_SECONDS: i64 = 7 * DAY_SECONDS;

/// Beyond this, more uses earn nothing, or an old favourite could never leave.
const USES_COUNTED: i64 = 12;

impl Run<'_> {
    pub(super) fn archive_expired(&mut self, active: &mut Vec<Entry>) -> Result<()> {
        let now = self.space.now().timestamp();
        let expired = active.extract_if(.., |entry| entry.expires.is_some_and(|end| end < now));
        self.report.expired += self.archive(&expired.collect::<Vec<_>>(), |_| "expired".into())?;
        Ok(())
    }

    pub(super) fn archive_idle(&mut self, active: &mut Vec<Entry>) -> Result<()> {
        // Episodes that are still here failed to be condensed, and wait for the next run.
        let is_due = |entry: &Entry| entry.kind != Kind::Episode && self.is_idle(entry);
        let listed = self.still_listed(active.iter().filter(|entry| is_due(entry)))?;
        let idle: Vec<_> =
            active.extract_if(.., |entry| is_due(entry) && !listed.contains(&entry.seq)).collect();
        let now = self.space.now().timestamp().as_second();
        let days = |entry: &Entry| (now - entry.touched().as_second()) / DAY_SECONDS;
        self.report.idle +=
            self.archive(&idle, |entry| format!("idle for {} days", days(entry)))?;
        Ok(())
    }

    /// Archives the least used until the space, with `unsurveyed` newer memories, is within its cap.
    pub(super) fn enforce_cap(&mut self, active: &mut Vec<Entry>, unsurveyed: usize) -> Result<()> {
        let cap = self.space.settings.upkeep.active_memories;
        let excess = (active.len() + unsurveyed).saturating_sub(cap);
        if cap == 0 || excess == 0 {
            return Ok(());
        }
        let listed = self.still_listed(active.iter())?;
        let candidates = active.iter().filter(|one| !one.lasting && !listed.contains(&one.seq));
        let mut worth: Vec<(i64, Seq)> = self.space.read(|tx| {
            let worth = |entry: &Entry| {
                let uses = tx.uses(entry.seq)?.min(USES_COUNTED);
                Ok((entry.touched().as_second() + uses * USE_SECONDS, entry.seq))
            };
            candidates.map(worth).collect()
        })?;
        worth.sort_unstable();
        let least: HashSet<_> = worth.into_iter().take(excess).map(|(_, seq)| seq).collect();
        if least.len() < excess {
            self.report.warnings.push(format!(
                "the space stays over its cap of {cap} memories, since the rest are new summaries, \
                 rules, the profile, pinned or in the briefing; raise `upkeep.active_memories`"
            ));
        }
        let least: Vec<_> = active.extract_if(.., |entry| least.contains(&entry.seq)).collect();
        let because = format!("among the least used, over the cap of {cap}");
        self.report.over_cap += self.archive(&least, |_| because.clone())?;
        Ok(())
    }

    pub(super) fn is_idle(&self, entry: &Entry) -> bool {
        let idle = self.space.now().timestamp().as_second() - entry.touched().as_second();
        let allowed = self.space.settings.upkeep.idle_days.of(entry.kind);
        allowed.is_some_and(|days| idle >= i64::from(days) * DAY_SECONDS)
            && !entry.lasting
            && !self.spared.contains(&entry.project)
    }

    /// Those of `entries` that the user stated and that their project's briefing lists. An agent
    /// acts on a title without recalling it, so such a memory may be at work while it looks idle.
    fn still_listed<'e>(&self, entries: impl Iterator<Item = &'e Entry>) -> Result<HashSet<Seq>> {
        let mut stated: HashMap<_, HashSet<Seq>> = HashMap::new();
        for entry in entries.filter(|one| one.source == Source::User && one.kind.is_claim()) {
            stated.entry(&entry.project).or_default().insert(entry.seq);
        }
        let mut listed = HashSet::new();
        for (project, seqs) in stated {
            let briefed = Space { project: project.clone(), ..self.space.clone() }.listed()?;
            listed.extend(briefed.into_iter().filter(|seq| seqs.contains(seq)));
        }
        Ok(listed)
    }

    /// Archives those of `entries` to which nothing has happened since the survey, and counts them.
    pub(super) fn archive(
        &mut self,
        entries: &[Entry],
        because: impl Fn(&Entry) -> String,
    ) -> Result<usize> {
        let Self { space, request, pace, report, .. } = self;
        if request.dry_run {
            for entry in entries.iter().take(ARCHIVED_LISTED) {
                if let Some(record) = space.read(|tx| tx.memory(entry.seq))? {
                    report.list(&record.memory, &because(entry));
                }
            }
            return Ok(entries.len());
        }
        let mut archived = 0;
        pace.in_batches(space, entries, |ledger, entry| {
            let record = ledger.tx.memory(entry.seq)?;
            if let Some(record) = record.filter(|record| entry.describes(&record.memory)) {
                let because = because(entry);
                report.list(&record.memory, &because);
                ledger.archive(record, because)?;
                archived += 1;
            }
            Ok(())
        })?;
        Ok(archived)
    }
}
