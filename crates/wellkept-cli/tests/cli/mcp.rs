//! The MCP protocol itself. What the tools say is in the scenarios.

use serde_json::json;

use crate::support::{BINARY, Sandbox, python};

#[test]
fn the_official_client_saves_and_a_fresh_server_recalls() {
    let sandbox = Sandbox::new();
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cli/mcp_client.py");
    let output = sandbox.program(python()).args([script, BINARY]).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let approved = ["Sign tags with key 0", "Sign tags with key 1"];
    assert_eq!(
        sandbox.texts(),
        [&approved[..], &["Deploys go to staging before production"]].concat()
    );
}

#[test]
fn every_stateful_revision_is_spoken() {
    let sandbox = Sandbox::without_model();
    for revision in ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"] {
        let client = json!({"name": "test", "version": "1"});
        let hello = json!({"protocolVersion": revision, "capabilities": {}, "clientInfo": client});
        let reply = sandbox.converse(&["mcp"]).request("initialize", hello);
        assert_eq!(reply["result"]["protocolVersion"], revision);
        assert!(reply["result"]["instructions"].as_str().unwrap().contains("Do not save"));
    }
}

#[test]
fn the_stateless_revision_needs_no_handshake() {
    let sandbox = Sandbox::without_model();
    let mut server = sandbox.converse(&["mcp"]);
    let meta = json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {},
    });
    let discovered = server.request("server/discover", json!({"_meta": meta}));
    assert!(
        discovered["result"]["supportedVersions"]
            .as_array()
            .unwrap()
            .contains(&"2026-07-28".into())
    );
    assert_eq!(
        server.request("tools/list", json!({"_meta": meta}))["result"]["cacheScope"],
        "private"
    );

    let call = json!({"_meta": meta, "name": "remember", "arguments": {"text": "Tea, not coffee"}});
    let result = &server.request("tools/call", call)["result"];
    assert_eq!(result["resultType"], "complete");
    assert!(result.get("structuredContent").is_none());
    assert_eq!(sandbox.texts(), ["Tea, not coffee"]);
}

#[test]
fn thirty_saves_sent_at_once_on_a_first_run_are_all_kept() {
    let sandbox = Sandbox::without_model();
    let mut server = sandbox.mcp();
    for id in 1..=30 {
        let params = json!({"name": "remember", "arguments": {"text": format!("Note {id}")}});
        server.send(&json!({"jsonrpc": "2.0", "id": id, "method": "tools/call", "params": params}));
    }
    for _ in 1..=30 {
        let reply = server.receive();
        assert_eq!(
            (&reply["jsonrpc"], &reply["result"]["isError"]),
            (&"2.0".into(), &false.into()),
            "{reply}"
        );
    }
    assert_eq!(sandbox.texts().len(), 30);
    assert_eq!(sandbox.json(&["doctor"])["ok"], true);
}

#[test]
fn a_request_past_the_limit_is_refused_and_the_next_is_served() {
    let sandbox = Sandbox::without_model();
    let mut server = sandbox.mcp();
    let call = json!({"name": "remember", "arguments": {"text": "x".repeat(5 << 20)}});
    assert_eq!(server.request("tools/call", call)["error"]["code"], -32600);
    assert!(server.call("remember", json!({"text": "Short"})).starts_with("added"));
}

#[test]
fn the_project_is_the_hosts_root_and_follows_it() {
    let sandbox = Sandbox::without_model();
    let mut server = sandbox.converse(&["mcp"]);
    let (client, capabilities) = (json!({"name": "test", "version": "1"}), json!({"roots": {}}));
    let hello = json!({"protocolVersion": "2025-06-18", "capabilities": capabilities, "clientInfo": client});
    server.request("initialize", hello);
    server.send(&json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));

    for (folder, in_uri) in [("my shop", "my%20shop"), ("blog", "blog")] {
        std::fs::create_dir(sandbox.path().join(folder)).unwrap();
        let call = json!({"name": "remember", "arguments": {"text": "This project uses MySQL"}});
        let asked = server.request("tools/call", call);
        assert_eq!(asked["method"], "roots/list", "{asked}");
        let roots = json!([{"uri": format!("file://{}/{in_uri}", sandbox.path().display())}]);
        server.send(&json!({"jsonrpc": "2.0", "id": asked["id"], "result": {"roots": roots}}));
        let reply = server.receive().to_string();
        assert!(reply.contains(&format!("Saved for the project {folder}")), "{reply}");

        server.send(&json!({"jsonrpc": "2.0", "method": "notifications/roots/list_changed"}));
        server.request("ping", json!({}));
    }
}
