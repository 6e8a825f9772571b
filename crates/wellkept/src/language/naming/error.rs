//! A failed tool's output, and the texts that quote it.

use std::collections::HashSet;

use super::{Closeness, command::is_in};
use crate::language::{
    tokeniser::{self, Form, Word},
    wording,
};

/// The cause of a failure stands near one end of a long output.
const END_LINES: usize = 100;
const MOST_LINES: usize = 24;
const LINE_BYTES: usize = 400;

/// So many words in a row, of which so many are subject matter, are a quotation.
const QUOTED_WORDS: usize = 3;
const QUOTED_CONTENT: usize = 2;

/// Any failure is reported in these words, so a quotation needs another.
const GENERAL: &str =
    "exit exited code status command process error errors fail fails failed test tests";

/// The lines of `output` that may say what went wrong: all of a short one.
pub(crate) fn error_lines(output: &str) -> Vec<&str> {
    let mut lines: Vec<_> =
        output.lines().map(|line| &line[..line.floor_char_boundary(LINE_BYTES)]).collect();
    keep_ends(&mut lines, END_LINES);
    if lines.len() > MOST_LINES {
        lines.retain(|line| wording::tells_of_error(line) || codes(line).next().is_some());
    }
    keep_ends(&mut lines, MOST_LINES / 2);
    lines
}

/// Leaves at most `count` lines at either end.
fn keep_ends(lines: &mut Vec<&str>, count: usize) {
    if lines.len() > 2 * count {
        lines.drain(count..lines.len() - count);
    }
}

/// Whether `text` quotes one of the `lines`, or has an error's code that one of them has.
pub(crate) fn names_error(text: &str, lines: &[&str]) -> Option<Closeness> {
    let phrases = |text: &str| -> HashSet<Vec<_>> {
        let mut words = tokeniser::words(text);
        words.retain(|word| word.form != Form::Variant);
        let is_telling = |run: &&[Word]| {
            // In a script without spaces, the pairs of characters that stand for words overlap.
            let is_apart = |pair: &[Word]| {
                text.get(pair[0].span.end..pair[1].span.start).is_none_or(|gap| gap.contains(' '))
            };
            let content = || run.iter().filter(|word| word.form == Form::Content);
            let is_particular = |word: &Word| {
                let written = &text[word.span.clone()];
                written.len() > 1 && !is_in(GENERAL, &written.to_lowercase())
            };
            content().count() >= QUOTED_CONTENT
                && content().any(is_particular)
                && run.windows(2).any(is_apart)
        };
        words
            .windows(QUOTED_WORDS)
            .filter(is_telling)
            .map(|run| run.iter().map(|word| word.term).collect())
            .collect()
    };
    let (own, codes): (_, HashSet<_>) = (phrases(text), codes(text).collect());
    let is_named = |line: &&str| {
        !phrases(line).is_disjoint(&own) || self::codes(line).any(|code| codes.contains(code))
    };
    lines.iter().any(is_named).then_some(Closeness::Detailed)
}

/// Words such as `ECONNREFUSED`, `E0502` and `DeadlockDetectedError`. "TypeError" names too many.
fn codes(text: &str) -> impl Iterator<Item = &str> {
    text.split(|next: char| !next.is_ascii_alphanumeric() && next != '_').filter(|word| {
        let capitals = word.bytes().filter(u8::is_ascii_uppercase).count();
        let digits = word.bytes().filter(u8::is_ascii_digit).count();
        let is_shouted = capitals > 0 && !word.contains(char::is_lowercase);
        let is_class = word.ends_with("Error") || word.ends_with("Exception");
        (is_shouted
            && (digits >= 3
                || (word.starts_with('E') && word.len() > 5 && !word.starts_with("ERROR"))))
            || (is_class && capitals > 2)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_error_is_named_by_a_phrase_or_a_code() {
        let lines = error_lines(
            "TypeError: fetch failed\nError: listen EADDRINUSE: address already in use :::3000\nExit code 1",
        );
        for (text, is_named) in [
            ("On EADDRINUSE, stop the dev container", true),
            ("\"Address already in use\" means that the proxy is up", true),
            ("A TypeError in the tests is a stale build", false),
            ("The linter ends with exit code 1 on a warning", false),
            ("The address is in the .env file", false),
        ] {
            assert_eq!(names_error(text, &lines).is_some(), is_named, "{text}");
        }
    }

    #[test]
    fn an_error_in_a_script_without_spaces_is_named() {
        let lines = error_lines("错误：连接被拒绝");
        assert!(names_error("出现连接被拒绝时，先启动数据库", &lines).is_some());
        assert!(names_error("每周五备份数据库", &lines).is_none());
    }
}
