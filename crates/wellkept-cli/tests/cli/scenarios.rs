//! Runs the scripts in `tests/scenarios` against the binary, each in a sandbox of its own.
//!
//! A script is commands, `---`, and what they printed. `SCENARIO=part` runs those with `part` in
//! their names, and `UPDATE_GOLDENFILES=1` records the output anew. A command follows `> `:
//!
//! - a shell line, in which `wellkept` is the binary. What it writes to standard error is shown
//!   after `!`, and an exit status other than 0 in brackets. A closing `=> a.b c.*.d` runs it with
//!   `--json` and shows only those fields;
//! - `export NAME=VALUE`, `cd FOLDER` or `at TIME` (the clock), which hold for the commands after it;
//! - `agent TOOL JSON`, a call to `wellkept mcp`.
//!
//! Ids are shown as `@1`, `@2`… in the order in which they appear, and commands may use those names.

use std::{
    collections::BTreeMap,
    error::Error,
    path::{Path, PathBuf},
    sync::{LazyLock, Mutex},
};

use regex::{Captures, Regex};
use serde_json::{Value, json};

use crate::{
    database_server::Server,
    support::{BINARY, Conversation, Sandbox},
};

/// A script with this comment depends on the store being a file, and so is not run on PostgreSQL.
const SQLITE_ONLY: &str = "# SQLite only";

#[test]
fn on_sqlite() {
    run_scripts(None);
}

#[test]
fn on_postgres() {
    run_scripts(Some(&Server::start()));
}

fn run_scripts(server: Option<&Server>) {
    let wanted = std::env::var("SCENARIO").unwrap_or_default();
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/scenarios");
    let scripts = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap());
    let scripts = scripts.filter(|script| script.file_name().to_string_lossy().contains(&wanted));
    let queue = Mutex::new(scripts.map(|script| script.path()).collect::<Vec<_>>());
    assert!(!queue.lock().unwrap().is_empty(), "no scenario is called *{wanted}*");

    let failed = Mutex::new(Vec::new());
    let next = || queue.lock().unwrap().pop();
    std::thread::scope(|scope| {
        for _ in 0..std::thread::available_parallelism().map_or(1, usize::from) {
            scope.spawn(|| {
                while let Some(script) = next() {
                    if server.is_some()
                        && std::fs::read_to_string(&script).unwrap().contains(SQLITE_ONLY)
                    {
                        continue;
                    }
                    let database = server.map(Server::database);
                    let run = || goldenscript::run(&mut Scenario::new(database), &script).unwrap();
                    if std::panic::catch_unwind(run).is_err() {
                        failed.lock().unwrap().push(script);
                    }
                }
            });
        }
    });
    assert_eq!(failed.into_inner().unwrap(), Vec::<PathBuf>::new());
}

struct Line(String);

impl TryFrom<&goldenscript::Command> for Line {
    type Error = Box<dyn Error>;

    fn try_from(command: &goldenscript::Command) -> Result<Self, Self::Error> {
        if command.args.is_empty() {
            Ok(Self(command.name.clone()))
        } else {
            Err("begin with `> `".into())
        }
    }
}

struct Scenario {
    sandbox: Sandbox,
    folder: PathBuf,
    variables: BTreeMap<String, String>,
    ids: Vec<String>,
}

impl goldenscript::Runner for Scenario {
    type Command = Line;

    fn run(
        &mut self,
        Line(line): &Line,
        _: &goldenscript::Context,
    ) -> Result<String, Box<dyn Error>> {
        let line = self.resolve_ids(line);
        let output = match line.split_once(' ').unwrap_or((&line, "")) {
            ("export", pair) => {
                let (name, value) = pair.split_once('=').ok_or("write NAME=VALUE")?;
                self.variables.insert(name.into(), value.into());
                String::new()
            }
            ("at", time) => {
                self.variables.insert("WELLKEPT_NOW".into(), time.into());
                String::new()
            }
            ("cd", folder) => {
                self.folder = self.folder.join(folder).canonicalize()?;
                String::new()
            }
            ("agent", call) => self.agent(call)?,
            _ => self.shell(&line)?,
        };
        // With the model off, every command says so; `degraded` checks that it does.
        let model_off = self.variables.get("WELLKEPT_MODEL").is_some_and(|model| model == "none");
        let expected = |line: &&str| model_off && line.contains("arning: no model is in use");
        let output: String = output.split_inclusive('\n').filter(|line| !expected(line)).collect();
        Ok(self.name_ids(&output).replace(&*self.sandbox.path().to_string_lossy(), "$SANDBOX"))
    }
}

