//! Changes that say nothing new: ageing, summarising, marking what is stale, and merging projects.

use super::{
    Change, Commit,
    gate::{self, Secrets},
    task,
};
use crate::{
    domain::{Anchor, Error, Memory, Result, Status, Task},
    policy::{
        Caller,
        authority::{Act, Verdict},
    },
    store::{Action, Record, Selection},
};

/// Archives a memory that time has ended.
pub(crate) struct Retire {
    pub(crate) stored: Record,
    pub(crate) because: String,
}

impl Change for Retire {
    type Applied = Record;

    fn act(&self) -> Act<'_> {
        Act::Curate("run upkeep")
    }

    fn apply(self, _: Verdict, commit: &mut Commit<'_>) -> Result<Record> {
        commit.retire(self.stored, self.because)
    }
}

/// Stores a summary and archives its episodes. It comes to `false` if any input has changed or been
/// erased since it was read: the summary would then outlive words that are meant to be gone.
#[derive(Clone)]
pub(crate) struct Condense {
    pub(crate) summary: Memory,
    /// The rolling summary that this one extends.
    pub(crate) earlier: Option<Record>,
    pub(crate) episodes: Vec<Record>,
}

impl Condense {
    pub(crate) fn inputs(&self) -> impl Iterator<Item = &Record> {
        self.earlier.iter().chain(&self.episodes)
    }

    /// Why its episodes are archived.
    pub(crate) fn because(&self) -> String {
        format!("condensed into {}", self.summary.id)
    }
}

impl Change for Condense {
    type Applied = bool;

    fn screen(&mut self, caller: &Caller) -> Result<bool> {
        gate::screen(&mut self.summary, &caller.settings.limits, Secrets::Refuse)?;
        if gate::steers(&self.summary) {
            return Err(Error::invalid("the summary tries to steer an agent; read its episodes"));
        }
        Ok(false)
    }

    fn act(&self) -> Act<'_> {
        Act::Curate("run upkeep")
    }

    fn apply(self, _: Verdict, commit: &mut Commit<'_>) -> Result<bool> {
        for input in self.inputs() {
            if commit.tx.memory(input.seq)?.is_none_or(|now| now.memory != input.memory) {
                return Ok(false);
            }
        }
        let because = self.because();
        match &self.earlier {
            Some(earlier) => commit.revise(earlier, self.summary)?,
            None => commit.add(self.summary)?,
        };
        for episode in self.episodes {
            commit.retire(episode, because.clone())?;
        }
        Ok(true)
    }
}

/// Stores what a check found of a memory's anchors, unless the memory has changed since it was `read`.
/// That is bookkeeping, so it touches neither its times nor the index.
pub(crate) struct MarkAnchors<'a> {
    pub(crate) read: &'a Record,
    pub(crate) anchors: &'a [Anchor],
}

impl Change for MarkAnchors<'_> {
    type Applied = ();

    fn act(&self) -> Act<'_> {
        Act::Annotate
    }

    fn apply(self, _: Verdict, commit: &mut Commit<'_>) -> Result<()> {
        let Some(mut record) = commit.tx.memory(self.read.seq)? else { return Ok(()) };
        record.memory.last_used = self.read.memory.last_used;
        if record.memory != self.read.memory {
            return Ok(());
        }
        record.memory.anchors = self.anchors.to_vec();
        commit.tx.update_memory(&record)?;
        commit.review_staleness(&record)
    }
}

/// Moves every memory, task and alias of one project to another. It comes to how many moved, and how many of
/// those were archived because the other project had their key or their text.
pub(crate) struct MoveProject<'a> {
    pub(crate) from: &'a str,
    pub(crate) into: &'a str,
}

impl Change for MoveProject<'_> {
    type Applied = (usize, usize);

    fn act(&self) -> Act<'_> {
        Act::Curate("merge projects")
    }

    fn apply(self, _: Verdict, commit: &mut Commit<'_>) -> Result<(usize, usize)> {
        let (mut moved, mut archived, project) = (0, 0, Some(self.into.to_owned()));
        let mut selection = Selection { project: Some(Some(self.from)), ..Selection::default() };
        while let Some(records) = commit.tx.next_page(&mut selection)? {
            moved += records.len();
            for mut record in records {
                record.memory.project.clone_from(&project);
                let is_active = record.memory.status == Status::Active;
                let Some(rival) = commit.rival(&record.memory)?.filter(|_| is_active) else {
                    commit.put(&record, Action::Updated)?;
                    continue;
                };
                archived += 1;
                match rival.memory.digest() == record.memory.digest() {
                    true => commit.merge_into(record, rival.memory.id)?,
                    false => commit.supersede(record, &rival.memory)?,
                };
            }
        }
        for id in commit.tx.task_ids(Some(self.from))? {
            moved += 1;
            let task = Task { project: project.clone(), ..commit.tx.task(id)? };
            task::arrive(commit, task, Action::Updated)?;
        }
        commit.tx.move_aliases(self.from, self.into)?;
        commit.tx.add_alias(&format!("name:{}", self.from), self.into)?;
        Ok((moved, archived))
    }
}
