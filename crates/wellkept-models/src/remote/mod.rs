//! A language model behind an HTTP API: its settings, and the timeouts and retries around a request.

mod wire;

use std::{
    env,
    net::IpAddr,
    thread,
    time::{Duration, Instant},
};

use serde::{Deserialize, Serialize};
use ureq::{
    Agent,
    http::{Response, Uri},
};
use wellkept::{Error, Result, model::LanguageModel, text};
use wellkept_tls::http;

pub use self::wire::Provider;

/// Gateways for Anthropic's protocol take their token from here, and in another header.
const BEARER_VARIABLE: &str = "ANTHROPIC_AUTH_TOKEN";

const ATTEMPTS: u32 = 3;

/// The pause before the second attempt when the server names none. It doubles for the third.
const FIRST_PAUSE: Duration = Duration::from_millis(500);

/// Far more than any reply that Wellkept asks for.
const REPLY_BYTES: u64 = 4 << 20;

/// How much of a server's complaint is repeated.
const COMPLAINT_BYTES: usize = 300;

/// Which language model to use: the `[language_model]` table of `config.toml`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct RemoteSettings {
    /// Whose protocol the server speaks.
    pub provider: Provider,
    /// The model's name at that server.
    pub model: String,
    /// The server's base URL. Defaults to `ANTHROPIC_BASE_URL` or `OPENAI_BASE_URL`, else the vendor's.
    pub url: Option<String>,
    /// The environment variable that holds the key. Defaults to `ANTHROPIC_API_KEY`, else
    /// `ANTHROPIC_AUTH_TOKEN`, or to `OPENAI_API_KEY`.
    pub key_variable: Option<String>,
    /// The most tokens of a reply, thinking included. One that is cut short is asked for once more,
    /// with four times as many.
    #[serde(default)]
    pub max_tokens: Option<u32>,
    /// How long one completion may take, retries included.
    #[serde(default = "default_timeout")]
    pub timeout_seconds: u32,
}

fn default_timeout() -> u32 {
    60
}

impl RemoteSettings {
    /// The settings for `model` at the vendor's own server.
    pub fn new(provider: Provider, model: impl Into<String>) -> Self {
        Self {
            provider,
            model: model.into(),
            url: None,
            key_variable: None,
            max_tokens: None,
            timeout_seconds: default_timeout(),
        }
    }
}

/// A client of Anthropic's Messages API, or of any server that offers OpenAI's chat completions.
///
/// Creating one does nothing and cannot fail; a missing key is reported on first use.
pub struct RemoteModel {
    settings: RemoteSettings,
    key: Option<String>,
    client: Agent,
}

/// Why an attempt gave no text.
enum Failure {
    Lasting(String),
    /// It may pass, after the pause that the server asked for if it did.
    Passing(String, Option<Duration>),
}

impl RemoteModel {
    /// A client that takes its key from the environment.
    pub fn new(mut settings: RemoteSettings) -> Self {
        let variable = |name: &str| {
            Some(env::var(name).ok()?.trim().to_owned()).filter(|value| !value.is_empty())
        };
        let provider = settings.provider;
        settings.url = settings.url.or_else(|| variable(provider.url_variable()));
        if provider == Provider::Anthropic && variable(provider.key_variable()).is_none() {
            let token = variable(BEARER_VARIABLE).map(|_| BEARER_VARIABLE.to_owned());
            settings.key_variable = settings.key_variable.or(token);
        }
        let key = variable(settings.key_variable.as_deref().unwrap_or(provider.key_variable()));
        // A redirect would carry the key to a server that the user did not name.
        let mut client = http::client().max_redirects(0);
        if settings.url.as_deref().is_some_and(is_on_this_machine) {
            client = client.proxy(None);
        }
        Self { settings, key, client: client.build().new_agent() }
    }

    /// Uses this key and not the environment's.
    #[must_use]
    pub fn with_key(self, key: impl Into<String>) -> Self {
        Self { key: Some(key.into()), ..self }
    }

