//! What an operator and an auditor see of a server: the record of access, the log and the metrics.

use serde_json::{Value, json};

use super::{Caller, Server};

#[test]
fn an_export_and_a_refusal_are_on_record_under_the_requests_id() {
    let server = Server::start();
    let admin = server.caller("admin", &["--user", "boss"]);
    let issued = admin.send("POST /v1/admin/tokens", json!({"role": "reader", "user": "ana"})).ok();
    let ana = server.holder_of(issued["token"].as_str().unwrap());
    assert_eq!(ana.send("POST /v1/memories", json!({"text": "No"})).status, 403);
    ana.mcp("tools/call", json!({"name": "remember", "arguments": {"text": "No"}})).ok();

    let parent = format!("00-{}-{}-01", "ab".repeat(16), "cd".repeat(8));
    let traced = admin.with("X-Request-Id", "ticket-7").with("traceparent", &parent);
    assert_eq!(
        traced.with("Wellkept-User", "ana").get("/v1/export").headers["x-request-id"],
        "ticket-7"
    );
    assert!(server.wait_for(&parent).contains(r#""id":"ticket-7""#));
    let made_up = admin.with("X-Request-Id", "a \"b\"").get("/v1/caller");
    assert_eq!(made_up.headers["x-request-id"].len(), 16);

    let mut export = server.sandbox.command(&[
        "audit",
        "--access",
        "--export",
        "--user",
        "ana",
        "--url",
        &server.url,
    ]);
    let lines =
        String::from_utf8(export.env("WELLKEPT_TOKEN", &admin.token).output().unwrap().stdout)
            .unwrap();
    let entries: Vec<Value> = lines.lines().map(|line| line.parse().unwrap()).collect();
    let told: Vec<_> =
        entries.iter().map(|one| json!([one["action"], one["by"], one["detail"]])).collect();
    let expected = json!([
        ["exported", "boss", "GET /v1/export"],
        ["entered", "boss", "GET /v1/export"],
        ["refused", "ana", "POST /mcp"],
        ["refused", "ana", "POST /v1/memories"],
        ["token_created", "boss", format!("{} reader", issued["id"].as_str().unwrap())],
    ]);
    assert_eq!((json!(told), &entries[0]["request"]), (expected, &json!("ticket-7")));
    assert!(admin.get("/v1/admin/tokens").ok()["tokens"][1]["last_used"].is_string());
}

#[test]
fn metrics_on_their_own_port_need_no_token_and_no_database() {
    let server = Server::with_settings("[server]\nmetrics_listen = \"127.0.0.1:0\"");
    let person = server.caller("person", &[]);
    person.remember(json!({"text": "Rows on Sundays"}));
    person.send("POST /v1/recall", json!({"query": "rows"})).ok();
    person.send("POST /v1/upkeep", json!({})).ok();
    server.sandbox.database().execute_batch("DROP TABLE spaces; DROP TABLE tokens").unwrap();
    assert_ne!(person.get("/metrics").status, 200);

    let scraper =
        Caller { url: server.first_line["metrics"].as_str().unwrap().into(), ..server.stranger() };
    let text = scraper.get("").text;
    let value = |name: &str| -> f64 {
        let line = text.lines().find_map(|line| line.strip_prefix(&format!("wellkept_{name} ")));
        line.unwrap_or_else(|| panic!("no {name} in {text}")).parse().unwrap()
    };
    assert!(value("index_bytes") > 0.0 && value("upkeep_runs_total") >= 1.0);
    assert_eq!(["judge_pairs_total", "requests_waiting", "encodings_waiting"].map(value), [0.0; 3]);
    assert_eq!(scraper.get("/../v1/memories").status, 404);
}
