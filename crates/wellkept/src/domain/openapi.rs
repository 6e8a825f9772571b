//! The schemas that cannot be derived, because the type is a string on the wire.

use utoipa::{
    PartialSchema, ToSchema,
    openapi::{Object, RefOr, Schema, Type},
};

use super::{Id, Moment};

impl ToSchema for Id {}

impl PartialSchema for Id {
    fn schema() -> RefOr<Schema> {
        text("Names a memory, a file, a task, a review item or a receipt.", "7k2m9qx4tbwd")
    }
}

impl ToSchema for Moment {}

impl PartialSchema for Moment {
    fn schema() -> RefOr<Schema> {
        text("A date, or a date and a time with or without an offset.", "2026-03-04T10:00:00+01:00")
    }
}

pub(crate) fn one_of(names: &[&str]) -> RefOr<Schema> {
    Object::builder().schema_type(Type::String).enum_values(Some(names.iter().copied())).into()
}

fn text(description: &str, example: &str) -> RefOr<Schema> {
    let string = Object::builder().schema_type(Type::String);
    string.description(Some(description)).examples([example]).into()
}
