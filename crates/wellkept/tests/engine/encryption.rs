//! A sealed store works as a plain one does, and shows no word to whoever has its files.

use std::{path::Path, process::Command};

use serde_json::json;
use wellkept::{
    CaptureRequest, Encryption, Engine, EraseTarget, Message, Outcome, Space, SyncRequest,
    TaskAction, TaskRequest, UpkeepRequest,
};

use crate::support::{
    NOWHERE, SEALED_VARIABLE, Store, agent, briefing, export, key, new_text, person, recalled,
    texts, write,
};

/// Is in every text that [`fill`] stores.
const WORD: &str = "quokka";

fn open(store: &Store, letter: &str) -> Engine {
    store.try_open(Engine::builder().key(key(letter))).unwrap()
}

fn sync(space: &Space, folder: &Path) -> Vec<String> {
    let mut request = SyncRequest::default();
    request.folder = Some(folder.to_owned());
    space.sync(&request).unwrap().warnings
}

fn keyed(space: &Space, text: &str) -> Outcome {
    write(space, json!({"text": text, "key": "quokka food", "fields": {"quokka": "quokka"}}))
        .outcome
}

/// Puts something into every table that can hold a word.
pub fn fill(home: &Path, engine: &Engine) -> Space {
    let space = person(engine).in_project("quokka-pen").unwrap();
    sync(&space, &home.join("folder"));
    keyed(&space, "The quokka eats figs");
    keyed(&space, "The quokka eats leaves");
    let id = write(&space, json!({"text": "Shut the quokka gate", "tags": [WORD]}))
        .memory
        .id
        .to_string();
    agent(&space).forget(&id, Some("The quokka has left")).unwrap();
    space
        .once(WORD, WORD.as_bytes(), |space| space.edit(&id, new_text("Lock the quokka gate")))
        .unwrap();
    write(&space.in_project("quokka-old").unwrap(), json!({"text": "The quokka sleeps"}));
    space.merge_projects("quokka-old", "quokka-pen").unwrap();
    for path in ["/memories/quokka/b.md", "/memories/quokka/a/quokka.md", "/memories/quokka.md"] {
        assert!(
            !space.tool(json!({"command": "create", "path": path, "file_text": WORD})).is_error
        );
    }
    let start = TaskAction::Start {
        goal: "Weigh the quokka".into(),
        setup: None,
        items: Vec::new(),
        person_verifies: false,
    };
    space.task(TaskRequest::new(WORD, start)).unwrap();
    let mut said = CaptureRequest::default();
    said.messages = vec![
        Message::new("user", "Fix the quokka fence"),
        Message::new("assistant", "Shall we use quokka wire?"),
    ];
    space.learn(&said).unwrap();
    (said.thread, said.ended) = (Some(WORD.into()), true);
    space.learn(&said).unwrap();
    space.upkeep_if_due().unwrap();
    if engine.backups().list().is_ok() {
        engine.backups().take().unwrap();
    }
    sync(&space, &home.join("folder"));
    space
}

/// What the store says when it is asked in every way that looks a word up.
pub fn answers(space: &Space) -> String {
    let folder = space.tool(json!({"command": "view", "path": "/memories/quokka"})).content;
    let task = space.task(TaskRequest::new(WORD, TaskAction::Resume { page: None })).unwrap().text;
    let again: wellkept::Memory = space.once(WORD, WORD.as_bytes(), |_| unreachable!()).unwrap();
    let (projects, review) = (space.projects().unwrap(), space.review().unwrap());
    let renamed = space.in_project("quokka-old").unwrap().project().map(String::from);
    let key = space.show_key("Quokka food").unwrap().text;
    json!([export(space), briefing(space), folder, task, again, projects, review, renamed, key])
        .to_string()
}

#[test]
fn every_other_test_passes_on_a_sealed_store() {
    let mut suite = Command::new(std::env::current_exe().unwrap());
    suite.args(["--skip", "postgres::", "--skip", "encryption::", "--skip", "vault::"]);
    // These rewrite the words in a sync folder.
    suite.args(["--skip", "a_file_that_cannot_be_taken", "--skip", "what_arrives_passes_the_gate"]);
    let output = suite.env(SEALED_VARIABLE, "1").output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stdout));
}

#[test]
fn a_store_that_is_made_with_a_key_never_holds_a_word() {
    let store = Store::new();
    let engine = open(&store, "a");
    let space = fill(store.home(), &engine);
    assert_eq!(engine.encryption().unwrap(), Encryption::Sealed);
    assert!(answers(&space).contains("Weigh the quokka"));
    assert_eq!(store.files_holding(WORD), NOWHERE);
}

