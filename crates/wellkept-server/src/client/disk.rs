//! What a client adds from its own disk, since a server never reads one on its behalf.

use std::path::Path;

use wellkept::{
    Draft, ErrorCode, Marks, Memory, Recalled, Result, Shared, TaskRequest, Team, Verification,
    Workspace,
};

use super::Client;
use crate::Handle;

/// The checkout that a client works in.
#[derive(Clone)]
pub(super) struct Checkout {
    files: Workspace,
    project: String,
    /// What the server knows its team memory by, if it has any.
    team: Option<String>,
}

impl Client {
    /// The same client for work in `directory`. If that is in a git repository, the repository is
    /// the project, and what memories say about its files is checked here. It asks the server, and
    /// sends it the team's memory as that now stands.
    pub fn in_directory(self, directory: &Path) -> Result<Self> {
        let project = self.project_of(|in_full| Marks::find(directory, in_full))?;
        let parent = Marks::parent_of(directory)
            .map(|top| self.project_of(|in_full| Marks::find(&top, in_full)));
        let checkout = Workspace::discover(directory).zip(project.clone());
        let folder = checkout.as_ref().and_then(|(files, _)| files.team_folder());
        let team = folder.as_ref().map(|folder| folder.checkout.clone());
        let checkout = checkout.map(|(files, project)| Checkout { files, project, team });
        let client = Self { project, parent: parent.transpose()?.flatten(), checkout, ..self };
        match folder.map(|folder| Handle::from(client.clone()).load_team(folder)) {
            // An earlier release has no such route, and passes over the header.
            Some(Err(error)) if error.code() != ErrorCode::NotFound => Err(error),
            _ => Ok(client),
        }
    }

    /// As [`Self::in_directory`], for a folder that the user has opened, which is a project even if
    /// nothing in it says so.
    pub fn in_workspace(self, folder: &Path) -> Result<Self> {
        let client = self.in_directory(folder)?;
        if client.project.is_some() {
            return Ok(client);
        }
        Ok(Self { project: client.project_of(|_| Marks::of_plain(folder))?, ..client })
    }

    /// The first commit is slow to find, so the server is first asked without it.
    fn project_of(&self, marks: impl Fn(bool) -> Option<Marks>) -> Result<Option<String>> {
        for marks in [false, true].into_iter().map_while(marks) {
            if let Some(project) = Handle::from(self.clone()).identify_project(marks)?.project {
                return Ok(Some(project));
            }
        }
        Ok(None)
    }

    /// The files, if they are those of the project that requests name.
    fn files(&self) -> Option<&Workspace> {
        let Checkout { files, project, .. } = self.checkout.as_ref()?;
        (self.project.as_ref() == Some(project)).then_some(files)
    }

    pub(super) fn team_checkout(&self) -> Option<&str> {
        self.files().and(self.checkout.as_ref()?.team.as_deref())
    }

    fn warn<'a>(&self, memories: impl IntoIterator<Item = &'a mut Memory>) {
        if let Some(Checkout { files, project, .. }) = &self.checkout {
            files.warn(project, memories);
        }
    }
}

pub(crate) fn note_anchors(client: &Client, mut draft: Draft) -> Result<Draft> {
    if let Some(files) = client.files() {
        files.note(&mut draft);
    }
    Ok(draft)
}

pub(crate) fn note_commit(client: &Client, mut request: TaskRequest) -> Result<TaskRequest> {
    request.commit = request.commit.or_else(|| client.files()?.commit());
    Ok(request)
}

pub(crate) fn report_anchors(client: &Client, mut request: Verification) -> Result<Verification> {
    if let Some(files) = client.files() {
        request.checked = files.check(Handle::from(client.clone()).anchored()?.memories);
    }
    Ok(request)
}

pub(crate) fn check_memory(client: &Client, mut memory: Memory) -> Result<Memory> {
    client.warn([&mut memory]);
    Ok(memory)
}

pub(crate) fn check_hits(client: &Client, mut recalled: Recalled) -> Result<Recalled> {
    client.warn(recalled.hits.iter_mut().map(|hit| &mut hit.memory));
    Ok(recalled)
}

pub(crate) fn check_team(client: &Client, mut team: Team) -> Result<Team> {
    client.warn(team.memories.iter_mut().chain(&mut team.waiting));
    Ok(team)
}

pub(crate) fn save_shared(client: &Client, shared: Shared) -> Result<Shared> {
    match client.files() {
        Some(files) if !shared.proposed => files.save(shared),
        _ => Ok(shared),
    }
}
