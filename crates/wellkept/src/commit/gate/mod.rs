//! The gate: limits, secrets and untrusted text. Every change passes it first.

pub(crate) mod task;

use serde_json::Value;

pub(crate) use crate::policy::steers;
use crate::{
    domain::{
        Error, Hold, Kind, Limits, Memory, Result, Source, check_name, field_line, field_lines,
    },
    language::guard,
};

/// More tags than this are no longer labels.
const MOST_TAGS: usize = 64;

/// Far below what a JSON reader accepts, so that a record reads back inside any envelope.
const DEEPEST_FIELD: usize = 16;

/// What the gate does with a secret.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Secrets {
    /// For a single memory, whose writer can rephrase it.
    Refuse,
    /// For bulk text, where refusing would lose the rest.
    Mask,
}

/// Files have their own commands, which keep their paths in order.
pub(crate) fn refuse_file(memory: &Memory) -> Result<()> {
    if memory.kind == Kind::File {
        return Err(Error::invalid("files are written with the memory tool (`wellkept tool`)"));
    }
    Ok(())
}

/// Tidies a memory and checks its limits and secrets. Says whether anything was masked.
pub(super) fn screen(memory: &mut Memory, limits: &Limits, secrets: Secrets) -> Result<bool> {
    tidy(memory);
    check_limits(memory, limits)?;
    let Some((field, kind)) = find_secret(memory) else { return Ok(false) };
    if secrets == Secrets::Refuse {
        return Err(Error::sensitive(field, kind));
    }
    mask(memory);
    // A mask can be longer than what it hides, and what is stored must pass again as an export.
    check_limits(memory, limits).map(|()| true)
}

/// Checks a name, a commit or a revision. These are compared and printed everywhere, so they must be clean.
pub(crate) fn label(field: &str, text: &str) -> Result<String> {
    let text = text.trim();
    check_name(field, text)?;
    if let Some(kind) = guard::find_secret(text) {
        return Err(Error::sensitive(field, kind));
    }
    if guard::steers(text) {
        return Err(Error::invalid(format!(
            "the {field} reads as an order to an agent; change it"
        )));
    }
    Ok(text.to_owned())
}

fn tidy(memory: &mut Memory) {
    let Memory { key, title, why, applies, project, speaker, thread, .. } = memory;
    for field in [key, title, why, applies, project, speaker, thread] {
        *field = field.take().map(|text| text.trim().to_owned()).filter(|text| !text.is_empty());
    }
    let mut seen = std::collections::HashSet::new();
    memory.tags.iter_mut().for_each(|tag| *tag = tag.trim().to_owned());
    memory.tags.retain(|tag| !tag.is_empty() && seen.insert(tag.to_lowercase()));
    if memory.kind == Kind::Profile {
        memory.project = None;
    }
}

fn check_limits(memory: &Memory, limits: &Limits) -> Result<()> {
    let within = |what: &str, size: usize, (limit, setting): (usize, &str)| {
        if size <= limit {
            return Ok(());
        }
        Err(Error::too_large(format!(
            "{what} is {size} bytes and the limit is {limit} ({} KiB, `limits.{setting}`); shorten \
             or split it",
            limit >> 10
        )))
    };
    let (large, usual) = ((limits.file_bytes, "file_bytes"), (limits.text_bytes, "text_bytes"));
    let (what, text_limit, detail_limit) = match memory.kind {
        Kind::File => ("the file", large, usual),
        Kind::Record => ("the text", large, large),
        _ => ("the text", usual, usual),
    };
    within(what, memory.text.len(), text_limit)?;
    let may_be_blank =
        memory.kind == Kind::File || (memory.kind == Kind::Record && !memory.fields.is_empty());
    if memory.text.trim().is_empty() && !may_be_blank {
        return Err(Error::invalid("the text is empty; say what to remember"));
    }
    if memory.tags.len() > MOST_TAGS {
        return Err(Error::too_large(format!("a memory has at most {MOST_TAGS} tags; drop some")));
    }
    if memory.fields.values().any(nests_too_deep) {
        let message = format!("`fields` may nest at most {DEEPEST_FIELD} deep; flatten it");
        return Err(Error::too_large(message));
    }
    within("the rest of the memory, beside its text,", memory.detail_bytes(), detail_limit)?;
    memory
        .texts()
        .filter(|(field, _)| ["key", "project", "speaker", "thread", "tag"].contains(field))
        .try_for_each(|(field, name)| check_name(field, name))
}

/// Whether `value` could not be stored as one of a memory's `fields`.
pub(crate) fn nests_too_deep(value: &Value) -> bool {
    deeper_than(value, DEEPEST_FIELD)
}

fn deeper_than(value: &Value, depth: usize) -> bool {
    let too_deep = |inner| depth == 0 || deeper_than(inner, depth - 1);
    match value {
        Value::Array(items) => items.iter().any(too_deep),
        Value::Object(entries) => entries.values().any(too_deep),
        _ => false,
    }
}

/// A lone word may be a secret only by the key that it is filed under.
fn secret_by_key(memory: &Memory) -> Option<&'static str> {
    let word = Some(memory.text.trim()).filter(|text| !text.contains(char::is_whitespace))?;
    guard::find_secret(&format!("{}: {word}", memory.key.as_ref()?))
}

fn find_secret(memory: &Memory) -> Option<(&'static str, &'static str)> {
    memory
        .texts()
        .find_map(|(field, text)| Some((field, guard::find_secret(text)?)))
        .or_else(|| Some(("text", secret_by_key(memory)?)))
        .or_else(|| Some(("`fields` object", guard::find_secret(&field_lines(&memory.fields))?)))
}

fn mask(memory: &mut Memory) {
    const MASKED: &str = "[masked secret]";
    let masked = |text: String| guard::mask(&text).unwrap_or(text);
    memory.texts_mut().for_each(|(_, text)| *text = masked(std::mem::take(text)));
    if secret_by_key(memory).is_some() {
        memory.text = MASKED.to_owned();
    }
    for (name, mut value) in std::mem::take(&mut memory.fields) {
        let name = masked(name);
        if let Value::String(text) = value {
            value = masked(text).into();
        }
        if guard::find_secret(&field_line(&name, &value)).is_some() {
            value = MASKED.into();
        }
        memory.fields.insert(name, value);
    }
}

/// Why a memory's content, whoever wrote it, must wait for a person.
pub(crate) fn distrust(memory: &Memory) -> Option<Hold> {
    if !memory.is_programs_own() && steers(memory) {
        return Some(Hold::Steering);
    }
    (memory.source == Source::External).then_some(Hold::External)
}
