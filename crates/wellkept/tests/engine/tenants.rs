//! Tokens, admins, policies, quotas and idempotent writes.

use std::{panic::AssertUnwindSafe, sync::Barrier};

use serde_json::json;
use wellkept::{
    AuditFilter, Draft, Engine, EraseTarget, ErrorCode, NewToken, Outcome, Remembered, Result,
    Role, Space, SpaceId,
};

use crate::support::{Store, draft, person, remember, texts};

fn new_token(tenant: &str, role: Role) -> NewToken {
    NewToken::new(SpaceId::new(tenant, "ada").unwrap(), role)
}

fn sign_in(engine: &Engine, tenant: &str, role: Role) -> Space {
    engine
        .authenticate(&engine.create_token(&new_token(tenant, role)).unwrap().secret, None)
        .unwrap()
}

fn code<T: std::fmt::Debug>(result: Result<T>) -> ErrorCode {
    result.unwrap_err().code()
}

fn set_policy(engine: &Engine, tenant: &str, policy: serde_json::Value) {
    let policy = serde_json::from_value(policy).unwrap();
    sign_in(engine, tenant, Role::Admin).set_tenant_policy(&policy).unwrap();
}

#[test]
fn a_token_works_everywhere_until_it_is_revoked_or_expires() {
    let store = Store::new();
    let (one, other) = (store.open(), store.open());
    let mut new = new_token("acme", Role::Person);
    new.expires = Some("2026-03-05T10:00:00Z".parse().unwrap());
    let [revoked, expiring] = [(); 2].map(|()| one.create_token(&new).unwrap());
    let id = revoked.details.id.to_string();

    let space = other.authenticate(&revoked.secret, None).unwrap();
    remember(&space, "Likes tea");
    assert_eq!(space.audit(&AuditFilter::default()).unwrap().entries[0].actor, id);
    assert_eq!(code(space.remember(Draft::new(&revoked.secret))), ErrorCode::Sensitive);
    assert!(store.files_holding(&revoked.secret).is_empty());

    assert_eq!(code(one.revoke_token("rival", &id)), ErrorCode::NotFound);
    one.revoke_token("acme", &id[..8]).unwrap();
    assert_eq!(code(other.authenticate(&revoked.secret, None)), ErrorCode::Unauthenticated);
    other.authenticate(&expiring.secret, None).unwrap();
    store.set_time("2026-03-05T10:00:00Z");
    assert_eq!(code(other.authenticate(&expiring.secret, None)), ErrorCode::Unauthenticated);
    assert_eq!(code(other.authenticate("", None)), ErrorCode::Unauthenticated);
}

#[test]
fn only_an_application_or_an_admin_names_another_user() {
    let store = Store::new();
    let engine = store.open();
    let user = |role, any_user, named| {
        let mut new = new_token("acme", role);
        new.any_user = any_user;
        let space = engine.authenticate(&engine.create_token(&new).unwrap().secret, named);
        space.map(|space| space.id().user().unwrap().to_owned()).map_err(|error| error.code())
    };
    assert_eq!(user(Role::Person, false, Some("ada")), Ok("ada".into()));
    assert_eq!(user(Role::Person, false, Some("bo")), Err(ErrorCode::Forbidden));
    assert_eq!(user(Role::Agent, true, Some("bo")), Ok("bo".into()));
    assert_eq!(user(Role::Agent, true, None), Err(ErrorCode::Invalid));
    assert_eq!(user(Role::Agent, true, Some("")), Err(ErrorCode::Invalid));
    assert_eq!(user(Role::Admin, false, Some("bo")), Ok("bo".into()));
}

#[test]
fn a_temporary_token_works_only_in_its_process() {
    let store = Store::new();
    let (engine, new) = (store.open(), new_token("acme", Role::Person));
    let secret = engine.create_temporary_token(&new, None).unwrap().secret;
    engine.authenticate(&secret, None).unwrap();
    assert_eq!(code(store.open().authenticate(&secret, None)), ErrorCode::Unauthenticated);
    assert_eq!(code(engine.create_temporary_token(&new, Some("short"))), ErrorCode::Invalid);
}

