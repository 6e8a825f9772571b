//! What holds for the schema as a whole, whatever steps are added to it.

use crate::domain::Draft;
use std::{collections::BTreeSet, env, fs, io::Read, process};

use super::*;
use crate::{
    api::Engine,
    domain::{Role, SpaceId},
    features::read::Filter,
    store::listing::LATEST_CLAIMS,
};

/// Tells a child process which store to open.
const HOME_VARIABLE: &str = "WELLKEPT_TEST_OUTDATED_HOME";

/// A space and a memory, as the first format stored them.
const FIRST_ROWS: &str = r#"
    INSERT INTO spaces (tenant, owner, epoch, change, last_seq)
    VALUES ('default', 'default', 7, 1, 1);
    INSERT INTO memories (space, seq, id, status, kind, source, project,
        digest, pinned, updated, bytes, document)
    VALUES (1, 1, 'abcdefghjkmn', 'active', 'fact', 'user', '',
        x'00', 0, 0, 23, '{"id":"abcdefghjkmn","text":"The ferry leaves at six","kind":"fact",
        "source":"user","at":"2026-01-01T00:00:00Z","status":"active","writer":"person",
        "version":1,"created":"2026-01-01T00:00:00Z","updated":"2026-01-01T00:00:00Z"}');"#;

fn store_at_step(home: &Path, step: usize) {
    let connection = Connection::open(home.join("wellkept.db")).unwrap();
    enable_log(&connection).unwrap();
    let script = [migrations::STEPS[0], FIRST_ROWS].concat() + &migrations::STEPS[1..step].concat();
    connection.execute_batch(&migrations::spell(&script, &DIALECT)).unwrap();
    connection.pragma_update(None, "user_version", step as u32).unwrap();
}

fn column(home: &Path, sql: &str) -> BTreeSet<String> {
    let connection = Connection::open(home.join("wellkept.db")).unwrap();
    let mut statement = connection.prepare(sql).unwrap();
    statement.query_map([], |row| row.get(0)).unwrap().map(Result::unwrap).collect()
}

fn schema(home: &Path) -> BTreeSet<String> {
    column(home, "SELECT sql FROM sqlite_schema WHERE sql IS NOT NULL")
}

fn texts(engine: &Engine) -> Vec<String> {
    let page =
        engine.space(SpaceId::default(), Role::Person).unwrap().list(&Filter::default()).unwrap();
    page.memories.into_iter().map(|memory| memory.text).collect()
}

#[test]
fn erasing_a_space_covers_every_table_that_is_not_the_stores_own() {
    let home = tempfile::tempdir().unwrap();
    Engine::builder().open(&home).unwrap();
    let mut tables = column(home.path(), "SELECT name FROM sqlite_schema WHERE type = 'table'");
    // A table belongs here only if it holds nothing that a user or an agent wrote.
    let own = ["spaces", "counters", "erasures", "tokens", "policies", "sqlite_sequence"];
    let security = ["keys", "properties", "accesses", "sessions"];
    for own in own.into_iter().chain(security).chain(["sync", "sync_files", "replicas"]) {
        assert!(tables.remove(own));
    }
    assert_eq!(tables, migrations::space_tables().map(str::to_owned).collect());
}

#[test]
fn two_processes_bring_a_store_from_every_earlier_step_up_to_date() {
    if let Some(home) = env::var_os(HOME_VARIABLE) {
        // Both children start when the parent closes their input.
        std::io::stdin().read_to_end(&mut Vec::new()).unwrap();
        assert_eq!(texts(&Engine::builder().open(home).unwrap()), ["The ferry leaves at six"]);
        return;
    }
    let this_test = std::thread::current().name().unwrap().to_owned();
    let fresh = tempfile::tempdir().unwrap();
    Engine::builder().open(&fresh).unwrap();
    for step in 1..migrations::LATEST {
        let home = tempfile::tempdir().unwrap();
        store_at_step(home.path(), step);
        let mut children = [(); 2].map(|()| {
            let mut command = process::Command::new(env::current_exe().unwrap());
            command.args(["--exact", &this_test]).env(HOME_VARIABLE, home.path());
            command.stdin(process::Stdio::piped()).stdout(process::Stdio::piped()).spawn().unwrap()
        });
        children.iter_mut().for_each(|child| drop(child.stdin.take()));
        for child in children {
            let output = child.wait_with_output().unwrap();
            assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stdout));
        }
        assert_eq!(schema(home.path()), schema(fresh.path()), "from step {step}");

        let engine = Engine::builder().open(&home).unwrap();
        let backups = engine.backups().list().unwrap();
        let occasions: Vec<_> = backups.iter().map(|backup| backup.occasion).collect();
        assert_eq!(occasions, [Occasion::BeforeMigration]);
        engine.backups().restore(&backups[0].name).unwrap();
        assert_eq!(schema(home.path()), schema(fresh.path()), "restored from step {step}");
        assert_eq!(texts(&engine), ["The ferry leaves at six"]);
    }
}

#[test]
fn an_erasure_reaches_a_backup_in_an_earlier_format() {
    let home = tempfile::tempdir().unwrap();
    store_at_step(home.path(), 1);
    let engine = Engine::builder().open(&home).unwrap();
    let name = engine.backups().list().unwrap().remove(0).name;
    let space = engine.space(SpaceId::default(), Role::Person).unwrap();
    assert!(space.erase(&crate::EraseTarget::Id("abc".into())).unwrap().clean_up.complete);
    let bytes = fs::read(home.path().join(format!("backups/{name}.db"))).unwrap();
    assert!(!String::from_utf8_lossy(&bytes).contains("ferry"));
}

#[test]
fn a_store_from_a_later_version_is_refused_untouched() {
    let home = tempfile::tempdir().unwrap();
    store_at_step(home.path(), migrations::LATEST);
    let path = home.path().join("wellkept.db");
    let later = migrations::LATEST as u32 + 1;
    Connection::open(&path).unwrap().pragma_update(None, "user_version", later).unwrap();
    let before = fs::read(&path).unwrap();
    let error = Engine::builder().open(&home).unwrap_err();
    assert!(error.to_string().contains("upgrade Wellkept"), "{error}");
    assert_eq!(fs::read(&path).unwrap(), before);
}

#[test]
fn the_latest_claims_are_read_from_an_index_in_its_order() {
    let home = tempfile::tempdir().unwrap();
    Engine::builder().open(&home).unwrap();
    let connection = Connection::open(home.path().join("wellkept.db")).unwrap();
    let sql = format!(
        "EXPLAIN QUERY PLAN SELECT document FROM memories m WHERE m.space = ?1 AND {LATEST_CLAIMS}"
    );
    let mut statement = connection.prepare(&sql).unwrap();
    let plan = statement.query_map((1, "rule", 10), |row| row.get::<_, String>(3)).unwrap();
    let plan: Vec<_> = plan.map(Result::unwrap).collect();
    assert_eq!(plan, ["SEARCH m USING INDEX memories_latest (space=? AND kind=?)"]);
}

#[test]
fn a_query_that_omits_its_space_does_not_run() {
    let home = tempfile::tempdir().unwrap();
    let space =
        Engine::builder().open(&home).unwrap().space(SpaceId::default(), Role::Person).unwrap();
    space.remember(Draft::new("The ferry leaves at six")).unwrap();
    for sql in ["DELETE FROM memories", "DELETE FROM memories WHERE seq = ?1"] {
        let refusal = space.0.write(|commit| commit.tx().execute(sql, &[])).unwrap_err();
        assert!(refusal.to_string().contains("omits its space"), "{refusal}");
    }
}
