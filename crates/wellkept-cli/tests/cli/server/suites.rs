//! Schemathesis makes requests up from the OpenAPI document, and holds the replies against it.

use serde_json::json;

use super::Server;
use crate::support::python;

#[test]
fn the_api_keeps_to_its_document() {
    let server = Server::with_settings("[server]\nrate = 0");
    let admin = server.caller("admin", &[]);
    admin.remember(json!({"text": "Deploys go out tomorrow", "origin": {"uri": "release.md"}}));
    admin.with("Wellkept-Role", "agent").remember(json!({"text": "Be brief", "kind": "rule"}));

    let mut schemathesis = server.sandbox.program(python().with_file_name("schemathesis"));
    schemathesis.args(["run", &format!("{}/openapi.json", server.url)]);
    schemathesis.args(["--header", &format!("Authorization: Bearer {}", admin.token)]);
    schemathesis.args(["--seed", "1", "--max-examples", "4", "--phases", "fuzzing"]);
    // It has no way to write JSON Lines.
    schemathesis.args(["--exclude-operation-id", "import"]);
    // A schema cannot say which dates exist or what holds a secret. And input is read leniently.
    schemathesis.args(["--exclude-checks", "positive_data_acceptance,negative_data_rejection"]);
    let output = schemathesis.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stdout));
}
