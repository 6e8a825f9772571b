//! `feature_list.json`: the list of features by which a long-running agent's harness tracks work.
//! Pure.
//!
//! People add keys of their own and format the file their own way, and it lives in their
//! repository. So it is never written afresh: only the bytes of a `passes` value are replaced.

use std::{collections::HashMap, ops::Range};

use jsonc_parser::{Scanner, ast, common::Ranged, tokens::Token};
use serde::de::IgnoredAny;
use serde_json::{Map, Value};

use crate::{
    commit::gate::task::TaskGate,
    domain::{Error, Result},
    features::project::fingerprint,
    language::text,
};

/// Room for some 40,000 features with their steps.
const MOST_VALUES: usize = 1_000_000;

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
    text::parse_json_within::<IgnoredAny>(json, MOST_VALUES)
        .map_err(|error| invalid(error.to_string()))?;
    let json = &parsable(json);
    let tree = jsonc_parser::parse_to_ast(json, &Default::default(), &Default::default())
        .map_err(|error| invalid(error.kind().to_string()))?;
    let entries = tree.value.as_ref().and_then(entries).ok_or_else(|| {
        invalid(r#"expected a list like [{"description":"…","passes":false}]"#.into())
    })?;
    let mut seen = HashMap::new();
    let read = |(number, entry): (usize, _)| {
        feature(json, entry, &mut seen).map_err(|error| invalid(format!("entry {number}: {error}")))
    };
    (1..).zip(&entries.elements).map(read).collect()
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
    let parsable = parsable(json);
    let mut scanner = Scanner::new(&parsable, &Default::default());
    let (mut masked, mut copied) = (String::new(), 0);
    let (mut previous, mut name) = (String::new(), String::new());
    let is_broken = loop {
        let token = match scanner.scan() {
            Ok(Some(token)) => token,
            end => break end.is_err(),
        };
        let span = scanner.token_start()..scanner.token_end();
        let label = std::mem::take(&mut name);
        previous = match token {
            Token::Colon => {
                name = format!("{previous}: ");
                continue;
            }
            Token::Comma => continue,
            Token::String(text) => text.into_owned(),
            _ => json[span.clone()].to_owned(),
        };
        let mut labelled = format!("{label}{previous}");
        screen.mask(&mut labelled);
        let value = labelled.strip_prefix(&label).unwrap_or(&labelled);
        if value != previous {
            masked.extend([&json[copied..span.start], &Value::from(value).to_string()]);
            copied = span.end;
        }
    };
    masked.push_str(&json[copied..]);
    // What follows a syntax error has no values, but may still hold a secret.
    if is_broken {
        screen.mask(&mut masked);
    }
    masked
}

/// `json` without what the parser refuses and serde does not, with every offset unchanged.
fn parsable(json: &str) -> String {
    let body = json.trim_start_matches('\u{FEFF}');
    " ".repeat(json.len() - body.len()) + &text::mend_surrogates(body)
}

fn feature(
    json: &str,
    entry: &ast::Value<'_>,
    seen: &mut HashMap<String, usize>,
) -> Result<Feature> {
    let fields: Map<String, Value> = text::parse_json(entry.text(json))?;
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

    let members = entry.as_object().map_or(&[][..], |entry| &entry.properties);
    let end = members.last().map_or(entry.end(), Ranged::end);
    let found = members.iter().rfind(|member| is_named(member.name.as_str(), "passes"));
    let place = found.map_or(end..end, |member| member.value.start()..member.value.end());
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
        // An item's key comes from its id, and stored keys spell the id 1.10 as 1.1.
        Value::Number(number) if number.as_i64().is_none() && number.as_u64().is_none() => {
            Value::from(number.as_f64()).to_string()
        }
        other => other.to_string(),
    }
}

/// In an object, the list is `features`, or else the only list of objects.
fn entries<'a>(whole: &'a ast::Value<'a>) -> Option<&'a ast::Array<'a>> {
    let Some(object) = whole.as_object() else { return whole.as_array() };
    let members = object.properties.iter();
    let lists = members.filter_map(|member| Some((member.name.as_str(), member.value.as_array()?)));
    if let Some((_, list)) = lists.clone().find(|(name, _)| is_named(name, "features")) {
        return Some(list);
    }
    let mut lists = lists
        .map(|(_, list)| list)
        .filter(|list| matches!(list.elements.first(), Some(ast::Value::Object(_))));
    lists.next().filter(|_| lists.next().is_none())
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

    #[test]
    fn half_an_emoji_and_broken_syntax_hide_no_secret() {
        for start in [r#"[{"name":"\ud83d","#, r#"[{"name":"\q","#] {
            let json = format!(r#"{start}"password":"{}"}}]"#, "Xk7".repeat(4));
            let masked = mask(&json, &mut TaskGate::new(&Limits::default()));
            assert!(masked.starts_with(start) && !masked.contains("Xk7"), "{masked}");
        }
    }
}
