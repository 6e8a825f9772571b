//! The two promises: what a release stored still opens, and what was written against it still works.
//!
//! Each folder in `tests/released` was written by `scripts/record-release`, and never changes.

use std::{
    collections::BTreeSet,
    fs,
    path::{Path, PathBuf},
};

use regex::Regex;
use serde_json::{Value, json};

use crate::{database_server, server::Server, support::Sandbox};

const NOW: [&str; 4] = ["--now", "2026-03-05", "--project", "shop"];

fn released() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/released")
}

fn releases() -> Vec<PathBuf> {
    let entries = fs::read_dir(released()).unwrap().map(|entry| entry.unwrap().path());
    let releases: Vec<_> = entries.filter(|path| path.is_dir()).collect();
    assert!(!releases.is_empty());
    releases
}

/// A line for each value in `json` with the path to it, so that containment ignores what was added.
fn facts(path: &str, json: &Value) -> Vec<String> {
    let step = |item: &Value| {
        let name = ["name", "id"].iter().find_map(|key| item[key].as_str());
        format!("{path}[{}]", name.unwrap_or_default())
    };
    match json {
        Value::Object(fields) => (fields.iter())
            .flat_map(|(name, value)| facts(&format!("{path}.{name}"), value))
            .collect(),
        Value::Array(items) => items.iter().flat_map(|item| facts(&step(item), item)).collect(),
        value => vec![format!("{path} = {value}")],
    }
}

fn exported(lines: &str) -> BTreeSet<String> {
    let records = lines.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    facts("", &records.collect()).into_iter().collect()
}

/// What the release exported, and the store that `flags` choose does not.
fn missing(release: &Path, sandbox: &Sandbox, flags: &[&str]) -> Vec<String> {
    let export = sandbox.command(&[&NOW[..2], flags, &["export"]].concat()).output().unwrap();
    assert!(export.status.success(), "{export:?}");
    let now = exported(&String::from_utf8_lossy(&export.stdout));
    let then = exported(&fs::read_to_string(release.join("export.jsonl")).unwrap());
    then.difference(&now).cloned().collect()
}

fn assert_whole(release: &Path, sandbox: &Sandbox, flags: &[&str]) {
    assert_eq!(missing(release, sandbox, flags), [""; 0]);
    assert_works(sandbox, flags);
}

fn assert_works(sandbox: &Sandbox, flags: &[&str]) {
    let run = |arguments: &[&str]| sandbox.json(&[&NOW, flags, arguments].concat());
    let recalled = run(&["recall", "which foods are dangerous for my kid?"]);
    assert_eq!(recalled["hits"][0]["text"], "My daughter is allergic to peanuts");
    assert_eq!(run(&["review", "list"])["items"].as_array().unwrap().len(), 3);
    assert!(run(&["task", "resume", "launch"]).to_string().contains("Who holds the keys?"));
    assert_eq!(run(&["remember", "The shell is nu", "--key", "shell"])["outcome"], "updated");
}

/// Checks what only a whole store has: other spaces, tokens, policies and answered requests.
fn assert_serves(release: &Path, sandbox: Sandbox, flags: &[&str]) {
    let command =
        sandbox.command(&[&NOW[..2], flags, &["serve", "--listen", "127.0.0.1:0"]].concat());
    let server = Server::spawn(sandbox, command);
    let admin = server.holder_of(fs::read_to_string(release.join("token")).unwrap().trim());
    assert_eq!(admin.get("/v1/admin/policy").ok()["log_days"], 365);
    assert_eq!(
        admin.with("Wellkept-User", "ana").texts("?project=depot"),
        ["The depot is in Porto"]
    );
    let repeated = admin.with("Idempotency-Key", "first");
    let reply = repeated.send("POST /v1/memories", json!({"text": "The van is blue"}));
    assert_eq!(reply.ok()["outcome"], "added");
    assert_eq!(admin.texts("").iter().filter(|text| text.contains("van")).count(), 1);
}

#[test]
fn every_released_store_opens_whole() {
    for release in releases() {
        let sandbox = Sandbox::new();
        fs::create_dir(sandbox.home()).unwrap();
        fs::copy(release.join("wellkept.db"), sandbox.home().join("wellkept.db")).unwrap();
        assert_whole(&release, &sandbox, &[]);
        assert_serves(&release, sandbox, &[]);
    }
}

/// The releases that have this fixture. The first had neither encryption nor sync.
fn releases_with(fixture: &str) -> Vec<PathBuf> {
    let releases: Vec<_> =
        releases().into_iter().filter(|one| one.join(fixture).exists()).collect();
    assert!(!releases.is_empty());
    releases
}

