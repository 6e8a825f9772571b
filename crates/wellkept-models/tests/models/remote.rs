//! The clients, and deep recall through them, against replies shaped as the vendors document them.

use std::sync::Arc;

use serde_json::{Value, json};
use wellkept::{Draft, Engine, Query, Recalled, Role, SpaceId, model::LanguageModel};
use wellkept_models::{Provider, RemoteModel, RemoteSettings};

use crate::mock::{Mock, reply};

const KEY: &str = "key-for-the-mock";

fn client(provider: Provider, mock: &Mock, timeout_seconds: u32) -> RemoteModel {
    let mut settings = RemoteSettings::new(provider, "small");
    (settings.url, settings.timeout_seconds) = (Some(mock.url.clone()), timeout_seconds);
    RemoteModel::new(settings).with_key(KEY)
}

fn message(text: &str, stop_reason: &str) -> String {
    let content = json!([{"type": "thinking", "thinking": "…", "signature": "s"}, {"type": "text", "text": text}]);
    let usage = json!({"input_tokens": 9, "output_tokens": 2});
    let body = json!({"id": "msg_1", "type": "message", "role": "assistant", "model": "small",
        "content": content, "stop_reason": stop_reason, "stop_sequence": null, "usage": usage});
    reply(200, "", body)
}

fn error(status: u16, headers: &str, message: &str) -> String {
    reply(
        status,
        headers,
        json!({"type": "error", "error": {"type": "api_error", "message": message}}),
    )
}

#[test]
fn anthropic_is_asked_in_its_own_format() {
    let mock = Mock::start([message("Four.", "end_turn")]);
    assert_eq!(
        client(Provider::Anthropic, &mock, 60).complete("Be brief.", "2 + 2?").unwrap(),
        "Four."
    );
    let request = mock.requests().remove(0);
    for line in
        ["post /v1/messages ", "anthropic-version: 2023-06-01", &format!("x-api-key: {KEY}")]
    {
        assert!(request.head.contains(line), "{line}");
    }
    let messages = json!([{"role": "user", "content": "2 + 2?"}]);
    assert_eq!(
        request.body,
        json!({"model": "small", "max_tokens": 4096, "system": "Be brief.", "messages": messages})
    );
}

#[test]
fn openai_is_asked_in_its_own_format() {
    let choice = json!({"index": 0, "finish_reason": "stop", "message": {"role": "assistant", "content": "Four.", "refusal": null}});
    let mock = Mock::start([reply(
        200,
        "",
        json!({"id": "chatcmpl-1", "object": "chat.completion", "choices": [choice]}),
    )]);
    assert_eq!(
        client(Provider::OpenAi, &mock, 60).complete("Be brief.", "2 + 2?").unwrap(),
        "Four."
    );
    let request = mock.requests().remove(0);
    for line in ["post /v1/chat/completions ", &format!("authorization: bearer {KEY}")] {
        assert!(request.head.contains(line), "{line}");
    }
    let messages =
        json!([{"role": "system", "content": "Be brief."}, {"role": "user", "content": "2 + 2?"}]);
    assert_eq!(request.body, json!({"model": "small", "messages": messages}));
}

#[test]
fn a_busy_server_is_asked_again() {
    let mock = Mock::start([
        error(429, "retry-after: 0\r\n", "Slow down"),
        error(529, "retry-after-ms: 5\r\n", "Overloaded"),
        message("Four.", "end_turn"),
    ]);
    assert_eq!(client(Provider::Anthropic, &mock, 60).complete("", "2 + 2?").unwrap(), "Four.");
}

#[test]
fn a_reply_that_was_cut_short_is_asked_for_again_with_more_room() {
    let mock = Mock::start([message("Fo", "max_tokens"), message("Four.", "end_turn")]);
    assert_eq!(client(Provider::Anthropic, &mock, 60).complete("", "2 + 2?").unwrap(), "Four.");
    assert_eq!(mock.requests()[1].body["max_tokens"], 16_384);
}

#[test]
fn a_failure_names_its_cause_and_never_the_key() {
    let busy = || error(500, "retry-after: 0\r\n", "Broken");
    for (replies, timeout, expected) in [
        (
            vec![error(429, "retry-after: 3600\r\n", "Slow down")],
            60,
            "429: Slow down; try again later",
        ),
        (vec![busy(), busy(), busy()], 60, "500: Broken"),
        (vec![error(401, "", &format!("Bad key {KEY}"))], 60, "check the key in ANTHROPIC_API_KEY"),
        (vec![error(400, "", &format!("No such model for {KEY}"))], 60, "No such model for …"),
        (vec![reply(307, "location: /elsewhere\r\n", Value::Null)], 60, "answered 307"),
        (vec![message("Fo", "max_tokens"), message("Fo", "max_tokens")], 60, "cut short"),
        (vec![reply(200, "", json!([1]))], 60, "not in that provider's format"),
        (vec![String::new()], 1, "no reply in time"),
    ] {
        let mock = Mock::start(replies);
        let error = client(Provider::Anthropic, &mock, timeout)
            .complete("", "2 + 2?")
            .unwrap_err()
            .to_string();
        assert!(error.contains(expected) && !error.contains(KEY), "{error}");
    }
}

fn deep_recall(mock: &Mock, text: &str) -> Recalled {
    let home = tempfile::tempdir().unwrap();
    let engine = Engine::builder()
        .language_model(Arc::new(client(Provider::Anthropic, mock, 60)))
        .open(&home)
        .unwrap();
    let space = engine.space(SpaceId::default(), Role::Person).unwrap();
    for text in [
        "Dinner parties are on Saturdays",
        "Ines is allergic to shellfish",
        "The car is due a service",
    ] {
        space.remember(Draft::new(text)).unwrap();
    }
    let mut query = Query::new(text);
    query.deep = true;
    space.recall(&query).unwrap()
}

fn texts(recalled: &Recalled) -> Vec<&str> {
    recalled.hits.iter().map(|hit| hit.memory.text.as_str()).collect()
}

#[test]
fn deep_recall_finds_by_a_rewording_and_keeps_what_the_model_chooses() {
    let mock = Mock::start([
        message("```json\n[\"allergic to a food\"]\n```", "end_turn"),
        message("See [above]: [2, 2, 99]", "end_turn"),
    ]);
    let recalled = deep_recall(&mock, "plan a dinner");
    assert_eq!(texts(&recalled), ["Ines is allergic to shellfish"]);
    let shown = mock.requests()[1].body["messages"][0]["content"].to_string();
    assert!(shown.contains("Saturdays") && !shown.contains("service"), "{shown}");
}

#[test]
fn when_the_language_model_fails_ordinary_recall_answers_with_a_warning() {
    for replies in [
        vec![error(400, "", "No such model")],
        vec![message("[]", "end_turn"), message("The first one.", "end_turn")],
        vec![message("[]", "end_turn"), message("[7]", "end_turn")],
    ] {
        let recalled = deep_recall(&Mock::start(replies), "dinner");
        assert_eq!(texts(&recalled), ["Dinner parties are on Saturdays"]);
        assert!(recalled.warnings.iter().any(|warning| warning.contains("not a deep one")));
    }
}
