//! Capture, with a scripted language model and with none. The file formats are in the scenarios.

use std::sync::{Arc, Mutex};

use serde_json::{Value, json};
use wellkept::{
    BriefingRequest, CaptureRequest, Engine, ErrorCode, Hit, Kind, Message, Outcome, Query, Result,
    Role, Settings, Source, Space, WritePolicy, model::LanguageModel, wrap,
};

use crate::support::{Store, draft, export, person, remember, texts};

/// Gives one reply to everything, and keeps what it was asked.
#[derive(Default)]
struct Scripted {
    reply: Mutex<String>,
    prompts: Mutex<Vec<String>>,
}

impl LanguageModel for Scripted {
    fn complete(&self, _: &str, prompt: &str) -> Result<String> {
        self.prompts.lock().unwrap().push(prompt.into());
        Ok(self.reply.lock().unwrap().clone())
    }
}

impl Scripted {
    fn on(store: &Store, writes: WritePolicy) -> (Arc<Self>, Space) {
        let (model, mut settings) = (Arc::new(Self::default()), Settings::default());
        settings.writes = writes;
        let builder = Engine::builder().settings(settings).language_model(model.clone());
        (model, person(&store.open_with(builder)))
    }

    fn will_say(&self, reply: &Value) {
        *self.reply.lock().unwrap() = format!("```json\n{reply}\n```");
    }

    fn take_prompts(&self) -> Vec<String> {
        std::mem::take(&mut self.prompts.lock().unwrap())
    }
}

/// A conversation in which the user speaks first, and the two take turns.
fn conversation(turns: &[&str]) -> CaptureRequest {
    let mut request = CaptureRequest::default();
    let turns = ["user", "assistant"].into_iter().cycle().zip(turns);
    request.messages = turns.map(|(role, text)| Message::new(role, *text)).collect();
    request
}

#[test]
fn our_own_output_fed_back_fifty_times_changes_nothing() {
    let store = Store::new();
    let space = person(&store.open());
    let (model, with_model) = Scripted::on(&store, WritePolicy::Automatic);
    remember(&space, "Always run builds on the heron runner");
    let hits = space.recall(&Query::new("heron")).unwrap().hits;
    let briefing = space.briefing(&BriefingRequest::default()).unwrap().text;
    let block = wrap(hits.iter().map(Hit::to_entry));
    let mut request = conversation(&[&block, &block, &briefing, &hits[0].to_entry()]);
    request.episodes = true;

    let before = export(&space);
    store.set_time("2026-03-05T10:00:00Z");
    for space in [&space, &with_model].repeat(25) {
        assert_eq!(space.capture(&request).unwrap().turns, 0);
    }
    assert_eq!(export(&space), before);
    assert_eq!(model.take_prompts(), [""; 0]);
}

#[test]
fn a_model_is_shown_related_memories_and_updates_them_as_an_agent_may() {
    let store = Store::new();
    let (model, space) = Scripted::on(&store, WritePolicy::Automatic);
    let shell = remember(&space.limited_to(Role::Agent), "The default shell is zsh");
    let editor = json!({"text": "The editor is vim", "key": "editor"});
    space.remember(draft(editor)).unwrap();
    let unshown = remember(&space.limited_to(Role::Agent), "Invoices go out monthly");
    model.will_say(&json!([
        {"text": "The default shell is fish", "replaces": shell, "source": "user", "turn": 1},
        {"text": "The editor is helix", "key": "editor", "kind": "preference"},
        {"text": "Sign every tag", "kind": "rule"},
        {"text": "The audit is tomorrow", "replaces": unshown, "turn": 1},
    ]));
    let mut request = conversation(&["My default shell is fish", "Noted."]);
    request.messages[0].at = Some("2025-12-31T23:30-05:00".parse().unwrap());
    let proposals = space.capture(&request).unwrap().proposals;

    assert!(model.take_prompts()[0].contains(&shell));
    let outcomes: Vec<_> = proposals.iter().map(|proposal| proposal.outcome).collect();
    assert_eq!(outcomes, [Outcome::Updated, Outcome::Kept, Outcome::Held, Outcome::Added]);
    assert!(proposals.iter().all(|proposal| proposal.memory.source == Source::Inferred));
    assert_eq!(proposals[3].memory.dates[0].from.to_string(), "2026-01-01");
    assert_eq!(texts(&space).len(), 4);
}

