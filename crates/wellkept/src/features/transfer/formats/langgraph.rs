//! An item of a LangGraph store, as `Item.dict()` gives it. It becomes the record that the Python
//! package's `WellkeptStore` would have written.

use serde::Deserialize;
use serde_json::{Map, Value};

use super::time;
use crate::{
    domain::{Draft, Error, Kind, Result},
    language::text,
    store::fingerprint,
};

#[derive(Deserialize)]
struct Item {
    namespace: Vec<String>,
    key: String,
    value: Map<String, Value>,
    updated_at: Option<String>,
}

pub(super) fn is_item(object: &Map<String, Value>) -> bool {
    object.get("namespace").is_some_and(Value::is_array)
        && ["key", "value"].iter().all(|name| object.contains_key(*name))
}

pub(super) fn draft(object: Map<String, Value>) -> Result<Draft> {
    let Item { namespace, key, value, updated_at } = text::from_value(object.into())?;
    let is_bad = |label: &String| label.is_empty() || label.contains(['.', '\0']);
    if namespace.iter().any(is_bad) {
        return Err(Error::invalid("a namespace's labels may not be empty or hold a full stop"));
    }
    let prefix: String = namespace.iter().flat_map(|label| [label, "."]).collect();
    // Wellkept's keys are short and ignore case, and LangGraph's are neither.
    let hash = fingerprint(&format!("{prefix}\0{key}"));
    let value = Value::from(value);
    Ok(Draft {
        text: value.to_string(),
        kind: Some(Kind::Record),
        key: Some(format!("langgraph {hash}")),
        at: updated_at.map(|time| time::read(&time, None)).transpose()?,
        fields: [("namespace", prefix.into()), ("name", key.into()), ("value", value)]
            .into_iter()
            .map(|(name, value)| (name.to_owned(), value))
            .collect(),
        ..Draft::default()
    })
}
