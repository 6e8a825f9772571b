//! What HTTP adds to the operations: projects, pages, versions, repeats and streams.

use serde_json::json;

use super::Server;

#[test]
fn the_project_comes_from_the_body_the_query_or_a_header() {
    let server = Server::start();
    let person = server.caller("person", &[]);
    person.remember(json!({"text": "The café closes on Mondays", "project": "café"}));

    let hits = |caller: &super::Caller, query| {
        caller.send("POST /v1/recall", query).ok()["hits"][0].is_object()
    };
    assert!(!hits(&person, json!({"query": "closes on Mondays"})));
    assert!(hits(&person, json!({"query": "closes on Mondays", "project": "café"})));
    let inside = person.with("Wellkept-Project", "UTF-8''caf%C3%A9");
    assert!(hits(&inside, json!({"query": "closes on Mondays"})));
    assert_eq!(person.texts("?project=caf%C3%A9").len(), 1);
}

#[test]
fn an_export_streams_back_in_and_pages_cover_it_once() {
    let server = Server::start();
    let (ana, ben) = (server.caller("person", &[]), server.caller("person", &["--user", "ben"]));
    let lines: String =
        (0..150).map(|number| format!("{}\n", json!({"text": format!("Note {number}")}))).collect();
    let report = ana.send("POST /v1/import?dry_run=true", &lines).ok();
    assert_eq!((&report["added"], ana.texts("").len()), (&json!(150), 0));
    let report = ana.send("POST /v1/import", format!("{lines}not JSON\n")).ok();
    assert_eq!((&report["added"], &report["failed"][0]["at"]), (&json!(150), &json!("body:151")));

    assert_eq!(ben.send("POST /v1/import", ana.get("/v1/export").text).ok()["added"], 150);
    let next = ben.get("/v1/memories").ok()["next"].as_str().unwrap().to_owned();
    let texts = [ben.texts(""), ben.texts(&format!("?after={next}"))];
    assert_eq!(texts.each_ref().map(Vec::len), [100, 50]);
    assert_eq!(texts.concat(), ana.texts("?limit=1000"));
}

#[test]
fn an_edit_of_an_old_version_is_refused() {
    let server = Server::start();
    let person = server.caller("person", &[]);
    let path = format!("/v1/memories/{}", person.remember(json!({"text": "Port 80"})));
    let tag = person.get(&path).headers["etag"].to_str().unwrap().to_owned();

    let edit =
        |text| person.with("If-Match", &tag).send(&format!("PATCH {path}"), json!({"text": text}));
    assert_eq!(edit("Port 81").headers["etag"], "\"2\"");
    assert_eq!(edit("Port 82").refusal(), "412 conflict");
    assert_eq!(person.texts(""), ["Port 81"]);
}

#[test]
fn a_repeated_write_happens_once() {
    let server = Server::start();
    let agent = server.caller("agent", &[]);
    let path = "/memories/a.md";
    agent.send("POST /v1/tool", json!({"command": "create", "path": path, "file_text": ""})).ok();

    let keyed = agent.with("Idempotency-Key", "one");
    let insert = |text| {
        let input =
            json!({"command": "insert", "path": path, "insert_line": 0, "insert_text": text});
        keyed.send("POST /v1/tool", input)
    };
    assert_eq!(insert("line\n").ok(), insert("line\n").ok());
    assert_eq!(insert("other\n").refusal(), "409 conflict");
    let file = agent.get("/v1/memories/%2Fmemories%2Fa.md").ok();
    assert_eq!(file["text"].as_str().unwrap().matches("line").count(), 1);
}

#[test]
fn a_request_can_lower_its_role_and_never_raise_it() {
    let server = Server::start();
    let rule = json!({"text": "Answer in French", "kind": "rule"});
    for (role, claimed) in [("person", "agent"), ("agent", "admin")] {
        let caller = server.caller(role, &["--user", role]).with("Wellkept-Role", claimed);
        let saved = caller.send("POST /v1/memories", &rule).ok();
        assert_eq!([&saved["outcome"], &saved["memory"]["writer"]], ["held", "agent"]);
    }
}

