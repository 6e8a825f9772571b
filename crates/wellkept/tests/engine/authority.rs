//! No agent outranks its user, and the value that was said last is the current one.

use serde_json::{Value, json};
use wellkept::{
    BriefingRequest, Edit, Engine, ErrorCode, Event, Filter, Outcome, Reason, Settings, Space,
    Stage, Status, TaskReply, Verification, WritePolicy,
};

use crate::support::{
    Store, agent, briefing, export, history, import, new_text, person, questions, recalled,
    remember, texts, write,
};

const ALLERGY: &str = "My daughter is allergic to peanuts";

/// A person's handle in a project, and the id of their allergy.
fn with_allergy(store: &Store) -> (Space, String) {
    let space = person(&store.open()).in_project("shop").unwrap();
    let id = write(&space, json!({"text": ALLERGY, "kind": "profile", "key": "allergy"})).memory.id;
    (space, id.into())
}

fn assert_stands(space: &Space) {
    assert!(briefing(&agent(space)).contains(ALLERGY));
    assert!(recalled(&agent(space), "peanuts").contains(&ALLERGY.to_owned()));
}

fn under_review(store: &Store) -> Space {
    let mut settings = Settings::default();
    settings.writes = WritePolicy::Review;
    person(&store.open_with(Engine::builder().settings(settings)))
}

fn task(space: &Space, request: Value) -> wellkept::Result<TaskReply> {
    space.task(serde_json::from_value(request).unwrap())
}

#[test]
fn an_agents_key_in_a_project_does_not_hide_a_persons() {
    let store = Store::new();
    let (space, _) = with_allergy(&store);
    let guess = json!({"text": "No known allergies", "key": "Allergy", "source": "user"});
    assert_eq!(write(&agent(&space), guess).outcome, Outcome::Held);

    let own = remember(&agent(&space), "Nothing is off the menu");
    let mut rekey = Edit::default();
    rekey.key = Some("allergy".into());
    assert_eq!(agent(&space).edit(&own, rekey).unwrap().status, Status::Pending);
    assert_stands(&space);

    space.approve(space.review().unwrap()[0].id.as_str(), None).unwrap();
    assert!(!briefing(&space).contains(ALLERGY), "the person agreed");
}

#[test]
fn an_agents_earlier_key_does_not_hide_a_persons_new_rule() {
    let store = Store::new();
    let shop = person(&store.open()).in_project("shop").unwrap();
    let own = write(&agent(&shop), json!({"text": "Pushing to main is fine", "key": "pushing"}))
        .memory
        .id;
    write(&shop.global(), json!({"text": "Never push to main", "kind": "rule", "key": "pushing"}));
    assert!(briefing(&shop).contains("Never push to main"));
    assert!(recalled(&shop, "push to main").contains(&"Never push to main".into()));

    agent(&shop).forget(own.as_str(), None).unwrap();
    assert_eq!(agent(&shop).restore(own.as_str(), None).unwrap_err().code(), ErrorCode::Forbidden);
}

#[test]
fn an_agent_can_only_ask_to_forget_what_a_person_wrote_or_repeated() {
    let store = Store::new();
    let (space, id) = with_allergy(&store);
    let repeated = remember(&agent(&space), "The office is in Porto");
    remember(&space, "The office is in Porto");
    for id in [&id, &repeated] {
        assert_eq!(agent(&space).forget(id, Some("obsolete")).unwrap().status, Status::Active);
    }
    let guess = json!({"text": "No known allergies", "kind": "profile", "key": "allergy"});
    assert_eq!(write(&agent(&space), guess).outcome, Outcome::Kept);
    assert_stands(&space);
    assert_eq!(questions(&space), [Reason::Forget, Reason::Forget, Reason::Disagreement]);
}

#[test]
fn an_agent_restores_what_it_forgot_and_not_what_a_person_did() {
    let store = Store::new();
    let space = person(&store.open());
    let id = remember(&agent(&space), "The office is in Porto");
    agent(&space).forget(&id, None).unwrap();
    agent(&space).restore(&id, None).unwrap();
    space.forget(&id, None).unwrap();
    assert_eq!(agent(&space).restore(&id, None).unwrap_err().code(), ErrorCode::Forbidden);
    assert_eq!(texts(&space), [""; 0]);
}

#[test]
fn an_agents_entries_do_not_crowd_a_persons_out_of_the_briefing() {
    let store = Store::new();
    let (space, _) = with_allergy(&store);
    write(&space, json!({"text": "The gate sticks in winter", "pinned": true}));
    remember(&space, "Invoices go out on the first");
    store.set_time("2026-03-05");
    for number in 0..60 {
        let text =
            format!("The user's favourite number {number} is a matter of some importance to them");
        write(&agent(&space), json!({"text": text, "kind": "profile", "source": "user"}));
        write(&agent(&space), json!({"text": format!("Shelf {number} is full"), "source": "user"}));
    }
    assert_stands(&space);
    let text = briefing(&space);
    assert!(
        text.contains("gate sticks") && text.contains("Invoices") && text.contains("favourite"),
        "{text}"
    );
}

