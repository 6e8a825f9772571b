//! The schemas that cannot be derived, because the type has another form on the wire.

use utoipa::{
    PartialSchema, ToSchema,
    openapi::{Object, RefOr, Schema, Type, schema::AdditionalProperties},
};

use super::{Conditions, Id, Moment};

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

impl ToSchema for Conditions {}

impl PartialSchema for Conditions {
    fn schema() -> RefOr<Schema> {
        let about = "What a memory's `fields` must hold: a value, or operators such as `$gte`, for each. \
            A query string takes it as JSON, or as one comparison such as `stars>=4`.";
        let entries = Some(AdditionalProperties::FreeForm(true));
        let object = Object::builder().schema_type(Type::Object).additional_properties(entries);
        object.description(Some(about)).into()
    }
}

pub(crate) fn one_of(names: &[&str]) -> RefOr<Schema> {
    Object::builder().schema_type(Type::String).enum_values(Some(names.iter().copied())).into()
}

fn text(description: &str, example: &str) -> RefOr<Schema> {
    let string = Object::builder().schema_type(Type::String);
    string.description(Some(description)).examples([example]).into()
}
