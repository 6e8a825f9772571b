//! Everything about the engine that a user may set, with its default.

use std::num::NonZero;

use serde::{Deserialize, Serialize};

use crate::memory::named_enum;

/// The engine's settings. They read from any self-describing format, and an unknown key is an error.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Settings {
    /// What happens to an agent's writes.
    pub writes: WritePolicy,
    /// Sizes.
    pub limits: Limits,
    /// What an agent is given without asking.
    pub briefing: BriefingSettings,
    /// What hooks do as a conversation goes on.
    pub hooks: HookSettings,
    /// How much of the past is kept beside the memories.
    pub records: RecordSettings,
}

named_enum! {
    /// What happens to an agent's writes. A person's are not affected.
    #[derive(Default)]
    pub enum WritePolicy {
        /// They take effect unless the gate holds them.
        #[default]
        Automatic = "automatic",
        /// Every one waits for a person.
        Review = "review",
        /// They are refused.
        ReadOnly = "read-only",
    }
}

/// How large things may grow.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Limits {
    /// A memory's text, and separately the rest of its fields together.
    pub text_bytes: usize,
    /// A file of the memory tool.
    pub file_bytes: usize,
    /// The earlier versions of one file together; the oldest are dropped beyond it.
    pub file_history_bytes: usize,
    /// How many files a space has in use.
    pub files: usize,
    /// One view of a file or a folder.
    pub view_characters: usize,
    /// A task with all its items and notes.
    pub task_bytes: usize,
    /// A longer query is shortened, not refused.
    pub query_bytes: usize,
    /// One request over MCP or HTTP.
    pub request_bytes: usize,
    /// The search indexes of all spaces together; the least recently used are dropped beyond it.
    pub index_bytes: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            text_bytes: 32 << 10,
            file_bytes: 1 << 20,
            file_history_bytes: 16 << 20,
            files: 10_000,
            view_characters: 16_000,
            task_bytes: 16 << 20,
            query_bytes: 8 << 10,
            request_bytes: 4 << 20,
            index_bytes: 256 << 20,
        }
    }
}

/// How much of the past is kept beside the memories.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct RecordSettings {
    /// The most backups of each [`Occasion`](crate::Occasion).
    pub backups: NonZero<usize>,
    /// Upkeep drops older entries from the audit trail and the statistics.
    pub log_days: NonZero<u16>,
}

impl Default for RecordSettings {
    fn default() -> Self {
        const { Self { backups: NonZero::new(5).unwrap(), log_days: NonZero::new(400).unwrap() } }
    }
}

/// What hooks do as a conversation goes on.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct HookSettings {
    /// The most memories that one prompt brings.
    pub memories: usize,
    /// The most tokens that one prompt brings.
    pub budget: usize,
    /// Remind the agent to save what looks like an instruction, a correction or a confirmation.
    pub reminders: bool,
    /// Capture the conversation before it is compacted and when it ends.
    pub capture: bool,
    /// In doing so, also store every turn as an episode.
    pub episodes: bool,
    /// How long a hook may take, in milliseconds.
    pub deadline_ms: u32,
}

impl Default for HookSettings {
    fn default() -> Self {
        Self {
            memories: 3,
            budget: 1000,
            reminders: true,
            capture: false,
            episodes: false,
            deadline_ms: 1000,
        }
    }
}

/// The size of the briefing.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct BriefingSettings {
    /// The most tokens that it may take.
    pub budget: usize,
    /// The most titles in its index.
    pub titles: usize,
}

impl Default for BriefingSettings {
    fn default() -> Self {
        Self { budget: 1500, titles: 50 }
    }
}
