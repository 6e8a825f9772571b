//! What the engine does for the console: sessions, undoing, the third answer, and looking through.

use std::sync::Arc;

use serde_json::json;
use wellkept::{
    Browse, Credential, Engine, EraseTarget, ErrorCode, Id, Kind, Memory, NewToken, Outcome,
    Reason, Request, Result, Role, Space, SpaceId, ThirdAnswer,
};

use crate::{
    support::{NOWHERE, Store, agent, history, new_text, person, questions, texts, write},
    umpire::Umpire,
};

fn admit(engine: &Engine, session: &str) -> Result<Space> {
    let request = Arc::new(Request { id: "1".into(), route: "GET /".into() });
    engine.admit(&Credential::Session(session.into()), None, request)
}

fn words(memories: &[Memory]) -> Vec<&str> {
    memories.iter().map(|memory| memory.text.as_str()).collect()
}

/// Answers the oldest item under `key`, so that it can be undone.
fn answer(space: &Space, key: &str, how: impl FnOnce(&Space, &str) -> Result<Memory>) {
    let item = space.review().unwrap().remove(0);
    let about: Vec<Id> = [&item.memory].into_iter().chain(&item.other).map(|one| one.id).collect();
    space.undoably(key, &about, |space| how(space, item.id.as_str()).map(drop)).unwrap();
}

#[test]
fn a_session_is_no_token_and_ends_with_its_token_its_time_or_its_user() {
    let store = Store::new();
    let (engine, replica) = (store.open(), store.open());
    let space = SpaceId::new("acme", "quillon").unwrap();
    let token = engine.create_token(&NewToken::new(space.clone(), Role::Person)).unwrap();
    let open = |credential| engine.open_session(&credential).unwrap().0;
    let sign_on = |expires: &str| Credential::SignOn {
        space: space.clone(),
        role: Role::Person,
        is_curator: false,
        expires: expires.parse().unwrap(),
    };
    let [closed, revoked] = [(); 2].map(|()| open(Credential::Token(token.secret.clone())));
    let (brief, invited) =
        (open(sign_on("2026-03-04T11:00:00Z")), open(Credential::Invitation(space.clone())));
    let works = || [&closed, &revoked, &brief, &invited].map(|one| admit(&replica, one).is_ok());

    assert_eq!(works(), [true; 4]);
    assert_eq!(admit(&replica, &closed).unwrap().actor(), token.details.id.as_str());
    assert!(engine.authenticate(&closed, None).is_err() && admit(&engine, &token.secret).is_err());
    assert_eq!(store.files_holding(&closed), NOWHERE);

    engine.close_session(&closed).unwrap();
    assert_eq!(works(), [false, true, true, true]);
    engine.revoke_token("acme", token.details.id.as_str()).unwrap();
    assert_eq!(works(), [false, false, true, true]);
    store.set_time("2026-03-04T11:00:00Z");
    assert_eq!(works(), [false, false, false, true]);
    store.set_time("2026-03-11T10:00:00Z");
    assert_eq!(works(), [false; 4]);

    let removed = open(sign_on("2027-01-01T00:00:00Z"));
    let admin = engine.space(SpaceId::shared("acme").unwrap(), Role::Admin).unwrap();
    admin.remove_user("quillon").unwrap();
    assert_eq!(admit(&replica, &removed).unwrap_err().code(), ErrorCode::Unauthenticated);
    assert_eq!(store.files_holding("quillon"), NOWHERE);
}

#[test]
fn a_restored_backup_brings_no_session_back() {
    let store = Store::in_sqlite();
    let engine = store.open();
    let (session, _) = engine.open_session(&Credential::Invitation(SpaceId::default())).unwrap();
    let backup = engine.backups().take().unwrap();
    engine.close_session(&session).unwrap();
    engine.backups().restore(&backup.name).unwrap();
    assert!(admit(&engine, &session).is_err());
}

#[test]
fn each_answer_to_a_dispute_can_be_undone() {
    let store = Store::new();
    let space = person(&store.open_with(Umpire::by_punctuation().engine()));
    let stored = write(&space, json!({"text": "Editor is Vim", "key": "editor"})).memory.id;
    store.set_time("2026-03-05");
    write(&agent(&space), json!({"text": "Editor is Helix!", "key": "editor"}));
    let undo = |key| {
        space.undo(key).unwrap();
        assert_eq!(texts(&space), ["Editor is Vim"]);
        let [item] = &space.review().unwrap()[..] else { panic!("{key}") };
        assert_eq!((item.reason, &*item.memory.text), (Reason::Disagreement, "Editor is Helix!"));
        assert_eq!(item.other.as_ref().unwrap().id, stored);
        assert_eq!(item.third_answer(), Some(ThirdAnswer::KeepBoth));
    };

    answer(&space, "reject", Space::reject);
    assert_eq!(questions(&space), []);
    undo("reject");
    answer(&space, "both", |space, _| space.answer_otherwise(&space.review()?[0]));
    assert_eq!(texts(&space), ["Editor is Vim", "Editor is Helix!"]);
    undo("both");
    answer(&space, "approve", |space, id| space.approve(id, None));
    assert_eq!(texts(&space), ["Editor is Helix!"]);
    undo("approve");
    assert_eq!(history(&space, stored), ["Editor is Vim", "Editor is Helix!", "Editor is Vim"]);
    assert_eq!(words(&space.timeline(stored.as_str()).unwrap()), ["Editor is Vim"]);
}