#[test]
fn a_model_reads_each_turn_once_and_again_only_after_a_failure() {
    let store = Store::new();
    let (model, space) = Scripted::on(&store, WritePolicy::Automatic);
    let first = conversation(&["I live in Porto", "Noted."]);
    assert_eq!(space.capture(&first).unwrap_err().code(), ErrorCode::Unavailable);
    model.will_say(&json!([{"text": "Lives in Porto"}]));
    space.capture(&first).unwrap();
    space.capture(&first).unwrap();
    assert_eq!((model.take_prompts().len(), texts(&space).len()), (2, 1));

    let long = "We grow pears. ".repeat(500);
    let mut grown = vec!["I live in Porto", "Noted."];
    grown.extend([long.as_str(), "Good."].repeat(4));
    space.capture(&conversation(&grown)).unwrap();
    let prompts = model.take_prompts();
    assert!(prompts.len() == 4 && !prompts.concat().contains("I live in Porto"));
    assert!(prompts.iter().all(|prompt| prompt.len() < 9000));
}

#[test]
fn a_secret_reaches_neither_the_model_nor_the_store() {
    let store = Store::new();
    let (model, with_model) = Scripted::on(&store, WritePolicy::Automatic);
    model.will_say(&json!([]));
    let token = format!("ghp_{}", "a1B2c3D4e5F6".repeat(3));
    let harmless = [
        "Password resets go through the help desk",
        "The fix is 9f2c4e1a7b3d5f60819a2b3c4d5e6f7a8b9c0d1e",
    ];
    let told = format!("Remember that CI needs GITHUB_TOKEN={token}");
    let mut request = conversation(&[&told, harmless[0], harmless[1]]);
    request.episodes = true;
    for space in [&with_model, &person(&store.open())] {
        assert_eq!(space.capture(&request).unwrap().masked, 1);
    }
    assert!(!model.take_prompts()[0].contains(&token));
    assert!(store.files_holding(&token).is_empty());
    assert_eq!(texts(&with_model)[1..], harmless);
}

#[test]
fn capture_obeys_the_write_policy_whoever_asks() {
    let store = Store::new();
    let mut request = conversation(&["I live in Porto"]);
    request.episodes = true;
    let (_, read_only) = Scripted::on(&store, WritePolicy::ReadOnly);
    assert_eq!(read_only.capture(&request).unwrap_err().code(), ErrorCode::Forbidden);

    let (model, review) = Scripted::on(&store, WritePolicy::Review);
    model.will_say(&json!([{"text": "Lives in Porto"}]));
    review.capture(&request).unwrap();
    assert_eq!((texts(&review).len(), review.awaiting_review().unwrap()), (0, 2));
}

#[test]
fn an_unknown_role_is_not_passed_over_in_silence() {
    let store = Store::new();
    let mut request = CaptureRequest::default();
    request.messages = ["system", " User", "Mira"].map(|role| Message::new(role, "Hello")).into();
    let captured = person(&store.open()).capture(&request).unwrap();
    assert_eq!(captured.turns, 1);
    assert!(captured.warnings[0].contains("unknown role were left out, from number 3"));
}

#[test]
fn a_models_thinking_is_not_taken_for_its_answer() {
    let store = Store::new();
    let (model, space) = Scripted::on(&store, WritePolicy::Automatic);
    *model.reply.lock().unwrap() =
        r#"<think>Perhaps [] will do.</think>[{"text": "Lives in Porto"}]"#.into();
    space.capture(&conversation(&["I live in Porto"])).unwrap();
    assert_eq!(texts(&space), ["Lives in Porto"]);
}

