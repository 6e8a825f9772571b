//! Reads a conversation from a file: a list of messages, or a Claude Code transcript.

use std::io::Read;

use serde::{
    Deserialize, Deserializer,
    de::{Error as _, IgnoredAny},
};
use serde_json::{Value, value::RawValue};

use super::{CaptureRequest, Message};
use crate::{
    domain::{Error, Result},
    language::text,
};

/// The longest line, or document that is not in lines. A transcript's images make its lines long.
const LARGEST: usize = 64 << 20;

/// After this many, the lines that could not be read are only counted.
const MOST_WARNINGS: usize = 10;

/// A part of a conversation ends before the agent's next reply once it is this long, and in any case
/// at half as much again. A server takes that in one request.
const PART_BYTES: usize = 2 << 20;

/// More than any model reads at once. Checking a message for secrets takes several copies of it.
const LONGEST_MESSAGE: usize = 8 << 20;

/// The flags with which a transcript marks rows that neither the user nor their agent said.
const NOT_SAID: &[&str] = &["isSidechain", "isMeta", "isCompactSummary", "isApiErrorMessage"];

const NOT_CONTENT: &str = "expected a string or a list of blocks";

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
        let mut whole = Self::default();
        let warnings = Self::read_in_parts(reader, &mut |part| {
            whole.messages.extend(part.messages);
            whole.thread = part.thread;
            Ok(())
        })?;
        Ok((whole, warnings))
    }

    /// As [`Self::read`], but hands `each` a few megabytes at a time, so that a conversation of any
    /// length can be captured. A conversation that has grown is cut at the same places.
    #[doc(hidden)]
    pub fn read_in_parts(
        reader: impl Read,
        each: &mut dyn FnMut(Self) -> Result<()>,
    ) -> Result<Vec<String>> {
        let mut parts =
            Parts { each, part: Self::default(), bytes: 0, shortened: 0, failure: None };
        let mut lines = text::lines(text::decode(reader), LARGEST);
        let (_, first) = lines.next().ok_or_else(|| unreadable("it is empty"))?;
        let mut document = first?;
        if serde_json::from_str::<IgnoredAny>(&document).is_err() {
            for (_, line) in lines.by_ref() {
                let line = line?;
                if document.len() + line.len() > LARGEST {
                    let message = "the conversation is over 64 MiB; put one message on each line";
                    return Err(Error::too_large(message));
                }
                document.extend(["\n", &line]);
            }
        }
        parts
            .add_json(&document)
            .map_err(|error| parts.failure.take().unwrap_or_else(|| unreadable(error)))?;
        drop(document);

        let (mut warnings, mut unread) = (Vec::new(), 0);
        for (number, line) in lines {
            if let Err(error) = line.and_then(|line| parts.add_json(&line)) {
                parts.failure.take().map_or(Ok(()), Err)?;
                unread += 1;
                if unread <= MOST_WARNINGS {
                    warnings.push(format!("line {number} was left out: {error}"));
                }
            }
        }
        if unread > MOST_WARNINGS {
            warnings.push(format!("{} more lines were left out", unread - MOST_WARNINGS));
        }
        if parts.shortened > 0 {
            warnings.push(format!(
                "only the first 8 MiB of a message is read ({} were longer)",
                parts.shortened
            ));
        }
        (parts.each)(parts.part).map(|()| warnings)
    }
}

/// Gathers messages, and passes them on in parts.
struct Parts<'a> {
    each: &'a mut dyn FnMut(CaptureRequest) -> Result<()>,
    part: CaptureRequest,
    bytes: usize,
    shortened: usize,
    /// Why `each` failed, which is no fault of the input and ends the reading.
    failure: Option<Error>,
}

