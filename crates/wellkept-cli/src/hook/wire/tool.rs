//! What a tool's call does, in any host's words for it.

use serde::Deserialize;
use serde_json::Value;

/// A tool with one of these in its name changes the files that it is given.
const CHANGING: [&str; 7] = ["edit", "write", "replace", "create", "patch", "insert", "delete"];
const PATH_KEYS: [&str; 4] = ["file_path", "path", "filePath", "notebook_path"];
const PATCH_LINES: [&str; 4] =
    ["*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: "];
const STATUS_LINES: [&str; 2] = ["\nExit Code: ", "completed with exit code "];
const FAILING: &str =
    "error|fail|fatal|panic|denied|not found|exception|cannot|unable|refused|timed out|traceback";

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub(super) struct Call {
    tool_name: Value,
    tool_input: Value,
    tool_response: Value,
    error: Value,
}

impl Call {
    fn is_change(&self) -> bool {
        let name = self.tool_name.as_str().unwrap_or_default().to_lowercase();
        CHANGING.iter().any(|verb| name.contains(verb))
    }

    pub fn command(&self) -> Option<&str> {
        self.tool_input["command"].as_str().filter(|_| !self.is_change())
    }

    pub fn paths(&self) -> Vec<&str> {
        let input = &self.tool_input;
        let patch = [input, &input["command"], &input["input"]].into_iter().find_map(Value::as_str);
        let patched = (patch.unwrap_or_default().lines())
            .filter_map(|line| PATCH_LINES.iter().find_map(|opening| line.strip_prefix(opening)));
        let edits = input["replacements"].as_array().into_iter().flatten().chain([input]);
        let named = edits.flat_map(|edit| PATH_KEYS.iter().filter_map(|key| edit[key].as_str()));
        named.chain(patched).filter(|_| self.is_change()).collect()
    }

    /// Its output, if it failed.
    pub fn failure(&self, reports_status: bool) -> Option<&str> {
        let response = &self.tool_response;
        let output = [response, &response["llmContent"], &response["text_result_for_llm"]];
        let has_failed = |output: &&str| match reports_status {
            true => STATUS_LINES
                .iter()
                .filter_map(|line| output.rsplit_once(line))
                .any(|(_, status)| !status.starts_with('0')),
            false => {
                let output = output.to_lowercase().replace(" 0 fail", "").replace(" 0 error", "");
                FAILING.split('|').any(|word| output.contains(word))
            }
        };
        self.error.as_str().or(output.into_iter().find_map(Value::as_str).filter(has_failed))
    }

    /// Gemini CLI drops what a hook says of a tool that could not run.
    pub fn is_past_comment(&self) -> bool {
        self.tool_response["error"].is_object()
    }
}
