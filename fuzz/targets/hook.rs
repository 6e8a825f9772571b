//! What a host writes: a hook's event, a transcript, and its own settings.

#![no_main]

use std::io::Write;

use serde_json::{Map, Value, json};
use wellkept::{Event, Stage};

#[path = "../../crates/wellkept-cli/src/hosts/settings/json.rs"]
mod json_settings;
#[path = "../../crates/wellkept-cli/src/hosts/settings/toml.rs"]
mod toml_settings;
#[allow(dead_code)]
#[path = "../../crates/wellkept-cli/src/hook/wire/mod.rs"]
mod wire;

use wire::{HostEvent, dialect::DIALECTS};

type Object = Map<String, Value>;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    event(input);
    transcript(input);
    settings(&String::from_utf8_lossy(input));
});

fn event(input: &[u8]) {
    let Ok(sent) = HostEvent::read(input, DIALECTS[input.len() % DIALECTS.len()]) else { return };
    let Some(event) = sent.stage().map(|stage| sent.to_event(stage)) else { return };
    for text in [event.prompt, event.command, event.error].into_iter().flatten() {
        wellkept::fuzzing::prompts(&text);
    }
}

/// The prompt before this one is another.
fn transcript(input: &[u8]) {
    wellkept::fuzzing::transcripts(input);
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(input).unwrap();
    let sent = json!({
        "hook_event_name": "UserPromptSubmit",
        "prompt": "yes",
        "prompt_id": "p",
        "transcript_path": file.path(),
    });
    let mut event = Event::new(Stage::Prompt);
    HostEvent::read(sent.to_string().as_bytes(), DIALECTS[0]).unwrap().look_back(&mut event);
    assert_ne!(event.earlier_prompt.as_deref(), Some("yes"));
}

/// Adding an entry is refused, or changes nothing else.
fn settings(source: &str) {
    let with_entry = |before: &Object| {
        let mut after = before.clone();
        after.insert("added".into(), json!({"wellkept": {"args": ["mcp"]}}));
        after
    };
    if let Ok(before) = json_settings::parse(source)
        && let Ok(patched) = json_settings::patch(source, &before, &with_entry(&before))
    {
        assert_eq!(json_settings::parse(&patched), Ok(with_entry(&before)));
    }
    if let Ok(before) = toml_settings::parse(source)
        && let Ok(patched) = toml_settings::patch(source, &before, &with_entry(&before))
    {
        assert_eq!(toml_settings::parse(&patched), Ok(with_entry(&before)));
    }
}
