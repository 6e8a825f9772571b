//! The console, in a real browser. The steps are in `console.py`.

use crate::support::{BINARY, Sandbox, python};

/// With `SCREENSHOTS` naming a folder, it also leaves a picture of each page there.
#[test]
fn a_person_signs_in_and_manages_their_memory_in_chromium() {
    let sandbox = Sandbox::new();
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cli/console.py");
    let mut browser = sandbox.program(python());
    let output =
        browser.args([script, BINARY]).args(std::env::var("SCREENSHOTS")).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}
