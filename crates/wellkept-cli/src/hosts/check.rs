//! Whether each connection would still work.
//!
//! A project's settings may come from a stranger, so nothing that a file names is run but this very
//! program, and that only in a way that touches no memory.

use std::{collections::HashSet, path::Path};

use serde_json::Value;
use wellkept::{Error, Result};

use super::{
    Connection, Host, NAME, Scope,
    catalogue::{Environment, HOSTS, Hooks, Layout},
    handlers::{self, command_line},
    launch::{is_this_program, locate},
    probe,
};

/// A connection that works.
pub struct Working {
    /// What it runs.
    pub detail: String,
    /// What it lacks, with the remedy.
    pub doubt: Option<String>,
    /// The `--url` and the `--user` in the person's own settings. A project's may be a stranger's, and get no token.
    pub server: Option<(String, Option<String>)>,
}

/// For each host whose settings mention Wellkept, its name, and what it runs or why it cannot.
pub fn inspect() -> Vec<(&'static str, Result<Working>)> {
    let mut findings = Vec::new();
    // In the account's home, a project's files are the user's.
    let mut seen = HashSet::new();
    for host in &HOSTS {
        for scope in [Scope::User, Scope::Project] {
            let files =
                std::iter::once(&host.servers).chain(host.hooks.iter().map(|hooks| &hooks.file));
            let paths = files.filter_map(|file| file.path(scope).ok());
            let paths: Vec<_> = paths.filter(|path| seen.insert(path.clone())).collect();
            if paths.iter().any(|path| mentions_us(path)) {
                findings.extend(examine(host, scope).transpose().map(|found| (host.name, found)));
            }
        }
    }
    findings
}

fn mentions_us(path: &Path) -> bool {
    std::fs::read(path).is_ok_and(|bytes| String::from_utf8_lossy(&bytes).contains(NAME))
}

/// One of Wellkept's hooks, as a host's settings have it.
struct Hook<'a> {
    event: &'static str,
    words: Vec<String>,
    /// What a shell is given, if one is.
    line: Option<&'a str>,
}

fn examine(host: &'static Host, scope: Scope) -> Result<Option<Working>> {
    let connection = Connection::open(host, scope)?;
    let (present, missing) =
        host.hooks.as_ref().map(|hooks| hooks_in(&connection, hooks)).unwrap_or_default();
    let (level, flag) = match scope {
        Scope::User => ("for you", ""),
        Scope::Project => ("for this project", " --scope project"),
    };
    let with_remedy = |fault: &str| format!("{fault}; run `{NAME} connect {}{flag}`", host.name);
    let broken = |fault: &str| Error::invalid(with_remedy(fault));
    let working =
        |detail: &str| Working { detail: format!("{level}: {detail}"), doubt: None, server: None };
    let Some(entry) = connection.entry() else {
        return if present.is_empty() {
            Ok(None)
        } else {
            Err(broken("there are hooks but no MCP server"))
        };
    };
    if entry["enabled"] == false || entry["disabled"] == true {
        return Ok(Some(working(&format!(
            "switched off in {}",
            connection.servers.path.display()
        ))));
    }
    if entry.get("url").or(entry.get("httpUrl")).is_some() {
        return Ok(Some(working("a server, over HTTP")));
    }
    let server = command_line(entry);
    let program = server.first().ok_or_else(|| broken("the MCP server has no command"))?;
    if locate(program).is_none() {
        return Err(broken(&format!("there is no program at `{program}`")));
    }
    // Release 0.1.0 set only Claude Code's hooks, and none for tools or subagents.
    let had_hooks = !present.is_empty()
        || host.hooks.as_ref().is_some_and(|hooks| hooks.layout == Layout::GroupsWithArguments);
    let is_extra = |event: &&&str| event.contains("Tool") || event.contains("Subagent");
    if let Some(event) = missing.iter().find(|event| had_hooks && !is_extra(event)) {
        return Err(broken(&format!("the {event} hook is missing")));
    }
    for Hook { event, words, .. } in &present {
        if locate(&words[0]).is_none() {
            return Err(broken(&format!(
                "the {event} hook runs `{}`, which is not there",
                words[0]
            )));
        }
        if flags(words) != flags(&server) {
            return Err(broken(&format!(
                "the {event} hook and the MCP server have different flags"
            )));
        }
    }
    if let Some(fault) = present.first().and_then(|hook| try_out(host, scope, entry, &server, hook))
    {
        return Err(broken(&fault));
    }
    let lacking = missing.first().map(|event| with_remedy(&format!("the {event} hook is missing")));
    let doubt =
        lacking.or_else(|| switched_off(&connection)).or_else(|| awaits_consent(host, scope));
    let value = |flag| server.iter().skip_while(|word| *word != flag).nth(1).cloned();
    let url = value("--url").filter(|_| scope == Scope::User);
    Ok(Some(Working {
        doubt,
        server: url.map(|url| (url, value("--user"))),
        ..working(&server.join(" "))
    }))
}

