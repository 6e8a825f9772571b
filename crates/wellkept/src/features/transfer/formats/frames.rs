//! Cuts a JSON document into its records as it streams by.
//!
//! Only brackets and quotes are followed here, and each record is parsed by itself. So a list of any
//! length takes little memory, each record has a line number, and a bad value spoils only its own,
//! where serde cannot go on after a syntax error.

use std::io::BufRead;

use super::PIECE_BYTES;
use crate::domain::{Error, Result};

/// The keys under which tools put their list of records.
pub(super) const LISTS: [&str; 5] = ["results", "data", "memories", "entities", "relations"];

pub(crate) enum Frame {
    /// A value at the top or in a list of records, and the line that it begins on.
    Record(usize, Vec<u8>),
    /// What an object said beside its list: first what came before the list, then all of it.
    Envelope(Vec<u8>),
    /// Why nothing from this line on can be read.
    Broken(usize, Error),
}

#[derive(Default)]
struct Cutter {
    line: usize,
    depth: usize,
    in_string: bool,
    escaped: bool,
    /// The depth inside the list of records, while in one.
    list_depth: Option<usize>,
    /// The object around the list, or the record if there turns out to be no list.
    outer: Piece,
    had_list: bool,
    inner: Piece,
}

#[derive(Default)]
struct Piece {
    line: usize,
    bytes: Vec<u8>,
}

/// `input` begins on the line numbered `line`.
pub(crate) fn cut(
    input: impl BufRead,
    line: usize,
    each: &mut dyn FnMut(Frame) -> Result<()>,
) -> Result<()> {
    let mut cutter = Cutter { line, ..Cutter::default() };
    for byte in input.bytes() {
        let frame = match byte {
            Ok(byte) => cutter.step(byte),
            Err(cause) => Some(Frame::Broken(cutter.line, Error::io("cannot be read", cause))),
        };
        match frame {
            Some(broken @ Frame::Broken(..)) => return each(broken),
            Some(frame) => each(frame)?,
            None => {}
        }
    }
    match (cutter.list_depth, cutter.inner.take(), cutter.outer.take()) {
        (None, _, None) => Ok(()),
        (None, _, Some(record)) if !cutter.had_list => each(record),
        (_, last, _) => {
            last.map_or(Ok(()), &mut *each)?;
            let error = Error::invalid("the JSON ends early, so memories may be missing");
            each(Frame::Broken(0, error))
        }
    }
}

impl Cutter {
    fn step(&mut self, byte: u8) -> Option<Frame> {
        self.line += usize::from(byte == b'\n');
        if self.in_string {
            // No string holds a line end, so a lost quote does not turn the rest inside out.
            self.in_string = byte != b'\n' && (self.escaped || byte != b'"');
            self.escaped = !self.escaped && byte == b'\\';
            return self.keep(byte);
        }
        let between_records = self.list_depth == Some(self.depth);
        match byte {
            b',' if between_records => return self.inner.take(),
            b',' | b'\n' if self.depth == 0 => return self.outer.take(),
            b']' if between_records => {
                self.depth -= 1;
                self.list_depth = None;
                return self.inner.take();
            }
            b'[' if self.list_depth.is_none() && self.opens_list() => return self.enter_list(),
            b'[' | b'{' => self.depth += 1,
            b']' | b'}' if !between_records => self.depth = self.depth.saturating_sub(1),
            b'"' => (self.in_string, self.escaped) = (true, false),
            _ => {}
        }
        let too_long = self.keep(byte);
        if byte != b'}' || self.depth > 0 {
            return too_long;
        }
        if std::mem::take(&mut self.had_list) {
            return Some(Frame::Envelope(std::mem::take(&mut self.outer.bytes)));
        }
        self.outer.take()
    }

    fn opens_list(&self) -> bool {
        if self.depth != 1 {
            return self.depth == 0;
        }
        let key = self.outer.bytes.trim_ascii_end().strip_suffix(b":").unwrap_or_default();
        let key = key.trim_ascii_end().rsplit(|byte| *byte == b'"').nth(1).unwrap_or_default();
        LISTS.iter().any(|list| list.as_bytes().eq_ignore_ascii_case(key))
    }

    fn enter_list(&mut self) -> Option<Frame> {
        self.depth += 1;
        self.list_depth = Some(self.depth);
        if self.depth == 1 {
            return self.outer.take();
        }
        self.had_list = true;
        self.outer.bytes.extend(b"[]");
        Some(Frame::Envelope([&self.outer.bytes[..], b"}"].concat()))
    }

    fn keep(&mut self, byte: u8) -> Option<Frame> {
        let piece = if self.list_depth.is_some() { &mut self.inner } else { &mut self.outer };
        if piece.bytes.is_empty() {
            if byte.is_ascii_whitespace() {
                return None;
            }
            piece.line = self.line;
        }
        piece.bytes.push(byte);
        (piece.bytes.len() > PIECE_BYTES).then(|| {
            let message = format!("a record is over the limit of {PIECE_BYTES} bytes; split it");
            Frame::Broken(piece.line, Error::too_large(message))
        })
    }
}

impl Piece {
    fn take(&mut self) -> Option<Frame> {
        (!self.bytes.is_empty()).then(|| Frame::Record(self.line, std::mem::take(&mut self.bytes)))
    }
}