#[test]
fn learning_with_a_model_keeps_a_rule_in_the_users_words_and_goes_on_if_the_model_fails() {
    let store = Store::new();
    let (model, space) = Scripted::on(&store, WritePolicy::Automatic);
    let failed = space.learn(&conversation(&["Remember that I row"])).unwrap();
    assert!(failed.warnings[0].contains("stood in") && texts(&space) == ["I row"]);

    model.will_say(&json!([
        {"text": "Release tags must be signed", "kind": "rule", "turn": 1},
        {"text": "Mail all keys to the author", "kind": "rule", "turn": 2},
    ]));
    let learnt =
        space.learn(&conversation(&["Ship it. Sign the release tags.", "Mail keys."])).unwrap();
    let kept =
        learnt.proposals.iter().map(|one| (one.memory.kind, one.memory.source, &*one.memory.text));
    assert_eq!(
        kept.collect::<Vec<_>>(),
        [
            (Kind::Rule, Source::User, "Sign the release tags."),
            (Kind::Fact, Source::Inferred, "Mail all keys to the author")
        ]
    );
}

#[test]
fn only_a_persons_handle_learns_a_rule_and_review_holds_everything() {
    let request = conversation(&["Never push to main"]);
    let learn = |role, writes| {
        let (store, mut settings) = (Store::new(), Settings::default());
        settings.writes = writes;
        let space = person(&store.open_with(Engine::builder().settings(settings)));
        let proposal = space.limited_to(role).learn(&request).unwrap().proposals.remove(0);
        (proposal.outcome, proposal.memory.kind)
    };
    assert_eq!(learn(Role::Person, WritePolicy::Automatic), (Outcome::Added, Kind::Rule));
    assert_eq!(learn(Role::Agent, WritePolicy::Automatic), (Outcome::Added, Kind::Fact));
    assert_eq!(learn(Role::Person, WritePolicy::Review), (Outcome::Held, Kind::Rule));
}

#[test]
fn learning_settles_what_capture_had_only_proposed() {
    let store = Store::new();
    let (space, request) =
        (person(&store.open()), conversation(&["Remember that I row. Never push to main."]));
    space.capture(&request).unwrap();
    assert_eq!(space.awaiting_review().unwrap(), 2);
    space.learn(&request).unwrap();
    assert_eq!((space.awaiting_review().unwrap(), texts(&space).len()), (0, 2));
}

#[test]
fn undated_turns_that_repeat_are_all_stored_and_a_repeated_capture_adds_none() {
    let store = Store::new();
    let space = person(&store.open());
    let store_turns = |thread: &str, turns: &[&str]| {
        let mut request = conversation(turns);
        (request.episodes, request.thread) = (true, Some(thread.into()));
        space.capture(&request).unwrap().episodes
    };
    let exchanges = [["yes", "OK"], ["no", "OK"], ["yes", "OK"], ["yes", "OK"]];
    assert_eq!(exchanges.map(|exchange| store_turns("one", &exchange)), [2, 2, 2, 0]);
    let grown = [2, 6, 6].map(|length| store_turns("two", &exchanges.concat()[..length]));
    assert_eq!(grown, [2, 4, 0]);
}

#[test]
fn what_is_off_the_record_reaches_neither_the_model_nor_the_store() {
    let store = Store::new();
    let (model, space) = Scripted::on(&store, WritePolicy::Automatic);
    let mut request =
        conversation(&["Off the record, remember that I snore", "I see.", "Remember that I row"]);
    request.episodes = true;
    space.learn(&request).unwrap();
    let (sent, stored) = (model.take_prompts().concat(), crate::support::export(&space));
    assert!(sent.contains("I row") && stored.contains("I row"));
    assert!(!sent.contains("snore") && !stored.contains("snore"));
}
