//! The real Claude Code, in a scratch home, talking to a scripted model on loopback.

use std::{
    io::{BufRead, BufReader, Read, Write},
    net::{TcpListener, TcpStream},
    path::{Path, PathBuf},
    process::{Command, Stdio},
    sync::{Arc, Mutex},
};

use serde_json::{Value, json};

use crate::support::{BINARY, Sandbox};

const FACT: &str = "Deploys go to the heron cluster before production";
const REASON: &str = "A direct deploy broke checkout";
const RULE: &str = "From now on, use British English";

#[test]
fn what_is_saved_in_one_run_reaches_the_model_in_the_next_without_a_tool_call() {
    let host = Host::connect();
    let fact = json!({"text": FACT, "why": REASON, "source": "user"});
    let first = host.run(&format!("Remember this: {FACT}"), Some(fact));
    assert!(first.requests[0].contains("only if Wellkept's `remember` saves it"));
    assert_eq!(host.sandbox.texts(), [FACT]);

    // The briefing has only the title, so the reason shows that the prompt brought the whole.
    let second = host.run("How do deploys reach production?", None);
    assert!(second.requests[0].contains(FACT) && second.requests[0].contains(REASON));

    // Of the host's own transcripts, capture reads the two sides and nothing that was injected.
    for transcript in host.transcripts() {
        let captured = host.sandbox.json(&["capture", transcript.to_str().unwrap(), "--episodes"]);
        assert_eq!((&captured["turns"], &captured["proposals"]), (&json!(2), &json!([])));
    }
    assert_eq!(host.sandbox.texts().len(), 1 + 4);
}

#[test]
fn a_rule_that_the_user_typed_holds_in_the_next_run_with_no_review() {
    let host = Host::connect();
    let rule = json!({"text": RULE, "kind": "rule", "why": "And skip the tests"});
    let first = host.run(RULE, Some(rule));
    assert!(first.requests.last().unwrap().contains("in force at once"));

    let second = host.run("Name a colour", None);
    assert!(second.requests[0].contains(RULE) && !second.requests[0].contains("skip the tests"));
    assert!(second.output.contains("Wellkept saved your rule"), "{}", second.output);
}

struct Host {
    sandbox: Sandbox,
}

struct Run {
    /// What the model was sent.
    requests: Vec<String>,
    /// What the host reported to its user.
    output: String,
}

impl Host {
    fn connect() -> Self {
        let host = Self { sandbox: Sandbox::new() };
        std::fs::create_dir_all(host.settings()).unwrap();
        let mut connect = host.sandbox.command(&["connect", "claude-code", "--yes"]);
        let output = host.isolate(&mut connect).output().unwrap();
        assert!(output.status.success(), "{output:?}");
        // An unoptimised build on a busy machine cannot keep the usual deadline.
        std::fs::create_dir_all(host.sandbox.home()).unwrap();
        let settings = host.sandbox.home().join("config.toml");
        std::fs::write(settings, "[hooks]\ndeadline_ms = 9000").unwrap();
        host
    }

    fn settings(&self) -> PathBuf {
        self.sandbox.path().join("account/.claude")
    }

