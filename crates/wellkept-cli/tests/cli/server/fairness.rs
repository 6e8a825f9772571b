//! Slow, silent and idle clients hold up no other tenant.

use std::{
    io::{Read, Write},
    net::TcpStream,
};

use serde_json::json;

use super::{
    Caller, Server,
    limits::{begin, response, stall},
};

/// No test waits this long, so none passes because a stalled request was given up on.
const PATIENT: &str = "[server]\ntimeout_seconds = 3600\n";

fn tenant(server: &Server, name: &str) -> Caller {
    server.caller("person", &["--tenant", name])
}

fn assert_served(caller: &Caller) {
    caller.remember(json!({"text": "Served meanwhile"}));
    let imported = caller.send("POST /v1/import", json!({"text": "Imported meanwhile"}));
    assert_eq!(imported.ok()["added"], 1);
    assert_eq!(caller.get("/v1/export").text.lines().count(), 2);
}

/// Begins `count` requests whose bodies never come, and returns those that were not refused.
fn unsent_bodies(server: &Server, caller: &Caller, count: usize) -> Vec<TcpStream> {
    let admitted = |_| {
        let mut stream = begin(server, caller, "/v1/memories", "10\r\nExpect: 100-continue");
        let mut status = [0; 12];
        stream.read_exact(&mut status).unwrap();
        (&status == b"HTTP/1.1 100").then_some(stream)
    };
    (0..count).filter_map(admitted).collect()
}

#[test]
fn unsent_bodies_of_two_tenants_leave_room_for_a_third() {
    for (settings, sent, admitted) in [("", 264, [264, 132]), ("connections = 16", 16, [8, 4])] {
        let server = Server::with_settings(&format!("{PATIENT}{settings}"));
        let stalled = ["a", "b"].map(|name| unsent_bodies(&server, &tenant(&server, name), sent));
        assert_eq!(stalled.each_ref().map(Vec::len), admitted);
        assert_served(&tenant(&server, "c"));
    }
}

#[test]
fn slow_imports_keep_no_worker() {
    let server = Server::with_settings(PATIENT);
    let line = json!({"text": "Imported at last"}).to_string();
    let (first, rest) = line.as_bytes().split_at(1);
    let slow = ["a", "a", "b", "b", "c", "c", "d", "d"].map(|name| {
        let mut import = stall(&server, &tenant(&server, name), "/v1/import", line.len());
        import.write_all(first).unwrap();
        import
    });
    assert_served(&tenant(&server, "e"));
    for mut import in slow {
        import.write_all(rest).unwrap();
        assert!(response(import).contains(r#""failed":[]"#));
    }
}

#[test]
fn an_unread_export_keeps_no_worker_and_no_transaction() {
    let server = Server::with_settings(&format!("{PATIENT}workers = 2"));
    let (slow, other) = (tenant(&server, "a"), tenant(&server, "b"));
    // JSON spells this character in six bytes, so the three versions overfill the sockets' buffers.
    for version in 0..3 {
        let text = format!("{version}{}", "\u{1}".repeat(480_000));
        let create = json!({"command": "create", "path": "/memories/a", "file_text": text});
        assert_eq!(slow.send("POST /v1/tool", create).ok()["is_error"], false);
    }
    let mut export = TcpStream::connect(server.address()).unwrap();
    let headers =
        format!("Host: localhost\r\nConnection: close\r\nAuthorization: Bearer {}", slow.token);
    write!(export, "GET /v1/export HTTP/1.1\r\n{headers}\r\n\r\n").unwrap();
    export.peek(&mut [0]).unwrap();

    assert_served(&other);
    assert_eq!(other.send("POST /v1/erase", json!({"all": true})).ok()["complete"], true);
    let text = response(export);
    assert!(text.len() > 8_400_000 && text.ends_with("}\n"), "{} bytes", text.len());
}

#[test]
fn idle_connections_make_room_and_busy_ones_stay() {
    let server = Server::with_settings(&format!("{PATIENT}connections = 8"));
    let (owner, draft) = (tenant(&server, "a"), json!({"text": "Sent at last"}).to_string());
    let mut busy = stall(&server, &owner, "/v1/memories", draft.len());
    let openings = [
        "",
        "GET /healthz HTTP/1.1\r\nHo",
        "GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n",
        "POST /sign-in HTTP/1.1\r\nHost: localhost\r\nContent-Length: 10\r\n\r\n",
    ];
    for (number, opening) in openings.into_iter().enumerate() {
        let _idle = [opening; 8].map(|opening| {
            let mut stream = TcpStream::connect(server.address()).unwrap();
            stream.write_all(opening.as_bytes()).unwrap();
            stream
        });
        assert_served(&tenant(&server, &format!("t{number}")));
    }
    busy.write_all(draft.as_bytes()).unwrap();
    assert!(response(busy).starts_with("HTTP/1.1 200"));
}
