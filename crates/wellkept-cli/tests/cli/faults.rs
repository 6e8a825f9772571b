//! When the machine misbehaves: a clear error or a degraded answer, never an empty memory that
//! looks fine. `bench/crash.py` is also run at length for `docs/reliability.md`.

use std::{
    io::Write,
    net::TcpListener,
    os::unix::{fs::MetadataExt, process::CommandExt},
    process::{Command, Output},
};

use serde_json::Value;

use crate::support::{BINARY, Sandbox, python};

const NOBODY: u32 = 65534;

fn reply(output: &Output) -> Value {
    serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"))
}

/// Runs a line of shell in which `$0` is the binary.
fn shell(sandbox: &Sandbox, line: &str) -> Output {
    sandbox.program("bash").args(["-c", line, BINARY]).output().unwrap()
}

#[test]
fn nothing_acknowledged_is_lost_to_kill_9() {
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/../../bench/crash.py");
    let mut crash = Command::new(python());
    let output = crash.args([script, "--binary", BINARY, "--kills", "10"]).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

#[test]
fn a_write_to_a_full_disk_is_an_error_and_changes_nothing() {
    let sandbox = Sandbox::without_model();
    sandbox.json(&["remember", "Written while there was room"]);
    // A cap on the size of files stands in for the disk, which only root could fill safely.
    let capped =
        |command| shell(&sandbox, &format!("trap '' XFSZ; ulimit -f 40; \"$0\" --json {command}"));
    let refused = reply(&capped(r#"remember "$(seq 5000)""#));
    assert_eq!(refused["error"]["code"], "unavailable");
    assert!(refused["error"]["message"].as_str().unwrap().contains("space"), "{refused}");
    assert_eq!(reply(&capped("recall room"))["hits"][0]["text"], "Written while there was room");
    assert_eq!(sandbox.texts(), ["Written while there was room"]);
}

#[cfg(target_os = "linux")]
#[test]
fn reads_go_on_when_the_disk_is_really_full() {
    let script = r#"
        mkdir home && mount -t tmpfs -o size=2m small home && "$0" remember "Written while there was room"
        cat /dev/zero > home/filler
        for read in "recall room" briefing export list; do "$0" $read; done
        "$0" remember "One more" || rm home/filler
        "$0" remember "Room again""#;
    let sandbox = Sandbox::without_model();
    let mut command = sandbox.program("unshare");
    let output = command
        .args(["--map-root-user", "--mount", "bash", "-c", script, BINARY])
        .output()
        .unwrap();
    let printed = String::from_utf8_lossy(&output.stdout);
    assert_eq!(printed.matches("there was room").count(), 5, "{output:?}");
    assert!(!printed.contains("One more") && printed.contains("Room again"), "{output:?}");
}

#[test]
fn a_read_only_home_refuses_writes_and_never_reads_as_empty() {
    let sandbox = Sandbox::without_model();
    sandbox.json(&["remember", "Written while it was writable"]);
    let binary = sandbox.path().join("wellkept");
    std::fs::copy(BINARY, &binary).unwrap();
    assert!(shell(&sandbox, "chmod -R a+rX . && chmod -R a-w home").status.success());
    let run = |arguments: &[&str]| {
        let mut command = sandbox.program(&binary);
        // Permissions do not bind root.
        if binary.metadata().unwrap().uid() == 0 {
            command.uid(NOBODY).gid(NOBODY);
        }
        reply(&command.arg("--json").args(arguments).output().unwrap())
    };
    for command in [&["remember", "One more"][..], &["list"], &["recall", "writable"]] {
        let refused = run(command);
        assert!(refused["error"]["message"].as_str().unwrap().contains("permissions"), "{refused}");
    }
    shell(&sandbox, "chmod -R u+w home");
}

#[test]
fn half_a_model_or_a_hub_that_hangs_up_leaves_word_search_and_a_warning() {
    let sandbox = Sandbox::new();
    sandbox.json(&["remember", "The boiler is serviced in spring"]);
    let hub = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = hub.local_addr().unwrap();
    std::thread::spawn(move || {
        for mut client in hub.incoming().flatten() {
            let _ = client.write_all(b"HTTP/1.1 200 OK\r\nContent-Length: 99999\r\n\r\n{\"half");
        }
    });
    let half = sandbox.path().join("half");
    std::fs::create_dir(&half).unwrap();
    std::fs::write(half.join("tokenizer.json"), "{\"version\":").unwrap();
    std::fs::write(half.join("model.onnx"), [8, 7, 18]).unwrap();

    for model in ["Xenova/all-MiniLM-L6-v2", "./half"] {
        let mut recall = sandbox.command(&["recall", "boiler", "--json", "--model", model]);
        recall.env("HF_ENDPOINT", format!("http://{address}")).env("HF_HUB_CACHE", sandbox.path());
        let recalled = reply(&recall.output().unwrap());
        assert_eq!(recalled["hits"][0]["text"], "The boiler is serviced in spring");
        assert!(recalled["warnings"][0].as_str().unwrap().contains("not meaning"), "{recalled}");
    }
}

#[test]
fn a_clock_that_jumps_back_hides_and_archives_nothing() {
    let sandbox = Sandbox::without_model();
    let at = |now, arguments: &[&str]| sandbox.json(&[arguments, &["--now", now]].concat());
    at("2030-06-01", &["remember", "The shell is zsh", "--key", "shell"]);
    at("2030-06-02", &["recall", "shell"]);
    assert_eq!(
        at("2001-01-01", &["remember", "The shell is fish", "--key", "shell"])["outcome"],
        "updated"
    );
    at("2001-01-01", &["upkeep"]);
    assert_eq!(at("2001-01-01", &["recall", "shell"])["hits"][0]["text"], "The shell is fish");
    at("2030-06-03", &["upkeep"]);
    assert_eq!(sandbox.texts(), ["The shell is fish"]);
}

#[test]
fn input_past_a_limit_is_refused_under_a_memory_cap() {
    let sandbox = Sandbox::without_model();
    let endless = "tr '\\0' x < /dev/zero";
    let deep =
        "(printf '{\"text\":\"x\",\"fields\":'; yes '{\"a\":' | head -n 100000 | tr -d '\\n')";
    let long_line = format!("(printf '{{\"query\":\"'; {endless} | head -c 6000000)");
    for (input, command, complaint) in [
        (endless, "remember -", "limit"),
        (&long_line, "recall --batch", "limit"),
        (&long_line, "tool", "limit"),
        (deep, "import - --format jsonl", "nest"),
        (deep, "recall --batch", "nest"),
        (deep, "tool", "nest"),
    ] {
        let output =
            shell(&sandbox, &format!("ulimit -d 200000; {input} | \"$0\" --json {command}"));
        assert!(reply(&output).to_string().contains(complaint), "{command}: {output:?}");
    }
    assert_eq!(sandbox.texts(), [""; 0]);
}
