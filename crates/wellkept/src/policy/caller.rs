//! Who is asking, in which space and project, under which settings, and at what time.

use std::sync::Arc;

use jiff::ZonedDateTime;

use crate::{
    domain::{
        Clock, Draft, Error, Id, Memory, Result, Role, Settings, Source, SpaceId, Status,
        WritePolicy, Writer, field_lines,
    },
    language::guard,
};

/// All that a decision needs to know of whoever asks.
#[derive(Clone, Debug)]
pub(crate) struct Caller {
    pub(crate) space: SpaceId,
    pub(crate) role: Role,
    /// Names the caller in the log.
    pub(crate) actor: String,
    pub(crate) project: Option<String>,
    /// The project that this one is a submodule of. Its memories are read too.
    pub(crate) parent: Option<String>,
    pub(crate) admission: Admission,
    pub(crate) settings: Arc<Settings>,
    pub(crate) clock: Clock,
}

/// How a caller got in.
#[derive(Clone, Debug, Default)]
pub(crate) struct Admission {
    /// It is whoever runs the store, and did not come with a token that was issued to someone.
    pub(crate) is_at_store: bool,
    /// The user whose token or sign-on it is.
    pub(crate) holder: Option<String>,
    /// It may name any user of the tenant.
    pub(crate) any_user: bool,
    /// It may write the tenant's shared space.
    pub(crate) is_curator: bool,
    pub(crate) request: Option<Arc<Request>>,
}

/// The request to a server that a caller came with, for the record of access.
#[derive(Clone, Debug)]
pub struct Request {
    /// As the server's log has it.
    pub id: String,
    /// Its method and the pattern of its path.
    pub route: String,
}

impl Caller {
    /// Whether the caller may change the tenant's shared space.
    pub(crate) fn may_curate(&self) -> bool {
        self.role == Role::Admin || (self.role == Role::Person && self.admission.is_curator)
    }

    pub(crate) fn now(&self) -> ZonedDateTime {
        self.clock.now()
    }

    pub(crate) fn project(&self) -> Option<&str> {
        self.project.as_deref()
    }

    pub(crate) fn writer(&self) -> Writer {
        if self.role >= Role::Person { Writer::Person } else { Writer::Agent }
    }

    /// Where this caller's knowledge is taken to come from when it does not say.
    pub(crate) fn usual_source(&self) -> Source {
        if self.writer() == Writer::Person { Source::User } else { Source::Inferred }
    }

    /// Whether the caller may know that this memory exists.
    pub(crate) fn may_see(&self, memory: &Memory) -> bool {
        let is_withheld = || memory.is_programs_own() && !memory.approved && steers(memory);
        self.writer() == Writer::Person || (memory.hold.is_none() && !is_withheld())
    }

    /// Whether this memory is of the caller's project, of its parent, or of none.
    pub(crate) fn is_in_project_of(&self, memory: &Memory) -> bool {
        self.sees_project(&memory.project)
    }

    pub(crate) fn sees_project(&self, project: &Option<String>) -> bool {
        project.is_none() || *project == self.project || *project == self.parent
    }

    /// Refuses a caller who may not change this space.
    pub(crate) fn require_writer(&self) -> Result<()> {
        let refusal = match self.role {
            Role::Reader => "a reader cannot change memory; use a token with the agent role",
            _ if self.space.user().is_none() && !self.may_curate() => {
                "only an admin or a curator can change the tenant's shared space"
            }
            Role::Agent if self.settings.writes == WritePolicy::ReadOnly => {
                "memory is read-only for agents; the user can change that with the `writes` setting"
            }
            _ => return Ok(()),
        };
        Err(Error::forbidden(refusal))
    }

    /// Refuses an agent. `act` completes "only a person can …".
    pub(crate) fn require_person(&self, act: &str) -> Result<()> {
        if self.writer() == Writer::Person {
            return Ok(());
        }
        Err(Error::forbidden(format!("only a person can {act}; ask the user")))
    }

    /// `act` completes "only an admin can …".
    pub(crate) fn require_admin(&self, act: &str) -> Result<()> {
        if self.role == Role::Admin {
            return Ok(());
        }
        Err(Error::forbidden(format!("only an admin can {act}; use a token with the admin role")))
    }

    /// The first version of a memory, as this caller would write it now. It is not yet screened.
    pub(crate) fn compose(&self, draft: Draft) -> Memory {
        let now = self.now();
        let said = draft.at.map_or_else(|| now.clone(), |at| at.start(now.time_zone()));
        Memory {
            id: Id::random(),
            text: draft.text,
            kind: draft.kind.unwrap_or_default(),
            key: draft.key,
            source: draft.source.unwrap_or(self.usual_source()),
            title: draft.title,
            why: draft.why,
            applies: draft.applies,
            trigger: draft.trigger,
            tags: draft.tags,
            fields: draft.fields,
            pinned: draft.pinned,
            at: said.timestamp(),
            utc_offset: said.offset().seconds(),
            undated: draft.at.is_none(),
            said_again: None,
            expires: draft.expires.map(|expires| expires.end(said.time_zone()).timestamp()),
            valid_from: said.timestamp(),
            valid_until: None,
            origin: draft.origin,
            anchors: draft.anchors,
            project: draft.project.or_else(|| self.project.clone()),
            speaker: draft.speaker,
            thread: draft.thread,
            reference: draft.reference,
            path: None,
            replaces: None,
            superseded_by: None,
            duplicate_of: None,
            condenses: Vec::new(),
            status: Status::Active,
            hold: None,
            archived_because: None,
            archived_by: None,
            writer: self.writer(),
            approved: false,
            shared: false,
            team: None,
            version: 1,
            revision_id: Id::random(),
            parents: Vec::new(),
            created: now.timestamp(),
            updated: now.timestamp(),
            last_used: None,
            dates: Vec::new(),
            warnings: Vec::new(),
        }
    }
}

/// Whether any of a memory's text tries to steer an agent.
pub(crate) fn steers(memory: &Memory) -> bool {
    memory.texts().any(|(_, text)| guard::steers(text))
        || guard::steers(&field_lines(&memory.fields))
}