#[test]
fn encrypting_changes_no_answer_and_leaves_no_word() {
    let store = Store::new();
    let plain = fill(store.home(), &store.try_open(Engine::builder()).unwrap());
    let (before, engine) = (answers(&plain), open(&store, "a"));
    let space = person(&engine).in_project("quokka-pen").unwrap();
    assert_eq!((engine.encryption().unwrap(), &answers(&space)), (Encryption::Plain, &before));
    assert!(store.files_holding(WORD).len() >= 2);

    let sealing = engine.encrypt().unwrap();
    assert_eq!((sealing.spaces, sealing.clean_up.complete), (1, true));
    assert_eq!(store.files_holding(WORD), NOWHERE);
    assert_eq!((engine.encryption().unwrap(), answers(&space)), (Encryption::Sealed, before));
    assert_eq!(keyed(&space, "The quokka eats leaves"), Outcome::Unchanged);
    assert_eq!(write(&space, json!({"text": "The quokka sleeps"})).outcome, Outcome::Unchanged);
    assert_eq!(recalled(&space, "leaves"), ["The quokka eats leaves"]);
    space.upkeep(&UpkeepRequest::default()).unwrap();
    assert_eq!(engine.encrypt().unwrap().spaces, 0);

    // A process that was running without the key can neither read nor add plain text.
    assert!(plain.show_key("quokka food").unwrap_err().to_string().contains("no key was given"));
    assert!(plain.remember(wellkept::Draft::new(WORD)).is_err());
    if store.has_backups() {
        engine.backups().restore(&engine.backups().list().unwrap()[0].name).unwrap();
        assert_eq!(space.show_key("quokka food").unwrap().text, "The quokka eats leaves");
    }
}

#[test]
fn a_wrong_or_missing_key_is_an_error() {
    let store = Store::new();
    open(&store, "a");
    for (builder, cause) in [
        (Engine::builder(), "no key was given"),
        (Engine::builder().key(key("b")), "the key is wrong"),
    ] {
        let error = store.try_open(builder).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
    assert!("too short".parse::<wellkept::MasterKey>().is_err());
}

#[test]
fn rotating_rewrites_no_memory_and_takes_the_backups_and_other_machines_along() {
    let (store, laptop) = (Store::new(), Store::in_sqlite());
    let (engine, folder) = (open(&store, "a"), store.home().join("folder"));
    let before = answers(&fill(store.home(), &engine));
    let replica = store.try_open(Engine::builder().key(key("a")).key(key("b"))).unwrap();
    let keep = "CREATE TABLE kept AS SELECT document FROM memories";
    assert!(store.run_sql(keep, keep));

    assert_eq!(engine.rotate_key(&key("b")).unwrap().spaces, 1);
    // The insertion fails if any document has changed.
    let compare = "INSERT INTO properties SELECT 'changed', NULL FROM memories WHERE document NOT IN (SELECT document FROM kept)";
    assert!(store.run_sql(compare, compare));
    assert!(store.try_open(Engine::builder().key(key("a"))).is_err());
    let engine = open(&store, "b");
    for engine in [&engine, &replica] {
        assert_eq!(answers(&person(engine).in_project("quokka-pen").unwrap()), before);
    }

    let other = open(&laptop, "a");
    assert!(
        sync(&person(&other), &folder)
            .iter()
            .any(|warning| warning.contains("a key that this machine does not have"))
    );
    other.rotate_key(&key("b")).unwrap();
    assert_eq!(recalled(&person(&other).in_project("quokka-pen").unwrap(), "leaves").len(), 1);
    if store.has_backups() {
        engine.backups().restore(&engine.backups().list().unwrap()[0].name).unwrap();
        assert_eq!(texts(&person(&open(&store, "b")).in_project("quokka-pen").unwrap()).len(), 4);
    }
}

#[test]
fn a_plain_backup_is_sealed_as_it_is_restored() {
    let (store, elsewhere) = (Store::in_sqlite(), Store::in_sqlite());
    write(&person(&elsewhere.open()), json!({"text": WORD}));
    let name = elsewhere.open().backups().take().unwrap().name;
    let engine = open(&store, "a");
    engine.backups().take().unwrap();
    let foreign = store.home().join("backups/old.db");
    std::fs::copy(elsewhere.home().join(format!("backups/{name}.db")), &foreign).unwrap();

    engine.backups().restore("old").unwrap();
    assert_eq!(texts(&person(&engine)), [WORD]);
    assert_eq!(store.files_holding(WORD), [foreign]);
}

#[test]
fn an_erased_space_goes_on_under_a_new_key_in_every_process() {
    let store = Store::new();
    let (space, other) = (fill(store.home(), &open(&store, "a")), person(&open(&store, "a")));
    write(&other, json!({"text": "Before"}));
    assert!(space.erase(&EraseTarget::All).unwrap().clean_up.complete);
    write(&other, json!({"text": "After"}));
    assert_eq!(texts(&space), ["After"]);
    assert_eq!(space.sync(&SyncRequest::default()).unwrap().sent, 1);
}
