//! Everything about the engine that a user may set, with its default.

use std::num::NonZero;

use serde::{Deserialize, Serialize};

use super::{Kind, Quota, named_enum};

/// The engine's settings. They read from any self-describing format, and an unknown key is an error.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Settings {
    /// What happens to an agent's writes.
    pub writes: WritePolicy,
    /// Sizes.
    pub limits: Limits,
    /// How much one space may hold.
    pub quota: Quota,
    /// How memories are found.
    pub search: SearchSettings,
    /// What an agent is given without asking.
    pub briefing: BriefingSettings,
    /// What hooks do as a conversation goes on.
    pub hooks: HookSettings,
    /// How memories age.
    pub upkeep: UpkeepSettings,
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

/// How memories are found.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct SearchSettings {
    /// A space gets an index once it has more passages than this. Until then a search scans all of it.
    pub index_above: usize,
}

impl Default for SearchSettings {
    fn default() -> Self {
        Self { index_above: 8192 }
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
    /// A tenant's record of access is kept at least this long, whatever its policy says.
    pub access_days: NonZero<u16>,
}

impl Default for RecordSettings {
    fn default() -> Self {
        const DAYS: NonZero<u16> = NonZero::new(400).unwrap();
        Self { backups: const { NonZero::new(5).unwrap() }, log_days: DAYS, access_days: DAYS }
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
    /// Learn from the conversation before it is compacted and when it ends.
    pub learn: bool,
    /// At those times only propose, for review.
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
            learn: false,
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

/// How memories age.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct UpkeepSettings {
    /// Whether long-running processes run upkeep once a day.
    pub automatic: bool,
    /// The least used are archived beyond this many in a space; 0 is no cap.
    pub active_memories: usize,
    /// A summary is sealed once its decisions and exact values take this much.
    pub summary_bytes: usize,
    /// Who writes the summaries.
    pub summariser: Summaries,
    /// How long each kind may go unused.
    pub idle_days: IdleDays,
}

impl Default for UpkeepSettings {
    fn default() -> Self {
        Self {
            automatic: true,
            active_memories: 200_000,
            summary_bytes: 6 << 10,
            summariser: Summaries::default(),
            idle_days: IdleDays::default(),
        }
    }
}

/// Who writes the summaries.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Summaries {
    /// Nobody: whole sentences are chosen from the episodes.
    #[default]
    Extractive,
    /// The configured language model.
    Model,
    /// A program with its arguments. It reads a [`Material`](crate::Material) as JSON and prints
    /// `{"summary": "…"}`.
    Command(Vec<String>),
}

/// The days without use after which an episode is condensed, and anything else archived; 0 is never.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct IdleDays {
    /// For a fact.
    pub fact: u32,
    /// For a procedure.
    pub procedure: u32,
    /// For an episode.
    pub episode: u32,
    /// For a summary.
    pub summary: u32,
    /// For a file of the memory tool.
    pub file: u32,
}

impl Default for IdleDays {
    fn default() -> Self {
        Self { fact: 90, procedure: 180, episode: 90, summary: 365, file: 90 }
    }
}

impl IdleDays {
    /// The days for `kind`; `None` if it never idles out.
    pub(crate) fn of(&self, kind: Kind) -> Option<u32> {
        let days = match kind {
            Kind::Profile | Kind::Rule | Kind::Record => 0,
            Kind::Fact => self.fact,
            Kind::Procedure => self.procedure,
            Kind::Episode => self.episode,
            Kind::Summary => self.summary,
            Kind::File => self.file,
        };
        (days > 0).then_some(days)
    }
}
