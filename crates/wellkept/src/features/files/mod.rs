//! Anthropic's memory tool (`memory_20250818`).
//!
//! A file is a memory with a path, so no path ever reaches the disk, and history, export and recall
//! need nothing of their own. A folder is only what the paths of its files have in common.

mod change;
mod command;
mod edit;
mod keep;
mod path;
mod view;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use self::command::Command;
pub(crate) use self::{
    keep::{admit, check_exported},
    path::{FilePath, ROOT},
};
use crate::{
    api::{Role, Space},
    domain::{Error, Id, Result, Status},
    language::guard,
    store::{Record, Tx},
};

/// The content of a `tool_result` block.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub struct ToolReply {
    /// Text for the model; never empty.
    pub content: String,
    /// The command failed, and nothing was changed.
    pub is_error: bool,
}

impl From<Error> for ToolReply {
    /// A failure in the form that the model expects.
    fn from(error: Error) -> Self {
        // The failures for which the tool's documentation has words are whole sentences already.
        let message = error.to_string();
        let opening = if message.starts_with(char::is_uppercase) { "" } else { "Error: " };
        // A message may repeat part of the input.
        let content = format!("{opening}{}", guard::mask(&message).unwrap_or(message));
        Self { content, is_error: true }
    }
}

/// A file without its text, which [`Space::show`] gives.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub struct FileEntry {
    /// Stays the same through edits and renames.
    pub id: Id,
    /// Where it is, under `/memories`.
    pub path: String,
    /// The size of its text.
    pub bytes: usize,
    /// A pending file is open to the memory tool, but not to recall.
    pub status: Status,
    /// When it last changed.
    pub updated: Timestamp,
}

impl Space {
    /// Runs one command of the memory tool, given as the `input` of the model's `tool_use` block.
    ///
    /// Whoever holds this handle, the command has only an agent's powers. It is atomic, and on disk
    /// when this returns. Every failure comes back as a reply for the model.
    ///
    /// ```
    /// # use wellkept::{Engine, Role, SpaceId};
    /// # let home = tempfile::tempdir()?;
    /// # let space = Engine::builder().open(&home)?.space(SpaceId::default(), Role::Agent)?;
    /// let input = r#"{"command":"create","path":"/memories/plan.md","file_text":"Ship it"}"#;
    /// let reply = space.tool(serde_json::from_str(input)?);
    /// assert_eq!(reply.content, "File created successfully at: /memories/plan.md");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn tool(&self, input: Value) -> ToolReply {
        match self.limited_to(Role::Agent).run_command(input) {
            Ok(content) => ToolReply { content, is_error: false },
            Err(error) => error.into(),
        }
    }

    /// The files that the memory tool sees, or with `archived` the deleted and idle ones, by path.
    pub fn files(&self, archived: bool) -> Result<Vec<FileEntry>> {
        self.read(|tx| tx.files_under(ROOT, archived))
    }

    fn run_command(&self, input: Value) -> Result<String> {
        match Command::parse(input)? {
            Command::View { path, range } => self.view(&path, &range),
            Command::Change(change) => self.change_files(change),
        }
    }

    /// The file at a path; if there is none, the one that was archived there last.
    pub(crate) fn find_file(&self, tx: &mut Tx<'_>, path: &str) -> Result<Record> {
        self.files_known_at(tx, path)?.into_iter().next().ok_or_else(|| {
            Error::not_found("no file has that path; `wellkept files` lists the files")
        })
    }

    /// The file that was archived last at a path, even if another has taken its place.
    pub(crate) fn find_file_to_restore(&self, tx: &mut Tx<'_>, path: &str) -> Result<Record> {
        let mut files = self.files_known_at(tx, path)?.into_iter();
        let archived = files.find(|file| file.memory.status == Status::Archived);
        archived.map_or_else(|| self.find_file(tx, path), Ok)
    }

    /// Every file, live or archived, that the caller may see at a path; the live one first.
    fn files_known_at(&self, tx: &mut Tx<'_>, path: &str) -> Result<Vec<Record>> {
        let mut files = tx.files_at(FilePath::parse(path)?.as_str())?;
        files.retain(|file| self.may_see(&file.memory));
        Ok(files)
    }
}

/// Whether a caller who names a memory means a file's path, and not an id.
pub(crate) fn is_path(name: &str) -> bool {
    name.starts_with('/')
}
