//! Answering an event once, though it arrives twice: Cursor and Copilot run other hosts' hooks beside
//! their own, and a plug-in may stand beside `connect`. The two processes run at once, and may not
//! be able to write to the store, so they meet at a file.

use std::{
    fs::OpenOptions,
    hash::{DefaultHasher, Hash, Hasher},
    io::{self, Seek, Write},
};

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use wellkept::{Event, Injection};

use super::failures::create_private;
use crate::context::Context;

const FOLDER: &str = "hook-events";

/// Conversations share this many files, so that none is ever left over.
const FILES: u64 = 32;

/// After this long, the same event has happened again.
const SAME_WITHIN: SignedDuration = SignedDuration::from_secs(5);

/// A conversation's last event and its answer, as hashes.
#[derive(Serialize, Deserialize)]
struct Answered {
    event: u64,
    at: Timestamp,
    lines: Vec<u64>,
}

/// Whether `event` has just been answered with all that `injection` says. If that cannot be told, it has not.
pub fn is_repeat(context: &Context, event: &Event, injection: &Injection) -> bool {
    event.conversation.is_some() && compare(context, event, injection).unwrap_or(false)
}

fn compare(context: &Context, event: &Event, injection: &Injection) -> io::Result<bool> {
    let Event { stage, conversation, prompt, command, paths, error, .. } = event;
    let lines = injection.text.lines().chain(injection.notices.iter().map(String::as_str));
    let now = Answered {
        event: hash((stage, conversation, prompt, command, paths, error)),
        at: context.clock().unwrap_or_default().now().timestamp(),
        lines: lines.map(hash).chain([hash((injection.learn, injection.capture))]).collect(),
    };
    let name = (hash(conversation) % FILES).to_string();
    let path = context.home().map_err(io::Error::other)?.join(FOLDER).join(name);
    let mut file = create_private(OpenOptions::new().read(true).write(true), &path)?;
    file.lock()?;
    let is_same = |last: Answered| {
        last.event == now.event
            && now.at.duration_since(last.at).abs() < SAME_WITHIN
            && now.lines.iter().all(|line| last.lines.contains(line))
    };
    if serde_json::from_reader(io::BufReader::new(&file)).is_ok_and(is_same) {
        return Ok(true);
    }
    file.set_len(0)?;
    file.rewind()?;
    file.write_all(&serde_json::to_vec(&now)?).map(|()| false)
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
