//! Models for Wellkept: a text encoder, a classifier and a judge that run in the process, and clients for optional language models.

mod classifier;
mod encoder;
mod hub;
mod judge;
mod loading;
mod remote;
mod transformer;

pub use classifier::LocalClassifier;
pub use encoder::{DEFAULT_MODEL, LocalEncoder};
pub use hub::Download;
pub use judge::LocalJudge;
pub use remote::{Provider, RemoteModel, RemoteSettings};
