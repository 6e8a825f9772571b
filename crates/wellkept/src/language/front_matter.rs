//! The `key: value` lines between two `---` at the top of a note.
//!
//! They are meant as YAML, but models and people write `description: Fix: see #12`, which a YAML
//! parser refuses or cuts short. So every value is taken as the text that it is.

use serde_json::{Map, Value};

/// A rule that is not closed within this many lines opens no front matter.
const MOST_LINES: usize = 10_000;

/// The front matter of `note`, with what is under `metadata` lifted to the top, and the rest.
pub(crate) fn split(note: &str) -> (Map<String, Value>, &str) {
    let mut lines = note.trim_start().split_inclusive('\n');
    if lines.next().is_none_or(|first| first.trim_end() != "---") {
        return (Map::new(), note);
    }
    let mut matter = Vec::new();
    while let Some(line) = lines.next().filter(|_| matter.len() < MOST_LINES) {
        if matches!(line.trim_end(), "---" | "...") {
            let body = &note[note.len() - lines.map(str::len).sum::<usize>()..];
            // Two rules with prose between them are not front matter.
            return entries(&matter).map_or((Map::new(), note), |entries| (entries, body));
        }
        matter.push(line.trim_end());
    }
    (Map::new(), note)
}

fn entries(lines: &[&str]) -> Option<Map<String, Value>> {
    let indent = |line: &str| line.len() - line.trim_start().len();
    let mut entries = Map::new();
    let mut rest = lines;
    while let [line, below @ ..] = rest {
        rest = below;
        if line.is_empty() || line.trim_start().starts_with('#') {
            continue;
        }
        let (key, first) = line.trim().split_once(':')?;
        let is_inner = |next: &&&str| {
            next.is_empty() || indent(next) > indent(line) || next.trim_start().starts_with("- ")
        };
        let inner;
        (inner, rest) = below.split_at(below.iter().take_while(is_inner).count());
        let key = unquote(key);
        if key == "metadata"
            && first.trim().is_empty()
            && !inner.iter().any(|line| line.trim() == "metadata:")
            && let Some(lifted) = self::entries(inner)
        {
            entries.extend(lifted);
            continue;
        }
        entries.insert(key, value(first.trim(), inner));
    }
    Some(entries)
}

fn value(first: &str, inner: &[&str]) -> Value {
    let inner: Vec<_> =
        inner.iter().map(|line| line.trim()).filter(|line| !line.is_empty()).collect();
    match first {
        "" if !inner.is_empty() && inner.iter().all(|line| line.starts_with("- ")) => {
            inner.iter().map(|item| unquote(&item[2..])).collect()
        }
        "" | "|" | "|-" | "|+" => inner.join("\n").into(),
        ">" | ">-" | ">+" => inner.join(" ").into(),
        "null" | "~" | "[]" => Value::Null,
        _ => unquote(&[&[first], &inner[..]].concat().join(" ")).into(),
    }
}

/// A value as it has to be written for [`split`] to read it back, and for a YAML parser too.
pub(crate) fn quote(value: &str) -> String {
    let is_plain = value.starts_with(char::is_alphanumeric)
        && value != "null"
        && !value.ends_with([' ', ':'])
        && !value.contains(char::is_control)
        && !value.contains(": ")
        && !value.contains(" #");
    if is_plain { value.to_owned() } else { Value::from(value).to_string() }
}

fn unquote(value: &str) -> String {
    let value = value.trim();
    match value.strip_prefix('\'').and_then(|rest| rest.strip_suffix('\'')) {
        Some(inner) => inner.replace("''", "'"),
        None => serde_json::from_str(value).unwrap_or_else(|_| value.to_owned()),
    }
}
