//! Several processes on one store.

use std::{sync::Barrier, thread};

use serde_json::json;

use crate::support::Sandbox;

#[test]
fn four_processes_keep_every_write_and_see_each_others() {
    const WORKERS: [&str; 4] = ["alder", "birch", "cedar", "dogwood"];
    let sandbox = Sandbox::without_model();
    let all_written = Barrier::new(WORKERS.len());
    thread::scope(|scope| {
        for worker in WORKERS {
            let (sandbox, all_written) = (&sandbox, &all_written);
            scope.spawn(move || {
                let mut server = sandbox.mcp();
                let save =
                    |n| server.call("remember", json!({"text": format!("{worker} note {n}")}));
                let replies: Vec<_> = (0..50).map(save).collect();
                all_written.wait();
                assert!(replies.iter().all(|reply| reply.starts_with("added")), "{replies:?}");
                for other in WORKERS {
                    let found = server.call("recall", json!({"query": other, "limit": 50}));
                    assert_eq!(found.matches(&format!("{other} note")).count(), 50, "{found}");
                }
            });
        }
    });
    assert_eq!(sandbox.texts().len(), 200);
}

#[test]
fn the_same_text_from_four_processes_is_one_memory() {
    let sandbox = Sandbox::new();
    thread::scope(|scope| {
        for _ in 0..3 {
            scope.spawn(|| sandbox.json(&["remember", "QRT owns invoicing"]));
        }
        sandbox.json(&["remember", "qrt owns  invoicing.", "--model", "none"]);
    });
    assert_eq!(sandbox.texts().len(), 1);
}

#[test]
fn reads_finish_while_a_writer_holds_the_lock_and_a_write_waits_its_turn() {
    let sandbox = Sandbox::new();
    sandbox.json(&["remember", "The heron runner builds releases"]);
    let writer = sandbox.database();
    writer.execute_batch("BEGIN IMMEDIATE").unwrap();
    thread::scope(|scope| {
        let save = scope.spawn(|| sandbox.json(&["remember", "Nightly builds run at two"]));
        // The lock is released only after these have answered, so they cannot have waited for it.
        assert_eq!(sandbox.json(&["recall", "heron"])["hits"].as_array().unwrap().len(), 1);
        assert!(sandbox.json(&["briefing"])["text"].as_str().unwrap().contains("heron"));
        assert!(!save.is_finished());
        writer.execute_batch("COMMIT").unwrap();
        assert_eq!(save.join().unwrap()["outcome"], "added");
    });
}

#[test]
fn a_use_that_met_a_writer_is_recorded_with_the_next_read() {
    let sandbox = Sandbox::without_model();
    sandbox.json(&["remember", "The heron runner builds releases"]);
    let last_used = || sandbox.json(&["list"])["memories"][0]["last_used"].clone();
    let mut batch = sandbox.converse(&["recall", "--batch"]);
    let writer = sandbox.database();
    writer.execute_batch("BEGIN IMMEDIATE").unwrap();
    batch.send(&json!({"query": "heron", "at": "2031-01-01T00:00:00Z"}));
    batch.receive();
    assert!(last_used().is_null());

    writer.execute_batch("COMMIT").unwrap();
    batch.send(&json!({"query": "something else"}));
    batch.receive();
    assert_eq!(last_used(), "2031-01-01T00:00:00Z");
}
