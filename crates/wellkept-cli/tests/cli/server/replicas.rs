//! Two servers on one PostgreSQL database.

use std::{
    collections::BTreeSet,
    sync::{
        Mutex,
        atomic::{AtomicBool, Ordering},
    },
    thread,
    time::Duration,
};

use serde_json::json;

use super::{Caller, Server};
use crate::{database_server, support::Sandbox};

/// Two replicas that start together, and one person's way to each.
fn start(database: &str) -> ([Server; 2], [Caller; 2]) {
    let replica = || {
        let sandbox = Sandbox::without_model();
        let command =
            sandbox.command(&["serve", "--listen", "127.0.0.1:0", "--database", database]);
        Server::spawn(sandbox, command)
    };
    let replicas = thread::scope(|scope| {
        [scope.spawn(replica), scope.spawn(replica)].map(|starting| starting.join().unwrap())
    });
    let token = replicas[0].caller("person", &["--database", database]).token;
    let callers = replicas.each_ref().map(|replica| replica.holder_of(&token));
    (replicas, callers)
}

#[test]
fn what_is_done_on_one_holds_on_the_other_at_once() {
    let postgres = database_server::Server::start();
    let database = postgres.database();
    let (replicas, [one, other]) = start(&database);
    let hits = || other.send("POST /v1/recall", json!({"query": "ferry"})).ok()["hits"].clone();
    assert_eq!(hits(), json!([]));
    let id = one.remember(json!({"text": "The ferry leaves at six"}));
    assert_eq!(hits()[0]["id"], id);

    let create = json!({"command": "create", "path": "/memories/log.md", "file_text": "end\n"});
    one.send("POST /v1/tool", create).ok();
    thread::scope(|scope| {
        for (name, caller) in [("one", &one), ("other", &other)] {
            scope.spawn(move || {
                for number in 0..20 {
                    let edit = json!({"command": "str_replace", "path": "/memories/log.md",
                        "old_str": "end", "new_str": format!("entry {name} {number}\nend")});
                    assert_eq!(caller.send("POST /v1/tool", edit).ok()["is_error"], false);
                }
            });
        }
    });
    let view = json!({"command": "view", "path": "/memories/log.md"});
    assert_eq!(other.send("POST /v1/tool", view).text.matches("entry").count(), 40);

    let tokens = |arguments: &[&str]| {
        replicas[0].sandbox.json(&[&["--database", &database, "token"], arguments].concat())
    };
    tokens(&["revoke", tokens(&["list"])["tokens"][0]["id"].as_str().unwrap()]);
    for caller in [one, other] {
        assert_eq!(caller.get("/v1/stats").refusal(), "401 unauthenticated");
    }
}

#[test]
fn acknowledged_writes_outlive_a_replica_and_a_crash_of_the_database() {
    let postgres = database_server::Server::start();
    let ([mut doomed, _survivor], callers) = start(&postgres.database());
    let (acknowledged, finished) = (Mutex::new(BTreeSet::new()), AtomicBool::new(false));
    let more_are_acknowledged = || {
        let count = || acknowledged.lock().unwrap().len();
        let goal = count() + 20;
        (0..6000).any(|_| {
            thread::sleep(Duration::from_millis(20));
            count() >= goal
        })
    };
    let served = thread::scope(|scope| {
        for writer in 0..4 {
            let (caller, acknowledged, finished) = (&callers[writer % 2], &acknowledged, &finished);
            scope.spawn(move || {
                for number in (0..).take_while(|_| !finished.load(Ordering::Relaxed)) {
                    let text = format!("Parcel {number} went out by door {writer}");
                    let reply = caller.try_send("POST /v1/memories", json!({"text": text}));
                    if reply.is_ok_and(|reply| reply.status == 200) {
                        acknowledged.lock().unwrap().insert(text);
                    }
                    thread::sleep(Duration::from_millis(20));
                }
            });
        }
        let by_both = more_are_acknowledged();
        let by_one = doomed.child.kill().is_ok() && more_are_acknowledged();
        let run = |command| postgres.script(command).status().is_ok_and(|status| status.success());
        let after_the_crash = run("crash") && run("resume") && more_are_acknowledged();
        finished.store(true, Ordering::Relaxed);
        [by_both, by_one, after_the_crash]
    });
    assert_eq!(served, [true; 3]);

    let export = callers[1].get("/v1/export").text;
    let acknowledged = acknowledged.into_inner().unwrap();
    let lost: Vec<_> = acknowledged.iter().filter(|text| !export.contains(*text)).collect();
    assert_eq!(lost, [""; 0]);
}
