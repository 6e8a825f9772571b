//! The command line by which a host starts Wellkept.

use std::path::{Path, PathBuf};

use wellkept::{Error, Result};

use super::{NAME, Scope};
use crate::context::Context;

/// A program, and the flags that lead it to the right memory.
pub struct Launch {
    pub(super) program: String,
    pub(super) flags: Vec<String>,
    pub(super) scope: Scope,
    /// The variables of the language model that is configured.
    pub(super) secrets: Vec<String>,
}

impl Launch {
    /// Starts this program on the memory that `context` names. Hosts seldom have a shell's `PATH`,
    /// so a user's settings name it in full; a project's are read on other machines, so they cannot.
    pub fn new(context: &Context, scope: Scope) -> Result<Self> {
        let program = match scope {
            Scope::User => this_program()?.display().to_string(),
            Scope::Project => NAME.to_owned(),
        };
        let flags = context.lasting_flags(scope == Scope::Project)?;
        Ok(Self { program, flags, scope, secrets: model_variables(context) })
    }

    pub(super) fn arguments(&self, command: &str) -> Vec<String> {
        [&[command.to_owned()], &self.flags[..]].concat()
    }

    /// The command line of the MCP server, for people to read.
    pub fn line(&self) -> String {
        format!("{} {}", self.program, self.arguments("mcp").join(" "))
    }

    /// What may keep this command line from working for everyone that its scope covers.
    pub fn doubts(&self) -> Vec<String> {
        let mut doubts = Vec::new();
        if locate(&self.program).is_none() {
            doubts.push(format!("`{}` is not on PATH, where the host will look", self.program));
        }
        if self.scope == Scope::Project && !self.flags.is_empty() {
            let flags = self.flags.join(" ");
            doubts.push(format!("everyone who uses the project's settings will get `{flags}`"));
        }
        doubts
    }
}

pub(super) fn model_variables(context: &Context) -> Vec<String> {
    const USUAL: [&str; 5] = [
        "ANTHROPIC_API_KEY",
        "ANTHROPIC_AUTH_TOKEN",
        "ANTHROPIC_BASE_URL",
        "OPENAI_API_KEY",
        "OPENAI_BASE_URL",
    ];
    let Some(model) = context.config().ok().and_then(|config| config.language_model.as_ref())
    else {
        return Vec::new();
    };
    USUAL.map(String::from).into_iter().chain(model.key_variable.clone()).collect()
}

/// A package manager links a lasting name on `PATH` to a folder that goes with the next upgrade, so
/// that name is preferred.
fn this_program() -> Result<PathBuf> {
    let running = std::env::current_exe()
        .map_err(|cause| Error::io("cannot tell where this program is", cause))?;
    Ok(locate(NAME).filter(|path| path.is_absolute() && is_this_program(path)).unwrap_or(running))
}

pub(super) fn is_this_program(path: &Path) -> bool {
    let running = std::env::current_exe().and_then(|running| running.canonicalize());
    running.is_ok_and(|running| path.canonicalize().is_ok_and(|path| path == running))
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
