//! The console, in a real browser. The steps are in the folder `console`.

use crate::{
    database_server::Server,
    support::{BINARY, Sandbox, python},
};

/// With `SCREENSHOTS` naming a folder, it also leaves a picture of each page there.
#[test]
fn people_finish_their_jobs_in_chromium() {
    let (sandbox, server) = (Sandbox::new(), Server::start());
    let mut pytest = sandbox.program(python().with_file_name("pytest"));
    pytest.args(["--quiet", concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cli/console")]);
    pytest.env("WELLKEPT_BINARY", BINARY).env("WELLKEPT_TEST_DATABASE", server.database());
    let output = pytest.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stdout));
}
