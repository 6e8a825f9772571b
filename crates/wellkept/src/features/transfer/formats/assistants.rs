//! JSON in which an assistant's memory is one part among others: Letta's agent files, and claude.ai's export.
//!
//! Only that part is read. An agent file also has its prompts and its secrets.

use std::collections::BTreeMap;

use serde::{Deserialize, de::IgnoredAny};
use serde_json::{Map, Value};

use super::{Sink, notes};
use crate::domain::{Draft, Kind, Result};

#[derive(Deserialize)]
pub(super) struct AgentFile {
    #[serde(alias = "core_memory")]
    blocks: Vec<Block>,
    #[serde(alias = "messages")]
    agents: Option<IgnoredAny>,
}

#[derive(Deserialize)]
struct Block {
    label: Option<String>,
    value: String,
}

impl AgentFile {
    /// `json` as one, if it has blocks of memory beside agents or is called `name` as one is.
    pub(super) fn parse(name: &str, json: &str) -> Option<Self> {
        let has_blocks = json.contains("\"blocks\"") || json.contains("\"core_memory\"");
        let file: Self = has_blocks.then(|| serde_json::from_str(json).ok())??;
        (file.agents.is_some() || name.ends_with(".af")).then_some(file)
    }

    /// The profile is given in full and within a budget, so each of its lines is a memory.
    pub(super) fn read(self, line: usize, sink: &mut Sink<'_>) -> Result<()> {
        for Block { label, value } in
            self.blocks.iter().filter(|block| !block.value.trim().is_empty())
        {
            let drafts = match label.as_deref() {
                Some("human") => {
                    let lines = value.lines().map(|line| line.trim().trim_start_matches("- "));
                    let draft = |text| Draft { kind: Some(Kind::Profile), ..Draft::new(text) };
                    lines.filter(|line| line.contains(char::is_alphanumeric)).map(draft).collect()
                }
                Some(label) => vec![Draft::new(format!("{label}\n{}", value.trim()))],
                None => vec![Draft::new(value.trim())],
            };
            drafts.into_iter().try_for_each(|draft| sink.draft(line, None, Ok(draft)))?;
        }
        sink.warn(0, "only its blocks of memory were read; `wellkept learn` reads its conversation")
    }
}

/// claude.ai's `memories.json`. Each of its texts is a Markdown note.
#[derive(Deserialize)]
pub(super) struct ClaudeMemories {
    conversations_memory: Option<String>,
    project_memories: Option<BTreeMap<String, String>>,
    memory_files: Option<Vec<MemoryFile>>,
}

#[derive(Deserialize)]
struct MemoryFile {
    path: String,
    content: String,
    updated_at: Option<String>,
}

impl ClaudeMemories {
    pub(super) fn is_shape_of(object: &Map<String, Value>) -> bool {
        ["conversations_memory", "project_memories", "memory_files"]
            .iter()
            .any(|key| object.contains_key(*key))
    }

    pub(super) fn read(self, sink: &mut Sink<'_>) -> Result<()> {
        let mut texts =
            Vec::from_iter(self.conversations_memory.map(|text| (text, Draft::default())));
        for (project, text) in self.project_memories.into_iter().flatten() {
            let fields = Map::from_iter([("claude_project".to_owned(), project.into())]);
            texts.push((text, Draft { fields, ..Draft::default() }));
        }
        for MemoryFile { path, content, updated_at } in self.memory_files.into_iter().flatten() {
            let title = Some(path.trim_start_matches('/').trim_end_matches(".md").to_owned());
            let at = updated_at.and_then(|time| time.parse().ok());
            texts.push((content, Draft { title, at, reference: Some(path), ..Draft::default() }));
        }
        texts.retain(|(text, _)| !text.trim().is_empty());
        texts.into_iter().try_for_each(|(text, details)| notes::read_embedded(&text, details, sink))
    }
}
