//! Folding old episodes into one rolling summary for each thread, or without one, each project.

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    sync::Arc,
};

use serde_json::Value;

use super::{Entry, Run, summariser};
use crate::{
    commit::{Condense, Screened, gate},
    domain::{Error, Kind, Material, Memory, Result, Summariser},
    features::throttle::BATCH,
    policy::summary::{self, exact, extract},
    store::{Record, Seq},
};

/// A summary is sealed at this many episodes, which also keeps its transaction short.
const MOST_EPISODES: usize = 500;

/// The most text that a summariser is given at once; it fits the context of a small model.
const MATERIAL_BYTES: usize = 96 << 10;

/// Kept free under the gate's limit for a summary's title, tags and thread.
const LABEL_BYTES: usize = 2 << 10;

/// A summariser that has failed this often in a row is down, and each try may take minutes.
const MOST_FAILURES: usize = 3;

/// The episodes that go into one summary.
#[derive(Default)]
struct Fold {
    /// The rolling summary that they extend.
    earlier: Option<Record>,
    episodes: Vec<Record>,
    /// The bytes that the summary can never give up, and those given to the summariser.
    settled: usize,
    material: usize,
}

impl Fold {
    fn extending(earlier: Option<Record>) -> Self {
        let settled = earlier.as_ref().map_or(0, |Record { memory, .. }| {
            extract::settled_bytes(&memory.text)
                + Value::from(memory.fields.clone()).to_string().len()
        });
        Self { earlier, settled, ..Self::default() }
    }

    /// An empty fold takes any episode; a full one is sealed by beginning another.
    fn has_room_for(&self, episode: &Memory, weight: usize, room: usize) -> bool {
        let earlier = self.earlier.as_ref().map_or(0, |record| record.memory.condenses.len());
        let count = earlier + self.episodes.len();
        count == 0
            || (count < MOST_EPISODES
                && self.settled + weight <= room
                && self.material + episode.text.len() <= MATERIAL_BYTES)
    }
}

/// The state of one run's compaction.
struct Compaction<'r, 'a> {
    run: &'r mut Run<'a>,
    /// `None` is the extractive one.
    summariser: Option<Arc<dyn Summariser>>,
    /// Summaries that have passed the gate and await their transaction.
    ready: Vec<Screened<Condense>>,
    /// The surveyed memories that are no longer as they were surveyed.
    spent: HashSet<Seq>,
    failures: usize,
}

impl Run<'_> {
    /// Condenses the episodes that are due and takes them out of `active`, with the summaries
    /// that were extended. Returns how many summaries stand in their place.
    pub(super) fn compact(&mut self, active: &mut Vec<Entry>) -> Result<usize> {
        let mut groups: BTreeMap<_, Vec<&Entry>> = BTreeMap::new();
        for entry in self.due(active) {
            groups.entry((&entry.project, &entry.thread)).or_default().push(entry);
        }
        if groups.is_empty() {
            return Ok(0);
        }
        let summariser = match summariser::configured(&self.space.services) {
            Ok(summariser) => summariser.filter(|_| !self.request.dry_run),
            Err(error) => {
                self.report.failed.push(error.to_string());
                return Ok(0);
            }
        };
        // Entries are in the order of arrival, so the newest summary of a group is the one kept.
        let rolling = active.iter().filter(|entry| entry.rolling);
        let rolling: HashMap<_, _> =
            rolling.map(|entry| ((&entry.project, &entry.thread), entry)).collect();

        let (ready, spent) = Default::default();
        let mut compaction = Compaction { run: self, summariser, ready, spent, failures: 0 };
        let mut unfit = HashSet::new();
        for (group, episodes) in groups {
            unfit.extend(compaction.fold_group(rolling.get(&group).copied(), &episodes)?);
        }
        compaction.commit()?;
        let Compaction { spent, .. } = compaction;

        active.retain(|entry| !spent.contains(&entry.seq));
        let unfit: Vec<_> = active.extract_if(.., |entry| unfit.contains(&entry.seq)).collect();
        self.report.idle += self.archive(&unfit, |_| "old, and not fit for a summary".into())?;
        Ok(self.report.summaries)
    }

    /// The episodes to condense, the oldest first.
    fn due<'e>(&self, active: &'e [Entry]) -> Vec<&'e Entry> {
        let mut episodes: Vec<_> = active.iter().filter(|one| one.kind == Kind::Episode).collect();
        episodes.sort_by_key(|entry| std::cmp::Reverse((entry.at, entry.seq)));
        let mut newer: HashMap<_, usize> = HashMap::new();
        episodes.retain(|&entry| match self.request.keep_recent {
            Some(kept) => {
                let place = newer.entry(&entry.project).or_default();
                *place += 1;
                *place > kept && !entry.lasting
            }
            None => self.is_idle(entry),
        });
        episodes.reverse();
        episodes
    }
}

