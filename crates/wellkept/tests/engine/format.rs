//! A process that outlives a change of the store's format must not go on writing.

use wellkept::{Draft, ErrorCode};

use crate::support::{Store, person, recalled, remember, texts};

#[test]
fn a_running_process_stops_writing_once_another_has_migrated_the_store() {
    let store = Store::new();
    let space = person(&store.open());
    let id = remember(&space, "The ferry leaves at six");
    assert!(store.run_sql("PRAGMA user_version = 99", "UPDATE wellkept_format SET version = 99"));

    let refusals = [
        space.remember(Draft::new("The bus leaves at seven")).unwrap_err(),
        space.forget(&id, None).unwrap_err(),
        space.reindex(&|_, _| {}).unwrap_err(),
        space.upkeep(&Default::default()).unwrap_err(),
    ];
    for refusal in refusals {
        assert_eq!(refusal.code(), ErrorCode::Unavailable);
        assert!(refusal.to_string().contains("upgrade Wellkept"), "{refusal}");
    }
    assert_eq!(recalled(&space, "ferry"), texts(&space));
    assert_eq!(space.show(&id).unwrap().last_used, None);
}

/// Release 0.1.0 checks the format only on opening, but begins every write with this statement.
#[test]
fn the_first_release_cannot_begin_a_write() {
    const BEGIN: &str = "
        INSERT INTO spaces (tenant, owner, epoch, change, last_seq) VALUES ('default', 'default', 1, 1, 0)
        ON CONFLICT (tenant, owner) DO UPDATE SET change = spaces.change + 1";
    const HARMLESS: &str = "UPDATE spaces SET owner = owner";
    let store = Store::new();
    remember(&person(&store.open()), "The ferry leaves at six");
    assert!(store.run_sql(HARMLESS, HARMLESS) && !store.run_sql(BEGIN, BEGIN));
}
