//! Printing: results on standard output, as JSON or for people, and everything else on standard error.

use std::{
    borrow::Cow,
    io::{self, IsTerminal, Write},
};

use console::{Term, style};
use serde::Serialize;
use wellkept::{Error, Result, text};

#[derive(Clone, Copy)]
pub struct Output {
    pub json: bool,
}

impl Output {
    pub fn new(json: bool) -> Self {
        Self { json }
    }

    /// Whether a person is reading as it is printed.
    pub fn is_terminal(self) -> bool {
        !self.json && io::stdout().is_terminal()
    }

    /// Whether that person can also answer.
    pub fn can_ask(self) -> bool {
        self.is_terminal() && io::stdin().is_terminal()
    }

    /// Prints `value` as a line of JSON, or else what `for_people` makes of it. That must pass stored
    /// text through [`crate::view::safe`].
    pub fn show<T: Serialize>(
        self,
        value: &T,
        for_people: impl FnOnce(&T) -> String,
    ) -> Result<()> {
        let text = if self.json { json(value) } else { for_people(value) };
        if text.is_empty() { Ok(()) } else { print(text.trim_end_matches('\n')) }
    }

    /// A remark for a person at a terminal, such as what to do next. A pipe never gets it.
    pub fn hint(self, text: &str) {
        if self.is_terminal() {
            self.remark(text);
        }
    }

    /// A remark that an agent with a shell should see too.
    pub fn remark(self, text: &str) {
        if !self.json {
            let _ = writeln!(io::stderr(), "{}", style(text).dim().for_stderr());
        }
    }

    pub fn warn(self, warnings: &[String]) {
        for warning in warnings {
            let label = style("warning:").yellow().bold().for_stderr();
            let _ = writeln!(io::stderr(), "{label} {}", text::printable(warning));
        }
    }

    pub fn error(self, error: &Error) {
        if self.json {
            let _ = print(&json(&serde_json::json!({"error": error})));
        } else {
            let label = style("error:").red().bold().for_stderr();
            let _ = writeln!(io::stderr(), "{label} {}", text::printable(&error.to_string()));
        }
    }
}

/// Asks a question at the terminal. Anything but yes is no.
pub fn ask(question: &str) -> Result<bool> {
    let mut answer = String::new();
    Term::stdout()
        .write_str(&format!("{question} {} ", style("[y/N]").dim()))
        .and_then(|()| io::stdin().read_line(&mut answer))
        .map_err(|cause| Error::io("cannot ask at the terminal", cause))?;
    Ok(matches!(answer.trim().to_lowercase().as_str(), "y" | "yes"))
}

/// `value` as one line of JSON that is safe for a terminal.
pub fn json(value: &impl Serialize) -> String {
    escape_json(&serde_json::to_string(value).expect("results have only string keys"))
}

/// Writes the characters that a terminal would obey as JSON escapes, which leaves the value as it is.
/// JSON allows them only inside strings, and has escaped those below U+0020 already.
fn escape_json(json: &str) -> String {
    let mut escaped = String::with_capacity(json.len());
    for character in json.chars() {
        let is_safe = character <= '~'
            || matches!(text::printable(character.encode_utf8(&mut [0; 4])), Cow::Borrowed(_));
        if is_safe {
            escaped.push(character);
        } else {
            let mut units = [0; 2];
            let units = character.encode_utf16(&mut units).iter();
            escaped.extend(units.map(|unit| format!("\\u{unit:04x}")));
        }
    }
    escaped
}

/// Passes a stream of JSON on, made safe for a terminal as by [`json`].
pub struct JsonWriter<W> {
    out: W,
    /// The start of a character that the last write cut in two.
    unfinished: Vec<u8>,
}

impl<W> JsonWriter<W> {
    pub fn new(out: W) -> Self {
        Self { out, unfinished: Vec::new() }
    }
}

impl<W: Write> Write for JsonWriter<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.unfinished.extend_from_slice(bytes);
        let end = self.unfinished.utf8_chunks().last().map_or(0, |chunk| chunk.invalid().len());
        let whole = self.unfinished.drain(..self.unfinished.len() - end);
        self.out.write_all(escape_json(&String::from_utf8_lossy(whole.as_slice())).as_bytes())?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}

/// Prints a line at once. A reader that has had enough, like `head`, is not a failure.
fn print(line: &str) -> Result<()> {
    let mut out = io::stdout().lock();
    match writeln!(out, "{line}").and_then(|()| out.flush()) {
        Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::io("cannot write to standard output", cause))
        }
        _ => Ok(()),
    }
}

/// Whether `error` only says that the reader of standard output has gone.
pub fn is_closed_pipe(error: &Error) -> bool {
    let cause =
        std::error::Error::source(error).and_then(|cause| cause.downcast_ref::<io::Error>());
    cause.is_some_and(|cause| cause.kind() == io::ErrorKind::BrokenPipe)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn json_is_escaped_wherever_a_stream_is_cut() {
        let json = "[\"é\u{9B}🙂\u{202E}\u{E0041}\u{7F}\"]\n";
        for size in 1..=json.len() {
            let mut writer = JsonWriter::new(Vec::new());
            json.as_bytes().chunks(size).for_each(|chunk| writer.write_all(chunk).unwrap());
            let expected = concat!(r#"["é\u009b🙂\u202e\udb40\udc41\u007f"]"#, "\n");
            assert_eq!(String::from_utf8(writer.out).unwrap(), expected);
        }
    }
}
