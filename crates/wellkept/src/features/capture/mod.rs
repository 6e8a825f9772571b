//! Learning and capture: what a later conversation will need from this one.
//!
//! [`read`] takes the messages from a file, and [`turns`] reduces them to what the user and the agent
//! themselves said. From those, [`said`] takes the user's own words, or [`extract`] asks a language
//! model for facts. All of it is written as an agent would write it, whoever asks. Learning puts it
//! into use and leaves a [`recap`]; capture only proposes.

mod episodes;
mod extract;
mod formats;
mod read;
mod recap;
mod said;
mod store;
mod turns;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use self::turns::Turn;
use super::{Context, own_rules};
use crate::{
    domain::{Memory, Moment, Outcome, Result, Role},
    language::wording,
};

/// A conversation to capture from.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct CaptureRequest {
    /// What was said, in order.
    #[serde(deserialize_with = "read::messages")]
    pub messages: Vec<Message>,
    /// Names the conversation. What is kept says that it was said there.
    pub thread: Option<String>,
    /// Exact values that each memory gets, to filter by.
    #[serde(default, skip_serializing_if = "Map::is_empty")]
    pub fields: Map<String, Value>,
    /// For a program that keeps scopes of its own: whatever is found becomes a fact of the current
    /// project, there is no "last time", and the messages count as newly said. A short message on its
    /// own is a note, of which every statement is kept.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub facts_only: bool,
    /// Also store every turn, as an episode.
    #[serde(default)]
    pub episodes: bool,
    /// The conversation is over, so learning leaves its episode even if it had only one exchange.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub ended: bool,
    /// Report what would happen, and change nothing.
    #[serde(default)]
    pub dry_run: bool,
}

/// One message, in the shape that chat APIs use.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub struct Message {
    /// Only what `user` and `assistant` say is read.
    pub role: String,
    /// The text. In JSON it may be a list of blocks, of which only those of text are kept.
    #[serde(default, deserialize_with = "read::text_of_content")]
    pub content: String,
    /// When it was said; relative dates are resolved against this.
    #[serde(alias = "timestamp")]
    pub at: Option<Moment>,
}

impl Message {
    /// A message with no time.
    pub fn new(role: impl Into<String>, content: impl Into<String>) -> Self {
        Self { role: role.into(), content: content.into(), at: None }
    }
}

/// What [`Space::learn`](crate::Space::learn) or [`Space::capture`](crate::Space::capture) did.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub struct Captured {
    /// How many turns of the user and the agent there were.
    pub turns: usize,
    /// What was found worth keeping, and not known before.
    pub proposals: Vec<Proposal>,
    /// How much of what was found was already known, waiting or turned down.
    pub unchanged: usize,
    /// How many turns were newly stored as episodes.
    pub episodes: usize,
    /// How many turns had a secret masked.
    pub masked: usize,
    /// What was left out or is degraded.
    #[serde(default)]
    pub warnings: Vec<String>,
}

/// Something that capture found, and what became of it.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub struct Proposal {
    /// What the gate did with it.
    pub outcome: Outcome,
    /// The memory; after `held` and `kept`, the one that waits for review.
    pub memory: Memory,
    /// The memories whose place it has taken.
    #[serde(default)]
    pub supersedes: Vec<Memory>,
}

impl Captured {
    /// Adds what came of another part of the conversation.
    pub fn absorb(&mut self, other: Self) {
        self.turns += other.turns;
        self.proposals.extend(other.proposals);
        self.unchanged += other.unchanged;
        self.episodes += other.episodes;
        self.masked += other.masked;
        self.warn(other.warnings);
    }

    fn warn(&mut self, warnings: impl IntoIterator<Item = String>) {
        for warning in warnings {
            if !self.warnings.contains(&warning) {
                self.warnings.push(warning);
            }
        }
    }
}

pub(crate) fn capture(cx: &Context, request: &CaptureRequest) -> Result<Captured> {
    let (mut capture, turns) = Capture::begin(cx, request, Purpose::Propose)?;
    match &cx.services.language_model {
        Some(model) => capture.extract(model.as_ref(), &turns)?,
        None => capture.keep_what_was_said(&turns).map(drop)?,
    }
    Ok(capture.report)
}

pub(crate) fn learn(cx: &Context, request: &CaptureRequest) -> Result<Captured> {
    let purpose = Purpose::Learn { makes_rules: own_rules::believes(&cx.caller) };
    let (mut capture, turns) = Capture::begin(cx, request, purpose)?;
    let extracted =
        cx.services.language_model.as_ref().map(|model| capture.extract(model.as_ref(), &turns));
    let heard = match extracted {
        Some(Ok(())) => capture.listen(&turns)?,
        failed => {
            let cause = failed.and_then(Result::err);
            capture
                .report
                .warn(cause.map(|error| format!("the classifier stood in, because {error}")));
            capture.keep_what_was_said(&turns)?
        }
    };
    if !request.facts_only {
        capture.leave_recap(&turns, &heard)?;
    }
    Ok(capture.report)
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Purpose {
    Propose,
    Learn { makes_rules: bool },
}

/// A capture under way.
struct Capture<'a> {
    space: Context,
    request: &'a CaptureRequest,
    purpose: Purpose,
    report: Captured,
}

impl<'a> Capture<'a> {
    /// Reads the turns, and stores them if the request asks for that.
    fn begin(
        cx: &Context,
        request: &'a CaptureRequest,
        purpose: Purpose,
    ) -> Result<(Self, Vec<Turn>)> {
        let space = cx.limited_to(Role::Agent);
        space.caller.require_writer()?;
        let mut turns = turns::of(&request.messages);
        let masked = turns.iter().filter(|turn| turn.masked).count();
        let warnings = Vec::from_iter(turns::warning(&request.messages));
        let report = Captured { turns: turns.len(), masked, warnings, ..Captured::default() };
        turns.retain(|turn| !(turn.by_user && wording::is_confidential(&turn.text)));
        let mut capture = Self { space, request, purpose, report };
        if request.episodes {
            capture.store_turns(&turns)?;
        }
        Ok((capture, turns))
    }
}
