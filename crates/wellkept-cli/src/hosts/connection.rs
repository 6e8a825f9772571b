//! What a host's settings say when Wellkept is connected, and when it is not.

use std::path::{Path, PathBuf};

use serde::Serialize;
use serde_json::{Value, json};
use wellkept::Result;

use super::{Host, Launch, NAME, Scope, catalogue::Permit, settings::Settings};

/// The events that `hook` answers, and the seconds that the host allows it. It keeps a deadline of
/// its own, so these are a backstop.
pub(super) const HOOKS: [(&str, u32); 4] =
    [("SessionStart", 10), ("UserPromptSubmit", 10), ("PreCompact", 60), ("SessionEnd", 60)];

/// The keys by which an entry reaches a server over HTTP. They would contradict a command.
const REMOTE_KEYS: [&str; 5] = ["type", "url", "httpUrl", "headers", "bearer_token_env_var"];

/// One host's settings at one level. Changes stay in memory until they are saved, so a file that
/// cannot be understood stops all of them.
pub struct Connection {
    pub(super) host: &'static Host,
    pub(super) servers: Settings,
    pub(super) agent: Option<Settings>,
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
        let agent = host.agent.as_ref().map(|agent| Settings::read(agent.path(scope)?, scope));
        Ok(Self { host, servers, agent: agent.transpose()? })
    }

    pub fn connect(&mut self, launch: &Launch, choices: Choices) -> Result<()> {
        self.add_server(launch)?;
        if let Some(agent) = &mut self.agent {
            agent.change("set the hooks", |agent| add_hooks(agent, launch))?;
            if let Some(key) = self.host.auto_memory.filter(|_| choices.disable_auto_memory) {
                agent.change("switch off auto memory", |agent| agent.set(&[], key, false))?;
            }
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
        let Some(agent) = &mut self.agent else { return Ok(()) };
        agent.change("remove the hooks", remove_hooks)?;
        let Some(Permit::Rule(rule)) = self.host.permit else { return Ok(()) };
        agent.change("stop allowing the tools", |agent| {
            agent.remove_from(["permissions", "allow"], |item| *item == rule)
        })
    }

    /// Writes the files that have changed, unless this is a dry run, and lists them.
    pub fn save(self, dry_run: bool) -> Result<Vec<Changed>> {
        let files = std::iter::once(self.servers).chain(self.agent).filter(Settings::has_changed);
        let files: Vec<_> = files.map(|file| Ok((file.render()?, file))).collect::<Result<_>>()?;
        let save = |(text, file): (String, Settings)| {
            if !dry_run {
                file.write(&text)?;
            }
            Ok(Changed { path: file.path, changes: file.changes })
        };
        files.into_iter().map(save).collect()
    }

    /// The file that would switch the host's own memory on again, if it is off.
    pub fn auto_memory_off_in(&self) -> Option<&Path> {
        let agent = self.agent.as_ref()?;
        (*agent.get(&[self.host.auto_memory?])? == false).then_some(&agent.path)
    }

    pub fn allows_tools(&self) -> bool {
        let in_entry = |key| self.entry().and_then(|entry| entry.get(key));
        match self.host.permit {
            Some(Permit::Rule(rule)) => (self.agent.iter())
                .flat_map(|agent| agent.items(&["permissions", "allow"]))
                .any(|item| *item == rule),
            Some(Permit::Switch(key)) => in_entry(key).is_some_and(|value| *value == true),
            Some(Permit::Mode(key, mode)) => in_entry(key).is_some_and(|value| *value == mode),
            None => false,
        }
    }

    /// Wellkept's entry in the list of servers.
    pub(super) fn entry(&self) -> Option<&Value> {
        self.servers.get(&[self.host.servers_key, NAME])
    }

    /// Wellkept's hook for `event`.
    pub(super) fn hook(&self, event: &str) -> Option<&Value> {
        let groups = self.agent.as_ref()?.items(&["hooks", event]);
        groups.iter().flat_map(handlers).find(|handler| is_ours(handler))
    }

    /// Whatever else the user has put in the entry, such as variables or a timeout, stays.
    fn add_server(&mut self, launch: &Launch) -> Result<()> {
        let host = self.host;
        let verb = if self.entry().is_some() { "update" } else { "add" };
        self.servers.change(&format!("{verb} the MCP server"), |servers| {
            let entry = servers.object(&[host.servers_key, NAME])?;
            entry.retain(|key, value| !REMOTE_KEYS.contains(&key.as_str()) || *value == "stdio");
            if host.typed {
                entry.insert("type".into(), "stdio".into());
            }
            entry.insert("command".into(), launch.program.clone().into());
            entry.insert("args".into(), launch.arguments("mcp").into());
            Ok(())
        })
    }

    fn allow_tools(&mut self) -> Result<()> {
        const CHANGE: &str = "allow the tools without asking";
        if self.allows_tools() {
            return Ok(());
        }
        let entry = [self.host.servers_key, NAME];
        match (self.host.permit, &mut self.agent) {
            (Some(Permit::Rule(rule)), Some(agent)) => agent.change(CHANGE, |agent| {
                agent.list(&["permissions"], "allow")?.push(rule.into());
                Ok(())
            }),
            (Some(Permit::Switch(key)), _) => {
                self.servers.change(CHANGE, |servers| servers.set(&entry, key, true))
            }
            (Some(Permit::Mode(key, mode)), _) => {
                self.servers.change(CHANGE, |servers| servers.set(&entry, key, mode))
            }
            _ => Ok(()),
        }
    }
}

