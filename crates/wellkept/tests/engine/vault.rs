//! With a vault, an erasure outlives every dump of the store.

use std::fs;

use serde_json::json;
use tempfile::TempDir;
use wellkept::{Engine, EngineBuilder, EraseTarget, ErrorCode, NewToken, Role, Space, SpaceId};

use crate::{
    database_server::Server,
    support::{NOWHERE, Store, key, remember, texts, write},
};

fn of(engine: &Engine, user: &str) -> Space {
    engine.space(SpaceId::new("acme", user).unwrap(), Role::Person).unwrap()
}

fn admin(engine: &Engine) -> Space {
    engine.space(SpaceId::shared("acme").unwrap(), Role::Admin).unwrap()
}

/// Fills a store, has it dumped, and erases in each way. It returns a token that it has revoked.
fn erase_after_a_dump(engine: &Engine, dump: impl FnOnce()) -> String {
    let gone = remember(&of(engine, "ana"), "Gone");
    remember(&of(engine, "ana"), "Stays");
    let first = remember(&of(engine, "ben"), "Ben rows");
    remember(&of(engine, "ben"), "Ben swims");
    remember(&of(engine, "carmilla"), "Carmilla sings");
    let token =
        engine.create_token(&NewToken::new(of(engine, "ana").id().clone(), Role::Agent)).unwrap();
    dump();
    of(engine, "ana").erase(&EraseTarget::Id(gone)).unwrap();
    of(engine, "ben").erase(&EraseTarget::Id(first)).unwrap();
    assert!(of(engine, "ben").erase(&EraseTarget::All).unwrap().clean_up.complete);
    assert!(admin(engine).remove_user("carmilla").unwrap().clean_up.complete);
    engine.revoke_token("acme", token.details.id.as_str()).unwrap();
    token.secret
}

fn assert_still_erased(engine: &Engine, token: &str) {
    assert_eq!(texts(&of(engine, "ana")), ["Stays"]);
    assert_eq!(texts(&of(engine, "ben")), [""; 0]);
    assert_eq!(admin(engine).users().unwrap(), ["ana", "ben"]);
    assert_eq!(engine.authenticate(token, None).unwrap_err().code(), ErrorCode::Unauthenticated);
    remember(&of(engine, "ben"), "Ben is back");
    engine.finish_erasures().unwrap();
    assert_eq!(texts(&of(engine, "ben")), ["Ben is back"]);
}

fn sealed_or_not() -> [EngineBuilder; 2] {
    [Engine::builder().key(key("a")), Engine::builder()]
}

#[test]
fn a_restored_dump_repeats_the_erasures_that_it_missed() {
    let server = Server::start();
    for builder in sealed_or_not() {
        let (builder, url, restored) =
            (builder.vault_database(server.database()), server.database(), server.database());
        let dump = server.folder().join("dump.sql");
        let engine = builder.clone().connect(&url).unwrap();
        let token =
            erase_after_a_dump(&engine, || fs::write(&dump, server.run("dump", &[&url])).unwrap());
        server.run("psql", &[&restored, "--file", dump.to_str().unwrap()]);
        assert_still_erased(&builder.connect(&restored).unwrap(), &token);
        assert!(!server.run("dump", &[&restored]).contains("carmilla"));
    }
}

#[test]
fn so_does_a_copy_of_the_file_and_a_backup() {
    for builder in sealed_or_not() {
        let (store, copy, vault) =
            (Store::in_sqlite(), Store::in_sqlite(), TempDir::new().unwrap());
        let builder = builder.vault(vault.path());
        let engine = store.try_open(builder.clone()).unwrap();
        let mut name = String::new();
        let token = erase_after_a_dump(&engine, || {
            name = engine.backups().take().unwrap().name;
            fs::copy(
                store.home().join(format!("backups/{name}.db")),
                copy.home().join("wellkept.db"),
            )
            .unwrap();
        });
        assert_still_erased(&copy.try_open(builder).unwrap(), &token);
        engine.backups().restore(&name).unwrap();
        assert_still_erased(&engine, &token);
        assert_eq!(store.files_holding("carmilla"), NOWHERE);
    }
}

#[test]
fn an_erased_users_key_is_in_neither_the_dump_nor_the_vault() {
    let (store, vault) = (Store::in_sqlite(), Store::in_sqlite());
    let wrapped = |of: &Store| -> Vec<Vec<u8>> {
        let database = rusqlite::Connection::open(of.home().join("wellkept.db")).unwrap();
        let mut keys = database.prepare("SELECT wrapped FROM keys").unwrap();
        keys.query_map([], |row| row.get(0)).unwrap().map(Result::unwrap).collect()
    };
    write(
        &of(&store.try_open(Engine::builder().key(key("a"))).unwrap(), "ana"),
        json!({"text": "Rows"}),
    );
    let [old] = &wrapped(&store)[..] else { panic!("one space has one key") };

    let engine = store.try_open(Engine::builder().key(key("a")).vault(vault.home())).unwrap();
    assert_eq!((wrapped(&store).len(), &wrapped(&vault)[0]), (0, old));
    assert_eq!(texts(&of(&engine, "ana")), ["Rows"]);
    of(&engine, "ana").erase(&EraseTarget::All).unwrap();
    let bytes: String = old.iter().map(|byte| format!(r"\x{byte:02x}")).collect();
    assert_eq!([store.files_holding(&bytes), vault.files_holding(&bytes)].concat(), NOWHERE);
}

#[test]
fn a_store_opens_only_with_its_own_vault() {
    let (store, vault, other) =
        (Store::in_sqlite(), TempDir::new().unwrap(), TempDir::new().unwrap());
    let refusal = |builder| store.try_open(builder).unwrap_err().to_string();
    assert!(refusal(Engine::builder().vault(store.home())).contains("of its own"));
    store.try_open(Engine::builder().vault(vault.path())).unwrap();
    assert!(refusal(Engine::builder()).contains("name it in WELLKEPT_VAULT"));
    assert!(refusal(Engine::builder().vault(other.path())).contains("another store's"));
}
