//! Anthropic's memory tool (`memory_20250818`).
//!
//! A file is a memory with a path, so no path ever reaches the disk, and history, export and recall
//! need nothing of their own. A folder is only what the paths of its files have in common.

mod change;
mod command;
mod edit;
#[cfg(any(test, fuzzing))]
pub(crate) mod fuzzing;
mod view;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use self::command::Command;
use super::Context;
use crate::{
    domain::{Error, Result, Role},
    language::guard,
};

/// The content of a `tool_result` block.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub struct ToolReply {
    /// Text for the model; never empty.
    pub content: String,
    /// The command failed, and nothing was changed.
    pub is_error: bool,
}

impl From<Error> for ToolReply {
    /// A failure in the form that the model expects.
    fn from(error: Error) -> Self {
        // The failures for which the tool's documentation has words are whole sentences already.
        let message = error.to_string();
        let opening = if message.starts_with(char::is_uppercase) { "" } else { "Error: " };
        // A message may repeat part of the input.
        let content = format!("{opening}{}", guard::mask(&message).unwrap_or(message));
        Self { content, is_error: true }
    }
}

pub(crate) fn tool(cx: &Context, input: Value) -> ToolReply {
    match run_command(&cx.limited_to(Role::Agent), input) {
        Ok(content) => ToolReply { content, is_error: false },
        Err(error) => error.into(),
    }
}

fn run_command(cx: &Context, input: Value) -> Result<String> {
    match Command::parse(input)? {
        Command::View { path, range } => view::view(cx, &path, &range),
        Command::FileChange(change) => change::run(cx, change),
    }
}
