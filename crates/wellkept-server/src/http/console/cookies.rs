//! Reading and setting cookies, whose values may be any text.

use axum::http::{HeaderMap, header};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

use crate::http::App;

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'_').remove(b'.');

pub(super) fn get(request: &HeaderMap, name: &str) -> Option<String> {
    let lines = request.get_all(header::COOKIE).iter().filter_map(|line| line.to_str().ok());
    let mut cookies = lines.flat_map(|line| line.split(';'));
    let value = cookies.find_map(|one| one.trim().strip_prefix(name)?.strip_prefix('='))?;
    Some(percent_decode_str(value).decode_utf8().ok()?.into_owned())
}

/// The value of a `Set-Cookie` header. With no `seconds` to live, it removes the cookie.
pub(super) fn set(app: &App, request: &HeaderMap, name: &str, value: &str, seconds: i64) -> String {
    let says_https =
        |name| request.get(name).is_some_and(|value| value.as_bytes().starts_with(b"https"));
    let is_https = app.public_url.starts_with("https")
        || says_https("origin")
        || says_https("x-forwarded-proto");
    let (value, secure) =
        (utf8_percent_encode(value, ESCAPED), if is_https { "; Secure" } else { "" });
    format!("{name}={value}; Path=/; Max-Age={seconds}; HttpOnly; SameSite=Lax{secure}")
}