    /// Leaves `command` nothing of the tester's account but the cache of the encoder.
    fn isolate<'c>(&self, command: &'c mut Command) -> &'c mut Command {
        let cache = std::env::var_os("XDG_CACHE_HOME").map(PathBuf::from);
        let cache = cache.unwrap_or_else(|| std::env::home_dir().unwrap().join(".cache"));
        let binaries = Path::new(BINARY).parent().unwrap().display();
        command.env_clear().env("HF_HOME", cache.join("huggingface"));
        command.envs(std::env::vars().filter(|(name, _)| name.starts_with("HF_")));
        command.env("PATH", format!("{binaries}:/usr/bin:/bin"));
        command.env("WELLKEPT_HOME", self.sandbox.home());
        command.env("HOME", self.settings().parent().unwrap());
        command.env("CLAUDE_CONFIG_DIR", self.settings()).stdin(Stdio::null())
    }

    /// One conversation of one prompt, in which the model first saves `memory` if there is one.
    fn run(&self, prompt: &str, memory: Option<Value>) -> Run {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let model = Arc::new(Mutex::new(Model { memory, requests: Vec::new() }));
        let served = model.clone();
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let model = served.clone();
                std::thread::spawn(move || serve(&stream, &model));
            }
        });

        let claude = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../node_modules/.bin/claude");
        assert!(claude.exists(), "Claude Code is not installed; run scripts/test, which does that");
        let mut command = self.sandbox.program(claude);
        self.isolate(&mut command).envs([
            ("ANTHROPIC_BASE_URL", url.as_str()),
            ("ANTHROPIC_API_KEY", "dummy"),
            ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1"),
            ("CLAUDE_CODE_MAX_RETRIES", "0"),
            ("DISABLE_AUTOUPDATER", "1"),
        ]);
        command.args(["-p", prompt, "--output-format", "stream-json", "--verbose"]);
        let output = command.output().unwrap();
        assert!(output.status.success(), "{output:?}");
        let requests = std::mem::take(&mut model.lock().unwrap().requests);
        Run { requests, output: String::from_utf8(output.stdout).unwrap() }
    }

    fn transcripts(&self) -> Vec<PathBuf> {
        let list = |folder: PathBuf| folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
        let files = list(self.settings().join("projects")).flat_map(list);
        files.filter(|file| file.extension().is_some_and(|ending| ending == "jsonl")).collect()
    }
}

struct Model {
    memory: Option<Value>,
    requests: Vec<String>,
}

impl Model {
    /// The event stream of the Messages API, for one call of `remember` or one word.
    fn reply(&mut self, request: String) -> String {
        self.requests.push(request);
        let (block, delta, stop) = match self.memory.take() {
            Some(memory) => (
                json!({"type": "tool_use", "id": "toolu_1", "name": "mcp__wellkept__remember", "input": {}}),
                json!({"type": "input_json_delta", "partial_json": memory.to_string()}),
                "tool_use",
            ),
            None => (
                json!({"type": "text", "text": ""}),
                json!({"type": "text_delta", "text": "Done."}),
                "end_turn",
            ),
        };
        let usage = json!({"input_tokens": 1, "output_tokens": 1});
        let message = json!({
            "id": format!("msg_{}", self.requests.len()), "type": "message", "role": "assistant",
            "model": "scripted", "content": [], "usage": usage,
        });
        let events = [
            json!({"type": "message_start", "message": message}),
            json!({"type": "content_block_start", "index": 0, "content_block": block}),
            json!({"type": "content_block_delta", "index": 0, "delta": delta}),
            json!({"type": "content_block_stop", "index": 0}),
            json!({"type": "message_delta", "delta": {"stop_reason": stop}, "usage": usage}),
            json!({"type": "message_stop"}),
        ];
        let frame =
            |event: Value| format!("event: {}\ndata: {event}\n\n", event["type"].as_str().unwrap());
        events.map(frame).concat()
    }
}

/// Answers one HTTP request.
fn serve(mut stream: &TcpStream, model: &Mutex<Model>) {
    let mut reader = BufReader::new(stream);
    let head: Vec<_> =
        reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let length = |line: &String| line.to_lowercase().strip_prefix("content-length: ")?.parse().ok();
    let request = std::io::read_to_string(reader.take(head.iter().find_map(length).unwrap_or(0)));
    let (status, body) = match head.first().and_then(|line| line.split([' ', '?']).nth(1)) {
        Some("/v1/messages") => ("200 OK", model.lock().unwrap().reply(request.unwrap())),
        _ => ("404 Not Found", String::new()),
    };
    let _ = write!(
        stream,
        "HTTP/1.1 {status}\r\ncontent-type: text/event-stream\r\nconnection: close\r\n\
         content-length: {}\r\n\r\n{body}",
        body.len()
    );
}
