//! Destroying memories, with everything that was made from them.
//!
//! The rows go in one transaction, which also records the erasure as unfinished. The clean-up of
//! files and backups follows; if it is blocked or killed, the record makes a later one do it.

use std::collections::{BTreeSet, HashMap};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::files::FilePath;
use crate::{
    api::{Engine, Role, Space},
    commit::Ledger,
    domain::{Error, ErrorCode, Id, Memory, Result},
    store::{Access, Action, Copies, Database, Erasure, Scrubbed, Tx},
};

/// With an id after it, the reason given for archiving a duplicate. It is a stored format: erasure
/// follows it, here and in `store::erasures`.
pub(crate) const MERGED_INTO: &str = "merged into";

/// What to erase.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum EraseTarget {
    /// The memory, file or task with this id, or a unique beginning of it. A path is taken as [`Self::Path`].
    Id(String),
    /// The file at this path under `/memories`, or every file in the folder, deleted ones too.
    Path(String),
    /// The task that the current project knows by this name.
    Task(String),
    /// Everything in the space, in every project.
    All,
}

/// Proof of an erasure. It holds ids and never content.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub struct Receipt {
    /// Names this erasure.
    pub id: Id,
    /// When it happened.
    pub at: Timestamp,
    /// The memories, files and tasks that were destroyed.
    pub erased: Vec<Id>,
    /// The summaries that were written again without them.
    pub rebuilt: Vec<Id>,
    /// Whether the whole space was erased.
    pub whole_space: bool,
    /// What is left of the clean-up. Whatever it says, nothing erased is served again.
    #[serde(flatten)]
    pub clean_up: CleanUp,
}

/// How far the removal of erased text from the store's files and backups has got.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub struct CleanUp {
    /// No trace is left in the files that Wellkept manages.
    pub complete: bool,
    /// What stands in the way, and anything else that a person should know.
    pub notes: Vec<String>,
}

impl Space {
    /// Destroys the target with its versions, search data and review items, the proposals to change
    /// it, the duplicates merged into it and its part in summaries. It is then removed from the
    /// store's free pages, its log and its backups. There is no way back.
    ///
    /// # Errors
    ///
    /// `forbidden` for an agent, and `not_found` if the target names nothing. A clean-up that could
    /// not be finished is no error: the receipt says so.
    pub fn erase(&self, target: &EraseTarget) -> Result<Receipt> {
        self.require_person("erase")?;
        self.require_writer()?;
        let copies = self.engine.0.database.copies()?;
        let done = self.unmetered().write(|ledger| {
            let (named, whole_space) = (ledger.named_by(target)?, *target == EraseTarget::All);
            let mut erasure = Erasure {
                id: Id::random(),
                at: ledger.now,
                tenant: self.id.tenant().to_owned(),
                user: self.id.user().map(str::to_owned),
                whole_space,
                ids: Vec::new(),
            };
            let destroyed = if whole_space {
                ledger.wipe(erasure.id)?;
                Destroyed { erased: named, rebuilt: Vec::new() }
            } else {
                erasure.ids = ledger.with_offshoots(named)?;
                ledger.destroy(&erasure.ids)?
            };
            ledger.tx.record_erasure(&erasure, copies.is_none())?;
            Ok((erasure, destroyed))
        });
        // This also runs after a refusal, because the caller may be repeating an erasure that was
        // killed between its transaction and its clean-up.
        let clean_up =
            copies.map_or_else(CleanUp::left_to_server, |copies| self.engine.scrub(&*copies));
        let (Erasure { id, at, whole_space, .. }, Destroyed { erased, rebuilt }) = done?;
        self.embed_rebuilt(&rebuilt);
        Ok(Receipt { id, at, erased, rebuilt, whole_space, clean_up })
    }

    /// Summaries that are left without vectors are still found by their words, so this cannot fail.
    fn embed_rebuilt(&self, summaries: &[Id]) {
        let seqs = self.read(|tx| {
            let records = summaries.iter().filter_map(|id| tx.memory_by_id(*id).transpose());
            records.map(|record| Ok(record?.seq)).collect::<Result<Vec<_>>>()
        });
        if let Some(seqs) = seqs.ok().filter(|seqs| !seqs.is_empty()) {
            self.embed_written(&seqs);
        }
    }
}

/// What an erasure came to in one copy of the store.
#[derive(Default)]
struct Destroyed {
    erased: Vec<Id>,
    rebuilt: Vec<Id>,
}

impl Destroyed {
    fn is_empty(&self) -> bool {
        self.erased.is_empty() && self.rebuilt.is_empty()
    }
}

impl CleanUp {
    fn done() -> Self {
        Self { complete: true, notes: Vec::new() }
    }

    fn left_to_server() -> Self {
        let note = "The rows are gone. The database server's own files, log and backups may hold \
                    them for as long as it keeps those.";
        Self { notes: vec![note.into()], ..Self::done() }
    }
}

impl Engine {
    /// Finishes the clean-up of erasures that were blocked or interrupted, if there are any.
    /// Upkeep, backups and further erasures do this too.
    pub fn finish_erasures(&self) -> Result<CleanUp> {
        Ok(self.0.database.copies()?.map_or_else(CleanUp::done, |copies| self.scrub(&*copies)))
    }