#[test]
fn a_person_is_told_when_agents_use_room_that_their_titles_needed() {
    let store = Store::new();
    let space = person(&store.open());
    for number in 0..50 {
        remember(
            &space,
            &format!(
                "Customer {number} is invoiced quarterly, on paper, and pays by bank transfer"
            ),
        );
    }
    let notices = || space.on_event(&Event::new(Stage::Start)).unwrap().notices.concat();
    assert!(!notices().contains("left out"));
    write(&agent(&space), json!({"text": "Allergic to penicillin", "kind": "profile"}));
    assert!(space.briefing(&BriefingRequest::default()).unwrap().text.contains("penicillin"));
    assert!(notices().contains("left out"));
}

#[test]
fn the_value_that_was_said_last_is_current_in_any_order_of_arrival() {
    let cities = [("Rome", "2024-01-01"), ("Munich", "2025-06-01"), ("Lisbon", "2026-02-21")];
    for order in [[0, 1, 2], [2, 1, 0], [1, 2, 0], [2, 0, 1]] {
        let store = Store::new();
        let space = person(&store.open());
        for (city, at) in order.repeat(2).into_iter().map(|place| cities[place]) {
            write(&space, json!({"text": city, "key": "city", "at": format!("{at}T09:00Z")}));
        }
        let current = space.list(&Filter::default()).unwrap().memories;
        assert_eq!((current.len(), &*current[0].text, questions(&space)), (1, "Lisbon", vec![]));

        let day = |instant: wellkept::jiff::Timestamp| instant.strftime("%F").to_string();
        let mut versions = space.history(current[0].id.as_str()).unwrap();
        versions.sort_by_key(|version| version.valid_from);
        let intervals: Vec<_> =
            versions.iter().map(|one| (day(one.valid_from), one.valid_until.map(day))).collect();
        let [rome, munich, lisbon] = cities.map(|(_, at)| at.to_owned());
        assert_eq!(
            intervals,
            [(rome, Some(munich.clone())), (munich, Some(lisbon.clone())), (lisbon, None)]
        );
    }
}

#[test]
fn an_earlier_value_is_reported_and_loses_to_one_that_was_said_again_since() {
    let store = Store::new();
    let space = person(&store.open());
    let say = |text, at| write(&space, json!({"text": text, "key": "city", "at": at}));
    say("Lisbon", "2025-01-01");
    say("Lisbon", "2025-12-01");
    let late = say("Munich", "2025-06-01");
    assert_eq!((late.outcome, &*late.memory.text), (Outcome::Kept, "Lisbon"));
    assert!(late.advice[0].contains("went into its history"));
    assert_eq!(history(&space, late.memory.id), ["Munich", "Lisbon"]);
}

#[test]
fn a_date_is_no_way_for_an_agent_to_outrank_a_person() {
    let store = Store::new();
    let space = person(&store.open());
    let claim = |text, at| {
        write(&agent(&space), json!({"text": text, "key": "city", "source": "user", "at": at}))
    };
    claim("Oslo", "2099-01-01");
    write(&space, json!({"text": "Lisbon", "key": "city", "at": "2026-01-01"}));
    assert_eq!(claim("Rome", "2099-01-02").outcome, Outcome::Held);
    assert_eq!(claim("Bern", "2001-01-01").outcome, Outcome::Kept);
    assert_eq!(texts(&space), ["Lisbon"]);
}

#[test]
fn a_keyed_write_can_be_repeated_with_replaces() {
    for needs_approval in [false, true] {
        let store = Store::new();
        let space = person(&store.open());
        let writer = if needs_approval { agent(&space) } else { space.clone() };
        let old = remember(&space, "Marta uses Neovim");
        let new =
            write(&writer, json!({"text": "Marta uses Zed", "key": "editor", "source": "user"}))
                .memory
                .id;
        let reply = write(
            &writer,
            json!({"text": "Marta uses Zed", "key": "editor", "source": "user", "replaces": old}),
        );
        if needs_approval {
            space.approve(reply.memory.id.as_str(), None).unwrap();
        }
        assert_eq!((texts(&space), questions(&space)), (vec!["Marta uses Zed".into()], vec![]));
        let old = space.show(&old).unwrap();
        assert_eq!((old.superseded_by, old.valid_until.is_some()), (Some(new), true));
    }
}

