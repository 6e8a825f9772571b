//! Asking the user about a review item in the chat, through their host and not through the model.

use serde::Deserialize;
use serde_json::{Value, json};
use wellkept::{Error, ErrorCode, Id, Memory, Result, ReviewItem, text};

use crate::{Handle, api::Approve};

/// The longest text that a dialogue shows. Approving vouches for all of it, so a longer one is left
/// to `wellkept review`.
const SHOWN_BYTES: usize = 2000;

/// A review item, as the user saw it.
pub(super) struct Question {
    item: ReviewItem,
}

impl Question {
    /// The latest item about `memory`. There is none for a caller who is not a person, since only a
    /// person's host speaks for the user.
    pub(super) fn about(space: &Handle, memory: Id) -> Option<Self> {
        let names = |item: &ReviewItem| {
            [&item.memory].into_iter().chain(&item.other).any(|one| one.id == memory)
        };
        let mut items = space.review().ok()?.items;
        items.retain(|item| names(item) && item.memory.to_entry().len() <= SHOWN_BYTES);
        let own = items.iter().rposition(|item| item.memory.id == memory && item.other.is_some());
        own.or(items.len().checked_sub(1)).map(|place| Self { item: items.swap_remove(place) })
    }

    /// The question that gave `state`, if it is still open and unchanged.
    pub(super) fn resume(space: &Handle, state: &str) -> Result<Self> {
        let mut questions = space.review()?.items.into_iter().map(|item| Self { item });
        let gone = || {
            Error::new(ErrorCode::NotFound, "the question has been settled or changed meanwhile")
        };
        questions.find(|question| question.state() == state).ok_or_else(gone)
    }

    /// Names it in a later request.
    pub(super) fn state(&self) -> String {
        format!("{}.{}", self.item.id, self.item.memory.version)
    }

    /// The request to the host.
    pub(super) fn request<T: for<'de> Deserialize<'de>>(&self) -> T {
        let ReviewItem { message, choices, memory, other, .. } = &self.item;
        let cause = message.split(". Approving").next().unwrap_or(message);
        let mut lines = vec![format!("Wellkept: {cause}."), memory.to_entry()];
        lines.extend(
            other
                .iter()
                .map(|other: &Memory| format!("In the place of:\n{}", other.to_brief_entry())),
        );
        let choice = json!({"type": "string", "title": "What should happen?", "enum": [choices.approve, choices.reject]});
        let request = json!({
            "method": "elicitation/create",
            "params": {
                "mode": "form",
                "message": text::printable(&lines.join("\n")),
                "requestedSchema": {"type": "object", "properties": {"choice": choice}, "required": ["choice"]},
            },
        });
        serde_json::from_value(request).expect("this is a request for a form")
    }

    /// Carries out the host's `result`, and says what the agent should know. Only a choice decides:
    /// a form that was declined or closed leaves the item waiting.
    pub(super) fn settle(&self, space: &Handle, result: &Value) -> Result<Option<String>> {
        let ReviewItem { id, choices, memory, .. } = &self.item;
        let choice = result["content"]["choice"].as_str().filter(|_| result["action"] == "accept");
        let answered = match choice {
            Some(choice) if choice == choices.approve => {
                space.approve(id.as_str(), Approve { if_version: Some(memory.version) })
            }
            Some(choice) if choice == choices.reject => space.reject(id.as_str()),
            _ => return Ok(None),
        };
        match answered {
            Ok(Memory { id, status, .. }) => Ok(choice.map(|choice| {
                format!("The user was asked, and chose \"{choice}\": {id} is {status}.")
            })),
            Err(error) if error.code() == ErrorCode::NotFound => Ok(None),
            Err(error) => Err(error),
        }
    }
}
