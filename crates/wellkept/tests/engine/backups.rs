//! Backups are consistent, bounded in number, and restorable whatever has become of the store.

use std::{fs, path::PathBuf, thread};

use serde_json::json;
use wellkept::{Backup, Engine, EraseTarget, ErrorCode, Occasion};

use crate::support::{Store, person, remember, texts};

fn path_of(store: &Store, backup: &Backup) -> PathBuf {
    store.home().join(format!("backups/{}.db", backup.name))
}

#[test]
fn a_restore_is_seen_by_other_engines_and_can_itself_be_undone() {
    let store = Store::in_sqlite();
    let (engine, other) = (store.open(), person(&store.open()));
    remember(&other, "Lunch is at noon");
    let backup = engine.backups().take().unwrap();
    remember(&other, "Tea is at four");

    let previous = engine.backups().restore(&backup.name).unwrap().previous.unwrap();
    remember(&other, "Supper is at eight");
    assert_eq!(texts(&other), ["Lunch is at noon", "Supper is at eight"]);
    engine.backups().restore(&previous.name).unwrap();
    assert_eq!(texts(&other), ["Lunch is at noon", "Tea is at four"]);
}

#[test]
fn a_backup_taken_among_writes_holds_a_whole_prefix_of_them() {
    let store = Store::in_sqlite();
    let (engine, writer) = (store.open(), person(&store.open()));
    let notes: Vec<_> = (0..40).map(|number| format!("Parcel {number} has arrived")).collect();
    let mut taken = Vec::new();
    thread::scope(|scope| {
        scope.spawn(|| notes.iter().for_each(|note| drop(remember(&writer, note))));
        for _ in 0..4 {
            taken.push((texts(&person(&engine)).len(), engine.backups().take().unwrap()));
        }
    });
    for (acknowledged, backup) in taken {
        engine.backups().restore(&backup.name).unwrap();
        let restored = texts(&writer);
        assert!(restored.len() >= acknowledged && notes.starts_with(&restored));
        assert_eq!(engine.check().unwrap(), [""; 0]);
    }
}

#[test]
fn rotation_keeps_the_newest_even_if_the_clock_jumps_back() {
    let store = Store::in_sqlite();
    let settings = serde_json::from_value(json!({"records": {"backups": 2}})).unwrap();
    let backups = store.open_with(Engine::builder().settings(settings)).backups();
    let [_, second, third] = ["2026-03-03", "2026-03-02", "2026-03-01"].map(|day| {
        store.set_time(day);
        backups.take().unwrap()
    });
    assert_eq!(backups.list().unwrap(), [third, second]);
}

#[test]
fn a_damaged_store_is_restored_without_what_was_erased() {
    let damages: [fn(&mut Vec<u8>); 5] = [
        |bytes| bytes.fill(0x55),
        |bytes| bytes[100..].fill(0x55),
        |bytes| bytes[8192..].fill(0x55),
        |bytes| bytes.truncate(20_000),
        |bytes| bytes.truncate(30),
    ];
    for (damage, held_open) in damages.iter().flat_map(|one| [(one, false), (one, true)]) {
        let store = Store::in_sqlite();
        let engine = store.open();
        remember(&person(&engine), "Lunch is at noon");
        let id = remember(&person(&engine), "The codeword is plumvortex");
        let backup = engine.backups().take().unwrap();
        let copied_away = fs::read(path_of(&store, &backup)).unwrap();
        person(&engine).erase(&EraseTarget::Id(id)).unwrap();
        fs::write(path_of(&store, &backup), copied_away).unwrap();
        let survivor = held_open.then_some(engine);
        let path = store.home().join("wellkept.db");
        let mut bytes = fs::read(&path).unwrap();
        damage(&mut bytes);
        fs::write(&path, &bytes).unwrap();

        let backups = Engine::builder().backups(store.home()).unwrap();
        let previous = backups.restore(&backup.name).unwrap().previous.unwrap();
        assert_eq!(previous.occasion, Occasion::Damaged);
        assert!(fs::read(path_of(&store, &previous)).unwrap() == bytes);
        for engine in survivor.into_iter().chain([store.open()]) {
            assert_eq!(texts(&person(&engine)), ["Lunch is at noon"]);
            assert_eq!(engine.check().unwrap(), [""; 0]);
        }
        assert!(store.files_holding("plumvortex").is_empty());
    }
}

#[test]
fn a_deleted_store_is_restored() {
    let store = Store::in_sqlite();
    remember(&person(&store.open()), "Lunch is at noon");
    let backup = store.open().backups().take().unwrap();
    fs::remove_file(store.home().join("wellkept.db")).unwrap();
    let restored = Engine::builder().backups(store.home()).unwrap().restore(&backup.name).unwrap();
    assert_eq!(restored.previous, None);
    assert_eq!(texts(&person(&store.open())), ["Lunch is at noon"]);
}

#[test]
fn a_store_begun_afresh_is_not_touched_by_the_erasures_of_the_last_one() {
    let store = Store::in_sqlite();
    person(&store.open()).erase(&EraseTarget::All).unwrap();
    fs::remove_file(store.home().join("wellkept.db")).unwrap();
    let engine = store.open();
    remember(&person(&engine), "Lunch is at noon");
    engine.backups().restore(&engine.backups().take().unwrap().name).unwrap();
    assert_eq!(texts(&person(&engine)), ["Lunch is at noon"]);
}

#[test]
fn a_bad_backup_or_name_changes_nothing() {
    let store = Store::in_sqlite();
    let engine = store.open();
    let backup = engine.backups().take().unwrap();
    remember(&person(&engine), "Lunch is at noon");
    let refusal = |name| engine.backups().restore(name).unwrap_err().code();
    assert_eq!(refusal("../wellkept"), ErrorCode::NotFound);
    let whole = fs::read(path_of(&store, &backup)).unwrap();
    for bytes in [&whole[..whole.len() / 2], b"not a store", b""] {
        fs::write(path_of(&store, &backup), bytes).unwrap();
        assert_eq!(refusal(&backup.name), ErrorCode::Invalid);
    }
    assert_eq!(texts(&person(&engine)), ["Lunch is at noon"]);
    assert_eq!(engine.backups().list().unwrap().len(), 1);
}
