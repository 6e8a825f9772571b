//! One way to call every operation, whether the store is in this process or behind a server.

mod import;

use std::{
    io::{self, Write},
    time::Duration,
};

use wellkept::{
    Clock, Error, ExportRequest, Filter, Page, Result, Role, Space, SyncReport, SyncRequest,
    UpkeepReport, Verification,
};

pub use self::import::Importing;
use crate::{
    Client,
    api::{EXPORT, ExportFormat, ExportOptions},
};

/// A space, here or on a server. Clones are cheap.
///
/// It has a method for each operation of the API, which behaves alike in both places.
///
/// ```no_run
/// use wellkept::{Draft, Query};
/// use wellkept_server::{Client, Handle};
///
/// let client = Client::new("https://memory.example", "wkt_…")?.for_user("u-42");
/// let memory = Handle::from(client);
/// memory.remember(Draft::new("Prefers short answers"))?;
/// let hits = memory.recall(Query::new("how long should replies be?"))?.hits;
/// # Ok::<(), wellkept::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Handle(pub(crate) Backend);

#[derive(Clone, Debug)]
pub(crate) enum Backend {
    Local(Space),
    Remote(Client),
}

impl From<Space> for Handle {
    fn from(space: Space) -> Self {
        Self(Backend::Local(space))
    }
}

impl From<Client> for Handle {
    fn from(client: Client) -> Self {
        Self(Backend::Remote(client))
    }
}

impl Handle {
    /// The current project.
    pub fn project(&self) -> Option<&str> {
        match &self.0 {
            Backend::Local(space) => space.project(),
            Backend::Remote(client) => client.project.as_deref(),
        }
    }

    /// The same handle outside any project.
    #[must_use]
    pub fn global(&self) -> Self {
        match &self.0 {
            Backend::Local(space) => space.global().into(),
            Backend::Remote(client) => client.clone().global().into(),
        }
    }

    /// The same handle with at most the powers of `role`.
    #[must_use]
    pub fn limited_to(&self, role: Role) -> Self {
        match &self.0 {
            Backend::Local(space) => space.limited_to(role).into(),
            Backend::Remote(client) => client.clone().limited_to(role).into(),
        }
    }

    /// The same handle, telling the time by another clock. A server keeps to its own.
    pub fn with_clock(&self, clock: Clock) -> Result<Self> {
        match &self.0 {
            Backend::Local(space) => Ok(space.with_clock(clock).into()),
            Backend::Remote(_) => Err(Error::invalid("a server keeps its own time; name none")),
        }
    }

    /// Enters a refusal that no status will show in the record of access.
    pub(crate) fn note_if_refusal(&self, error: &wellkept::Error) {
        if let (Backend::Local(space), wellkept::ErrorCode::Forbidden) = (&self.0, error.code()) {
            space.note_refusal();
        }
    }

    /// As [`Self::list`], but with as many memories as the filter asks for, however many pages
    /// that takes.
    pub fn list_all(&self, mut filter: Filter) -> Result<Page> {
        let mut memories = Vec::new();
        loop {
            let wanted = filter.limit.unwrap_or(usize::MAX);
            filter.limit = Some(wanted);
            let mut page = self.list(filter.clone())?;
            let left = wanted.saturating_sub(page.memories.len());
            memories.append(&mut page.memories);
            if left == 0 || page.next.is_none() {
                page.memories = memories;
                return Ok(page);
            }
            (filter.limit, filter.offset, filter.after) = (Some(left), None, page.next);
        }
    }

    /// What a long-running process does now and then. With a local space that is the daily upkeep,
    /// if it is due. A server does its own, and lacks only what the client's files say.
    #[doc(hidden)]
    pub fn keep_up(&self) -> Result<Option<UpkeepReport>> {
        match &self.0 {
            Backend::Local(space) => space.upkeep_if_due(),
            Backend::Remote(_) if self.caller()?.role == Role::Reader => Ok(None),
            Backend::Remote(_) => self.verify(Verification::default()).map(|_| None),
        }
    }

    /// Syncs a local space that has a folder. A server does its own.
    #[doc(hidden)]
    pub fn sync_if_set(&self) -> Result<Option<SyncReport>> {
        self.is_synced_here()?.then(|| self.sync(SyncRequest::default())).transpose()
    }

    #[doc(hidden)]
    pub fn is_synced_here(&self) -> Result<bool> {
        match &self.0 {
            Backend::Local(space) => Ok(space.sync_folder()?.is_some()),
            Backend::Remote(_) => Ok(false),
        }
    }

    /// Judges what waits in a local space, for about as long as `patience`, if upkeep is automatic.
    pub(crate) fn judge_some(&self, patience: Duration) -> Result<UpkeepReport> {
        match &self.0 {
            Backend::Local(space) if space.settings().upkeep.automatic => {
                space.judge_backlog(patience)
            }
            _ => Ok(UpkeepReport::default()),
        }
    }

    /// Writes the whole space to `out`.
    pub fn export(&self, format: ExportFormat, out: &mut dyn Write) -> Result<()> {
        self.export_with(ExportOptions { format, only_project: None }, out)
    }

    /// Writes one project's memories and tasks to `out`.
    pub fn export_project(
        &self,
        project: &str,
        format: ExportFormat,
        out: &mut dyn Write,
    ) -> Result<()> {
        self.export_with(ExportOptions { format, only_project: Some(project.into()) }, out)
    }

    pub(crate) fn export_with(&self, options: ExportOptions, out: &mut dyn Write) -> Result<()> {
        match &self.0 {
            Backend::Local(space) => {
                let mut request = ExportRequest::default();
                request.markdown = matches!(options.format, ExportFormat::Markdown);
                request.project = options.only_project;
                space.export_with(&request, out).map(drop)
            }
            Backend::Remote(client) => {
                let request = client.request(&EXPORT, "", options);
                let mut body = client.send(&EXPORT, request, ())?.into_reader();
                let copied = io::copy(&mut body, out).and_then(|_| out.flush());
                copied.map_err(|cause| Error::io("the export is incomplete", cause))
            }
        }
    }
}
