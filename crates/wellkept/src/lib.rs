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

mod api;
mod commit;
mod domain;
mod features;
#[cfg(any(test, fuzzing))]
pub mod fuzzing;
mod language;
mod search;
mod store;

#[doc(hidden)]
pub use api::eval;
pub use api::{Engine, EngineBuilder, Role, Space, SpaceId};
pub use commit::{Edit, Outcome, Remembered};
pub use domain::{
    Anchor, AnchorKind, BriefingSettings, Clock, DateSpan, Draft, Error, ErrorCode, Hold,
    HookSettings, Id, IdleDays, Item, ItemChange, ItemStatus, Kind, Limits, Memory, Moment, Note,
    NoteKind, Origin, RecordSettings, Result, Settings, Source, Status, Summaries, Tally, Task,
    TaskSummary, Trigger, UpkeepSettings, Warning, WarningCode, WritePolicy, Writer, model,
};
#[doc(hidden)]
pub use features::staleness::Workspace;
pub use features::{
    audit::{AuditEntry, AuditFilter, AuditPage},
    backup::{Backup, Backups, Occasion, Restored},
    briefing::{Briefing, BriefingRequest},
    capture::{CaptureRequest, Captured, Message, Proposal},
    erase::{CleanUp, EraseTarget, Receipt},
    files::{FileEntry, ToolReply},
    hook::{Event, Injection, Stage},
    policy::Policy,
    project::{Marks, Project, ProjectMerge},
    read::{Filter, Page},
    recall::{Contribution, Hit, Query, Recalled, Signal},
    render::wrap,
    review::{Reason, ReviewItem},
    staleness::{Anchored, Verification, VerifyReport},
    stats::{Stats, Week},
    task::{Drift, TaskAction, TaskReply, TaskRequest},
    tenant::{
        IssuedToken, NewToken, Quota, SpaceReview, SpaceSummary, TenantPolicy, TenantReceipt, Token,
    },
    transfer::{Import, ImportFailure, ImportReport, formats},
    upkeep::{Material, Resolution, Retired, Summariser, UpkeepReport, UpkeepRequest},
};
/// The library whose types stand for dates and times here.
pub use jiff;
#[doc(hidden)]
pub use language::text;
pub use search::index::{Progress, Reindexed};
