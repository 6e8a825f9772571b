//! Turns a stream of bytes into UTF-8 with LF line ends, as the bytes arrive.

use std::io::{self, BufRead, BufReader, Read};

use encoding_rs::{Decoder, UTF_16BE, UTF_16LE};

/// How much of the input is searched for the NUL bytes that give away UTF-16 with no mark.
const SNIFFED_BYTES: usize = 512;

/// Reads `reader` as UTF-8 with LF line ends.
///
/// A byte-order mark is dropped, UTF-16 is transcoded, and CRLF and a lone CR become LF. Bytes that
/// are not valid UTF-8 pass through, for the caller to report. A line is handed over as soon as it
/// has arrived, so the input may be a pipe that stays open.
///
/// ```
/// let windows = b"\xEF\xBB\xBFone\r\ntwo\r\n";
/// assert_eq!(std::io::read_to_string(wellkept::text::decode(&windows[..]))?, "one\ntwo\n");
/// # Ok::<(), std::io::Error>(())
/// ```
pub fn decode(reader: impl Read) -> impl BufRead {
    Decoded {
        reader: BufReader::new(reader),
        encoding: None,
        text: Vec::new(),
        position: 0,
        after_return: false,
        ended: false,
    }
}

enum Encoding {
    Utf8,
    Utf16(Decoder),
}

struct Decoded<R> {
    reader: BufReader<R>,
    /// Until this is known, `text` holds the first bytes as they came.
    encoding: Option<Encoding>,
    text: Vec<u8>,
    position: usize,
    /// Whether the last byte was a CR, whose LF may open the next read.
    after_return: bool,
    ended: bool,
}

impl<R: Read> Decoded<R> {
    /// Reads once, which may or may not give text.
    fn refill(&mut self) -> io::Result<()> {
        if self.encoding.is_some() {
            self.text.clear();
            self.position = 0;
        }
        let arrived = self.reader.fill_buf()?;
        let count = arrived.len();
        self.text.extend_from_slice(arrived);
        self.reader.consume(count);
        self.ended = count == 0;

        if self.encoding.is_none() {
            if !self.ended && is_ambiguous(&self.text) {
                return Ok(());
            }
            let (encoding, mark_length) = sniff(&self.text);
            self.text.drain(..mark_length);
            self.encoding = Some(encoding);
        }
        if let Some(Encoding::Utf16(decoder)) = &mut self.encoding {
            let room = decoder.max_utf8_buffer_length(self.text.len());
            let mut text = String::with_capacity(room.ok_or(io::ErrorKind::OutOfMemory)?);
            // With room for the worst case, the decoder takes all of its input.
            let _ = decoder.decode_to_string(&self.text, &mut text, self.ended);
            self.text = text.into_bytes();
        }
        self.unify_line_ends();
        Ok(())
    }

    fn unify_line_ends(&mut self) {
        if !self.after_return && !self.text.contains(&b'\r') {
            return;
        }
        self.text.retain_mut(|byte| {
            let completes_pair = self.after_return && *byte == b'\n';
            self.after_return = *byte == b'\r';
            if self.after_return {
                *byte = b'\n';
            }
            !completes_pair
        });
    }
}

impl<R: Read> BufRead for Decoded<R> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        while !self.ended && (self.encoding.is_none() || self.position == self.text.len()) {
            self.refill()?;
        }
        Ok(&self.text[self.position..])
    }

    fn consume(&mut self, amount: usize) {
        self.position = (self.position + amount).min(self.text.len());
    }
}

impl<R: Read> Read for Decoded<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.fill_buf()?.read(buffer)?;
        self.consume(count);
        Ok(count)
    }
}

/// Whether the encoding depends on the next byte. An empty line is complete, so it never waits.
fn is_ambiguous(head: &[u8]) -> bool {
    matches!(head, [_] | [0xEF, 0xBB]) && head != b"\n"
}

/// The encoding of an input that starts with `head`, and the length of its byte-order mark.
fn sniff(head: &[u8]) -> (Encoding, usize) {
    let utf16 = |order: &'static encoding_rs::Encoding| {
        Encoding::Utf16(order.new_decoder_without_bom_handling())
    };
    // In UTF-16 each ASCII character has a NUL on the same side, and other characters seldom do.
    let pairs = || head[..head.len().min(SNIFFED_BYTES)].chunks_exact(2);
    let nuls = |side: usize| pairs().filter(|pair| pair[side] == 0).count();
    let is_padded = |side: usize| nuls(side) * 3 > pairs().len() && nuls(side) > nuls(1 - side) * 4;
    match head {
        [0xEF, 0xBB, 0xBF, ..] => (Encoding::Utf8, 3),
        [0xFF, 0xFE, ..] => (utf16(UTF_16LE), 2),
        [0xFE, 0xFF, ..] => (utf16(UTF_16BE), 2),
        _ if is_padded(1) => (utf16(UTF_16LE), 0),
        _ if is_padded(0) => (utf16(UTF_16BE), 0),
        _ => (Encoding::Utf8, 0),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A pipe that delivers a few bytes at a time. If it stays open, reading past them is a failure.
    struct Pipe<'a> {
        bytes: &'a [u8],
        step: usize,
        stays_open: bool,
    }

    impl Read for Pipe<'_> {
        fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
            assert!(!(self.stays_open && self.bytes.is_empty()), "this read would block");
            self.bytes.read(&mut buffer[..self.step])
        }
    }

    fn encodings(text: &str) -> Vec<Vec<u8>> {
        let forms = |text: String| {
            let little = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
            let big = text.encode_utf16().flat_map(u16::to_be_bytes).collect();
            [text.into_bytes(), little, big]
        };
        [forms(text.to_owned()), forms(format!("\u{FEFF}{text}"))].concat()
    }

    #[test]
    fn every_encoding_and_line_end_reads_alike_however_it_is_split() {
        for bytes in encodings("Ship it 👩‍🚀\r\n今日\rRéunion\n\r\nend") {
            for step in [1, 2, 3, 5, 4096] {
                let pipe = Pipe { bytes: &bytes, step, stays_open: false };
                let text = io::read_to_string(decode(pipe)).unwrap();
                assert_eq!(text, "Ship it 👩‍🚀\n今日\nRéunion\n\nend");
            }
        }
    }

    #[test]
    fn a_line_is_handed_over_while_the_pipe_stays_open() {
        for (sent, expected) in [("\n", "\n"), ("y\n", "y\n"), ("{}\r", "{}\n"), ("{}\r\n", "{}\n")]
        {
            for bytes in encodings(sent) {
                let mut line = String::new();
                let pipe = Pipe { bytes: &bytes, step: 64, stays_open: true };
                decode(pipe).read_line(&mut line).unwrap();
                assert_eq!(line, expected);
            }
        }
    }

    #[test]
    fn other_bytes_pass_through() {
        for bytes in [&b""[..], b"a", b"\xEF\xBB", b"caf\xE9", b"one stray \0 byte"] {
            let mut read = Vec::new();
            decode(bytes).read_to_end(&mut read).unwrap();
            assert_eq!(read, bytes);
        }
    }
}
