//! A record with another tool's names for things: a memory of mem0, a row of a table, the front
//! matter of a note. What has no place in a draft is kept among its exact values.

use serde_json::{Map, Value};
use unicode_normalization::UnicodeNormalization;

use super::{Reader, time};
use crate::{
    domain::{Draft, Error, Kind, Moment, Origin, Result},
    features::transfer::line::MOST_TAG_PARTS,
    language::text,
};

/// Each list of names is in order of preference, and spelled as [`plain`] leaves them.
const TEXT: &[&str] = &[
    "text",
    "memory",
    "content",
    "fact",
    "observation",
    "body",
    "message",
    "description",
    "note",
    "notes",
];
const TIME: &[&str] = &[
    "at",
    "date",
    "createdat",
    "created",
    "timestamp",
    "datetime",
    "createdtime",
    "datecreated",
    "modified",
    "updatedat",
    "updated",
];
const EXPIRY: &[&str] = &["expires", "expiresat", "expirationdate", "expiry"];
const TAGS: &[&str] = &["tags", "tag", "categories", "category", "labels"];
const USER: &[&str] = &["userid", "user", "username"];

/// What mem0 works out from the rest, or from a query. A score would differ in the next dump.
const DERIVED: &[&str] = &["hash", "score", "structuredattributes"];

/// How tables say that a cell has no value.
const ABSENT: &[&str] = &["null", "none", "nan", "nat", "na", "n/a", "#n/a", "-", "\\n"];

/// A name without its case, spaces and punctuation, so that "Created At" is `created_at`.
fn plain(name: &str) -> String {
    name.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// Text or a number, trimmed, if it is not blank.
pub(super) fn word(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.trim().to_owned()).filter(|text| !text.is_empty()),
        Value::Number(number) => Some(number.to_string()),
        _ => None,
    }
}

pub(super) fn names_text(name: &str, reader: &Reader) -> bool {
    match &reader.text_field {
        Some(field) => plain(field) == plain(name),
        None => TEXT.contains(&plain(name).as_str()),
    }
}

pub(super) fn has_text(object: &Map<String, Value>, reader: &Reader) -> bool {
    object.keys().any(|key| names_text(key, reader))
}

/// Whether an object has a text, but keeps it or its date under a name that is not Wellkept's.
pub(super) fn is_foreign(object: &Map<String, Value>, reader: &Reader) -> bool {
    if reader.text_field.is_some() || find(object, &["text"]).is_none() {
        return has_text(object, reader);
    }
    // Wellkept's own output has `created`, but never without `at`.
    let is_time =
        |value| word(value).is_some_and(|word| time::read(&word, reader.date_order).is_ok());
    find(object, &["at", "status", "writer"]).is_none()
        && find(object, TIME).is_some_and(|(_, value)| is_time(value))
}

/// An accent that is encoded in two ways does not make two people.
pub(super) fn user(object: &Map<String, Value>) -> Option<String> {
    let in_metadata = || find(find(object, &["metadata"])?.1.as_object()?, USER);
    let (_, user) = find(object, USER).or_else(in_metadata)?;
    Some(word(user)?.nfc().collect())
}

pub(super) fn draft(object: Map<String, Value>, reader: &Reader) -> Result<Draft> {
    let mut record = Record(object);
    let wanted = reader.text_field.as_deref().map(plain);
    let text = match &wanted {
        Some(field) => record.take(&[field]),
        None => record.take(TEXT).or_else(|| record.take(&["title"])),
    };
    let text = text.ok_or_else(|| Error::invalid("the text is empty; say what to remember"))?;
    Ok(Draft { text, ..details(record.0, reader)? })
}

