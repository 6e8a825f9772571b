//! Parses JSON from outside, with errors that name the field and never repeat its value.

use std::borrow::Cow;

use serde::de::DeserializeOwned;
use serde_json::Value;
use serde_path_to_error::{Path, Segment};

use super::{printable, shorten};
use crate::domain::{Error, Result};

/// The names in a path come from the input, so they can be of any length.
const MAX_PATH_BYTES: usize = 120;

/// A shorter value is no secret, and is likely to be part of a message's own words.
const MIN_HIDDEN_BYTES: usize = 4;

/// Parses one JSON value. An escape for half of a surrogate pair, which JavaScript writes when it
/// cuts an emoji, becomes U+FFFD.
///
/// # Errors
///
/// [`Invalid`](crate::ErrorCode::Invalid), naming the field and what was expected. The message never
/// quotes the offending value, which may be a secret.
pub fn parse_json<T: DeserializeOwned>(text: &str) -> Result<T> {
    let text = mend_surrogates(text.trim_start_matches('\u{FEFF}'));
    let mut deserializer = serde_json::Deserializer::from_str(&text);
    let parsed = serde_path_to_error::deserialize(&mut deserializer).map_err(|error| {
        match serde_json::from_str(&text) {
            Ok(value) => wrong_shape(&error, &value),
            Err(error) => malformed(&error),
        }
    })?;
    deserializer.end().map_err(|error| malformed(&error))?;
    Ok(parsed)
}

/// Converts a parsed JSON value.
///
/// # Errors
///
/// As [`parse_json`].
pub fn from_value<T: DeserializeOwned>(value: Value) -> Result<T> {
    serde_path_to_error::deserialize(&value).map_err(|error| wrong_shape(&error, &value))
}

fn mend_surrogates(text: &str) -> Cow<'_, str> {
    let unit_at =
        |at: usize| u16::from_str_radix(text.get(at..at + 6)?.strip_prefix("\\u")?, 16).ok();
    let mut mended = Cow::Borrowed(text);
    let mut escape_end = 0;
    for (at, _) in text.match_indices('\\') {
        if at < escape_end {
            continue;
        }
        escape_end = at + 2;
        match unit_at(at) {
            Some(0xD800..=0xDBFF) if matches!(unit_at(at + 6), Some(0xDC00..=0xDFFF)) => {
                escape_end += 6
            }
            Some(0xD800..=0xDFFF) => mended.to_mut().replace_range(at..at + 6, "\\uFFFD"),
            _ => {}
        }
    }
    mended
}

/// Syntax errors give a position and none of the input.
fn malformed(error: &serde_json::Error) -> Error {
    let cause = error.to_string().replace(" at line 1 ", " at ");
    let cause = cause.replace("recursion limit exceeded", "nested past the limit of 128 levels");
    Error::invalid(format!("not valid JSON: {cause}"))
}

/// The original error quotes the value, so it is not kept as the cause.
fn wrong_shape(error: &serde_path_to_error::Error<serde_json::Error>, input: &Value) -> Error {
    let (path, cause) = (error.path(), error.inner());
    let message = cause.to_string();
    let position = format!(" at line {} column {}", cause.line(), cause.column());
    let problem =
        describe(message.strip_suffix(&position).unwrap_or(&message), value_at(path, input));
    if path.iter().len() == 0 {
        return Error::invalid(problem);
    }
    let path = path.to_string();
    Error::invalid(format!("`{}`: {problem}", printable(&shorten(&path, MAX_PATH_BYTES))))
}

/// Words a message from serde without the value that it is about.
fn describe(message: &str, value: &Value) -> String {
    let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| message.starts_with(prefix));
    match message.rsplit_once(", expected ").map(|(_, expected)| plain_name(expected)) {
        Some(expected) if starts(&["unknown field"]) => {
            format!("unknown field; expected {expected}")
        }
        Some(expected)
            if starts(&["invalid type", "invalid value", "invalid length", "unknown variant"]) =>
        {
            format!("expected {expected}")
        }
        _ if starts(&["missing field", "duplicate field"]) => message.to_owned(),
        // A type's own message may quote all of the value, or the part that it could not parse.
        _ => hide(value, message.to_owned()).split('"').step_by(2).collect::<Vec<_>>().join("…"),
    }
}

