//! Every operation in the OpenAPI document and every MCP tool, called by everyone who should not.
//!
//! An operation or a tool that has no example here fails the tests.

use serde_json::{Value, json};

use super::{Caller, Reply, Server};

/// Is in everything that the owner has stored, and in nothing that the others send.
const CANARY: &str = "canary";

const ROLES: [&str; 4] = ["reader", "agent", "person", "admin"];

const CHECKOUT: &str = "a-b";

/// A space with something of every sort in it.
struct Owner {
    server: Server,
    person: Caller,
    memory: String,
    shared: String,
    token: String,
    held: [String; 3],
}

impl Owner {
    fn new() -> Self {
        let server = Server::start();
        let person = server.caller("person", &["--tenant", "acme", "--user", "ana"]);
        let agent = person.with("Wellkept-Role", "agent");
        let memory = person.remember(json!({"text": "The canary sings at dawn", "key": "bird"}));
        person.remember(json!({"text": "Feed the canary", "project": "old"}));
        person.remember(
            json!({"text": "", "kind": "record", "key": "pet", "thread": "t", "fields": {"pet": CANARY}}),
        );
        person.remember(json!({"text": "Clean the cage", "project": "canary"}));
        for text in
            ["Always greet the canary", "Never wake the canary", "Whistle to the canary at noon"]
        {
            agent.remember(json!({"text": text, "kind": "rule"}));
        }
        let file = json!({"command": "create", "path": "/memories/a.md", "file_text": CANARY});
        assert_eq!(person.send("POST /v1/tool", file).ok()["is_error"], false);
        let task = json!({"action": "start", "name": "work", "goal": "Train the canary"});
        person.send("POST /v1/tasks", task).ok();
        let items = person.get("/v1/review").ok();
        let held = [0, 1, 2].map(|at| items["items"][at]["id"].as_str().unwrap().to_owned());
        let team =
            json!({"path": format!(".wellkept/a-{memory}.md"), "text": "The canary is yellow"});
        person.send("PUT /v1/team", json!({"checkout": CHECKOUT, "files": [team]})).ok();
        person.with("Wellkept-Checkout", CHECKOUT).send("POST /v1/team/trust", json!({})).ok();
        server.sandbox.json(&["sync", "folder", "--tenant", "acme", "--user", "ana"]);
        let shared = person.remember(json!({"text": "The canary eats seeds"}));
        let token = ["token", "create", "--role", "agent", "--tenant", "acme", "--label", CANARY];
        let token = server.sandbox.json(&token)["id"].as_str().unwrap().into();
        server.caller("agent", &["--tenant", "acme", "--user", "leaver"]);
        Self { server, person, memory, shared, token, held }
    }

    /// The least role that an operation needs, the id in its path or else its query string, and bodies to try.
    fn example(&self, operation: &str) -> (&str, &str, Vec<Value>) {
        let (memory, none) = (self.memory.as_str(), vec![json!({})]);
        let (role, id, bodies) = match operation {
            "list" | "files" | "projects" | "stats" | "policy" | "export" | "anchored"
            | "caller" | "changes" => ("reader", "", none),
            "show" | "history" => ("reader", memory, none),
            "show_key" => ("reader", "?key=pet", none),
            "field_values" => ("reader", "?field=pet", none),
            "renew" => ("agent", "", vec![json!({"ids": [memory], "expires": "2999-01-01"})]),
            "recall" => ("reader", "", vec![json!({"query": "sings at dawn"})]),
            "briefing" => ("reader", "", vec![json!({"prompt": "What sings at dawn?"})]),
            "on_event" => ("reader", "", vec![json!({"stage": "start"})]),
            "identify_project" => {
                ("reader", "", vec![json!({"place": "1f", "name": "new", "first_commit": ""})])
            }
            "verify" => ("reader", "", vec![json!({"dry_run": true}), json!({})]),
            "tool" => {
                let on_file = |command| json!({"command": command, "path": "/memories/a.md"});
                ("reader", "", vec![on_file("view"), on_file("delete")])
            }
            "task" => {
                let on_task = |action| json!({"action": action, "name": "work"});
                ("reader", "", vec![on_task("resume"), on_task("list"), on_task("close")])
            }
            "remember" => {
                let replace = json!({"text": "Robin", "replaces": memory});
                ("agent", "", vec![replace, json!({"text": "Wren", "key": "bird"})])
            }
            "import" => ("agent", "", vec![json!({"text": "Lark", "id": memory})]),
            "capture" | "learn" => {
                let said = json!({"role": "user", "content": "Remember that I keep bees."});
                ("agent", "", vec![json!({"messages": [said]})])
            }
            "edit" => ("agent", memory, vec![json!({"title": "Finch"})]),
            "forget" => ("agent", memory, none),
            "share" => ("agent", self.shared.as_str(), none),
            "unshare" => ("person", memory, none),
            "load_team" => ("reader", "", vec![json!({"checkout": "a-c", "files": []})]),
            "team" => ("reader", "", none),
            "sync" | "trust" => ("person", "", none),
            "restore" => ("agent", memory, vec![json!({"version": 1})]),
            "review" | "users" | "audit" | "reindex" | "upkeep" => ("person", "", none),
            "approve" => ("person", self.held[0].as_str(), none),
            "reject" => ("person", self.held[1].as_str(), none),
            "answer" => ("person", "", vec![json!({"reject": [self.held[2]]})]),
            "merge_projects" => ("person", "", vec![json!({"from": "old", "into": "new"})]),
            "erase" => (
                "person",
                "",
                vec![json!({"id": memory}), json!({"thread": "t"}), json!({"all": true})],
            ),
            "tenant_spaces" | "tenant_review" | "tenant_policy" | "tokens" | "tenant_audit" => {
                ("admin", "", none)
            }
            "create_token" => ("admin", "", vec![json!({"role": "reader", "user": "ana"})]),
            "revoke_token" => ("admin", self.token.as_str(), none),
            "remove_user" => ("admin", "", vec![json!({"user": "leaver"})]),
            "set_tenant_policy" => ("admin", "", vec![json!({"log_days": 30})]),
            "erase_tenant" => ("admin", "", vec![json!({"tenant": "acme"})]),
            _ => panic!("`{operation}` needs an example"),
        };
        (role, id, bodies)
    }

