//! An import that returns before it is encoded.

use std::{fs, thread, time::Duration};

use serde_json::json;

use crate::support::Sandbox;

fn write_notes(sandbox: &Sandbox) {
    let notes = (0..300).map(|number| format!("Locker {number} is empty"));
    let notes = notes.chain(["My puppy is called Rex".into()]);
    let lines: String = notes.map(|text| format!("{}\n", json!({"text": text}))).collect();
    fs::write(sandbox.path().join("notes.jsonl"), lines).unwrap();
}

fn locks(sandbox: &Sandbox) -> Vec<std::path::PathBuf> {
    let files = fs::read_dir(sandbox.home()).unwrap().map(|entry| entry.unwrap().path());
    files.filter(|path| path.to_string_lossy().contains("encoding-")).collect()
}

/// Waits for the process that encodes, and checks that it has done so.
fn await_vectors(sandbox: &Sandbox) {
    for _ in (0..1200).take_while(|_| !locks(sandbox).is_empty()) {
        thread::sleep(Duration::from_millis(100));
    }
    let recalled = sandbox.json(&["recall", "what is the name of my dog?"]);
    assert_eq!(recalled.get("warnings"), None);
    assert_eq!(recalled["hits"][0]["text"], "My puppy is called Rex");
}

#[test]
fn another_process_encodes_an_import_and_any_command_starts_it_again_after_a_kill() {
    let sandbox = Sandbox::new();
    write_notes(&sandbox);
    assert_eq!(sandbox.json(&["import", "--background", "notes.jsonl"])["unencoded"], 301);
    let lock = locks(&sandbox).pop().unwrap();
    await_vectors(&sandbox);

    // A kill leaves memories without vectors, and a file that nobody holds.
    let killed = Sandbox::new();
    write_notes(&killed);
    killed.json(&["import", "--model", "none", "notes.jsonl"]);
    fs::write(killed.home().join(lock.file_name().unwrap()), "").unwrap();
    killed.json(&["list", "--model", "none"]);
    killed.json(&["list"]);
    await_vectors(&killed);
    assert_eq!(killed.json(&["reindex", "--missing"])["unencoded"], 0);
}
