//! Long-term memory for AI agents that stays true.
//!
//! An [`Engine`] is an open store. It hands out a [`Space`]: one caller's handle on one user's
//! memory, through which everything is done. The library is synchronous, and never prints or exits.
//!
//! ```
//! use wellkept::{Draft, Engine, Outcome, Role, SpaceId};
//!
//! # let home = tempfile::tempdir()?;
//! let engine = Engine::builder().open(&home)?;
//! let space = engine.space(SpaceId::new("acme", "u-42")?, Role::Person)?;
//!
//! let mut draft = Draft::new("The default shell is zsh");
//! draft.key = Some("shell".into());
//! space.remember(draft.clone())?;
//!
//! draft.text = "The default shell is fish".into();
//! assert_eq!(space.remember(draft)?.outcome, Outcome::Updated);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! What this documentation hides is public only for Wellkept's other crates, and may change.

mod audit;
mod backup;
mod briefing;
mod capture;
mod clock;
mod dates;
mod engine;
mod erase;
mod error;
#[doc(hidden)]
pub mod eval;
mod files;
#[cfg(any(test, fuzzing))]
pub mod fuzzing;
mod guard;
mod hook;
mod index;
mod judge;
mod memory;
pub mod model;
#[cfg(feature = "openapi")]
mod openapi;
mod policy;
mod project;
mod read;
mod recall;
mod render;
mod review;
mod settings;
mod space;
mod staleness;
mod stats;
mod store;
mod task;
mod tenant;
#[doc(hidden)]
pub mod text;
mod transfer;
mod upkeep;
mod usage;
mod write;

pub use audit::{AuditEntry, AuditFilter, AuditPage};
pub use backup::{Backup, Backups, Occasion, Restored};
pub use briefing::{Briefing, BriefingRequest};
pub use capture::{CaptureRequest, Captured, Message, Proposal};
pub use clock::{Clock, Moment};
pub use engine::{Engine, EngineBuilder};
pub use erase::{CleanUp, EraseTarget, Receipt};
pub use error::{Error, ErrorCode, Result};
pub use files::{FileEntry, ToolReply};
pub use hook::{Event, Injection, Stage};
pub use index::{Progress, Reindexed};
/// The library whose types stand for dates and times here.
pub use jiff;
pub use memory::{
    Anchor, AnchorKind, DateSpan, Draft, Hold, Id, Kind, Memory, Origin, Source, Status, Trigger,
    Warning, WarningCode, Writer,
};
pub use policy::Policy;
pub use project::{Marks, Project, ProjectMerge};
pub use read::{Filter, Page};
pub use recall::{Contribution, Hit, Query, Recalled, Signal};
pub use render::wrap;
pub use review::{Reason, ReviewItem};
pub use settings::{
    BriefingSettings, HookSettings, IdleDays, Limits, RecordSettings, Settings, Summaries,
    UpkeepSettings, WritePolicy,
};
pub use space::{Role, Space, SpaceId};
#[doc(hidden)]
pub use staleness::Workspace;
pub use staleness::{Anchored, Verification, VerifyReport};
pub use stats::{Stats, Week};
pub use task::{
    Drift, Item, ItemChange, ItemStatus, Note, NoteKind, Tally, Task, TaskAction, TaskReply,
    TaskRequest, TaskSummary,
};
pub use tenant::{
    IssuedToken, NewToken, Quota, SpaceReview, SpaceSummary, TenantPolicy, TenantReceipt, Token,
};
pub use transfer::{Import, ImportFailure, ImportReport, formats};
pub use upkeep::{Material, Resolution, Retired, Summariser, UpkeepReport, UpkeepRequest};
pub use write::{Edit, Outcome, Remembered};
