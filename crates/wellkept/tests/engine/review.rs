//! The queue holds each question once, and only while it is one.

use serde_json::json;
use wellkept::{Answers, ErrorCode, Outcome, Query, UpkeepRequest};

use crate::support::{Store, agent, person, texts, write};

#[test]
fn the_same_thing_is_queued_once_in_whatever_words_and_the_agent_is_told() {
    let store = Store::new();
    let space = person(&store.open());
    let propose =
        |text| write(&agent(&space), json!({"text": text, "kind": "rule", "why": "Safety"}));
    let ask = || agent(&space).recall(&Query::new("deleting files")).unwrap();
    write(&space, json!({"text": "Lunch is at noon"}));
    assert_eq!(ask().waiting_matches, 0);
    assert!(propose("Ask before deleting files").advice.is_empty());
    for again in ["Ask before deleting files", "Always ask before you delete any files"] {
        let reply = propose(again);
        assert!(
            reply.outcome == Outcome::Held && reply.advice[0].contains("already waits"),
            "{reply:?}"
        );
    }
    propose("Never ask before deleting files");
    assert_eq!(space.awaiting_review().unwrap(), 2);
    let recalled = ask();
    assert_eq!((recalled.hits.len(), recalled.waiting_matches), (0, 2));
}

#[test]
fn an_item_goes_when_the_user_has_settled_it_otherwise_or_it_has_expired() {
    let store = Store::new();
    let space = person(&store.open());
    write(&space, json!({"text": "The shell is zsh", "key": "shell"}));
    for proposal in [
        json!({"text": "The shell is fish", "key": "shell"}),
        json!({"text": "Sign tags", "kind": "rule"}),
        json!({"text": "The shop is closed until Friday", "source": "external"}),
    ] {
        write(&agent(&space), proposal);
    }
    store.set_time("2026-04-01");
    let waiting = || space.awaiting_review().unwrap();
    assert_eq!(waiting(), 3);
    write(&space, json!({"text": "The shell is nu", "key": "shell"}));
    assert_eq!(waiting(), 2);
    write(&space, json!({"text": "Sign tags", "kind": "rule"}));
    assert_eq!(waiting(), 1);
    space.upkeep(&UpkeepRequest::default()).unwrap();
    assert_eq!(waiting(), 0);
}

#[test]
fn several_items_are_answered_together_or_not_at_all() {
    let store = Store::new();
    let space = person(&store.open());
    let [tags, lint, docs] = ["Sign tags", "Run the linter", "Update the manual"].map(|text| {
        write(&agent(&space), json!({"text": text, "kind": "rule"})).memory.id.to_string()
    });
    assert_eq!(space.review().unwrap()[0].choices.approve, "Make it a rule");
    let mut answers = Answers::default();
    (answers.approve, answers.reject) = (vec![tags.clone(), lint, tags], vec![docs, "z9".into()]);
    assert_eq!(space.answer(&answers).unwrap_err().code(), ErrorCode::NotFound);
    assert_eq!(space.awaiting_review().unwrap(), 3);
    answers.reject.pop();
    assert_eq!(space.answer(&answers).unwrap().len(), 3);
    assert_eq!(texts(&space), ["Sign tags", "Run the linter"]);
}

#[test]
fn a_guess_about_health_does_not_idle_out() {
    let store = Store::new();
    let space = person(&store.open());
    for text in ["Severely allergic to penicillin", "Uses a standing desk"] {
        write(&agent(&space), json!({"text": text}));
    }
    store.set_time("2027-03-04");
    space.upkeep(&UpkeepRequest::default()).unwrap();
    assert_eq!(texts(&space), ["Severely allergic to penicillin"]);
}
