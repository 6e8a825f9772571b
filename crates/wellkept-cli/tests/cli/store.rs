//! The store's file: who may read it, and what happens when it cannot be used.

use crate::support::Sandbox;

#[test]
fn a_store_from_a_newer_version_is_refused_untouched() {
    let sandbox = Sandbox::without_model();
    sandbox.json(&["remember", "Written before the upgrade"]);
    sandbox.database().pragma_update(None, "user_version", 999).unwrap();
    let bytes = || std::fs::read(sandbox.home().join("wellkept.db")).unwrap();
    let before = bytes();
    for command in [&["list"][..], &["recall", "upgrade"], &["remember", "After"]] {
        let (output, json) = sandbox.try_json(command);
        assert_eq!(output.status.code(), Some(1));
        assert!(json["error"]["message"].as_str().unwrap().contains("upgrade Wellkept"), "{json}");
    }
    assert!(bytes() == before);
}

#[test]
fn a_damaged_store_is_an_error_and_never_an_empty_memory() {
    let sandbox = Sandbox::without_model();
    sandbox.json(&["remember", "Written before the damage"]);
    let path = sandbox.home().join("wellkept.db");
    let mut bytes = std::fs::read(&path).unwrap();
    bytes[8192..].fill(0x5a);
    std::fs::write(&path, bytes).unwrap();
    for command in [&["list"][..], &["recall", "damage"], &["briefing"]] {
        let (_, json) = sandbox.try_json(command);
        assert!(json["error"]["message"].as_str().unwrap().contains("damaged"), "{json}");
    }
    let (output, report) = sandbox.try_json(&["doctor"]);
    assert_eq!((output.status.code(), &report["ok"]), (Some(1), &false.into()));
}

#[cfg(unix)]
#[test]
fn the_home_is_private_to_its_owner() {
    use std::os::unix::fs::MetadataExt;
    let sandbox = Sandbox::without_model();
    sandbox.json(&["remember", "For my eyes only"]);
    let files = std::fs::read_dir(sandbox.home()).unwrap().map(|entry| entry.unwrap().path());
    for path in files.chain([sandbox.home()]) {
        assert_eq!(path.metadata().unwrap().mode() & 0o077, 0, "{path:?}");
    }
}

#[cfg(unix)]
#[test]
fn a_home_that_connect_makes_is_private() {
    use std::os::unix::fs::MetadataExt;
    let sandbox = Sandbox::without_model();
    sandbox.json(&["connect", "claude-code", "--learn"]);
    assert_eq!(sandbox.home().metadata().unwrap().mode() & 0o777, 0o700);
}
