//! Reading tool arguments as models and hosts really send them.

use rmcp::model::{JsonObject, Tool};
use serde_json::Value;
use wellkept::{Error, Result, text::parse_json};

/// Far more labels than a memory may have. The rest of a longer list stays in one piece.
const MOST_SPLIT: usize = 10_000;

/// Brings each argument to the type that the tool's schema gives it, where the meaning is plain: a
/// list or an object inside a string, a number or a flag as text. Nulls and blanks count as absent.
pub(super) fn conform(arguments: JsonObject, tool: &Tool) -> Result<JsonObject> {
    let schema = tool.schema_as_json_value();
    let required = schema["required"].as_array().cloned().unwrap_or_default();
    let mut conformed = JsonObject::new();
    for (name, value) in arguments {
        let blank = value.as_str().is_some_and(|text| text.trim().is_empty());
        if !value.is_null() && (!blank || required.contains(&name.as_str().into())) {
            let wanted = schema["properties"][&name]["type"].as_str().unwrap_or_default();
            let value = convert(&name, value, wanted);
            conformed.insert(name, value);
        }
    }
    match required.iter().filter_map(Value::as_str).find(|name| !conformed.contains_key(*name)) {
        Some(name) => Err(Error::invalid(format!("`{name}` is required"))),
        None => Ok(conformed),
    }
}

fn convert(name: &str, value: Value, wanted: &str) -> Value {
    match (wanted, value) {
        ("array", Value::String(text)) => match parse_json(&text) {
            Ok(Value::Array(items)) => items.into(),
            // A comma divides labels, but is part of a sentence.
            _ if name == "tags" => text.splitn(MOST_SPLIT, ',').map(str::trim).collect(),
            _ => vec![text].into(),
        },
        ("boolean", Value::String(text)) => parse_json(&text.to_lowercase()).unwrap_or(text.into()),
        ("integer" | "object", Value::String(text)) => {
            parse_json(&text).map_or(text.into(), |value: Value| match value {
                Value::Number(_) => convert(name, value, wanted),
                _ => value,
            })
        }
        ("integer", Value::Number(number)) => match number.as_f64() {
            Some(float) if number.is_f64() && float.fract() == 0.0 => (float as i64).into(),
            _ => number.into(),
        },
        ("string", value @ (Value::Number(_) | Value::Bool(_))) => value.to_string().into(),
        (_, value) => value,
    }
}

#[cfg(test)]
mod tests {
    use rmcp::model::object;
    use serde_json::json;

    use super::*;

    fn recall(arguments: Value) -> Result<Value> {
        conform(object(arguments), &super::super::definitions::all()[0]).map(Value::Object)
    }

    #[test]
    fn lists_and_numbers_survive_any_spelling() {
        let expected = json!({"query": "q", "tags": ["ci", "db"], "limit": 5});
        for (tags, limit) in [
            (json!(["ci", "db"]), json!(5)),
            (json!(r#"["ci","db"]"#), json!("5")),
            (json!("ci, db"), json!(5.0)),
        ] {
            assert_eq!(
                recall(json!({"query": "q", "tags": tags, "limit": limit})).unwrap(),
                expected
            );
        }
    }

    #[test]
    fn nulls_and_blanks_are_absent() {
        let arguments = json!({"query": 42, "tags": null, "kind": " "});
        assert_eq!(recall(arguments).unwrap(), json!({"query": "42"}));
        assert_eq!(recall(json!({"query": null})).unwrap_err().to_string(), "`query` is required");
    }
}