#[test]
fn undoing_an_approval_takes_back_what_the_judge_made_of_it() {
    for (proposal, left) in [("Lives in Lisbon!", 1), ("Lives in Lisbon?", 2)] {
        let store = Store::new();
        let space = person(&store.open_with(Umpire::by_punctuation().engine()));
        let old = write(&agent(&space), json!({"text": "Lives in Berlin", "source": "external"}));
        space.approve(old.memory.id.as_str(), None).unwrap();
        write(&agent(&space), json!({"text": proposal, "source": "external"}));
        let warnings = || space.show(old.memory.id.as_str()).unwrap().warnings.len();

        answer(&space, "first", |space, id| space.approve(id, None));
        assert_eq!((texts(&space).len(), warnings()), (left, left));
        space.undo("first").unwrap();
        assert_eq!((texts(&agent(&space)), warnings()), (vec!["Lives in Berlin".to_owned()], 1));
        answer(&space, "again", |space, id| space.approve(id, None));
        assert_eq!((texts(&space).len(), warnings()), (left, left));
    }
}

#[test]
fn work_happens_once_and_is_not_undone_over_a_later_change_or_an_erasure() {
    let store = Store::new();
    let space = person(&store.open());
    let [id, other] = ["One", "Other"].map(|text| write(&space, json!({"text": text})).memory.id);
    let edit = |key, text| {
        space.undoably(key, &[id], |space| Ok(space.edit(id.as_str(), new_text(text))?.version))
    };
    assert_eq!([edit("a", "Two").unwrap(), edit("a", "Never").unwrap()], [2, 2]);
    edit("b", "Three").unwrap();
    assert_eq!(space.undo("a").unwrap_err().code(), ErrorCode::Conflict);
    assert_eq!(agent(&space).undo("b").unwrap_err().code(), ErrorCode::Forbidden);
    space.erase(&EraseTarget::Id(other.to_string())).unwrap();
    assert_eq!(space.undo("b").unwrap_err().code(), ErrorCode::NotFound);
    assert_eq!(texts(&space), ["Three"]);
}

#[test]
fn a_persons_rule_in_the_words_of_a_fact_is_made() {
    let store = Store::new();
    let space = person(&store.open());
    let rule = json!({"text": "Sign every tag", "kind": "rule"});
    let fact = write(&agent(&space), json!({"text": "Sign every tag", "why": "For audits"})).memory;
    assert_eq!(write(&agent(&space), rule.clone()).memory.kind, Kind::Fact);
    let made = write(&space, rule.clone());
    assert_eq!(
        (made.outcome, made.memory.id, made.memory.kind),
        (Outcome::Updated, fact.id, Kind::Rule)
    );
    assert_eq!(made.memory.why, fact.why);
    assert_eq!(write(&space, rule).outcome, Outcome::Unchanged);
}

#[test]
fn pages_run_from_a_users_own_memories_on_into_the_shared() {
    let store = Store::new();
    let engine = store.open();
    let shared = engine.space(SpaceId::shared("default").unwrap(), Role::Admin).unwrap();
    let space = person(&engine);
    write(&shared, json!({"text": "Shared", "kind": "rule"}));
    write(&space, json!({"text": "Old", "at": "2025-01-01"}));
    write(&space, json!({"text": "Of the shop", "project": "shop"}));
    write(&space, json!({"text": "New"}));
    space.tool(json!({"command": "create", "path": "/memories/a.md", "file_text": "A file"}));
    let page = |request: Browse| {
        let (total, memories) = space.browse(&Browse { limit: 2, ..request }).unwrap();
        (total, words(&memories).join(", "))
    };
    let all = Browse::default;
    assert_eq!(page(all()), (4, "New, Of the shop".into()));
    assert_eq!(page(Browse { offset: 2, ..all() }), (4, "Old, Shared".into()));
    assert_eq!(page(Browse { project: Some(None), ..all() }), (3, "New, Old".into()));
    assert_eq!(page(Browse { kind: Some(Kind::Rule), ..all() }), (1, "Shared".into()));
    assert_eq!(page(Browse { only_shared: true, ..all() }), (1, "Shared".into()));
    assert_eq!(page(Browse { as_of: "2025-06-01".parse().ok(), ..all() }), (1, "Old".into()));
    assert_eq!(words(&space.overview().unwrap().rules), ["Shared"]);
}

#[test]
fn the_overview_is_bounded_and_says_so() {
    let store = Store::new();
    let space = person(&store.open());
    for number in 0..25 {
        write(&space, json!({"text": format!("Rule {number}"), "kind": "rule"}));
    }
    write(&space, json!({"text": "Was away", "kind": "profile", "expires": "2026-01-01"}));
    let overview = space.overview().unwrap();
    assert_eq!((overview.profile.len(), overview.rules.len(), overview.recent.len()), (0, 20, 10));
    assert_eq!((overview.cut_short, &*overview.recent[0].0.text), (vec![Kind::Rule], "Rule 24"));
}
