//! Wellkept's handlers among a host's hooks.

use serde_json::{Value, json};
use wellkept::{Error, Result};

use super::{
    Launch, NAME,
    catalogue::{Hooks, Layout},
    settings::Settings,
};
use crate::hook::dialect::{CLAUDE_CODE, Subscription};

impl Hooks {
    /// The program and its arguments.
    pub(super) fn command_line(&self, launch: &Launch) -> Vec<String> {
        let mut words = [vec![launch.program.clone()], launch.arguments("hook")].concat();
        if self.dialect.name != CLAUDE_CODE.name {
            words.splice(2..2, ["--host".into(), self.dialect.name.into()]);
        }
        words
    }

    /// A handler that is already there keeps its place, its matcher and its timeout.
    pub(super) fn add(&self, settings: &mut Settings, launch: &Launch) -> Result<()> {
        let words = self.command_line(launch);
        let line = shlex::try_join(words.iter().map(String::as_str)).map_err(|cause| {
            Error::invalid(format!("the hook's command cannot be written: {cause}"))
        })?;
        let command = match self.layout {
            Layout::GroupsWithArguments => {
                vec![("command", json!(words[0])), ("args", json!(words[1..]))]
            }
            _ => vec![("command", json!(line))],
        };
        if self.layout == Layout::Handlers && settings.get(&["version"]).is_none() {
            settings.set(&[], "version", 1)?;
        }
        for &Subscription { event, matcher, seconds } in self.dialect.events {
            let items = settings.list(&["hooks"], event)?;
            let is_same = |handler: &&mut Value| {
                is_ours(handler) || command_line(handler).get(..2) == words.get(..2)
            };
            if let Some(handler) = items.iter_mut().flat_map(handlers_mut).find(is_same) {
                command.iter().for_each(|(key, value)| handler[key] = value.clone());
                continue;
            }
            let mut handler = json!({"type": "command"});
            command.iter().for_each(|(key, value)| handler[key] = value.clone());
            handler[self.timeout.0] = (seconds * self.timeout.1).into();
            let mut item =
                if self.layout == Layout::Handlers { handler } else { json!({"hooks": [handler]}) };
            matcher.inspect(|tools| item["matcher"] = json!(tools));
            items.push(item);
        }
        Ok(())
    }
}

pub(super) fn remove(settings: &mut Settings) -> Result<()> {
    let events = settings.get(&["hooks"]).and_then(Value::as_object).cloned().unwrap_or_default();
    for (event, _) in events.iter().filter(|(_, items)| items.is_array()) {
        let is_only_ours =
            |item: &Value| !handlers(item).is_empty() && handlers(item).iter().all(is_ours);
        for group in settings.list(&["hooks"], event)?.iter_mut().filter(|item| !is_only_ours(item))
        {
            if let Some(handlers) = group.get_mut("hooks").and_then(Value::as_array_mut) {
                handlers.retain(|handler| !is_ours(handler));
            }
        }
        settings.remove_from(["hooks", event], is_only_ours)?;
    }
    Ok(())
}

/// Wellkept's handler for `event`.
pub(super) fn find<'a>(settings: &'a Settings, event: &str) -> Option<&'a Value> {
    settings.items(&["hooks", event]).iter().flat_map(handlers).find(|handler| is_ours(handler))
}

/// An item under an event is a group of handlers, or one itself.
fn handlers(item: &Value) -> &[Value] {
    item["hooks"].as_array().map_or(std::slice::from_ref(item), Vec::as_slice)
}

fn handlers_mut(item: &mut Value) -> &mut [Value] {
    if item["hooks"].is_array() {
        return item["hooks"].as_array_mut().map_or(&mut [], Vec::as_mut_slice);
    }
    std::slice::from_mut(item)
}

/// Whether a handler runs `wellkept hook` and nothing else, from wherever it was then installed.
fn is_ours(handler: &Value) -> bool {
    let words = command_line(handler);
    let [program, arguments @ ..] = &words[..] else { return false };
    let name = program.rsplit(['/', '\\']).next().unwrap_or_default();
    let line = handler["command"].as_str().unwrap_or_default();
    let is_as_we_write =
        shlex::try_join(words.iter().map(String::as_str)).is_ok_and(|ours| ours == line);
    let is_script =
        handler.get("args").is_none() && !is_as_we_write && line.contains([';', '&', '|', '>']);
    name.starts_with(NAME) && arguments.iter().any(|word| word == "hook") && !is_script
}

/// The program and arguments of a hook or a server.
pub(super) fn command_line(entry: &Value) -> Vec<String> {
    let texts = |list: &[Value]| {
        list.iter().filter_map(Value::as_str).map(String::from).collect::<Vec<_>>()
    };
    match (&entry["command"], entry["args"].as_array()) {
        (Value::Array(words), _) => texts(words),
        (Value::String(program), Some(rest)) => [vec![program.clone()], texts(rest)].concat(),
        (Value::String(line), None) => shlex::split(line).unwrap_or_default(),
        _ => Vec::new(),
    }
}
