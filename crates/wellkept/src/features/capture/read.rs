//! Reads conversations from a file as it streams by, in any of the [`formats`].

use std::io::{BufRead, BufReader, Read};

use serde::{
    Deserialize, Deserializer,
    de::{Error as _, IgnoredAny},
};
use serde_json::{Value, value::RawValue};

use super::{
    CaptureRequest, Message,
    formats::{self, Row},
};
use crate::{
    domain::{Error, Result},
    features::transfer::formats::frames::{self, Frame},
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

/// A Codex transcript that has gone on for this many messages without repeating one never will.
const MOST_UNECHOED: usize = 50;

const EXPECTED: &str = "give a JSON list of messages with `role` and `content`, LangChain's messages, a \
    transcript of Claude Code, Codex or Gemini CLI, or an export of ChatGPT or claude.ai";

impl CaptureRequest {
    /// Reads a JSON list of messages, an object with one under `messages`, a message on each line,
    /// or a host's transcript. An export's conversations are joined into one. Also returns a warning for each line that had to be left out,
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
    /// length can be captured, and each of an export's by itself. A conversation that has grown is cut at the same places.
    #[doc(hidden)]
    pub fn read_in_parts(
        reader: impl Read,
        each: &mut dyn FnMut(Self) -> Result<()>,
    ) -> Result<Vec<String>> {
        let mut parts = Parts::new(each);
        let mut input = BufReader::new(text::decode(reader));
        let opening = input.fill_buf().map_err(|cause| Error::io("cannot be read", cause))?;
        let read = match opening.trim_ascii_start().starts_with(b"[") {
            true => parts.add_list(input),
            false => parts.add_lines(input),
        };
        read.map_err(|error| parts.failure.take().unwrap_or(error))?;
        parts.finish()
    }
}

/// Gathers messages, and passes them on in parts.
struct Parts<'a> {
    each: &'a mut dyn FnMut(CaptureRequest) -> Result<()>,
    part: CaptureRequest,
    bytes: usize,
    /// What Codex sent, which is read only if no row says it without the host's additions.
    sent: Vec<Message>,
    has_said: bool,
    /// Whether any row was of a known format; `None` before the first.
    is_known: Option<bool>,
    shortened: usize,
    left_out: usize,
    warnings: Vec<String>,
    /// Why `each` failed, which is no fault of the input and ends the reading.
    failure: Option<Error>,
}

impl<'a> Parts<'a> {
    fn new(each: &'a mut dyn FnMut(CaptureRequest) -> Result<()>) -> Self {
        let (part, bytes, sent, has_said, is_known, shortened, left_out, warnings, failure) =
            Default::default();
        Self { each, part, bytes, sent, has_said, is_known, shortened, left_out, warnings, failure }
    }

    /// Reads a list of any length, an item at a time.
    fn add_list(&mut self, input: impl BufRead) -> Result<()> {
        let mut number = 0;
        frames::cut(input, 1, &mut |frame| {
            number += 1;
            let added = match frame {
                Frame::Record(_, json) => self.add_json(&String::from_utf8_lossy(&json)),
                Frame::Envelope(_) => Ok(()),
                Frame::Broken(_, error) => Err(error),
            };
            match added {
                // One odd conversation must not lose the rest of an export.
                Err(error) if self.part.ended && self.failure.is_none() => {
                    self.leave_out(&format!("conversation {number}"), &error)
                }
                added => added.map_err(|error| unreadable(format!("message {number}: {error}")))?,
            }
            Ok(())
        })
    }

    /// Reads a value on each line, or else one document.
    fn add_lines(&mut self, input: impl BufRead) -> Result<()> {
        let mut lines = text::lines(input, LARGEST);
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
        self.add_json(&document).map_err(unreadable)?;
        drop(document);
        for (number, line) in lines {
            match line.and_then(|line| self.add_json(&line)) {
                Err(error) if self.failure.is_some() => return Err(error),
                Err(error) => self.leave_out(&format!("line {number}"), &error),
                Ok(()) => {}
            }
        }
        Ok(())
    }

