//! Settings in TOML.

use std::ops::Range;

use serde_json::Value;
use toml_edit::{DocumentMut, Item, Table, TableLike};

use super::Object;

pub(super) fn parse(source: &str) -> Result<Object, String> {
    toml::from_str(source).map_err(|fault| malformed(source, fault.span()))
}

/// `source`, which says `before`, changed to say `after`.
pub(super) fn patch(source: &str, before: &Object, after: &Object) -> Result<String, String> {
    let mut document =
        source.parse::<DocumentMut>().map_err(|fault| malformed(source, fault.span()))?;
    patch_table(document.as_table_mut(), before, after);
    Ok(document.to_string())
}

fn malformed(source: &str, span: Option<Range<usize>>) -> String {
    let line = source[..span.map_or(0, |span| span.start)].matches('\n').count() + 1;
    format!("it is not valid TOML at line {line}")
}

fn patch_table(table: &mut dyn TableLike, before: &Object, after: &Object) {
    for (key, new) in after.iter().filter(|(key, new)| before.get(*key) != Some(new)) {
        match (table.get_mut(key), before.get(key), new) {
            (Some(found), Some(Value::Object(old)), Value::Object(new)) => {
                if let Some(inner) = found.as_table_like_mut() {
                    patch_table(inner, old, new);
                }
            }
            (Some(found), ..) => {
                // A comment at the end of the line belongs to the value.
                let comment = found.as_value().map(|value| value.decor().clone());
                *found = item(new);
                if let (Some(value), Some(comment)) = (found.as_value_mut(), comment) {
                    *value.decor_mut() = comment;
                }
            }
            (None, ..) => drop(table.insert(key, item(new))),
        }
    }
    for key in before.keys().filter(|key| !after.contains_key(*key)) {
        table.remove(key);
    }
}

/// Covers what a server's entry is made of: tables, lists, switches and text.
fn item(value: &Value) -> Item {
    match value {
        Value::Object(object) => {
            let mut table: Table = object.iter().map(|(key, value)| (key, item(value))).collect();
            table.set_implicit(true);
            Item::Table(table)
        }
        Value::Array(items) => {
            Item::Value(items.iter().filter_map(|value| item(value).into_value().ok()).collect())
        }
        Value::Bool(value) => toml_edit::value(*value),
        Value::String(text) => toml_edit::value(text),
        Value::Null | Value::Number(_) => unreachable!("no entry that Wellkept writes has these"),
    }
}
