//! A team's memory as a Markdown file: front matter that says what it is, and then its text.

use serde_json::{Map, Value};
use sha2::{Digest, Sha256};

use super::TeamFile;
use crate::{
    domain::{
        Anchor, AnchorKind, Draft, Error, Id, Kind, MOST_ANCHORS, Memory, Result, Source,
        TEAM_FOLDER,
    },
    language::{front_matter, text},
    policy::{Caller, edit},
};

/// A file's name has this many of the first words of its memory.
const NAME_WORDS: usize = 6;
const NAME_BYTES: usize = 60;

const KINDS: [Kind; 3] = [Kind::Rule, Kind::Fact, Kind::Procedure];

/// Stands between a name and the file in which it was seen.
const SEEN_IN: &str = " in ";

impl TeamFile {
    /// Its name has the memory's id, so two people never make the same file.
    pub(crate) fn of(memory: &Memory) -> Self {
        let heading = memory.heading().to_lowercase();
        let words =
            heading.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty());
        let name = words.take(NAME_WORDS).collect::<Vec<_>>().join("-");
        let name =
            Some(&name[..name.floor_char_boundary(NAME_BYTES)]).filter(|name| !name.is_empty());
        let path = format!("{TEAM_FOLDER}/{}-{}.md", name.unwrap_or("memory"), memory.id);

        let values = [
            ("kind", Some(memory.kind.to_string())),
            ("title", memory.title.clone()),
            ("key", memory.key.clone()),
            ("why", memory.why.clone()),
            ("applies", memory.applies.clone()),
            ("pinned", memory.pinned.then(|| "true".into())),
            ("date", Some(memory.said().date().to_string())),
            ("expires", memory.expiry_day().map(|day| day.to_string())),
        ];
        let mut lines = Vec::new();
        for (name, value) in values {
            lines.extend(value.map(|value| format!("{name}: {}", front_matter::quote(&value))));
        }
        if !memory.fields.is_empty() {
            lines.push(format!("fields: {}", Value::from(memory.fields.clone())));
        }
        let names: Vec<_> = memory.anchors.iter().map(write_anchor).collect();
        for (name, items) in [("tags", &memory.tags), ("names", &names)] {
            lines.extend((!items.is_empty()).then(|| format!("{name}:")));
            lines.extend(items.iter().map(|item| format!("  - {}", front_matter::quote(item))));
        }
        if names.is_empty() && memory.text.contains('/') {
            lines.push("names: []".into());
        }
        Self { path, text: format!("---\n{}\n---\n\n{}\n", lines.join("\n"), memory.text.trim()) }
    }

    /// What a person accepts. Where the file is, and its line ends, do not count.
    pub(super) fn digest(&self) -> String {
        format!("{:x}", Sha256::digest(self.text.trim().replace('\r', "")))
    }

    /// The memory that it states, and whether it lists what that names. It is not yet screened.
    pub(crate) fn read(&self, caller: &Caller) -> Result<(Memory, bool)> {
        let text = self.text.replace("\r\n", "\n");
        let (matter, body) = front_matter::split(&text);
        if text.lines().chain([body.trim()]).any(|line| line.starts_with("<<<<<<< ")) {
            return Err(Error::invalid("it has the marks of a merge conflict; resolve that"));
        }
        if body.trim_start().starts_with("---") && body.len() == text.len() {
            return Err(Error::invalid(
                "its front matter is not `name: value` lines between two `---`; correct it",
            ));
        }
        let mut matter =
            Matter(matter.into_iter().map(|(name, value)| (name.to_lowercase(), value)).collect());
        let (lists_names, names) = (matter.0.contains_key("names"), matter.list("names"));
        let heading = body.trim().strip_prefix("# ").and_then(|rest| rest.lines().next());
        let kind =
            matter.text("kind").map(|kind| kind.parse().ok().filter(|kind| KINDS.contains(kind)));
        let unknown =
            || Error::invalid("`kind` is one of rule, fact and procedure here; correct it");
        let mut draft = Draft {
            kind: kind.map(|kind| kind.ok_or_else(unknown)).transpose()?,
            source: Some(Source::User),
            title: matter.text("title").or(heading.map(Into::into)),
            key: matter.text("key"),
            why: matter.text("why"),
            applies: matter.text("applies"),
            tags: matter.list("tags"),
            pinned: matter
                .text("pinned")
                .is_some_and(|value| ["true", "yes"].contains(&&*value.to_lowercase())),
            at: matter.parsed("date")?,
            expires: matter.parsed("expires")?,
            ..Draft::new(body.trim())
        };
        let fields = matter.text("fields").map(|json| text::parse_json(&json)).transpose();
        draft.fields = fields.map_err(|error| named("fields", &error))?.unwrap_or_default();
        draft.fields.extend(matter.0.into_iter().filter(|(_, value)| !value.is_null()));

        let mut memory = caller.compose(draft);
        // A name that has been edited out of the text no longer counts.
        let is_named =
            |anchor: &Anchor| memory.texts().any(|(_, text)| text.contains(&anchor.name));
        let anchors = names
            .iter()
            .map(|name| read_anchor(name))
            .filter(is_named)
            .take(MOST_ANCHORS)
            .collect();
        (memory.anchors, memory.team) = (anchors, Some(self.path.clone()));
        memory.id = Id::derived(&self.path);
        memory.revision_id = Id::derived(&format!("{} {text}", self.path));
        memory.reference = Some(self.digest());
        if !memory.undated {
            edit::resolve_dates(&mut memory);
        }
        Ok((memory, lists_names))
    }
}

