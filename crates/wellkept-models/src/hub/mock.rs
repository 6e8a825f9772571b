//! A hub on a loopback port that gives scripted replies.

use std::{
    io::{BufRead, BufReader, Write},
    net::TcpListener,
    path::Path,
    sync::mpsc::{Receiver, channel},
    thread,
};

use super::Hub;

pub struct Reply(Vec<u8>);

impl Reply {
    pub fn whole(body: &[u8]) -> Self {
        Self::cut(body, body.len())
    }

    /// Claims all of `body`, and hangs up after `sent` bytes.
    pub fn cut(body: &[u8], sent: usize) -> Self {
        Self::new("200 OK", body.len(), &body[..sent])
    }

    /// The answer to a request for a range.
    pub fn part(body: &[u8]) -> Self {
        Self::new("206 Partial Content", body.len(), body)
    }

    fn new(status: &str, length: usize, body: &[u8]) -> Self {
        let head =
            format!("HTTP/1.1 {status}\r\nconnection: close\r\ncontent-length: {length}\r\n\r\n");
        Self([head.as_bytes(), body].concat())
    }
}

/// A hub that gives these replies in turn and then is gone, and the heads of the requests it got.
pub fn hub(cache: &Path, replies: Vec<Reply>) -> (Hub, Receiver<String>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let endpoint = format!("http://{}", listener.local_addr().unwrap());
    let (record, requests) = channel();
    thread::spawn(move || {
        for Reply(reply) in replies {
            let (mut stream, _) = listener.accept().unwrap();
            let lines = BufReader::new(&stream).lines().map(Result::unwrap);
            record.send(lines.take_while(|line| !line.is_empty()).collect()).ok();
            stream.write_all(&reply).ok();
        }
    });
    let report = Box::new(|_: super::Download<'_>| {});
    (Hub { cache: cache.into(), endpoint, token: None, offline: false, report }, requests)
}
