//! Erasing and restoring under the feet of another process.

use std::{fs, path::Path};

use serde_json::json;

use crate::support::Sandbox;

const MARKER: &str = "plumvortex";

/// How many files under `folder` hold the marker.
fn traces(folder: &Path) -> usize {
    let count = |path: &Path| match path.is_dir() {
        true => traces(path),
        false => String::from_utf8_lossy(&fs::read(path).unwrap()).contains(MARKER).into(),
    };
    fs::read_dir(folder).unwrap().map(|entry| count(&entry.unwrap().path())).sum()
}

fn remember(sandbox: &Sandbox, text: &str) -> String {
    let remembered = sandbox.json(&["remember", text, "--kind", "episode"]);
    remembered["memory"]["id"].as_str().unwrap().to_owned()
}

#[test]
fn no_byte_is_left_of_what_was_edited_summarised_queued_and_backed_up_while_a_server_runs() {
    let sandbox = Sandbox::new();
    let mut server = sandbox.mcp();
    let id = remember(&sandbox, "We decided on the codeword plumvortex");
    remember(&sandbox, "We decided to paint the door green");
    sandbox.json(&["edit", &id, "--text", "We decided on the codeword plumvortex, in lower case"]);
    server.call("remember", json!({"text": "It is plumvortex in capitals", "replaces": id}));
    sandbox.json(&["upkeep", "--keep-recent", "0"]);
    sandbox.json(&["backup"]);
    assert!(sandbox.json(&["review"]).to_string().contains(MARKER));
    assert!(sandbox.json(&["list", "--kind", "summary"]).to_string().contains(MARKER));
    assert!(server.call("recall", json!({"query": "codeword"})).contains(MARKER));
    assert!(traces(&sandbox.home()) >= 2);

    assert_eq!(sandbox.json(&["erase", &id, "--yes"])["complete"], true);
    assert_eq!(traces(&sandbox.home()), 0);
    let recalled = server.call("recall", json!({"query": "what we decided: codeword and door"}));
    assert!(recalled.contains("green") && !recalled.contains(MARKER), "{recalled}");
}

#[test]
fn a_reader_in_another_process_puts_the_clean_up_off_until_the_next_command() {
    let sandbox = Sandbox::without_model();
    let id = remember(&sandbox, "The codeword is plumvortex");
    let _server = sandbox.mcp();
    let reader = sandbox.database();
    reader.execute_batch("BEGIN; CREATE TEMP TABLE seen AS SELECT seq FROM memories").unwrap();
    assert_eq!(sandbox.json(&["erase", &id, "--yes"])["complete"], false);
    assert_eq!(sandbox.texts(), [""; 0]);

    reader.execute_batch("COMMIT").unwrap();
    sandbox.json(&["list"]);
    assert_eq!(traces(&sandbox.home()), 0);
}

#[test]
fn a_running_server_drops_its_index_after_a_restore_or_a_wipe() {
    let sandbox = Sandbox::without_model();
    let mut server = sandbox.mcp();
    let mut knows = |word: &str| server.call("recall", json!({"query": word})).contains("stock");
    remember(&sandbox, "Apples are in stock");
    let backup = sandbox.json(&["backup"]);
    remember(&sandbox, "Pears are in stock");
    assert!(knows("pears"));

    // The space comes back to the very change number that the server has already seen.
    sandbox.json(&["backup", "restore", backup["name"].as_str().unwrap()]);
    remember(&sandbox, "Plums are in stock");
    assert_eq!([knows("apples"), knows("pears"), knows("plums")], [true, false, true]);

    sandbox.json(&["erase", "--all", "--yes"]);
    remember(&sandbox, "Figs are in stock");
    assert_eq!([knows("apples"), knows("figs")], [false, true]);
}
