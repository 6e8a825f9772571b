//! Reads whole files and numbered lines, in bounded memory.

use std::{
    fs::File,
    io::{self, BufRead, Read},
    path::Path,
};

use super::{decode, from_bytes};
use crate::domain::{Error, Result};

/// Reads a text file through [`decode`]. Text that is not Unicode is read in its old code page.
///
/// # Errors
///
/// The file cannot be read, is not text, or holds more than `limit` bytes once decoded. The message
/// names the path.
pub fn read_file(path: &Path, limit: usize) -> Result<String> {
    let name = path.display();
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| decode(file).take(one_past(limit)).read_to_end(&mut bytes))
        .map_err(|cause| Error::io(format_args!("cannot read {name}"), cause))?;
    if bytes.contains(&0) {
        return Err(Error::invalid(format!("{name} is not a text file; save it as UTF-8")));
    }
    let text = from_bytes(bytes);
    if text.len() > limit {
        return Err(Error::too_large(format!(
            "{name} is over the limit of {limit} bytes; split it"
        )));
    }
    Ok(text)
}

/// The lines of `reader` that are not blank, each with its number, counted from 1.
///
/// A line of more than `limit` bytes, or one that is not UTF-8, gives an error, and reading goes on
/// with the next. A failure to read is the last item.
pub fn lines(reader: impl BufRead, limit: usize) -> impl Iterator<Item = (usize, Result<String>)> {
    let lines = byte_lines(reader, limit).map(|(number, line)| (number, line.and_then(utf8)));
    lines.filter(|(_, line)| !line.as_ref().is_ok_and(|line| line.trim().is_empty()))
}

/// As [`lines`], but with the blank ones, and in whatever encoding they have.
pub(crate) fn byte_lines(
    mut reader: impl BufRead,
    limit: usize,
) -> impl Iterator<Item = (usize, Result<Vec<u8>>)> {
    let (mut inside_long_line, mut failed) = (false, false);
    let mut next_line = move || {
        // The rest of a long line is skipped only now, so that its refusal never waits for it.
        if inside_long_line {
            reader.skip_until(b'\n')?;
        }
        let mut bytes = Vec::new();
        let count = reader.by_ref().take(one_past(limit)).read_until(b'\n', &mut bytes)?;
        bytes.pop_if(|byte| *byte == b'\n');
        inside_long_line = bytes.len() > limit;
        io::Result::Ok((count > 0).then_some(bytes))
    };
    (1..).map_while(move |number| {
        let line = if failed { None } else { next_line().transpose() }?;
        failed = line.is_err();
        let line = match line {
            Ok(bytes) if bytes.len() > limit => Err(Error::too_large(format!(
                "the line is over the limit of {limit} bytes; split it"
            ))),
            line => line.map_err(|cause| Error::io("cannot read the input", cause)),
        };
        Some((number, line))
    })
}

/// One line or record of an input that must be UTF-8.
pub(crate) fn utf8(bytes: Vec<u8>) -> Result<String> {
    let mut text = String::from_utf8(bytes)
        .map_err(|_| Error::invalid("the line is not valid UTF-8; save the input as UTF-8"))?;
    // Files that were joined together have a byte-order mark at each seam.
    if text.starts_with('\u{FEFF}') {
        text.remove(0);
    }
    Ok(text)
}

fn one_past(limit: usize) -> u64 {
    (limit as u64).saturating_add(1)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::domain::ErrorCode;

    fn read(bytes: &[u8], limit: usize) -> Result<String> {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("note.md");
        std::fs::write(&path, bytes).unwrap();
        read_file(&path, limit)
    }

    fn outcomes(reader: impl BufRead) -> Vec<(usize, Result<String, ErrorCode>)> {
        lines(reader, 5)
            .map(|(number, line)| (number, line.map_err(|error| error.code())))
            .collect()
    }

    #[test]
    fn files_from_windows_read_like_clean_ones() {
        assert_eq!(read(b"\xEF\xBB\xBFone\r\n", 4).unwrap(), "one\n");
        assert_eq!(read(b"\x84Spa\xDF\x93 5 \x80", 99).unwrap(), "„Spaß“ 5 €");
        assert_eq!(read(&["今日 caf".as_bytes(), b"\xE9"].concat(), 99).unwrap(), "今日 café");
    }

    #[test]
    fn a_file_that_cannot_be_used_is_named() {
        for (result, code) in [
            (read("éééé".as_bytes(), 4), ErrorCode::TooLarge),
            (read(b"\x89PNG\r\n\x1A\n\0\0\0\rIHDR", 99), ErrorCode::Invalid),
            (read_file(Path::new("missing/note.md"), 99), ErrorCode::NotFound),
        ] {
            let error = result.unwrap_err();
            assert_eq!(error.code(), code);
            assert!(error.to_string().contains("note.md"), "{error}");
        }
    }

    #[test]
    fn a_bad_line_is_reported_and_the_rest_keep_their_numbers() {
        let input = b"12345\n \nmuch too long\n\xFF\n123456\n\xEF\xBB\xBFab";
        let expected = [
            (1, Ok("12345".to_owned())),
            (3, Err(ErrorCode::TooLarge)),
            (4, Err(ErrorCode::Invalid)),
            (5, Err(ErrorCode::TooLarge)),
            (6, Ok("ab".to_owned())),
        ];
        assert_eq!(outcomes(&input[..]), expected);
    }

    #[test]
    fn an_endless_line_is_refused_at_once() {
        let (_, line) = lines(decode(io::repeat(b'x')), 5).next().unwrap();
        assert_eq!(line.unwrap_err().code(), ErrorCode::TooLarge);
    }

    #[test]
    fn a_failure_to_read_ends_the_lines() {
        struct Broken;
        impl Read for Broken {
            fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
                Err(io::ErrorKind::BrokenPipe.into())
            }
        }
        let expected = [(1, Ok("one".to_owned())), (2, Err(ErrorCode::Unavailable))];
        assert_eq!(outcomes(decode(b"one\n".chain(Broken))), expected);
    }
}
