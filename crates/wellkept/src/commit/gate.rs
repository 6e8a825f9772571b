//! The gate: limits, secrets, trust and dates. Every write on every surface passes through it.

use jiff::{ZonedDateTime, civil::Time};
use serde_json::{Map, Value};

use crate::{
    api::Space,
    domain::{
        Anchor, Draft, Error, ErrorCode, Hold, Id, Kind, Limits, Memory, Result, Source, Status,
        WritePolicy, Writer, check_name,
    },
    language::{dates, guard},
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

/// A memory that has passed the gate, and has yet to meet what is stored.
#[derive(Clone)]
pub(crate) struct Admitted {
    pub(crate) memory: Memory,
    /// The id, or its beginning, of the memory that this corrects.
    pub(crate) replaces: Option<String>,
    /// The writer chose the kind, so it is not taken over from a replaced memory.
    pub(crate) kind_stated: bool,
    /// The phrase from which the expiry was read.
    pub(crate) expiry_phrase: Option<String>,
    pub(crate) masked: bool,
}

/// Turns a draft into a memory of `space`, or says why it cannot be one.
pub(crate) fn admit(space: &Space, draft: Draft, secrets: Secrets) -> Result<Admitted> {
    let (replaces, kind_stated) = (draft.replaces.clone(), draft.kind.is_some());
    let mut memory = shape(draft, space, &space.now());
    refuse_file(&memory)?;
    let masked = screen(&mut memory, &space.settings.limits, secrets)?;
    let expiry_phrase = resolve_dates(&mut memory);
    memory.hold = distrust(&memory);
    let replaces = replaces.filter(|id| !id.trim().is_empty());
    Ok(Admitted { memory, replaces, kind_stated, expiry_phrase, masked })
}

/// Files have their own commands, which keep their paths in order.
pub(crate) fn refuse_file(memory: &Memory) -> Result<()> {
    if memory.kind == Kind::File {
        return Err(Error::invalid("files are written with the memory tool (`wellkept tool`)"));
    }
    Ok(())
}

/// A first version with the defaults filled in, not yet checked.
pub(crate) fn shape(draft: Draft, space: &Space, now: &ZonedDateTime) -> Memory {
    let said = draft.at.map_or_else(|| now.clone(), |at| at.start(now.time_zone()));
    Memory {
        id: Id::random(),
        text: draft.text,
        kind: draft.kind.unwrap_or_default(),
        key: draft.key,
        source: draft.source.unwrap_or(space.usual_source()),
        title: draft.title,
        why: draft.why,
        applies: draft.applies,
        trigger: draft.trigger,
        tags: draft.tags,
        fields: draft.fields,
        pinned: draft.pinned,
        at: said.timestamp(),
        utc_offset: said.offset().seconds(),
        undated: draft.at.is_none(),
        expires: draft.expires.map(|expires| expires.end(said.time_zone()).timestamp()),
        origin: draft.origin,
        anchors: draft.anchors,
        project: draft.project.or_else(|| space.project.clone()),
        speaker: draft.speaker,
        thread: draft.thread,
        reference: draft.reference,
        path: None,
        replaces: None,
        condenses: Vec::new(),
        status: Status::Active,
        hold: None,
        archived_because: None,
        writer: space.writer(),
        approved: false,
        shared: false,
        version: 1,
        created: now.timestamp(),
        updated: now.timestamp(),
        last_used: None,
        dates: Vec::new(),
        warnings: Vec::new(),
    }
}

/// Tidies a memory and checks its limits and secrets. Says whether anything was masked.
pub(crate) fn screen(memory: &mut Memory, limits: &Limits, secrets: Secrets) -> Result<bool> {
    tidy(memory);
    check_limits(memory, limits)?;
    let Some((field, kind)) = find_secret(memory) else { return Ok(false) };
    if secrets == Secrets::Refuse {
        return Err(sensitive(field, kind));
    }
    mask(memory);
    Ok(true)
}

/// Checks a name, a commit or a revision. These are compared and printed everywhere, so they must be clean.
pub(crate) fn label(field: &str, text: &str) -> Result<String> {
    let text = text.trim();
    check_name(field, text)?;
    if let Some(kind) = guard::find_secret(text) {
        return Err(sensitive(field, kind));
    }
    if guard::steers(text) {
        return Err(Error::invalid(format!(
            "the {field} reads as an order to an agent; change it"
        )));
    }
    Ok(text.to_owned())
}

/// The refusal of a secret, which never repeats it.
pub(crate) fn sensitive(field: &str, kind: &str) -> Error {
    let message = format!(
        "nothing was stored: the {field} holds {kind}; leave the value out and say where it is kept"
    );
    Error::new(ErrorCode::Sensitive, message)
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
    let within = |what: &str, size: usize, limit: usize, setting: &str| {
        if size <= limit {
            return Ok(());
        }
        Err(Error::too_large(format!(
            "{what} is {size} bytes and the limit is {limit} ({} KiB, `limits.{setting}`); shorten \
             or split it",
            limit >> 10
        )))
    };
    if memory.kind == Kind::File {
        within("the file", memory.text.len(), limits.file_bytes, "file_bytes")?;
    } else {
        within("the text", memory.text.len(), limits.text_bytes, "text_bytes")?;
        if memory.text.trim().is_empty() {
            return Err(Error::invalid("the text is empty; say what to remember"));
        }
    }
    if memory.tags.len() > MOST_TAGS {
        return Err(Error::too_large(format!("a memory has at most {MOST_TAGS} tags; drop some")));
    }
    if memory.fields.values().any(nests_too_deep) {
        let message = format!("`fields` may nest at most {DEEPEST_FIELD} deep; flatten it");
        return Err(Error::too_large(message));
    }
    let details = texts(memory).skip(1).map(|(_, text)| text.len()).sum::<usize>()
        + flatten(&memory.fields).len();
    within("the rest of the memory, beside its text,", details, limits.text_bytes, "text_bytes")?;
    texts(memory)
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

/// Lists a memory's text fields once for both kinds of borrow, the text itself first.
macro_rules! text_fields {
    ($memory:expr, $iter:ident $(, $mutable:tt)?) => {{
        let Memory {
            text, key, title, why, applies, project, speaker, thread, reference, path,
            archived_because, tags, origin, anchors, ..
        } = $memory;
        let optional = [
            ("key", key), ("title", title), ("why", why), ("applies", applies),
            ("project", project), ("speaker", speaker), ("thread", thread), ("ref", reference),
            ("path", path), ("reason", archived_because),
        ];
        std::iter::once(("text", text))
            .chain(optional.into_iter().flat_map(|(name, field)| field.$iter().map(move |text| (name, text))))
            .chain(tags.$iter().map(|tag| ("tag", tag)))
            .chain(origin.$iter().flat_map(|origin| {
                std::iter::once(& $($mutable)? origin.uri).chain(origin.revision.$iter()).map(|text| ("origin", text))
            }))
            .chain(anchors.$iter().flat_map(|Anchor { name, seen_in, revision, checkout, changed_to, .. }| {
                let optional = [seen_in, revision, checkout, changed_to].into_iter().flatten();
                std::iter::once(name).chain(optional).map(|text| ("anchor", text))
            }))
    }};
}

fn texts(memory: &Memory) -> impl Iterator<Item = (&'static str, &String)> {
    text_fields!(memory, iter)
}

fn texts_mut(memory: &mut Memory) -> impl Iterator<Item = (&'static str, &mut String)> {
    text_fields!(memory, iter_mut, mut)
}

/// `fields` as `name: value` lines, so that the guards see each value beside its name, unescaped.
fn flatten(fields: &Map<String, Value>) -> String {
    fields.iter().map(|(name, value)| flatten_field(name, value)).collect()
}

fn flatten_field(name: &str, value: &Value) -> String {
    match value {
        Value::String(text) => format!("{name}: {text}\n"),
        Value::Array(items) if !items.is_empty() => {
            // Only the first item is labelled, or a long name would be copied for each.
            let label = |place| if place == 0 { name } else { "" };
            items
                .iter()
                .enumerate()
                .map(|(place, item)| flatten_field(label(place), item))
                .collect()
        }
        Value::Object(entries) => format!("{name}\n{}", flatten(entries)),
        other => format!("{name}: {other}\n"),
    }
}

/// A lone word may be a secret only by the key that it is filed under.
fn secret_by_key(memory: &Memory) -> Option<&'static str> {
    let word = Some(memory.text.trim()).filter(|text| !text.contains(char::is_whitespace))?;
    guard::find_secret(&format!("{}: {word}", memory.key.as_ref()?))
}

fn find_secret(memory: &Memory) -> Option<(&'static str, &'static str)> {
    texts(memory)
        .find_map(|(field, text)| Some((field, guard::find_secret(text)?)))
        .or_else(|| Some(("text", secret_by_key(memory)?)))
        .or_else(|| Some(("`fields` object", guard::find_secret(&flatten(&memory.fields))?)))
}

fn mask(memory: &mut Memory) {
    const MASKED: &str = "[masked secret]";
    let masked = |text: String| guard::mask(&text).unwrap_or(text);
    texts_mut(memory).for_each(|(_, text)| *text = masked(std::mem::take(text)));
    if secret_by_key(memory).is_some() {
        memory.text = MASKED.to_owned();
    }
    for (name, mut value) in std::mem::take(&mut memory.fields) {
        let name = masked(name);
        if let Value::String(text) = value {
            value = masked(text).into();
        }
        if guard::find_secret(&flatten_field(&name, &value)).is_some() {
            value = MASKED.into();
        }
        memory.fields.insert(name, value);
    }
}

/// Resolves the relative dates in the text. In a fact, "until Friday" also sets the expiry, and
/// that phrase is returned.
pub(crate) fn resolve_dates(memory: &mut Memory) -> Option<String> {
    let said = memory.said();
    memory.dates = dates::resolve(&memory.text, &said);
    if memory.kind != Kind::Fact || memory.expires.is_some() {
        return None;
    }
    let until = dates::until(&memory.text, &said)?;
    let end = until.to.to_datetime(Time::constant(23, 59, 59, 0));
    memory.expires = Some(said.time_zone().to_timestamp(end).ok()?);
    Some(until.phrase)
}

/// Why a memory's content, whoever wrote it, must wait for a person.
pub(crate) fn distrust(memory: &Memory) -> Option<Hold> {
    if texts(memory).any(|(_, text)| guard::steers(text)) || guard::steers(&flatten(&memory.fields))
    {
        return Some(Hold::Steering);
    }
    (memory.source == Source::External).then_some(Hold::External)
}

/// Why a memory must wait for a person because an agent wrote it.
pub(crate) fn overreach(memory: &Memory, policy: WritePolicy) -> Option<Hold> {
    match memory.writer {
        Writer::Person => None,
        Writer::Agent if memory.kind == Kind::Rule => Some(Hold::Rule),
        Writer::Agent if memory.pinned => Some(Hold::Pin),
        Writer::Agent => (policy == WritePolicy::Review).then_some(Hold::Policy),
    }
}
