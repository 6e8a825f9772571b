//! Parses JSON from outside, in bounded memory, with errors that name the field and never repeat
//! its value.

use std::{borrow::Cow, fmt};

use serde::de::{DeserializeOwned, Deserializer as _, Error as _, SeqAccess, Visitor};
use serde_json::{Deserializer, Value, value::RawValue};

use super::{printable, shorten};
use crate::domain::{Error, Result};

/// In a tree a value takes about a hundred bytes, however short its text, so this is about 45 MB.
pub(crate) const MOST_VALUES: usize = 400_000;

/// An empty list or object counts as this many values, for the room that its first item claims.
const CONTAINER_VALUES: usize = 4;

/// serde_json's limit on nesting.
const DEEPEST: usize = 128;

/// A string is copied twice while its escapes are decoded.
const LONGEST_STRING: usize = 32 << 20;

/// The names in a path come from the input, so they can be of any length.
const MAX_PATH_BYTES: usize = 120;

/// Parses one JSON value. An escape for half of a surrogate pair, which JavaScript writes when it
/// cuts an emoji, becomes U+FFFD.
///
/// # Errors
///
/// [`Invalid`](crate::ErrorCode::Invalid), naming the field and what was expected. The message never
/// quotes the offending value, which may be a secret. [`TooLarge`](crate::ErrorCode::TooLarge), before
/// anything is built, for more than 400,000 values or a string of more than 32 MiB.
pub fn parse_json<T: DeserializeOwned>(text: &str) -> Result<T> {
    parse_json_within(text, MOST_VALUES)
}

/// As [`parse_json`], for a type that holds its values more compactly than a tree does.
pub(crate) fn parse_json_within<T: DeserializeOwned>(text: &str, most_values: usize) -> Result<T> {
    count_values(text, most_values)?;
    deserialize(&mend_surrogates(text.trim_start_matches('\u{FEFF}')))
}

/// Converts a parsed JSON value.
///
/// # Errors
///
/// As [`parse_json`].
pub fn from_value<T: DeserializeOwned>(value: Value) -> Result<T> {
    // Straight from the tree, serde would respell a long number, or refuse it in a flattened field.
    let json = value.to_string();
    drop(value);
    deserialize(&json)
}

/// Hands `each` the text of every item of a JSON list, without building anything.
pub(crate) fn for_each_item(list: &str, each: &mut dyn FnMut(&str) -> Result<()>) -> Result<()> {
    struct Items<'a>(&'a mut dyn FnMut(&str) -> Result<()>, &'a mut Result<()>);

    impl<'de> Visitor<'de> for Items<'_> {
        type Value = ();

        fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
            formatter.write_str("a list")
        }

        fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
            let Self(each, outcome) = self;
            while let Some(item) = items.next_element::<&RawValue>()? {
                *outcome = each(item.get());
                outcome.as_ref().map_err(A::Error::custom)?;
            }
            Ok(())
        }
    }

    let mut outcome = Ok(());
    let mut deserializer = Deserializer::from_str(list);
    let parsed = deserializer.deserialize_seq(Items(each, &mut outcome));
    outcome.and(parsed.and_then(|()| deserializer.end()).map_err(|error| json_error(&error)))
}

/// How many values lie inside `json`, in one pass that builds nothing and fails as soon as they are
/// more than `most`. The syntax is not checked.
pub(crate) fn count_values(json: &str, most: usize) -> Result<usize> {
    let (mut count, mut depth, mut last_string) = (0, 0_usize, "");
    let mut bytes = json.bytes().enumerate();
    while let Some((start, byte)) = bytes.next() {
        match byte {
            b',' => count += 1,
            b'[' | b'{' => (count, depth) = (count + CONTAINER_VALUES, depth + 1),
            b']' | b'}' => depth = depth.saturating_sub(1),
            b':' if is_reserved(std::mem::take(&mut last_string)) => {
                return Err(Error::invalid("a key begins with `$serde_json::`; rename it"));
            }
            b'"' => {
                let mut escaped = false;
                let closing = bytes.find(|(_, byte)| {
                    let closes = !escaped && *byte == b'"';
                    escaped = !escaped && *byte == b'\\';
                    closes
                });
                last_string = closing.map_or("", |(end, _)| &json[start..=end]);
                if last_string.len() > LONGEST_STRING {
                    return Err(Error::too_large("a string is over the limit of 32 MiB; split it"));
                }
            }
            _ => {}
        }
        if count > most && depth > DEEPEST {
            return Err(Error::invalid(format!("not valid JSON: {}", too_deep())));
        }
        if count > most {
            return Err(Error::too_large(format!(
                "the JSON is over the limit of {most} values, where a list or an object counts as \
                 {CONTAINER_VALUES}; split it"
            )));
        }
    }
    Ok(count)
}

