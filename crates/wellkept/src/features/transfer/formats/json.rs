//! JSON, as lines or as one document. Each record is known by its keys: Wellkept's own, an entity or
//! a relation of a graph, an item of a LangGraph store, or a memory from a tool such as mem0.

use std::io::BufRead;

use serde::{Deserialize, de::IgnoredAny};
use serde_json::{Map, Value};

use super::{
    Content, PIECE_BYTES, Sink,
    assistants::{AgentFile, ClaudeMemories},
    detect,
    frames::{self, Frame, LISTS},
    graph, langgraph, markup, record,
};
use crate::{
    domain::{Error, Result},
    features::transfer::line::Outline,
    language::text,
};

/// How many memories mem0's `get_all` returns unless it is asked for more.
const MEM0_PAGE: usize = 20;

const CONVERSATION: &str = "this is a conversation, not a list of memories; `wellkept learn` keeps what \
    lasts from it, and `wellkept capture` proposes that for review";

struct Records<'a, 'b> {
    sink: &'a mut Sink<'b>,
    /// The user that an envelope names for all that it holds.
    user: Option<String>,
    from_mem0: usize,
    has_next_page: bool,
    /// An envelope had more to say than its list.
    has_more: bool,
    /// It has turned out to be a transcript, so the rest is not read.
    is_conversation: bool,
}

pub(super) fn read(head: &str, input: impl BufRead, sink: &mut Sink<'_>) -> Result<()> {
    let by_line = detect::is_json_lines(sink.reader.format, sink.name, head);
    let (user, from_mem0, has_next_page, has_more, is_conversation) = Default::default();
    let mut records = Records { sink, user, from_mem0, has_next_page, has_more, is_conversation };
    if by_line {
        text::lines(input, PIECE_BYTES).try_for_each(|(line, text)| match text {
            // A whole dump may stand on one line, and its records are then cut out of it.
            Ok(text) if is_long_dump(&text) => records.document(text.as_bytes(), line),
            text => records.parse(line, text),
        })?;
    } else {
        records.document(input, 1)?;
    }
    records.finish()
}

/// Whether a record is a conversation, or a row of a host's transcript.
fn is_conversation(record: &Map<String, Value>) -> bool {
    let has = |key: &&str| record.contains_key(*key);
    let is = |key: &str, values: &[&str]| {
        record.get(key).is_some_and(|value| values.iter().any(|one| value == one))
    };
    let is_row = [["sessionId", "type"], ["sessionId", "projectHash"], ["payload", "type"]]
        .iter()
        .any(|keys| keys.iter().all(has))
        || is("type", &["session.start", "file-history-snapshot"])
        || (is("role", &["user", "assistant", "system"]) && ["content", "message"].iter().any(has));
    (is_row || ["mapping", "chat_messages", "messages", "leafUuid"].iter().any(has))
        && !["text", "memory"].iter().any(has)
}

fn is_long_dump(line: &str) -> bool {
    #[derive(Deserialize)]
    struct Lists {
        #[serde(alias = "data", alias = "memories", alias = "entities")]
        results: Option<IgnoredAny>,
    }
    let has_list = || serde_json::from_str(line).is_ok_and(|Lists { results }| results.is_some());
    text::count_values(line, text::MOST_VALUES).is_err() && has_list()
}

impl Records<'_, '_> {
    fn document(&mut self, input: impl BufRead, first_line: usize) -> Result<()> {
        frames::cut(input, first_line, &mut |frame| match frame {
            Frame::Record(line, bytes) => self.parse(line, text::utf8(bytes)),
            Frame::Envelope(bytes) => {
                let envelope = text::utf8(bytes).and_then(|text| text::parse_json(&text));
                envelope
                    .map(|envelope| self.envelope(&envelope))
                    .or_else(|error| self.sink.fail(0, error))
            }
            Frame::Broken(line, error) => self.sink.fail(line, error),
        })
    }

