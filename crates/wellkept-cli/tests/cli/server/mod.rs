//! `wellkept serve`, and the commands that use it with `--url`.

mod api;
mod fairness;
mod isolation;
mod lifecycle;
mod limits;
#[cfg(target_os = "linux")]
mod memory;
mod oversight;
mod remote;
mod replicas;
mod suites;

use std::{
    fs::{self, File},
    io::{BufRead, BufReader},
    process::{Child, Command, Stdio},
};

use serde_json::{Value, json};
use ureq::http::{HeaderMap, Request};

use crate::support::Sandbox;

/// A running server with a sandbox of its own. It is killed when this is dropped.
pub struct Server {
    pub sandbox: Sandbox,
    pub url: String,
    first_line: Value,
    child: Child,
}

impl Server {
    pub fn start() -> Self {
        Self::with_settings("")
    }

    pub fn with_settings(settings: &str) -> Self {
        let sandbox = Sandbox::without_model();
        fs::create_dir(sandbox.home()).unwrap();
        fs::write(sandbox.home().join("config.toml"), settings).unwrap();
        let command = sandbox.command(&["serve", "--listen", "127.0.0.1:0"]);
        Self::spawn(sandbox, command)
    }

    pub fn spawn(sandbox: Sandbox, mut command: Command) -> Self {
        let log = File::create(sandbox.path().join("log")).unwrap();
        let command = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(log);
        let mut child = command.spawn().unwrap();
        let mut line = String::new();
        BufReader::new(child.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
        let first_line: Value = serde_json::from_str(&line).unwrap();
        Self { sandbox, url: first_line["url"].as_str().unwrap().into(), first_line, child }
    }

    pub fn address(&self) -> &str {
        self.url.trim_start_matches("http://")
    }

    pub fn log(&self) -> String {
        fs::read_to_string(self.sandbox.path().join("log")).unwrap()
    }

    /// The log, once it has `text` in it.
    pub fn wait_for(&self, text: &str) -> String {
        let look = |_| {
            std::thread::sleep(std::time::Duration::from_millis(50));
            Some(self.log()).filter(|log| log.contains(text))
        };
        (0..2400).find_map(look).unwrap_or_else(|| panic!("no `{text}` in {}", self.log()))
    }

    /// A caller with a new token, made with `flags`.
    pub fn caller(&self, role: &str, flags: &[&str]) -> Caller {
        let issued = self.sandbox.json(&[&["token", "create", "--role", role], flags].concat());
        self.holder_of(issued["token"].as_str().unwrap())
    }

    pub fn holder_of(&self, token: &str) -> Caller {
        let caller = Caller { token: token.into(), ..self.stranger() };
        caller.with("Authorization", &format!("Bearer {token}"))
    }

    pub fn stranger(&self) -> Caller {
        Caller { url: self.url.clone(), token: String::new(), headers: Vec::new() }
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

#[derive(Clone)]
pub struct Caller {
    url: String,
    pub token: String,
    headers: Vec<(String, String)>,
}

#[derive(Debug)]
pub struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    pub text: String,
}

impl Caller {
    pub fn with(&self, name: &str, value: &str) -> Self {
        let mut caller = self.clone();
        caller.headers.push((name.into(), value.into()));
        caller
    }

    /// `route` is a method and a path, such as `GET /v1/stats`.
    pub fn send(&self, route: &str, body: impl ToString) -> Reply {
        self.try_send(route, body).unwrap()
    }

    pub fn try_send(&self, route: &str, body: impl ToString) -> Result<Reply, ureq::Error> {
        let (method, path) = route.split_once(' ').unwrap();
        let mut request = Request::builder().method(method).uri(format!("{}{path}", self.url));
        for (name, value) in &self.headers {
            request = request.header(name, value);
        }
        let agent = ureq::Agent::config_builder().http_status_as_error(false).proxy(None);
        let agent = agent.build().new_agent();
        let response = match method {
            "GET" | "DELETE" => agent.run(request.body(()).unwrap()),
            _ => agent.run(request.body(body.to_string()).unwrap()),
        };
        let (head, mut body) = response?.into_parts();
        let text = body.read_to_string()?;
        Ok(Reply { status: head.status.as_u16(), headers: head.headers, text })
    }

    pub fn get(&self, path: &str) -> Reply {
        self.send(&format!("GET {path}"), "")
    }

    /// Saves a memory and returns its id.
    pub fn remember(&self, draft: Value) -> String {
        self.send("POST /v1/memories", draft).ok()["memory"]["id"].as_str().unwrap().into()
    }

    pub fn texts(&self, query: &str) -> Vec<String> {
        let page = self.get(&format!("/v1/memories{query}")).ok();
        let memories = page["memories"].as_array().unwrap().iter();
        memories.map(|memory| memory["text"].as_str().unwrap().into()).collect()
    }

    /// Makes an MCP request as a client of an older revision does.
    pub fn mcp(&self, method: &str, params: Value) -> Reply {
        self.with("Accept", "application/json, text/event-stream")
            .with("Content-Type", "application/json")
            .send(
                "POST /mcp",
                json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}),
            )
    }
}

impl Reply {
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.text).unwrap_or_else(|_| panic!("{self:?}"))
    }

    #[track_caller]
    pub fn ok(&self) -> Value {
        assert_eq!(self.status, 200, "{self:?}");
        self.json()
    }

    /// The status and the code of an error, which must have the usual shape.
    pub fn refusal(&self) -> String {
        let error = &self.json()["error"];
        assert!(error["message"].is_string(), "{self:?}");
        format!("{} {}", self.status, error["code"].as_str().unwrap())
    }
}
