//! What an agent and its user are told as a conversation goes on, without either having asked.
//!
//! A host reports an [`Event`] and passes on the [`Injection`]. Nothing here waits for a writer: if
//! the store is busy the answer is the same, and only the note of what was said is lost.

mod action;
mod giving;
mod prompt;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{
    Context,
    briefing::{self, Briefing, BriefingRequest},
    own_rules, team,
};
use crate::{
    domain::{Id, Result, Role, named_enum},
    store::{Mark, Tx},
};

named_enum! {
    /// A point in a conversation.
    pub enum Stage {
        /// The agent's context is empty: the conversation is new, cleared or just compacted.
        Start = "start",
        /// An earlier conversation goes on, with its context.
        Resume = "resume",
        /// The user has sent a prompt.
        Prompt = "prompt",
        /// The context is about to be compacted.
        Compact = "compact",
        /// The conversation is over.
        End = "end",
        /// A subagent begins, with none of the conversation's context.
        Subagent = "subagent",
        /// The agent runs a command or changes files, or has failed to.
        Action = "action",
    }
}

/// Something that happened in a host.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub struct Event {
    /// What happened.
    pub stage: Stage,
    /// The host's name for the conversation. Without one, a memory may be given more than once.
    pub conversation: Option<String>,
    /// The user's words, at [`Stage::Prompt`].
    pub prompt: Option<String>,
    /// Their prompt before that, on which a terse one may lean.
    pub earlier_prompt: Option<String>,
    /// The shell command, at [`Stage::Action`].
    pub command: Option<String>,
    /// The files that it changes, from the top of the project.
    #[serde(default)]
    pub paths: Vec<String>,
    /// Its output, if it may have failed.
    pub error: Option<String>,
    /// The most tokens that the host accepts, where that is less than the settings allow.
    pub budget: Option<usize>,
}

impl Event {
    /// An event with nothing known but its stage.
    pub fn new(stage: Stage) -> Self {
        let (conversation, prompt, earlier_prompt, command, paths, error, budget) =
            Default::default();
        Self { stage, conversation, prompt, earlier_prompt, command, paths, error, budget }
    }

    fn budget_within(&self, setting: usize) -> usize {
        self.budget.map_or(setting, |budget| budget.min(setting))
    }
}

/// What to pass on after an [`Event`].
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(default)]
#[non_exhaustive]
pub struct Injection {
    /// For the agent's context; often empty.
    pub text: String,
    /// An estimate of its tokens, on the safe side.
    pub tokens: usize,
    /// The memories that it gives in full.
    pub delivered: Vec<Id>,
    /// Lines for the user, and not for the agent.
    pub notices: Vec<String>,
    /// The settings ask for the conversation to be sent to [`Space::capture`](crate::Space::capture) now.
    pub capture: bool,
    /// The same for [`Space::learn`](crate::Space::learn).
    pub learn: bool,
    /// What is degraded, such as search by meaning.
    pub warnings: Vec<String>,
}

pub(crate) fn on_event(cx: &Context, event: &Event) -> Result<Injection> {
    let agent = cx.limited_to(Role::Agent);
    let mut injection = match event.stage {
        Stage::Start | Stage::Resume => open_conversation(&agent, event)?,
        Stage::Prompt => {
            let prompt = event.prompt.as_deref().unwrap_or_default();
            prompt::answer(cx, event, prompt)?
        }
        Stage::Subagent => {
            let budget = event.budget_within(cx.caller.settings.briefing.budget);
            briefing::rules(&agent, budget)?.into()
        }
        Stage::Action => action::answer(&agent, event)?,
        Stage::Compact | Stage::End => {
            let (hooks, may_write) =
                (&cx.caller.settings.hooks, agent.caller.require_writer().is_ok());
            // Not every host reports the start that follows.
            if event.stage == Stage::Compact
                && cx.caller.role > Role::Reader
                && let Some(conversation) = &event.conversation
            {
                cx.store().best_effort(|tx| tx.clear_marks(Mark::Delivered(conversation)));
            }
            let learn = hooks.learn && may_write;
            let capture = hooks.capture && may_write && !learn;
            return Ok(Injection { learn, capture, ..Injection::default() });
        }
    };
    let is_with_user = !matches!(event.stage, Stage::Subagent | Stage::Action);
    let announced = if is_with_user {
        own_rules::announce(&agent, &mut injection.notices)?
    } else {
        Vec::new()
    };
    if cx.caller.role > Role::Reader && (is_with_user || !injection.delivered.is_empty()) {
        cx.store().best_effort(|tx| {
            note(tx, cx.caller.now().timestamp(), event, &injection.delivered, &announced)
        });
    }
    Ok(injection)
}

fn open_conversation(cx: &Context, event: &Event) -> Result<Injection> {
    let budget = Some(event.budget_within(cx.caller.settings.briefing.budget));
    let briefing =
        briefing::briefing(cx, &BriefingRequest { budget, ..BriefingRequest::default() })?;
    let waiting = match cx.read(|tx| tx.count_open_flags())? {
        0 => None,
        1 => Some("1 item awaits".to_owned()),
        count => Some(format!("{count} items await")),
    };
    let notice = waiting.map(|waiting| format!("Wellkept: {waiting} you; run `wellkept review`."));
    let crowded = briefing.warnings.iter().find(|warning| *warning == briefing::CROWDED);
    let crowded = crowded.map(|warning| format!("Wellkept: {warning}."));
    let notices = notice.into_iter().chain(crowded).chain(team::notices(cx)?).collect();
    Ok(Injection { notices, ..briefing.into() })
}

impl From<Briefing> for Injection {
    fn from(Briefing { text, tokens, delivered, warnings, .. }: Briefing) -> Self {
        Self { text, tokens, delivered, warnings, ..Self::default() }
    }
}

/// Records what has now been said, so that it is not said again.
fn note(
    tx: &mut Tx<'_>,
    now: Timestamp,
    event: &Event,
    delivered: &[Id],
    announced: &[String],
) -> Result<()> {
    tx.trim_marks(now)?;
    announced.iter().try_for_each(|id| tx.delete_mark(Mark::Unannounced, id))?;
    let Some(kind) = event.conversation.as_deref().map(Mark::Delivered) else { return Ok(()) };
    if event.stage == Stage::Start {
        tx.clear_marks(kind)?;
    }
    tx.put_marks(kind, delivered.iter().map(Id::to_string), now)
}
