//! The five commands that change files, each in one transaction.

use super::{command::FileChange, edit, view};
use crate::{
    commit::{Commit, Forget, Screened, WriteFile, require_free_path},
    domain::{Error, Memory, Result, Status},
    features::{Context, encode},
    policy::path::{FilePath, ROOT},
    store::{Record, Seq, Usage},
};

const MASKED: &str = "Note: a secret in the text was masked and not stored. Record where a secret \
    is kept, never its value.";

/// A command under way.
struct Editor<'a, 'b> {
    commit: &'a mut Commit<'b>,
    /// The files whose passages may need encoding.
    written: Vec<Seq>,
    /// What the reply must add.
    notes: Vec<&'static str>,
}

pub(super) fn run(cx: &Context, change: FileChange) -> Result<String> {
    let (reply, written, notes) = cx.write(|commit| {
        let mut editor = Editor { commit, written: Vec::new(), notes: Vec::new() };
        Ok((editor.apply(change)?, editor.written, editor.notes))
    })?;
    encode::written(cx, &written);
    Ok([reply.as_str()].into_iter().chain(notes).collect::<Vec<_>>().join("\n"))
}

impl Editor<'_, '_> {
    fn apply(&mut self, change: FileChange) -> Result<String> {
        match change {
            FileChange::Create { path, text } => {
                self.save(None, &path, text)?;
                Ok(format!("File created successfully at: {path}"))
            }
            FileChange::Replace { path, old, new } => {
                let file = self.file(&path, ". Please provide a valid path.")?;
                let (text, line) = edit::replace(&path, &file.memory.text, &old, &new)?;
                let saved = self.save(Some(file), &path, text)?;
                let header = "The memory file has been edited. Here is the snippet showing the \
                    change (with line numbers):";
                let limit = self.commit.caller.settings.limits.view_characters;
                Ok(view::snippet(header.into(), &saved.text, line, limit))
            }
            FileChange::Insert { path, line, text } => {
                let file = self.file(&path, "")?;
                let text = edit::insert(&file.memory.text, line, &text)?;
                self.save(Some(file), &path, text)?;
                Ok(format!("The file {path} has been edited."))
            }
            FileChange::Delete { path } => self.delete(&path),
            FileChange::Rename { from, to } => self.rename(&from, &to),
        }
    }

    fn delete(&mut self, path: &FilePath) -> Result<String> {
        let mut archived = true;
        for file in self.tree(path)? {
            let file = self.load(&file)?;
            archived &= self.commit.submit(Forget { stored: file, reason: None })?.memory.status
                == Status::Archived;
        }
        Ok(if archived {
            format!("Successfully deleted {path}")
        } else {
            format!("Deleting {path} needs the user's approval, and has been put to them.")
        })
    }

    fn rename(&mut self, from: &FilePath, to: &FilePath) -> Result<String> {
        let files = self.tree(from)?;
        to.require_usable()?;
        let tx = self.commit.tx();
        if tx.has_file(to.as_str())? || tx.has_folder(to.as_str())? {
            return Err(Error::conflict(format!("Error: The destination {to} already exists")));
        }
        if to.is_within(from.as_str()) {
            return Err(Error::invalid(format!("{from} cannot be moved into itself")));
        }
        require_free_path(tx, to.as_str())?;
        for file in files {
            let path = FilePath::parse(&file.replacen(from.as_str(), to.as_str(), 1))?;
            let old = self.load(&file)?;
            let text = old.memory.text.clone();
            self.save(Some(old), &path, text)?;
        }
        Ok(format!("Successfully renamed {from} to {to}"))
    }

    fn save(&mut self, old: Option<Record>, path: &FilePath, text: String) -> Result<Memory> {
        let caller = self.commit.caller;
        let write = Screened::new(caller, WriteFile::new(caller, path, text, old))?;
        let (masked, used) = (write.masked, Usage::once(self.commit.now));
        let Record { seq, memory } = self.commit.apply(write)?;
        self.commit.tx().add_usage(seq, used)?;
        self.written.push(seq);
        for note in masked.then_some(MASKED).into_iter().chain(memory.hold.map(view::warning)) {
            if !self.notes.contains(&note) {
                self.notes.push(note);
            }
        }
        Ok(memory)
    }

    /// The file to edit. `advice` ends the words that the documentation has for a missing one.
    fn file(&mut self, path: &FilePath, advice: &str) -> Result<Record> {
        if path.as_str() != ROOT {
            path.require_changeable()?;
        }
        self.commit.tx().live_file(path.as_str())?.ok_or_else(|| missing(path, advice))
    }

    /// The paths of the file at `path`, or of all the files beneath it.
    fn tree(&mut self, path: &FilePath) -> Result<Vec<String>> {
        path.require_changeable()?;
        if self.commit.tx().has_file(path.as_str())? {
            return Ok(vec![path.as_str().to_owned()]);
        }
        let files = self.commit.tx().files_under(path.as_str(), false)?;
        if files.is_empty() {
            return Err(missing(path, ""));
        }
        Ok(files.into_iter().map(|file| file.path).collect())
    }

    fn load(&mut self, path: &str) -> Result<Record> {
        self.commit.tx().live_file(path)?.ok_or_else(|| Error::damaged("a listed file is missing"))
    }
}

fn missing(path: &FilePath, advice: &str) -> Error {
    Error::not_found(format!("Error: The path {path} does not exist{advice}"))
}