impl Parts<'_> {
    /// A list is parsed a message at a time, since all of it may have too many values.
    fn add_json(&mut self, json: &str) -> Result<()> {
        #[derive(Deserialize)]
        struct Conversation<'a> {
            thread: Option<String>,
            #[serde(borrow)]
            messages: &'a RawValue,
            role: Option<IgnoredAny>,
            r#type: Option<IgnoredAny>,
        }
        let list = match serde_json::from_str(json) {
            _ if json.trim_start().starts_with('[') => json,
            Ok(Conversation { thread, messages, role: None, r#type: None }) => {
                self.name_thread(&thread.into());
                messages.get()
            }
            _ => return self.add(text::parse_json(json)?),
        };
        let mut number = 0;
        text::for_each_item(list, &mut |item| {
            number += 1;
            let added = text::parse_json(item).and_then(|item| self.add(item));
            added.map_err(|error| Error::invalid(format!("message {number}: {error}")))
        })
    }

    fn add(&mut self, mut value: Value) -> Result<()> {
        if let Value::Array(items) = value {
            items.into_iter().try_for_each(|item| self.add(item))
        } else if value.get("role").is_some() {
            self.add_message(value)
        } else if value["type"].is_string() {
            self.add_row(value)
        } else if value["messages"].is_array() {
            self.name_thread(&value["thread"]);
            self.add(value["messages"].take())
        } else {
            Err(Error::invalid("there is no `role`"))
        }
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

    fn add_message(&mut self, mut message: Value) -> Result<()> {
        let content = message.get_mut("content").map(Value::take);
        let message: Message = text::from_value(message)?;
        match content.map(text_of) {
            Some(Some(content)) => self.push(Message { content, ..message }),
            Some(None) => Err(Error::invalid(format!("`content`: {NOT_CONTENT}"))),
            // A call of a tool has no content, but words under another name must not be lost unseen.
            None if message.is_by_user() => Err(Error::invalid("there is no `content`")),
            None => Ok(()),
        }
    }

    fn name_thread(&mut self, name: &Value) {
        self.part.thread = self.part.thread.take().or_else(|| name.as_str().map(str::to_owned));
    }

    fn push(&mut self, mut message: Message) -> Result<()> {
        if message.content.is_empty() {
            return Ok(());
        }
        if message.content.len() > LONGEST_MESSAGE {
            message.content =
                message.content[..message.content.floor_char_boundary(LONGEST_MESSAGE)].into();
            self.shortened += 1;
        }
        if self.bytes > if message.is_by_user() { PART_BYTES * 3 / 2 } else { PART_BYTES } {
            let next =
                CaptureRequest { thread: self.part.thread.clone(), ..CaptureRequest::default() };
            self.bytes = 0;
            if let Err(failure) = (self.each)(std::mem::replace(&mut self.part, next)) {
                self.failure = Some(failure);
                return Err(Error::invalid("the capture failed"));
            }
        }
        self.bytes += size_of::<Message>() + message.role.len() + message.content.len();
        self.part.messages.push(message);
        Ok(())
    }
}

fn unreadable(cause: impl std::fmt::Display) -> Error {
    Error::invalid(format!("this is not a conversation ({cause}); {EXPECTED}"))
}

pub(super) fn text_of_content<'de, D: Deserializer<'de>>(content: D) -> Result<String, D::Error> {
    text_of(Value::deserialize(content)?).ok_or_else(|| D::Error::custom(NOT_CONTENT))
}

/// The text of a message's content. Blocks of any other type, such as a tool's result, are dropped.
fn text_of(content: Value) -> Option<String> {
    let of_block = |mut block: Value| {
        let is_text = matches!(block["type"].as_str(), Some("text" | "input_text" | "output_text"));
        let text = if is_text { block["text"].take() } else { block };
        text.is_string().then(|| text_of(text))?
    };
    match content {
        Value::Null => Some(String::new()),
        Value::String(text) => Some(text),
        Value::Array(blocks) => {
            let texts = blocks.into_iter().filter_map(of_block);
            Some(texts.reduce(|all, text| all + "\n" + &text).unwrap_or_default())
        }
        _ => None,
    }
}
