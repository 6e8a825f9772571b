//! BERT's way to cut a word into pieces, with a vocabulary that is quick to load.
//!
//! The library's keeps each of 30,000 pieces in two maps, which takes longer to load than the weights do.
//! Here they are one string.

use std::{
    collections::HashMap,
    fmt,
    hash::BuildHasher,
    path::{Path, PathBuf},
};

use hashbrown::{DefaultHashBuilder, HashTable};
use serde::{
    Deserialize, Deserializer,
    de::{self, MapAccess, Visitor},
};
use tokenizers::{Model, Result, Token, models::wordpiece::WordPieceTrainer};

#[derive(Deserialize)]
pub(super) struct WordPieces {
    vocab: Pieces,
    unk_token: String,
    continuing_subword_prefix: String,
    max_input_chars_per_word: usize,
}

impl WordPieces {
    /// The longest piece at each place in turn, or `None` if some place has none.
    fn cut(&self, word: &str) -> Option<Vec<Token>> {
        let (mut tokens, mut start) = (Vec::new(), 0);
        while start < word.len() {
            let prefix = if start == 0 { "" } else { &self.continuing_subword_prefix };
            let mut piece = [prefix, &word[start..]].concat();
            let id = loop {
                match self.vocab.id(&piece) {
                    _ if piece.len() == prefix.len() => return None,
                    Some(id) => break id,
                    None => piece.pop(),
                };
            };
            let end = start + piece.len() - prefix.len();
            tokens.push(Token::new(id, piece, (start, end)));
            start = end;
        }
        Some(tokens)
    }
}

impl Model for WordPieces {
    type Trainer = WordPieceTrainer;

    fn tokenize(&self, word: &str) -> Result<Vec<Token>> {
        if word.chars().count() <= self.max_input_chars_per_word
            && let Some(tokens) = self.cut(word)
        {
            return Ok(tokens);
        }
        let id = self.vocab.id(&self.unk_token).ok_or("it has no token for unknown words")?;
        Ok(vec![Token::new(id, self.unk_token.clone(), (0, word.len()))])
    }

    fn token_to_id(&self, piece: &str) -> Option<u32> {
        self.vocab.id(piece)
    }

    fn id_to_token(&self, id: u32) -> Option<String> {
        ((id as usize) < self.get_vocab_size()).then(|| self.vocab.piece(id).into())
    }

    fn get_vocab(&self) -> HashMap<String, u32> {
        self.vocab.ids.iter().map(|&id| (self.vocab.piece(id).into(), id)).collect()
    }

    fn get_vocab_size(&self) -> usize {
        self.vocab.ends.len()
    }

    fn save(&self, _: &Path, _: Option<&str>) -> Result<Vec<PathBuf>> {
        Err("this vocabulary is only for reading".into())
    }

    fn get_trainer(&self) -> WordPieceTrainer {
        WordPieceTrainer::default()
    }
}

#[derive(Default)]
struct Pieces {
    /// All of them, in the order of their ids.
    text: String,
    ends: Vec<usize>,
    /// By the hash of the piece.
    ids: HashTable<u32>,
    hasher: DefaultHashBuilder,
}

impl Pieces {
    fn piece(&self, id: u32) -> &str {
        let start = id.checked_sub(1).map_or(0, |previous| self.ends[previous as usize]);
        &self.text[start..self.ends[id as usize]]
    }

    fn id(&self, piece: &str) -> Option<u32> {
        self.ids.find(self.hasher.hash_one(piece), |&id| self.piece(id) == piece).copied()
    }
}

impl<'de> Deserialize<'de> for Pieces {
    fn deserialize<D: Deserializer<'de>>(file: D) -> std::result::Result<Self, D::Error> {
        file.deserialize_map(Self::default())
    }
}

impl<'de> Visitor<'de> for Pieces {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("pieces in the order of their ids")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> std::result::Result<Self, A::Error> {
        while let Some((piece, id)) = map.next_entry::<String, u32>()? {
            if id as usize != self.ends.len() {
                return Err(de::Error::invalid_value(de::Unexpected::Str(&piece), &self));
            }
            self.text.push_str(&piece);
            self.ends.push(self.text.len());
        }
        let hash = |&id: &u32| self.hasher.hash_one(self.piece(id));
        let mut ids = HashTable::with_capacity(self.ends.len());
        for id in 0..self.ends.len() as u32 {
            ids.insert_unique(hash(&id), id, hash);
        }
        Ok(Self { ids, ..self })
    }
}
