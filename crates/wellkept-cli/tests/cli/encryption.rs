//! Keys as people give them, and sealing a store that is killed meanwhile.

use std::{fs, process::Stdio, time::Duration};

use serde_json::{Value, json};

use crate::support::Sandbox;

fn new_key(sandbox: &Sandbox) -> String {
    sandbox.json(&["key", "create"])["key"].as_str().unwrap().into()
}

fn with_key(sandbox: &Sandbox, key: &str, arguments: &[&str]) -> Value {
    let output =
        sandbox.command(arguments).arg("--json").env("WELLKEPT_KEY", key).output().unwrap();
    serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"))
}

#[test]
fn the_key_comes_from_a_variable_a_file_or_a_command() {
    let sandbox = Sandbox::without_model();
    let old = new_key(&sandbox);
    assert_eq!(with_key(&sandbox, &old, &["remember", "Rows on Sundays"])["outcome"], "added");
    assert_eq!(with_key(&sandbox, &old, &["remember", &old])["error"]["code"], "sensitive");
    let rotated = with_key(&sandbox, &old, &["key", "rotate"]);
    let refusal = |reply: Value| reply["error"]["message"].as_str().unwrap().to_owned();
    assert!(refusal(with_key(&sandbox, &old, &["list"])).contains("the key is wrong"));
    assert!(refusal(sandbox.try_json(&["recall", "rows"]).1).contains("no key was given"));

    let (file, config) = (sandbox.path().join("key"), sandbox.home().join("config.toml"));
    fs::write(&file, format!("\u{feff}{}\r\n", rotated["key"].as_str().unwrap())).unwrap();
    for setting in [
        format!("key_file = {}", json!(file)),
        format!("key_command = {}", json!(["echo", rotated["key"]])),
    ] {
        fs::write(&config, setting).unwrap();
        assert_eq!(sandbox.texts(), ["Rows on Sundays"]);
    }
    fs::write(&config, r#"key_command = ["false"]"#).unwrap();
    assert!(refusal(sandbox.try_json(&["list"]).1).contains("`key_command` failed"));
}

#[test]
fn sealing_that_is_killed_at_any_moment_loses_nothing_and_can_be_finished() {
    let sandbox = Sandbox::without_model();
    let (key, users) = (new_key(&sandbox), ["ana", "ben", "cleo", "dev"]);
    let lines: String =
        (0..300).map(|n| json!({"text": format!("Quokka {n}")}).to_string() + "\n").collect();
    fs::write(sandbox.path().join("notes.jsonl"), lines).unwrap();
    for user in users {
        sandbox.json(&[
            "import",
            sandbox.path().join("notes.jsonl").to_str().unwrap(),
            "--user",
            user,
        ]);
        sandbox.json(&["backup"]);
    }
    let everything = || users.map(|user| with_key(&sandbox, &key, &["list", "--user", user]));
    let (before, mut pause) = (everything(), Duration::from_millis(10));
    loop {
        let mut encrypt = sandbox.command(&["encrypt"]);
        let mut child = encrypt
            .env("WELLKEPT_KEY", &key)
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        std::thread::sleep(pause);
        child.kill().unwrap();
        let status = child.wait().unwrap();
        assert_eq!(everything(), before);
        if status.success() {
            break;
        }
        assert_eq!(status.code(), None, "it failed by itself");
        pause = pause.mul_f32(1.5);
    }
    let search =
        sandbox.program("grep").args(["-rli", "quokka"]).arg(sandbox.home()).output().unwrap();
    assert_eq!(
        (search.status.code(), String::from_utf8_lossy(&search.stdout)),
        (Some(1), "".into())
    );
}
