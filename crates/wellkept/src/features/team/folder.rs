//! A checkout's `.wellkept` folder, on the disk of whoever has the checkout.

use std::{
    fs, io,
    path::{Component, Path, PathBuf},
};

use ignore::WalkBuilder;
use serde::{Deserialize, Serialize};

use super::Shared;
use crate::{
    domain::{Error, ErrorCode, Result, TEAM_FOLDER},
    features::{
        anchors::Workspace,
        project::{Checkout, Marks, fingerprint},
    },
    language::text,
};

/// All of the folder is read whenever memory is, so it has to stay small.
pub(super) const MOST_FILES: usize = 500;
const MOST_BYTES: usize = 1 << 20;
const MOST_ENTRIES: usize = 4 * MOST_FILES;

/// The team's memory as it stands in one checkout.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct TeamFolder {
    /// Names the checkout, as `REPOSITORY-WORKTREE` in letters and digits. Trust is given to the
    /// first part.
    pub checkout: String,
    /// The Markdown files in `.wellkept`.
    pub files: Vec<TeamFile>,
    /// Why others could not be read.
    #[serde(default)]
    pub failures: Vec<String>,
}

/// One of the team's memories, as it is written in the repository.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub struct TeamFile {
    /// From the top of the repository, such as `.wellkept/deploys.md`.
    pub path: String,
    /// Its content.
    pub text: String,
}

impl Workspace {
    /// What the checkout's `.wellkept` folder holds, if there is one. A link is never followed: a
    /// stranger's repository could point it at anything on the disk.
    pub fn team_folder(&self) -> Option<TeamFolder> {
        let top = self.root.join(TEAM_FOLDER);
        let is_link = top.symlink_metadata().ok().filter(|about| !about.is_file())?.is_symlink();
        let repository = Marks::of(&Checkout::discover(&self.root)?).place;
        let checkout =
            format!("{repository}-{}", fingerprint(self.root.as_os_str().as_encoded_bytes()));
        let mut folder = TeamFolder { checkout, ..TeamFolder::default() };
        if is_link {
            folder.failures.push(format!("{TEAM_FOLDER} is a link; make it a folder"));
            return Some(folder);
        }
        let mut room = MOST_BYTES;
        let mut walker = WalkBuilder::new(&top);
        let entries =
            walker.standard_filters(false).hidden(true).sort_by_file_name(Ord::cmp).build();
        for (number, entry) in entries.enumerate() {
            if number >= MOST_ENTRIES || folder.files.len() > MOST_FILES {
                folder.files.truncate(MOST_FILES);
                folder.failures.push(format!("{TEAM_FOLDER} has more than {MOST_FILES} files, and the rest are not read; remove some"));
                break;
            }
            let entry =
                entry.map_err(|cause| Error::unavailable(format!("{TEAM_FOLDER}: {cause}")));
            match entry.and_then(|entry| self.read_team_file(&entry, room)) {
                Ok(file) => folder.files.extend(file.inspect(|file| room -= file.text.len())),
                Err(error) => folder.failures.push(error.to_string()),
            }
        }
        // The same folder may be a store's home, or have no memory yet.
        (!folder.files.is_empty() || !folder.failures.is_empty()).then_some(folder)
    }

    fn read_team_file(&self, entry: &ignore::DirEntry, room: usize) -> Result<Option<TeamFile>> {
        let (name, kind) = (entry.file_name().to_string_lossy().to_lowercase(), entry.file_type());
        if !(name.ends_with(".md") || name.ends_with(".markdown"))
            || name == "readme.md"
            || kind.is_some_and(|kind| kind.is_dir())
        {
            return Ok(None);
        }
        let parts = entry.path().strip_prefix(&self.root).unwrap_or(entry.path()).iter();
        let path = parts.map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/");
        if !kind.is_some_and(|kind| kind.is_file()) {
            return Err(Error::invalid(format!(
                "{path} is not a regular file; put a copy in its place"
            )));
        }
        let text = text::read_file(entry.path(), room).map_err(|error| match error.code() {
            ErrorCode::TooLarge => Error::too_large(format!(
                "{path} takes {TEAM_FOLDER} past {MOST_BYTES} bytes; shorten it"
            )),
            code => {
                Error::new(code, error.to_string().replace(&*entry.path().to_string_lossy(), &path))
            }
        })?;
        Ok(Some(TeamFile { path, text }))
    }

    /// Writes a shared memory's file, or removes it if it has no text. One that the memory was shared
    /// as before keeps its name.
    pub fn save(&self, mut shared: Shared) -> Result<Shared> {
        let ending = format!("-{}.md", shared.memory.id);
        let mut files = self.team_folder().into_iter().flat_map(|folder| folder.files);
        shared.path =
            files.find(|file| file.path.ends_with(&ending)).map_or(shared.path, |file| file.path);
        let path = self.team_path(&shared.path)?;
        let saved = match &shared.text {
            Some(text) => fs::create_dir_all(self.root.join(TEAM_FOLDER))
                .and_then(|()| fs::write(&path, text)),
            None => fs::remove_file(&path),
        };
        saved.map_err(|cause: io::Error| {
            Error::io(format_args!("cannot change {}", shared.path), cause)
        })?;
        Ok(shared)
    }

    /// The place of a file in the team's folder. A server names it, so it is not taken on trust.
    fn team_path(&self, name: &str) -> Result<PathBuf> {
        let name = Path::new(name);
        let is_inside = name.starts_with(TEAM_FOLDER)
            && name.components().all(|part| matches!(part, Component::Normal(_)))
            && name.ancestors().all(|part| !self.root.join(part).is_symlink());
        let refusal = || {
            Error::invalid(format!(
                "{} is a link, or not in {TEAM_FOLDER}; remove it",
                name.display()
            ))
        };
        is_inside.then(|| self.root.join(name)).ok_or_else(refusal)
    }
}
