//! The `task` tool: flat arguments, which models fill in well, made into the engine's request.

use rmcp::model::JsonObject;
use serde_json::{Value, json};
use wellkept::{Error, Result, TaskReply, text};

use crate::Handle;

/// The actions that the tool offers. The harness files are for the command line.
pub(super) const ACTIONS: &[&str] = &[
    "start", "add", "set", "reopen", "remove", "note", "answer", "resume", "show", "list", "close",
];

pub(super) fn call(space: &Handle, mut arguments: JsonObject) -> Result<TaskReply> {
    let given = arguments.get("action").and_then(Value::as_str).unwrap_or_default().trim();
    let action = ACTIONS.iter().find(|action| action.eq_ignore_ascii_case(given));
    let action = *action.ok_or_else(|| {
        Error::invalid(format!("unknown `action`; use one of: {}", ACTIONS.join(", ")))
    })?;
    arguments.insert("action".into(), action.into());
    if action == "add"
        && let Some(item) = arguments.remove("text")
    {
        arguments.entry("items").or_insert(json!([item]));
    }
    if let Some(source) = arguments.get("source").filter(|source| source.is_string()) {
        let source = json!({"uri": source, "revision": arguments.get("revision")});
        arguments.insert("source".into(), source);
    }
    space.task(text::from_value(arguments.into())?)
}