    pub(crate) fn scrub(&self, copies: &dyn Copies) -> CleanUp {
        match copies.scrub(&|copy, erasure| self.replay(copy, erasure)) {
            Ok(Scrubbed { unfinished, notes }) => CleanUp { complete: !unfinished, notes },
            Err(error) => CleanUp {
                complete: false,
                notes: vec![format!(
                    "The store's files may still hold the erased text: {error}. Once that is put \
                     right, run `wellkept erase --finish`."
                )],
            },
        }
    }

    /// Carries out an erasure in a copy of the store. What was made from the erased is looked for
    /// again, because the copy may hold summaries and proposals that the store no longer did.
    pub(crate) fn replay(&self, copy: &dyn Database, erasure: &Erasure) -> Result<()> {
        let space = Space::new(self.clone(), erasure.space()?, Role::Person);
        let tx = Tx::begin(copy, &space.id, Access::Write)?;
        let mut ledger = Ledger { tx, space: &space, now: erasure.at };
        let held_nothing = if erasure.whole_space {
            ledger.wipe(erasure.id)? == 0
        } else {
            let ids = ledger.with_offshoots(erasure.ids.clone())?;
            ledger.destroy(&ids)?.is_empty()
        };
        ledger.tx.record_erasure(erasure, held_nothing)?;
        ledger.tx.commit()
    }
}

impl Ledger<'_> {
    fn named_by(&mut self, target: &EraseTarget) -> Result<Vec<Id>> {
        match target {
            EraseTarget::Id(id) if id.starts_with('/') => {
                self.named_by(&EraseTarget::Path(id.clone()))
            }
            EraseTarget::Id(id) => match self.space.find(&mut self.tx, id) {
                Err(error) if error.code() == ErrorCode::NotFound => {
                    let tasks = Id::range(id).map(|range| self.tx.tasks_by_id(range));
                    match &tasks.transpose()?.unwrap_or_default()[..] {
                        [task] => Ok(vec![task.id]),
                        _ => Err(error),
                    }
                }
                found => Ok(vec![found?.memory.id]),
            },
            EraseTarget::Path(path) => {
                let ids = self.tx.file_ids_within(FilePath::parse(path)?.as_str())?;
                if ids.is_empty() {
                    return Err(Error::not_found(
                        "no file or folder has that path; `files` lists them",
                    ));
                }
                Ok(ids)
            }
            EraseTarget::Task(name) => match self.space.task_named(&mut self.tx, name)? {
                Some(task) => Ok(vec![task.id]),
                None => Err(Error::not_found("no task here has that name; `task list` shows them")),
            },
            EraseTarget::All => Ok([self.tx.memory_ids()?, self.tx.task_ids(None)?].concat()),
        }
    }

    /// `ids` and, however indirectly, every memory that is another wording of one of them.
    fn with_offshoots(&mut self, mut ids: Vec<Id>) -> Result<Vec<Id>> {
        let mut offshoots: HashMap<Id, Vec<Id>> = HashMap::new();
        for record in self.tx.possible_offshoots()? {
            for stem in stems(&record.memory) {
                offshoots.entry(stem).or_default().push(record.memory.id);
            }
        }
        let mut seen: BTreeSet<Id> = ids.iter().copied().collect();
        let mut next = 0;
        while let Some(&id) = ids.get(next) {
            let mut found = offshoots.remove(&id).unwrap_or_default();
            found.extend(self.tx.take_absorbed(id)?);
            found.extend(self.tx.tasks_by_id((id, id))?.pop().and_then(|task| task.episode));
            ids.extend(found.into_iter().filter(|id| seen.insert(*id)));
            next += 1;
        }
        Ok(ids)
    }

    /// Removes those of `ids` that are here, and their part in summaries.
    fn destroy(&mut self, ids: &[Id]) -> Result<Destroyed> {
        let mut destroyed = Destroyed::default();
        for &id in ids {
            if let Some(record) = self.tx.memory_by_id(id)? {
                self.remove(record.seq)?;
            } else if self.tx.tasks_by_id((id, id))?.is_empty() {
                continue;
            } else {
                self.tx.delete_task(id)?;
            }
            destroyed.erased.push(id);
        }
        for summary in self.rebuild_summaries_without(ids)? {
            match self.tx.memory_by_id(summary)? {
                Some(_) => destroyed.rebuilt.push(summary),
                None => destroyed.erased.push(summary),
            }
        }
        for &id in &destroyed.erased {
            self.tx.log(id, Action::Erased, &self.space.actor, self.now)?;
        }
        Ok(destroyed)
    }

    /// Empties the space, log and all, leaves one entry that says who did, and counts the rows.
    fn wipe(&mut self, erasure: Id) -> Result<u64> {
        let rows = self.tx.wipe()?;
        self.tx.log(erasure, Action::Wiped, &self.space.actor, self.now)?;
        Ok(rows)
    }
}

/// The memories that this one was proposed for, or was merged into.
fn stems(memory: &Memory) -> impl Iterator<Item = Id> {
    let because = memory.archived_because.as_deref();
    let merged = because.and_then(|because| because.strip_prefix(MERGED_INTO)?.trim().parse().ok());
    memory.replaces.into_iter().chain(merged)
}
