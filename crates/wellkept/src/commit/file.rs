//! Writing a file, whoever does: the memory tool, an import, a restore or a review.
//!
//! A path has at most one live file, and a file is never also a folder. A change that must wait for
//! a person is not a separate proposal, as it is for other memories: the file itself becomes
//! pending, because the model goes on working with what it has just written.

use super::{
    Change, Commit,
    gate::{self, Secrets},
};
use crate::{
    domain::{Draft, Error, Kind, Memory, Reason, Result, Status, Writer},
    policy::{
        Caller,
        authority::{Act, Intent, Verdict},
        path::{self, FilePath},
    },
    store::{Action, Record, Tx},
};

/// A text for a path, as the next version of `stored` or else of whatever was last at that path.
pub(crate) struct WriteFile {
    pub(crate) new: Memory,
    stored: Option<Record>,
}

impl WriteFile {
    pub(crate) fn new(
        caller: &Caller,
        path: &FilePath,
        text: String,
        stored: Option<Record>,
    ) -> Self {
        let path = Some(path.as_str().to_owned());
        let new =
            Memory { kind: Kind::File, path, project: None, ..caller.compose(Draft::new(text)) };
        Self { new, stored }
    }

    pub(super) fn reverted(stored: Record, mut earlier: Memory, caller: &Caller) -> Self {
        earlier.writer = caller.writer();
        earlier.approved &= earlier.writer == Writer::Person;
        Self { new: earlier, stored: Some(stored) }
    }

    fn live(&self) -> Option<&Record> {
        self.stored.as_ref().filter(|stored| stored.memory.status != Status::Archived)
    }
}

impl Change for WriteFile {
    type Applied = Record;

    fn screen(&mut self, caller: &Caller) -> Result<bool> {
        FilePath::parse(path_of(&self.new))?.require_usable()?;
        let masked = gate::screen(&mut self.new, &caller.settings.limits, Secrets::Mask)?;
        self.new.hold = gate::distrust(&self.new).filter(|_| !self.new.approved);
        Ok(masked)
    }

    fn load(&mut self, commit: &mut Commit<'_>) -> Result<()> {
        if self.stored.is_none() {
            self.stored = commit.tx.files_at(path_of(&self.new))?.into_iter().next();
        }
        match self.live() {
            None => require_place(commit, &self.new)?,
            // A person approves words, so moving them does not call for another review.
            Some(Record { memory: old, .. }) if old.text == self.new.text => {
                (self.new.hold, self.new.approved) = (old.hold, old.approved);
            }
            Some(_) => {}
        }
        Ok(())
    }

    /// Files are the agent's own notes, so what one said before does not stand in its way.
    fn act(&self) -> Act<'_> {
        Act::Write { new: &self.new, intent: Intent::Edit, stored: None, hidden: None }
    }

    fn apply(mut self, verdict: Verdict, commit: &mut Commit<'_>) -> Result<Record> {
        let is_same = |old: &&Record| {
            (&old.memory.path, &old.memory.text) == (&self.new.path, &self.new.text)
        };
        if let Some(same) = self.live().filter(is_same) {
            return Ok(same.clone());
        }
        if let Verdict::Hold(hold, _) = verdict {
            self.new.hold = Some(hold);
        }
        put(commit, self.stored, self.new)
    }
}

/// Turns down a pending file. If it was in use before the changes that made it pending, it goes back
/// to that version; otherwise it is archived.
pub(super) fn reject(commit: &mut Commit<'_>, file: Record, because: String) -> Result<Record> {
    let mut versions = commit.tx.versions(file.seq)?.into_iter().rev();
    let before = versions.find(|version| version.status != Status::Pending);
    let Some(before) = before.filter(|before| before.status == Status::Active) else {
        return commit.archive(file, because);
    };
    if before.path != file.memory.path && obstacle(&mut commit.tx, path_of(&before))?.is_some() {
        return commit.archive(file, because);
    }
    commit.log(file.memory.id, Action::Rejected)?;
    put(commit, Some(file), before)
}

/// Refuses to bring one more file into use unless there is a place for it.
pub(super) fn require_place(commit: &mut Commit<'_>, file: &Memory) -> Result<()> {
    require_free_path(&mut commit.tx, path_of(file))?;
    let limit = commit.caller.settings.limits.files;
    if commit.tx.count_files()? >= limit {
        return Err(Error::too_large(format!(
            "the limit of {limit} files (`limits.files`) is reached; delete or combine some"
        )));
    }
    Ok(())
}

pub(crate) fn require_free_path(tx: &mut Tx<'_>, path: &str) -> Result<()> {
    obstacle(tx, path)?.map_or(Ok(()), |obstacle| Err(Error::conflict(obstacle)))
}

/// What keeps a file from being put at `path`.
fn obstacle(tx: &mut Tx<'_>, path: &str) -> Result<Option<String>> {
    if tx.has_file(path)? {
        return Ok(Some(format!("another file is now at {path}; rename or forget it first")));
    }
    if tx.has_folder(path)? {
        return Ok(Some(format!("{path} is a directory; choose another path")));
    }
    for folder in path::ancestors(path) {
        if tx.has_file(folder)? {
            return Ok(Some(format!("{folder} is a file, not a directory; choose another path")));
        }
    }
    Ok(None)
}

/// Stores `new` as pending or active, as its hold says, and keeps the queue in step.
fn put(commit: &mut Commit<'_>, old: Option<Record>, mut new: Memory) -> Result<Record> {
    new.status = if new.hold.is_some() { Status::Pending } else { Status::Active };
    let record = match &old {
        Some(old) => commit.revise(old, new)?,
        None => commit.add(new)?,
    };
    match record.memory.hold {
        Some(_) => commit.queue_held(&record, Reason::Held, None)?,
        None => commit.tx.delete_flag(record.memory.id)?,
    }
    Ok(record)
}

pub(super) fn path_of(file: &Memory) -> &str {
    file.path.as_deref().unwrap_or_default()
}
