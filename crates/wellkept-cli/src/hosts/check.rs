//! Whether each connection would still work. Nothing that a file names is run: a project's settings
//! may come from a stranger.

use std::{collections::HashSet, path::Path};

use wellkept::{Error, Result};

use super::{
    Connection, Host, NAME, Scope,
    catalogue::HOSTS,
    connection::{HOOKS, command_line},
    launch::locate,
};

/// For each host whose settings mention Wellkept, its name, and what it runs or why it cannot.
pub fn inspect() -> Vec<(&'static str, Result<String>)> {
    let mut findings = Vec::new();
    // In the account's home, a project's files are the user's.
    let mut seen = HashSet::new();
    for host in &HOSTS {
        for scope in [Scope::User, Scope::Project] {
            let files = std::iter::once(&host.servers).chain(&host.agent);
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

fn examine(host: &'static Host, scope: Scope) -> Result<Option<String>> {
    let connection = Connection::open(host, scope)?;
    let hooks = HOOKS.map(|(event, _)| (event, connection.hook(event)));
    let (level, flag) = match scope {
        Scope::User => ("for you", ""),
        Scope::Project => ("for this project", " --scope project"),
    };
    let broken =
        |fault: &str| Error::invalid(format!("{fault}; run `{NAME} connect {}{flag}`", host.name));
    let Some(entry) = connection.entry() else {
        let has_hooks = hooks.iter().any(|(_, hook)| hook.is_some());
        return if has_hooks { Err(broken("there are hooks but no MCP server")) } else { Ok(None) };
    };
    if entry["enabled"] == false || entry["disabled"] == true {
        return Ok(Some(format!("{level}: switched off in {}", connection.servers.path.display())));
    }
    if entry.get("url").or(entry.get("httpUrl")).is_some() {
        return Ok(Some(format!("{level}: a server, over HTTP")));
    }
    let server = command_line(entry);
    let program = server.first().ok_or_else(|| broken("the MCP server has no command"))?;
    if locate(program).is_none() {
        return Err(broken(&format!("there is no program at `{program}`")));
    }
    for (event, hook) in hooks.into_iter().filter(|_| host.agent.is_some()) {
        let hook = hook.ok_or_else(|| broken(&format!("the {event} hook is missing")))?;
        let hook = command_line(hook);
        if locate(hook[0]).is_none() {
            return Err(broken(&format!(
                "the {event} hook runs `{}`, which is not there",
                hook[0]
            )));
        }
        if flags(&hook).ne(flags(&server)) {
            return Err(broken(&format!(
                "the {event} hook and the MCP server have different flags"
            )));
        }
    }
    Ok(Some(format!("{level}: {}", server.join(" "))))
}

fn flags<'a>(line: &'a [&str]) -> impl Iterator<Item = &'a str> {
    line.iter().skip(1).copied().filter(|word| !["mcp", "hook", "--verbose"].contains(word))
}
