//! The commands, the hooks and `mcp` with `--url`.

use std::{
    fs,
    io::Write,
    process::{Command, Stdio},
};

use serde_json::{Value, json};

use super::Server;
use crate::{
    readers::EXACT,
    support::{Conversation, Sandbox},
};

/// A machine with no store of its own, whose working folder is a clone of one repository.
struct Machine {
    sandbox: Sandbox,
    url: String,
    token: String,
}

impl Machine {
    fn new(server: &Server, role: &str) -> Self {
        let sandbox = Sandbox::without_model();
        for git in ["init -q", "remote add origin https://example.com/acme/shop.git"] {
            assert!(sandbox.program("git").args(git.split(' ')).status().unwrap().success());
        }
        Self { sandbox, url: server.url.clone(), token: server.caller(role, &[]).token }
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = self.sandbox.command(arguments);
        command.env("WELLKEPT_URL", &self.url).env("WELLKEPT_TOKEN", &self.token);
        command
    }

    fn json(&self, arguments: &[&str]) -> Value {
        let output = self.command(arguments).arg("--json").output().unwrap();
        serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"))
    }

    fn write(&self, name: &str, text: &str) {
        let path = self.sandbox.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
}

#[test]
fn one_memory_follows_a_person_to_another_clone() {
    let server = Server::start();
    let [desk, laptop] = [(); 2].map(|()| Machine::new(&server, "person"));
    let saved = desk.json(&["remember", "Deploys go to staging first", "--tag", "ops"]);
    let id = saved["memory"]["id"].as_str().unwrap();
    assert_eq!(saved["memory"]["project"], "example.com/acme/shop");

    assert_eq!(laptop.json(&["recall", "deploys staging"])["hits"][0]["id"], id);
    assert_eq!(laptop.json(&["recall", "deploys staging", "--global"])["hits"], json!([]));
    assert_eq!(laptop.json(&["edit", id, "Deploys go to QA first"])["version"], 2);
    for command in [&["history", id][..], &["list", "--tag", "ops"], &["review"], &["files"]] {
        let local = [command, &["--project", "example.com/acme/shop"]].concat();
        assert_eq!(desk.json(command), server.sandbox.json(&local), "{command:?}");
    }
    assert_eq!(
        desk.json(&["forget", id, "--reason", "a & b"])["archived_because"],
        "forgotten: a & b"
    );
    assert_eq!(desk.json(&["restore", id])["status"], "active");
    assert_eq!(desk.json(&["doctor"])["ok"], true);
    assert_eq!(desk.json(&["erase", id, "--yes"])["erased"], json!([id]));
    assert_eq!(laptop.json(&["show", id])["error"]["code"], "not_found");
    assert!(!desk.sandbox.home().join("wellkept.db").exists());
}

#[test]
fn dates_are_read_in_the_clients_zone() {
    let server = Server::start();
    let machine = Machine::new(&server, "person");
    let mut remember = machine.command(&["remember", "The audit is tomorrow", "--json"]);
    let output = remember.env("TZ", "JST-9").output().unwrap();
    let saved: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(saved["memory"]["utc_offset"], 9 * 3600);
}

#[test]
fn anchors_are_checked_on_the_clients_disk() {
    let server = Server::start();
    let machine = Machine::new(&server, "person");
    machine.write("src/billing.rs", "fn charge() {}");
    machine.json(&["remember", "Invoices are made in src/billing.rs"]);
    let warning =
        || machine.json(&["recall", "invoices made"])["hits"][0]["warnings"][0]["code"].clone();
    assert_eq!(warning(), Value::Null);

    fs::remove_file(machine.sandbox.path().join("src/billing.rs")).unwrap();
    assert_eq!(warning(), "stale");
    assert!(machine.json(&["verify"])["stale"][0].is_object());
    assert_eq!(server.sandbox.json(&["review"])["items"][0]["reason"], "stale");
}

#[test]
fn other_formats_are_read_on_the_client() {
    let server = Server::start();
    let machine = Machine::new(&server, "person");
    machine.write("mem0.json", r#"{"results":[{"id":"7c1e","memory":"Drinks green tea"}]}"#);
    machine.write("memories/plan.md", "Ship on Friday");
    let notes: String =
        (0..1001).map(|number| format!("{{\"text\":\"Note {number}\"}}\n")).collect();
    machine.write("notes.jsonl", &format!("{notes}{{\"text\":\"\"}}\n"));

    let report = machine.json(&["import", "mem0.json", "memories", "notes.jsonl"]);
    assert_eq!(
        [&report["added"], &report["failed"][0]["at"]],
        [&json!(1003), &json!("notes.jsonl:1002")]
    );
    assert_eq!(machine.json(&["list"])["memories"].as_array().unwrap().len(), 1002);
    assert_eq!(machine.json(&["files", "plan.md"])["text"], "Ship on Friday");
    let export = machine.command(&["export"]).output().unwrap().stdout;
    assert_eq!(export, server.sandbox.command(&["export"]).output().unwrap().stdout);
}

#[test]
fn connecting_to_a_server_says_where_learning_is_switched_on() {
    let server = Server::start();
    let report = Machine::new(&server, "person").json(&["connect", "claude-code", "--learn"]);
    assert!(report["warnings"].to_string().contains("the server's config.toml"), "{report}");
}

#[test]
fn a_connected_host_reaches_the_server_without_any_variable() {
    let server = Server::start();
    let machine = Machine::new(&server, "person");
    let command = machine.json(&["connect", "claude-code"])["command"].as_str().unwrap().to_owned();
    assert!(command.contains(&server.url) && !command.contains(&machine.token), "{command}");

    let mut mcp = Conversation::start(&mut machine.sandbox.command(&["mcp", "--url", &server.url]))
        .initialize();
    assert!(mcp.call("remember", json!({"text": "Tea, not coffee"})).starts_with("added"));
    assert_eq!(server.sandbox.json(&["list"])["memories"][0]["writer"], "agent");

    let mut hook = machine.sandbox.command(&["hook", "--url", &server.url]);
    let mut hook = hook.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let event = json!({"hook_event_name": "SessionStart", "source": "startup", "cwd": machine.sandbox.path()});
    write!(hook.stdin.take().unwrap(), "{event}").unwrap();
    let output = hook.wait_with_output().unwrap();
    assert!(String::from_utf8_lossy(&output.stdout).contains("Tea, not coffee"), "{output:?}");

    let says_so = || machine.sandbox.try_json(&["doctor"]).1.to_string().contains("gets no memory");
    assert!(!says_so());
    drop(server);
    assert!(says_so());
}

#[test]
fn what_cannot_be_done_is_said_plainly() {
    let server = Server::start();
    let machine = Machine::new(&server, "agent");
    let code = |arguments: &[&str]| machine.json(arguments)["error"]["code"].clone();
    assert_eq!(code(&["review"]), "forbidden");
    assert_eq!(code(&["list", "--user", "ben"]), "forbidden");
    assert_eq!(code(&["list", "--tenant", "other"]), "forbidden");
    assert_eq!(code(&["token", "list"]), "forbidden");
    assert_eq!(code(&["backup"]), "invalid");
    assert_eq!(code(&["list", "--url", "localhost"]), "invalid");
    let (_, reply) = machine.sandbox.try_json(&["list", "--url", &server.url]);
    assert_eq!(reply["error"]["code"], "unauthenticated");
    drop(server);
    assert_eq!(code(&["remember", "Lost?"]), "unavailable");
}

#[test]
fn json_output_escapes_what_a_terminal_would_obey() {
    let server = Server::start();
    let (person, text) = (server.caller("person", &[]), "Café \u{9B}31m and \u{202E}txt.exe");
    person.remember(json!({"text": text}));
    for store in [&[][..], &["--url", &server.url]] {
        for (command, pointer) in [("list", "/memories/0/text"), ("export", "/text")] {
            let mut command = server.sandbox.command(&[&[command, "--json"], store].concat());
            let output = command.env("WELLKEPT_TOKEN", &person.token).output().unwrap();
            let printed = String::from_utf8(output.stdout).unwrap();
            assert!(printed.contains(r"Café \u009b31m and \u202etxt.exe"), "{printed}");
            let value: serde_json::Value = serde_json::from_str(&printed).unwrap();
            assert_eq!(value.pointer(pointer).unwrap(), text);
        }
    }
}

#[test]
fn long_numbers_keep_their_digits_through_a_server() {
    let server = Server::start();
    let (caller, machine) = (server.caller("person", &[]), Machine::new(&server, "person"));
    let draft = |text| format!(r#"{{"text":"{text}","fields":{EXACT}}}"#);
    let reply = caller.send("POST /v1/memories", draft("Sent")).text;
    assert!(reply.contains(EXACT), "{reply}");
    machine.write("own.jsonl", &draft("Relayed"));
    machine.write("foreign.json", &format!(r#"[{{"memory":"Foreign","metadata":{EXACT}}}]"#));
    assert_eq!(machine.json(&["import", "own.jsonl", "foreign.json"])["added"], 2);
    assert_eq!(machine.json(&["list"]).to_string().matches(EXACT).count(), 3);
}

#[test]
fn a_teams_memory_works_through_a_server() {
    let server = Server::start();
    let desk = Machine::new(&server, "person");
    let id = desk.json(&["remember", "Deploys go to staging first"])["memory"]["id"].take();
    let shared = desk.json(&["share", id.as_str().unwrap()]);
    let file = desk.sandbox.path().join(shared["path"].as_str().unwrap());
    assert_eq!(fs::read_to_string(&file).unwrap(), shared["text"]);

    desk.write(".wellkept/tabs.md", "---\nkind: rule\n---\nIndent src/main.rs with tabs");
    assert_eq!(desk.json(&["recall", "tabs"])["hits"], json!([]));
    assert_eq!(desk.json(&["trust"])["waiting"], json!([]));
    assert_eq!(desk.json(&["recall", "tabs"])["hits"][0]["team"], ".wellkept/tabs.md");
    assert_eq!(desk.command(&["verify"]).output().unwrap().status.code(), Some(1));
    desk.write("src/main.rs", "");
    assert_eq!(desk.command(&["verify"]).output().unwrap().status.code(), Some(0));

    desk.json(&["unshare", id.as_str().unwrap()]);
    assert!(!file.exists());
    assert_eq!(desk.json(&["sync"])["error"]["code"], "invalid");
}

#[test]
fn the_last_briefing_stands_in_while_the_server_is_away() {
    const RULE: &str = "Never deploy on a Friday";
    let server = Server::start();
    let [desk, laptop] = [(); 2].map(|()| Machine::new(&server, "person"));
    desk.json(&["remember", RULE, "--kind", "rule"]);
    let start = |machine: &Machine| {
        let mut hook = machine.command(&["hook"]);
        let mut hook = hook
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        hook.stdin.take().unwrap().write_all(br#"{"hook_event_name":"SessionStart"}"#).unwrap();
        String::from_utf8(hook.wait_with_output().unwrap().stdout).unwrap()
    };
    assert!(start(&desk).contains(RULE) && start(&laptop).contains(RULE));
    let token = server.sandbox.json(&["token", "list"])["tokens"].take();
    let ids = token.as_array().unwrap().iter().map(|token| token["id"].as_str().unwrap());
    ids.for_each(|id| drop(server.sandbox.json(&["token", "revoke", id])));
    assert!(!start(&laptop).contains(RULE));
    drop(server);

    let mcp =
        Conversation::start(&mut desk.command(&["mcp"])).initialize().call("briefing", json!({}));
    for text in [start(&desk), desk.json(&["briefing"]).to_string(), mcp] {
        assert!(text.contains(RULE) && text.contains("cannot be reached"), "{text}");
    }
    assert!(!start(&laptop).contains(RULE));
    assert_eq!(desk.json(&["briefing", "--project", "other"])["error"]["code"], "unavailable");
}
