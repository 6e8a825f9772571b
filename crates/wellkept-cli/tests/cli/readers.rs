//! Inputs that are large, or that must come through exactly.

use std::fs;

use serde_json::{Value, json};

use crate::support::Sandbox;

/// Numbers that a float cannot hold, or would spell otherwise.
pub const EXACT: &str = r#"{"iccid":89014103211118510720,"debt":-170141183460469231731687303715884105729,"pi":3.14159265358979323846264338,"price":[1.10,0.00000001]}"#;

fn import(sandbox: &Sandbox, name: &str, content: &str) -> Value {
    fs::write(sandbox.path().join(name), content).unwrap();
    sandbox.try_json(&["import", name]).1
}

fn export(sandbox: &Sandbox) -> String {
    String::from_utf8(sandbox.command(&["export"]).output().unwrap().stdout).unwrap()
}

fn zeros(count: usize) -> String {
    format!("[{}0]", "0,".repeat(count))
}

#[test]
fn long_numbers_keep_their_digits() {
    let sandbox = Sandbox::without_model();
    import(&sandbox, "own.jsonl", &format!(r#"{{"text":"Imported","fields":{EXACT}}}"#));
    let fields: Value = EXACT.parse().unwrap();
    sandbox.mcp().call("remember", json!({"text": "Sent by an agent", "fields": fields}));
    for memory in sandbox.json(&["list"])["memories"].as_array().unwrap() {
        let shown = sandbox.json(&["show", memory["id"].as_str().unwrap()]);
        assert!(shown.to_string().contains(EXACT), "{shown}");
    }

    let elsewhere = Sandbox::without_model();
    assert_eq!(import(&elsewhere, "export.jsonl", &export(&sandbox))["added"], 2);
    assert_eq!(export(&elsewhere).matches(EXACT).count(), 2);
}

#[test]
fn an_export_with_empty_files_imports_whole() {
    let sandbox = Sandbox::without_model();
    let mut tool = sandbox.converse(&["tool"]);
    for (name, text) in [("empty", ""), ("blank", " \n")] {
        let path = format!("/memories/{name}.md");
        tool.send(&json!({"command": "create", "path": path, "file_text": text}));
        assert_eq!(tool.receive()["is_error"], false);
    }
    let exported = export(&sandbox);
    let as_list: Vec<Value> = exported.lines().map(|line| line.parse().unwrap()).collect();
    for (name, content) in
        [("a.jsonl", exported.clone()), ("a.json", format!("{:#}", json!(as_list)))]
    {
        let elsewhere = Sandbox::without_model();
        assert_eq!(import(&elsewhere, name, &content)["failed"], json!([]));
        assert_eq!(export(&elsewhere), exported);
    }
}

#[test]
fn a_record_with_too_many_values_is_refused_and_the_rest_is_kept() {
    let sandbox = Sandbox::without_model();
    let huge = format!(r#"{{"text":"x","fields":{{"a":{}}}}}"#, zeros(400_000));
    for (name, content) in [
        ("a.jsonl", format!("{huge}\n{{\"text\":\"After a line\"}}\n")),
        ("a.json", format!("[\n{huge},\n{{\"text\":\"After a record\"}}]")),
    ] {
        let report = import(&sandbox, name, &content);
        assert_eq!(report["added"], 1);
        assert!(report["failed"].to_string().contains("400000 values"), "{report}");
    }
    let report =
        import(&sandbox, "a.csv", &format!("text,tags\nTea,food\n{}", ",".repeat(600_000)));
    assert!(report["failed"].to_string().contains("500000 cells"), "{report}");
}

#[test]
fn a_dump_on_one_line_may_have_more_values_than_a_record() {
    let record = |number| format!(r#"{{"memory":"Note {number}","score":{}}}"#, zeros(100_000));
    let dump = format!(r#"{{"results":[{}]}}"#, [1, 2, 3, 4, 5].map(record).join(","));
    assert_eq!(import(&Sandbox::without_model(), "dump.jsonl", &dump)["added"], 5);
}

#[test]
fn a_history_may_have_more_values_than_a_record_but_not_any_number() {
    let sandbox = Sandbox::without_model();
    sandbox.json(&["remember", "Readings"]);
    let mut version: Value = export(&sandbox).parse().unwrap();
    version["fields"] = json!({"readings": vec![0; 5000]});
    let line = |count: usize| {
        let mut line = version.clone();
        (line["version"], line["text"]) = (json!(2), json!("Later readings"));
        let history = vec![version.to_string(); count].join(",");
        format!(r#"{{"history":[{history}],{}"#, &line.to_string()[1..])
    };
    let report = import(&sandbox, "long.jsonl", &line(250));
    assert!(report["failed"].to_string().contains("`history`: the JSON is over"), "{report}");
    assert_eq!(import(&sandbox, "long.jsonl", &line(90))["updated"], 1);
}

#[test]
fn a_long_transcript_is_captured_in_parts_with_nothing_lost() {
    let sandbox = Sandbox::without_model();
    let row = |role, text: &str| json!({"type": role, "message": {"role": role, "content": text}});
    let padding = format!("<system-reminder>{}</system-reminder>Done.", "x".repeat(1 << 20));
    let rows: Vec<_> = (0..4)
        .flat_map(|port| {
            [row("user", &format!("Remember that gate {port} is shut")), row("assistant", &padding)]
        })
        .map(|row| row.to_string())
        .collect();
    fs::write(sandbox.path().join("long.jsonl"), rows.join("\n")).unwrap();
    let (output, captured) = sandbox.try_json(&["capture", "long.jsonl"]);
    assert_eq!(
        (&captured["turns"], captured["proposals"].as_array().unwrap().len()),
        (&json!(8), 4)
    );
    assert!(!String::from_utf8_lossy(&output.stderr).contains("left out"), "{output:?}");
}
