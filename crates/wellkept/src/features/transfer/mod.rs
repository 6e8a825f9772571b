//! Moving memories in and out. Both directions stream, so a file's size is no limit.

mod export;
mod folder;
pub mod formats;
mod import;
mod line;
mod markdown;
mod reinstate;
mod relay;
mod report;

pub use self::{
    import::Import,
    report::{ImportFailure, ImportReport},
};
