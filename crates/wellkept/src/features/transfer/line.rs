//! One line of Wellkept's JSON Lines: a draft written by anyone, or a whole exported memory.

use serde_json::{Map, Value};

use crate::{
    commit::{Exported, ExportedTask},
    domain::{Draft, Error, Id, Memory, Result, Status, Writer},
    language::text,
};

/// The keys of a draft.
const DRAFT_KEYS: &[&str] = &[
    "text", "kind", "key", "source", "title", "why", "applies", "trigger", "tags", "fields",
    "pinned", "at", "expires", "origin", "project", "speaker", "thread", "ref", "replaces",
];

/// The keys that Wellkept adds on output. Beside a draft they say nothing about its content.
const OUTPUT_KEYS: &[&str] = &[
    "id",
    "status",
    "writer",
    "version",
    "created",
    "updated",
    "last_used",
    "dates",
    "warnings",
    "score",
    "history",
];

/// Something to import.
pub(super) enum Entry {
    Draft(Box<Draft>, Standing),
    Exported(Box<Exported>),
    File { path: String, text: String },
    Task(Box<ExportedTask>),
}

/// What a draft's line says of how it stood elsewhere. Only a person's import honours it.
#[derive(Default)]
pub(super) struct Standing {
    pub(super) id: Option<Id>,
    pub(super) status: Option<Status>,
    pub(super) writer: Option<Writer>,
}

impl Entry {
    pub(super) fn parse(line: &str) -> Result<Self> {
        let Value::Object(object) = text::parse_json(line)? else {
            return Err(Error::invalid(r#"a line must be a JSON object, like {"text":"…"}"#));
        };
        if ["utc_offset", "id", "version"].iter().all(|key| object.contains_key(*key)) {
            return text::from_value(object.into()).map(Self::Exported);
        }
        if object.get("task").is_some_and(Value::is_object) && !object.contains_key("text") {
            return text::from_value(object.into()).map(Self::Task);
        }
        let (mut draft, mut output, mut unknown) = (Map::new(), Map::new(), Map::new());
        for (key, value) in object.into_iter().filter(|(_, value)| !value.is_null()) {
            let name = key.trim().to_lowercase();
            if DRAFT_KEYS.contains(&name.as_str()) {
                let value = loosen(&name, value);
                draft.insert(name, value);
            } else if OUTPUT_KEYS.contains(&name.as_str()) {
                output.insert(name, value);
            } else {
                unknown.insert(key, value);
            }
        }
        let mut draft: Box<Draft> = text::from_value(draft.into())?;
        // What has no place of its own is kept among the exact values, not dropped.
        for (key, value) in unknown {
            draft.fields.entry(key).or_insert(value);
        }
        let word = |key| output.get(key).and_then(Value::as_str);
        let standing = Standing {
            id: word("id").and_then(|id| id.parse().ok()),
            status: word("status").map(str::parse).transpose()?,
            writer: word("writer").map(str::parse).transpose()?,
        };
        if standing.id.is_none() && draft.reference.is_none() {
            draft.reference =
                output.get("id").map(|id| word("id").map_or(id.to_string(), Into::into));
        }
        Ok(Self::Draft(draft, standing))
    }
}

/// Accepts the spellings that other programs give a value: a number for a label, a string of tags.
fn loosen(key: &str, value: Value) -> Value {
    match (key, value) {
        ("ref" | "thread" | "key" | "speaker" | "project", Value::Number(number)) => {
            number.to_string().into()
        }
        ("tags", Value::String(tags)) => tags.split(',').collect(),
        (_, value) => value,
    }
}

impl From<Memory> for Draft {
    /// What the memory says, without its id, standing or history.
    fn from(memory: Memory) -> Self {
        let at = crate::Moment::with_offset(memory.at, memory.said().offset());
        Self {
            text: memory.text,
            kind: Some(memory.kind),
            key: memory.key,
            source: Some(memory.source),
            title: memory.title,
            why: memory.why,
            applies: memory.applies,
            trigger: memory.trigger,
            tags: memory.tags,
            fields: memory.fields,
            pinned: memory.pinned,
            at: Some(at),
            expires: memory.expires.map(Into::into),
            origin: memory.origin,
            anchors: memory.anchors,
            // An empty project is none, where an absent one would be the current one.
            project: Some(memory.project.unwrap_or_default()),
            speaker: memory.speaker,
            thread: memory.thread,
            reference: memory.reference,
            replaces: None,
        }
    }
}
