//! What a host's settings say when Wellkept is connected, and when it is not.

use std::path::{Path, PathBuf};

use serde::Serialize;
use serde_json::{Value, json};
use wellkept::Result;

use super::{
    Host, Launch, NAME, Scope,
    catalogue::{Entry, Environment, Layout, Permit},
    handlers,
    script::Script,
    settings::Settings,
};
use crate::context::variable;

/// What decides where the store and the models are, and how those are fetched.
const VARIABLES: [&str; 16] = [
    "WELLKEPT_HOME",
    "WELLKEPT_URL",
    "WELLKEPT_TOKEN",
    "WELLKEPT_TENANT",
    "WELLKEPT_USER",
    "WELLKEPT_PROJECT",
    "WELLKEPT_MODEL",
    "WELLKEPT_JUDGE",
    "XDG_DATA_HOME",
    "XDG_CACHE_HOME",
    "HF_HOME",
    "HF_HUB_CACHE",
    "HF_HUB_OFFLINE",
    "HF_ENDPOINT",
    "HTTPS_PROXY",
    "SSL_CERT_FILE",
];

/// The keys by which an entry reaches a server over HTTP. They would contradict a command.
const REMOTE_KEYS: [&str; 5] = ["type", "url", "httpUrl", "headers", "bearer_token_env_var"];

/// One host's settings at one level. Changes stay in memory until they are saved, so a file that
/// cannot be understood stops all of them.
pub struct Connection {
    pub(super) host: &'static Host,
    pub(super) servers: Settings,
    /// The file of hooks, if it is another.
    hooks: Option<Settings>,
    pub(super) script: Option<Script>,
}

/// What the user has agreed to, beyond connecting.
#[derive(Clone, Copy)]
pub struct Choices {
    pub allow_tools: bool,
    pub disable_auto_memory: bool,
}

/// A file, and what was done to it.
#[derive(Serialize)]
pub struct Changed {
    pub path: PathBuf,
    pub changes: Vec<String>,
}

impl Connection {
    pub fn open(host: &'static Host, scope: Scope) -> Result<Self> {
        let servers = Settings::read(host.servers.path(scope)?, scope)?;
        let mut connection = Self { host, servers, hooks: None, script: None };
        if let Some(hooks) = &host.hooks {
            match hooks.file.path(scope)? {
                path if hooks.layout == Layout::Script => {
                    connection.script = Some(Script::read(path))
                }
                path if path != connection.servers.path => {
                    connection.hooks = Some(Settings::read(path, scope)?)
                }
                _ => {}
            }
        }
        Ok(connection)
    }

    /// The file that holds the hooks and the agent's own settings.
    pub(super) fn agent(&self) -> &Settings {
        self.hooks.as_ref().unwrap_or(&self.servers)
    }

    fn agent_mut(&mut self) -> &mut Settings {
        self.hooks.as_mut().unwrap_or(&mut self.servers)
    }

    pub fn connect(&mut self, launch: &Launch, choices: Choices) -> Result<()> {
        self.add_server(launch)?;
        match (&self.host.hooks, &mut self.script) {
            (Some(hooks), Some(script)) => script.set(Some(&hooks.command_line(launch))),
            (Some(hooks), None) => {
                self.agent_mut().change("set the hooks", |agent| hooks.add(agent, launch))?
            }
            (None, _) => {}
        }
        if let Some(key) = self.host.auto_memory.filter(|_| choices.disable_auto_memory) {
            self.agent_mut()
                .change("switch off auto memory", |agent| agent.set(&[], key, false))?;
        }
        if choices.allow_tools { self.allow_tools() } else { Ok(()) }
    }

    /// Takes out all that names Wellkept. Auto memory stays as it is, since the user may have
    /// switched it off for reasons of their own.
    pub fn disconnect(&mut self) -> Result<()> {
        let key = self.host.servers_key;
        self.servers.change("remove the MCP server", |servers| {
            if servers.get(&[key, NAME]).is_some() {
                servers.object(&[key])?.shift_remove(NAME);
            }
            Ok(())
        })?;
        self.script.iter_mut().for_each(|script| script.set(None));
        self.agent_mut().change("remove the hooks", handlers::remove)?;
        let Some(Permit::Rule(rule)) = self.host.permit else { return Ok(()) };
        self.agent_mut().change("stop allowing the tools", |agent| {
            agent.remove_from(["permissions", "allow"], |item| *item == rule)
        })
    }