    fn parse(&mut self, line: usize, text: Result<String>) -> Result<()> {
        let parsed = match text {
            _ if self.is_conversation => return Ok(()),
            Ok(text) if markup::is_fence(&text) => return Ok(()),
            Ok(text) if text.trim_start().starts_with("//") => {
                return self.sink.warn(line, "passed over, since it is a comment");
            }
            Ok(text) if self.sink.reader.text_field.is_none() && Outline::of(&text).is_export() => {
                // Only layout can be a line end, since a string holds none.
                let text = if text.contains('\n') { text.replace('\n', " ") } else { text };
                return self.sink.send(line, self.user.as_deref(), Content::Line(text));
            }
            Ok(text) => match AgentFile::parse(self.sink.name, &text) {
                Some(file) => return file.read(line, self.sink),
                None => text::parse_json(&text),
            },
            Err(error) => Err(error),
        };
        match parsed {
            Ok(value) => self.record(line, value),
            Err(error) => self.sink.fail(line, error),
        }
    }

    fn record(&mut self, line: usize, value: Value) -> Result<()> {
        let Value::Object(mut object) = value else {
            let error = Error::invalid(r#"a memory must be a JSON object, like {"text":"…"}"#);
            return self.sink.fail(line, error);
        };
        let reader = self.sink.reader;
        if reader.text_field.is_none() && is_conversation(&object) {
            self.is_conversation = true;
            return self.sink.fail(0, Error::invalid(CONVERSATION));
        }
        if ClaudeMemories::is_shape_of(&object) {
            return match text::from_value::<ClaudeMemories>(object.into()) {
                Ok(memories) => memories.read(self.sink),
                Err(error) => self.sink.fail(line, error),
            };
        }
        if langgraph::is_item(&object) {
            return self.sink.draft(line, None, langgraph::draft(object));
        }
        let user = record::user(&object).or_else(|| self.user.clone());
        if graph::is_part(&object) {
            let mut send = |draft| self.sink.draft(line, user.as_deref(), draft);
            return graph::read(object, reader, &mut send);
        }
        if record::is_foreign(&object, reader) {
            self.from_mem0 += usize::from(object.contains_key("memory"));
            return self.sink.draft(line, user.as_deref(), record::draft(object, reader));
        }
        let is_envelope = !record::has_text(&object, reader)
            && LISTS.iter().any(|list| object.get(*list).is_some_and(Value::is_array));
        if !is_envelope {
            let content = Content::Line(Value::Object(object).to_string());
            return self.sink.send(line, user.as_deref(), content);
        }
        let lists = LISTS
            .map(|list| object.get_mut(list).and_then(Value::as_array_mut).map(std::mem::take));
        self.envelope(&object);
        lists.into_iter().flatten().flatten().try_for_each(|value| self.record(line, value))
    }

    fn envelope(&mut self, envelope: &Map<String, Value>) {
        let scope = envelope.get("scope").and_then(Value::as_object);
        self.user = record::user(envelope).or_else(|| record::user(scope?));
        self.has_next_page = envelope.get("next").is_some_and(Value::is_string);
        let has_items = |value: &Value| value.as_array().is_some_and(|items| !items.is_empty());
        self.has_more |=
            envelope.values().any(has_items) || record::has_text(envelope, self.sink.reader);
    }

    fn finish(self) -> Result<()> {
        if self.has_more {
            self.sink.warn(0, "only its list of memories was read, not what is beside it")?;
        }
        if self.has_next_page {
            self.sink.warn(0, "it says that there is a next page; import that too")
        } else if self.from_mem0 == MEM0_PAGE {
            let warning = format!(
                "it holds exactly {MEM0_PAGE} memories, where mem0 stops unless `top_k` is raised; \
                 there may be more"
            );
            self.sink.warn(0, warning)
        } else {
            Ok(())
        }
    }
}