    /// Calls every operation with each of its examples; those that erase come last.
    fn walk(&self, caller: &Caller, mut check: impl FnMut(&Call, &Reply)) {
        let document = self.server.stranger().get("/openapi.json").ok();
        let mut calls = Vec::new();
        for (path, methods) in document["paths"].as_object().unwrap() {
            for (method, operation) in methods.as_object().unwrap() {
                let name = operation["operationId"].as_str().unwrap();
                let (role, id, bodies) = self.example(name);
                assert_eq!(operation["x-role"], role, "{name}");
                let (id, query) = id.split_at(id.find('?').unwrap_or(id.len()));
                let route =
                    format!("{} {}{query}", method.to_uppercase(), path.replace("{id}", id));
                let has_id = !id.is_empty();
                calls.extend(bodies.into_iter().map(|body| Call {
                    name,
                    route: route.clone(),
                    role,
                    has_id,
                    body,
                }));
            }
        }
        calls.sort_by_key(|call| call.name.starts_with("erase"));
        let caller = caller.with("Wellkept-Checkout", CHECKOUT);
        calls.iter().for_each(|call| check(call, &caller.send(&call.route, &call.body)));
    }

    fn walk_tools(&self, caller: &Caller) -> Vec<Reply> {
        let tools = self.person.mcp("tools/list", json!({})).ok();
        let mut replies = Vec::new();
        for tool in tools["result"]["tools"].as_array().unwrap() {
            let mut arguments = match tool["name"].as_str().unwrap() {
                "recall" => json!({"query": "sings at dawn"}),
                "remember" => json!({"text": "Robin", "replaces": self.memory}),
                "read" | "restore" => json!({"id": self.memory}),
                "forget" => json!({"id": self.memory, "reason": "Gone"}),
                "briefing" => json!({}),
                "task" => json!({"action": "close", "name": "work"}),
                name => panic!("the tool `{name}` needs an example"),
            };
            (arguments["tenant"], arguments["user"]) = ("acme".into(), "ana".into());
            let call = json!({"name": tool["name"], "arguments": arguments});
            replies.push(caller.mcp("tools/call", call));
        }
        replies
    }

    /// All that is stored, but for the marks that reading leaves.
    fn contents(&self) -> Vec<Value> {
        let export = self.person.get("/v1/export").text;
        let without_use = |line: &str| {
            let mut line: Value = line.parse().unwrap();
            (line["last_used"], line["uses"]) = (Value::Null, Value::Null);
            line
        };
        let mut contents: Vec<_> = export.lines().map(without_use).collect();
        assert!(contents.len() >= 7, "{export}");
        contents.push(self.person.get("/v1/projects").ok());
        contents
    }
}

#[derive(Debug)]
struct Call<'a> {
    name: &'a str,
    route: String,
    role: &'a str,
    has_id: bool,
    body: Value,
}

