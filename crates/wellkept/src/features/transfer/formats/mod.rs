//! Reading what other memory tools, and people, have written.
//!
//! A [`Reader`] turns a file, a folder or a stream into [`Item`]s, and needs no store.
//! [`Import::take`](crate::Import::take) passes each through the gate.
//!
//! ```
//! use wellkept::formats::{Content, Reader};
//!
//! let pasted = "[2026-03-04] - Drinks green tea\n";
//! let mut texts = Vec::new();
//! Reader::default().read("pasted", pasted.as_bytes(), &mut |item| {
//!     if let Content::Draft(draft) = item.content {
//!         texts.push((item.at, draft.text));
//!     }
//!     Ok(())
//! })?;
//! assert_eq!(texts, [("pasted:1".to_owned(), "Drinks green tea".to_owned())]);
//! # Ok::<(), wellkept::Error>(())
//! ```

mod assistants;
mod basic_memory;
mod cursor;
mod detect;
pub(crate) mod frames;
mod graph;
mod item;
mod json;
mod langgraph;
mod markup;
mod notes;
mod pasted;
mod place;
mod reasons;
mod record;
mod split;
mod table;
#[cfg(test)]
mod tests;
mod time;
mod walk;

use std::io::{self, BufRead, Read};

use flate2::read::MultiGzDecoder;

use self::{item::Sink, place::Place};
pub use self::{
    item::{Content, Item},
    time::DateOrder,
};
use crate::{
    domain::{Error, Limits, Result, named_enum},
    language::text,
};

/// How much of an input is looked at to tell its format.
const HEAD_BYTES: u64 = 64 << 10;

/// The most that is held at once: a line, a JSON record or a note. An exported memory comes with its
/// whole history, so this is far more than any one text.
pub(super) const PIECE_BYTES: usize = 64 << 20;

/// A text that runs on past this is ended at its next gap, since checking it takes several copies.
const PASSAGE_BYTES: usize = 4 << 20;

const GZIP_MARK: &[u8] = b"\x1F\x8B";

named_enum! {
    /// How memories are written down.
    pub enum Format {
        /// Wellkept's own JSON Lines: drafts, or an export.
        Jsonl = "jsonl",
        /// A JSON array of the same objects.
        Json = "json",
        /// A dump of mem0's `get_all`, or a reply of its API.
        Mem0 = "mem0",
        /// The knowledge graph of the MCP reference memory server.
        McpMemory = "mcp-memory",
        /// Claude Code's auto memory: `MEMORY.md` and a note for each topic.
        ClaudeMemory = "claude-memory",
        /// The notes of basic-memory, with observations and relations.
        BasicMemory = "basic-memory",
        /// Markdown or plain notes, a memory for each section.
        Markdown = "markdown",
        /// A table with a header, a memory for each row.
        Csv = "csv",
        /// A memory on each line, perhaps after a date: `[2026-03-04] - text`.
        Lines = "lines",
        /// The `memories` folder of Anthropic's memory tool, whose files stay files.
        MemoryTool = "memory-tool",
    }
}

/// Reads any [`Format`]. Reading fails only if `each` does: what is wrong with the input is an item.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Reader {
    /// By default it is told from each input's name and beginning.
    pub format: Option<Format>,
    /// The column or key that holds the text, if it has none of the usual names.
    pub text_field: Option<String>,
    /// How to read a date such as 03/04/2026. Without this it is refused.
    pub date_order: Option<DateOrder>,
    /// A longer text from another tool is split.
    pub text_bytes: usize,
}

impl Default for Reader {
    fn default() -> Self {
        let text_bytes = Limits::default().text_bytes;
        Self { format: None, text_field: None, date_order: None, text_bytes }
    }
}

impl Reader {
    /// Reads a stream, which may be compressed with gzip. `name` locates its items, and its ending
    /// hints at the format. The disk is not touched.
    pub fn read(
        &self,
        name: &str,
        mut input: impl Read,
        each: &mut dyn FnMut(Item) -> Result<()>,
    ) -> Result<()> {
        self.read_input(None, &mut input, &mut Sink::new(self, name, each))
    }

    fn read_input(
        &self,
        place: Option<Place<'_>>,
        input: &mut dyn Read,
        sink: &mut Sink<'_>,
    ) -> Result<()> {
        let opened = open(input).map_err(|cause| Error::io("cannot be read", cause));
        let (head, input) = match opened {
            Ok((head, _)) if head.trim().is_empty() && head.len() < HEAD_BYTES as usize => {
                return sink.warn(0, "it is empty");
            }
            Ok(opened) => opened,
            Err(error) => return sink.fail(0, error),
        };
        match detect::format(self, sink.name, &head) {
            Ok(Format::Jsonl | Format::Json | Format::Mem0 | Format::McpMemory) => {
                json::read(&head, input, sink)
            }
            Ok(Format::ClaudeMemory | Format::BasicMemory | Format::Markdown) => {
                notes::read(place, input, sink)
            }
            Ok(Format::Csv) => table::read(&head, input, sink),
            Ok(Format::Lines) => pasted::read(input, sink),
            Ok(Format::MemoryTool) => {
                sink.fail(0, Error::invalid("the memory tool keeps a folder; name that"))
            }
            Err(error) => sink.fail(0, error),
        }
    }
}

/// The beginning of an input, and all of it, as UTF-8.
fn open(input: &mut dyn Read) -> io::Result<(String, impl BufRead)> {
    let (mark, input) = peek(input, GZIP_MARK.len() as u64)?;
    let input: Box<dyn Read> =
        if mark == GZIP_MARK { Box::new(MultiGzDecoder::new(input)) } else { Box::new(input) };
    let (head, input) = peek(text::decode(input), HEAD_BYTES)?;
    Ok((String::from_utf8_lossy(&head).into_owned(), io::BufReader::new(input)))
}

fn peek(mut input: impl Read, count: u64) -> io::Result<(Vec<u8>, impl Read)> {
    let mut head = Vec::new();
    input.by_ref().take(count).read_to_end(&mut head)?;
    Ok((head.clone(), io::Cursor::new(head).chain(input)))
}