/// JSON's name for what serde calls by its Rust type.
fn plain_name(expected: &str) -> &str {
    match expected {
        "u8" | "u16" | "u32" | "u64" | "usize" => "a whole number in range, 0 or more",
        "i8" | "i16" | "i32" | "i64" | "isize" => "a whole number in range",
        "f32" | "f64" => "a number",
        "a boolean" => "true or false",
        "a sequence" => "a list",
        _ if expected == "a map" || expected.starts_with("struct ") => "an object",
        _ => expected,
    }
}

/// The value at the end of `path`, or as far along it as the input goes.
fn value_at<'a>(path: &Path, input: &'a Value) -> &'a Value {
    path.iter().fold(input, |value, segment| match segment {
        Segment::Seq { index } => value.get(index).unwrap_or(value),
        Segment::Map { key } | Segment::Enum { variant: key } => value.get(key).unwrap_or(value),
        Segment::Unknown => value,
    })
}

fn hide(value: &Value, message: String) -> String {
    let text = match value {
        Value::Array(items) => {
            return items.iter().fold(message, |message, item| hide(item, message));
        }
        Value::Object(map) => {
            return map.values().fold(message, |message, item| hide(item, message));
        }
        Value::Null | Value::Bool(_) => return message,
        Value::Number(number) => &number.to_string(),
        Value::String(text) => text.trim(),
    };
    let message = message
        .replace(&format!("{text:?}"), "the value")
        .replace(&format!("`{text}`"), "the value");
    if text.len() < MIN_HIDDEN_BYTES { message } else { message.replace(text, "…") }
}

#[cfg(test)]
mod tests {
    use crate::domain::{ErrorCode, Kind};
    use serde_json::json;

    use super::*;

    #[derive(Debug, serde::Deserialize)]
    #[serde(deny_unknown_fields)]
    #[expect(dead_code, reason = "only the failures to parse are looked at")]
    struct Request {
        text: String,
        sizes: Option<Vec<f64>>,
        kind: Option<Kind>,
        at: Option<jiff::Timestamp>,
    }

    #[test]
    fn half_a_surrogate_pair_is_replaced_and_nothing_else() {
        let parsed: String =
            parse_json(r#""\ud83d \ud83d\ud83d\ude80 \ude80 \\ud83d \u00e9""#).unwrap();
        assert_eq!(parsed, "\u{FFFD} \u{FFFD}🚀 \u{FFFD} \\ud83d é");
    }

    #[test]
    fn errors_name_the_field_and_never_the_value() {
        let value = "plumvortex, expected \"plumvortex";
        for (input, start) in [
            (json!({"text": "a", "sizes": [1, value]}), "`sizes[1]`: expected a number"),
            (json!({"text": [value]}), "`text`: expected a string"),
            (json!({"text": "a", "kind": value}), "`kind`: "),
            (json!({"text": "a", "at": "2030-01-01T00:00:00Z plumvortex"}), "`at`: "),
            (json!({"txet": value}), "`txet`: unknown field; expected one of `text`"),
            (json!({}), "missing field `text`"),
            (json!(value), "expected an object"),
        ] {
            for result in [parse_json::<Request>(&input.to_string()), from_value(input)] {
                let error = result.unwrap_err();
                assert_eq!(error.code(), ErrorCode::Invalid);
                assert!(error.to_string().starts_with(start), "{error}");
                assert!(!format!("{error:?}").contains("plumvortex"), "{error}");
            }
        }
    }

    #[test]
    fn broken_syntax_and_deep_nesting_are_refused() {
        for text in ["", "{\"text\": plum}", "{} {}", "\"\\u12é\\", &"[".repeat(100_000)] {
            let error = parse_json::<Value>(text).unwrap_err();
            assert!(error.to_string().starts_with("not valid JSON: "), "{error}");
        }
    }
}
