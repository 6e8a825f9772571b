//! Bringing many memories in, in batches, each through the gate.

use std::{
    collections::{BTreeMap, HashSet},
    io::Read,
};

use jiff::Timestamp;

use super::{
    ImportReport,
    edited::{self, Note},
    formats::{Content, Item, PIECE_BYTES},
    line::{Entry, Standing},
    prepare::{Prepared, prepare},
};
use crate::{
    commit::{Commit, Screened, Write, WriteFile},
    domain::{Digest, Draft, Error, ErrorCode, Id, Memory, Outcome, Result, Status},
    features::{
        Context, anchors,
        encode::{self, Filled},
        judge,
    },
    language::{guard, text},
    policy::merge,
    search::index::{self, Progress},
    store::{Record, Seq},
};

/// A batch is one transaction. These keep it short enough that other writers hardly wait.
const BATCH_ENTRIES: usize = 500;
const BATCH_BYTES: usize = 1 << 20;

/// Beyond this many, warnings are only counted.
const WARNINGS_LISTED: usize = 100;

/// An import in progress. A bad entry is reported and the rest is kept; secrets are masked; and
/// importing the same again changes nothing. An error means that the store failed or is full, in
/// which case the batches before it stay and the import can simply be repeated.
#[must_use = "the last batch is written by `finish`"]
pub struct Import<'a> {
    pub(super) space: &'a Context,
    dry_run: bool,
    /// Each entry with its place, and the note that it is a passage of.
    batch: Vec<(String, Prepared, Option<Id>)>,
    /// The note that the last entry was from.
    note: Option<Note>,
    /// The notes of which something has failed, so that what seems to have gone may not have.
    spoilt: HashSet<Id>,
    pub(super) batch_bytes: usize,
    /// Undated values that their key has had before, by the memory that holds the key. A file that sets a
    /// key twice would, imported again, flip it back and forth; so only its last word counts.
    reverts: BTreeMap<Seq, (String, Prepared)>,
    /// What a dry run would have added, since the store cannot tell it.
    rehearsed: HashSet<(Option<String>, Option<String>, Digest)>,
    unlisted_warnings: usize,
    /// The projects, other than the current one, that entries of other tools have named.
    other_projects: HashSet<String>,
    began: Timestamp,

    report: ImportReport,
}

pub(crate) fn import(cx: &Context, dry_run: bool) -> Result<Import<'_>> {
    cx.caller.require_writer()?;
    Ok(Import {
        space: cx,
        dry_run,
        batch: Vec::new(),
        note: None,
        spoilt: HashSet::new(),
        batch_bytes: 0,
        reverts: BTreeMap::new(),
        rehearsed: HashSet::new(),
        unlisted_warnings: 0,
        other_projects: HashSet::new(),
        began: cx.caller.now().timestamp(),

        report: ImportReport::default(),
    })
}