/// The hooks that are set, and the events that have none.
fn hooks_in<'a>(connection: &'a Connection, hooks: &Hooks) -> (Vec<Hook<'a>>, Vec<&'static str>) {
    let (mut present, mut missing) = (Vec::new(), Vec::new());
    if let Some(script) = &connection.script {
        match script.command_line().filter(|words| !words.is_empty()) {
            Some(words) => present.push(Hook { event: "SessionStart", words, line: None }),
            None => missing.push("plug-in's"),
        }
    }
    for event in hooks.dialect.events.iter().map(|one| one.event) {
        let Some(handler) = handlers::find(connection.agent(), event) else {
            missing.push(event);
            continue;
        };
        let takes_arguments =
            hooks.layout == Layout::GroupsWithArguments && handler["args"].is_array();
        present.push(Hook {
            event,
            words: command_line(handler),
            line: handler["command"].as_str().filter(|_| !takes_arguments),
        });
    }
    (present, missing)
}

/// Starts the server and a hook as the host would, and says what is wrong.
fn try_out(
    host: &Host,
    scope: Scope,
    entry: &Value,
    server: &[String],
    hook: &Hook<'_>,
) -> Option<String> {
    let is_safe = |words: &[String], command| {
        locate(&words[0]).is_some_and(|path| is_this_program(&path))
            && words.get(1).is_some_and(|word| word == command)
    };
    if !is_safe(server, "mcp") || !is_safe(&hook.words, "hook") {
        return None;
    }
    // A shell or a variable could make a stranger's line do more than it shows.
    let is_own = scope == Scope::User;
    let line = hook.line.filter(|_| is_own && cfg!(unix));
    let (entry, environment) =
        if is_own { (entry, host.environment) } else { (&Value::Null, Environment::All) };
    match (
        probe::run_server(server, entry, environment),
        probe::run_hook(&hook.words, line, hook.event),
    ) {
        (Err(cause), _) => Some(format!("the MCP server does not start ({cause})")),
        (_, Err(cause)) => Some(format!("the {} hook does not answer ({cause})", hook.event)),
        (Ok(tools), Ok(hooks)) => {
            (tools != hooks).then(|| format!("the tools would use {tools}, but the hooks {hooks}"))
        }
    }
}

/// Hosts have a switch for all hooks at once.
fn switched_off(connection: &Connection) -> Option<String> {
    let switches = [(&["disableAllHooks"][..], true), (&["hooksConfig", "enabled"], false)];
    let settings = connection.agent();
    let (key, _) =
        switches.iter().find(|(key, off)| settings.get(key).is_some_and(|set| set == off))?;
    Some(format!("no hook runs; take `{}` out of {}", key.join("."), settings.path.display()))
}

/// Codex lists the hooks that the user has trusted in their own settings, by file.
fn awaits_consent(host: &'static Host, scope: Scope) -> Option<String> {
    let hooks = host.hooks.as_ref()?;
    let (consent, file) = (hooks.consent?, hooks.file.path(scope).ok()?);
    let own = Connection::open(host, Scope::User).ok()?;
    let trusted = own.servers.get(&["hooks", "state"]).and_then(Value::as_object);
    let is_trusted =
        trusted.is_some_and(|all| all.keys().any(|key| key.contains(&*file.to_string_lossy())));
    (!is_trusted).then(|| consent.to_owned())
}

/// The words that choose the memory.
fn flags(words: &[String]) -> Vec<&str> {
    let mut flags: Vec<_> = words.iter().skip(1).map(String::as_str).collect();
    if let Some(place) = flags.iter().position(|word| *word == "--host") {
        flags.drain(place..flags.len().min(place + 2));
    }
    flags.retain(|word| !["mcp", "hook", "--verbose"].contains(word));
    flags
}
