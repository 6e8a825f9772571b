#![no_main]

#[allow(dead_code)]
#[path = "../../crates/wellkept-cli/src/hook/wire/mod.rs"]
mod wire;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let dialect = wire::dialect::DIALECTS[input.len() % wire::dialect::DIALECTS.len()];
    if let Ok(event) = wire::HostEvent::read(input, dialect)
        && let Some(prompt) = event.stage().and_then(|stage| event.to_event(stage).prompt)
    {
        wellkept::fuzzing::prompts(&prompt);
    }
});
