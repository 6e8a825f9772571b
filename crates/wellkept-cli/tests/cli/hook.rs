//! A hook never blocks or breaks its host. What it says is in the scenarios.

use std::{
    fs,
    io::Write,
    net::TcpListener,
    process::{Command, Stdio},
    time::Duration,
};

use serde_json::{Value, json};

use crate::support::Sandbox;

const NOTE: &str = "Builds run on the heron runner";

fn prompt(text: &str) -> String {
    json!({"hook_event_name": "UserPromptSubmit", "prompt": text}).to_string()
}

/// Runs a hook, whose input stays open for as long as it lives. It must exit 0.
fn run(command: &mut Command, input: impl AsRef<[u8]>) -> Value {
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    let mut pipe = child.stdin.take().unwrap();
    // A hook that gives up early closes its end.
    let _ = pipe.write_all(input.as_ref());
    let output = child.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(0), "{output:?}");
    if output.stdout.is_empty() {
        Value::Null
    } else {
        serde_json::from_slice(&output.stdout).unwrap()
    }
}

fn context(reply: &Value) -> &str {
    reply["hookSpecificOutput"]["additionalContext"].as_str().unwrap_or_else(|| panic!("{reply}"))
}

/// With one note, and a deadline that an unoptimised build on a busy machine can meet.
fn prepare(sandbox: Sandbox, settings: &str) -> Sandbox {
    sandbox.json(&["remember", NOTE]);
    fs::write(
        sandbox.home().join("config.toml"),
        format!("[hooks]\ndeadline_ms = 30000\n{settings}"),
    )
    .unwrap();
    sandbox
}

fn failures(sandbox: &Sandbox) -> String {
    fs::read_to_string(sandbox.home().join("hook-failures.jsonl")).unwrap_or_default()
}

#[test]
fn the_first_complete_value_is_answered_however_it_is_encoded() {
    let sandbox = prepare(Sandbox::without_model(), "");
    let event = prompt("heron runner builds");
    let windows = format!("\u{feff}{}\r\n", event.replace(',', ",\r\n"));
    for input in [
        event.clone().into_bytes(),
        format!("{event}{{\"unfinished").into_bytes(),
        event.replace("builds", "builds \\ud83d").into_bytes(),
        windows.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        windows.into_bytes(),
    ] {
        assert!(context(&run(&mut sandbox.command(&["hook"]), input)).contains(NOTE));
    }
    assert_eq!(failures(&sandbox), "");
}

#[test]
fn with_no_event_it_gives_up_at_the_deadline() {
    let sandbox = Sandbox::without_model();
    assert_eq!(run(&mut sandbox.command(&["hook"]), ""), Value::Null);
    assert!(failures(&sandbox).contains("no event arrived on standard input within 1000 ms"));
}

#[test]
fn it_does_not_wait_for_a_writer() {
    let sandbox = prepare(Sandbox::without_model(), "");
    let writer = sandbox.database();
    writer.execute_batch("BEGIN IMMEDIATE").unwrap();
    let event = prompt("Always run builds on the heron runner");
    assert!(context(&run(&mut sandbox.command(&["hook"]), event)).contains(NOTE));
}

#[test]
fn only_the_hook_is_excused_wrong_usage() {
    let sandbox = Sandbox::without_model();
    for arguments in
        [&["hook", "--fast"][..], &["--fast", "hook"], &["--user", "list", "hook", "x"]]
    {
        run(&mut sandbox.command(arguments), "");
    }
    assert_eq!(failures(&sandbox).lines().count(), 3);
    for arguments in [&["list", "hook"][..], &["--project", "hook", "list", "--fast"]] {
        assert_eq!(sandbox.command(arguments).output().unwrap().status.code(), Some(2));
    }
}

