#![no_main]

libfuzzer_sys::fuzz_target!(|input: &str| wellkept::fuzzing::conditions(input));
