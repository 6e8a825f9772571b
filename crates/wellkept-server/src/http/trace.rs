//! What is known of the request that a task is answering, for the log and the record of access.

use std::sync::{Arc, LazyLock, OnceLock};

use axum::http::{HeaderMap, HeaderName};
use regex::Regex;
use wellkept::{Request, Space};

pub(super) const REQUEST_ID: HeaderName = HeaderName::from_static("x-request-id");

tokio::task_local! {
    pub(super) static CURRENT: Arc<Trace>;
}

pub(super) struct Trace {
    pub(super) request: Arc<Request>,
    /// The W3C trace context that the caller sent.
    pub(super) parent: Option<String>,
    /// The caller, once they are admitted.
    pub(super) caller: OnceLock<Space>,
}

impl Trace {
    /// A header of any other form is passed over, since it goes into the log.
    pub(super) fn new(headers: &HeaderMap, route: String) -> Self {
        static FORMS: LazyLock<[Regex; 2]> = LazyLock::new(|| {
            ["^[A-Za-z0-9._:=-]{1,128}$", "^[0-9a-f]{2}-[0-9a-f]{32}-[0-9a-f]{16}-[0-9a-f]{2}$"]
                .map(|pattern| Regex::new(pattern).expect("the pattern is valid"))
        });
        let header = |name: &str, form: usize| {
            let value = headers.get(name)?.to_str().ok()?;
            FORMS[form].is_match(value).then(|| value.to_owned())
        };
        let id = header(REQUEST_ID.as_str(), 0)
            .unwrap_or_else(|| format!("{:016x}", getrandom::u64().unwrap_or_default()));
        Self {
            request: Request { id, route }.into(),
            parent: header("traceparent", 1),
            caller: OnceLock::new(),
        }
    }
}
