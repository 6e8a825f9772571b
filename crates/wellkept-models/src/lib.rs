//! Models for Wellkept: a text encoder that runs in the process, and clients for optional language models.

mod encoder;
mod hub;
mod remote;

pub use encoder::{DEFAULT_MODEL, LocalEncoder};
pub use hub::Download;
pub use remote::{Provider, RemoteModel, RemoteSettings};
