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
mod policy;
mod search;
mod store;

#[doc(hidden)]
pub use api::eval;
pub use api::{Engine, EngineBuilder, Space};
pub use domain::{
    AccessAction, AccessEntry, Anchor, AnchorKind, AuditEntry, Backup, BriefingSettings, Clock,
    Conditions, DateSpan, Draft, Edit, Error, ErrorCode, FileEntry, Hold, HookSettings, Id,
    IdleDays, Item, ItemChange, ItemStatus, Kind, Limits, Material, Memory, Moment, Note, NoteKind,
    Occasion, Origin, Outcome, Quota, Reason, RecordSettings, Resolution, Restored, Result, Role,
    SearchSettings, Settings, Source, SpaceId, Status, Summaries, Summariser, Tally, Task,
    TaskSummary, TenantPolicy, Token, Trigger, UpkeepSettings, Warning, WarningCode, WritePolicy,
    Writer, model,
};
pub use features::{
    access::{AccessFilter, AccessPage},
    anchors::Anchored,
    audit::{AuditFilter, AuditPage},
    backup::Backups,
    briefing::{Briefing, BriefingRequest},
    capture::{CaptureRequest, Captured, Message, Proposal},
    changes::{Change, ChangeFilter, Changes},
    clean_up::CleanUp,
    disclosure::Policy,
    encryption::{Encryption, Sealing},
    erase::{EraseTarget, Receipt},
    files::ToolReply,
    hook::{Event, Injection, Stage},
    project::{Marks, Project, ProjectMerge},
    read::{FieldValues, Filter, Page},
    recall::{Contribution, Earlier, Hit, Recalled},
    remember::Remembered,
    renew::Renewal,
    review::{Answers, Choices, ReviewItem},
    stats::{Stats, Week},
    sync::{SyncReport, SyncRequest},
    task::{Drift, TaskAction, TaskReply, TaskRequest},
    team::{Shared, Team, TeamFile, TeamFolder, TrustRequest},
    tenant::{IssuedToken, NewToken, SpaceReview, SpaceSummary, TenantReceipt},
    transfer::{ExportRequest, Import, ImportFailure, ImportReport, formats},
    upkeep::{Retired, UpkeepReport, UpkeepRequest},
    verify::{Verification, VerifyReport},
};
#[doc(hidden)]
pub use features::{
    activity,
    anchors::Workspace,
    browse::{Browse, Overview},
    review::ThirdAnswer,
    tenant::Credential,
};
/// The library whose types stand for dates and times here.
pub use jiff;
pub use language::render::wrap;
#[doc(hidden)]
pub use language::text;
#[doc(hidden)]
pub use policy::Request;
pub use search::{
    index::{Progress, Reindexed},
    ranking::{Query, Signal},
};
pub use store::MasterKey;
