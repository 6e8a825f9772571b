//! Where each host keeps its settings, and what they can say.

use std::path::{Path, PathBuf};

use clap::{
    ValueEnum,
    builder::{PossibleValuesParser, TypedValueParser},
};
use serde::Serialize;
use wellkept::{Error, Result};

/// A program that runs an agent.
pub struct Host {
    pub name: &'static str,
    pub title: &'static str,
    /// The file that lists MCP servers.
    pub(super) servers: Location,
    pub(super) servers_key: &'static str,
    /// Whether a server's entry names its transport.
    pub(super) typed: bool,
    /// The file that holds hooks and the agent's own settings, for a host whose hooks we answer.
    pub(super) agent: Option<Location>,
    /// The key in that file which switches on a memory of the host's own.
    pub auto_memory: Option<&'static str>,
    /// How to let the agent use our tools without asking, if a file can say so.
    pub permit: Option<Permit>,
}

#[derive(Clone, Copy)]
pub enum Permit {
    /// A rule in the list `permissions.allow` of the agent's settings.
    Rule(&'static str),
    /// A key in the server's entry that is set to true.
    Switch(&'static str),
    /// A key in the server's entry, and its value.
    Mode(&'static str, &'static str),
}

/// Whom a connection is for.
#[derive(Clone, Copy, PartialEq, Serialize, ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Scope {
    /// You, in every project
    User,
    /// Everyone who works on this project, through files that you commit
    Project,
}

/// A file of settings, at both levels.
pub(super) struct Location {
    user: Folder,
    /// The file's path inside the user's folder.
    file: &'static str,
    /// The file's path inside a project.
    project: Option<&'static str>,
}

enum Folder {
    /// A folder in the account's home.
    Account(&'static str),
    /// The same, unless a variable names another.
    Movable { usual: &'static str, variable: &'static str },
    /// A folder where the platform keeps the settings of applications.
    Application(&'static str),
}

const PLAIN: Host = Host {
    name: "",
    title: "",
    servers: Location { user: Folder::Account(""), file: "", project: None },
    servers_key: "mcpServers",
    typed: false,
    agent: None,
    auto_memory: None,
    permit: None,
};

pub(super) static HOSTS: [Host; 6] = [
    Host {
        name: "claude-code",
        title: "Claude Code",
        servers: Location {
            user: Folder::Movable { usual: "", variable: "CLAUDE_CONFIG_DIR" },
            file: ".claude.json",
            project: Some(".mcp.json"),
        },
        typed: true,
        agent: Some(Location {
            user: Folder::Movable { usual: ".claude", variable: "CLAUDE_CONFIG_DIR" },
            file: "settings.json",
            project: Some(".claude/settings.json"),
        }),
        auto_memory: Some("autoMemoryEnabled"),
        permit: Some(Permit::Rule("mcp__wellkept")),
        ..PLAIN
    },
    Host {
        name: "claude-desktop",
        title: "Claude Desktop",
        servers: Location {
            user: Folder::Application("Claude"),
            file: "claude_desktop_config.json",
            project: None,
        },
        ..PLAIN
    },
    Host {
        name: "cursor",
        title: "Cursor",
        servers: Location {
            user: Folder::Account(".cursor"),
            file: "mcp.json",
            project: Some(".cursor/mcp.json"),
        },
        ..PLAIN
    },
    Host {
        name: "codex",
        title: "Codex",
        servers: Location {
            user: Folder::Movable { usual: ".codex", variable: "CODEX_HOME" },
            file: "config.toml",
            project: Some(".codex/config.toml"),
        },
        servers_key: "mcp_servers",
        permit: Some(Permit::Mode("default_tools_approval_mode", "approve")),
        ..PLAIN
    },
    Host {
        name: "gemini",
        title: "Gemini CLI",
        servers: Location {
            user: Folder::Movable { usual: "", variable: "GEMINI_CLI_HOME" },
            file: ".gemini/settings.json",
            project: Some(".gemini/settings.json"),
        },
        permit: Some(Permit::Switch("trust")),
        ..PLAIN
    },
    Host {
        name: "vscode",
        title: "VS Code",
        servers: Location {
            user: Folder::Application("Code"),
            file: "User/mcp.json",
            project: Some(".vscode/mcp.json"),
        },
        servers_key: "servers",
        typed: true,
        ..PLAIN
    },
];

impl Host {
    pub fn has_hooks(&self) -> bool {
        self.agent.is_some()
    }

    /// Parses a host's name, and offers the names in help and completions.
    pub fn parser() -> impl TypedValueParser<Value = &'static Self> {
        PossibleValuesParser::new(HOSTS.iter().map(|host| host.name)).try_map(|name| {
            HOSTS.iter().find(|host| host.name.eq_ignore_ascii_case(&name)).ok_or("no such host")
        })
    }
}

impl Location {
    pub(super) fn path(&self, scope: Scope) -> Result<PathBuf> {
        match (scope, self.project) {
            (Scope::User, _) => Ok(self.user.path()?.join(self.file)),
            (Scope::Project, Some(file)) => Ok(project_root()?.join(file)),
            (Scope::Project, None) => {
                Err(Error::invalid("this host has no settings for a project; leave out --scope"))
            }
        }
    }
}

impl Folder {
    fn path(&self) -> Result<PathBuf> {
        let inside = |base: Option<PathBuf>, name| Some(base?.join(name));
        let path = match *self {
            Self::Account(name) => inside(dirs::home_dir(), name),
            Self::Movable { usual, variable } => match std::env::var_os(variable) {
                Some(moved) if !moved.is_empty() => Some(moved.into()),
                _ => inside(dirs::home_dir(), usual),
            },
            Self::Application(name) => inside(dirs::config_dir(), name),
        };
        path.ok_or_else(|| Error::invalid("this account has no home folder; set HOME"))
    }
}

/// The top of the enclosing repository, or else the current folder.
pub(super) fn project_root() -> Result<PathBuf> {
    let here = std::env::current_dir()
        .map_err(|cause| Error::io("cannot find the current folder", cause))?;
    let top = here.ancestors().find(|folder| folder.join(".git").exists());
    Ok(top.map(Path::to_owned).unwrap_or(here))
}
