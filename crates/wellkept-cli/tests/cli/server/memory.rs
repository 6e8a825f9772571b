//! A request inside the size limit takes less than 200 MB, however its bytes are arranged.

use std::{fs, process::Child};

use serde_json::{Value, json};

use super::Server;
use crate::support::Sandbox;

#[track_caller]
fn assert_small(process: &Child) {
    let status = fs::read_to_string(format!("/proc/{}/status", process.id())).unwrap();
    let mut words = status.split_whitespace().skip_while(|word| *word != "VmHWM:");
    let kilobytes: usize = words.nth(1).unwrap().parse().unwrap();
    assert!(kilobytes < 195_000, "the peak was {kilobytes} kB");
}

/// Lists of almost 4 MB, then the longest of each shape that is not refused unread.
fn lists() -> [(Value, bool); 4] {
    let list = |item: Value, count| Value::Array(vec![item; count]);
    [
        (list(json!(0), 2_000_000), true),
        (list(json!([[0]]), 650_000), true),
        (list(json!(0), 399_000), false),
        (list(json!({"a": 0}), 79_000), false),
    ]
}

#[test]
fn a_body_of_many_values_takes_little_memory() {
    let server = Server::start();
    let reader = server.caller("reader", &[]).with("Idempotency-Key", "once");
    for (list, refused) in lists() {
        let call = json!({"name": "remember", "arguments": {"text": "x", "fields": {"a": list}}});
        let view = json!({"command": "view", "path": "/memories", "view_range": list});
        for reply in [reader.send("POST /v1/tool", view), reader.mcp("tools/call", call)] {
            assert_eq!(reply.status == 413, refused, "{reply:?}");
            assert_small(&server.child);
        }
    }
}

#[test]
fn an_mcp_message_of_many_values_takes_little_memory() {
    let sandbox = Sandbox::without_model();
    let mut mcp = sandbox.mcp();
    for (list, refused) in lists() {
        let call = json!({"name": "remember", "arguments": {"text": "x", "fields": {"a": list}}});
        let reply = mcp.request("tools/call", call);
        assert_eq!(reply["id"], 0);
        assert_eq!(reply["error"].to_string().contains("values"), refused, "{reply}");
        assert_small(&mcp.child);
    }
    let zeros = lists()[0].0.to_string();
    for (name, text) in [("fields", &zeros), ("tags", &zeros), ("tags", &",".repeat(4_000_000))] {
        mcp.call("remember", json!({"text": "x", name: text}));
        assert_small(&mcp.child);
    }
    assert!(mcp.call("remember", json!({"text": "Still here"})).starts_with("added"));
}
