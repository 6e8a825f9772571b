//! A host's file of settings.
//!
//! It is edited as a plain JSON value, whatever its syntax. Only the difference is then applied to
//! its text, so comments, order and layout survive.

mod json;
mod toml;

use std::{
    io::{self, ErrorKind},
    path::{Path, PathBuf},
};

use serde_json::{Map, Value};
use wellkept::{Error, ErrorCode, Result, text};

use super::{NAME, Scope};

type Object = Map<String, Value>;

const BYTE_ORDER_MARK: &str = "\u{FEFF}";

pub struct Settings {
    pub path: PathBuf,
    /// What has been changed, in words.
    pub changes: Vec<String>,
    scope: Scope,
    /// The file as it was found. One that is missing is empty.
    found: Vec<u8>,
    source: String,
    before: Object,
    after: Object,
}

impl Settings {
    pub fn read(path: PathBuf, scope: Scope) -> Result<Self> {
        let found = bytes_of(&path)?;
        let source = io::read_to_string(text::decode(&found[..]))
            .map_err(|_| left_alone(&path, "it is not UTF-8"))?;
        let parsed = if is_toml(&path) { toml::parse(&source) } else { json::parse(&source) };
        let before = parsed.map_err(|fault| left_alone(&path, &fault))?;
        Ok(Self { path, changes: Vec::new(), scope, found, source, after: before.clone(), before })
    }

    pub fn get(&self, keys: &[&str]) -> Option<&Value> {
        let (first, rest) = keys.split_first()?;
        rest.iter().try_fold(self.after.get(*first)?, |value, key| value.get(key))
    }

    /// The items of the list at `keys`, if there is one.
    pub fn items(&self, keys: &[&str]) -> &[Value] {
        self.get(keys).and_then(Value::as_array).map_or(&[], Vec::as_slice)
    }

    /// Makes an edit, and notes `what` it was if it made a difference.
    pub fn change(&mut self, what: &str, edit: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let earlier = self.after.clone();
        edit(self)?;
        self.changes.extend((self.after != earlier).then(|| what.to_owned()));
        Ok(())
    }

    /// The object at `keys`, which is made if it is missing.
    pub fn object(&mut self, keys: &[&str]) -> Result<&mut Object> {
        keys.iter().try_fold(&mut self.after, |object, key| {
            let inner = or_insert(object, key, Object::new().into()).as_object_mut();
            inner.ok_or_else(|| left_alone(&self.path, &format!("`{key}` is not an object")))
        })
    }

    /// The list called `key` in the object at `keys`, which is made if it is missing.
    pub fn list(&mut self, keys: &[&str], key: &str) -> Result<&mut Vec<Value>> {
        let fault = left_alone(&self.path, &format!("`{key}` is not a list"));
        or_insert(self.object(keys)?, key, Value::Array(Vec::new())).as_array_mut().ok_or(fault)
    }

    pub fn set(&mut self, keys: &[&str], key: &str, value: impl Into<Value>) -> Result<()> {
        self.object(keys)?.insert(key.into(), value.into());
        Ok(())
    }

    /// Takes items out of a list in a section. A list or section that this empties goes too.
    pub fn remove_from(
        &mut self,
        [section, key]: [&str; 2],
        unwanted: impl Fn(&Value) -> bool,
    ) -> Result<()> {
        if !self.items(&[section, key]).iter().any(&unwanted) {
            return Ok(());
        }
        self.list(&[section], key)?.retain(|item| !unwanted(item));
        if self.items(&[section, key]).is_empty() {
            self.object(&[section])?.shift_remove(key);
        }
        if self.object(&[section])?.is_empty() {
            self.after.shift_remove(section);
        }
        Ok(())
    }

    pub fn has_changed(&self) -> bool {
        self.after != self.before
    }

    /// The file's new text, with the line ends and byte-order mark that it had.
    pub fn render(&self) -> Result<String> {
        let patch = if is_toml(&self.path) { toml::patch } else { json::patch };
        let mut text = patch(&self.source, &self.before, &self.after)
            .map_err(|fault| left_alone(&self.path, &fault))?;
        if self.found.contains(&b'\r') {
            text = text.replace('\n', "\r\n");
        }
        if self.found.starts_with(BYTE_ORDER_MARK.as_bytes()) {
            text.insert_str(0, BYTE_ORDER_MARK);
        }
        Ok(text)
    }

    /// A file that is named after Wellkept goes once it says nothing.
    pub fn write(&self, text: &str) -> Result<()> {
        let name = self.path.display();
        // A running host rewrites its own settings.
        if bytes_of(&self.path)? != self.found {
            let message = format!("{name} has just been changed by another program; try again");
            return Err(Error::new(ErrorCode::Conflict, message));
        }
        let is_ours =
            self.path.file_name().is_some_and(|name| name.to_string_lossy().starts_with(NAME));
        let written = match is_ours && self.after.keys().all(|key| key == "version") {
            true => std::fs::remove_file(&self.path),
            false => crate::replace::replace(&self.path, text, self.scope == Scope::User),
        };
        written.map_err(|cause| Error::io(format_args!("cannot write {name}"), cause))
    }
}

fn or_insert<'a>(object: &'a mut Object, key: &str, empty: Value) -> &'a mut Value {
    let value = object.entry(key).or_insert(Value::Null);
    if value.is_null() {
        *value = empty;
    }
    value
}

fn bytes_of(path: &Path) -> Result<Vec<u8>> {
    match std::fs::read(path) {
        Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(Vec::new()),
        read => read.map_err(|cause| Error::io(format!("cannot read {}", path.display()), cause)),
    }
}

fn is_toml(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "toml")
}

/// `fault` never quotes the file, which often holds the keys of other servers.
fn left_alone(path: &Path, fault: &str) -> Error {
    Error::invalid(format!("{} was left alone: {fault}; correct it and try again", path.display()))
}
