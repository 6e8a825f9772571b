//! Where each host keeps its settings, and what they can say.

use crate::hook::dialect::{self, Dialect};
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
    pub(super) entry: Entry,
    /// Which of the user's variables its servers get.
    pub(super) environment: Environment,
    pub(super) hooks: Option<Hooks>,
    /// It reads a project's settings only if it is started in the folder that has them.
    pub(super) ignores_parent_folders: bool,
    /// The key in the hooks' file which switches on a memory of the host's own.
    pub auto_memory: Option<&'static str>,
    /// How to let the agent use our tools without asking, if a file can say so.
    pub permit: Option<Permit>,
}

/// How a server's entry gives its command.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Entry {
    /// As `command` and `args`.
    Plain,
    /// The same, with the `type` `stdio`.
    Typed,
    /// As one list, with the `type` `local`.
    List,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Environment {
    All,
    /// Not those that look like secrets, unless the entry's `env` has `"NAME": "$NAME"`.
    WithoutSecrets,
    /// Only the basic ones, and those in the entry's `env_vars`.
    Listed,
}

/// How a host is told to run `wellkept hook`.
pub(super) struct Hooks {
    pub(super) dialect: &'static Dialect,
    pub(super) file: Location,
    pub(super) layout: Layout,
    /// The key of a handler's time limit, and how many of its units make a second.
    pub(super) timeout: (&'static str, u32),
    /// What the user has to do before the host runs them.
    pub(super) consent: Option<&'static str>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Layout {
    /// Each event has groups of handlers, and a handler has `args`, so no shell is involved.
    GroupsWithArguments,
    /// The same, with one line for a shell.
    Groups,
    /// Each event has handlers, and the file has a `version`.
    Handlers,
    /// The file is our plug-in.
    Script,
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
    servers: at(Folder::Account(""), "", ""),
    servers_key: "mcpServers",
    entry: Entry::Plain,
    environment: Environment::All,
    hooks: None,
    ignores_parent_folders: false,
    auto_memory: None,
    permit: None,
};

const fn at(user: Folder, file: &'static str, project: &'static str) -> Location {
    Location { user, file, project: Some(project) }
}

const fn hooks(dialect: &'static Dialect, layout: Layout, file: Location) -> Hooks {
    Hooks { dialect, file, layout, timeout: ("timeout", 1), consent: None }
}

const CODEX_HOME: Folder = Folder::Movable { usual: ".codex", variable: "CODEX_HOME" };
const COPILOT_HOME: Folder = Folder::Movable { usual: ".copilot", variable: "COPILOT_HOME" };
const XDG_CONFIG: Folder = Folder::Movable { usual: ".config", variable: "XDG_CONFIG_HOME" };
const GEMINI_SETTINGS: Location = at(
    Folder::Movable { usual: "", variable: "GEMINI_CLI_HOME" },
    ".gemini/settings.json",
    ".gemini/settings.json",
);

pub(super) static HOSTS: [Host; 8] = [
    Host {
        name: "claude-code",
        title: "Claude Code",
        servers: at(
            Folder::Movable { usual: "", variable: "CLAUDE_CONFIG_DIR" },
            ".claude.json",
            ".mcp.json",
        ),
        entry: Entry::Typed,
        hooks: Some(hooks(
            &dialect::CLAUDE_CODE,
            Layout::GroupsWithArguments,
            at(
                Folder::Movable { usual: ".claude", variable: "CLAUDE_CONFIG_DIR" },
                "settings.json",
                ".claude/settings.json",
            ),
        )),
        ignores_parent_folders: true,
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
        servers: at(Folder::Account(".cursor"), "mcp.json", ".cursor/mcp.json"),
        hooks: Some(hooks(
            &dialect::CURSOR,
            Layout::Handlers,
            at(Folder::Account(".cursor"), "hooks.json", ".cursor/hooks.json"),
        )),
        ..PLAIN
    },
    Host {
        name: "codex",
        title: "Codex",
        servers: at(CODEX_HOME, "config.toml", ".codex/config.toml"),
        servers_key: "mcp_servers",
        environment: Environment::Listed,
        hooks: Some(Hooks {
            consent: Some("Codex skips hooks until you trust them: type /hooks in it"),
            ..hooks(
                &dialect::CODEX,
                Layout::Groups,
                at(CODEX_HOME, "hooks.json", ".codex/hooks.json"),
            )
        }),
        permit: Some(Permit::Mode("default_tools_approval_mode", "approve")),
        ..PLAIN
    },
    Host {
        name: "gemini",
        title: "Gemini CLI",
        servers: GEMINI_SETTINGS,
        environment: Environment::WithoutSecrets,
        hooks: Some(Hooks {
            timeout: ("timeout", 1000),
            ..hooks(&dialect::GEMINI, Layout::Groups, GEMINI_SETTINGS)
        }),
        ignores_parent_folders: true,
        permit: Some(Permit::Switch("trust")),
        ..PLAIN
    },
    Host {
        name: "vscode",
        title: "VS Code",
        servers: at(Folder::Application("Code"), "User/mcp.json", ".vscode/mcp.json"),
        servers_key: "servers",
        entry: Entry::Typed,
        hooks: Some(hooks(
            &dialect::VS_CODE,
            Layout::Handlers,
            at(
                Folder::Account(".copilot"),
                "hooks/wellkept-vscode.json",
                ".github/hooks/wellkept-vscode.json",
            ),
        )),
        ..PLAIN
    },
    Host {
        name: "copilot",
        title: "Copilot CLI",
        servers: at(COPILOT_HOME, "mcp-config.json", ".github/mcp.json"),
        hooks: Some(Hooks {
            timeout: ("timeoutSec", 1),
            ..hooks(
                &dialect::COPILOT,
                Layout::Handlers,
                at(COPILOT_HOME, "hooks/wellkept.json", ".github/hooks/wellkept.json"),
            )
        }),
        ..PLAIN
    },
    Host {
        name: "opencode",
        title: "OpenCode",
        servers: at(XDG_CONFIG, "opencode/opencode.json", "opencode.json"),
        servers_key: "mcp",
        entry: Entry::List,
        hooks: Some(hooks(
            &dialect::OPENCODE,
            Layout::Script,
            at(XDG_CONFIG, "opencode/plugins/wellkept.js", ".opencode/plugins/wellkept.js"),
        )),
        ..PLAIN
    },
];

impl Host {
    /// Whether its hooks can learn from a conversation.
    pub fn has_transcripts(&self) -> bool {
        self.hooks.as_ref().is_some_and(|hooks| hooks.dialect.has_transcripts())
    }

    /// What the user should know beyond what was changed.
    pub fn caveats(&self, scope: Scope) -> Vec<String> {
        let consent = self.hooks.as_ref().and_then(|hooks| hooks.consent).map(str::to_owned);
        let start = (self.ignores_parent_folders && scope == Scope::Project).then(|| {
            format!("{} reads these settings only when it is started at the top of the project, not in a subfolder", self.title)
        });
        consent.into_iter().chain(start).collect()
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
            Self::Application(name) => inside(packaged(name).or_else(dirs::config_dir), name),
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

/// Where an application that Windows installed as a package keeps what it takes for `%APPDATA%`.
fn packaged(name: &str) -> Option<PathBuf> {
    let packages =
        Path::new(&std::env::var_os("LOCALAPPDATA")?).join("Packages").read_dir().ok()?;
    let mut own = packages
        .flatten()
        .filter(|one| one.file_name().to_string_lossy().starts_with(&format!("{name}_")));
    own.next().map(|package| package.path().join("LocalCache/Roaming"))
}