impl Scenario {
    fn new(database: Option<String>) -> Self {
        let sandbox = Sandbox::new();
        // Scripts write settings into the home, which only a SQLite store makes by itself.
        if database.is_some() {
            std::fs::create_dir(sandbox.home()).unwrap();
        }
        let binaries = Path::new(BINARY).parent().unwrap().display();
        let variables = [
            ("PATH", format!("{binaries}:{}", std::env::var("PATH").unwrap())),
            ("SANDBOX", sandbox.path().display().to_string()),
            ("WELLKEPT_NOW", "2026-03-04T10:00:00Z".to_owned()),
        ];
        let variables = variables.into_iter().chain(database.map(|url| ("WELLKEPT_DATABASE", url)));
        let variables = variables.map(|(name, value)| (name.to_owned(), value)).collect();
        Self { folder: sandbox.path().to_owned(), sandbox, variables, ids: Vec::new() }
    }

    fn command(&self, program: &str) -> std::process::Command {
        let mut command = self.sandbox.program(program);
        command.current_dir(&self.folder).envs(&self.variables);
        command
    }

    fn agent(&self, call: &str) -> Result<String, Box<dyn Error>> {
        let (tool, arguments) = call.split_once(' ').unwrap_or((call, "{}"));
        let mut command = self.command(BINARY);
        let mut server = Conversation::start(command.arg("mcp")).initialize();
        Ok(server.call(tool, serde_json::from_str(arguments)?))
    }

    fn shell(&self, line: &str) -> Result<String, Box<dyn Error>> {
        let (line, fields) = match line.rsplit_once(" => ") {
            Some((line, fields)) => (format!("{line} --json"), Some(fields)),
            None => (line.to_owned(), None),
        };
        let output = self.command("bash").args(["-c", &line]).output()?;
        let mut text = String::from_utf8(output.stdout)?;
        if let Some(fields) = fields {
            let show = |line: &str| {
                let json = serde_json::from_str(line).unwrap_or_else(|_| json!({}));
                let show = |path: &str| format!("{path}: {}\n", select(&json, path));
                fields.split(' ').map(show).collect::<String>()
            };
            text = text.lines().map(show).collect();
        }
        if !text.is_empty() && !text.ends_with('\n') {
            text.push('\n');
        }
        for line in String::from_utf8(output.stderr)?.lines().filter(|line| !line.is_empty()) {
            text += &format!("! {line}\n");
        }
        if !output.status.success() {
            text += &format!("[exit {}]\n", output.status.code().unwrap_or(-1));
        }
        Ok(text)
    }

    fn name_ids(&mut self, text: &str) -> String {
        static ID: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"(?-u)\b[a-z][0-9][0-9a-z]{10}\b").unwrap());
        let name = |found: &Captures<'_>| {
            let known = self.ids.iter().position(|id| *id == found[0]);
            let place = known.unwrap_or_else(|| {
                self.ids.push(found[0].to_owned());
                self.ids.len() - 1
            });
            format!("@{}", place + 1)
        };
        ID.replace_all(text, name).into_owned()
    }

    fn resolve_ids(&self, line: &str) -> String {
        static NAME: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?-u)\B@([0-9]+)\b").unwrap());
        let id = |found: &Captures<'_>| {
            let id = self.ids.get(found[1].parse::<usize>().unwrap() - 1);
            id.unwrap_or_else(|| panic!("{} has not appeared yet in: {line}", &found[0])).clone()
        };
        NAME.replace_all(line, id).into_owned()
    }
}

/// The value at a dotted path, in which `*` maps over a list and `#` counts one.
fn select(json: &Value, path: &str) -> Value {
    let (step, rest) = path.split_once('.').unwrap_or((path, ""));
    match (step, json) {
        ("", _) => json.clone(),
        ("*", Value::Array(items)) => items.iter().map(|item| select(item, rest)).collect(),
        ("#", Value::Array(items)) => items.len().into(),
        _ => match step.parse::<usize>().map_or(json.get(step), |place| json.get(place)) {
            Some(inner) => select(inner, rest),
            None => "(absent)".into(),
        },
    }
}