impl Compaction<'_, '_> {
    /// Folds one thread's or project's episodes, and returns those that no summary can take.
    fn fold_group(&mut self, rolling: Option<&Entry>, episodes: &[&Entry]) -> Result<Vec<Seq>> {
        let settings = &self.run.space.caller.settings;
        let most = settings.limits.text_bytes;
        let most = most.saturating_sub(extract::BACKGROUND_BYTES + LABEL_BYTES);
        let room = settings.upkeep.summary_bytes.min(most);

        let mut fold = Fold::extending(self.load(rolling.as_slice())?.pop());
        let mut unfit = Vec::new();
        for batch in episodes.chunks(BATCH) {
            for record in self.load(batch)? {
                let Some(weight) = weight(&record.memory).filter(|weight| *weight <= most) else {
                    unfit.push(record.seq);
                    continue;
                };
                if !fold.has_room_for(&record.memory, weight, room) {
                    self.condense(std::mem::take(&mut fold), room)?;
                }
                fold.settled += weight;
                fold.material += record.memory.text.len();
                fold.episodes.push(record);
            }
        }
        self.condense(fold, room)?;
        Ok(unfit)
    }

    /// Those of `entries` that are still as they were surveyed.
    fn load(&mut self, entries: &[&Entry]) -> Result<Vec<Record>> {
        let space = self.run.space;
        let mut records = Vec::new();
        space.read(|tx| {
            for entry in entries {
                match tx.memory(entry.seq)?.filter(|record| entry.describes(&record.memory)) {
                    Some(record) => records.push(record),
                    None => drop(self.spent.insert(entry.seq)),
                }
            }
            Ok(records)
        })
    }

    fn condense(&mut self, fold: Fold, room: usize) -> Result<()> {
        if fold.episodes.is_empty() || self.failures == MOST_FAILURES {
            return Ok(());
        }
        let (count, first) = (fold.episodes.len(), fold.episodes[0].memory.id);
        match self.summary(fold, room) {
            Ok(summary) => {
                self.failures = 0;
                self.ready.push(summary);
            }
            Err(error) => {
                self.failures += usize::from(self.summariser.is_some());
                let failure = format!("no summary was made of {count} from {first} on: {error}");
                self.run.report.failed.push(failure);
            }
        }
        // A summariser's work takes time or money, so it is saved at once.
        let waiting: usize = self.ready.iter().map(|ready| ready.get().episodes.len() + 1).sum();
        if self.summariser.is_some() || waiting >= BATCH { self.commit() } else { Ok(()) }
    }

    /// The summary of a fold, once it has passed the gate.
    fn summary(&self, fold: Fold, room: usize) -> Result<Screened<Condense>> {
        let caller = &self.run.space.caller;
        let earlier = fold.earlier.as_ref().map(|record| &record.memory);
        let episodes: Vec<_> = fold.episodes.iter().map(|one| one.memory.clone()).collect();
        let prose = earlier.map(|summary| summary.text.as_str());
        let text = match &self.summariser {
            Some(summariser) => {
                // The other half is for the exact values, and for the next time.
                let material =
                    Material { earlier: prose, episodes: &episodes, max_bytes: room / 2 };
                summariser.summarise(&material)?
            }
            None => extract::summarise(prose, &episodes),
        };
        if text.trim().is_empty() {
            return Err(Error::invalid("the summariser returned no text; check that it works"));
        }
        let summary = summary::compose(caller, earlier, &episodes, text.trim().to_owned());
        Screened::new(caller, Condense { summary, earlier: fold.earlier, episodes: fold.episodes })
    }

    fn commit(&mut self) -> Result<()> {
        let ready = std::mem::take(&mut self.ready);
        let Run { space, request, throttle, report, .. } = &mut *self.run;
        let folds: Vec<_> = ready.iter().map(|ready| ready.get().clone()).collect();
        let stored: Vec<_> = if request.dry_run || ready.is_empty() {
            vec![false; ready.len()]
        } else {
            throttle
                .write(space, |commit| ready.into_iter().map(|fold| commit.apply(fold)).collect())?
        };
        for (fold, stored) in folds.iter().zip(stored) {
            // After a rejection too: another run has most likely folded the same episodes.
            self.spent.extend(fold.inputs().map(|input| input.seq));
            let because = match stored {
                true => fold.because(),
                false if request.dry_run => "condensed into a summary".to_owned(),
                false => {
                    let warning = "a summary was dropped, because what it was made from changed \
                        meanwhile; the next run takes up what is left";
                    report.warnings.push(warning.into());
                    report.warnings.dedup();
                    continue;
                }
            };
            report.summaries += 1;
            report.condensed += fold.episodes.len();
            fold.episodes.iter().for_each(|episode| report.list(&episode.memory, &because));
        }
        Ok(())
    }
}

/// The bytes that an episode takes in a summary for good; `None` if none may take it in. One that
/// expires must not live on there, and a person's approval of steering text is for it alone.
fn weight(episode: &Memory) -> Option<usize> {
    let exact = exact::entry(episode);
    let unfit = episode.expires.is_some()
        || (episode.approved && gate::steers(episode))
        || exact.as_ref().is_some_and(gate::nests_too_deep);
    let exact = exact.map_or(0, |entry| episode.id.as_str().len() + entry.to_string().len() + 4);
    (!unfit).then(|| extract::essential_bytes(episode) + exact)
}