impl Import<'_> {
    /// Reads Wellkept's JSON Lines: drafts, or what [`Space::export`](crate::Space::export) wrote. `name` locates failures.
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
    pub fn take(&mut self, Item { at, content, note, .. }: Item) -> Result<()> {
        // A note that is imported into two projects has memories in each.
        let project = self.space.caller.project().unwrap_or_default();
        let note = note.map(|note| Id::derived(&format!("{note} {project}")));
        match content {
            Content::Draft(draft) => self.add(at, Ok(*draft), note),
            Content::Line(line) => {
                self.batch_bytes += line.len();
                self.push(at, Entry::parse(&line))
            }
            Content::MemoryFolder(folder) => self.add_memory_folder(&folder),
            Content::Failure(error) => self.add(at, Err(error), note),
            Content::Warning(warning) => {
                self.warn(&at, &warning);
                Ok(())
            }
        }
    }

    /// Takes one draft, or reports why the entry `at` some place could not be read as one.
    pub(crate) fn add(&mut self, at: String, draft: Result<Draft>, note: Option<Id>) -> Result<()> {
        if let Ok(Draft { project: Some(project), .. }) = &draft
            && Some(project.as_str()) != self.space.caller.project()
            && guard::find_secret(project).is_none()
            && self.other_projects.insert(project.clone())
        {
            self.warn(&at, &format!("what names the project {project} is recalled only there"));
        }
        self.batch_bytes += serde_json::to_vec(&draft.as_ref().ok()).map_or(0, |json| json.len());
        self.push_from(
            note,
            at,
            draft.map(|draft| Entry::Draft(Box::new(draft), Standing::default())),
        )
    }

    /// Writes what is left, and returns once the new memories' vectors are stored too.
    pub fn finish(mut self, progress: Progress<'_>) -> Result<ImportReport> {
        self.write_rest()?;
        if !self.dry_run {
            let Filled { held, warnings } = encode::missing(self.space, progress)?;
            self.report.warnings.extend(warnings);
            self.report.held += held;
            self.report.added = self.report.added.saturating_sub(held);
            self.report.unjudged = judge::waiting(self.space)?;
        }
        Ok(self.report)
    }

    /// Writes what is left, and returns as soon as words find the new memories. Their vectors are left
    /// to [`Space::encode`](crate::Space::encode) or upkeep; a server makes them by itself.
    pub fn finish_unencoded(mut self) -> Result<ImportReport> {
        self.write_rest()?;
        if !self.dry_run {
            let index = self.space.index();
            index.build_all()?;
            match index.count_missing() {
                Ok(count) => self.report.unencoded = count,
                Err(error) => self.report.warnings.push(index::unavailable(&error)),
            }
            self.report.unjudged = judge::waiting(self.space)?;
            if self.report.unencoded > 0 {
                encode::later(self.space);
            }
        }
        Ok(self.report)
    }

    fn write_rest(&mut self) -> Result<()> {
        self.flush(true)?;
        let reverts = std::mem::take(&mut self.reverts).into_values();
        self.batch.extend(reverts.map(|(at, prepared)| (at, prepared, None)));
        self.flush(false)?;
        if self.note.is_some() {
            self.space.write_unless(self.dry_run, |commit| self.turn_to(commit, None))?;
        }
        if self.unlisted_warnings > 0 {
            self.report.warnings.push(format!("and {} more warnings", self.unlisted_warnings));
        }
        Ok(())
    }

    fn warn(&mut self, at: &str, warning: &str) {
        if self.report.warnings.len() < WARNINGS_LISTED {
            self.report.warnings.push(format!("{at}: {warning}"));
        } else {
            self.unlisted_warnings += 1;
        }
    }

    pub(super) fn push(&mut self, at: String, entry: Result<Entry>) -> Result<()> {
        self.push_from(None, at, entry)
    }

    fn push_from(&mut self, note: Option<Id>, at: String, entry: Result<Entry>) -> Result<()> {
        match entry.and_then(|entry| prepare(&self.space.caller, entry)) {
            Ok(prepared) => self.batch.push((at, prepared, note)),
            Err(error) => {
                self.spoilt.extend(note);
                self.report.fail(at, &error);
            }
        }
        if self.batch.len() >= BATCH_ENTRIES || self.batch_bytes >= BATCH_BYTES {
            self.flush(true)?;
        }
        Ok(())
    }

    fn flush(&mut self, defer_reverts: bool) -> Result<()> {
        self.batch_bytes = 0;
        let mut batch = std::mem::take(&mut self.batch);
        if batch.is_empty() {
            return Ok(());
        }
        anchors::note(
            self.space,
            batch.iter_mut().filter_map(|(_, prepared, _)| prepared.as_write()),
        );
        self.space.write_unless(self.dry_run, |commit| {
            for (at, prepared, note) in batch {
                self.turn_to(commit, note)?;
                self.report.masked += usize::from(defer_reverts && prepared.is_masked());
                let stored = match prepared {
                    Prepared::Write(write) if note.is_some() => self.passage(commit, &at, *write),
                    Prepared::Write(write) => self.store(commit, &at, *write, defer_reverts),
                    Prepared::Exported(line) => commit.apply(*line).map(|arrival| {
                        if let Some(item) = arrival.conflict {
                            let both = "it was changed in both stores, and both versions are kept";
                            self.warn(&at, &format!("{both}; choose in review item {item}"));
                        }
                        Some(arrival.outcome)
                    }),
                    Prepared::File(file) => import_file(commit, *file).map(Some),
                    Prepared::Task(line) => commit.apply(*line).map(Some),
                };
                self.account(at, stored)?;
            }
            Ok(())
        })
    }

    fn account(&mut self, at: String, stored: Result<Option<Outcome>>) -> Result<()> {
        match stored {
            Ok(outcome) => outcome.into_iter().for_each(|outcome| self.report.count(outcome)),
            Err(error) if is_the_stores_fault(&error) => return Err(error),
            Err(error) => self.report.fail(at, &error),
        }
        Ok(())
    }

    /// Finishes the note that was being read, unless it is the `next` too.
    fn turn_to(&mut self, commit: &mut Commit<'_>, next: Option<Id>) -> Result<()> {
        if self.note.as_ref().map(|note| note.id) == next {
            return Ok(());
        }
        if let Some(note) = &mut self.note {
            let (changed, removed) = note.close(commit, !self.spoilt.contains(&note.id))?;
            self.report.removed += removed;
            for (at, write) in changed {
                let stored = self.store(commit, &at, write, false);
                self.account(at, stored)?;
            }
        }
        self.note = next.map(|id| Note::open(commit, id)).transpose()?;
        Ok(())
    }

    /// As [`Self::store`], for a passage of the note that is being read.
    fn passage(
        &mut self,
        commit: &mut Commit<'_>,
        at: &str,
        mut write: Screened<Write>,
    ) -> Result<Option<Outcome>> {
        let Some(note) = &mut self.note else { return self.store(commit, at, write, false) };
        if let Some(outcome) = note.recognise(commit, &write.get().new)? {
            return Ok(Some(outcome));
        }
        write.resolve_project(commit)?;
        match edited::unnamed_twin(commit, &write.get().new)? {
            Some(twin) if twin.memory.status == Status::Active => write.replace(twin.memory.id),
            Some(_) => return Ok(Some(Outcome::Unchanged)),
            None => {}
        }
        note.put_off(at, write).map_or(Ok(None), |write| self.store(commit, at, write, false))
    }

    /// Stores one draft; `None` if that is put off until the end.
    fn store(
        &mut self,
        commit: &mut Commit<'_>,
        at: &str,
        mut write: Screened<Write>,
        defer_reverts: bool,
    ) -> Result<Option<Outcome>> {
        write.resolve_project(commit)?;
        let new = &write.get().new;
        let target = write.get().target(commit)?;
        if let Some(target) = target.as_ref().filter(|_| defer_reverts) {
            self.report.unchanged += usize::from(self.reverts.remove(&target.seq).is_some());
            let had = |old: &Memory| merge::same_value(old, new);
            if new.undated
                && !had(&target.memory)
                && commit.tx().versions_like(target.seq, new, false)?.iter().any(had)
            {
                self.reverts.insert(target.seq, (at.to_owned(), Prepared::Write(Box::new(write))));
                return Ok(None);
            }
        }
        if self.dry_run && !self.rehearsed.insert((new.project.clone(), new.slot(), new.digest())) {
            return Ok(Some(Outcome::Unchanged));
        }

        let known = commit.tx().memories_by_digest(new.project.as_deref(), &new.digest())?;
        // A note's date changes whenever its file is touched, so dates count only within one import.
        let differs = |Record { memory: old, .. }: &Record| {
            merge::details_clash(old, new)
                || (old.created >= self.began && !new.undated && old.at != new.at)
        };
        let loses_details =
            known.first().filter(|_| known.iter().all(differs)).map(|first| first.memory.id);
        // A key can return to a value that it once had.
        let is_latest = !new.undated && target.is_some_and(|target| target.memory.at < new.at);
        let mut known = known.iter().filter(|old| !is_latest || old.memory.superseded_by.is_none());
        let passage = self.note.as_ref().map(|note| (note, new.clone()));
        // An edited passage has to take its memory's place, even if some other has its words.
        let is_known =
            |old: &&Record| has_it(&old.memory, new, commit.now) && !write.get().is_correction();
        let (outcome, record) = match known.find(is_known) {
            Some(old) => (Outcome::Unchanged, old.clone()),
            None => commit
                .apply(write)
                .map(|done| (done.outcome, done.proposal.unwrap_or(done.record)))?,
        };
        passage.map_or(Ok(()), |(note, new)| note.link(commit, &new, &record))?;
        if let Some(id) = loses_details.filter(|_| outcome == Outcome::Unchanged) {
            let kept = "whose date and details were kept; to keep both, make them dated episodes";
            self.warn(at, &format!("it has the text of {id}, {kept}"));
        }
        Ok(Some(outcome))
    }
}

