//! Claude Code's side of a hook: the event on standard input, and the reply on standard output.

use std::{
    io::{self, Read},
    path::{Path, PathBuf},
};

use serde::{Deserialize, de::IgnoredAny};
use serde_json::{Map, Value, json};
use wellkept::{Error, Event, Injection, Result, Stage, text};

/// Far more than fits in any model's context.
const LARGEST_EVENT_BYTES: u64 = 16 << 20;

/// The host puts a short preview in place of a text of over 10,000 characters. A token is never
/// estimated at more than four bytes, so this many always fit.
const MOST_TOKENS: usize = 2450;

/// The fields of an event that matter here. The host keeps adding others.
#[derive(Clone, Deserialize)]
pub struct HostEvent {
    hook_event_name: String,
    session_id: Option<String>,
    agent_id: Option<String>,
    cwd: Option<PathBuf>,
    transcript_path: Option<PathBuf>,
    source: Option<String>,
    prompt: Option<String>,
}

impl HostEvent {
    /// Reads the first JSON value and no further, since a host may leave the pipe open.
    pub fn read(input: impl Read) -> Result<Self> {
        let mut input =
            Recorder { input: text::decode(input).take(LARGEST_EVENT_BYTES), read: Vec::new() };
        // This only finds where the value ends. Whatever is wrong with it is said below.
        let _ = IgnoredAny::deserialize(&mut serde_json::Deserializer::from_reader(&mut input));
        if input.input.limit() == 0 {
            return Err(Error::invalid("the event is over 16 MiB, and was passed over"));
        }
        text::parse_json(&String::from_utf8_lossy(&input.read))
            .map_err(|error| Error::invalid(format!("the host's event cannot be read: {error}")))
    }

    pub fn name(&self) -> &str {
        &self.hook_event_name
    }

    /// `None` for an event that Wellkept has nothing to say to.
    pub fn stage(&self) -> Option<Stage> {
        Some(match (self.name(), self.source.as_deref()) {
            ("SessionStart", Some("resume" | "fork")) => Stage::Resume,
            ("SessionStart", _) => Stage::Start,
            ("UserPromptSubmit", _) => Stage::Prompt,
            ("PreCompact", _) => Stage::Compact,
            ("SessionEnd", _) => Stage::End,
            _ => return None,
        })
    }

    pub fn to_event(&self, stage: Stage) -> Event {
        let mut event = Event::new(stage);
        // A subagent shares the session's id, but not its context.
        event.conversation = self.session_id.clone().map(|session| match &self.agent_id {
            Some(agent) => format!("{session}/{agent}"),
            None => session,
        });
        event.prompt.clone_from(&self.prompt);
        event.budget = Some(MOST_TOKENS);
        event
    }

    pub fn is_from_subagent(&self) -> bool {
        self.agent_id.is_some()
    }

    /// Where the conversation is taking place.
    pub fn folder(&self) -> PathBuf {
        let named = self.cwd.clone().filter(|folder| !folder.as_os_str().is_empty());
        named.or_else(|| std::env::current_dir().ok()).unwrap_or_else(|| ".".into())
    }

    pub fn transcript(&self) -> Option<&Path> {
        self.transcript_path.as_deref()
    }

    /// The host's form of `injection`, unless there is nothing to say.
    pub fn reply(&self, injection: &Injection) -> Option<Value> {
        let mut reply = Map::new();
        if !injection.text.is_empty() {
            let context =
                json!({"hookEventName": self.name(), "additionalContext": injection.text});
            reply.insert("hookSpecificOutput".into(), context);
        }
        if !injection.notices.is_empty() {
            reply.insert("systemMessage".into(), injection.notices.join("\n").into());
        }
        (!reply.is_empty()).then(|| reply.into())
    }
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
