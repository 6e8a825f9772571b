//! The public handles, which only delegate.

mod engine;
pub mod eval;
mod space;

pub use self::{
    engine::{Engine, EngineBuilder},
    space::Space,
};
