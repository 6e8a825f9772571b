//! A text as lower-case words and punctuation marks, so that phrases match as slice patterns.

use std::ops::Range;

use super::calendar::{month, weekday};
use crate::language::tokeniser::{self, Piece};

/// Stands for a whole stretch of code in backticks.
const CODE: &str = "`";

/// The words of a text. A path or an identifier stays one word, and so matches nothing.
pub(super) struct Words<'a> {
    text: &'a str,
    words: Vec<&'a str>,
    places: Vec<Range<usize>>,
}

impl<'a> Words<'a> {
    /// `lower` is `text` in ASCII lower case, which keeps every offset.
    pub(super) fn new(text: &'a str, lower: &'a str) -> Self {
        let mut words = Self { text, words: Vec::new(), places: Vec::new() };
        let mut at = 0;
        loop {
            let prose = lower[at..].split(CODE).next().unwrap_or_default();
            tokeniser::pieces(prose).for_each(|piece| words.push_piece(piece, at));
            at += prose.len();
            if at == lower.len() {
                return words;
            }
            words.push(CODE, at..at);
            at += code_length(&lower[at..]);
        }
    }

    fn push_piece(&mut self, Piece { opening, word, start, closing, then }: Piece<'a>, at: usize) {
        let owner = word.strip_suffix("'s").or_else(|| word.strip_suffix("’s"));
        let bare = owner.unwrap_or(word);
        let (start, end) = (at + start, at + start + bare.len());
        if opening.starts_with('(') {
            self.push("(", start..start);
        }
        if !bare.is_empty() {
            self.push(bare, start..end);
        }
        let mark = closing.chars().find_map(|mark| match mark {
            '.' | '!' | '?' | '…' => Some("."),
            ',' => Some(","),
            ';' => Some(";"),
            ':' => Some(":"),
            _ => None,
        });
        let then = then.map(|then| if then == '\n' { "." } else { "-" });
        for mark in [owner.map(|_| "'s"), mark, then].into_iter().flatten() {
            self.push(mark, end..end);
        }
    }

    fn push(&mut self, word: &'a str, place: Range<usize>) {
        self.words.push(word);
        self.places.push(place);
    }

    pub(super) fn len(&self) -> usize {
        self.words.len()
    }

    /// The word at `at`; a full stop beyond the end.
    pub(super) fn get(&self, at: usize) -> &'a str {
        self.words.get(at).copied().unwrap_or(".")
    }

    /// The word before `at`; a full stop at the start.
    pub(super) fn previous(&self, at: usize) -> &'a str {
        at.checked_sub(1).map_or(".", |at| self.get(at))
    }

    pub(super) fn before(&self, at: usize) -> &[&'a str] {
        &self.words[..at.min(self.len())]
    }

    pub(super) fn starting(&self, at: usize) -> &[&'a str] {
        &self.words[at.min(self.len())..]
    }

    /// The position after `word` if it stands at `at`, else `at`.
    pub(super) fn skip(&self, at: usize, word: &str) -> usize {
        at + usize::from(self.get(at) == word)
    }

    /// A run of words as it was written.
    pub(super) fn written(&self, run: Range<usize>) -> &'a str {
        match self.places.get(run) {
            Some([first, .., last]) => &self.text[first.start..last.end],
            Some([only]) => &self.text[only.clone()],
            _ => "",
        }
    }

    /// Whether the word starts with a capital and is not merely shouted.
    pub(super) fn is_capitalised(&self, at: usize) -> bool {
        matches!(self.written(at..at + 1).as_bytes(), [b'A'..=b'Z', b'a'..=b'z', ..])
    }

    /// Whether capitals mark a phrase as a name, as in "USA Today" or "Last Week Tonight".
    pub(super) fn is_name(&self, mut run: Range<usize>) -> bool {
        run.any(|at| {
            let word = self.get(at);
            self.is_capitalised(at)
                && self.previous(at).starts_with(char::is_alphabetic)
                && weekday(word).is_none()
                && month(word).is_none()
        })
    }
}

/// The length of the code that `text` opens with. Backticks that are never closed hide nothing.
fn code_length(text: &str) -> usize {
    let inside = text.trim_start_matches('`');
    let ticks = text.len() - inside.len();
    let fence = &text[..ticks.min(3)];
    inside.find(fence).map_or(ticks, |length| ticks + length + fence.len())
}
