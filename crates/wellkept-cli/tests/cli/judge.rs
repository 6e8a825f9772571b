//! The judge's download, for which no write waits.

use std::{
    fs::{self, File},
    io::{self, BufRead, BufReader, Write},
    net::TcpListener,
    path::PathBuf,
    sync::mpsc,
    thread,
    time::Duration,
};

use serde_json::Value;

use crate::support::Sandbox;

const ENCODER: &str = "models--Xenova--all-MiniLM-L6-v2";
const JUDGE: &str = "models--cross-encoder--nli-deberta-v3-xsmall";

/// The cache that holds the real models.
fn downloads() -> PathBuf {
    let folder = |name| std::env::var_os(name).map(PathBuf::from);
    let caches =
        folder("XDG_CACHE_HOME").unwrap_or_else(|| std::env::home_dir().unwrap().join(".cache"));
    folder("HF_HUB_CACHE")
        .unwrap_or_else(|| folder("HF_HOME").unwrap_or(caches.join("huggingface")).join("hub"))
}

/// A hub with the judge's files, which answers nothing until it is told to.
fn stalled_hub() -> (String, mpsc::Sender<()>) {
    let (hub, (open, opened)) = (TcpListener::bind("127.0.0.1:0").unwrap(), mpsc::channel());
    let address = format!("http://{}", hub.local_addr().unwrap());
    thread::spawn(move || {
        opened.recv().unwrap();
        for mut client in hub.incoming().flatten() {
            let lines = BufReader::new(&client).lines().map_while(Result::ok);
            let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
            let (_, path) = head[0].split(' ').nth(1).unwrap().split_once("/resolve/").unwrap();
            let mut file =
                File::open(downloads().join(JUDGE).join("snapshots").join(path)).unwrap();
            let length = file.metadata().unwrap().len();
            write!(
                client,
                "HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: {length}\r\n\r\n"
            )
            .unwrap();
            io::copy(&mut file, &mut client).unwrap();
        }
    });
    (address, open)
}

#[cfg(unix)]
#[test]
fn what_is_written_while_the_judge_is_fetched_is_judged_afterwards() {
    let (sandbox, (hub, open)) = (Sandbox::new(), stalled_hub());
    let cache = sandbox.path().join("cache");
    fs::create_dir(&cache).unwrap();
    std::os::unix::fs::symlink(downloads().join(ENCODER), cache.join(ENCODER)).unwrap();
    let remember = |text| -> Value {
        let mut command = sandbox.command(&["remember", text, "--json"]);
        command.env("HF_ENDPOINT", &hub).env("HF_HUB_CACHE", &cache).env_remove("HF_HUB_OFFLINE");
        serde_json::from_slice(&command.output().unwrap().stdout).unwrap()
    };
    assert_eq!(remember("I live in Berlin")["warnings"], Value::Array(Vec::new()));
    let moved = remember("I moved to Lisbon");
    assert!(moved["warnings"][0].as_str().unwrap().contains("judged later"), "{moved}");
    assert_eq!(sandbox.texts().len(), 2);

    open.send(()).unwrap();
    // The bound only keeps a failure from hanging the suite.
    let is_judged = |_| {
        thread::sleep(Duration::from_millis(200));
        sandbox.texts() == ["I moved to Lisbon"]
    };
    assert!((0..1500).any(is_judged));
}
