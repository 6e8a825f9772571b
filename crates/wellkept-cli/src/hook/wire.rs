//! Claude Code's side of a hook: the event on standard input, and the reply on standard output.

use std::{
    fs::{File, Metadata},
    io::{self, Read, Seek, SeekFrom},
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
    prompt_id: Option<String>,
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

    /// Whether a person typed the prompt, as far as the host and the end of its transcript tell. An
    /// agent can also schedule a prompt for itself.
    pub fn is_typed(&self) -> bool {
        let tail = self.transcript().and_then(|path| tail(path).ok()).unwrap_or_default();
        let rows = |needle| {
            tail.lines()
                .filter(move |line| line.contains(needle))
                .filter_map(|line| text::parse_json::<Value>(line).ok())
        };
        let own = self
            .prompt_id
            .as_deref()
            .and_then(|id| rows(id).find(|row| row["promptId"] == id && row["type"] == "user"));
        let is_scheduled = |row: Value| {
            let mut calls = row["message"]["content"].as_array().into_iter().flatten();
            calls.any(|call| {
                call["input"]["prompt"].as_str().map(str::trim)
                    == Some(self.prompt.as_deref().unwrap_or_default().trim())
            })
        };
        self.source.as_deref().is_none_or(|source| source == "user")
            && own.is_none_or(|row| row["isMeta"] != true && row["promptSource"] != "system")
            && !rows(r#""prompt""#).any(is_scheduled)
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

/// The end of a transcript, which may begin in the middle of a line.
fn tail(path: &Path) -> io::Result<String> {
    const TAIL_BYTES: u64 = 1 << 20;
    // Opening a pipe would wait for ever.
    let size = path.metadata().ok().filter(Metadata::is_file).ok_or(io::ErrorKind::NotFound)?.len();
    let (mut file, mut bytes) = (File::open(path)?, Vec::new());
    file.seek(SeekFrom::Start(size.saturating_sub(TAIL_BYTES)))?;
    file.take(TAIL_BYTES).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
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
