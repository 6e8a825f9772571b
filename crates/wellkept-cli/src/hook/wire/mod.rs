//! A host's side of a hook: the event on standard input, and the reply on standard output.

pub mod dialect;
mod tool;
mod transcript;

use std::{
    env,
    io::{self, Read},
    path::{Path, PathBuf},
};

use serde::{Deserialize, de::IgnoredAny};
use serde_json::{Map, Value};
use wellkept::{Error, Event, Result, Stage, text};

use self::{
    dialect::{CLAUDE_CODE, COPILOT, CURSOR, Dialect, VS_CODE},
    tool::Call,
    transcript::Tail,
};

/// Far more than fits in any model's context.
const LARGEST_EVENT_BYTES: u64 = 16 << 20;

/// Hosts put a short preview in place of a text of over 10,000 characters. A token is never
/// estimated at more than four bytes, so this many always fit.
const MOST_TOKENS: usize = 2450;

/// Other hosts' names for a field. Some send both.
const ALIASES: [(&str, &str); 6] = [
    ("hookEventName", "hook_event_name"),
    ("sessionId", "session_id"),
    ("transcriptPath", "transcript_path"),
    ("tool_result", "tool_response"),
    ("tool_output", "tool_response"),
    ("error_message", "error"),
];

/// The fields of an event that matter here. Hosts keep adding others.
#[derive(Clone, Deserialize)]
pub struct HostEvent {
    #[serde(skip, default = "usual")]
    pub dialect: &'static Dialect,
    hook_event_name: Option<String>,
    session_id: Option<String>,
    conversation_id: Option<String>,
    agent_id: Option<String>,
    parent_agent_id: Option<String>,
    cwd: Option<PathBuf>,
    workspace_roots: Option<Vec<PathBuf>>,
    transcript_path: Option<PathBuf>,
    source: Option<String>,
    prompt: Option<String>,
    prompt_id: Option<String>,
    #[serde(flatten)]
    call: Call,
}

/// Where a conversation takes place.
pub struct Place {
    pub folder: PathBuf,
    /// The user opened this folder, and an agent did not merely walk into it.
    pub is_workspace: bool,
}

fn usual() -> &'static Dialect {
    &CLAUDE_CODE
}

impl HostEvent {
    /// Reads the first JSON value and no further, since a host may leave the pipe open.
    pub fn read(input: impl Read, named: &'static Dialect) -> Result<Self> {
        let mut input =
            Recorder { input: text::decode(input).take(LARGEST_EVENT_BYTES), read: Vec::new() };
        // This only finds where the value ends. Whatever is wrong with it is said below.
        let _ = IgnoredAny::deserialize(&mut serde_json::Deserializer::from_reader(&mut input));
        if input.input.limit() == 0 {
            return Err(Error::invalid("the event is over 16 MiB, and was passed over"));
        }
        let unreadable = |cause: &dyn std::fmt::Display| {
            Error::invalid(format!("the host's event cannot be read: {cause}"))
        };
        let mut fields: Map<_, _> = text::parse_json(&String::from_utf8_lossy(&input.read))
            .map_err(|error| unreadable(&error))?;
        for (alias, name) in ALIASES {
            if let Some(value) = fields.remove(alias) {
                fields.entry(name).or_insert(value);
            }
        }
        let event: Self = text::from_value(fields.into()).map_err(|error| unreadable(&error))?;
        // Cursor and Copilot also run the hooks that were set up for other hosts.
        let is_borrowed = [CLAUDE_CODE.name, VS_CODE.name].contains(&named.name);
        let dialect = match is_borrowed {
            true if event.workspace_roots.is_some() => &CURSOR,
            true if env::var_os("COPILOT_HOOK_DIR").is_some() => &COPILOT,
            _ => named,
        };
        let event = Self { dialect, ..event };
        if event.name().is_empty() {
            return Err(unreadable(&"it has no `hook_event_name`"));
        }
        Ok(event)
    }

    /// Copilot leaves it out of some events.
    pub fn name(&self) -> &str {
        match &self.hook_event_name {
            Some(name) => name,
            None if self.dialect.name != COPILOT.name => "",
            None if self.prompt.is_some() => "UserPromptSubmit",
            None if self.agent_id.is_some() => "SubagentStart",
            None => self.source.as_ref().map_or("", |_| "SessionStart"),
        }
    }

