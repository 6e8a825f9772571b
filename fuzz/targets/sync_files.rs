#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| wellkept::fuzzing::sync_files(input));