/// The id of the memory that the file at `path` was shared from.
pub(super) fn shared_from(path: &str) -> Option<Id> {
    path.strip_suffix(".md")?.rsplit('-').next()?.parse().ok()
}

struct Matter(Map<String, Value>);

impl Matter {
    fn text(&mut self, name: &str) -> Option<String> {
        let text = match self.0.shift_remove(name)? {
            Value::Array(items) => {
                items.iter().filter_map(Value::as_str).collect::<Vec<_>>().join(", ")
            }
            value => value.as_str()?.to_owned(),
        };
        Some(text).filter(|text| !text.is_empty())
    }

    fn parsed<T: std::str::FromStr<Err = Error>>(&mut self, name: &str) -> Result<Option<T>> {
        self.text(name).map(|text| text.parse().map_err(|error| named(name, &error))).transpose()
    }

    /// Items on lines of their own, or on one as `a, b` or `[a, b]`.
    fn list(&mut self, name: &str) -> Vec<String> {
        match self.0.shift_remove(name) {
            Some(Value::Array(items)) => {
                items.iter().filter_map(Value::as_str).map(Into::into).collect()
            }
            Some(Value::String(line)) => {
                let items =
                    line.split(',').map(|item| item.trim_matches([' ', '[', ']', '"', '\'']));
                items.filter(|item| !item.is_empty()).map(Into::into).collect()
            }
            _ => Vec::new(),
        }
    }
}

fn named(field: &str, error: &Error) -> Error {
    Error::invalid(format!("`{field}`: {error}"))
}

/// A path, `--flag in PATH` or `symbol() in PATH`.
fn write_anchor(Anchor { kind, name, seen_in, .. }: &Anchor) -> String {
    let call = if *kind == AnchorKind::Symbol { "()" } else { "" };
    let place = seen_in.as_ref().map(|path| format!("{SEEN_IN}{path}")).unwrap_or_default();
    format!("{name}{call}{place}")
}

fn read_anchor(item: &str) -> Anchor {
    let (name, seen_in) =
        item.split_once(SEEN_IN).map_or((item, None), |(name, path)| (name, Some(path.into())));
    let anchor = match name.strip_suffix("()") {
        Some(symbol) => Anchor::new(AnchorKind::Symbol, symbol),
        None if name.starts_with("--") => Anchor::new(AnchorKind::Flag, name),
        None => Anchor::new(AnchorKind::File, name),
    };
    Anchor { seen_in, ..anchor }
}
