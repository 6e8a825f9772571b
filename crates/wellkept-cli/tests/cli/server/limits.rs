//! The limits on size, rate, time and load.

use std::{
    io::{BufRead, BufReader, Read, Write},
    net::TcpStream,
};

use serde_json::json;

use super::{Caller, Server};

/// Sends a request's head and no body yet. It returns once the server has begun to read the body.
pub fn stall(server: &Server, caller: &Caller, path: &str, length: usize) -> TcpStream {
    let mut stream = begin(server, caller, path, &format!("{length}\r\nExpect: 100-continue"));
    let mut go_on = [0; 25];
    stream.read_exact(&mut go_on).unwrap();
    assert_eq!(String::from_utf8_lossy(&go_on), "HTTP/1.1 100 Continue\r\n\r\n");
    stream
}

pub fn begin(server: &Server, caller: &Caller, path: &str, length: &str) -> TcpStream {
    let mut stream = TcpStream::connect(server.address()).unwrap();
    let head = format!(
        "POST {path} HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {}\r\n\
         Connection: close\r\nContent-Length: {length}\r\n\r\n",
        caller.token
    );
    stream.write_all(head.as_bytes()).unwrap();
    stream
}

pub fn response(mut stream: TcpStream) -> String {
    let mut text = String::new();
    stream.read_to_string(&mut text).unwrap();
    text
}

#[test]
fn a_large_body_is_refused_before_it_is_sent() {
    let server = Server::start();
    let agent = server.caller("agent", &[]);
    for path in ["/v1/memories", "/mcp"] {
        let text = response(begin(&server, &agent, path, "5000000"));
        assert!(text.starts_with("HTTP/1.1 413") && text.contains("too_large"), "{text}");
    }
    // A client that reads only once it has sent everything hears the refusal too.
    assert_eq!(agent.send("POST /v1/memories", "x".repeat(20 << 20)).refusal(), "413 too_large");
}

#[test]
fn a_body_that_never_comes_is_given_up_on() {
    let server = Server::with_settings("[server]\ntimeout_seconds = 2");
    let text = response(stall(&server, &server.caller("agent", &[]), "/v1/memories", 10));
    assert!(text.starts_with("HTTP/1.1 408") && text.contains("within 2 seconds"), "{text}");
}

#[test]
fn the_rate_is_limited_for_each_token_and_user() {
    let server = Server::with_settings("[server]\nrate = 1\nburst = 2");
    let application = server.caller("agent", &["--any-user"]);
    let ana = application.with("Wellkept-User", "ana");
    let refused = (0..50).map(|_| ana.get("/v1/files")).find(|reply| reply.status != 200).unwrap();
    assert_eq!(refused.refusal(), "429 rate_limited");
    assert_eq!(refused.headers["retry-after"], "1");
    application.with("Wellkept-User", "ben").get("/v1/files").ok();
}

#[test]
fn a_tenant_that_fills_its_share_holds_up_nobody_else() {
    let server = Server::with_settings("[server]\nworkers = 2\nqueue = 2");
    let [busy, other] = ["busy", "other"].map(|name| server.caller("agent", &["--tenant", name]));
    let line = json!({"text": "Imported at last"}).to_string();
    let mut import = stall(&server, &busy, "/v1/import", line.len());
    let _waiting = stall(&server, &busy, "/v1/memories", 10);
    assert_eq!(busy.get("/v1/files").refusal(), "429 rate_limited");

    other.remember(json!({"text": "Served meanwhile"}));
    import.write_all(line.as_bytes()).unwrap();
    assert!(response(import).contains(r#""added":1"#));
}

/// Sends `request` on a connection that asks to be kept open, and returns the head of the response.
fn head_of_response(server: &Server, request: &str) -> String {
    let mut stream = TcpStream::connect(server.address()).unwrap();
    stream.write_all(request.as_bytes()).unwrap();
    let lines = BufReader::new(stream).lines().map(Result::unwrap);
    lines.take_while(|line| !line.is_empty()).collect::<Vec<_>>().join("\n")
}

#[test]
fn a_refusal_before_the_body_says_that_the_connection_closes() {
    let server = Server::with_settings("[server]\nrate = 1\nburst = 1");
    let [agent, reader, kept] = ["agent", "reader", "agent"].map(|role| server.caller(role, &[]));
    let post = |path: &str, token: &str, rest: &str| {
        let head =
            format!("POST {path} HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {token}");
        head_of_response(&server, &format!("{head}\r\n{rest}"))
    };
    let (unsent, chunked) = ("Content-Length: 10\r\n\r\n", "Transfer-Encoding: chunked\r\n\r\n");
    let mut refusals = (0..50).map(|_| post("/v1/memories", &reader.token, unsent));
    for (status, head) in [
        ("403", refusals.next().unwrap()),
        ("429", refusals.find(|head| head.contains(" 429 ")).unwrap()),
        ("401", post("/mcp", "unknown", chunked)),
        ("404", post("/nowhere", &agent.token, unsent)),
        ("413", post("/v1/memories", &agent.token, "Content-Length: 5000000\r\n\r\n")),
        ("413", post("/sign-in", "", "Content-Length: 100000\r\n\r\n")),
    ] {
        assert!(head.starts_with(&format!("HTTP/1.1 {status}")), "{head}");
        assert!(head.contains("connection: close"), "{head}");
    }
    let head = post("/v1/memories", &kept.token, "Content-Length: 2\r\n\r\n{}");
    assert!(head.starts_with("HTTP/1.1 400") && !head.contains("connection: close"), "{head}");
}
