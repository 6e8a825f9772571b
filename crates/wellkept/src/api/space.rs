//! Spaces, the unit of isolation, and the handle through which everything is done.

use std::{path::PathBuf, sync::Arc};

use jiff::{ZonedDateTime, tz::TimeZone};
use serde::Serialize;

use super::Engine;
use crate::{
    domain::{Clock, Error, Result, Settings, Source, WritePolicy, Writer, check_name, named_enum},
    store::{Access, Attempt, Tx},
};

/// Names one user's memory in one tenant, or a tenant's shared space.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize)]
pub struct SpaceId {
    tenant: String,
    user: Option<String>,
}

impl SpaceId {
    /// The space of `user` in `tenant`. Names are compared exactly.
    pub fn new(tenant: &str, user: &str) -> Result<Self> {
        check_name("user", user)?;
        Ok(Self { user: Some(user.to_owned()), ..Self::shared(tenant)? })
    }

    /// The space that only the tenant's admins write and all its users read.
    pub fn shared(tenant: &str) -> Result<Self> {
        check_name("tenant", tenant)?;
        Ok(Self { tenant: tenant.to_owned(), user: None })
    }

    /// The tenant's name.
    pub fn tenant(&self) -> &str {
        &self.tenant
    }

    /// The user's name; `None` for the shared space.
    pub fn user(&self) -> Option<&str> {
        self.user.as_deref()
    }
}

impl Default for SpaceId {
    /// The user `default` in the tenant `default`.
    fn default() -> Self {
        Self { tenant: "default".into(), user: Some("default".into()) }
    }
}

named_enum! {
    /// What a caller may do. Each role can do all that the ones before it can.
    pub enum Role {
        /// Reads what an agent can, and changes nothing.
        Reader = "reader",
        /// Writes through the gate; never approves or erases, and never sees what is held.
        Agent = "agent",
        /// Has full control of one space.
        Person = "person",
        /// Also writes the tenant's shared space.
        Admin = "admin",
    }
}

/// One caller's handle on one space, optionally inside a project. Clones are cheap.
#[derive(Clone, Debug)]
pub struct Space {
    pub(crate) engine: Engine,
    pub(crate) id: SpaceId,
    pub(crate) role: Role,
    pub(crate) settings: Arc<Settings>,
    pub(crate) clock: Clock,
    pub(crate) project: Option<String>,
    /// The marks of the current project that the store does not know yet.
    pub(crate) new_aliases: Vec<String>,
    /// The project's files, where this process may read them.
    pub(crate) workspace: Option<PathBuf>,
    /// The project that those files belong to, which stays when the handle changes project.
    pub(crate) workspace_project: Option<String>,
    /// Names the caller in the log.
    pub(crate) actor: String,
    /// The idempotency key that its writes take.
    pub(crate) attempt: Option<Arc<Attempt>>,
}

impl Space {
    pub(crate) fn new(engine: Engine, id: SpaceId, role: Role) -> Self {
        Self {
            settings: engine.0.settings.clone(),
            clock: engine.0.clock.clone(),
            engine,
            id,
            role,
            project: None,
            new_aliases: Vec::new(),
            workspace: None,
            workspace_project: None,
            actor: role.to_string(),
            attempt: None,
        }
    }

    /// Which space this is.
    pub fn id(&self) -> &SpaceId {
        &self.id
    }

    /// What the caller may do.
    pub fn role(&self) -> Role {
        self.role
    }

    /// The caller's name in the audit trail: the id of its token, or else its role.
    pub fn actor(&self) -> &str {
        &self.actor
    }

    /// The settings in force here.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// The same handle with at most the powers of `role`.
    #[must_use]
    pub fn limited_to(&self, role: Role) -> Self {
        let mut space = Self { role: self.role.min(role), ..self.clone() };
        if self.actor == self.role.as_str() {
            space.actor = space.role.to_string();
        }
        space
    }

    /// The same handle, telling the time by another clock.
    #[must_use]
    pub fn with_clock(&self, clock: Clock) -> Self {
        Self { clock, ..self.clone() }
    }

    /// The same handle for a user in another time zone, in which their dates are then read.
    #[must_use]
    pub fn in_zone(&self, zone: TimeZone) -> Self {
        self.with_clock(self.clock.in_zone(zone))
    }

    pub(crate) fn now(&self) -> ZonedDateTime {
        self.clock.now()
    }

    pub(crate) fn writer(&self) -> Writer {
        if self.role >= Role::Person { Writer::Person } else { Writer::Agent }
    }

    /// Where this caller's knowledge is taken to come from when it does not say.
    pub(crate) fn usual_source(&self) -> Source {
        if self.writer() == Writer::Person { Source::User } else { Source::Inferred }
    }

    /// The tenant's shared space as this caller reads it; `None` if this is that space.
    pub(crate) fn shared(&self) -> Option<Self> {
        self.id.user.as_ref()?;
        let id = SpaceId { tenant: self.id.tenant.clone(), user: None };
        Some(Self { id, new_aliases: Vec::new(), ..self.limited_to(Role::Reader) })
    }

    pub(crate) fn begin(&self, access: Access) -> Result<Tx<'_>> {
        Tx::begin(self.engine.0.database.as_ref(), &self.id, access)
    }

    /// Runs `work` on one snapshot of the space, without waiting for any writer.
    pub(crate) fn read<T>(&self, work: impl FnOnce(&mut Tx<'_>) -> Result<T>) -> Result<T> {
        work(&mut self.begin(Access::Read)?)
    }

    /// Refuses a caller who may not change this space.
    pub(crate) fn require_writer(&self) -> Result<()> {
        let refusal = match self.role {
            Role::Reader => "a reader cannot change memory; use a token with the agent role",
            Role::Agent | Role::Person if self.id.user.is_none() => {
                "only an admin can change the tenant's shared space"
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
        match self.writer() {
            Writer::Person => Ok(()),
            Writer::Agent => {
                Err(Error::forbidden(format!("only a person can {act}; ask the user")))
            }
        }
    }
}
