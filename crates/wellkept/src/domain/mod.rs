//! What the engine is about: memories, tasks, settings and errors, and the traits for models.

mod anchor;
mod clock;
mod draft;
mod error;
mod id;
mod labels;
mod memory;
pub mod model;
mod named;
#[cfg(feature = "openapi")]
pub(crate) mod openapi;
mod settings;
mod task;

pub use self::{
    anchor::{Anchor, AnchorKind},
    clock::{Clock, Moment},
    draft::Draft,
    error::{Error, ErrorCode, Result},
    id::Id,
    labels::{Hold, Kind, Source, Status, Trigger, WarningCode, Writer},
    memory::{DateSpan, Memory, Origin, Warning},
    settings::{
        BriefingSettings, HookSettings, IdleDays, Limits, RecordSettings, Settings, Summaries,
        UpkeepSettings, WritePolicy,
    },
    task::{Item, ItemChange, ItemStatus, Note, NoteKind, Tally, Task, TaskSummary},
};
pub(crate) use self::{
    id::random,
    memory::{Digest, check_name},
    named::named_enum,
};
