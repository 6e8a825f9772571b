//! Bringing many memories in, in batches, each through the gate.

use std::{
    collections::{BTreeMap, HashSet},
    io::Read,
};

use jiff::Timestamp;

use super::{
    ImportReport,
    formats::{Content, Item, PIECE_BYTES},
    line::{Entry, Standing},
    reinstate::Screened,
};
use crate::{
    api::Space,
    commit::{
        Ledger, Outcome,
        gate::{self, Admitted, Secrets},
        merge,
    },
    domain::{Digest, Draft, Error, ErrorCode, Hold, Id, Memory, Result, Source, Status, Writer},
    features::{files, task::ExportedTask},
    language::{guard, text},
    search::index::Progress,
    store::{Record, Seq},
};

/// A batch is one transaction. These keep it short enough that other writers hardly wait.
const BATCH_ENTRIES: usize = 500;
const BATCH_BYTES: usize = 1 << 20;

/// Looking for duplicates holds every claim in memory, so after a larger import it is left to upkeep.
const MOST_COMPARED: usize = 50_000;

/// Beyond this many, warnings are only counted.
const WARNINGS_LISTED: usize = 100;

/// An import in progress. A bad entry is reported and the rest is kept; secrets are masked; and
/// importing the same again changes nothing. An error means that the store failed or is full, in
/// which case the batches before it stay and the import can simply be repeated.
#[must_use = "the last batch is written by `finish`"]
pub struct Import<'a> {
    pub(super) space: &'a Space,
    dry_run: bool,
    batch: Vec<(String, Prepared)>,
    pub(super) batch_bytes: usize,
    /// Values that their key has had before, by the memory that holds the key. A file that sets a
    /// key twice would, imported again, flip it back and forth; so only its last word counts.
    reverts: BTreeMap<Seq, (String, Prepared)>,
    /// What a dry run would have added, since the store cannot tell it.
    rehearsed: HashSet<(Option<String>, Option<String>, Digest)>,
    unlisted_warnings: usize,
    /// The projects, other than the current one, that entries of other tools have named.
    other_projects: HashSet<String>,
    began: Timestamp,
    /// When the first claim was written, if any was. Only claims can repeat or contradict others.
    claims_since: Option<Timestamp>,
    report: ImportReport,
}

/// An entry that has passed the gate.
enum Prepared {
    New(Box<Admitted>),
    Exported(Box<Screened>),
    File { file: Box<Memory>, masked: bool },
    Task { line: Box<ExportedTask>, masked: bool },
}

impl Space {
    /// Begins an import. With `dry_run` it only reports.
    pub fn import(&self, dry_run: bool) -> Result<Import<'_>> {
        self.require_writer()?;
        Ok(Import {
            space: self,
            dry_run,
            batch: Vec::new(),
            batch_bytes: 0,
            reverts: BTreeMap::new(),
            rehearsed: HashSet::new(),
            unlisted_warnings: 0,
            other_projects: HashSet::new(),
            began: self.now().timestamp(),
            claims_since: None,
            report: ImportReport::default(),
        })
    }
}

