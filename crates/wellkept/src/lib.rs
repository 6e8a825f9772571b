//! Long-term memory for AI agents that stays true.

mod clock;
mod dates;
mod error;
pub mod eval;
mod guard;
mod index;
mod judge;
mod memory;
pub mod model;
mod project;
mod recall;
pub mod text;

pub use clock::{Clock, Moment};
pub use error::{Error, ErrorCode, Result};
pub use memory::{
    DateSpan, Draft, Hold, Id, Kind, Memory, Origin, Source, Status, Trigger, Warning, WarningCode,
    Writer,
};