fn is_the_stores_fault(error: &Error) -> bool {
    matches!(error.code(), ErrorCode::Unavailable | ErrorCode::Internal)
}

/// Whether `old` is what an earlier import made of `new`. What was forgotten, condensed, held or has
/// expired since does not come in again, and being imported again is not use.
fn has_it(old: &Memory, new: &Memory, now: Timestamp) -> bool {
    let nothing_new = match old.hold {
        Some(_) => old.source == new.source,
        None if old.status == Status::Archived || old.is_expired(now) => true,
        None => merge::reinforce(old, new) == *old,
    };
    nothing_new
        && (new.key.is_none() || old.slot() == new.slot())
        && !merge::details_clash(old, new)
}

/// Stores a file. A text that its path has had before does not come in again, so a repeated import
/// undoes neither an edit nor a deletion.
fn import_file(commit: &mut Commit<'_>, file: Screened<WriteFile>) -> Result<Outcome> {
    let new = &file.get().new;
    let known = commit.tx().files_at(new.path.as_deref().unwrap_or_default())?;
    for known in &known {
        let had = |old: &Memory| old.text == new.text;
        if had(&known.memory) || commit.tx().versions(known.seq)?.iter().any(had) {
            return Ok(Outcome::Unchanged);
        }
    }
    Ok(match commit.apply(file)?.memory.hold {
        Some(_) => Outcome::Held,
        None if known.is_empty() => Outcome::Added,
        None => Outcome::Updated,
    })
}
