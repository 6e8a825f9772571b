//! What the user and the agent themselves said, without what hosts and Wellkept put among it.

use std::sync::LazyLock;

use regex::Regex;

use super::Message;
use crate::{
    domain::{Draft, Kind, Moment, Source},
    language::{guard, text, wording},
    policy::budget,
    store::fingerprint,
};

const USER: &[&str] = &["user", "human"];
const AGENT: &[&str] = &["assistant", "ai", "model"];
const NEITHER: &[&str] = &["system", "developer", "tool", "function"];

/// One of our entries, or the host's own remark.
static NOT_SAID: LazyLock<Regex> = LazyLock::new(|| {
    let entry = r"(?m:^(?:- )?\[[a-z][0-9][0-9a-z]{10} [^\]\n]*\] .*(?:\n  .*)*)";
    Regex::new(&format!(r"{entry}|\[Request interrupted by user[^\]\n]*\]"))
        .expect("the pattern is valid")
});

/// One side's words, with any secret masked.
pub(super) struct Turn {
    pub(super) by_user: bool,
    pub(super) text: String,
    pub(super) at: Option<Moment>,
    pub(super) masked: bool,
}

pub(super) fn of(messages: &[Message]) -> Vec<Turn> {
    messages.iter().filter_map(Turn::of).collect()
}

/// Says so if messages are passed over only because their role or their words are under another name.
pub(super) fn warning(messages: &[Message]) -> Option<String> {
    if !messages.is_empty() && messages.iter().all(|message| message.content.is_empty()) {
        return Some("no message has any text; give it under `content`".into());
    }
    let place = messages.iter().position(|message| !message.has_known_role())? + 1;
    Some(format!(
        "messages with an unknown role were left out, from number {place}; use `user` or `assistant`"
    ))
}

fn has_role(message: &Message, roles: &[&str]) -> bool {
    roles.iter().any(|role| message.role.trim().eq_ignore_ascii_case(role))
}

impl Message {
    pub(super) fn is_by_user(&self) -> bool {
        has_role(self, USER)
    }

    pub(super) fn has_known_role(&self) -> bool {
        [USER, AGENT, NEITHER].iter().any(|roles| has_role(self, roles))
    }
}

impl Turn {
    fn of(message: &Message) -> Option<Self> {
        let by_user = message.is_by_user();
        if !by_user && !has_role(message, AGENT) {
            return None;
        }
        let content = message.content.replace("\r\n", "\n");
        let content = wording::without_injected(&content);
        let said = NOT_SAID.replace_all(&content, "");
        let lines = said.lines().filter(|line| line.is_empty() || !budget::is_framing(line));
        let text = lines.collect::<Vec<_>>().join("\n").trim().to_owned();
        let masked = guard::mask(&text);
        let turn = Self {
            by_user,
            masked: masked.is_some(),
            text: masked.unwrap_or(text),
            at: message.at,
        };
        (!turn.text.is_empty()).then_some(turn)
    }

    pub(super) fn speaker(&self) -> &'static str {
        if self.by_user { "user" } else { "assistant" }
    }

    pub(super) fn to_episode(&self, thread: Option<String>, most_bytes: usize) -> Draft {
        Draft {
            kind: Some(Kind::Episode),
            source: Some(if self.by_user { Source::User } else { Source::Inferred }),
            speaker: Some(self.speaker().into()),
            at: self.at,
            thread,
            ..Draft::new(text::shorten(&self.text, most_bytes))
        }
    }
}

/// For each turn, a fingerprint of the conversation up to it. A transcript that has grown is thus
/// recognised, whatever it is called.
pub(super) fn prefix_marks(project: &str, turns: &[Turn]) -> Vec<String> {
    let chain = |mark: &mut String, turn: &Turn| {
        *mark = fingerprint(&format!("{mark}\0{}\0{}", turn.speaker(), turn.text));
        Some(mark.clone())
    };
    turns.iter().scan(project.to_owned(), chain).collect()
}
