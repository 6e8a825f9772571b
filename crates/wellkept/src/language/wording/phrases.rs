//! Matches whole words and phrases, ignoring case, punctuation and apostrophes.

use crate::language::tokeniser;

/// A text as lower-case words, each followed by one space.
pub(super) struct Plain(String);

impl Plain {
    pub(super) fn new(text: &str) -> Self {
        let mut plain = String::with_capacity(text.len() + 1);
        for word in tokeniser::written(text).flat_map(|word| word.split(',')) {
            let word = word.trim_matches(|c: char| !c.is_alphanumeric());
            if !word.is_empty() {
                plain.extend(word.chars().filter(|c| !matches!(c, '\'' | '’')));
                plain.push(' ');
            }
        }
        plain.make_ascii_lowercase();
        Self(plain)
    }

    pub(super) fn words(&self) -> Phrase<'_> {
        Phrase(&self.0)
    }
}

/// The words of a [`Plain`] from some point on. Lists of phrases are written `"one|another one"`.
#[derive(Clone, Copy)]
pub(super) struct Phrase<'a>(&'a str);

impl<'a> Phrase<'a> {
    pub(super) fn is_empty(self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn first(self) -> &'a str {
        self.0.split(' ').next().unwrap_or_default()
    }

    /// What follows the longest of `phrases` that the words open with.
    pub(super) fn after(self, phrases: &str) -> Option<Self> {
        let rests =
            phrases.split('|').filter_map(|phrase| self.0.strip_prefix(phrase)?.strip_prefix(' '));
        rests.min_by_key(|rest| rest.len()).map(Self)
    }

    /// What follows any number of `phrases`.
    pub(super) fn skipping(mut self, phrases: &str) -> Self {
        while let Some(rest) = self.after(phrases) {
            self = rest;
        }
        self
    }

    pub(super) fn opens(self, phrases: &str) -> bool {
        self.after(phrases).is_some()
    }

    pub(super) fn has(self, phrases: &str) -> bool {
        phrases.split('|').any(|phrase| {
            self.0.match_indices(phrase).any(|(at, _)| {
                (at == 0 || self.0[..at].ends_with(' '))
                    && self.0[at + phrase.len()..].starts_with(' ')
            })
        })
    }
}

/// Whether `word` is one of `words`, which are written `"one|another"`.
pub(super) fn is_one_of(word: &str, words: &str) -> bool {
    words.split('|').any(|listed| listed == word)
}