    /// `None` for an event that Wellkept has nothing to say to.
    pub fn stage(&self) -> Option<Stage> {
        let acts = (self.call.command().is_some() || !self.call.paths().is_empty())
            && !self.call.is_past_comment();
        let is_news = self.failure().is_some() || !self.dialect.asks_for("PreToolUse");
        Some(match self.name().to_lowercase().as_str() {
            _ if self.dialect.ignored.contains(&self.name()) => return None,
            "sessionstart" if matches!(self.source.as_deref(), Some("resume" | "fork")) => {
                Stage::Resume
            }
            "sessionstart" => Stage::Start,
            "userpromptsubmit" | "beforeagent" | "beforesubmitprompt" => Stage::Prompt,
            "precompact" => Stage::Compact,
            "sessionend" => Stage::End,
            "subagentstart" => Stage::Subagent,
            "pretooluse" if acts => Stage::Action,
            "posttooluse" | "aftertool" if acts && is_news => Stage::Action,
            "posttoolusefailure" => Stage::Action,
            _ => return None,
        })
    }

    fn failure(&self) -> Option<&str> {
        self.call.failure(self.dialect.reports_status)
    }

    /// A subagent shares the session, but not its context.
    pub fn conversation(&self) -> Option<String> {
        let mut names =
            [&self.parent_agent_id, &self.conversation_id, &self.session_id].into_iter().flatten();
        let session = names.next()?;
        Some(
            self.agent_id
                .as_ref()
                .map_or_else(|| session.clone(), |agent| format!("{session}/{agent}")),
        )
    }

    /// The event in the engine's terms, as far as the host tells it.
    pub fn to_event(&self, stage: Stage) -> Event {
        let (mut event, folder) = (Event::new(stage), self.place().folder);
        let relative = |path: &str| {
            Path::new(path)
                .strip_prefix(&folder)
                .map_or(path.into(), |path| path.display().to_string())
        };
        event.conversation = self.conversation();
        event.prompt.clone_from(&self.prompt);
        event.command = self.call.command().map(Into::into);
        event.paths = self.call.paths().into_iter().map(relative).collect();
        event.error = self.failure().map(ends_of);
        let is_mute = stage == Stage::Prompt && !self.dialect.takes_context_with_prompt;
        event.budget = Some(if is_mute { 0 } else { MOST_TOKENS });
        event
    }

    /// Adds what the transcript tells of a prompt to `event`, and says whether a person typed it.
    pub fn look_back(&self, event: &mut Event) -> bool {
        /// A longer prompt leans on no other.
        const TERSE_BYTES: usize = 100;
        let Some(prompt) = self.prompt.as_deref().filter(|_| self.agent_id.is_none()) else {
            return false;
        };
        let tail = self.transcript().and_then(|path| Tail::read(&path).ok()).unwrap_or_default();
        event.earlier_prompt =
            (prompt.len() <= TERSE_BYTES).then(|| tail.prompt_before(prompt)).flatten();
        self.source.as_deref().is_none_or(|source| source == "user")
            && !tail.shows_untyped(self.prompt_id.as_deref(), prompt)
    }

    pub fn place(&self) -> Place {
        let is_named = |folder: &PathBuf| !folder.as_os_str().is_empty();
        let variable = self.dialect.folder_variable.and_then(env::var_os).map(PathBuf::from);
        let opened = variable
            .into_iter()
            .chain(self.workspace_roots.iter().flatten().cloned())
            .find(is_named);
        let cwd = self.cwd.clone().filter(is_named);
        let is_workspace =
            opened.is_some() || (cwd.is_some() && self.dialect.folder_variable.is_none());
        let folder =
            opened.or(cwd).or_else(|| env::current_dir().ok()).unwrap_or_else(|| ".".into());
        Place { folder, is_workspace }
    }

    /// Copilot does not always name it, but keeps it in one place.
    pub fn transcript(&self) -> Option<PathBuf> {
        self.transcript_path.clone().or_else(|| {
            let is_plain =
                |name: &&str| name.chars().all(|next| next.is_ascii_alphanumeric() || next == '-');
            let session = self
                .session_id
                .as_deref()
                .filter(is_plain)
                .filter(|_| self.dialect.name == COPILOT.name)?;
            let home = env::var_os("COPILOT_HOME")
                .map(PathBuf::from)
                .or_else(|| Some(env::home_dir()?.join(".copilot")))?;
            Some(home.join("session-state").join(session).join("events.jsonl"))
        })
    }

    pub fn reply(&self, stage: Stage, injection: &wellkept::Injection) -> Option<Value> {
        self.dialect.reply(self.name(), stage, injection)
    }
}

/// Of a long output, the two ends, where its cause stands. The whole may be too much for a server.
fn ends_of(output: &str) -> String {
    const END_BYTES: usize = 16 << 10;
    let (head, rest) = output.split_at(output.floor_char_boundary(END_BYTES));
    format!("{head}{}", &rest[rest.floor_char_boundary(rest.len().saturating_sub(END_BYTES))..])
}

/// Keeps what is read through it.
struct Recorder<R> {
    input: R,
    read: Vec<u8>,
}

impl<R: Read> Read for Recorder<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.input.read(buffer)?;
        self.read.extend_from_slice(&buffer[..count]);
        Ok(count)
    }
}
