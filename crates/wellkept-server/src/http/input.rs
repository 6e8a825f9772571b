//! Reading a request's headers, query string and body.

use std::time::Duration;

use axum::{
    body::{Body, Bytes, HttpBody},
    http::{HeaderMap, StatusCode},
};
use futures_util::StreamExt;
use percent_encoding::percent_decode_str;
use serde_json::{Map, Value};
use wellkept::{Error, ErrorCode, Result, text};

use super::Refusal;
use crate::api::header;

/// The value of a header that may be sent once.
pub(super) fn header(headers: &HeaderMap, name: &str) -> Result<Option<String>> {
    let mut values = headers.get_all(name).iter();
    let Some(value) = values.next() else { return Ok(None) };
    if values.next().is_some() {
        return Err(Error::invalid(format!("{name} was sent twice; send it once")));
    }
    let not_text = |_| Error::invalid(format!("{name} is not UTF-8"));
    let value = str::from_utf8(value.as_bytes()).map_err(not_text)?;
    Ok(Some(match value.strip_prefix(header::ENCODED) {
        Some(encoded) => percent_decode_str(encoded).decode_utf8().map_err(not_text)?.into(),
        None => value.into(),
    }))
}

/// A query string as JSON. `schema_of` gives each field's schema, which says what its text means.
pub(super) fn query<'a>(
    query: Option<&str>,
    schema_of: impl Fn(&str) -> Option<&'a Value>,
) -> Result<Map<String, Value>> {
    let mut fields = Map::new();
    for (name, text) in form_urlencoded::parse(query.unwrap_or_default().as_bytes()) {
        // A mistyped filter or `dry_run` must not pass for its absence.
        let kind = match schema_of(&name) {
            Some(schema) => &schema["type"],
            None if name == "project" => &Value::Null,
            None => {
                let name = text::shorten(&name, 40);
                let message = format!("unknown parameter `{name}`; /openapi.json lists them");
                return Err(Error::invalid(message));
            }
        };
        let value = match kind.get(0).unwrap_or(kind).as_str() {
            Some("boolean" | "integer") => text.to_lowercase().parse().unwrap_or(text.into()),
            Some("array") => {
                let earlier = fields.get_mut(&*name).and_then(Value::as_array_mut);
                let mut items = earlier.map(std::mem::take).unwrap_or_default();
                items.push(text.into());
                items.into()
            }
            _ => text.into(),
        };
        fields.insert(name.into(), value);
    }
    Ok(fields)
}

/// A whole body. One that announces more than `limit` is refused before any of it is read.
pub(super) async fn body(body: Body, limit: usize, time_limit: Duration) -> Result<Bytes, Refusal> {
    let too_large = || {
        let message = format!("a request may have {limit} bytes; split it, or use /v1/import");
        Refusal::new(ErrorCode::TooLarge, message)
    };
    if body.size_hint().lower() > limit as u64 {
        return Err(too_large());
    }
    let read = async {
        let (mut chunks, mut bytes) = (body.into_data_stream(), Vec::new());
        while let Some(chunk) = chunks.next().await {
            bytes.extend(chunk.map_err(|_| Error::invalid("the body was cut short"))?);
            if bytes.len() > limit {
                return Err(too_large());
            }
        }
        Ok(bytes.into())
    };
    tokio::time::timeout(time_limit, read).await.unwrap_or_else(|_| {
        let message = format!("the body did not arrive within {} seconds", time_limit.as_secs());
        Err(Refusal::new(ErrorCode::Invalid, message).with_status(StatusCode::REQUEST_TIMEOUT))
    })
}

/// A body as a JSON object, whatever type it claims to have. No body is an empty object.
pub(super) fn object(body: Bytes) -> Result<Map<String, Value>> {
    let text = str::from_utf8(&body).map_err(|_| Error::invalid("the body is not UTF-8"))?;
    if text.trim().is_empty() { Ok(Map::new()) } else { text::parse_json(text) }
}
