//! Whose memory it is, and what a caller may do with it.

use serde::Serialize;

use super::{Result, check_name, named_enum};

/// Parts a user's name from a checkout's in the name of a team's space. No name has a control character.
pub(crate) const TEAM_MARK: char = '\u{1}';

/// The folder of a repository that holds the team's memory.
pub(crate) const TEAM_FOLDER: &str = ".wellkept";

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

    /// The shared space of the same tenant; `None` if this is that space.
    pub(crate) fn to_shared(&self) -> Option<Self> {
        self.user.as_ref().map(|_| Self { tenant: self.tenant.clone(), user: None })
    }

    /// The space in which this user's copy of a checkout's team memory is kept. No caller can name it.
    pub(crate) fn to_team(&self, checkout: &str) -> Option<Self> {
        let user = Some(format!("{}{TEAM_MARK}{checkout}", self.user.as_ref()?));
        Some(Self { tenant: self.tenant.clone(), user })
    }

    /// The space of `user` in `tenant`, or with `None` the shared one.
    pub(crate) fn of(tenant: &str, user: Option<&str>) -> Result<Self> {
        user.map_or_else(|| Self::shared(tenant), |user| Self::new(tenant, user))
    }

    /// The space that the store knows by these names, which may be a team's.
    pub(crate) fn stored(tenant: &str, owner: &str) -> Self {
        Self {
            tenant: tenant.into(),
            user: Some(owner).filter(|user| !user.is_empty()).map(Into::into),
        }
    }

    /// The user's name as it is stored, which is empty for the shared space.
    pub(crate) fn owner(&self) -> &str {
        self.user().unwrap_or_default()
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
