//! Runs each page's examples, in order and in one shell.
//!
//! | Block | Is |
//! |---|---|
//! | `console` | run, and must print what it shows; `laptop$` is a prompt in another home |
//! | `python`, with a `text` block after it | run, and must print that |
//! | `sh` | run, and must succeed; if it installs or needs another program, its flags are checked |
//!
//! In what is shown, `…` stands for any part of a line. An id and the server's address stand for
//! whichever were printed in their place, from then on. The database is a throw-away one.

use std::{collections::HashMap, sync::LazyLock};

use regex::{Captures, Regex};

use super::{pages, read, shell::Shell};
use crate::database_server;

const ID_OR_ADDRESS: &str = r"\b[a-z][0-9][0-9a-z]{10}\b|127\.0\.0\.1:[0-9]+";
const DATABASE: &str = "postgres://wellkept:…@db.example.com/wellkept?sslmode=verify-full";

static VARYING: LazyLock<Regex> = LazyLock::new(|| Regex::new(ID_OR_ADDRESS).unwrap());

struct Step {
    command: String,
    /// `None` if the page does not show it.
    output: Option<String>,
}

fn steps(page: &str) -> Vec<Step> {
    let block = Regex::new(r"(?ms)^```(\w+)\n(.*?)^```\n(?:\n```text\n(.*?)^```)?").unwrap();
    let steps = |found: Captures| match (&found[1], found.get(3)) {
        ("console", _) => session(&found[2]),
        ("python", Some(output)) => {
            let command = format!("python - <<'PYTHON'\n{}PYTHON", &found[2]);
            vec![Step { command, output: Some(output.as_str().into()) }]
        }
        ("sh", _) => script(&found[2]),
        _ => Vec::new(),
    };
    block.captures_iter(page).flat_map(steps).collect()
}

fn session(block: &str) -> Vec<Step> {
    let step = Regex::new(r"(?m)^(\w*)\$ +((?:.*\\\n)*.*)\n").unwrap();
    let outputs = step.split(block).skip(1);
    let steps = step.captures_iter(block).zip(outputs).map(|(found, output)| {
        let command = match found.extract().1 {
            ["", command] => command.to_owned(),
            [machine, command] => format!("WELLKEPT_HOME=~/{machine} {command}"),
        };
        Step { command, output: Some(output.into()) }
    });
    assert!(step.find(block).is_some_and(|first| first.start() == 0), "no prompt in {block}");
    steps.collect()
}

fn script(block: &str) -> Vec<Step> {
    let needs_more =
        Regex::new(r"(?m)…|^wellkept serve|^(?:cargo|pip|bench|scripts|claude|\()").unwrap();
    let ours = Regex::new(r"(?m)^wellkept ([^#\n]+)").unwrap();
    let commands = if needs_more.is_match(block) {
        ours.captures_iter(block).map(|found| format!("command {} --help", &found[0])).collect()
    } else {
        vec![format!("(set -e\n{block})")]
    };
    commands.into_iter().map(|command| Step { command, output: None }).collect()
}

/// What each id or address on the page has turned out to be.
#[derive(Default)]
struct Names(HashMap<String, String>);

impl Names {
    fn fill_in(&self, text: &str) -> String {
        let real =
            |found: &Captures| self.0.get(&found[0]).map_or(&found[0], |real| real).to_owned();
        VARYING.replace_all(text, real).into_owned()
    }

    /// Whether `printed` is as `shown`.
    fn agree(&mut self, shown: &str, printed: &str) -> bool {
        let literal = |text| regex::escape(text).replace('…', ".*");
        let parts: Vec<_> = VARYING.split(shown.trim_end()).map(literal).collect();
        let pattern = format!("^{}$", parts.join(&format!("({ID_OR_ADDRESS})")));
        let Some(found) = Regex::new(&pattern).unwrap().captures(printed.trim_end()) else {
            return false;
        };
        VARYING.find_iter(shown).zip(found.iter().skip(1).flatten()).all(|(name, real)| {
            self.0.entry(name.as_str().into()).or_insert_with(|| real.as_str().into())
                == real.as_str()
        })
    }
}

/// The first step that does not do what the page says.
fn first_fault(page: &str) -> Option<String> {
    let steps = steps(page);
    let needs_database = steps.iter().any(|step| step.command.contains(DATABASE));
    let postgres = needs_database.then(database_server::Server::start);
    let database = postgres.as_ref().map(database_server::Server::database).unwrap_or_default();
    let (mut shell, mut names) = (Shell::open(), Names::default());
    steps.into_iter().find_map(|Step { command, output }| {
        let (printed, succeeded) = shell.run(&names.fill_in(&command).replace(DATABASE, &database));
        let should_fail = output.as_ref().is_some_and(|shown| shown.starts_with("error: "));
        let is_as_shown = output.as_ref().is_none_or(|shown| names.agree(shown, &printed));
        (succeeded == should_fail || !is_as_shown).then(|| {
            let shown = output.unwrap_or_default();
            format!("$ {command}\nshown:\n{shown}printed (succeeded: {succeeded}):\n{printed}")
        })
    })
}

#[test]
fn the_examples_print_what_they_show() {
    let fault = |page| Some(format!("{page:?}\n{}", first_fault(&read(&page))?));
    let faults: Vec<_> = pages().into_iter().filter_map(fault).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn a_wrong_example_is_noticed() {
    for (language, block) in [
        ("console", "$ echo tea\ncoffee"),
        ("console", "$ true\ntea"),
        ("console", "$ echo tea; echo coffee\n…"),
        ("console", "$ false"),
        ("console", "$ echo a1aaaaaaaaaa b2bbbbbbbbbb\nk3v8q1zr7m2d k3v8q1zr7m2d"),
        ("python", "print('tea')\n```\n\n```text\ncoffee"),
        ("sh", "false\ntrue"),
        ("sh", "wellkept serve --no-such-flag"),
    ] {
        assert!(first_fault(&format!("```{language}\n{block}\n```\n")).is_some(), "{block}");
    }
}