/// A hook that is already there keeps its place, its matcher and its timeout.
fn add_hooks(agent: &mut Settings, launch: &Launch) -> Result<()> {
    // With `args` the host starts the program itself, so no path needs quoting for a shell.
    let (program, arguments) = (json!(launch.program), json!(launch.arguments("hook")));
    for (event, timeout) in HOOKS {
        let groups = agent.list(&["hooks"], event)?;
        let ours = (groups.iter_mut().filter_map(handlers_mut).flatten()).find(|handler| {
            is_ours(handler) || (handler["command"] == program && handler["args"][0] == "hook")
        });
        if let Some(handler) = ours {
            handler["command"] = program.clone();
            handler["args"] = arguments.clone();
        } else {
            let handler = json!({"type": "command", "command": program, "args": arguments, "timeout": timeout});
            groups.push(json!({"hooks": [handler]}));
        }
    }
    Ok(())
}

fn remove_hooks(agent: &mut Settings) -> Result<()> {
    let events = agent.get(&["hooks"]).and_then(Value::as_object).cloned().unwrap_or_default();
    for (event, _) in events.iter().filter(|(_, groups)| groups.is_array()) {
        let is_only_ours =
            |group: &Value| !handlers(group).is_empty() && handlers(group).iter().all(is_ours);
        for group in agent.list(&["hooks"], event)?.iter_mut().filter(|group| !is_only_ours(group))
        {
            if let Some(handlers) = handlers_mut(group) {
                handlers.retain(|handler| !is_ours(handler));
            }
        }
        agent.remove_from(["hooks", event], is_only_ours)?;
    }
    Ok(())
}

fn handlers(group: &Value) -> &[Value] {
    group["hooks"].as_array().map_or(&[], Vec::as_slice)
}

fn handlers_mut(group: &mut Value) -> Option<&mut Vec<Value>> {
    group.get_mut("hooks")?.as_array_mut()
}

/// Whether a handler runs `wellkept hook` and nothing else, from wherever it was then installed.
fn is_ours(handler: &Value) -> bool {
    let words = command_line(handler);
    let [program, arguments @ ..] = &words[..] else { return false };
    let name = program.rsplit(['/', '\\']).next().unwrap_or_default();
    let is_script = handler.get("args").is_none()
        && words.iter().any(|word| word.contains([';', '&', '|', '>']));
    name.starts_with(NAME) && arguments.contains(&"hook") && !is_script
}

/// The program and arguments of a hook or a server.
pub(super) fn command_line(entry: &Value) -> Vec<&str> {
    let Some(command) = entry["command"].as_str() else { return Vec::new() };
    match entry["args"].as_array() {
        Some(rest) => [command].into_iter().chain(rest.iter().filter_map(Value::as_str)).collect(),
        None => command.split_whitespace().map(|word| word.trim_matches(['"', '\''])).collect(),
    }
}
