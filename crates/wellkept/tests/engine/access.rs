//! What an admin does to other users, and the record that it leaves.

use serde_json::json;
use wellkept::{
    AccessAction as Action, AccessFilter, Draft, Engine, EraseTarget, ErrorCode, NewToken, Role,
    Space, SpaceId, UpkeepRequest,
};

use crate::support::{NOWHERE, Store, export, remember, texts};

fn token(engine: &Engine, user: &str, role: Role) -> String {
    engine.create_token(&NewToken::new(SpaceId::new("acme", user).unwrap(), role)).unwrap().secret
}

/// The action, by whom and about whom; the oldest first. It is read two at a time.
fn record(admin: &Space) -> Vec<(Action, String, String)> {
    let (mut filter, mut entries) = (AccessFilter::default(), Vec::new());
    filter.limit = Some(2);
    loop {
        let page = admin.tenant_audit(&filter).unwrap();
        entries.extend(
            page.entries
                .into_iter()
                .map(|one| (one.action, one.by.unwrap_or_default(), one.user.unwrap_or_default())),
        );
        filter.after = page.next;
        if filter.after.is_none() {
            entries.reverse();
            return entries;
        }
    }
}

#[test]
fn an_admin_leaves_a_record_that_only_the_operator_can_shorten() {
    let store = Store::new();
    let engine = store.open();
    let (boss, ana) = (token(&engine, "boss", Role::Admin), token(&engine, "ana", Role::Person));
    let admin = engine.authenticate(&boss, None).unwrap();
    remember(&engine.authenticate(&ana, None).unwrap(), "Has asthma");
    export(&engine.authenticate(&boss, Some("ana")).unwrap());
    admin.in_space_of(Some("ana")).unwrap();
    for _ in 0..3 {
        engine.authenticate(&ana, Some("boss")).unwrap_err();
    }
    admin.set_tenant_policy(&serde_json::from_value(json!({"log_days": 1})).unwrap()).unwrap();
    let used =
        admin.tokens().unwrap().into_iter().find(|token| token.role == Role::Person).unwrap();
    assert_eq!(used.last_used, Some(engine.clock().now().timestamp()));
    admin.revoke_token(used.id.as_str()).unwrap();

    let expected = [
        (Action::TokenCreated, "", "boss"),
        (Action::TokenCreated, "", "ana"),
        (Action::Entered, "boss", "ana"),
        (Action::Exported, "boss", "ana"),
        (Action::Entered, "boss", "ana"),
        (Action::Refused, "ana", "boss"),
        (Action::PolicyChanged, "boss", ""),
        (Action::TokenRevoked, "boss", "ana"),
    ];
    assert_eq!(record(&admin), expected.map(|(action, by, user)| (action, by.into(), user.into())));
    assert_eq!(record(&engine.space(SpaceId::shared("other").unwrap(), Role::Admin).unwrap()), []);
    let refusal =
        admin.limited_to(Role::Person).tenant_audit(&AccessFilter::default()).unwrap_err();
    assert_eq!(refusal.code(), ErrorCode::Forbidden);

    for (day, kept) in [("2027-03-04", expected.len()), ("2027-05-01", 0)] {
        store.set_time(day);
        engine.authenticate(&boss, None).unwrap().upkeep(&UpkeepRequest::default()).unwrap();
        assert_eq!(record(&admin).len(), kept, "{day}");
    }
}

#[test]
fn a_curator_writes_the_shared_space_and_reads_no_colleagues() {
    let store = Store::new();
    let engine = store.open();
    let mut new = NewToken::new(SpaceId::new("acme", "cleo").unwrap(), Role::Person);
    new.curator = true;
    let secret = engine.create_token(&new).unwrap().secret;
    let curator = engine.authenticate(&secret, None).unwrap();
    let shared = curator.in_space_of(None).unwrap();
    remember(&shared, "The office closes at six");
    assert_eq!(texts(&shared).len(), 1);

    let person = engine.authenticate(&token(&engine, "ana", Role::Person), None).unwrap();
    for refusal in [
        curator.in_space_of(Some("ana")).map(drop),
        shared.in_space_of(Some("ana")).map(drop),
        engine.authenticate(&secret, Some("ana")).map(drop),
        curator.tenant_review().map(drop),
        curator.create_token(&new).map(drop),
        shared.limited_to(Role::Agent).remember(Draft::new("Open all night")).map(drop),
        person.in_space_of(None).map(drop),
    ] {
        assert_eq!(refusal.unwrap_err().code(), ErrorCode::Forbidden);
    }
    new.any_user = true;
    assert_eq!(engine.create_token(&new).unwrap_err().code(), ErrorCode::Invalid);
}

#[test]
fn removing_a_user_leaves_not_even_their_name() {
    let store = Store::new();
    let engine = store.open();
    let (boss, hers) =
        (token(&engine, "boss", Role::Admin), token(&engine, "carmilla", Role::Person));
    let (admin, own) =
        (engine.authenticate(&boss, None).unwrap(), engine.authenticate(&hers, None).unwrap());
    remember(&admin, "Stays");
    remember(&own, "Sings");
    own.erase(&EraseTarget::Id(remember(&own, "Dances"))).unwrap();
    export(&own);
    let backup = store.has_backups().then(|| engine.backups().take().unwrap());
    assert!(!store.files_holding("carmilla").is_empty());

    assert_eq!(own.remove_user("boss").unwrap_err().code(), ErrorCode::Forbidden);
    assert!(admin.remove_user("carmilla").unwrap().clean_up.complete);
    assert_eq!(store.files_holding("carmilla"), NOWHERE);
    assert!(record(&admin).iter().any(|entry| entry.0 == Action::UserRemoved));
    if let Some(backup) = backup {
        engine.backups().restore(&backup.name).unwrap();
    }
    assert_eq!(
        (admin.users().unwrap(), texts(&admin)),
        (vec!["boss".into()], vec!["Stays".into()])
    );
    assert_eq!(engine.authenticate(&hers, None).unwrap_err().code(), ErrorCode::Unauthenticated);
    assert_eq!(admin.remove_user("carmilla").unwrap_err().code(), ErrorCode::NotFound);
}