#[test]
fn an_admin_reaches_its_own_tenant_and_no_other() {
    let store = Store::new();
    let engine = store.open();
    let (admin, rival) =
        (sign_in(&engine, "acme", Role::Admin), sign_in(&engine, "rival", Role::Person));
    let agent = sign_in(&engine, "acme", Role::Agent);
    remember(&rival, "Likes coffee");
    remember(&admin.in_space_of(None).unwrap(), "The office is in Leeds");
    agent.remember(draft(json!({"text": "Always write tests", "kind": "rule"}))).unwrap();

    let spaces = admin.tenant_spaces().unwrap();
    let spaces: Vec<_> =
        spaces.iter().map(|space| (space.user.as_deref(), space.awaiting_review)).collect();
    assert_eq!(spaces, [(None, 0), (Some("ada"), 1)]);
    assert_eq!(admin.tenant_review().unwrap()[0].item.memory.text, "Always write tests");
    let refusals = [
        code(rival.tenant_spaces()),
        code(rival.tenant_review()),
        code(rival.in_space_of(None)),
        code(rival.set_tenant_policy(&Default::default())),
        code(rival.erase_tenant()),
    ];
    assert_eq!(refusals, [ErrorCode::Forbidden; 5]);

    assert_eq!(admin.erase_tenant().unwrap().spaces.len(), 2);
    assert!(admin.tenant_spaces().unwrap().iter().all(|space| space.memories == 0));
    assert!(engine.tokens("acme").unwrap().is_empty());
    assert_eq!(engine.tokens("rival").unwrap().len(), 1);
    assert_eq!(texts(&rival), ["Likes coffee"]);
}

#[test]
fn a_policy_governs_its_tenant_in_every_process() {
    let store = Store::new();
    set_policy(&store.open(), "acme", json!({"writes": "review", "idle_days": {"fact": 7}}));
    let engine = store.open();
    let outcome = |space: Space| space.remember(Draft::new("Likes tea")).unwrap().outcome;
    let local = engine.space(SpaceId::new("acme", "bo").unwrap(), Role::Agent).unwrap();
    assert_eq!(local.settings().upkeep.idle_days.fact, 7);
    assert_eq!(outcome(local), Outcome::Held);
    assert_eq!(outcome(sign_in(&engine, "acme", Role::Agent)), Outcome::Held);
    assert_eq!(outcome(sign_in(&engine, "rival", Role::Agent)), Outcome::Added);
}

#[test]
fn a_full_space_refuses_growth_and_can_still_be_tidied() {
    let store = Store::new();
    let engine = store.open();
    let ids = ["One", "Two", "Three"].map(|text| remember(&person(&engine), text));
    set_policy(&engine, "default", json!({"quota": {"memories": 2, "bytes": 20}}));
    let space = person(&engine);

    let error = space.remember(Draft::new("Four")).unwrap_err();
    assert!(error.to_string().contains("4 memories and its quota is 2"), "{error}");
    ids[..2].iter().for_each(|id| drop(space.forget(id, None).unwrap()));
    assert_eq!(code(space.remember(Draft::new("Longer than is allowed"))), ErrorCode::TooLarge);
    remember(&space, "Four");
    assert_eq!(code(space.restore(&ids[0], None)), ErrorCode::TooLarge);
    assert_eq!(texts(&space), ["Three", "Four"]);
}

fn write_once(space: &Space, key: &str, text: &str) -> Result<Remembered> {
    space.once(key, text.as_bytes(), |space| space.remember(Draft::new(text)))
}

#[test]
fn of_racing_repeats_one_writes_and_all_get_its_reply() {
    let store = Store::new();
    let spaces = [(); 4].map(|()| person(&store.open()));
    let barrier = Barrier::new(spaces.len());
    let write = |space: &Space| {
        barrier.wait();
        // Each would add a memory of its own, were it not rolled back.
        space.remember(Draft::new(format!("Written by {:?}", std::thread::current().id())))
    };
    let ids = std::thread::scope(|threads| {
        let run = |space| threads.spawn(move || Space::once(space, "k", b"same", write));
        spaces.each_ref().map(run).map(|thread| thread.join().unwrap().unwrap().memory.id)
    });
    assert_eq!(ids, [ids[0]; 4]);
    assert_eq!(texts(&spaces[0]).len(), 1);
}

