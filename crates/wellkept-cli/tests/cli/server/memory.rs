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

/// Values of almost 4 MB, which are refused, then the largest of each shape within `limit` values.
fn shapes(limit: usize) -> [(Value, bool); 5] {
    let list = |item: Value, count| Value::Array(vec![item; count]);
    let count = limit - 100;
    [
        (list(json!(0), 2_000_000), true),
        (list(json!([[0]]), 650_000), true),
        (list(json!("seven b"), count), false),
        (list(json!({"a": 0}), count / 5), false),
        ((0..count).map(|key| (format!("{key:x}"), 0)).collect(), false),
    ]
}

fn remember(field: &Value) -> Value {
    json!({"name": "remember", "arguments": {"text": "x", "fields": {"a": field}}})
}

#[test]
fn a_body_of_many_values_takes_little_memory() {
    // An unoptimised build on a busy machine can take longer than the usual time limit.
    let server = Server::with_settings("[server]\ntimeout_seconds = 3600");
    let reader = server.caller("reader", &[]);
    for (value, refused) in shapes(400_000) {
        let view = json!({"command": "view", "path": "/memories", "view_range": value});
        let reply = reader.send("POST /v1/tool", view);
        assert_eq!(reply.status, if refused { 413 } else { 200 }, "{reply:?}");
        assert_small(&server.child);
    }
    for (value, refused) in shapes(100_000) {
        let reply = reader.mcp("tools/call", remember(&value));
        assert_eq!(reply.status, if refused { 413 } else { 200 }, "{reply:?}");
        assert_small(&server.child);
    }
}

#[test]
fn an_mcp_message_of_many_values_takes_little_memory() {
    let sandbox = Sandbox::without_model();
    let mut mcp = sandbox.mcp();
    for (value, refused) in shapes(100_000) {
        let reply = mcp.request("tools/call", remember(&value));
        assert_eq!(reply["id"], 0);
        assert_eq!(reply["error"].to_string().contains("values"), refused, "{reply}");
        assert_small(&mcp.child);
    }
    let zeros = json!(vec![0; 2_000_000]).to_string();
    for (name, text) in [("fields", &zeros), ("tags", &zeros), ("tags", &",".repeat(4_000_000))] {
        mcp.call("remember", json!({"text": "x", name: text}));
        assert_small(&mcp.child);
    }
    assert!(mcp.call("remember", json!({"text": "Still here"})).starts_with("added"));
}
