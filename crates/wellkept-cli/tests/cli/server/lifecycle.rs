//! Starting, stopping and watching a server.

use std::io::Write;

use serde_json::{Value, json};

use super::{Server, limits};
use crate::support::Sandbox;

#[test]
fn an_embedded_server_serves_any_user_until_its_input_closes() {
    let sandbox = Sandbox::without_model();
    let command = sandbox.command(&["serve", "--embedded"]);
    let mut server = Server::spawn(sandbox, command);
    let parent = server.holder_of(server.first_line["token"].as_str().unwrap());
    parent.with("Wellkept-User", "ana").remember(json!({"text": "Prefers tea"}));
    assert!(parent.with("Wellkept-User", "ben").texts("").is_empty());
    assert_eq!(server.sandbox.json(&["list", "--user", "ana"])["memories"][0]["writer"], "person");
    assert_eq!(server.sandbox.json(&["token", "list"]), json!({"tokens": []}));
    assert_eq!(parent.get("/").refusal(), "404 not_found");

    drop(server.child.stdin.take());
    assert!(server.child.wait().unwrap().success());
}

#[cfg(unix)]
#[test]
fn a_request_under_way_is_finished_before_the_server_stops() {
    let mut server = Server::start();
    let body = json!({"text": "Saved while stopping"}).to_string();
    let mut request =
        limits::stall(&server, &server.caller("agent", &[]), "/v1/memories", body.len());
    let end = format!("kill {}", server.child.id());
    assert!(server.sandbox.program("sh").args(["-c", &end]).status().unwrap().success());
    server.wait_for("stopping");
    request.write_all(body.as_bytes()).unwrap();
    assert!(limits::response(request).starts_with("HTTP/1.1 200"));
    assert!(server.child.wait().unwrap().success());
    assert_eq!(server.sandbox.texts(), ["Saved while stopping"]);
}

#[test]
fn a_taken_address_is_an_error_that_names_the_remedy() {
    let server = Server::start();
    let (_, reply) = server.sandbox.try_json(&["serve", "--listen", server.address()]);
    assert!(reply["error"]["message"].as_str().unwrap().ends_with("--listen"), "{reply}");
}

#[test]
fn logs_and_metrics_count_requests_and_quote_none() {
    let server = Server::start();
    assert_eq!(server.stranger().get("/healthz").ok()["status"], "ok");
    assert_eq!(server.stranger().get("/readyz").ok()["status"], "ready");
    let agent = server.caller("agent", &["--any-user"]);
    let user = agent.with("Wellkept-User", "zebra");
    user.remember(json!({"text": "The zebra is striped", "project": "zebra"}));
    user.send("POST /v1/memories", json!({"text": "zebra", "kind": "zebra"}));
    user.get("/v1/memories/zebra?project=zebra");
    user.get("/zebra");
    user.mcp("tools/call", json!({"name": "recall", "arguments": {"query": "zebra"}})).ok();

    assert_eq!(server.stranger().get("/metrics").refusal(), "401 unauthenticated");
    let (metrics, log) = (agent.get("/metrics").text, server.log());
    let counted = r#"wellkept_requests_total{method="POST",route="/v1/memories",status="200"} 1"#;
    assert!(metrics.contains(counted), "{metrics}");
    let first: Value = serde_json::from_str(log.lines().next().unwrap()).unwrap();
    assert_eq!([&first["span"]["route"], &first["span"]["tenant"]], ["/v1/memories", "default"]);
    for text in [metrics, log] {
        assert!(!text.contains("zebra") && !text.contains(&agent.token), "{text}");
    }
}

#[test]
fn upkeep_reaches_every_space_by_itself() {
    let sandbox = Sandbox::without_model();
    let flags = ["--tenant", "acme", "--user", "ana", "--now", "2026-03-01"];
    sandbox.json(
        &[&["remember", "The lift is broken", "--expires", "2026-03-02"], &flags[..]].concat(),
    );
    let command = sandbox.command(&["serve", "--listen", "127.0.0.1:0", "--now", "2026-03-09"]);
    let server = Server::spawn(sandbox, command);
    assert!(server.wait_for("upkeep ran").contains(r#""archived":1"#));
}
