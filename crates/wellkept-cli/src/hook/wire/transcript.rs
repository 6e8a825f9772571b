//! What the end of a conversation's transcript says about the prompt at hand.

use std::{
    fs::{File, Metadata},
    io::{self, Read, Seek, SeekFrom},
    path::Path,
};

use serde_json::Value;
use wellkept::{CaptureRequest, text};

const TAIL_BYTES: u64 = 1 << 20;

/// It may begin in the middle of a line.
#[derive(Default)]
pub struct Tail(String);

impl Tail {
    pub(super) fn read(path: &Path) -> io::Result<Self> {
        // Opening a pipe would wait for ever.
        let size =
            path.metadata().ok().filter(Metadata::is_file).ok_or(io::ErrorKind::NotFound)?.len();
        let (mut file, mut bytes) = (File::open(path)?, Vec::new());
        file.seek(SeekFrom::Start(size.saturating_sub(TAIL_BYTES)))?;
        file.take(TAIL_BYTES).read_to_end(&mut bytes)?;
        Ok(Self(String::from_utf8_lossy(&bytes).into_owned()))
    }

    /// Whether the host wrote the prompt, or an agent scheduled it for itself.
    pub(super) fn shows_untyped(&self, id: Option<&str>, prompt: &str) -> bool {
        let rows = |needle| {
            let lines = self.0.lines().filter(move |line| line.contains(needle));
            lines.filter_map(|line| text::parse_json::<Value>(line).ok())
        };
        let own =
            id.and_then(|id| rows(id).find(|row| row["promptId"] == id && row["type"] == "user"));
        let is_scheduled = |row: Value| {
            let mut calls = row["message"]["content"].as_array().into_iter().flatten();
            calls.any(|call| call["input"]["prompt"].as_str().map(str::trim) == Some(prompt.trim()))
        };
        own.is_some_and(|row| row["isMeta"] == true || row["promptSource"] == "system")
            || rows(r#""prompt""#).any(is_scheduled)
    }

    /// The user's last prompt other than `prompt`.
    pub(super) fn prompt_before(&self, prompt: &str) -> Option<String> {
        const LONGEST_ROW: usize = 8 << 10;
        let is_likely = |line: &&str| {
            line.len() < LONGEST_ROW && (line.contains("\"user") || line.contains("UserMessage"))
        };
        self.0.lines().rev().filter(is_likely).find_map(|line| {
            let said = CaptureRequest::read(line.as_bytes()).ok()?.0.messages.pop()?;
            (said.role == "user" && !["", prompt.trim()].contains(&said.content.trim()))
                .then_some(said.content)
        })
    }
}
