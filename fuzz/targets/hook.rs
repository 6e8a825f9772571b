#![no_main]

#[allow(dead_code)]
#[path = "../../crates/wellkept-cli/src/hook/wire.rs"]
mod wire;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    if let Ok(event) = wire::HostEvent::read(input)
        && let Some(prompt) = event.stage().and_then(|stage| event.to_event(stage).prompt)
    {
        wellkept::fuzzing::prompts(&prompt);
    }
});
