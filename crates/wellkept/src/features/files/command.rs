//! The six commands, read from what a model sends. Pure.
//!
//! Nothing checks the input on its way here, and models quote numbers and lists, so whatever has
//! only one meaning is accepted.

use serde_json::{Map, Value};

use crate::{
    domain::{Error, Result},
    language::text,
    policy::path::FilePath,
};

pub(super) enum Command {
    View { path: FilePath, range: Vec<i64> },
    FileChange(FileChange),
}

pub(super) enum FileChange {
    Create { path: FilePath, text: String },
    Replace { path: FilePath, old: String, new: String },
    Insert { path: FilePath, line: i64, text: String },
    Delete { path: FilePath },
    Rename { from: FilePath, to: FilePath },
}

impl Command {
    pub(super) fn parse(input: Value) -> Result<Self> {
        let input = Input::new(input)?;
        let change = match input.text("command")?.trim().to_lowercase().as_str() {
            "view" => return Ok(Self::View { path: input.path("path")?, range: input.range()? }),
            "create" => {
                FileChange::Create { path: input.path("path")?, text: input.text("file_text")? }
            }
            "str_replace" => FileChange::Replace {
                path: input.path("path")?,
                old: input.text("old_str")?,
                new: input.get("new_str").map(as_text).unwrap_or_default(),
            },
            "insert" => FileChange::Insert {
                path: input.path("path")?,
                line: as_integer(input.required("insert_line")?).ok_or_else(|| {
                    Error::invalid("`insert_line` must be a whole number; 0 is the top")
                })?,
                text: input.text("insert_text")?,
            },
            "delete" => FileChange::Delete { path: input.path("path")? },
            "rename" => {
                FileChange::Rename { from: input.path("old_path")?, to: input.path("new_path")? }
            }
            _ => {
                return Err(Error::invalid(
                    "unknown command; use view, create, str_replace, insert, delete or rename",
                ));
            }
        };
        Ok(Self::FileChange(change))
    }
}

struct Input(Map<String, Value>);

impl Input {
    /// Takes the input itself, the input encoded once more, or the whole `tool_use` block.
    fn new(input: Value) -> Result<Self> {
        match unquote(input) {
            Value::Object(mut block) if !block.contains_key("command") => {
                block.remove("input").map_or(Ok(Self(block)), Self::new)
            }
            Value::Object(fields) => Ok(Self(fields)),
            _ => Err(Error::invalid(
                r#"the input must be an object, like {"command":"view","path":"/memories"}"#,
            )),
        }
    }

    fn get(&self, name: &str) -> Option<&Value> {
        self.0.get(name).filter(|value| !value.is_null())
    }

    fn required(&self, name: &str) -> Result<&Value> {
        self.get(name).ok_or_else(|| Error::invalid(format!("the `{name}` parameter is required")))
    }

    fn text(&self, name: &str) -> Result<String> {
        self.required(name).map(as_text)
    }

    fn path(&self, name: &str) -> Result<FilePath> {
        FilePath::parse(&self.text(name)?)
    }

    fn range(&self) -> Result<Vec<i64>> {
        let numbers = match self.get("view_range") {
            None => Some(Vec::new()),
            Some(Value::Array(items)) => items.iter().map(as_integer).collect(),
            Some(other) => as_text(other)
                .split(['[', ']', ',', ' '])
                .filter(|number| !number.is_empty())
                .map(|number| number.parse().ok())
                .collect(),
        };
        numbers.ok_or_else(|| Error::invalid("`view_range` must be two line numbers, like [1, 40]"))
    }
}

fn unquote(value: Value) -> Value {
    value.as_str().and_then(|json| text::parse_json(json).ok()).unwrap_or(value)
}

/// A model that writes a JSON file sometimes sends it as JSON, and not as a string.
fn as_text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

fn as_integer(value: &Value) -> Option<i64> {
    let text = as_text(value);
    text.trim().trim_end_matches(".0").parse().ok()
}
