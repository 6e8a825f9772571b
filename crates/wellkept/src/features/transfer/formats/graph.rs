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

/// Hands `each` a draft for the relation, or for every observation of the entity.
pub(super) fn read(
    mut object: Map<String, Value>,
    reader: &Reader,
    each: &mut dyn FnMut(Result<Draft>) -> Result<()>,
) -> Result<()> {
    let saved = object.shift_remove("_savedAt").map(|saved| ("timestamp".to_owned(), saved));
    let relation = RELATIONS.iter().find(|keys| keys.iter().all(|key| object.contains_key(*key)));
    let mut word = |key: &str| object.shift_remove(key).as_ref().and_then(record::word);
    let (subject, kind, observations) = if let Some(keys) = relation {
        let [Some(from), Some(verb), Some(to)] = keys.map(word) else {
            return each(Err(Error::invalid("a relation needs both of its ends and a type")));
        };
        (sentence(&from, &verb, &to), None, Vec::new())
    } else {
        let (Some(name), kind) = (word("name"), word("entityType")) else {
            return each(Err(Error::invalid("an entity needs a name")));
        };
        let observations = match object.shift_remove("observations") {
            Some(Value::Array(list)) => list,
            Some(Value::Null) | None => Vec::new(),
            Some(one) => vec![one],
        };
        (name, kind.filter(|kind| kind != "default"), observations)
    };
    let draft = |text: String, mut details: Map<String, Value>| {
        // An observation's own date comes first, and so outranks its entity's.
        for (key, value) in object.clone().into_iter().chain(saved.clone()) {
            details.entry(key).or_insert(value);
        }
        details.retain(|key, _| !UNKEPT.contains(&key.as_str()));
        let mut draft = Draft { text, ..record::details(details, reader)? };
        draft.tags.extend(kind.clone());
        Ok(draft)
    };
    if observations.is_empty() {
        let text = kind.as_ref().map_or(subject.clone(), |kind| format!("{subject} ({kind})"));
        return each(draft(text, Map::new()));
    }
    observations.into_iter().try_for_each(|observation| {
        let (said, details) = match observation {
            Value::Object(mut details) => {
                let said = ["text", "content"].iter().find_map(|key| details.shift_remove(*key));
                (said.unwrap_or_default(), details)
            }
            said => (said, Map::new()),
        };
        let said = record::word(&said).ok_or_else(|| Error::invalid("an observation has no text"));
        each(said.and_then(|said| draft(format!("{subject}: {said}"), details)))
    })
}

/// "Mira works at Harbor Labs", from `works_at`.
pub(super) fn sentence(from: &str, verb: &str, to: &str) -> String {
    format!("{from} {} {to}", verb.replace('_', " "))
}
