//! Judges how much of a text a model can read.
//!
//! Counting unknown tokens is not enough: an English vocabulary has single Cyrillic letters and a few hundred
//! Chinese characters, so such text tokenises without complaint and yields vectors that mean little. It spells
//! German or Spanish in fragments too, and then rates every such text as like every other.

use std::{collections::HashMap, sync::OnceLock};

use unicode_script::{Script, UnicodeScript};
use wellkept::text;

use super::tokenizer::Tokenizer;

/// A model trained on a script has at least this many entries for it in its vocabulary.
const ENTRIES_OF_A_KNOWN_SCRIPT: usize = 1000;

/// Only a vocabulary that was made for English has all of these whole.
const ENGLISH_WORDS: [&str; 3] = ["although", "knowledge", "themselves"];

/// The number of entries in each script, counted when a text first is not English.
#[derive(Default)]
pub(super) struct Vocabulary(OnceLock<HashMap<Script, usize>>);

impl Vocabulary {
    /// The share of the letters of `text`, by bytes, that are in a known script. Bytes weigh a Chinese character
    /// as three Latin letters, which is near to what it says. An English model knows nothing of another language.
    pub fn known_share(&self, tokenizer: &dyn Tokenizer, text: &str) -> f32 {
        if !text::may_be_english(text) && self.is_only_english(tokenizer) {
            return 0.0;
        }
        let (mut known, mut all) = (0, 0);
        for letter in text.chars().filter(|letter| letter.is_alphabetic()) {
            all += letter.len_utf8();
            if letter.is_ascii() || self.knows(tokenizer, letter.script()) {
                known += letter.len_utf8();
            }
        }
        if all == 0 { 1.0 } else { known as f32 / all as f32 }
    }

    fn is_only_english(&self, tokenizer: &dyn Tokenizer) -> bool {
        let is_whole = |word| tokenizer.tokens(word, false).is_ok_and(|tokens| tokens.len() == 1);
        ENGLISH_WORDS.into_iter().all(is_whole) && !self.knows(tokenizer, Script::Cyrillic)
    }

    fn knows(&self, tokenizer: &dyn Tokenizer, script: Script) -> bool {
        matches!(script, Script::Latin | Script::Common | Script::Inherited)
            || self
                .0
                .get_or_init(|| count(tokenizer))
                .get(&script)
                .is_some_and(|&entries| entries >= ENTRIES_OF_A_KNOWN_SCRIPT)
    }
}

fn count(tokenizer: &dyn Tokenizer) -> HashMap<Script, usize> {
    let mut entries = HashMap::new();
    for entry in tokenizer.entries_beyond_ascii() {
        if let Some(letter) = entry.chars().find(|letter| letter.is_alphabetic()) {
            *entries.entry(letter.script()).or_default() += 1;
        }
    }
    entries
}