#[test]
fn every_released_encrypted_store_opens_whole() {
    for release in releases_with("encrypted.db") {
        let sandbox = Sandbox::new();
        fs::create_dir(sandbox.home()).unwrap();
        fs::copy(release.join("encrypted.db"), sandbox.home().join("wellkept.db")).unwrap();
        let config = format!("key_file = {}", json!(release.join("key")));
        fs::write(sandbox.home().join("config.toml"), config).unwrap();
        assert_whole(&release, &sandbox, &[]);
        assert_serves(&release, sandbox, &[]);
    }
}

#[test]
fn every_released_sync_folder_arrives_whole() {
    for release in releases_with("sync") {
        let sandbox = Sandbox::new();
        let copied = sandbox.program("cp").arg("-r").arg(release.join("sync")).arg(".").status();
        assert!(copied.unwrap().success());
        sandbox.json(&[&NOW[..], &["sync", "sync"]].concat());
        // Each machine queues what is held when it arrives, and exports a pair's item with its later one.
        let mut lost = missing(&release, &sandbox, &[]);
        lost.retain(|fact| !fact.contains(".review["));
        assert_eq!(lost, [""; 0]);
        assert_works(&sandbox, &[]);
    }
}

#[test]
fn every_released_export_imports_whole() {
    for release in releases() {
        let sandbox = Sandbox::new();
        let export = release.join("export.jsonl");
        sandbox.json(&[&NOW[..], &["import", export.to_str().unwrap()]].concat());
        assert_whole(&release, &sandbox, &[]);
    }
}

#[test]
fn every_released_dump_opens_whole() {
    let postgres = database_server::Server::start();
    for release in releases() {
        let (sandbox, database) = (Sandbox::new(), postgres.database());
        let dump = release.join("postgres.sql");
        postgres.run("psql", &[&database, "-vON_ERROR_STOP=1", "--file", dump.to_str().unwrap()]);
        assert_whole(&release, &sandbox, &["--database", &database]);
        assert_serves(&release, sandbox, &["--database", &database]);
    }
}

/// A line for `command`, for each of its flags and arguments, and the same for its subcommands.
fn command_line(sandbox: &Sandbox, command: &[&str]) -> Vec<String> {
    let help = sandbox.command(command).arg("-h").output().unwrap().stdout;
    let help = String::from_utf8(help).unwrap();
    let (own, _) = help.split_once("Options for every command").unwrap();
    let listed = Regex::new(r"(?m)^ {2,6}(?:-\w, )?(--[\w-]+|[<\[]\w+[>\]])").unwrap();
    let name = ["wellkept"].iter().chain(command).copied().collect::<Vec<_>>().join(" ");
    let flags = listed.captures_iter(if command.is_empty() { &help } else { own });
    let mut lines: Vec<_> = flags.map(|found| format!("{name} {}", &found[1])).collect();
    let subcommands = Regex::new(r"(?m)^  ([a-z][\w-]*)  ").unwrap();
    for found in subcommands.captures_iter(own).filter(|found| &found[1] != "help") {
        lines.extend(command_line(sandbox, &[command, &[&found[1]]].concat()));
    }
    lines
}

/// `UPDATE_GOLDENFILES=1` records what is new, and never drops a line.
#[test]
fn the_interface_only_grows() {
    let server = Server::start();
    let tools = server.sandbox.mcp().request("tools/list", json!({}));
    let document = server.stranger().get("/openapi.json").ok();
    let prose = Regex::new(r"\.(description|summary|title|examples?(\[\])?) = ").unwrap();
    let mut current: BTreeSet<_> = command_line(&server.sandbox, &[]).into_iter().collect();
    current.extend(facts("mcp", &tools["result"]["tools"]));
    current.extend(facts("http", &document["paths"]));
    current.extend(facts("schema", &document["components"]["schemas"]));
    current.retain(|line| !prose.is_match(line));

    let path = released().join("interface.txt");
    let mut recorded: BTreeSet<_> =
        fs::read_to_string(&path).unwrap().lines().map(String::from).collect();
    if std::env::var_os("UPDATE_GOLDENFILES").is_some() {
        recorded.extend(current.iter().cloned());
        fs::write(path, recorded.iter().flat_map(|line| [line, "\n"]).collect::<String>()).unwrap();
    }
    // An argument that was required may become optional.
    let is_gone = |line: &&String| !current.contains(&line.replace('<', "[").replace('>', "]"));
    let gone: Vec<_> = recorded.difference(&current).filter(is_gone).collect();
    assert_eq!(gone, [""; 0], "programs may depend on these");
    let new: Vec<_> = current.difference(&recorded).collect();
    assert_eq!(new, [""; 0], "unless these break a program, record them");
}