impl Import<'_> {
    /// Reads Wellkept's JSON Lines: drafts, or what [`Space::export`] wrote. `name` locates failures.
    pub fn add_json_lines(&mut self, name: &str, reader: impl Read) -> Result<()> {
        for (number, line) in text::lines(text::decode(reader), PIECE_BYTES) {
            if line.as_ref().map_or(Ok(false), |line| self.take_relayed(line))? {
                continue;
            }
            self.batch_bytes += line.as_ref().map_or(0, String::len);
            self.push(format!("{name}:{number}"), line.and_then(|line| Entry::parse(&line)))?;
        }
        Ok(())
    }

    /// Takes what a [`Reader`](crate::formats::Reader) has found, whoever's it is.
    pub fn take(&mut self, Item { at, content, .. }: Item) -> Result<()> {
        match content {
            Content::Draft(draft) => self.add(at, Ok(*draft)),
            Content::Line(line) => {
                self.batch_bytes += line.len();
                self.push(at, Entry::parse(&line))
            }
            Content::MemoryFolder(folder) => self.add_memory_folder(&folder),
            Content::Failure(error) => self.add(at, Err(error)),
            Content::Warning(warning) => {
                self.warn(&at, &warning);
                Ok(())
            }
        }
    }

    /// Takes one draft, or reports why the entry `at` some place could not be read as one.
    pub(crate) fn add(&mut self, at: String, draft: Result<Draft>) -> Result<()> {
        if let Ok(Draft { project: Some(project), .. }) = &draft
            && Some(project.as_str()) != self.space.project()
            && guard::find_secret(project).is_none()
            && self.other_projects.insert(project.clone())
        {
            self.warn(&at, &format!("what names the project {project} is recalled only there"));
        }
        self.batch_bytes += serde_json::to_vec(&draft.as_ref().ok()).map_or(0, |json| json.len());
        self.push(at, draft.map(|draft| Entry::Draft(Box::new(draft), Standing::default())))
    }

    /// Writes what is left, and returns once the new memories' vectors are stored too.
    pub fn finish(mut self, progress: Progress<'_>) -> Result<ImportReport> {
        self.flush(true)?;
        self.batch.extend(std::mem::take(&mut self.reverts).into_values());
        self.flush(false)?;
        if self.unlisted_warnings > 0 {
            self.report.warnings.push(format!("and {} more warnings", self.unlisted_warnings));
        }
        if !self.dry_run {
            if let Some(since) = self.claims_since.filter(|_| self.report.added <= MOST_COMPARED) {
                self.space.queue_suspects_since(since)?;
            }
            self.report.warnings.extend(self.space.embed_missing(progress));
        }
        Ok(self.report)
    }

    fn warn(&mut self, at: &str, warning: &str) {
        if self.report.warnings.len() < WARNINGS_LISTED {
            self.report.warnings.push(format!("{at}: {warning}"));
        } else {
            self.unlisted_warnings += 1;
        }
    }

    pub(super) fn push(&mut self, at: String, entry: Result<Entry>) -> Result<()> {
        match entry.and_then(|entry| self.prepare(entry)) {
            Ok(prepared) => self.batch.push((at, prepared)),
            Err(error) => self.report.fail(at, &error),
        }
        if self.batch.len() >= BATCH_ENTRIES || self.batch_bytes >= BATCH_BYTES {
            self.flush(true)?;
        }
        Ok(())
    }

    fn prepare(&self, entry: Entry) -> Result<Prepared> {
        let by_person = self.space.writer() == Writer::Person;
        let (mut draft, standing) = match entry {
            Entry::Exported(line) if by_person => {
                return Ok(Prepared::Exported(Box::new(Screened::new(self.space, *line)?)));
            }
            Entry::Exported(line) => match line.memory {
                // An agent's import has no say in standing, but must not undo a deletion.
                Memory { path: Some(_), status: Status::Archived, .. } => {
                    return Err(Error::forbidden("only a person can import an archived file"));
                }
                Memory { path: Some(path), text, .. } => {
                    return self.prepare(Entry::File { path, text });
                }
                memory => (memory.into(), Standing::default()),
            },
            Entry::File { path, text } => {
                let (file, masked) = files::admit(self.space, &path, text)?;
                let file = Box::new(Memory { source: Source::Tool, ..file });
                return Ok(Prepared::File { file, masked });
            }
            Entry::Task(mut line) => {
                let masked = line.screen(self.space)?;
                return Ok(Prepared::Task { line, masked });
            }
            Entry::Draft(draft, standing) if by_person => (*draft, standing),
            Entry::Draft(draft, _) => (*draft, Standing::default()),
        };
        draft.source = draft.source.or(Some(Source::Tool));
        let mut admitted = gate::admit(self.space, draft, Secrets::Mask)?;
        let memory = &mut admitted.memory;
        memory.id = standing.id.unwrap_or(memory.id);
        memory.writer = standing.writer.unwrap_or(memory.writer);
        match standing.status {
            Some(Status::Pending) => memory.hold = memory.hold.or(Some(Hold::Policy)),
            Some(Status::Archived) => memory.status = Status::Archived,
            Some(Status::Active) | None => {}
        }
        Ok(Prepared::New(Box::new(admitted)))
    }

    fn flush(&mut self, defer_reverts: bool) -> Result<()> {
        self.batch_bytes = 0;
        if self.batch.is_empty() {
            return Ok(());
        }
        let (space, dry_run) = (self.space, self.dry_run);
        space.note_anchors(self.batch.iter_mut().filter_map(|(_, prepared)| match prepared {
            Prepared::New(new) => Some(&mut new.memory),
            Prepared::Exported(_) | Prepared::File { .. } | Prepared::Task { .. } => None,
        }));
        let work = |ledger: &mut Ledger<'_>| {
            for (at, prepared) in std::mem::take(&mut self.batch) {
                match self.store(ledger, &at, prepared, defer_reverts) {
                    Ok(Some(outcome)) => self.report.count(outcome),
                    Ok(None) => {}
                    Err(error) if is_the_stores_fault(&error) => return Err(error),
                    Err(error) => self.report.fail(at, &error),
                }
            }
            Ok(())
        };
        if dry_run { space.rehearse(work) } else { space.write(work) }
    }

    /// Stores one entry; `None` if that is put off until the end.
    fn store(
        &mut self,
        ledger: &mut Ledger<'_>,
        at: &str,
        prepared: Prepared,
        defer_reverts: bool,
    ) -> Result<Option<Outcome>> {
        let mut new = match prepared {
            Prepared::New(new) => new,
            Prepared::Exported(line) => {
                self.report.masked += usize::from(line.masked);
                return ledger.reinstate(*line).map(Some);
            }
            Prepared::File { file, masked } => {
                self.report.masked += usize::from(masked);
                return ledger.import_file(*file).map(Some);
            }
            Prepared::Task { line, masked } => {
                self.report.masked += usize::from(masked);
                return ledger.reinstate_task(*line).map(Some);
            }
        };
        self.report.masked += usize::from(std::mem::take(&mut new.masked));
        new.memory.project = ledger.canonical_project(new.memory.project.take())?;
        if let Some(target) = ledger.target(&new)?.filter(|_| defer_reverts) {
            self.report.unchanged += usize::from(self.reverts.remove(&target.seq).is_some());
            let had = |old: &_| merge::same_value(old, &new.memory);
            if !had(&target.memory) && ledger.tx.versions(target.seq)?.iter().any(had) {
                self.reverts.insert(target.seq, (at.to_owned(), Prepared::New(new)));
                return Ok(None);
            }
        }
        let memory = &new.memory;
        if self.dry_run
            && !self.rehearsed.insert((memory.project.clone(), memory.slot(), memory.digest()))
        {
            return Ok(Some(Outcome::Unchanged));
        }
        let is_claim = memory.kind.is_claim();
        let offered = memory.clone();
        let outcome = ledger.import(*new)?;
        if outcome == Outcome::Unchanged {
            self.warn_of_loss(ledger, at, &offered)?;
        }
        if is_claim && matches!(outcome, Outcome::Added | Outcome::Updated) {
            self.claims_since.get_or_insert(ledger.now);
        }
        Ok(Some(outcome))
    }

    /// An entry that repeats a text is not stored, though its date or details may be new.
    fn warn_of_loss(&mut self, ledger: &mut Ledger<'_>, at: &str, offered: &Memory) -> Result<()> {
        // A note's date changes whenever its file is touched, so dates count only within one import.
        let differs = |old: &Memory| {
            merge::details_clash(old, offered)
                || (old.created >= self.began && !offered.undated && old.at != offered.at)
        };
        let known = ledger.tx.memories_by_digest(offered.project.as_deref(), &offered.digest())?;
        if let Some(first) = known.first().filter(|_| known.iter().all(|old| differs(&old.memory)))
        {
            let warning = format!(
                "it has the text of {}, whose date and details were kept; to keep both, make them \
                 dated episodes",
                first.memory.id
            );
            self.warn(at, &warning);
        }
        Ok(())
    }
}

