//! How files are kept, whoever writes them: the tool, an import, a restore or a review.
//!
//! A path has at most one live file, and a file is never also a folder. A change that must wait for
//! a person is not a separate proposal, as it is for other memories: the file itself becomes
//! pending, because the model goes on working with what it has just written.

use super::path::{FilePath, ancestors};
use crate::{
    api::Space,
    commit::{
        Ledger, Outcome,
        gate::{self, Secrets},
    },
    domain::{Draft, Error, Kind, Memory, Result, Status, Writer},
    features::review::Reason,
    store::{Action, Record, Usage},
};

/// Puts a file's text through the gate. Says whether a secret was masked.
pub(crate) fn admit(space: &Space, path: &str, text: String) -> Result<(Memory, bool)> {
    let path = FilePath::parse(path)?;
    path.require_usable()?;
    let mut file = Memory {
        kind: Kind::File,
        path: Some(path.as_str().to_owned()),
        project: None,
        ..gate::shape(Draft::new(text), space, &space.now())
    };
    let limits = &space.settings.limits;
    let masked = gate::screen(&mut file, limits, Secrets::Mask)?;
    if masked {
        // A mask can be longer than what it hides.
        gate::screen(&mut file, limits, Secrets::Mask)?;
    }
    file.hold = gate::distrust(&file);
    Ok((file, masked))
}

/// Holds an exported memory, which may have been edited, to what is true of every stored one: a
/// file has a usable path and neither project nor key, and nothing else has a path.
pub(crate) fn check_exported(memory: &mut Memory) -> Result<()> {
    if memory.kind != Kind::File {
        memory.path = None;
        return Ok(());
    }
    let path = FilePath::parse(path_of(memory))?;
    path.require_usable()?;
    memory.path = Some(path.as_str().to_owned());
    (memory.project, memory.key, memory.replaces) = (None, None, None);
    Ok(())
}

fn path_of(file: &Memory) -> &str {
    file.path.as_deref().unwrap_or_default()
}

impl Ledger<'_> {
    /// Stores `new`, which has passed the gate, as the caller's next version of `old`.
    pub(super) fn write_file(&mut self, old: Option<Record>, mut new: Memory) -> Result<Record> {
        if let Some(old) = old.as_ref().filter(|old| old.memory.status != Status::Archived) {
            if (&old.memory.path, &old.memory.text) == (&new.path, &new.text) {
                self.tx.add_usage(old.seq, Usage::once(self.now))?;
                return Ok(old.clone());
            }
            // A person approves words, so moving them does not call for another review.
            if old.memory.text == new.text {
                (new.hold, new.approved) = (old.memory.hold, old.memory.approved);
            }
        }
        new.hold = new.hold.or(gate::overreach(&new, self.space.settings.writes));
        let record = self.put_file(old, new)?;
        self.tx.add_usage(record.seq, Usage::once(self.now))?;
        Ok(record)
    }

    /// Makes an earlier version of a live file its newest.
    pub(crate) fn revert_file(&mut self, file: Record, mut earlier: Memory) -> Result<Record> {
        earlier.writer = self.space.writer();
        earlier.approved &= earlier.writer == Writer::Person;
        earlier.hold = gate::distrust(&earlier).filter(|_| !earlier.approved);
        self.write_file(Some(file), earlier)
    }

    /// Stores an imported file. A text that its path has had before does not come in again, so a
    /// repeated import undoes neither an edit nor a deletion.
    pub(crate) fn import_file(&mut self, mut new: Memory) -> Result<Outcome> {
        for known in self.tx.files_at(path_of(&new))? {
            let had = |file: &Memory| file.text == new.text;
            if had(&known.memory) || self.tx.versions(known.seq)?.iter().any(had) {
                return Ok(Outcome::Unchanged);
            }
        }
        let old = self.file_to_overwrite(path_of(&new))?;
        new.hold = new.hold.or(gate::overreach(&new, self.space.settings.writes));
        let outcome = match (new.hold, &old) {
            (Some(_), _) => Outcome::Held,
            (None, Some(_)) => Outcome::Updated,
            (None, None) => Outcome::Added,
        };
        self.put_file(old, new).map(|_| outcome)
    }

    /// Turns down a pending file. If it was in use before the changes that made it pending, it goes
    /// back to that version; otherwise it is archived.
    pub(crate) fn reject_file(&mut self, file: Record, because: String) -> Result<Record> {
        let mut versions = self.tx.versions(file.seq)?.into_iter().rev();
        let before = versions.find(|version| version.status != Status::Pending);
        let Some(before) = before.filter(|before| before.status == Status::Active) else {
            return self.archive(file, because);
        };
        if before.path != file.memory.path && self.obstacle(path_of(&before))?.is_some() {
            return self.archive(file, because);
        }
        self.log(&file, Action::Rejected)?;
        self.put_file(Some(file), before)
    }

    /// Whether another live file has `file`'s path.
    pub(crate) fn is_displaced(&mut self, file: &Memory) -> Result<bool> {
        Ok(self.tx.live_file(path_of(file))?.is_some_and(|holder| holder.memory.id != file.id))
    }

    /// Refuses to bring one more file into use unless there is a place for it.
    pub(crate) fn require_place(&mut self, file: &Memory) -> Result<()> {
        match self.tx.live_file(path_of(file))? {
            Some(holder) if holder.memory.id == file.id => Ok(()),
            _ => self.require_room(path_of(file)),
        }
    }

    /// The file whose history a new text at `path` continues: the live one, or else a deleted one.
    pub(super) fn file_to_overwrite(&mut self, path: &str) -> Result<Option<Record>> {
        FilePath::parse(path)?.require_usable()?;
        let old = self.tx.files_at(path)?.into_iter().next();
        if old.as_ref().is_none_or(|old| old.memory.status == Status::Archived) {
            self.require_room(path)?;
        }
        Ok(old)
    }

    fn require_room(&mut self, path: &str) -> Result<()> {
        self.require_free_path(path)?;
        let limit = self.space.settings.limits.files;
        if self.tx.count_files()? >= limit {
            return Err(Error::too_large(format!(
                "the limit of {limit} files (`limits.files`) is reached; delete or combine some"
            )));
        }
        Ok(())
    }

    pub(super) fn require_free_path(&mut self, path: &str) -> Result<()> {
        self.obstacle(path)?.map_or(Ok(()), |obstacle| Err(Error::conflict(obstacle)))
    }

    /// What keeps a file from being put at `path`.
    fn obstacle(&mut self, path: &str) -> Result<Option<String>> {
        if self.tx.has_file(path)? {
            return Ok(Some(format!("another file is now at {path}; rename or forget it first")));
        }
        if self.tx.has_folder(path)? {
            return Ok(Some(format!("{path} is a directory; choose another path")));
        }
        for folder in ancestors(path) {
            if self.tx.has_file(folder)? {
                return Ok(Some(format!(
                    "{folder} is a file, not a directory; choose another path"
                )));
            }
        }
        Ok(None)
    }

    /// Stores `new` as pending or active, as its hold says, and keeps the queue in step.
    fn put_file(&mut self, old: Option<Record>, mut new: Memory) -> Result<Record> {
        new.status = if new.hold.is_some() { Status::Pending } else { Status::Active };
        let record = match &old {
            Some(old) => self.revise(old, new)?,
            None => self.add(new)?,
        };
        self.tx.trim_versions(&record, self.space.settings.limits.file_history_bytes)?;
        match record.memory.hold {
            Some(_) => self.queue_held(&record, Reason::Held, None)?,
            None => self.tx.delete_flag(record.memory.id)?,
        }
        Ok(record)
    }
}
