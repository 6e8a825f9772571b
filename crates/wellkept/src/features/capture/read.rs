//! Reads a conversation from a file: a list of messages, or a Claude Code transcript.

use std::io::Read;

use serde::{Deserialize, Deserializer, de::Error as _};
use serde_json::Value;

use super::{CaptureRequest, Message};
use crate::{
    domain::{Error, Result},
    language::text,
};

/// The longest line, or document that is not in lines. A transcript's images make its lines long.
const LARGEST: usize = 64 << 20;

/// After this many, the lines that could not be read are only counted.
const MOST_WARNINGS: usize = 10;

/// The flags with which a transcript marks rows that neither the user nor their agent said.
const NOT_SAID: &[&str] = &["isSidechain", "isMeta", "isCompactSummary", "isApiErrorMessage"];

const EXPECTED: &str =
    "give a JSON list of messages with `role` and `content`, or a Claude Code transcript";

impl CaptureRequest {
    /// Reads a JSON list of messages, an object with one under `messages`, a message on each line,
    /// or a Claude Code transcript. Also returns a warning for each line that had to be left out,
    /// as the last one of a transcript that is still being written may be.
    ///
    /// # Errors
    ///
    /// `invalid` if the input is none of these, and `too_large` for a document of over 64 MiB that
    /// is not in lines.
    pub fn read(reader: impl Read) -> Result<(Self, Vec<String>)> {
        let mut request = Self::default();
        let mut lines = text::lines(text::decode(reader), LARGEST);
        let (_, first) = lines.next().ok_or_else(|| unreadable("it is empty"))?;
        let mut document = first?;
        let first = text::parse_json(&document).or_else(|_| {
            for (_, line) in lines.by_ref() {
                document.extend(["\n", &line?]);
                if document.len() > LARGEST {
                    let message = "the conversation is over 64 MiB; put one message on each line";
                    return Err(Error::too_large(message));
                }
            }
            text::parse_json(&document).map_err(unreadable)
        })?;
        request.add(first).map_err(unreadable)?;

        let (mut warnings, mut unread) = (Vec::new(), 0);
        for (number, line) in lines {
            if let Err(error) = line.and_then(|line| request.add(text::parse_json(&line)?)) {
                unread += 1;
                if unread <= MOST_WARNINGS {
                    warnings.push(format!("line {number} was left out: {error}"));
                }
            }
        }
        if unread > MOST_WARNINGS {
            warnings.push(format!("{} more lines were left out", unread - MOST_WARNINGS));
        }
        Ok((request, warnings))
    }

    fn add(&mut self, mut value: Value) -> Result<()> {
        if let Value::Array(items) = value {
            for (item, number) in items.into_iter().zip(1..) {
                self.add(item)
                    .map_err(|error| Error::invalid(format!("message {number}: {error}")))?;
            }
        } else if value.get("role").is_some() {
            self.add_message(value)?;
        } else if value["type"].is_string() {
            self.add_row(value)?;
        } else if value["messages"].is_array() {
            self.name_thread(&value["thread"]);
            self.add(value["messages"].take())?;
        } else {
            return Err(Error::invalid("there is no `role`"));
        }
        Ok(())
    }

    /// Other types of row also have a `message`, which repeats what was injected.
    fn add_row(&mut self, mut row: Value) -> Result<()> {
        self.name_thread(&row["sessionId"]);
        let kind = row["type"].as_str().unwrap_or_default().trim().to_lowercase();
        if !["user", "assistant"].contains(&kind.as_str())
            || !row["toolUseResult"].is_null()
            || NOT_SAID.iter().any(|flag| row[flag] == true)
        {
            return Ok(());
        }
        let Value::Object(mut message) = row["message"].take() else {
            return Err(Error::invalid("there is no `message`"));
        };
        message.insert("at".into(), row["timestamp"].take());
        self.add_message(message.into())
    }

    fn add_message(&mut self, message: Value) -> Result<()> {
        // A call of a tool has no content, but words under another name must not be lost unseen.
        let role = message["role"].as_str().unwrap_or_default().trim().to_lowercase();
        if message.get("content").is_none() && ["user", "human"].contains(&role.as_str()) {
            return Err(Error::invalid("there is no `content`"));
        }
        let message: Message = text::from_value(message)?;
        self.messages.extend(Some(message).filter(|message| !message.content.is_empty()));
        Ok(())
    }

    fn name_thread(&mut self, name: &Value) {
        self.thread = self.thread.take().or_else(|| name.as_str().map(str::to_owned));
    }
}

fn unreadable(cause: impl std::fmt::Display) -> Error {
    Error::invalid(format!("this is not a conversation ({cause}); {EXPECTED}"))
}

/// The text of a message's content. Blocks of any other type, such as a tool's result, are dropped.
pub(super) fn text_of_content<'de, D: Deserializer<'de>>(content: D) -> Result<String, D::Error> {
    fn text_of(block: &Value) -> Option<&str> {
        match block["type"].as_str() {
            Some("text" | "input_text" | "output_text") => block["text"].as_str(),
            _ => block.as_str(),
        }
    }
    match Value::deserialize(content)? {
        Value::Null => Ok(String::new()),
        Value::String(text) => Ok(text),
        Value::Array(blocks) => {
            Ok(blocks.iter().filter_map(text_of).collect::<Vec<_>>().join("\n"))
        }
        _ => Err(D::Error::custom("expected a string or a list of blocks")),
    }
}
