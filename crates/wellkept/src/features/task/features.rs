//! `feature_list.json`: the list of features by which a long-running agent's harness tracks work.
//! Pure.
//!
//! People add keys of their own and format the file their own way, and it lives in their
//! repository. So it is never written afresh: only the bytes of a `passes` value are replaced.

use std::{collections::HashMap, ops::Range, sync::LazyLock};

use regex::Regex;
use serde_json::{Map, Value};

use crate::{
    commit::gate::task::TaskGate,
    domain::{Error, Result},
    features::project::fingerprint,
    language::text,
};

/// A string, a mark of punctuation or a bare value, in text that is known to be JSON.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#""(?:[^"\\]|\\.)*"|[\[\]{}:,]|[-+.0-9A-Za-z]+"#).expect("the pattern is valid")
});

/// One entry of the list.
pub(super) struct Feature {
    /// Stays the same while the entry's `id`, or without one its wording, does.
    pub(super) key: String,
    pub(super) text: String,
    pub(super) steps: Option<String>,
    pub(super) passes: bool,
    /// The bytes of the `passes` value; if there is none, the empty place after the last value.
    place: Range<usize>,
}

/// Reads a list of features, which may stand under a key of an object.
pub(super) fn parse(json: &str) -> Result<Vec<Feature>> {
    let invalid = |fault: String| Error::invalid(format!("the feature list: {fault}"));
    text::parse_json::<Value>(json).map_err(|error| invalid(error.to_string()))?;
    let entries = entries(json).ok_or_else(|| {
        invalid(r#"expected a list like [{"description":"…","passes":false}]"#.into())
    })?;
    let mut seen = HashMap::new();
    let read = |(number, span): (usize, Range<usize>)| {
        feature(json, span, &mut seen).map_err(|error| invalid(format!("entry {number}: {error}")))
    };
    (1..).zip(entries).map(read).collect()
}

/// `json` with each feature's `passes` set to what `verdict` says, if it says anything.
pub(super) fn patch(json: &str, verdict: impl Fn(&Feature) -> Option<bool>) -> Result<String> {
    let mut patched = json.to_owned();
    for feature in parse(json)?.iter().rev() {
        let Some(passes) = verdict(feature).filter(|passes| *passes != feature.passes) else {
            continue;
        };
        let name = if feature.place.is_empty() { r#", "passes": "# } else { "" };
        patched.replace_range(feature.place.clone(), &format!("{name}{passes}"));
    }
    Ok(patched)
}

/// `json` with its secrets masked. Each value is masked by itself, beside its name, so that escapes
/// hide nothing and the result is still JSON.
pub(super) fn mask(json: &str, screen: &mut TaskGate) -> String {
    let (mut previous, mut name) = (String::new(), String::new());
    let masked = TOKEN.replace_all(json, |token: &regex::Captures<'_>| {
        let token = &token[0];
        if token.starts_with(['[', ']', '{', '}', ':', ',']) {
            name = if token == ":" { format!("{previous}: ") } else { String::new() };
            return token.to_owned();
        }
        previous = text::parse_json(token).unwrap_or_else(|_| token.to_owned());
        let mut labelled = format!("{name}{previous}");
        screen.mask(&mut labelled);
        match labelled.strip_prefix(&name).unwrap_or(&labelled) {
            same if same == previous => token.to_owned(),
            masked => Value::from(masked).to_string(),
        }
    });
    masked.into_owned()
}

fn feature(json: &str, span: Range<usize>, seen: &mut HashMap<String, usize>) -> Result<Feature> {
    let fields: Map<String, Value> = text::parse_json(&json[span.clone()])?;
    let field = |names: &[&str]| {
        let named = |name: &&str| fields.iter().find(|(key, _)| is_named(key, name));
        names.iter().filter_map(named).map(|(_, value)| words(value)).find(|text| !text.is_empty())
    };
    let id = field(&["id"]);
    let (name, description) = (field(&["name", "title", "feature"]), field(&["description"]));
    let wording = name.iter().chain(&description).map(String::as_str).collect::<Vec<_>>();
    let text = match (&id, wording.join(": ")) {
        (None, wording) if wording.is_empty() => {
            return Err(Error::invalid("it has no `description`, `name` or `id`; give it one"));
        }
        (Some(id), wording) if wording.is_empty() => id.clone(),
        (Some(id), wording) => format!("{id}: {wording}"),
        (None, wording) => wording,
    };
    let passes = match field(&["passes"]).unwrap_or_default().to_lowercase().as_str() {
        "true" | "yes" | "1" | "1.0" => true,
        "false" | "no" | "0" | "0.0" | "" => false,
        _ => return Err(Error::invalid("`passes` must be true or false")),
    };

    let identity = text::normalise(id.as_ref().unwrap_or(&text));
    let repeats = seen.entry(identity.clone()).and_modify(|count| *count += 1).or_default();
    let key = fingerprint(format!("{repeats} {identity}"));

    let members = members(json, span.clone());
    let end = members.last().map_or(span.end, |(_, value)| value.end);
    let found = members.into_iter().rfind(|(name, _)| is_named(name, "passes"));
    let place = found.map_or(end..end, |(_, value)| value);
    Ok(Feature { key, text, steps: field(&["steps"]), passes, place })
}

fn is_named(key: &str, name: &str) -> bool {
    key.trim().eq_ignore_ascii_case(name)
}

fn words(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.trim().to_owned(),
        Value::Array(items) => items.iter().map(words).collect::<Vec<_>>().join("\n"),
        other => other.to_string(),
    }
}

