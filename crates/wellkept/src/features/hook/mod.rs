//! What an agent and its user are told as a conversation goes on, without either having asked.
//!
//! A host reports an [`Event`] and passes on the [`Injection`]. Nothing here waits for a writer: if
//! the store is busy the answer is the same, and only the note of what was said is lost.

mod own_rules;
mod prompt;

use serde::{Deserialize, Serialize};

pub(crate) use self::own_rules::{ADOPTED, is_adopted};
use super::briefing::BriefingRequest;
use crate::{
    api::{Role, Space},
    domain::{Id, Result, named_enum},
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
    /// The most tokens that the host accepts, where that is less than the settings allow.
    pub budget: Option<usize>,
}

impl Event {
    /// An event with nothing known but its stage.
    pub fn new(stage: Stage) -> Self {
        Self { stage, conversation: None, prompt: None, budget: None }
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
    /// The settings ask for the conversation to be sent to [`Space::capture`] now.
    pub capture: bool,
    /// What is degraded, such as search by meaning.
    pub warnings: Vec<String>,
}

impl Space {
    /// Answers a host's event: the briefing at the start, and at each prompt the few memories that
    /// clearly apply and that the conversation has not been given.
    ///
    /// Whatever the caller's role, the answer holds only what an agent may see. But only a person's
    /// handle is believed about what the user typed, since that lets a rule skip review.
    pub fn on_event(&self, event: &Event) -> Result<Injection> {
        let agent = self.limited_to(Role::Agent);
        let mut injection = match event.stage {
            Stage::Start | Stage::Resume => agent.open_conversation(event)?,
            Stage::Prompt => {
                let prompt = event.prompt.as_deref().unwrap_or_default();
                self.hear(prompt);
                agent.answer_prompt(event, prompt)?
            }
            Stage::Compact | Stage::End => {
                let capture = self.settings.hooks.capture && agent.require_writer().is_ok();
                return Ok(Injection { capture, ..Injection::default() });
            }
        };
        let announced = agent.announce(&mut injection.notices)?;
        if self.role > Role::Reader {
            self.aside(|tx| self.note(tx, event, &injection.delivered, &announced));
        }
        Ok(injection)
    }

    fn open_conversation(&self, event: &Event) -> Result<Injection> {
        let budget = Some(event.budget_within(self.settings.briefing.budget));
        let briefing = self.briefing(&BriefingRequest { budget, ..BriefingRequest::default() })?;
        let waiting = match self.awaiting_review()? {
            0 => None,
            1 => Some("1 item awaits".to_owned()),
            count => Some(format!("{count} items await")),
        };
        let notice =
            waiting.map(|waiting| format!("Wellkept: {waiting} you; run `wellkept review`."));
        Ok(Injection {
            text: briefing.text,
            tokens: briefing.tokens,
            delivered: briefing.delivered,
            notices: notice.into_iter().collect(),
            capture: false,
            warnings: briefing.warnings,
        })
    }

    /// Records what has now been said, so that it is not said again.
    fn note(
        &self,
        tx: &mut Tx<'_>,
        event: &Event,
        delivered: &[Id],
        announced: &[String],
    ) -> Result<()> {
        let now = self.now().timestamp();
        tx.trim_marks(now)?;
        announced.iter().try_for_each(|id| tx.delete_mark(Mark::Unannounced, id))?;
        let Some(kind) = event.conversation.as_deref().map(Mark::Delivered) else { return Ok(()) };
        if event.stage == Stage::Start {
            tx.clear_marks(kind)?;
        }
        tx.put_marks(kind, delivered.iter().map(Id::to_string), now)
    }
}