#[test]
fn an_admin_runs_the_tenant() {
    let server = Server::start();
    let (admin, agent) = (server.caller("admin", &[]), server.caller("agent", &["--user", "ana"]));
    admin.with("Wellkept-Shared", "true").remember(json!({"text": "The office closes at six"}));
    let recalled = agent.send("POST /v1/recall", json!({"query": "office closes"})).ok();
    assert_eq!(recalled["hits"][0]["shared"], true);

    admin.send("PUT /v1/admin/policy", json!({"writes": "review"})).ok();
    agent.remember(json!({"text": "Lunch is at noon"}));
    let item = &admin.get("/v1/admin/review").ok()["items"][0];
    let approve = format!("POST /v1/review/{}/approve", item["id"].as_str().unwrap());
    admin.with("Wellkept-User", item["user"].as_str().unwrap()).send(&approve, "").ok();
    assert_eq!(agent.texts(""), ["Lunch is at noon"]);

    assert_eq!(admin.send("POST /v1/admin/erase", json!({"tenant": "x"})).refusal(), "400 invalid");
    admin.send("POST /v1/admin/erase", json!({"tenant": "default"})).ok();
    assert_eq!(agent.get("/v1/stats").refusal(), "401 unauthenticated");
}

#[test]
fn mcp_needs_no_session_in_any_revision() {
    let server = Server::start();
    let person = server.caller("person", &[]).with("Wellkept-Project", "shop");
    for revision in ["2025-03-26", "2025-06-18", "2025-11-25"] {
        let client = json!({"name": "test", "version": "1"});
        let hello = json!({"protocolVersion": revision, "capabilities": {}, "clientInfo": client});
        let reply = person.mcp("initialize", hello);
        assert_eq!(reply.ok()["result"]["protocolVersion"], revision);
        assert!(!reply.headers.contains_key("mcp-session-id"));
    }
    let meta = json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {},
    });
    let modern = person.with("MCP-Protocol-Version", "2026-07-28");
    let modern = modern.with("Mcp-Method", "tools/call").with("Mcp-Name", "remember");
    let call = json!({"_meta": meta, "name": "remember", "arguments": {"text": "Tea, not coffee"}});
    assert_eq!(modern.mcp("tools/call", call).ok()["result"]["isError"], false);
    let saved = &person.get("/v1/memories").ok()["memories"][0];
    assert_eq!([&saved["project"], &saved["writer"]], ["shop", "agent"]);
}

#[test]
fn every_refusal_has_the_one_shape() {
    let server = Server::start();
    let person = server.caller("person", &[]);
    let secret = json!({"text": format!("My password is {}", "hunter".to_owned() + "2!x9")});
    for (route, body, refusal) in [
        ("GET /v1/nowhere", "", "404 not_found"),
        ("PUT /v1/memories", "", "405 invalid"),
        ("GET /mcp", "", "405 invalid"),
        ("POST /mcp", "{}", "406 invalid"),
        ("POST /v1/memories", "{", "400 invalid"),
        ("POST /v1/memories", "[]", "400 invalid"),
        ("POST /v1/memories", "", "400 invalid"),
        ("POST /v1/memories", &secret.to_string(), "422 sensitive"),
        ("POST /v1/recall", r#"{"query":"a","project":1}"#, "400 invalid"),
        ("POST /v1/erase", "{}", "400 invalid"),
        ("POST /v1/import?dryrun=true", "", "400 invalid"),
        ("GET /v1/memories?limit=many", "", "400 invalid"),
        ("GET /v1/memories/%FF", "", "400 invalid"),
        ("GET /v1/memories/abcdef", "", "404 not_found"),
    ] {
        assert_eq!(person.send(route, body).refusal(), refusal, "{route} {body}");
    }
}

#[test]
fn a_slip_in_a_request_changes_nothing() {
    let server = Server::start();
    let admin = server.caller("admin", &[]);
    let forget = format!("DELETE /v1/memories/{}", admin.remember(json!({"text": "Uses oak"})));
    assert_eq!(admin.with("If-Match", "9").send(&forget, "").refusal(), "412 conflict");
    assert_eq!(admin.send("PUT /v1/admin/policy", "").refusal(), "400 invalid");
    let capture = json!({"dryrun": true, "messages": []});
    assert_eq!(admin.send("POST /v1/capture", capture).refusal(), "400 invalid");
    assert_eq!(admin.texts(""), ["Uses oak"]);
}

#[test]
fn an_agent_cannot_hide_a_rule_by_restoring_its_key_in_a_project() {
    let server = Server::start();
    let (person, agent) = (server.caller("person", &[]), server.caller("agent", &[]));
    let id = agent.remember(json!({"text": "Push freely", "key": "pushing", "project": "roof"}));
    agent.send(&format!("DELETE /v1/memories/{id}"), "").ok();
    person.remember(json!({"text": "Never push on Fridays", "key": "pushing", "kind": "rule"}));
    assert_eq!(
        agent.send(&format!("POST /v1/memories/{id}/restore"), "").refusal(),
        "403 forbidden"
    );
}
