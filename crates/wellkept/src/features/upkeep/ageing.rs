//! Archiving what is expired, idle or over the cap.

use std::collections::{HashMap, HashSet};

use super::{ARCHIVED_LISTED, Entry, Run};
use crate::{
    commit::Retire,
    domain::{Kind, Result, Source},
    features::briefing,
    policy::ageing::{DAY_SECONDS, worth},
    store::Seq,
};

impl Run<'_> {
    pub(super) fn archive_expired(&mut self, active: &mut Vec<Entry>) -> Result<()> {
        let now = self.space.caller.now().timestamp();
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
        let now = self.space.caller.now().timestamp().as_second();
        let days = |entry: &Entry| (now - entry.touched().as_second()) / DAY_SECONDS;
        self.report.idle +=
            self.archive(&idle, |entry| format!("idle for {} days", days(entry)))?;
        Ok(())
    }

    /// Archives the least used until the space, with `unsurveyed` newer memories, is within its cap.
    pub(super) fn enforce_cap(&mut self, active: &mut Vec<Entry>, unsurveyed: usize) -> Result<()> {
        let cap = self.space.caller.settings.upkeep.active_memories;
        let excess = (active.len() + unsurveyed).saturating_sub(cap);
        if cap == 0 || excess == 0 {
            return Ok(());
        }
        let listed = self.still_listed(active.iter())?;
        let candidates = active.iter().filter(|one| !one.lasting && !listed.contains(&one.seq));
        let mut ranked: Vec<_> = self.space.read(|tx| {
            let rank = |entry: &Entry| {
                Ok((worth(entry.authority, entry.touched(), tx.uses(entry.seq)?), entry.seq))
            };
            candidates.map(rank).collect()
        })?;
        ranked.sort_unstable();
        let least: HashSet<_> = ranked.into_iter().take(excess).map(|(_, seq)| seq).collect();
        if least.len() < excess {
            self.report.warnings.push(format!(
                "the space stays over its cap of {cap} memories, since the rest are new summaries, \
                 rules, records, the profile, pinned or in the briefing; raise `upkeep.active_memories`"
            ));
        }
        let least: Vec<_> = active.extract_if(.., |entry| least.contains(&entry.seq)).collect();
        let because = format!("among the least used, over the cap of {cap}");
        self.report.over_cap += self.archive(&least, |_| because.clone())?;
        Ok(())
    }

    pub(super) fn is_idle(&self, entry: &Entry) -> bool {
        let idle = self.space.caller.now().timestamp().as_second() - entry.touched().as_second();
        let allowed = self.space.caller.settings.upkeep.idle_days.of(entry.kind);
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
            let briefed =
                briefing::listed(&self.space.with(|caller| caller.project.clone_from(project)))?;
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
        let Self { space, request, throttle, report, .. } = self;
        if request.dry_run {
            for entry in entries.iter().take(ARCHIVED_LISTED) {
                if let Some(record) = space.read(|tx| tx.memory(entry.seq))? {
                    report.list(&record.memory, &because(entry));
                }
            }
            return Ok(entries.len());
        }
        let mut archived = 0;
        throttle.in_batches(space, entries, |commit, entry| {
            let record = commit.tx().memory(entry.seq)?;
            if let Some(record) = record.filter(|record| entry.describes(&record.memory)) {
                let because = because(entry);
                report.list(&record.memory, &because);
                commit.submit(Retire { stored: record, because })?;
                archived += 1;
            }
            Ok(())
        })?;
        Ok(archived)
    }
}
