//! Decides what of a memory is searched, and in which pieces.

use std::ops::Range;

use serde_json::Value;

use super::passages;
use crate::domain::{Kind, Memory};

/// A piece of a memory that has a vector and terms of its own.
pub(crate) struct Part {
    /// What is encoded and analysed.
    pub(crate) text: String,
    /// Its place in the memory's text; `None` for a piece of another field.
    pub(crate) span: Option<Range<usize>>,
}

/// The passages of the text, then those of the other fields that are prose.
///
/// `applies` and `why` stand alone because they often speak of something else than the text does:
/// a request resembles the occasion for a convention more than the convention itself.
pub(crate) fn parts(memory: &Memory) -> Vec<Part> {
    let spoken = |span: Range<usize>| {
        let passage = &memory.text[span.clone()];
        let text = match &memory.speaker {
            Some(speaker) => format!("{speaker}: {passage}"),
            None => passage.to_owned(),
        };
        Part { text, span: Some(span) }
    };
    let mut parts: Vec<Part> = passages::split(&memory.text).into_iter().map(spoken).collect();
    let title = memory.title.as_ref().filter(|title| !memory.text.starts_with(title.as_str()));
    for field in [title, memory.applies.as_ref(), memory.why.as_ref()].into_iter().flatten() {
        let unplaced = |span| Part { text: String::from(&field[span]), span: None };
        parts.extend(passages::split(field).into_iter().map(unplaced));
    }
    parts
}

/// The fields that are found by their words but have no meaning to encode. A record's writer says in
/// its text all that it is to be found by.
pub(super) fn labels(memory: &Memory) -> String {
    if memory.kind == Kind::Record {
        return memory.tags.join(" ");
    }
    let path = memory.path.as_deref().map(|path| path.trim_start_matches("/memories"));
    let names = memory.key.iter().chain(&memory.tags).map(String::as_str).chain(path);
    let fields = memory.fields.iter().map(|(name, value)| match value {
        Value::String(text) => format!("{name} {text}"),
        other => format!("{name} {other}"),
    });
    names.map(str::to_owned).chain(fields).collect::<Vec<_>>().join(" ")
}