#[test]
fn a_key_serves_one_request_for_a_day() {
    let store = Store::new();
    let space = person(&store.open());
    assert_eq!(code(write_once(&space, "k", " ")), ErrorCode::Invalid);
    for _ in 0..2 {
        assert_eq!(write_once(&space, "k", "Likes tea").unwrap().outcome, Outcome::Added);
    }
    assert_eq!(code(write_once(&space, "k", "Owns a bicycle")), ErrorCode::Conflict);
    store.set_time("2026-03-05T10:00:01Z");
    assert_eq!(write_once(&space, "k", "Owns a bicycle").unwrap().outcome, Outcome::Added);
}

#[test]
fn a_write_that_was_cut_off_is_finished_or_left_but_never_doubled() {
    let store = Store::new();
    let space = person(&store.open());
    let cut_off = |text: &str, after_writing: bool| {
        let work = |space: &Space| -> Result<()> {
            after_writing.then(|| remember(space, text));
            std::panic::resume_unwind(Box::new(()))
        };
        std::panic::catch_unwind(AssertUnwindSafe(|| space.once(text, text.as_bytes(), work)))
            .unwrap_err();
        write_once(&space, text, text)
    };
    assert_eq!(cut_off("Likes tea", false).unwrap().outcome, Outcome::Added);
    assert!(cut_off("Owns a bicycle", true).unwrap_err().to_string().contains("already made"));
    assert_eq!(texts(&space), ["Likes tea", "Owns a bicycle"]);
}

#[test]
fn erasure_takes_the_kept_replies_and_a_repeat_does_not_undo_it() {
    let store = Store::new();
    let space = person(&store.open());
    let id = write_once(&space, "k", "Keeps a quokka").unwrap().memory.id;
    space.erase(&EraseTarget::Id(id.to_string())).unwrap();
    assert!(store.files_holding("quokka").is_empty());
    assert_eq!(code(write_once(&space, "k", "Keeps a quokka")), ErrorCode::Conflict);
    assert!(texts(&space).is_empty());
}

#[test]
fn a_restored_backup_gives_no_revoked_or_erased_token_back() {
    let store = Store::in_sqlite();
    let engine = store.open();
    let tokens = ["acme", "acme", "gone"]
        .map(|tenant| engine.create_token(&new_token(tenant, Role::Admin)).unwrap());
    let backup = engine.backups().take().unwrap().name;
    let path = store.home().join(format!("backups/{backup}.db"));
    let away = std::fs::read(&path).unwrap();
    engine.authenticate(&tokens[2].secret, None).unwrap().erase_tenant().unwrap();
    engine.revoke_token("acme", tokens[1].details.id.as_str()).unwrap();

    // Neither the store nor the backup knows of either by now.
    drop(engine);
    std::fs::write(path, away).unwrap();
    std::fs::write(store.home().join("wellkept.db"), "damaged beyond repair").unwrap();
    Engine::builder().backups(store.home()).unwrap().restore(&backup).unwrap();
    let engine = store.open();
    assert_eq!(
        tokens.map(|token| engine.authenticate(&token.secret, None).is_ok()),
        [true, false, false]
    );
}

#[test]
fn the_quota_counts_details_and_follows_every_change() {
    let store = Store::new();
    let engine = store.open();
    set_policy(&engine, "acme", json!({"quota": {"bytes": 2000}}));
    let admin = sign_in(&engine, "acme", Role::Admin);
    let long = "word ".repeat(500);
    for details in [json!({"text": "x", "why": long}), json!({"text": "x", "fields": {"a": long}})]
    {
        assert_eq!(code(admin.remember(draft(details))), ErrorCode::TooLarge);
    }
    let held = || {
        admin.tenant_spaces().unwrap().iter().map(|space| [space.memories, space.bytes]).next_back()
    };
    let id = admin
        .remember(draft(json!({"text": "four", "why": "three"})))
        .unwrap()
        .memory
        .id
        .to_string();
    assert_eq!(held(), Some([1, 9]));
    admin.edit(&id, crate::support::new_text("eleven long")).unwrap();
    assert_eq!(held(), Some([1, 16]));
    admin.forget(&id, None).unwrap();
    assert_eq!(held(), Some([0, 0]));
    admin.restore(&id, None).unwrap();
    assert_eq!(held(), Some([1, 16]));
    admin.erase(&EraseTarget::Id(id)).unwrap();
    assert_eq!(held(), Some([0, 0]));
}
