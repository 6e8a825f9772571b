//! The operations of the HTTP API: what they are called, what they take and what they return.

mod declare;
mod openapi;
mod operations;
mod route;
mod wire;

pub use self::wire::*;
pub(crate) use self::{
    openapi::document,
    operations::{EXPORT, IMPORT, endpoints},
    route::{Call, Endpoint, Load, Route, header},
};
