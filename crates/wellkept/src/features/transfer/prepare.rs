//! Making a change of each entry of an import, and putting it through the gate.

use serde_json::json;

use super::line::{Entry, Standing};
use crate::{
    commit::{Exported, ExportedTask, Screened, Write, WriteFile, gate::Secrets},
    domain::{Error, Hold, Id, Kind, Memory, Result, Source, Status, Writer},
    features::task,
    policy::{Caller, path::FilePath},
};

/// An entry that has passed the gate.
pub(super) enum Prepared {
    Write(Box<Screened<Write>>),
    Exported(Box<Screened<Exported>>),
    File(Box<Screened<WriteFile>>),
    Task(Box<Screened<ExportedTask>>),
}

impl Prepared {
    pub(super) fn is_masked(&self) -> bool {
        match self {
            Self::Write(write) => write.masked,
            Self::Exported(line) => line.masked,
            Self::File(file) => file.masked,
            Self::Task(line) => line.masked,
        }
    }

    pub(super) fn as_write(&mut self) -> Option<&mut Screened<Write>> {
        if let Self::Write(write) = self { Some(write) } else { None }
    }
}

/// Only a person's import is believed about how a memory stood elsewhere.
pub(super) fn prepare(caller: &Caller, entry: Entry) -> Result<Prepared> {
    let by_person = caller.writer() == Writer::Person;
    let (mut draft, standing) = match entry {
        Entry::Exported(line) if by_person => {
            return Ok(Prepared::Exported(Screened::new(caller, *line)?.into()));
        }
        Entry::Exported(line) => match line.memory {
            Memory { path: Some(_), status: Status::Archived, .. } => {
                return Err(Error::forbidden("only a person can import an archived file"));
            }
            Memory { path: Some(path), text, .. } => {
                return prepare(caller, Entry::File { path, text });
            }
            memory => (memory.into(), Standing::default()),
        },
        Entry::File { path, text } => {
            let mut file = WriteFile::new(caller, &FilePath::parse(&path)?, text, None);
            file.new.source = Source::Tool;
            return Ok(Prepared::File(Screened::new(caller, file)?.into()));
        }
        Entry::Task(mut line) => {
            let masked = task::mask_feature_list(&mut line.task, &caller.settings.limits);
            let mut line = Screened::new(caller, *line)?;
            line.masked |= masked;
            return Ok(Prepared::Task(line.into()));
        }
        Entry::Draft(draft, standing) => {
            (*draft, if by_person { standing } else { Standing::default() })
        }
    };
    draft.source = draft.source.or(Some(Source::Tool));
    let mut write = Write::new(caller, draft, Secrets::Mask);
    write.is_imported = true;
    let memory = &mut write.new;
    // Equal records stay apart, so only an id tells that one has been imported before.
    if memory.kind == Kind::Record && memory.key.is_none() {
        let Memory { text, fields, project, thread, at, undated, .. } = &memory;
        let content = json!([text, fields, project, thread, (!undated).then_some(at)]);
        memory.id = Id::derived(&content.to_string());
    }
    memory.id = standing.id.unwrap_or(memory.id);
    memory.writer = standing.writer.unwrap_or(memory.writer);
    match standing.status {
        Some(Status::Pending) => memory.hold = Some(Hold::Policy),
        Some(Status::Archived) => {
            (memory.status, memory.archived_by) = (Status::Archived, Some(Writer::Person))
        }
        Some(Status::Active) | None => {}
    }
    Ok(Prepared::Write(Screened::new(caller, write)?.into()))
}
