//! The binary on PostgreSQL, beside what its scenarios show.

use serde_json::Value;

use crate::{database_server::Server, support::Sandbox};

#[test]
fn both_databases_rank_alike() {
    let (sandbox, server) = (Sandbox::new(), Server::start());
    let (written, copied) = (server.database(), server.database());
    let who = ["The billing service", "Our mobile app", "The data team", "Ünal's laptop"];
    let what = [
        "is deployed every Tuesday",
        "keeps its logs for a month",
        "moved from Python to Rust",
        "needs a new certificate",
        "was slow during the sale",
    ];
    let lines =
        who.map(|who| what.map(|what| format!("{{\"text\": \"{who} {what}\"}}\n")).concat());
    std::fs::write(sandbox.path().join("notes.jsonl"), lines.concat()).unwrap();
    let run = |database: &str, arguments: &[&str]| {
        sandbox.json(&[&["--now", "2026-03-04", "--database", database], arguments].concat())
    };
    run("", &["import", "notes.jsonl"]);
    run(&written, &["import", "notes.jsonl"]);
    assert_eq!(run("", &["copy", "--to", &copied])["rows"]["memories"], 20);

    for query in ["when do we release invoicing?", "log retention", "Ünal programming language"] {
        let ranking = |database: &str| -> Vec<[Value; 2]> {
            let recalled = run(database, &["recall", query, "--limit", "10"]);
            let hits = recalled["hits"].as_array().unwrap().iter();
            hits.map(|hit| [hit["text"].clone(), hit["score"].clone()]).collect()
        };
        let expected = ranking("");
        assert!(!expected.is_empty(), "{query}");
        assert_eq!(ranking(&written), expected);
        assert_eq!(ranking(&copied), expected);
    }
}
