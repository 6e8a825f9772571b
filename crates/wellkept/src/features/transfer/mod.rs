//! Moving memories in and out. Both directions stream, so a file's size is no limit.

mod edited;
mod export;
mod folder;
pub mod formats;
#[cfg(any(test, fuzzing))]
pub(crate) mod fuzzing;
mod import;
mod line;
mod markdown;

mod prepare;
mod relay;
mod report;

pub use self::{
    export::ExportRequest,
    import::Import,
    report::{ImportFailure, ImportReport},
};
pub(crate) use self::{export::export, import::import};
