//! The command line by which a host starts Wellkept.

use std::path::{Path, PathBuf};

use wellkept::{Error, Result};

use super::{NAME, Scope};
use crate::context::Context;

/// A program, and the flags that lead it to the right memory.
pub struct Launch {
    pub(super) program: String,
    pub(super) flags: Vec<String>,
}

impl Launch {
    /// Starts this program on the memory that `context` names. Hosts seldom have a shell's `PATH`,
    /// so a user's settings name it in full; a project's are read on other machines, so they cannot.
    pub fn new(context: &Context, scope: Scope) -> Result<Self> {
        let program = match scope {
            Scope::User => this_program()?.display().to_string(),
            Scope::Project => NAME.to_owned(),
        };
        Ok(Self { program, flags: context.lasting_flags()? })
    }

    pub(super) fn arguments(&self, command: &str) -> Vec<String> {
        [&[command.to_owned()], &self.flags[..]].concat()
    }

    /// The command line of the MCP server, for people to read.
    pub fn line(&self) -> String {
        format!("{} {}", self.program, self.arguments("mcp").join(" "))
    }

    /// What may keep this command line from working for everyone that `scope` covers.
    pub fn doubts(&self, scope: Scope) -> Vec<String> {
        let mut doubts = Vec::new();
        if locate(&self.program).is_none() {
            doubts.push(format!("`{}` is not on PATH, where the host will look", self.program));
        }
        if scope == Scope::Project && !self.flags.is_empty() {
            let flags = self.flags.join(" ");
            doubts.push(format!("everyone who uses the project's settings will get `{flags}`"));
        }
        doubts
    }
}

/// A package manager links a lasting name on `PATH` to a folder that goes with the next upgrade, so
/// that name is preferred.
fn this_program() -> Result<PathBuf> {
    let running = std::env::current_exe()
        .map_err(|cause| Error::io("cannot tell where this program is", cause))?;
    let is_running = |path: &PathBuf| path.canonicalize().ok() == running.canonicalize().ok();
    Ok(locate(NAME).filter(|path| path.is_absolute()).filter(is_running).unwrap_or(running))
}

/// The file that a host would run for `program`.
pub(super) fn locate(program: &str) -> Option<PathBuf> {
    if Path::new(program).components().count() > 1 {
        return Some(PathBuf::from(program)).filter(|path| can_run(path));
    }
    let file = format!("{program}{}", std::env::consts::EXE_SUFFIX);
    std::env::split_paths(&std::env::var_os("PATH")?)
        .map(|folder| folder.join(&file))
        .find(|path| can_run(path))
}

fn can_run(path: &Path) -> bool {
    let Ok(about) = path.metadata() else { return false };
    #[cfg(unix)]
    if std::os::unix::fs::MetadataExt::mode(&about) & 0o111 == 0 {
        return false;
    }
    about.is_file()
}