/// Refuses `json` if it has more than `most` values, for a caller that hands it to another parser.
pub fn check_json_values(json: &str, most: usize) -> Result<()> {
    count_values(json, most).map(drop)
}

/// Under such a key serde_json parses a string as more JSON, whose values would go uncounted.
fn is_reserved(quoted_key: &str) -> bool {
    quoted_key.contains(['$', '\\'])
        && serde_json::from_str(quoted_key)
            .is_ok_and(|key: String| key.starts_with("$serde_json::"))
}

fn deserialize<T: DeserializeOwned>(json: &str) -> Result<T> {
    let mut deserializer = Deserializer::from_str(json);
    let parsed = serde_path_to_error::deserialize(&mut deserializer).map_err(|error| {
        let (path, cause) = (error.path(), json_error(error.inner()));
        if path.iter().len() == 0 || !error.inner().is_data() {
            return cause;
        }
        let path = path.to_string();
        Error::invalid(format!("`{}`: {cause}", printable(&shorten(&path, MAX_PATH_BYTES))))
    })?;
    deserializer.end().map_err(|error| json_error(&error))?;
    Ok(parsed)
}

/// Replaces the escape for half of a surrogate pair by another of the same length.
pub(crate) fn mend_surrogates(text: &str) -> Cow<'_, str> {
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

fn too_deep() -> String {
    format!("nested past the limit of {DEEPEST} levels")
}

/// Words an error of serde's without the value that it quotes. It is not kept as the cause either.
fn json_error(error: &serde_json::Error) -> Error {
    let message = error.to_string();
    if !error.is_data() {
        let cause = message.replace(" at line 1 ", " at ");
        let cause = cause.replace("recursion limit exceeded", &too_deep());
        return Error::invalid(format!("not valid JSON: {cause}"));
    }
    let position = format!(" at line {} column {}", error.line(), error.column());
    let message = message.strip_suffix(&position).unwrap_or(&message);
    let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| message.starts_with(prefix));
    let expected = message.rsplit_once(", expected ").map(|(_, expected)| plain_name(expected));
    Error::invalid(match (expected, message.split_once(['"', '\'', '`'])) {
        (Some(expected), _) if starts(&["unknown field"]) => {
            format!("unknown field; expected {expected}")
        }
        (Some(expected), _) if starts(&["invalid ", "unknown variant"]) => {
            format!("expected {expected}")
        }
        // Another library's type may quote the value, or the part that it could not parse.
        (_, Some((before, _))) if !starts(&["missing field", "duplicate field"]) => {
            format!("{before}…")
        }
        _ => message.to_owned(),
    })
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

    #[test]
    fn too_many_values_are_refused_however_they_are_arranged() {
        let smuggled = serde_json::json!({"$serde_json::private::RawValue": "[0]"}).to_string();
        for (item, count) in [("0", MOST_VALUES), ("[[{\"a\":0}]]", MOST_VALUES / 12)] {
            let error = parse_json::<Value>(&format!("[{}0]", format!("{item},").repeat(count)));
            assert_eq!(error.unwrap_err().code(), ErrorCode::TooLarge);
        }
        for text in [smuggled.replace('$', "\\u0024"), smuggled] {
            assert!(parse_json::<Value>(&text).unwrap_err().to_string().contains("rename it"));
        }
    }

    #[test]
    fn punctuation_inside_a_string_is_not_a_value() {
        let text = format!("\\\"{}\\", "[,".repeat(MOST_VALUES));
        assert_eq!(parse_json::<String>(&json!(text).to_string()).unwrap(), text);
    }
}
