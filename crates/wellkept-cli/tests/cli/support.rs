//! A scratch home and the binary, cut off from the settings of whoever runs the tests.

use std::{
    ffi::OsStr,
    io::{BufRead, BufReader, Write},
    path::{Path, PathBuf},
    process::{Child, ChildStdin, ChildStdout, Command, Output, Stdio},
    sync::Once,
};

use serde_json::{Value, json};
use tempfile::TempDir;

pub const BINARY: &str = env!("CARGO_BIN_EXE_wellkept");

/// A working folder with a Wellkept home in it.
pub struct Sandbox {
    folder: TempDir,
    with_model: bool,
}

impl Sandbox {
    /// With the default model and the judge. No write waits for the judge, so it is fetched first.
    pub fn new() -> Self {
        static FETCHED: Once = Once::new();
        let fresh = || Self { with_model: true, ..Self::without_model() };
        FETCHED.call_once(|| assert_eq!(fresh().json(&["upkeep"])["warnings"], json!([])));
        fresh()
    }

    /// For tests that are not about meaning, and start many processes.
    pub fn without_model() -> Self {
        Self { folder: TempDir::new().unwrap(), with_model: false }
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    pub fn home(&self) -> PathBuf {
        self.path().join("home")
    }

    /// A direct connection to the store, for playing another process.
    pub fn database(&self) -> rusqlite::Connection {
        rusqlite::Connection::open(self.home().join("wellkept.db")).unwrap()
    }

    /// Any program, set up to use this sandbox.
    pub fn program(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        for (name, _) in std::env::vars_os() {
            let name = name.to_string_lossy();
            if ["WELLKEPT_", "CLAUDE_", "CODEX_", "GEMINI_", "XDG_", "GIT_", "CLICOLOR"]
                .iter()
                .any(|ours| name.starts_with(ours))
            {
                command.env_remove(&*name);
            }
        }
        command.current_dir(self.path()).env("WELLKEPT_HOME", self.home()).env("TZ", "UTC");
        // Hosts' settings are the sandbox's own. Only downloads, such as the model, are shared.
        let downloads = std::env::var_os("XDG_CACHE_HOME")
            .map_or_else(|| std::env::home_dir().unwrap().join(".cache"), PathBuf::from);
        command.env("HOME", self.path().join("account")).env("XDG_CACHE_HOME", downloads);
        command.env("GIT_CONFIG_GLOBAL", "/dev/null").env("GIT_CONFIG_SYSTEM", "/dev/null");
        for role in ["AUTHOR", "COMMITTER"] {
            command.env(format!("GIT_{role}_NAME"), "Test");
            command.env(format!("GIT_{role}_EMAIL"), "test@example.com");
            command.env(format!("GIT_{role}_DATE"), "2026-01-01T00:00:00Z");
        }
        if !self.with_model {
            command.env("WELLKEPT_MODEL", "none");
        }
        command
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = self.program(BINARY);
        command.args(arguments);
        command
    }

    /// Runs a command under `--json`, whatever its exit status.
    pub fn try_json(&self, arguments: &[&str]) -> (Output, Value) {
        let output = self.command(arguments).arg("--json").output().unwrap();
        let json = serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"));
        (output, json)
    }

    /// Runs a command under `--json`, which must succeed.
    pub fn json(&self, arguments: &[&str]) -> Value {
        let (output, json) = self.try_json(arguments);
        assert!(output.status.success(), "{arguments:?}: {output:?}");
        json
    }

    /// The texts of the active memories.
    pub fn texts(&self) -> Vec<String> {
        let list = self.json(&["list"]);
        let memories = list["memories"].as_array().unwrap();
        memories.iter().map(|memory| memory["text"].as_str().unwrap().to_owned()).collect()
    }

    /// Starts a command that answers lines of JSON with lines of JSON.
    pub fn converse(&self, arguments: &[&str]) -> Conversation {
        Conversation::start(&mut self.command(arguments))
    }

    /// Starts `wellkept mcp` and opens a session.
    pub fn mcp(&self) -> Conversation {
        self.converse(&["mcp", "--verbose"]).initialize()
    }
}

/// A running process, which is killed when this is dropped.
pub struct Conversation {
    pub child: Child,
    input: Option<ChildStdin>,
    output: BufReader<ChildStdout>,
}

impl Conversation {
    pub fn start(command: &mut Command) -> Self {
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut child = command.spawn().unwrap();
        let (input, output) = (child.stdin.take(), child.stdout.take().unwrap());
        Self { child, input, output: BufReader::new(output) }
    }

    /// Opens an MCP session in the older, stateful way.
    pub fn initialize(mut self) -> Self {
        let client = json!({"name": "test", "version": "1"});
        let hello =
            json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client});
        self.request("initialize", hello);
        self.send(&json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
        self
    }

    pub fn send(&mut self, message: &Value) {
        writeln!(self.input.as_ref().unwrap(), "{message}").unwrap();
    }

    /// Closes its input, as a host does, and waits for it to end.
    pub fn close(mut self) {
        self.input = None;
        assert!(self.child.wait().unwrap().success());
    }

    /// The next line, which must be JSON.
    pub fn receive(&mut self) -> Value {
        let mut line = String::new();
        self.output.read_line(&mut line).unwrap();
        serde_json::from_str(&line).unwrap_or_else(|_| panic!("not JSON: {line:?}"))
    }

    /// Makes a JSON-RPC request, and returns the whole reply.
    pub fn request(&mut self, method: &str, params: Value) -> Value {
        self.send(&json!({"jsonrpc": "2.0", "id": 0, "method": method, "params": params}));
        self.receive()
    }

    /// Calls an MCP tool and returns its text, marked if it is an error.
    pub fn call(&mut self, tool: &str, arguments: Value) -> String {
        let reply = self.request("tools/call", json!({"name": tool, "arguments": arguments}));
        let text =
            reply["result"]["content"][0]["text"].as_str().unwrap_or_else(|| panic!("{reply}"));
        if reply["result"]["isError"] == true { format!("[error] {text}") } else { text.to_owned() }
    }
}

impl Drop for Conversation {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// A Python from the environment that `scripts/test` sets up, with the official SDKs in it.
pub fn python() -> PathBuf {
    let python = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../.venv/bin/python");
    assert!(python.exists(), "there is no .venv; run scripts/test, which makes it");
    python
}
