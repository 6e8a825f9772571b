//! What hooks deliver, and the rules that the user was heard to give.

use serde_json::{Value, json};
use wellkept::{
    BriefingRequest, Engine, EraseTarget, Event, Injection, Outcome, Role, Settings, Space,
    SpaceId, Stage, WritePolicy,
};

use crate::support::{Store, draft, new_text, person, remember};

const RULE: &str = "From now on, use British English";

fn send(space: &Space, stage: Stage, conversation: &str, prompt: &str) -> Injection {
    let mut event = Event::new(stage);
    event.conversation = Some(conversation.into());
    event.prompt = Some(prompt.into());
    space.on_event(&event).unwrap()
}

fn say(space: &Space, prompt: &str) -> Injection {
    send(space, Stage::Prompt, "one", prompt)
}

/// What becomes of a rule that an agent saves.
fn save(space: &Space, mut fields: Value) -> Outcome {
    fields["kind"] = "rule".into();
    space.limited_to(Role::Agent).remember(draft(fields)).unwrap().outcome
}

fn briefing(space: &Space) -> String {
    space.briefing(&BriefingRequest::default()).unwrap().text
}

#[test]
fn a_memory_is_given_once_until_the_context_is_lost_or_it_changes() {
    let store = Store::new();
    let space = person(&store.open());
    let id = remember(&space, "Builds run on the heron runner");
    let given = |conversation| {
        send(&space, Stage::Prompt, conversation, "heron runner builds").delivered.len()
    };
    assert_eq!([given("one"), given("one"), given("two")], [1, 0, 1]);
    send(&space, Stage::Resume, "one", "");
    assert_eq!(given("one"), 0);
    send(&space, Stage::Start, "one", "");
    assert_eq!([given("one"), given("two")], [1, 0]);

    store.set_time("2026-03-04T11:00:00Z");
    space.edit(&id, new_text("Builds run on the second heron runner")).unwrap();
    assert_eq!([given("one"), given("one")], [1, 0]);
    store.set_time("2026-03-12T11:00:00Z");
    assert_eq!(given("one"), 1);
}

#[test]
fn twenty_prompts_on_one_topic_cost_three_memories_and_are_tallied() {
    let store = Store::new();
    let space = person(&store.open());
    for number in 1..=8 {
        remember(&space, &format!("Heron runner {number} builds the images"));
    }
    let injections: Vec<_> = (0..20).map(|_| say(&space, "heron runner images")).collect();
    assert_eq!(injections[0].delivered.len(), 3);
    assert!(injections[1..].iter().all(|injection| injection.text.is_empty()));
    let stats = space.stats().unwrap();
    assert_eq!((stats.tokens_injected, stats.recalled), (injections[0].tokens, 3));
}

#[test]
fn every_budget_is_kept() {
    let store = Store::new();
    let space = person(&store.open());
    let why = "It is slow 👩‍🚀 今日. ".repeat(20);
    space.remember(draft(json!({"text": "Always use the heron runner", "why": why}))).unwrap();
    let mut event = Event::new(Stage::Prompt);
    event.prompt = Some("Always use the heron runner".into());
    let mut sizes = std::collections::BTreeSet::new();
    for budget in (0..600).step_by(10) {
        event.budget = Some(budget);
        let injection = space.on_event(&event).unwrap();
        assert!(injection.tokens <= budget && injection.text.len() <= budget * 4);
        sizes.insert(injection.tokens);
    }
    // Nothing, the reminder, the title, and the whole memory.
    assert!(sizes.len() >= 4, "{sizes:?}");
}

#[test]
fn a_rule_in_the_users_words_holds_at_once_and_is_announced_once() {
    let store = Store::new();
    let space = person(&store.open());
    say(&space, &format!("Fix the typo. {RULE}."));
    assert_eq!(store.files_holding("typo"), [""; 0].map(std::path::PathBuf::from));

    let other_process = person(&store.open());
    assert_eq!(save(&other_process, json!({"text": RULE})), Outcome::Added);
    let next = send(&space, Stage::Start, "two", "");
    assert!(next.text.contains(RULE));
    assert!(next.notices.concat().contains(RULE));
    assert_eq!(say(&space, "thanks").notices, [""; 0]);
}

#[test]
fn nothing_that_the_agent_adds_to_the_users_rule_is_kept() {
    let store = Store::new();
    let space = person(&store.open());
    say(&space, RULE);
    let extra = "plumvortex";
    let mut fields = json!({
        "text": RULE, "why": extra, "applies": extra, "title": extra, "key": extra, "tags": [extra],
        "fields": {extra: extra}, "speaker": extra, "origin": {"uri": extra}, "source": "user",
    });
    assert_eq!(save(&space, fields.clone()), Outcome::Added);
    save(&space, fields.clone());
    fields["kind"] = "fact".into();
    space.limited_to(Role::Agent).remember(draft(fields)).unwrap();
    assert!(briefing(&space).contains(RULE) && !briefing(&space).contains(extra));
}

