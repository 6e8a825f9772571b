//! The memory tool and tasks across processes: racing, killed, and out of room.

use std::thread;

use serde_json::{Value, json};

use crate::support::{BINARY, Conversation, Sandbox};

const LOG: &str = "/memories/log.md";

fn ask(tool: &mut Conversation, input: Value) -> Value {
    tool.send(&input);
    tool.receive()
}

#[test]
fn four_processes_editing_one_file_lose_nothing() {
    let sandbox = Sandbox::without_model();
    let create = json!({"command": "create", "path": LOG, "file_text": "END"});
    ask(&mut sandbox.converse(&["tool"]), create);
    thread::scope(|scope| {
        for worker in 0..4 {
            let mut tool = sandbox.converse(&["tool"]);
            scope.spawn(move || {
                for step in 0..25 {
                    let line = format!("worker {worker} step {step}\n");
                    let mut input = match step % 2 {
                        0 => json!({"command": "insert", "insert_line": 0, "insert_text": line}),
                        _ => json!({"command": "str_replace", "old_str": "END", "new_str": line + "END"}),
                    };
                    input["path"] = LOG.into();
                    assert_eq!(ask(&mut tool, input)["is_error"], false);
                }
            });
        }
    });
    let file = sandbox.json(&["files", LOG]);
    let lines: std::collections::HashSet<_> = file["text"].as_str().unwrap().lines().collect();
    assert_eq!((lines.len(), &file["version"]), (101, &json!(101)));
}

#[test]
fn a_write_that_the_disk_has_no_room_for_is_an_error_and_changes_nothing() {
    let sandbox = Sandbox::without_model();
    let create = |text: &str| json!({"command": "create", "path": LOG, "file_text": text});
    // A command that ends cleanly makes the store and leaves its log empty.
    sandbox.json(&["files"]);
    // With the signal ignored, a write past the limit on file size fails as on a full disk.
    let limited = "trap '' XFSZ; ulimit -f 600; exec \"$0\" tool";
    let mut tool = Conversation::start(sandbox.program("bash").args(["-c", limited, BINARY]));
    assert_eq!(ask(&mut tool, create("small"))["is_error"], false);
    assert_eq!(ask(&mut tool, create(&"-\n".repeat(250_000)))["is_error"], true);
    let viewed = ask(&mut tool, json!({"command": "view", "path": LOG}));
    assert!(viewed["content"].as_str().unwrap().ends_with("1\tsmall"), "{viewed}");
    assert_eq!(ask(&mut tool, create("still small"))["is_error"], false);
}

#[test]
fn a_second_worker_resumes_exactly_what_a_killed_one_left() {
    let sandbox = Sandbox::without_model();
    let shell =
        |line| assert!(sandbox.program("bash").args(["-c", line]).status().unwrap().success());
    shell("git init -q && echo v1 > api.md && echo v1 > ui.md && git add *.md && git commit -qm 1");

    let mut first = sandbox.mcp();
    for mut step in [
        json!({"action": "start", "goal": "Add refunds", "items": ["Schema", "API", "Form", "Docs"]}),
        json!({"action": "set", "item": 1, "status": "verified", "evidence": "Migration ran"}),
        json!({"action": "set", "item": 2, "status": "done"}),
        json!({"action": "note", "kind": "decision", "text": "Amounts in cents", "source": "api.md"}),
        json!({"action": "note", "text": "Read the design", "source": "ui.md"}),
        json!({"action": "set", "item": 3, "status": "doing"}),
    ] {
        step["name"] = "refunds".into();
        assert!(!first.call("task", step).starts_with("[error]"));
    }
    // Dropping the server kills it, with no chance to save anything.
    drop(first);
    shell("echo v2 > api.md && git commit -qam 2");

    let resumed = sandbox.mcp().call("task", json!({"action": "resume", "name": "refunds"}));
    let section = |heading: &str| {
        let lines = resumed.lines().skip_while(|line| !line.starts_with(heading)).skip(1);
        lines.take_while(|line| line.starts_with("- ")).collect::<Vec<_>>()
    };
    assert_eq!(section("## Unfinished"), ["- [item 3 doing] Form", "- [item 4 todo] Docs"]);
    assert_eq!(section("## Claimed"), ["- [item 2 done] API"]);
    let [source, commit] = section("## Changed")[..] else { panic!("{resumed}") };
    assert!(source.starts_with("- [source of note 1] api.md changed"));
    assert!(commit.starts_with("- [commit]"));
    assert!(section("## Decisions")[0].contains("its source has changed"));
}
