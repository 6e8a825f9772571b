//! Finding, reading and writing `feature_list.json` and `claude-progress.txt`.

use std::{
    fs,
    path::{Path, PathBuf},
};

use wellkept::{Error, Result, TaskAction, TaskReply, text};

const FEATURES: &str = "feature_list.json";
const PROGRESS: &str = "claude-progress.txt";

/// A larger file would not fit in a task.
const FILE_BYTES: usize = 16 << 20;

/// Where the two files are, or are to be.
#[derive(Default)]
pub struct Files {
    features: Option<PathBuf>,
    progress: Option<PathBuf>,
    /// The files that were named one by one, and so must exist to be imported.
    named: Vec<PathBuf>,
}

impl Files {
    /// A folder stands for both files, a `.json` file for the list, and any other for the log.
    pub fn at(paths: &[PathBuf]) -> Result<Self> {
        let mut files = Self::default();
        for path in paths {
            let is_json = path.extension().is_some_and(|end| end.eq_ignore_ascii_case("json"));
            let displaced = if path.is_dir() || (path.extension().is_none() && !path.exists()) {
                let features = files.features.replace(path.join(FEATURES));
                features.or(files.progress.replace(path.join(PROGRESS)))
            } else {
                files.named.push(path.clone());
                if is_json { &mut files.features } else { &mut files.progress }
                    .replace(path.clone())
            };
            if displaced.is_some() {
                return Err(Error::invalid("name one folder, or one feature list and one log"));
            }
        }
        Ok(files)
    }

    pub fn is_empty(&self) -> bool {
        self.features.is_none() && self.progress.is_none()
    }

    pub fn import(&self, goal: Option<String>) -> Result<TaskAction> {
        let read = |path: &Option<PathBuf>| {
            let wanted = path.as_ref().filter(|path| path.exists() || self.named.contains(path));
            wanted.map(|path| text::read_file(path, FILE_BYTES)).transpose()
        };
        match (read(&self.features)?, read(&self.progress)?) {
            (None, None) => Err(Error::invalid(format!(
                "found neither {FEATURES} nor {PROGRESS}; name the files or their folder"
            ))),
            (features, progress) => Ok(TaskAction::Import { goal, features, progress }),
        }
    }

    pub fn export(&self) -> Result<TaskAction> {
        let (features, progress) = (self.features.as_deref(), self.progress.as_deref());
        Ok(TaskAction::Export { features: present(features)?, progress: present(progress)? })
    }

    pub fn write(&self, reply: &TaskReply) -> Result<()> {
        for (path, text) in [(&self.features, &reply.features), (&self.progress, &reply.progress)] {
            if let (Some(path), Some(text)) = (path, text)
                && present(Some(path))?.unwrap_or_default() != *text
            {
                crate::replace::replace(path, text, false).map_err(|cause| {
                    Error::io(format_args!("cannot write {}", path.display()), cause)
                })?;
            }
        }
        Ok(())
    }
}

/// What a file holds, if anything. UTF-8 is kept byte for byte, with its mark and its line ends.
fn present(path: Option<&Path>) -> Result<Option<String>> {
    let Some(path) = path.filter(|path| path.exists()) else { return Ok(None) };
    let decoded = text::read_file(path, FILE_BYTES)?;
    let exact = fs::read_to_string(path).ok().filter(|text| !text.contains('\0'));
    Ok((!decoded.trim().is_empty()).then(|| exact.unwrap_or(decoded)))
}