#[test]
fn failures_are_logged_without_the_prompt_in_a_bounded_file() {
    let sandbox = prepare(Sandbox::without_model(), "");
    let log = sandbox.home().join("hook-failures.jsonl");
    fs::write(&log, "an old line\n".repeat(3000)).unwrap();
    let event = prompt("plumvortex");
    for input in
        ["plumvortex", "\"plumvortex\"", &event.replace("\"plumvortex\"", "[\"plumvortex\"]")]
    {
        assert_eq!(run(&mut sandbox.command(&["hook"]), input), Value::Null);
    }
    fs::write(sandbox.home().join("wellkept.db"), "not a database, by some way").unwrap();
    run(&mut sandbox.command(&["hook"]), &event);
    fs::write(sandbox.home().join("config.toml"), "[hooks\n").unwrap();
    let start = run(&mut sandbox.command(&["hook"]), r#"{"hook_event_name":"SessionStart"}"#);
    assert!(start["systemMessage"].as_str().unwrap().contains("wellkept doctor"));

    assert!(failures(&sandbox).len() < 32 << 10 && !failures(&sandbox).contains("plumvortex"));
    let report = sandbox.try_json(&["doctor"]).1.to_string();
    assert!(report.contains("5 failures in the past week"), "{report}");
}

#[test]
fn the_briefing_stays_under_the_hosts_cap_whatever_the_budget() {
    let sandbox = prepare(Sandbox::without_model(), "[briefing]\nbudget = 90000\ntitles = 9000");
    let note = |number| json!({"text": format!("Note {number} {}", "about pears ".repeat(7))});
    let notes: String = (0..300).map(|number| format!("{}\n", note(number))).collect();
    fs::write(sandbox.path().join("notes.jsonl"), notes).unwrap();
    sandbox.json(&["remember", "Never push to main", "--kind", "rule"]);
    sandbox.json(&["import", "notes.jsonl"]);
    let reply = run(&mut sandbox.command(&["hook"]), r#"{"hook_event_name":"SessionStart"}"#);
    assert!((5000..10_000).contains(&context(&reply).len()));
    assert!(context(&reply).contains("Never push to main"));
}

#[test]
fn a_missing_model_is_not_downloaded() {
    let sandbox = prepare(Sandbox::without_model(), "");
    let hub = TcpListener::bind("127.0.0.1:0").unwrap();
    let mut command = sandbox.command(&["hook", "--model", "some/model"]);
    command.env("HF_ENDPOINT", format!("http://{}", hub.local_addr().unwrap()));
    command.env("HF_HUB_CACHE", sandbox.path().join("cache")).env_remove("HF_HUB_OFFLINE");
    assert!(context(&run(&mut command, prompt("heron runner builds"))).contains(NOTE));
    hub.set_nonblocking(true).unwrap();
    assert!(hub.accept().is_err());
}

#[cfg(unix)]
#[test]
fn words_are_matched_if_the_model_is_late() {
    let sandbox = prepare(Sandbox::without_model(), "");
    fs::write(sandbox.home().join("config.toml"), "[hooks]\ndeadline_ms = 4000").unwrap();
    // Nobody writes to the pipe, so loading this model never ends.
    let model = "mkdir -p slow/1_Pooling && cd slow && touch tokenizer.json model.onnx &&
        mkfifo 1_Pooling/config.json";
    assert!(sandbox.program("sh").args(["-c", model]).status().unwrap().success());
    let reply =
        run(&mut sandbox.command(&["hook", "--model", "slow"]), prompt("heron runner builds"));
    assert!(context(&reply).contains(NOTE));
    assert!(failures(&sandbox).contains("the model was late"));
}

#[test]
fn capture_goes_on_after_the_hook_has_returned() {
    let sandbox = prepare(Sandbox::without_model(), "capture = true\nepisodes = true");
    let transcript = sandbox.path().join("talk.jsonl");
    let row = json!({"type": "user", "message": {"role": "user", "content": "No, use pnpm here"}});
    fs::write(&transcript, row.to_string()).unwrap();
    let writer = sandbox.database();
    writer.execute_batch("BEGIN IMMEDIATE").unwrap();
    let event = json!({"hook_event_name": "SessionEnd", "transcript_path": transcript});
    assert_eq!(run(&mut sandbox.command(&["hook"]), event.to_string()), Value::Null);
    drop(writer);

    let proposed = (0..600).any(|_| {
        std::thread::sleep(Duration::from_millis(100));
        sandbox.json(&["review"])["items"][0]["memory"]["text"] == "No, use pnpm here"
    });
    assert!(proposed, "{}", failures(&sandbox));
    assert_eq!(sandbox.texts(), ["No, use pnpm here", NOTE]);
}
