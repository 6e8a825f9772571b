//! Turns a stream of bytes into UTF-8 with LF line ends, as the bytes arrive.

use std::io::{self, BufRead, BufReader, Read};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_16BE, UTF_16LE, WINDOWS_1252};
use encoding_rs_io::DecodeReaderBytesBuilder;

/// Enough to tell a code page by. The detector is slow, since it tries them all at once.
const SAMPLE_BYTES: usize = 64 << 10;

/// Reads `reader` as UTF-8 with LF line ends.
///
/// A byte-order mark is dropped, UTF-16 is transcoded, and CRLF and a lone CR become LF. Bytes that
/// are not valid UTF-8 pass through, for the caller to report. Once three bytes have arrived, each
/// line is handed over as it comes, so the input may be a pipe that stays open.
///
/// ```
/// let windows = b"\xEF\xBB\xBFone\r\ntwo\r\n";
/// assert_eq!(std::io::read_to_string(wellkept::text::decode(&windows[..]))?, "one\ntwo\n");
/// # Ok::<(), std::io::Error>(())
/// ```
pub fn decode(reader: impl Read) -> impl BufRead {
    let mut reader = BufReader::new(reader);
    let (unmarked, failure) = match reader.fill_buf() {
        Ok(head) => (unmarked_utf16(head), None),
        Err(failure) => (None, Some(failure)),
    };
    let mut decoder = DecodeReaderBytesBuilder::new();
    decoder.encoding(unmarked).bom_override(true).strip_bom(true).utf8_passthru(true);
    BufReader::new(LineFeeds { reader: decoder.build(reader), failure, after_return: false })
}

/// Reads bytes as UTF-8 if they mostly are, and else in the code page that suits them best.
pub(crate) fn from_bytes(bytes: Vec<u8>) -> String {
    let bytes = match String::from_utf8(bytes) {
        Ok(text) => return text,
        Err(error) => error.into_bytes(),
    };
    // A detector gives up on UTF-8 at one stray byte, and would garble all the rest.
    let stray: usize = bytes.utf8_chunks().map(|chunk| chunk.invalid().len()).sum();
    let valid = bytes.utf8_chunks().flat_map(|chunk| chunk.valid().chars());
    if valid.filter(|character| !character.is_ascii()).count() > stray {
        let western = |bytes| WINDOWS_1252.decode_without_bom_handling(bytes).0;
        let chunks = bytes.utf8_chunks();
        return chunks.flat_map(|chunk| [chunk.valid().into(), western(chunk.invalid())]).collect();
    }
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    let sample_end = Encoding::ascii_valid_up_to(&bytes) + SAMPLE_BYTES;
    detector.feed(&bytes[..sample_end.min(bytes.len())], sample_end >= bytes.len());
    // Naming a western country makes Windows-1252 the answer where the text is too short to tell.
    detector.guess(Some(b"uk"), Utf8Detection::Deny).decode_without_bom_handling(&bytes).0.into()
}

/// The libraries know UTF-16 only by its mark. Without one, each ASCII character has a NUL on the
/// same side, which other text seldom has.
fn unmarked_utf16(head: &[u8]) -> Option<&'static Encoding> {
    let pairs = || head.chunks_exact(2).take(256);
    let nuls = |side: usize| pairs().filter(|pair| pair[side] == 0).count();
    let is_padded = |side: usize| nuls(side) * 3 > pairs().len() && nuls(side) > nuls(1 - side) * 4;
    (0..2).find(|side| is_padded(*side)).map(|side| [UTF_16BE, UTF_16LE][side])
}

/// Turns CRLF and a lone CR into LF.
struct LineFeeds<R> {
    reader: R,
    /// Why the first bytes could not be read, which the first read reports.
    failure: Option<io::Error>,
    /// Whether the last byte was a CR, whose LF may open the next read.
    after_return: bool,
}

impl<R: Read> Read for LineFeeds<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.failure.take().map_or_else(|| self.reader.read(buffer), Err)?;
        if !self.after_return && !buffer[..count].contains(&b'\r') {
            return Ok(count);
        }
        let mut kept = 0;
        for at in 0..count {
            let byte = buffer[at];
            if !(self.after_return && byte == b'\n') {
                buffer[kept] = if byte == b'\r' { b'\n' } else { byte };
                kept += 1;
            }
            self.after_return = byte == b'\r';
        }
        // Nothing kept would pass for the end of the input.
        if kept == 0 && count > 0 { self.read(buffer) } else { Ok(kept) }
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
            let step = self.step.min(buffer.len());
            self.bytes.read(&mut buffer[..step])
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
                let (first, rest) = bytes.split_at(2);
                let pipe = first.chain(Pipe { bytes: rest, step, stays_open: false });
                let text = io::read_to_string(decode(pipe)).unwrap();
                assert_eq!(text, "Ship it 👩‍🚀\n今日\nRéunion\n\nend");
            }
        }
    }

    #[test]
    fn a_line_is_handed_over_while_the_pipe_stays_open() {
        for (sent, expected) in [("{}\n", "{}\n"), ("{}\r", "{}\n"), ("{}\r\n", "{}\n")] {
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

    #[test]
    fn old_code_pages_are_read() {
        use encoding_rs::{GBK, SHIFT_JIS, WINDOWS_1251};
        let western = [
            "é",
            "Café",
            "año",
            "Zoë",
            "Søren",
            "£5",
            "5 €",
            "½",
            "20 °C",
            "“so” – it’s",
            "Straße",
            "Þórður",
            "São Paulo",
            "più",
            "Ångström",
            "naïve",
            "œuvre",
            "©",
            "µs",
            "Æ",
            "¿Qué?",
            "ÄÖÜ",
        ];
        let others = [
            (WINDOWS_1251, "Встреча с командой перенесена на пятницу, после обеда"),
            (SHIFT_JIS, "すべての請求書は月末に送ってください。会議は金曜日です。"),
            (GBK, "每周五备份数据库，所有的发票都在月底发送给客户。"),
        ];
        let texts = western.map(|text| (WINDOWS_1252, text)).into_iter().chain(others);
        let misread: Vec<_> = texts
            .map(|(encoding, text)| (text, from_bytes(encoding.encode(text).0.into())))
            .filter(|(text, read)| text != read)
            .collect();
        assert!(misread.is_empty(), "{misread:?}");
    }
}
