//! What the next page says of a change. It travels in a cookie, so that it is shown once and no link
//! can put words into the console's mouth.

use axum::http::HeaderMap;
use serde::{Deserialize, Serialize};
use wellkept::{Error, Memory, Status, text};

use super::{cookies, session::Session};
use crate::http::App;

const COOKIE: &str = "wellkept_notice";
const COOKIE_SECONDS: i64 = 60;

/// Escaped, it must stay within the 4 KB that a browser keeps.
const TEXT_BYTES: usize = 600;

#[derive(Serialize, Deserialize)]
pub(super) struct Notice {
    pub(super) text: String,
    /// Not all that was asked for was done.
    pub(super) is_warning: bool,
    /// The key under which the engine can undo it.
    pub(super) undo: Option<String>,
}

impl Notice {
    pub(super) fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), is_warning: false, undo: None }
    }

    pub(super) fn warning(text: impl Into<String>) -> Self {
        Self { is_warning: true, ..Self::new(text) }
    }

    /// The one that waits in this browser, if it was left there in this session.
    pub(super) fn waiting(request: &HeaderMap, session: &Session) -> Option<Self> {
        serde_json::from_str(cookies::get(request, COOKIE)?.strip_prefix(&session.csrf())?).ok()
    }

    pub(super) fn cookie(mut self, app: &App, request: &HeaderMap, session: &Session) -> String {
        self.text = text::shorten(&self.text, TEXT_BYTES).into_owned();
        let value = session.csrf() + &serde_json::to_string(&self).unwrap_or_default();
        cookies::set(app, request, COOKIE, &value, COOKIE_SECONDS)
    }

    /// The cookie that takes a notice away once it has been shown.
    pub(super) fn clearing(app: &App, request: &HeaderMap) -> String {
        cookies::set(app, request, COOKIE, "", 0)
    }
}

/// Whether agents are now given a memory that was just written, and if not, why.
pub(super) fn standing(memory: &Memory) -> &'static str {
    match memory.status {
        Status::Pending => "It waits in Review, and no agent sees it until you approve it.",
        Status::Active if memory.valid_until.is_none() => "It is in use.",
        Status::Active => "It has expired, so no agent is given it.",
        _ if memory.superseded_by.is_some() => "A later value has taken its place.",
        _ if memory.duplicate_of.is_some() => "It was merged into a memory that says the same.",
        _ => "It is in the archive.",
    }
}

/// An error's message, with a capital and a full stop.
pub(super) fn sentence(error: &Error) -> String {
    format!("{}.", capitalised(error.to_string().trim_end_matches('.')))
}

pub(super) fn capitalised(words: &str) -> String {
    let mut letters = words.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// Such as "1 memory" or "3 memories".
pub(super) fn counted(count: usize, one: &str, several: &str) -> String {
    format!("{count} {}", if count == 1 { one } else { several })
}

pub(super) fn memories(count: usize) -> String {
    counted(count, "memory", "memories")
}