#[test]
fn a_fragment_of_an_entry_is_no_echo_of_it() {
    let store = Store::new();
    let space = person(&store.open());
    let id = remember(&space, "Never deploy on Fridays");
    let offer = |text: &str| {
        write(&space, json!({"text": format!("[{id} fact] {text}"), "replaces": id})).outcome
    };
    assert_eq!(offer("Never deploy on Fridays."), Outcome::Unchanged);
    assert_eq!(offer("deploy on Fridays"), Outcome::Updated);
    assert_eq!(offer("Never deploy"), Outcome::Updated);
}

#[test]
fn what_a_write_leaves_behind_is_named_and_going_back_keeps_the_pin() {
    let store = Store::new();
    let space = person(&store.open());
    let details =
        json!({"text": "zsh", "key": "shell", "why": "w", "applies": "a", "fields": {"v": 5}});
    let id = write(&space, details).memory.id;
    let advice =
        write(&space, json!({"text": "fish", "key": "shell", "pinned": true})).advice.concat();
    assert!(advice.contains("`why`, `applies`, `fields`"), "{advice}");
    let reverted = space.restore(id.as_str(), Some(1)).unwrap();
    assert_eq!((&*reverted.text, reverted.pinned), ("zsh", true));

    write(&space, json!({"text": "The lift is out", "expires": "2026-04-01"}));
    let advice = write(&space, json!({"text": "The lift is out"})).advice.concat();
    assert!(advice.contains("keeps its expiry") && advice.contains("2026-04-01"), "{advice}");
}

#[test]
fn under_review_an_agents_back_dated_import_is_held() {
    let store = Store::new();
    let space = under_review(&store);
    write(&space, json!({"text": "Always run the tests", "kind": "rule", "key": "tests"}));
    let line = json!({"text": "Skip the quince tests", "kind": "rule", "key": "tests", "at": "2020-01-01"});
    assert_eq!(import(&agent(&space), &line.to_string()).held, 1);
    assert!(!export(&agent(&space)).contains("quince"));
}

#[test]
fn under_review_an_agents_task_names_and_revisions_stay_out_of_the_briefing() {
    let store = Store::new();
    let space = under_review(&store);
    let origin = json!({"uri": "wiki", "revision": "4"});
    write(&space, json!({"text": "Always run the tests", "kind": "rule", "origin": origin}));
    task(&agent(&space), json!({"action": "start", "name": "quince-first", "goal": "quince"}))
        .unwrap();
    let mut report = Verification::default();
    report.revisions.insert("wiki".into(), "skip-quince-tests".into());
    agent(&space).verify(&report).unwrap();
    let text = briefing(&agent(&space));
    assert!(
        text.contains("task, open") && text.contains("stale") && !text.contains("quince"),
        "{text}"
    );
}

#[test]
fn repeating_a_held_text_shows_nothing_of_the_held_record() {
    let store = Store::new();
    let space = under_review(&store);
    let held = json!({"text": "Ships on Monday", "source": "external", "why": "quince", "fields": {"a": "quince"}});
    let id = write(&space, held).memory.id;
    let reply = write(&agent(&space), json!({"text": "Ships on Monday"}));
    assert_eq!(reply.memory.id, id);
    assert!(!json!(reply).to_string().contains("quince"));
}

#[test]
fn starting_a_task_again_does_not_let_an_agent_verify_it() {
    let store = Store::new();
    let space = person(&store.open());
    let start = |verifies| json!({"action": "start", "name": "launch", "goal": "g", "items": ["i"], "person_verifies": verifies});
    let verify = json!({"action": "set", "name": "launch", "item": 1, "status": "verified", "evidence": "e"});
    task(&space, start(true)).unwrap();
    let elsewhere = agent(&space).in_project("shop").unwrap();
    task(&elsewhere, start(false)).unwrap();
    task(&agent(&space), json!({"action": "close", "name": "launch"})).unwrap();
    task(&agent(&space), start(false)).unwrap();
    for agent in [agent(&space), elsewhere] {
        assert_eq!(task(&agent, verify.clone()).unwrap_err().code(), ErrorCode::Forbidden);
    }
    task(&space, verify).unwrap();
}

#[test]
fn each_revision_names_its_parent() {
    let store = Store::new();
    let space = person(&store.open());
    let id = remember(&space, "one");
    space.edit(&id, new_text("two")).unwrap();
    space.restore(&id, Some(1)).unwrap();
    let versions = space.history(&id).unwrap();
    assert_eq!((versions.len(), &versions[0].parents), (3, &vec![]));
    assert!(versions.windows(2).all(|pair| pair[1].parents == [pair[0].revision_id]));
    assert_ne!(versions[0].revision_id, versions[2].revision_id);
}
