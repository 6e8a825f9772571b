//! The two vendors' requests and replies.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

/// Anthropic requires a limit. OpenAI does not, and its imitators disagree on the field's name, so
/// they are given one only when it is set or their own was too low.
pub(super) const USUAL_TOKENS: u32 = 4096;

pub(super) const CUT_SHORT: &str = "the reply was cut short; raise `max_tokens`";

/// A protocol for language models.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Provider {
    /// Anthropic's Messages API.
    Anthropic,
    /// OpenAI's chat completions, which Ollama, vLLM and most gateways also offer.
    OpenAi,
}

impl Provider {
    pub(super) fn key_variable(self) -> &'static str {
        match self {
            Self::Anthropic => "ANTHROPIC_API_KEY",
            Self::OpenAi => "OPENAI_API_KEY",
        }
    }

    pub(super) fn url_variable(self) -> &'static str {
        match self {
            Self::Anthropic => "ANTHROPIC_BASE_URL",
            Self::OpenAi => "OPENAI_BASE_URL",
        }
    }

    /// One vendor's base URL ends in `/v1` and the other's does not, so either form is taken.
    pub(super) fn endpoint(self, base: Option<&str>) -> String {
        let (vendor, route) = match self {
            Self::Anthropic => ("https://api.anthropic.com", "messages"),
            Self::OpenAi => ("https://api.openai.com", "chat/completions"),
        };
        let base = base.unwrap_or(vendor).trim_end_matches('/');
        let has_path = base.split_once("://").is_some_and(|(_, rest)| rest.contains('/'));
        let versioned = base.ends_with("/v1") || self == Self::OpenAi && has_path;
        format!("{base}{}/{route}", if versioned { "" } else { "/v1" })
    }

    /// `is_bearer` sends Anthropic's key as a gateway's token.
    pub(super) fn headers(self, key: Option<&str>, is_bearer: bool) -> Vec<(&'static str, String)> {
        let mut headers = vec![("content-type", "application/json".to_owned())];
        headers
            .extend((self == Self::Anthropic).then(|| ("anthropic-version", "2023-06-01".into())));
        headers.extend(key.map(|key| match self {
            Self::Anthropic if !is_bearer => ("x-api-key", key.to_owned()),
            _ => ("authorization", format!("Bearer {key}")),
        }));
        headers
    }

    pub(super) fn request(
        self,
        model: &str,
        system: &str,
        prompt: &str,
        most_tokens: Option<u32>,
    ) -> Value {
        let user = json!({ "role": "user", "content": prompt });
        let mut request = match self {
            Self::Anthropic => {
                json!({ "model": model, "max_tokens": USUAL_TOKENS, "system": system, "messages": [user] })
            }
            Self::OpenAi => {
                json!({ "model": model, "messages": [{ "role": "system", "content": system }, user] })
            }
        };
        if let Some(tokens) = most_tokens {
            request[if self == Self::Anthropic { "max_tokens" } else { "max_completion_tokens" }] =
                tokens.into();
        }
        request
    }

    /// The text of a successful reply, or what is wrong with it. Half an answer is not passed on.
    pub(super) fn text(self, body: &[u8]) -> Result<String, &'static str> {
        const UNEXPECTED: &str =
            "the reply is not in that provider's format; check `provider` and `url`";
        let reply: Value = serde_json::from_slice(body).map_err(|_| UNEXPECTED)?;
        let (content, reason) = match self {
            Self::Anthropic => (reply.get("content"), &reply["stop_reason"]),
            Self::OpenAi => {
                (reply.pointer("/choices/0/message/content"), &reply["choices"][0]["finish_reason"])
            }
        };
        match (reason.as_str(), content.ok_or(UNEXPECTED)?) {
            (Some("max_tokens" | "length" | "model_context_window_exceeded"), _) => Err(CUT_SHORT),
            (Some("refusal" | "content_filter"), _) | (_, Value::Null) => {
                Err("it declined to answer")
            }
            (_, Value::String(text)) => Ok(text.clone()),
            (_, Value::Array(blocks)) => {
                Ok(blocks.iter().filter_map(|block| block["text"].as_str()).collect())
            }
            _ => Err(UNEXPECTED),
        }
    }
}

/// The message in an error reply. Both vendors put it in one place; Ollama gives a bare string.
pub(super) fn complaint(body: &[u8]) -> Option<String> {
    let error = &serde_json::from_slice::<Value>(body).ok()?["error"];
    error["message"].as_str().or(error.as_str()).map(str::to_owned)
}
