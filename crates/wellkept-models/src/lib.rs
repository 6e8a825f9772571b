//! Models for Wellkept: a text encoder that runs in the process, and clients for optional language models.

mod encoder;
mod http;
mod remote;

pub use encoder::{DEFAULT_MODEL, Download, LocalEncoder};
pub use remote::{Provider, RemoteModel, RemoteSettings};
