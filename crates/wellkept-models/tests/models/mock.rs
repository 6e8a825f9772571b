//! A server on a loopback port that gives scripted replies and records what it was asked.

use std::{
    io::{BufRead, BufReader, Read, Write},
    net::{TcpListener, TcpStream},
    sync::mpsc::{Receiver, channel},
    thread,
};

use serde_json::Value;

pub struct Mock {
    pub url: String,
    requests: Receiver<Request>,
}

pub struct Request {
    /// The request line and the headers, in lower case.
    pub head: String,
    pub body: Value,
}

/// `headers` are whole lines.
pub fn reply(status: u16, headers: &str, body: Value) -> String {
    let body = body.to_string();
    format!(
        "HTTP/1.1 {status} X\r\nconnection: close\r\ncontent-length: {}\r\n{headers}\r\n{body}",
        body.len()
    )
}

impl Mock {
    /// Gives each reply in turn. For an empty one, it stays silent until the client hangs up.
    pub fn start(replies: impl IntoIterator<Item = String>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let replies: Vec<_> = replies.into_iter().collect();
        let (record, requests) = channel();
        thread::spawn(move || {
            for reply in replies {
                let (mut stream, _) = listener.accept().unwrap();
                record.send(read(&stream)).ok();
                if reply.is_empty() {
                    stream.read_to_end(&mut Vec::new()).ok();
                }
                stream.write_all(reply.as_bytes()).ok();
            }
        });
        Self { url, requests }
    }

    pub fn requests(&self) -> Vec<Request> {
        self.requests.try_iter().collect()
    }
}

fn read(stream: &TcpStream) -> Request {
    let mut reader = BufReader::new(stream);
    let mut head = String::new();
    while reader.read_line(&mut head).unwrap() > "\r\n".len() {}
    let head = head.to_lowercase();
    let length = head.lines().find_map(|line| line.strip_prefix("content-length: "));
    let body = reader.take(length.map_or(0, |length| length.parse().unwrap()));
    Request { head, body: serde_json::from_reader(body).unwrap_or_default() }
}
