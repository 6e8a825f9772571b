//! Carrying what a client has read from its own disk to a server's import, a line for each piece.

use std::io::Write;

use serde::{Deserialize, Serialize};

use super::{
    Import, folder,
    formats::{Content, Item},
    line::Entry,
};
use crate::{
    domain::{Draft, Error, Id, Limits, Result},
    language::text,
};

/// How every relayed line begins, which tells it from a draft.
const OPENING: &str = r#"{"relayed_from":"#;

#[derive(Serialize, Deserialize)]
struct Relayed {
    relayed_from: String,
    piece: Piece,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    note: Option<Id>,
}

/// As [`Content`], but with nothing that would make a server read its own disk.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Piece {
    Draft(Box<Draft>),
    Line(String),
    File { path: String, text: String },
    Failure(Error),
    Warning(String),
}

impl Item {
    /// Writes the item as JSON Lines that [`Import::add_json_lines`] takes just as
    /// [`Import::take`] would have taken the item. A folder is read now.
    #[doc(hidden)]
    pub fn relay(self, limits: &Limits, out: &mut dyn Write) -> Result<()> {
        let failed = |cause| Error::io("cannot pass the import on", cause);
        let note = self.note;
        let mut write = |relayed_from, piece| {
            let written = serde_json::to_writer(&mut *out, &Relayed { relayed_from, piece, note });
            written.map_err(Into::into).and_then(|()| writeln!(out)).map_err(failed)
        };
        let piece = match self.content {
            Content::Draft(draft) => Piece::Draft(draft),
            // As a string inside another line, a long one would be held twice, or pass the limit.
            Content::Line(line) if line.len() > limits.request_bytes => {
                return writeln!(out, "{line}").map_err(failed);
            }
            Content::Line(line) => Piece::Line(line),
            Content::Failure(error) => Piece::Failure(error),
            Content::Warning(warning) => Piece::Warning(warning),
            Content::MemoryFolder(root) => {
                return folder::read(&root, limits.file_bytes, &mut |at, path, text| {
                    write(at, text.map_or_else(Piece::Failure, |text| Piece::File { path, text }))
                });
            }
        };
        write(self.at, piece)
    }
}

impl Import<'_> {
    /// Takes `line` if [`Item::relay`] wrote it, and says whether it did.
    pub(super) fn take_relayed(&mut self, line: &str) -> Result<bool> {
        let relayed = line.starts_with(OPENING).then(|| text::parse_json(line).ok()).flatten();
        let Some(Relayed { relayed_from: at, piece, note }) = relayed else { return Ok(false) };
        let at = brief(&at);
        let content = match piece {
            Piece::Draft(draft) => Content::Draft(draft),
            Piece::Line(line) => Content::Line(line),
            Piece::Failure(error) => Content::Failure(Error::invalid(brief(&error.to_string()))),
            Piece::Warning(warning) => Content::Warning(brief(&warning)),
            Piece::File { path, text } => {
                self.batch_bytes += text.len();
                return self.push(at, Ok(Entry::File { path, text })).map(|()| true);
            }
        };
        self.take(Item { at, user: None, content, note }).map(|()| true)
    }
}

/// Places and messages are held until the report is made, so a client cannot choose their size.
fn brief(text: &str) -> String {
    text::shorten(text, 2000).into_owned()
}
