//! What a client adds from its own disk, since a server never reads one on its behalf.

use std::path::Path;

use wellkept::{Draft, Marks, Memory, Recalled, Result, TaskRequest, Verification, Workspace};

use super::Client;
use crate::Handle;

/// The checkout that a client works in.
#[derive(Clone)]
pub(super) struct Checkout {
    files: Workspace,
    project: String,
}

impl Client {
    /// The same client for work in `directory`. If that is in a git repository, the repository is
    /// the project, and what memories say about its files is checked here. It asks the server.
    pub fn in_directory(self, directory: &Path) -> Result<Self> {
        let mut project = None;
        for with_first_commit in [false, true] {
            if project.is_none()
                && let Some(marks) = Marks::find(directory, with_first_commit)
            {
                project = Handle::from(self.clone()).identify_project(marks)?.project;
            }
        }
        let checkout = Workspace::discover(directory).zip(project.clone());
        let checkout = checkout.map(|(files, project)| Checkout { files, project });
        Ok(Self { project, checkout, ..self })
    }

    /// The files, if they are those of the project that requests name.
    fn files(&self) -> Option<&Workspace> {
        let Checkout { files, project } = self.checkout.as_ref()?;
        (self.project.as_ref() == Some(project)).then_some(files)
    }

    fn warn<'a>(&self, memories: impl IntoIterator<Item = &'a mut Memory>) {
        if let Some(Checkout { files, project }) = &self.checkout {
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

pub(crate) fn check_memory(client: &Client, mut memory: Memory) -> Memory {
    client.warn([&mut memory]);
    memory
}

pub(crate) fn check_hits(client: &Client, mut recalled: Recalled) -> Recalled {
    client.warn(recalled.hits.iter_mut().map(|hit| &mut hit.memory));
    recalled
}
