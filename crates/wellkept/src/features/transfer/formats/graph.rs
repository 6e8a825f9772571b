//! The entities and relations of the MCP reference memory server, and of its forks.
//!
//! An observation is a memory that begins with its entity's name, since "Drinks green tea" alone is
//! about nobody. A relation is a sentence.

use serde_json::{Map, Value};

use super::{Reader, record};
use crate::domain::{Draft, Error, Result};

/// The keys of a relation: the reference server's, and those of mem0's graph.
const RELATIONS: [[&str; 3]; 3] = [
    ["from", "relationType", "to"],
    ["source", "relationship", "target"],
    ["source", "relationship", "destination"],
];

/// What forks add for their own bookkeeping.
const UNKEPT: [&str; 3] = ["type", "_type", "version"];

pub(super) fn is_part(object: &Map<String, Value>) -> bool {
    let has = |key: &str| object.contains_key(key);
    let is_entity = has("name") && (has("observations") || has("entityType"));
    !has("text") && (is_entity || RELATIONS.iter().any(|keys| keys.iter().all(|key| has(key))))
}

pub(super) fn drafts(mut object: Map<String, Value>, reader: &Reader) -> Vec<Result<Draft>> {
    let saved = object.shift_remove("_savedAt");
    let relation = RELATIONS.iter().find(|keys| keys.iter().all(|key| object.contains_key(*key)));
    let mut word = |key: &str| object.shift_remove(key).as_ref().and_then(record::word);
    let (statements, kind) = if let Some(keys) = relation {
        let [Some(from), Some(verb), Some(to)] = keys.map(word) else {
            return vec![Err(Error::invalid("a relation needs both of its ends and a type"))];
        };
        (vec![statement(sentence(&from, &verb, &to))], None)
    } else {
        let (Some(name), kind) = (word("name"), word("entityType")) else {
            return vec![Err(Error::invalid("an entity needs a name"))];
        };
        let kind = kind.filter(|kind| kind != "default");
        (observations(&name, kind.as_deref(), object.shift_remove("observations")), kind)
    };
    let complete = |statement: Result<Map<_, _>>| {
        // An observation's own date comes first, and so outranks its entity's.
        let mut record = statement?;
        for (key, value) in &object {
            record.entry(key).or_insert_with(|| value.clone());
        }
        if let Some(saved) = &saved {
            record.entry("timestamp").or_insert_with(|| saved.clone());
        }
        record.retain(|key, _| !UNKEPT.contains(&key.as_str()));
        let mut draft = record::draft(record, &Reader { text_field: None, ..reader.clone() })?;
        draft.tags.extend(kind.clone());
        Ok(draft)
    };
    statements.into_iter().map(complete).collect()
}

/// "Mira works at Harbor Labs", from `works_at`.
pub(super) fn sentence(from: &str, verb: &str, to: &str) -> String {
    format!("{from} {} {to}", verb.replace('_', " "))
}

fn observations(
    name: &str,
    kind: Option<&str>,
    observations: Option<Value>,
) -> Vec<Result<Map<String, Value>>> {
    let observations = match observations {
        Some(Value::Array(list)) => list,
        Some(Value::Null) | None => Vec::new(),
        Some(one) => vec![one],
    };
    if observations.is_empty() {
        return vec![statement(kind.map_or(name.to_owned(), |kind| format!("{name} ({kind})")))];
    }
    let read = |observation| {
        let (said, details) = match observation {
            Value::Object(mut details) => {
                let said = ["text", "content"].iter().find_map(|key| details.shift_remove(*key));
                (said.unwrap_or_default(), details)
            }
            said => (said, Map::new()),
        };
        let said =
            record::word(&said).ok_or_else(|| Error::invalid("an observation has no text"))?;
        Ok(statement(format!("{name}: {said}"))?.into_iter().chain(details).collect())
    };
    observations.into_iter().map(read).collect()
}

fn statement(text: String) -> Result<Map<String, Value>> {
    Ok(Map::from_iter([("text".to_owned(), text.into())]))
}
