//! The values that cross into and out of SQL.

use std::{borrow::Cow, str::FromStr};

use jiff::Timestamp;
use serde::{Serialize, de::DeserializeOwned};

use super::seal::Seal;
use crate::domain::{Error, Id, Result};

/// A parameter or a column.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Value<'a> {
    Null,
    Integer(i64),
    Text(&'a str),
    Bytes(&'a [u8]),
}

/// Builds a parameter list from anything that converts to a [`Value`].
macro_rules! params {
    ($($value:expr),* $(,)?) => {
        &[$($crate::store::Value::from($value)),*]
    };
}
pub(crate) use params;

impl From<i64> for Value<'_> {
    fn from(number: i64) -> Self {
        Self::Integer(number)
    }
}

impl From<bool> for Value<'_> {
    fn from(flag: bool) -> Self {
        Self::Integer(flag.into())
    }
}

impl From<Timestamp> for Value<'_> {
    fn from(instant: Timestamp) -> Self {
        Self::Integer(instant.as_microsecond())
    }
}

impl<'a> From<&'a str> for Value<'a> {
    fn from(text: &'a str) -> Self {
        Self::Text(text)
    }
}

impl<'a> From<&'a Id> for Value<'a> {
    fn from(id: &'a Id) -> Self {
        Self::Text(id.as_str())
    }
}

impl<'a> From<&'a [u8]> for Value<'a> {
    fn from(bytes: &'a [u8]) -> Self {
        Self::Bytes(bytes)
    }
}

impl<'a> From<&'a Cow<'_, str>> for Value<'a> {
    fn from(text: &'a Cow<'_, str>) -> Self {
        Self::Text(text)
    }
}

impl<'a> From<&'a Cow<'_, [u8]>> for Value<'a> {
    fn from(bytes: &'a Cow<'_, [u8]>) -> Self {
        Self::Bytes(bytes)
    }
}

impl<'a, T: Into<Value<'a>>> From<Option<T>> for Value<'a> {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Null, Into::into)
    }
}

/// One row of a result.
pub(crate) trait Row {
    /// The value of a column, counted from 0.
    fn value(&self, column: usize) -> Result<Value<'_>>;

    /// What the columns are called.
    fn names(&self) -> Vec<&str>;

    /// What opens its words.
    fn seal(&self) -> &Seal {
        Seal::NONE
    }
}

/// A row of a sealed space.
pub(super) struct SealedRow<'a> {
    pub(super) row: &'a dyn Row,
    pub(super) seal: &'a Seal,
}

impl Row for SealedRow<'_> {
    fn value(&self, column: usize) -> Result<Value<'_>> {
        self.row.value(column)
    }

    fn names(&self) -> Vec<&str> {
        self.row.names()
    }

    fn seal(&self) -> &Seal {
        self.seal
    }
}

impl dyn Row + '_ {
    /// A column as the Rust type that the caller expects.
    pub(crate) fn get<'a, T: FromValue<'a>>(&'a self, column: usize) -> Result<T> {
        T::from_value(self.value(column)?)
            .ok_or_else(|| Error::damaged("a value of the wrong type"))
    }

    /// A text column that holds an id or the name of a variant.
    pub(crate) fn parse<T: FromStr>(&self, column: usize) -> Result<T> {
        self.get::<&str>(column)?.parse().map_err(|_| Error::damaged("an unknown name"))
    }

    /// A text column that was written by [`document`], and sealed if its space is.
    pub(crate) fn document<T: DeserializeOwned>(&self, column: usize) -> Result<T> {
        from_document(&self.seal().open_text(self.get(column)?)?)
    }

    /// The same for free text, which may be missing.
    pub(super) fn text(&self, column: usize) -> Result<Option<String>> {
        self.get::<Option<&str>>(column)?
            .map(|text| Ok(self.seal().open_text(text)?.into()))
            .transpose()
    }

    /// The same for a name, a key or a path.
    pub(super) fn name(&self, column: usize) -> Result<String> {
        self.seal().open_name(self.get(column)?)
    }
}

pub(super) fn from_document<T: DeserializeOwned>(text: &str) -> Result<T> {
    serde_json::from_str(text)
        .map_err(|cause| Error::damaged("an unreadable record").caused_by(cause))
}

/// `value` as JSON for a text column, without the fields that reading fills in by default.
pub(crate) fn document(value: &impl Serialize) -> String {
    document_without(value, &[])
}

/// As [`document`], and without the fields that are `derived` on reading.
pub(super) fn document_without(value: &impl Serialize, derived: &[&str]) -> String {
    use serde_json::Value as Json;
    let mut json = serde_json::to_value(value).expect("records have only string keys");
    if let Json::Object(fields) = &mut json {
        fields.retain(|name, field| match field {
            _ if derived.contains(&name.as_str()) => false,
            Json::Null | Json::Bool(false) => false,
            Json::Array(items) => !items.is_empty(),
            Json::Object(entries) => !entries.is_empty(),
            _ => true,
        });
    }
    json.to_string()
}

/// A type that a column can be read as.
pub(crate) trait FromValue<'a>: Sized {
    fn from_value(value: Value<'a>) -> Option<Self>;
}

impl FromValue<'_> for i64 {
    fn from_value(value: Value<'_>) -> Option<Self> {
        if let Value::Integer(number) = value { Some(number) } else { None }
    }
}

impl FromValue<'_> for usize {
    fn from_value(value: Value<'_>) -> Option<Self> {
        i64::from_value(value)?.try_into().ok()
    }
}

impl FromValue<'_> for bool {
    fn from_value(value: Value<'_>) -> Option<Self> {
        i64::from_value(value).map(|number| number != 0)
    }
}

impl FromValue<'_> for Timestamp {
    fn from_value(value: Value<'_>) -> Option<Self> {
        Self::from_microsecond(i64::from_value(value)?).ok()
    }
}

impl<'a> FromValue<'a> for &'a str {
    fn from_value(value: Value<'a>) -> Option<Self> {
        if let Value::Text(text) = value { Some(text) } else { None }
    }
}

impl FromValue<'_> for String {
    fn from_value(value: Value<'_>) -> Option<Self> {
        <&str>::from_value(value).map(str::to_owned)
    }
}

impl<'a> FromValue<'a> for &'a [u8] {
    fn from_value(value: Value<'a>) -> Option<Self> {
        if let Value::Bytes(bytes) = value { Some(bytes) } else { None }
    }
}

impl<'a, T: FromValue<'a>> FromValue<'a> for Option<T> {
    fn from_value(value: Value<'a>) -> Option<Self> {
        if value == Value::Null { Some(None) } else { T::from_value(value).map(Some) }
    }
}
