//! Wellkept for agents and applications: the MCP tools, the HTTP API and its client.
//!
//! Each operation is declared once, in `api`. That yields its route, its entry in the OpenAPI
//! document and a method of [`Handle`], which runs it on a local space or on a server.

pub mod api;
mod client;
mod handle;
pub mod http;
mod kept;
pub mod mcp;
#[doc(hidden)]
pub mod upkeep;

pub use self::{
    client::Client,
    handle::{Handle, Importing},
};
#[doc(hidden)]
pub use kept::KeptBriefing;
