//! The judge's tokenizer: the library's, but with a vocabulary that is quick to load.
//!
//! The library's unigram model builds a trie of all 128,000 pieces, which takes more time and memory
//! than the weights do. Here the pieces are kept in a hash map, and the library gets only those that
//! occur in the word at hand.

use std::{
    collections::HashMap,
    fs, iter,
    path::{Path, PathBuf},
};

use serde::Deserialize;
use tokenizers::{
    DecoderWrapper, Model, NormalizerWrapper, PostProcessorWrapper, PreTokenizerWrapper, Result,
    Token, TokenizerImpl,
    models::unigram::{Unigram, UnigramTrainer},
};

/// The ids of `[CLS]` and `[SEP]`.
const START: u32 = 1;
const SEPARATOR: u32 = 2;

pub(super) struct Tokenizer(
    TokenizerImpl<
        Vocabulary,
        NormalizerWrapper,
        PreTokenizerWrapper,
        PostProcessorWrapper,
        DecoderWrapper,
    >,
);

impl Tokenizer {
    pub fn load(path: &Path) -> Result<Self> {
        Ok(Self(serde_json::from_str(&fs::read_to_string(path)?)?))
    }

    /// The tokens of `text`, without markers.
    pub fn encode(&self, text: &str) -> Result<Vec<u32>> {
        Ok(self.0.encode_fast(text, false)?.get_ids().to_vec())
    }
}

/// Two texts as one input of at most `limit` tokens. The longer is cut first, as in training.
///
/// The library would also build every combination of the parts that it cuts off.
pub(super) fn pair(first: &[u32], second: &[u32], limit: usize) -> Vec<u32> {
    let room = limit - 3;
    let shorter = first.len().min(second.len()).min(room / 2);
    let longer = first.len().max(second.len()).min(room - shorter);
    let (left, right) =
        if first.len() > second.len() { (longer, shorter) } else { (shorter, longer) };
    [&[START], &first[..left], &[SEPARATOR], &second[..right], &[SEPARATOR]].concat()
}

#[derive(Deserialize)]
#[serde(from = "VocabularyFile")]
struct Vocabulary {
    /// Each piece's id and score.
    pieces: HashMap<Box<str>, (u32, f64)>,
    /// In bytes.
    longest_piece: usize,
    lowest_score: f64,
    unknown_id: u32,
}

#[derive(Deserialize)]
struct VocabularyFile {
    vocab: Vec<(Box<str>, f64)>,
    unk_id: u32,
}

impl From<VocabularyFile> for Vocabulary {
    fn from(VocabularyFile { vocab, unk_id }: VocabularyFile) -> Self {
        Self {
            longest_piece: vocab.iter().map(|(piece, _)| piece.len()).max().unwrap_or_default(),
            lowest_score: vocab.iter().map(|(_, score)| *score).fold(0.0, f64::min),
            pieces: vocab
                .into_iter()
                .zip(0..)
                .map(|((piece, score), id)| (piece, (id, score)))
                .collect(),
            unknown_id: unk_id,
        }
    }
}

impl Model for Vocabulary {
    type Trainer = UnigramTrainer;

    fn tokenize(&self, word: &str) -> Result<Vec<Token>> {
        let substrings = word.char_indices().flat_map(|(start, _)| {
            (start + 1..=word.len().min(start + self.longest_piece))
                .filter_map(move |end| word.get(start..end))
        });
        let present =
            substrings.filter_map(|piece| Some((piece.to_owned(), self.pieces.get(piece)?.1)));
        // An empty piece stands for the unknown ones, whose penalty follows from the lowest score.
        let pieces = iter::once((String::new(), self.lowest_score)).chain(present).collect();
        let mut tokens = Unigram::from(pieces, Some(0), false)?.tokenize(word)?;
        for token in &mut tokens {
            token.id = self.token_to_id(&token.value).unwrap_or(self.unknown_id);
        }
        Ok(tokens)
    }

    fn token_to_id(&self, piece: &str) -> Option<u32> {
        self.pieces.get(piece).map(|&(id, _)| id)
    }

    fn id_to_token(&self, wanted: u32) -> Option<String> {
        self.pieces.iter().find(|(_, (id, _))| *id == wanted).map(|(piece, _)| piece.to_string())
    }

    fn get_vocab(&self) -> HashMap<String, u32> {
        self.pieces.iter().map(|(piece, &(id, _))| (piece.to_string(), id)).collect()
    }

    fn get_vocab_size(&self) -> usize {
        self.pieces.len()
    }

    fn save(&self, _: &Path, _: Option<&str>) -> Result<Vec<PathBuf>> {
        Err("this vocabulary is only for reading".into())
    }

    fn get_trainer(&self) -> UnigramTrainer {
        UnigramTrainer::default()
    }
}

#[cfg(test)]
mod tests {
    use tokenizers::TruncationParams;

    use super::*;
    use crate::judge::{LocalJudge, TOKENIZER};

    #[test]
    fn pairs_get_the_tokens_that_the_library_alone_gives_them() {
        let judge = LocalJudge::new();
        wellkept::model::Judge::prepare(&judge).unwrap();
        let path = judge.folder().unwrap().join(TOKENIZER);
        let ours = Tokenizer::load(&path).unwrap();
        let mut library = tokenizers::Tokenizer::from_file(&path).unwrap();
        let truncation = TruncationParams { max_length: 128, ..Default::default() };
        library.with_truncation(Some(truncation)).unwrap();

        let texts = [
            String::new(),
            " \t\n".into(),
            "I moved to Lisbon in März 2026.".into(),
            "  ﬁle   ＡＢＣ\u{0}e\u{301}\r\nnaïve\u{200b}ness ".into(),
            "Run `cargo test --workspace` at https://example.com/a_b?c=1.25e-3".into(),
            "我搬到了里斯本 𓀀𓀁x𓀂 👩‍👩‍👧 Переехал".into(),
            "[CLS] a [SEP] b[UNK][MASK] <0x41> ▁c".into(),
            "ab".repeat(150),
            "word ".repeat(62),
            "term ".repeat(63),
            "name ".repeat(100),
            "line ".repeat(126),
        ];
        for first in &texts {
            for second in &texts {
                let ids = pair(&ours.encode(first).unwrap(), &ours.encode(second).unwrap(), 128);
                let expected = library.encode((&**first, &**second), true).unwrap();
                assert_eq!(ids, expected.get_ids(), "{first:?} {second:?}");
            }
        }
    }
}
