//! Settings in JSON, with the comments and trailing commas that editors allow.

use jsonc_parser::{
    ParseOptions,
    cst::{CstArray, CstInputValue, CstObject, CstRootNode},
};
use serde_json::Value;

use super::Object;

/// No host reads the looser forms, so a file that has them is broken and not ours to build on.
const SYNTAX: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

pub(super) fn parse(source: &str) -> Result<Object, String> {
    match tree(source)?.to_serde_value() {
        Some(Value::Object(object)) => Ok(object),
        Some(_) => Err("it is not a JSON object".into()),
        None => Ok(Object::new()),
    }
}

/// `source`, which says `before`, changed to say `after`.
pub(super) fn patch(source: &str, before: &Object, after: &Object) -> Result<String, String> {
    let root = tree(source)?;
    patch_object(&root.object_value_or_set(), before, after);
    let text = root.to_string();
    // Of two keys with one name, the first is edited but the last is read.
    if parse(&text)? == *after { Ok(text) } else { Err("it has the same key twice".into()) }
}

fn tree(source: &str) -> Result<CstRootNode, String> {
    CstRootNode::parse(source, &SYNTAX).map_err(|fault| {
        let (line, column) = (fault.line_display(), fault.column_display());
        format!("it is not valid JSON at line {line}, column {column}")
    })
}

fn patch_object(node: &CstObject, before: &Object, after: &Object) {
    for (key, new) in after.iter().filter(|(key, new)| before.get(*key) != Some(new)) {
        let Some(property) = node.get(key) else {
            node.append(key, input(new));
            continue;
        };
        match (before.get(key), new) {
            (Some(Value::Object(old)), Value::Object(new)) => {
                patch_object(&property.object_value_or_set(), old, new);
            }
            (Some(Value::Array(old)), Value::Array(new)) => {
                patch_array(&property.array_value_or_set(), old, new);
            }
            _ => property.set_value(input(new)),
        }
    }
    let gone = before.keys().filter(|key| !after.contains_key(*key));
    gone.filter_map(|key| node.get(key)).for_each(|property| property.remove());
}

fn patch_array(node: &CstArray, before: &[Value], after: &[Value]) {
    let mut place = 0;
    let mut spare = before.len().saturating_sub(after.len());
    for (element, old) in node.elements().into_iter().zip(before) {
        match (after.get(place), old, element.as_object()) {
            (Some(new), ..) if new == old => {}
            (Some(Value::Object(new)), Value::Object(old), Some(object)) if spare == 0 => {
                patch_object(&object, old, new);
            }
            (Some(new), ..) if spare == 0 => {
                node.insert(place, input(new));
                element.remove();
            }
            _ => {
                element.remove();
                spare = spare.saturating_sub(1);
                continue;
            }
        }
        place += 1;
    }
    for new in after.iter().skip(place) {
        node.append(input(new));
    }
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(value) => CstInputValue::Bool(*value),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(object) => CstInputValue::Object(
            object.iter().map(|(key, value)| (key.clone(), input(value))).collect(),
        ),
    }
}