    fn attempt(&self, body: &str, patience: Duration) -> Result<String, Failure> {
        let provider = self.settings.provider;
        let mut request = self.client.post(provider.endpoint(self.settings.url.as_deref()));
        for (name, value) in
            provider.headers(self.key.as_deref(), self.key_variable() == BEARER_VARIABLE)
        {
            request = request.header(name, value);
        }
        let mut reply = request
            .config()
            .timeout_global(Some(patience))
            .build()
            .send(body)
            .map_err(|cause| self.unreachable(cause))?;
        let body = reply
            .body_mut()
            .with_config()
            .limit(REPLY_BYTES)
            .read_to_vec()
            .map_err(|cause| self.unreachable(cause))?;
        let status = reply.status();
        if status.is_success() {
            return provider.text(&body).map_err(|problem| Failure::Lasting(problem.into()));
        }
        let answered = format!("the server answered {}", status.as_u16());
        // The complaint about a key may quote part of it.
        if matches!(status.as_u16(), 401 | 403) {
            return Err(Failure::Lasting(format!(
                "{answered}; check the key in {}",
                self.key_variable()
            )));
        }
        let problem = match wire::complaint(&body) {
            Some(complaint) => format!("{answered}: {}", self.quotable(&complaint)),
            None => answered,
        };
        Err(match status.as_u16() {
            408 | 429 | 500.. => Failure::Passing(problem, requested_pause(&reply)),
            _ => Failure::Lasting(format!("{problem}; check `[language_model]` in config.toml")),
        })
    }

    fn unreachable(&self, cause: ureq::Error) -> Failure {
        match cause {
            ureq::Error::Timeout(_) => {
                let seconds = self.settings.timeout_seconds;
                Failure::Lasting(format!("no reply in time (`timeout_seconds` is {seconds})"))
            }
            ureq::Error::Io(cause) => {
                Failure::Passing(format!("the server cannot be reached ({cause})"), None)
            }
            other => Failure::Lasting(format!(
                "{}; check `url` and the key",
                self.quotable(&other.to_string())
            )),
        }
    }

    fn quotable(&self, message: &str) -> String {
        let message =
            self.key.as_ref().map_or_else(|| message.to_owned(), |key| message.replace(key, "…"));
        text::printable(&text::shorten(&message, COMPLAINT_BYTES)).into_owned()
    }

    fn key_variable(&self) -> &str {
        self.settings.key_variable.as_deref().unwrap_or(self.settings.provider.key_variable())
    }
}

impl LanguageModel for RemoteModel {
    fn complete(&self, system: &str, prompt: &str) -> Result<String> {
        let RemoteSettings { provider, model, url, max_tokens, timeout_seconds, .. } =
            &self.settings;
        let failed =
            |problem| Error::unavailable(format!("the language model {model} failed: {problem}"));
        // A server of the user's own, such as Ollama, may need no key.
        if self.key.is_none() && url.is_none() {
            return Err(failed(format!("it needs a key in {}", self.key_variable())));
        }
        let request =
            |most_tokens| provider.request(model, system, prompt, most_tokens).to_string();
        let (mut body, mut was_cut) = (request(*max_tokens), false);
        let deadline = Instant::now() + Duration::from_secs(u64::from(*timeout_seconds));
        let left = || deadline.saturating_duration_since(Instant::now());
        let mut attempts = 0;
        loop {
            let (problem, pause) = match self.attempt(&body, left()) {
                Ok(text) => return Ok(text),
                Err(Failure::Lasting(problem)) if problem == wire::CUT_SHORT && !was_cut => {
                    let more = max_tokens.unwrap_or(wire::USUAL_TOKENS).saturating_mul(4);
                    (body, was_cut) = (request(Some(more)), true);
                    continue;
                }
                Err(Failure::Lasting(problem)) => return Err(failed(problem)),
                Err(Failure::Passing(problem, pause)) => {
                    (problem, pause.unwrap_or(FIRST_PAUSE * (1 << attempts)))
                }
            };
            attempts += 1;
            if attempts == ATTEMPTS || pause >= left() {
                return Err(failed(format!("{problem}; try again later")));
            }
            thread::sleep(pause);
        }
    }
}

/// A proxy would look for such a server on its own machine, and be shown the user's words.
fn is_on_this_machine(url: &str) -> bool {
    let url = url.parse::<Uri>().unwrap_or_default();
    let host = url.host().unwrap_or_default().trim_matches(['[', ']']);
    host.eq_ignore_ascii_case("localhost")
        || host.parse::<IpAddr>().is_ok_and(|ip| ip.is_loopback() || ip.is_unspecified())
}

fn requested_pause<T>(reply: &Response<T>) -> Option<Duration> {
    let number = |name| reply.headers().get(name)?.to_str().ok()?.trim().parse::<f64>().ok();
    let seconds = number("retry-after-ms")
        .map(|milliseconds| milliseconds / 1000.0)
        .or_else(|| number("retry-after"))?;
    Duration::try_from_secs_f64(seconds).ok()
}