impl Ledger<'_> {
    /// As [`Ledger::settle`], but what was forgotten, condensed, held or has expired since an
    /// earlier import does not come in again, and being imported again is not use.
    pub(super) fn import(&mut self, mut new: Admitted) -> Result<Outcome> {
        let memory = &mut new.memory;
        let known = self.tx.memories_by_digest(memory.project.as_deref(), &memory.digest())?;
        let slot = memory.slot();
        let has_it = |Record { memory: old, .. }: &Record| {
            let nothing_new = match old.hold {
                Some(_) => old.source == memory.source,
                None if old.status == Status::Archived || old.is_expired(self.now) => true,
                None => merge::reinforce(old, memory) == *old,
            };
            nothing_new
                && (slot.is_none() || old.slot() == slot)
                && !merge::details_clash(old, memory)
        };
        if known.iter().any(has_it) {
            return Ok(Outcome::Unchanged);
        }
        if self.tx.memory_by_id(memory.id)?.is_some() {
            memory.id = Id::random();
        }
        if let Some(newer) = self.superseding(&new)? {
            new.memory.status = Status::Archived;
            new.memory.archived_because = Some(format!("superseded by {newer}"));
        }
        if new.memory.status == Status::Archived {
            return self.add(new.memory).map(|_| Outcome::Added);
        }
        Ok(self.settle(new)?.outcome)
    }

    /// The later value that `new` would overwrite, as in a file that lists the newest first.
    fn superseding(&mut self, new: &Admitted) -> Result<Option<Id>> {
        let memory = &new.memory;
        if memory.undated || memory.hold.is_some() || new.replaces.is_some() {
            return Ok(None);
        }
        let holder = self.target(new)?.map(|holder| holder.memory);
        let is_later =
            |holder: &Memory| holder.at > memory.at && !merge::same_value(holder, memory);
        Ok(holder.filter(is_later).map(|holder| holder.id))
    }
}

fn is_the_stores_fault(error: &Error) -> bool {
    matches!(error.code(), ErrorCode::Unavailable | ErrorCode::Internal)
}