/// Where each entry is. In an object, the list is `features`, or else the only list of objects.
fn entries(json: &str) -> Option<Vec<Range<usize>>> {
    let opens = |span: &Range<usize>, mark| json[span.clone()].starts_with(mark);
    let values = |span| members(json, span).into_iter().map(|(_, value)| value).collect::<Vec<_>>();
    let whole = TOKEN.find(json)?.start()..json.len();
    if opens(&whole, '[') {
        return Some(values(whole));
    }
    let mut lists = members(json, whole);
    lists.retain(|(_, value)| opens(value, '['));
    if let Some((_, list)) = lists.iter().find(|(name, _)| is_named(name, "features")) {
        return Some(values(list.clone()));
    }
    let mut lists: Vec<_> = lists.into_iter().map(|(_, list)| values(list)).collect();
    lists.retain(|list| list.first().is_some_and(|entry| opens(entry, '{')));
    lists.pop().filter(|_| lists.is_empty())
}

/// The names and the places of the values in the object or the array at `span`.
fn members(json: &str, span: Range<usize>) -> Vec<(String, Range<usize>)> {
    let mut members = Vec::new();
    let (mut depth, mut name, mut value) = (0, String::new(), None::<Range<usize>>);
    for token in TOKEN.find_iter(&json[span.clone()]).skip(1) {
        match (depth, token.as_str()) {
            (0, ":") => {
                name = value.take().and_then(|at| text::parse_json(&json[at]).ok()).unwrap_or(name);
            }
            (0, "," | "]" | "}") => members.extend(value.take().map(|at| (name.clone(), at))),
            (_, mark) => {
                depth +=
                    i32::from(matches!(mark, "[" | "{")) - i32::from(matches!(mark, "]" | "}"));
                let start = value.map_or(span.start + token.start(), |at| at.start);
                value = Some(start..span.start + token.end());
            }
        }
    }
    members
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::domain::Limits;

    #[test]
    fn only_the_bytes_of_passes_change() {
        let json = "\u{feff}{\"v\": [1], \"features\": [\r\n {\"Name\":\"caf\\u00e9 \\\"passes\\\"\", \
            \"x\":{\"passes\":false}, \"Passes\" : \"no\", \"n\":1.50},\r\n {\"id\": 7 }]}";
        let expected = json.replace("\"no\"", "true").replace("7 }", "7, \"passes\": true }");
        assert_eq!(patch(json, |_| Some(true)).unwrap(), expected);
        assert_eq!(patch(json, |_| Some(false)).unwrap(), json);
    }

    #[test]
    fn entries_with_the_same_words_stay_apart() {
        let features = parse(r#"[{"description":"Log in"},{"description":"Log in"}]"#).unwrap();
        assert_ne!(features[0].key, features[1].key);
    }

    #[test]
    fn a_masked_list_is_still_a_list() {
        let json =
            format!(r#"[{{"name":"Log in","password":"{}","passes":true}}]"#, "Xk7".repeat(4));
        let masked = mask(&json, &mut TaskGate::new(&Limits::default()));
        assert!(!masked.contains("Xk7"), "{masked}");
        assert!(parse(&masked).unwrap()[0].passes);
    }

    #[test]
    fn a_fault_names_its_entry() {
        let error = parse(r#"[{"name":"a"},{"name":"b","passes":"partly"}]"#).err().unwrap();
        assert_eq!(error.to_string(), "the feature list: entry 2: `passes` must be true or false");
    }
}
