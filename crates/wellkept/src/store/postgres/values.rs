//! The store's values in PostgreSQL's binary format.

use std::error::Error as StdError;

use bytes::BytesMut;
use tokio_postgres::types::{FromSql, IsNull, ToSql, Type, to_sql_checked};

use crate::{
    domain::{Error, ErrorCode, Result},
    store::{Row, Value},
};

type Converted<T> = Result<T, Box<dyn StdError + Send + Sync>>;

/// The server works out the type of a null from where it is used.
pub(super) fn type_of(value: &Value<'_>) -> Type {
    match value {
        Value::Null => Type::UNKNOWN,
        Value::Integer(_) => Type::INT8,
        Value::Text(_) => Type::TEXT,
        Value::Bytes(_) => Type::BYTEA,
    }
}

impl ToSql for Value<'_> {
    fn to_sql(&self, wanted: &Type, out: &mut BytesMut) -> Converted<IsNull> {
        match *self {
            Value::Null => Ok(IsNull::Yes),
            Value::Integer(number) => number.to_sql_checked(wanted, out),
            // PostgreSQL's text cannot hold a zero. JSON escapes it and names refuse it, so it gets
            // here only in free text, such as a reason, or in a look-up that should find nothing.
            Value::Text(text) if text.contains('\0') => {
                text.replace('\0', "\u{fffd}").to_sql_checked(wanted, out)
            }
            Value::Text(text) => text.to_sql_checked(wanted, out),
            Value::Bytes(bytes) => bytes.to_sql_checked(wanted, out),
        }
    }

    fn accepts(_: &Type) -> bool {
        true
    }

    to_sql_checked!();
}

impl<'a> FromSql<'a> for Value<'a> {
    fn from_sql(found: &Type, raw: &'a [u8]) -> Converted<Self> {
        Ok(match *found {
            Type::INT8 => Value::Integer(i64::from_sql(found, raw)?),
            Type::INT4 => Value::Integer(i32::from_sql(found, raw)?.into()),
            Type::TEXT => Value::Text(std::str::from_utf8(raw)?),
            Type::BYTEA => Value::Bytes(raw),
            _ => return Err(format!("the type {found} is not portable").into()),
        })
    }

    fn from_sql_null(_: &Type) -> Converted<Self> {
        Ok(Value::Null)
    }

    fn accepts(_: &Type) -> bool {
        true
    }
}

impl Row for tokio_postgres::Row {
    fn value(&self, column: usize) -> Result<Value<'_>> {
        self.try_get(column).map_err(|cause| {
            Error::new(ErrorCode::Internal, "PostgreSQL sent a value of the wrong type")
                .caused_by(cause)
        })
    }

    fn names(&self) -> Vec<&str> {
        self.columns().iter().map(|column| column.name()).collect()
    }
}