#[test]
fn the_examples_work_for_the_owners_admin() {
    let owner = Owner::new();
    let admin = owner.server.caller("admin", &["--tenant", "acme"]).with("Wellkept-User", "ana");
    let mut shown = 0;
    owner.walk(&admin, |call, reply| {
        assert_eq!(reply.status, 200, "{call:?} {reply:?}");
        shown += usize::from(reply.text.contains(CANARY));
    });
    assert!(shown > 10, "{shown}");
}

#[test]
fn nothing_crosses_to_another_user_or_tenant() {
    let owner = Owner::new();
    let before = owner.contents();
    let application = owner.server.caller("person", &["--tenant", "acme", "--any-user"]);
    for other in [
        owner.server.caller("person", &["--tenant", "acme", "--user", "ben"]),
        application.with("Wellkept-User", "Ana"),
        owner.server.caller("admin", &["--tenant", "other"]).with("Wellkept-User", "ana"),
    ] {
        for reply in owner.walk_tools(&other) {
            assert!(!reply.ok().to_string().contains(CANARY), "{reply:?}");
        }
        owner.walk(&other, |call, reply| {
            assert!(!reply.text.contains(CANARY) && reply.status < 500, "{call:?} {reply:?}");
            let lacks_the_role = call.role == "admin" && reply.status == 403;
            if call.has_id && !lacks_the_role {
                assert_eq!(reply.refusal(), "404 not_found", "{call:?}");
            }
        });
    }
    assert_eq!(owner.contents(), before);
}

#[test]
fn a_token_lists_only_the_users_that_it_may_name() {
    let Owner { server, .. } = Owner::new();
    let ben = server.caller("person", &["--tenant", "acme", "--user", "ben"]);
    ben.remember(json!({"text": "Rows on Sundays"}));
    let application = |tenant| server.caller("person", &["--tenant", tenant, "--any-user"]);
    let users = |caller: Caller| caller.with("Wellkept-User", "ben").get("/v1/users").ok();
    assert_eq!(users(ben), json!({"users": ["ben"]}));
    assert_eq!(users(application("acme")), json!({"users": ["ana", "ben"]}));
    assert_eq!(users(application("other")), json!({"users": []}));
}

#[test]
fn a_role_does_no_more_than_it_may() {
    let rank = |role: &str| ROLES.iter().position(|known| *known == role);
    for role in ["reader", "agent", "person"] {
        let owner = Owner::new();
        let before = owner.contents();
        let caller = owner.server.caller(role, &["--tenant", "acme", "--user", "ana"]);
        owner.walk(&caller, |call, reply| {
            if rank(role) < rank(call.role) {
                assert_eq!(reply.refusal(), "403 forbidden", "{role} {call:?}");
            }
            if role != "person" && !["remember", "capture"].contains(&call.name) {
                assert!(!reply.text.contains("greet"), "what is held reached {role}: {call:?}");
            }
        });
        if role == "reader" {
            owner.walk_tools(&caller);
            assert_eq!(owner.contents(), before);
        }
    }
}

#[test]
fn every_route_turns_away_the_same_callers() {
    let owner = Owner::new();
    let (server, before) = (&owner.server, owner.contents());
    let ben = server.caller("person", &["--tenant", "acme", "--user", "ben"]);
    let issued = server.sandbox.json(&["token", "create", "--role", "admin", "--tenant", "acme"]);
    server.sandbox.json(&["token", "revoke", issued["id"].as_str().unwrap(), "--tenant", "acme"]);
    for (caller, refusal) in [
        (server.stranger(), "401 unauthenticated"),
        (server.holder_of("guess"), "401 unauthenticated"),
        (server.holder_of(issued["token"].as_str().unwrap()), "401 unauthenticated"),
        (ben.with("Wellkept-User", "ana"), "403 forbidden"),
        (ben.with("Wellkept-Shared", "true"), "403 forbidden"),
        (owner.person.with("Origin", "https://other.example"), "403 forbidden"),
        (owner.person.with("Host", "other.example"), "403 forbidden"),
    ] {
        owner.walk(&caller, |call, reply| assert_eq!(reply.refusal(), refusal, "{call:?}"));
        owner.walk_tools(&caller).iter().for_each(|reply| assert_eq!(reply.refusal(), refusal));
    }
    for path in ["/healthz", "/readyz", "/openapi.json", "/metrics", "/", "/nowhere"] {
        let reply = owner.person.with("Host", "other.example").get(path);
        assert_eq!(reply.refusal(), "403 forbidden", "{path}");
    }
    assert_eq!(owner.contents(), before);
}