/// A draft with everything but its text.
pub(super) fn details(object: Map<String, Value>, reader: &Reader) -> Result<Draft> {
    let mut record = Record(object);
    let metadata = record.take_if(&["metadata", "fields"], |value| match value {
        Value::String(json) => text::parse_json::<Map<_, _>>(json).ok(),
        value => value.as_object().cloned(),
    });
    let mut draft = Draft {
        at: record.take_time(TIME, reader)?,
        expires: record.take_time(EXPIRY, reader)?,
        tags: std::iter::from_fn(|| record.take_if(TAGS, tags)).flatten().collect(),
        // Other tools use these names with other values, which then stay as they are.
        kind: record.take_if(&["kind"], |kind| {
            parsed(kind).filter(|kind| !matches!(kind, Kind::File | Kind::Record))
        }),
        source: record.take_if(&["source"], parsed),
        trigger: record.take_if(&["trigger"], parsed),
        pinned: record.take_if(&["pinned"], switch).unwrap_or_default(),
        key: record.take(&["key"]),
        title: record.take(&["title"]),
        why: record.take(&["why"]),
        applies: record.take(&["applies", "howtoapply"]),
        project: record.take(&["project"]),
        speaker: record.take(&["speaker", "actorid"]),
        thread: record.take(&["thread", "runid"]),
        reference: record.take(&["ref", "id"]),
        origin: record.take(&["origin"]).map(|uri| Origin::new(uri, None)),
        ..Draft::default()
    };
    record.0.retain(|key, _| !DERIVED.contains(&plain(key).as_str()));
    for (key, value) in record.0.into_iter().chain(metadata.into_iter().flatten()) {
        if !value.is_null() && value != "" {
            let key = if draft.fields.contains_key(&key) { format!("metadata.{key}") } else { key };
            draft.fields.insert(key, value);
        }
    }
    Ok(draft)
}

fn find<'a>(object: &'a Map<String, Value>, names: &[&str]) -> Option<(&'a String, &'a Value)> {
    let filled = object.iter().filter(|(_, value)| !value.is_null() && *value != "");
    let ranked = filled.filter_map(|(key, value)| {
        let name = plain(key);
        Some((names.iter().position(|wanted| *wanted == name)?, (key, value)))
    });
    ranked.min_by_key(|(rank, _)| *rank).map(|(_, entry)| entry)
}

struct Record(Map<String, Value>);

impl Record {
    fn take(&mut self, names: &[&str]) -> Option<String> {
        self.take_if(names, word)
    }

    /// Takes out the value with one of `names`, if `read` can make sense of it.
    fn take_if<T>(&mut self, names: &[&str], read: impl Fn(&Value) -> Option<T>) -> Option<T> {
        let (key, value) = find(&self.0, names)?;
        let (key, value) = (key.clone(), read(value)?);
        self.0.shift_remove(&key);
        Some(value)
    }

    fn take_time(&mut self, names: &[&str], reader: &Reader) -> Result<Option<Moment>> {
        let Some(key) = find(&self.0, names).map(|(key, _)| key.clone()) else { return Ok(None) };
        match self.take(names) {
            Some(time) if ABSENT.contains(&time.to_lowercase().as_str()) => {
                self.take_time(names, reader)
            }
            Some(time) => time::read(&time, reader.date_order)
                .map(Some)
                .map_err(|error| Error::invalid(format!("`{key}`: {error}"))),
            None => Ok(None),
        }
    }
}

fn parsed<T: std::str::FromStr>(value: &Value) -> Option<T> {
    word(value)?.parse().ok()
}

fn switch(value: &Value) -> Option<bool> {
    value.as_bool().or_else(|| match word(value)?.to_lowercase().as_str() {
        "true" | "yes" | "y" | "1" => Some(true),
        "false" | "no" | "n" | "0" => Some(false),
        _ => None,
    })
}

/// A list, or one written out in a cell: `a, b`, `a;b` or `['a', 'b']`.
fn tags(value: &Value) -> Option<Vec<String>> {
    if let Value::Array(items) = value {
        return items.iter().map(word).collect();
    }
    let tidy = |tag: &str| tag.trim_matches([' ', '[', ']', '"', '\'', '#']).to_owned();
    Some(word(value)?.splitn(MOST_TAG_PARTS, [',', ';', '|', '\n']).map(tidy).collect())
}
