//! The words of a text that may name something in a repository. Pure, and generous: only what
//! turns out to exist becomes an anchor.

use crate::{domain::AnchorKind, language::tokeniser};

/// Longer than any path or identifier that someone would quote.
const LONGEST_NAME: usize = 256;

/// Shorter identifiers are in every repository, so they would never go stale.
const SHORTEST_SYMBOL: usize = 3;

/// What `text` may name, in order, with repeats.
pub(crate) fn mentions(text: &str) -> impl Iterator<Item = (AnchorKind, &str)> {
    text.split('`').enumerate().flat_map(|(place, span)| {
        let quoted = place % 2 == 1 && !span.trim().contains(char::is_whitespace);
        let words = tokeniser::written(span).filter(|word| word.len() <= LONGEST_NAME);
        words.flat_map(move |word| readings(word, quoted)).flatten()
    })
}

fn readings(word: &str, quoted: bool) -> [Option<(AnchorKind, &str)>; 2] {
    let word = word.trim_start_matches(['$', '(', '@']);
    // A link names what follows its label.
    let word = word.rsplit_once("](").map_or(word, |(_, target)| target);
    if word.contains("://") {
        return [None, None];
    }
    let (word, is_call) = word.split_once('(').map_or((word, false), |(name, _)| (name, true));
    let word = word.strip_suffix("'s").unwrap_or(word);
    if word.starts_with("--") {
        return [flag(word).map(|flag| (AnchorKind::Flag, flag)), None];
    }
    let path = path(word, quoted).filter(|_| !is_call);
    let symbol = symbol(word, quoted || is_call);
    [path.map(|path| (AnchorKind::File, path)), symbol.map(|name| (AnchorKind::Symbol, name))]
}

fn flag(word: &str) -> Option<&str> {
    let flag = word.split('=').next()?;
    let name = flag.strip_prefix("--")?;
    let is_name = name.starts_with(|first: char| first.is_ascii_alphabetic())
        && name.bytes().all(|byte| is_word_byte(byte) || byte == b'-');
    is_name.then_some(flag)
}

/// A path without its line number or fragment.
fn path(word: &str, quoted: bool) -> Option<&str> {
    let path = word.split([':', '#']).next().filter(|_| !word.contains("::"))?;
    let is_path = quoted || path.contains('/') || path.starts_with('.') || has_extension(path);
    let path = path.trim_start_matches("./").trim_end_matches('/');
    (is_path && path.contains(char::is_alphanumeric)).then_some(path)
}

/// Whether a name ends like a file's, which "e.g" and "v1.2" do not.
pub(super) fn has_extension(name: &str) -> bool {
    name.rsplit_once('.').is_some_and(|(stem, extension)| {
        stem.len() > 1
            && extension.starts_with(|first: char| first.is_ascii_alphabetic())
            && extension.bytes().all(|byte| byte.is_ascii_alphanumeric())
    })
}

/// The last part of a qualified name, if it is `marked` as code or spelt as only code is.
fn symbol(word: &str, marked: bool) -> Option<&str> {
    let qualified = word.split(['<', '=']).next()?;
    let name = qualified.rsplit([':', '.']).next()?;
    // After a full stop a plain word is more likely an extension than a member.
    let marked = (marked || qualified.contains("::")) && !is_extension(qualified, name);
    let is_identifier = name.len() >= SHORTEST_SYMBOL
        && !name.starts_with(|first: char| first.is_ascii_digit())
        && name.bytes().all(is_word_byte)
        && !qualified.contains('/');
    // One small letter before a capital is a brand, as in "iPhone".
    let small = name.bytes().take_while(u8::is_ascii_lowercase).count();
    let is_camel_case = small > 1 && name[small..].starts_with(char::is_uppercase);
    (is_identifier && (marked || is_camel_case || name.trim_matches('_').contains('_')))
        .then_some(name)
}

fn is_extension(qualified: &str, name: &str) -> bool {
    const LONGEST_EXTENSION: usize = 4;
    has_extension(qualified) && name.len() <= LONGEST_EXTENSION
}

pub(super) fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

#[cfg(test)]
mod tests {
    use super::*;

    fn named(kind: AnchorKind, text: &str) -> Vec<&str> {
        mentions(text).filter(|(found, _)| *found == kind).map(|(_, name)| name).collect()
    }

    #[test]
    fn paths_lose_their_punctuation_and_line_numbers() {
        let text = "See ./src/auth.rs:12, (docs/), [it](a/b.md#top), .env and `Makefile`.";
        let expected = ["src/auth.rs", "docs", "a/b.md", ".env", "Makefile"];
        assert_eq!(named(AnchorKind::File, text), expected);
    }

    #[test]
    fn symbols_are_quoted_called_or_spelt_as_code() {
        let text = "`Commit` calls settle(), auth::check, self.retry_count, useAuth and \
            MAX_ROWS=5 in `package.json`";
        let expected = ["Commit", "settle", "check", "retry_count", "useAuth", "MAX_ROWS"];
        assert_eq!(named(AnchorKind::Symbol, text), expected);
    }

    #[test]
    fn flags_lose_their_values() {
        let text = "Run `deploy --dry-run --region=eu` -- twice";
        assert_eq!(named(AnchorKind::Flag, text), ["--dry-run", "--region"]);
    }

    #[test]
    fn prose_names_nothing() {
        let text = "Ana’s iPhone runs PostgreSQL v1.2, e.g. at https://example.com/a_b.html…";
        assert_eq!(mentions(text).count(), 0);
    }
}