    /// A list is parsed a message at a time, since all of it may have too many values.
    fn add_json(&mut self, json: &str) -> Result<()> {
        #[derive(Deserialize)]
        struct Conversation<'a> {
            #[serde(alias = "sessionId")]
            thread: Option<String>,
            #[serde(borrow)]
            messages: &'a RawValue,
            role: Option<IgnoredAny>,
            r#type: Option<IgnoredAny>,
        }
        let list = match serde_json::from_str(json) {
            _ if json.trim_start().starts_with('[') => json,
            Ok(Conversation { thread, messages, role: None, r#type: None }) => {
                if thread.is_some() && thread != self.part.thread {
                    self.begin(thread)?;
                }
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

    fn add(&mut self, value: Value) -> Result<()> {
        if let Value::Array(items) = value {
            return items.into_iter().try_for_each(|item| self.add(item));
        }
        self.name_thread(formats::thread(&value));
        let row = formats::read(value)?;
        let is_known = match &row {
            Row::Said(message) => message.has_known_role(),
            row => !matches!(row, Row::Other),
        };
        self.is_known = self.is_known.max(Some(is_known));
        match row {
            Row::Said(message) => {
                (self.has_said, self.sent) = (true, Vec::new());
                self.push(message)
            }
            Row::Sent(message) if !self.has_said => {
                self.sent.push(message);
                if self.sent.len() > MOST_UNECHOED { self.take_sent() } else { Ok(()) }
            }
            Row::Conversation { thread, messages } => {
                self.begin(thread)?;
                self.part.ended = true;
                messages.into_iter().try_for_each(|message| self.push(message))
            }
            Row::Sent(_) | Row::Bookkeeping | Row::Other => Ok(()),
        }
    }

    /// Goes on to another conversation.
    fn begin(&mut self, thread: Option<String>) -> Result<()> {
        if !self.part.messages.is_empty() {
            self.pass_on()?;
        }
        self.part.thread = thread;
        Ok(())
    }

    fn take_sent(&mut self) -> Result<()> {
        std::mem::take(&mut self.sent).into_iter().try_for_each(|message| self.push(message))
    }

    fn name_thread(&mut self, name: Option<&str>) {
        self.part.thread = self.part.thread.take().or_else(|| name.map(str::to_owned));
    }

    fn leave_out(&mut self, what: &str, error: &Error) {
        self.left_out += 1;
        if self.left_out <= MOST_WARNINGS {
            self.warnings.push(format!("{what} was left out: {error}"));
        }
    }

    fn push(&mut self, mut message: Message) -> Result<()> {
        // Gemini CLI writes a message again when it learns more about it.
        let repeats = |last: &Message| {
            last.at.is_some()
                && (&last.role, &last.content, last.at)
                    == (&message.role, &message.content, message.at)
        };
        if message.content.is_empty() || self.part.messages.last().is_some_and(repeats) {
            return Ok(());
        }
        if message.content.len() > LONGEST_MESSAGE {
            message.content =
                message.content[..message.content.floor_char_boundary(LONGEST_MESSAGE)].into();
            self.shortened += 1;
        }
        if self.bytes > if message.is_by_user() { PART_BYTES * 3 / 2 } else { PART_BYTES } {
            self.pass_on()?;
        }
        self.bytes += size_of::<Message>() + message.role.len() + message.content.len();
        self.part.messages.push(message);
        Ok(())
    }

    fn pass_on(&mut self) -> Result<()> {
        let messages = std::mem::take(&mut self.part.messages);
        self.bytes = 0;
        (self.each)(CaptureRequest { messages, ..self.part.clone() }).map_err(|failure| {
            self.failure = Some(failure);
            Error::invalid("the capture failed")
        })
    }

    fn finish(mut self) -> Result<Vec<String>> {
        if self.is_known == Some(false) {
            return Err(unreadable("nothing in it is a message of a user or an assistant"));
        }
        let passed = self.take_sent().and_then(|()| self.pass_on());
        passed.map_err(|error| self.failure.take().unwrap_or(error))?;
        if self.left_out > MOST_WARNINGS {
            self.warnings.push(format!("{} more were left out", self.left_out - MOST_WARNINGS));
        }
        if self.shortened > 0 {
            let count = self.shortened;
            self.warnings
                .push(format!("only the first 8 MiB of a message is read ({count} were longer)"));
        }
        Ok(self.warnings)
    }
}

fn unreadable(cause: impl std::fmt::Display) -> Error {
    Error::invalid(format!("this is not a conversation ({cause}); {EXPECTED}"))
}

pub(super) fn text_of_content<'de, D: Deserializer<'de>>(content: D) -> Result<String, D::Error> {
    formats::text_of(Value::deserialize(content)?)
        .ok_or_else(|| D::Error::custom(formats::NOT_CONTENT))
}

/// A request's messages, each with a `role` or as LangChain has it.
pub(super) fn messages<'de, D: Deserializer<'de>>(list: D) -> Result<Vec<Message>, D::Error> {
    let read = |value: Value| match value.get("role") {
        Some(_) => text::from_value(formats::with_time(value)),
        None => match formats::read(value)? {
            Row::Said(message) => Ok(message),
            _ => Err(Error::invalid("there is no `role`")),
        },
    };
    let numbered = |(value, number): (Value, usize)| {
        read(value).map_err(|error| D::Error::custom(format!("message {number}: {error}")))
    };
    Vec::<Value>::deserialize(list)?.into_iter().zip(1..).map(numbered).collect()
}
