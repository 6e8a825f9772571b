//! The handle through which everything is done, and how to narrow or move it.

mod console;
mod memories;
mod operations;
mod team;
mod tenant;

use std::{fmt, path::Path};

use jiff::tz::TimeZone;
use serde::{Serialize, de::DeserializeOwned};

use crate::{
    domain::{Clock, Result, Role, Settings, SpaceId},
    features::{Context, idempotency, project, tenant::in_space_of},
};

/// One caller's handle on one space, optionally inside a project. Clones are cheap.
#[derive(Clone)]
pub struct Space(pub(crate) Context);

impl Space {
    /// Which space this is.
    pub fn id(&self) -> &SpaceId {
        &self.0.caller.space
    }

    /// What the caller may do.
    pub fn role(&self) -> Role {
        self.0.caller.role
    }

    /// The caller's name in the audit trail: the id of its token, or else its role.
    pub fn actor(&self) -> &str {
        &self.0.caller.actor
    }

    /// The settings in force here.
    pub fn settings(&self) -> &Settings {
        &self.0.caller.settings
    }

    /// The same handle with at most the powers of `role`.
    #[must_use]
    pub fn limited_to(&self, role: Role) -> Self {
        Self(self.0.limited_to(role))
    }

    /// The same handle, telling the time by another clock.
    #[must_use]
    pub fn with_clock(&self, clock: Clock) -> Self {
        Self(self.0.with(|caller| caller.clock = clock))
    }

    /// The same handle for a user in another time zone, in which their dates are then read.
    #[must_use]
    pub fn in_zone(&self, zone: TimeZone) -> Self {
        self.with_clock(self.0.caller.clock.in_zone(zone))
    }

    /// The current project.
    pub fn project(&self) -> Option<&str> {
        self.0.caller.project()
    }

    /// The same handle inside the project called `name`, or the one that it was merged into.
    pub fn in_project(&self, name: &str) -> Result<Self> {
        project::in_project(&self.0, name).map(Self)
    }

    /// The same handle outside any project: it writes global memories, and sees only those.
    #[must_use]
    pub fn global(&self) -> Self {
        Self(self.0.with(|caller| caller.project = None))
    }

    /// The same handle for work in `directory`. If that is in a git repository, the repository is
    /// the project, and its files may be read to check what memories say about them. A submodule
    /// reads its parent's memories too. Without git, a folder with a file such as `package.json` is a project.
    pub fn in_directory(&self, directory: &Path) -> Result<Self> {
        project::in_directory(&self.0, directory, false).map(Self)
    }

    /// As [`Self::in_directory`], for a folder that the user has opened, which is a project even if
    /// nothing in it says so.
    pub fn in_workspace(&self, folder: &Path) -> Result<Self> {
        project::in_directory(&self.0, folder, true).map(Self)
    }

    /// The same handle, also reading the memories of `parent`, of which its project is a part.
    pub fn inside(&self, parent: &str) -> Result<Self> {
        project::inside(&self.0, parent).map(Self)
    }

    /// An admin's handle on the space of any user of the tenant, or with `None` on the shared one,
    /// which a curator may have too. Reaching another user's is entered in the record of access.
    pub fn in_space_of(&self, user: Option<&str>) -> Result<Self> {
        in_space_of(&self.0, user).map(Self)
    }

    /// Runs `work` unless it has already been done under `key`, and gives the same reply either way.
    ///
    /// `work` must write through the handle that it is given. `request` is whatever tells one
    /// request from another, such as its route and body. A key is taken for a day, in this space
    /// and role, and only by work that has changed something.
    ///
    /// # Errors
    ///
    /// `conflict` if the key was taken by a different request. Also if the write was made but its
    /// reply is not to be had: it is still at work, was cut off, or has been erased since.
    #[doc(hidden)]
    pub fn once<Reply: Serialize + DeserializeOwned>(
        &self,
        key: &str,
        request: &[u8],
        work: impl FnOnce(&Self) -> Result<Reply>,
    ) -> Result<Reply> {
        idempotency::once(&self.0, key, request, |cx| work(&Self(cx)))
    }
}

impl fmt::Debug for Space {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Space").field(&self.0.caller).finish()
    }
}