    /// Writes the files that have changed, unless this is a dry run, and lists them.
    pub fn save(self, dry_run: bool) -> Result<Vec<Changed>> {
        let files = std::iter::once(self.servers).chain(self.hooks).filter(Settings::has_changed);
        let files: Vec<_> = files.map(|file| Ok((file.render()?, file))).collect::<Result<_>>()?;
        let save = |(text, file): (String, Settings)| {
            if !dry_run {
                file.write(&text)?;
            }
            Ok(Changed { path: file.path, changes: file.changes })
        };
        let script = self.script.into_iter().filter_map(|script| script.save(dry_run).transpose());
        files.into_iter().map(save).chain(script).collect()
    }

    /// The file that would switch the host's own memory on again, if it is off.
    pub fn auto_memory_off_in(&self) -> Option<&Path> {
        let agent = self.agent();
        (*agent.get(&[self.host.auto_memory?])? == false).then_some(&agent.path)
    }

    pub fn allows_tools(&self) -> bool {
        let in_entry = |key| self.entry().and_then(|entry| entry.get(key));
        match self.host.permit {
            Some(Permit::Rule(rule)) => {
                self.agent().items(&["permissions", "allow"]).iter().any(|item| *item == rule)
            }
            Some(Permit::Switch(key)) => in_entry(key).is_some_and(|value| *value == true),
            Some(Permit::Mode(key, mode)) => in_entry(key).is_some_and(|value| *value == mode),
            None => false,
        }
    }

    /// Wellkept's entry in the list of servers.
    pub(super) fn entry(&self) -> Option<&Value> {
        self.servers.get(&[self.host.servers_key, NAME])
    }

    /// Whatever else the user has put in the entry, such as variables or a timeout, stays.
    fn add_server(&mut self, launch: &Launch) -> Result<()> {
        let host = self.host;
        let verb = if self.entry().is_some() { "update" } else { "add" };
        self.servers.change(&format!("{verb} the MCP server"), |servers| {
            let entry = servers.object(&[host.servers_key, NAME])?;
            entry.retain(|key, value| {
                !REMOTE_KEYS.contains(&key.as_str()) || *value == "stdio" || *value == "local"
            });
            match host.entry {
                Entry::Plain => None,
                Entry::Typed => entry.insert("type".into(), "stdio".into()),
                Entry::List => entry.insert("type".into(), "local".into()),
            };
            let (program, arguments) = (launch.program.clone(), launch.arguments("mcp"));
            if host.entry == Entry::List {
                entry.insert("command".into(), [vec![program], arguments].concat().into());
            } else {
                entry.extend([
                    ("command".into(), program.into()),
                    ("args".into(), arguments.into()),
                ]);
            }
            pass_variables(servers, host, launch)
        })
    }

    fn allow_tools(&mut self) -> Result<()> {
        const CHANGE: &str = "allow the tools without asking";
        if self.allows_tools() {
            return Ok(());
        }
        let entry = [self.host.servers_key, NAME];
        match self.host.permit {
            Some(Permit::Rule(rule)) => self.agent_mut().change(CHANGE, |agent| {
                agent.list(&["permissions"], "allow")?.push(rule.into());
                Ok(())
            }),
            Some(Permit::Switch(key)) => {
                self.servers.change(CHANGE, |servers| servers.set(&entry, key, true))
            }
            Some(Permit::Mode(key, mode)) => {
                self.servers.change(CHANGE, |servers| servers.set(&entry, key, mode))
            }
            None => Ok(()),
        }
    }
}

/// Gives the server the variables that the hooks inherit, or the two would work on different stores.
fn pass_variables(servers: &mut Settings, host: &Host, launch: &Launch) -> Result<()> {
    let (entry, values) = ([host.servers_key, NAME], [host.servers_key, NAME, "env"]);
    let secrets = launch.secrets.iter().map(String::as_str);
    let mut wanted = Vec::new();
    match host.environment {
        Environment::All => {}
        Environment::WithoutSecrets => {
            wanted.extend(secrets.map(|name| (name, format!("${name}"))))
        }
        Environment::Listed => {
            let listed = servers.list(&entry, "env_vars")?;
            for name in VARIABLES.into_iter().chain(secrets) {
                listed.extend((!listed.contains(&json!(name))).then(|| json!(name)));
            }
            // A host that was started from the desktop has none to pass on.
            let caches =
                ["HF_HOME", "HF_HUB_CACHE"].into_iter().filter(|_| launch.scope == Scope::User);
            wanted.extend(caches.filter_map(|name| Some((name, variable(name)?))));
        }
    }
    wanted.into_iter().try_for_each(|(name, value)| servers.set(&values, name, value))
}
