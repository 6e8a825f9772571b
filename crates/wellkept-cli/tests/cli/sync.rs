//! The hooks and `mcp` sync by themselves.

use std::{io::Write, process::Stdio, thread, time::Duration};

use serde_json::json;
use tempfile::TempDir;

use crate::support::Sandbox;

const NOTE: &str = "The ferry leaves at six";

fn pair() -> (TempDir, [Sandbox; 2]) {
    let (folder, machines) = (TempDir::new().unwrap(), [(); 2].map(|()| Sandbox::without_model()));
    machines.iter().for_each(|one| drop(one.json(&["sync", folder.path().to_str().unwrap()])));
    (folder, machines)
}

fn eventually(holds: impl Fn() -> bool) {
    assert!((0..1200).any(|_| {
        thread::sleep(Duration::from_millis(100));
        holds()
    }));
}

fn hook(machine: &Sandbox, event: &str) {
    let mut hook =
        machine.command(&["hook"]).stdin(Stdio::piped()).stdout(Stdio::null()).spawn().unwrap();
    let event = json!({"hook_event_name": event, "prompt": "Hello"});
    hook.stdin.take().unwrap().write_all(event.to_string().as_bytes()).unwrap();
    assert!(hook.wait().unwrap().success());
}

#[test]
fn hooks_send_and_receive() {
    let (_folder, [desk, laptop]) = pair();
    desk.json(&["remember", NOTE]);
    hook(&desk, "SessionEnd");
    eventually(|| {
        hook(&laptop, "UserPromptSubmit");
        laptop.texts() == [NOTE]
    });
}

#[test]
fn mcp_sends_what_it_wrote_last_and_receives_as_it_starts() {
    let (_folder, [desk, laptop]) = pair();
    let mut mcp = desk.mcp();
    mcp.call("remember", json!({"text": NOTE}));
    mcp.close();
    let _running = laptop.mcp();
    eventually(|| laptop.texts() == [NOTE]);
}
