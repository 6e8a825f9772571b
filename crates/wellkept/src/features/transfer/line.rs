//! One line of Wellkept's JSON Lines: a draft written by anyone, or a whole exported memory.

use serde::{Deserialize, de::IgnoredAny};
use serde_json::{Map, Value, value::RawValue};

use crate::{
    commit::{Exported, ExportedTask},
    domain::{Draft, Error, Id, Memory, Moment, Result, Status, Writer},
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

/// An exported task holds no trees, so its values take far less room than those of other JSON.
const MOST_TASK_VALUES: usize = 3_000_000;

/// What the earlier versions of a memory may take together, in the room of a tree's values: 110 MB.
const MOST_HISTORY_VALUES: usize = 1_000_000;

/// An earlier version with nothing in its lists has this many values, and takes the room of fewer.
const VERSION_VALUES: usize = 67;
const VERSION_ROOM: usize = 8;

/// A string of tags is cut into no more parts than this, which is far more than a memory may have.
pub(super) const MOST_TAG_PARTS: usize = 1000;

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

/// The keys by which a line of an export is known. Reading them builds nothing.
#[derive(Default, Deserialize)]
pub(super) struct Outline<'a> {
    id: Option<IgnoredAny>,
    version: Option<IgnoredAny>,
    utc_offset: Option<IgnoredAny>,
    text: Option<IgnoredAny>,
    #[serde(borrow)]
    history: Option<&'a RawValue>,
    #[serde(borrow)]
    task: Option<&'a RawValue>,
}

impl<'a> Outline<'a> {
    pub(super) fn of(line: &'a str) -> Self {
        let object = Some(line).filter(|line| line.trim_start().starts_with('{'));
        object.and_then(|line| serde_json::from_str(line).ok()).unwrap_or_default()
    }

    pub(super) fn is_export(&self) -> bool {
        self.is_memory() || self.is_task()
    }

    fn is_memory(&self) -> bool {
        self.id.and(self.version).and(self.utc_offset).is_some()
    }

    fn is_task(&self) -> bool {
        self.text.is_none() && self.task.is_some_and(|task| task.get().starts_with('{'))
    }

    /// How many values the history has, if there is room for them.
    fn history_values(&self) -> Result<usize> {
        let Some(history) = self.history else { return Ok(0) };
        let (mut values, mut room) = (0, 0);
        let mut count = |version: &str| {
            let count = text::count_values(version, text::MOST_VALUES)?;
            values += count + 1;
            room += VERSION_ROOM + count.saturating_sub(VERSION_VALUES);
            if room > MOST_HISTORY_VALUES {
                return Err(Error::too_large(format!(
                    "the JSON is over the limit of {MOST_HISTORY_VALUES} values; drop the oldest versions"
                )));
            }
            Ok(())
        };
        let counted = text::for_each_item(history.get(), &mut count);
        counted.map_err(|error| Error::new(error.code(), format!("`history`: {error}")))?;
        Ok(values)
    }
}

impl Entry {
    pub(super) fn parse(line: &str) -> Result<Self> {
        let outline = Outline::of(line);
        if outline.is_memory() {
            let most = text::MOST_VALUES + outline.history_values()?;
            return text::parse_json_within(line, most).map(Self::Exported);
        }
        if outline.is_task() {
            return text::parse_json_within(line, MOST_TASK_VALUES).map(Self::Task);
        }
        let Value::Object(object) = text::parse_json(line)? else {
            return Err(Error::invalid(r#"a line must be a JSON object, like {"text":"…"}"#));
        };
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
        ("tags", Value::String(tags)) => tags.splitn(MOST_TAG_PARTS, ',').collect(),
        (_, value) => value,
    }
}

impl From<Memory> for Draft {
    /// What the memory says, without its id, standing or history.
    fn from(memory: Memory) -> Self {
        let at = Moment::with_offset(memory.at, memory.said().offset());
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
