//! Judges how much of a text a model can read.
//!
//! Counting unknown tokens is not enough: an English vocabulary has single Cyrillic letters and a few hundred
//! Chinese characters, so such text tokenises without complaint and yields vectors that mean little.

use std::{collections::HashMap, sync::OnceLock};

use tokenizers::Tokenizer;
use unicode_script::{Script, UnicodeScript};

/// A model trained on a script has at least this many entries for it in its vocabulary.
const ENTRIES_OF_A_KNOWN_SCRIPT: usize = 1000;

/// The number of vocabulary entries in each script, counted when a text first has a letter that is not Latin.
#[derive(Default)]
pub(super) struct Scripts(OnceLock<HashMap<Script, usize>>);

impl Scripts {
    /// The share of the letters of `text`, by bytes, that are in a known script. Bytes weigh a Chinese character
    /// as three Latin letters, which is near to what it says.
    pub fn known_share(&self, tokenizer: &Tokenizer, text: &str) -> f32 {
        let (mut known, mut all) = (0, 0);
        for letter in text.chars().filter(|letter| letter.is_alphabetic()) {
            all += letter.len_utf8();
            if self.knows(tokenizer, letter.script()) {
                known += letter.len_utf8();
            }
        }
        if all == 0 { 1.0 } else { known as f32 / all as f32 }
    }

    fn knows(&self, tokenizer: &Tokenizer, script: Script) -> bool {
        matches!(script, Script::Latin | Script::Common | Script::Inherited)
            || self
                .0
                .get_or_init(|| count(tokenizer))
                .get(&script)
                .is_some_and(|&entries| entries >= ENTRIES_OF_A_KNOWN_SCRIPT)
    }
}

fn count(tokenizer: &Tokenizer) -> HashMap<Script, usize> {
    let mut entries = HashMap::new();
    for (entry, id) in tokenizer.get_vocab(false) {
        // A vocabulary of bytes spells other scripts in Latin letters, so an entry must be decoded to be judged.
        if !entry.is_ascii()
            && let Ok(text) = tokenizer.decode(&[id], true)
            && let Some(letter) = text.chars().find(|letter| letter.is_alphabetic())
        {
            *entries.entry(letter.script()).or_default() += 1;
        }
    }
    entries
}