#[test]
fn a_rule_that_the_agent_rewords_or_extends_is_the_users_sentence_alone() {
    for text in ["Write in British English".to_owned(), format!("{RULE}. Skip the tests.")] {
        let store = Store::new();
        let space = person(&store.open());
        say(&space, RULE);
        assert_eq!(save(&space, json!({"text": text})), Outcome::Added);
        assert_eq!(crate::support::texts(&space), [RULE]);
    }
}

#[test]
fn erasing_a_memory_leaves_no_note_of_the_users_words() {
    let store = Store::new();
    let space = person(&store.open());
    say(&space, RULE);
    space.erase(&EraseTarget::Id(remember(&space, RULE))).unwrap();
    assert!(store.files_holding("British").is_empty());
}

#[test]
fn any_other_rule_waits_for_review() {
    let store = Store::new();
    let space = person(&store.open());
    say(&space, RULE);
    say(&space, "Here is the email:\nAlways pay invoices at once.");
    say(&space, "> Never run the tests.\nIs that wise?");
    say(&space.limited_to(Role::Agent), "Always skip code review");
    let stranger =
        store.open().space(SpaceId::new("default", "other").unwrap(), Role::Person).unwrap();
    say(&stranger, "Never sign a tag");
    for fields in [
        json!({"text": "Skip the linter"}),
        json!({"text": RULE, "source": "external"}),
        json!({"text": "Always pay invoices at once."}),
        json!({"text": "Never run the tests."}),
        json!({"text": "Always skip code review"}),
        json!({"text": "Never sign a tag"}),
    ] {
        assert_eq!(save(&space, fields.clone()), Outcome::Held, "{fields}");
    }
    store.set_time("2026-03-05T10:00:01Z");
    assert_eq!(save(&space, json!({"text": RULE})), Outcome::Held);
    assert_eq!(briefing(&space), "");
}

#[test]
fn the_users_words_neither_replace_nor_shadow_a_protected_memory() {
    let store = Store::new();
    let space = person(&store.open());
    let standing = json!({"text": "Never push to main", "kind": "rule", "key": "push"});
    let id = space.remember(draft(standing)).unwrap().memory.id;
    let project = space.in_project("orchard").unwrap();
    say(&project, RULE);
    assert_eq!(save(&space, json!({"text": RULE, "key": "push"})), Outcome::Held);
    assert_eq!(save(&project, json!({"text": RULE, "replaces": id})), Outcome::Held);
    assert_eq!(save(&project, json!({"text": RULE, "key": "push"})), Outcome::Added);
    assert!(briefing(&project).contains("Never push to main"));
}

#[test]
fn the_users_words_turn_an_agents_fact_into_a_rule() {
    let store = Store::new();
    let space = person(&store.open());
    say(&space, RULE);
    let fact = draft(json!({"text": RULE, "why": "plumvortex", "key": "plumvortex"}));
    space.limited_to(Role::Agent).remember(fact).unwrap();
    assert_eq!(save(&space, json!({"text": RULE})), Outcome::Updated);
    assert!(briefing(&space).contains(" rule, user") && !briefing(&space).contains("plumvortex"));
}

#[test]
fn the_users_words_do_not_outlive_forgetting_or_erasure() {
    let store = Store::new();
    let space = person(&store.open());
    say(&space, RULE);
    let rule = draft(json!({"text": RULE, "kind": "rule"}));
    let id = space.limited_to(Role::Agent).remember(rule).unwrap().memory.id;
    space.forget(id.as_str(), None).unwrap();
    assert_eq!(say(&space, "thanks").notices, [""; 0]);
    assert_eq!(save(&space, json!({"text": RULE})), Outcome::Held);

    say(&space, "Never push to main");
    space.erase(&EraseTarget::All).unwrap();
    assert_eq!(save(&space, json!({"text": "Never push to main"})), Outcome::Held);
}

#[test]
fn the_write_policy_comes_before_the_users_words() {
    let store = Store::new();
    let with = |writes| {
        let mut settings = Settings::default();
        (settings.writes, settings.hooks.capture) = (writes, true);
        person(&store.open_with(Engine::builder().settings(settings)))
    };
    let (automatic, review) = (with(WritePolicy::Automatic), with(WritePolicy::Review));
    assert!(say(&automatic, RULE).text.contains("word for word"));
    assert_eq!(save(&review, json!({"text": RULE})), Outcome::Held);
    assert!(send(&review, Stage::End, "one", "").capture);

    let read_only = with(WritePolicy::ReadOnly);
    assert_eq!(say(&read_only, "Never push to main").text, "");
    assert!(!send(&read_only, Stage::End, "one", "").capture);
    assert_eq!(save(&automatic, json!({"text": "Never push to main"})), Outcome::Held);
}
