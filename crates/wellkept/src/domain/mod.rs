//! What the engine is about: memories with their revisions, links and validity; tasks; settings;
//! errors; and the traits for models.

mod anchor;
mod clock;
mod conditions;
mod draft;
mod edit;
mod error;
mod id;
mod labels;
mod link;
mod memory;
pub mod model;
mod named;
#[cfg(feature = "openapi")]
pub(crate) mod openapi;
mod records;
mod settings;
mod space;
mod summariser;
mod task;
mod tenant;
pub(crate) mod text;
mod texts;
mod validity;
mod version_vector;

pub(crate) use self::{
    anchor::MOST_ANCHORS,
    id::random,
    link::{Link, LinkKind},
    memory::{Digest, TITLE_BYTES, check_name},
    named::named_enum,
    space::{TEAM_FOLDER, TEAM_MARK},
    task::plan,
    texts::{field_line, field_lines},
    validity::close_intervals,
    version_vector::VersionVector,
};
pub use self::{
    anchor::{Anchor, AnchorKind},
    clock::{Clock, Moment},
    conditions::Conditions,
    draft::Draft,
    edit::Edit,
    error::{Error, ErrorCode, Result},
    id::Id,
    labels::{Hold, Kind, Outcome, Reason, Source, Status, Trigger, WarningCode, Writer},
    memory::{DateSpan, Memory, Origin, Warning},
    records::{
        AccessAction, AccessEntry, AuditEntry, Backup, FileEntry, Occasion, Resolution, Restored,
    },
    settings::{
        BriefingSettings, HookSettings, IdleDays, Limits, RecordSettings, SearchSettings, Settings,
        Summaries, UpkeepSettings, WritePolicy,
    },
    space::{Role, SpaceId},
    summariser::{Material, Summariser},
    task::{Item, ItemChange, ItemStatus, Note, NoteKind, Tally, Task, TaskSummary},
    tenant::{Quota, TenantPolicy, Token},
};
