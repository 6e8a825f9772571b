//! An encoder's tokenizer: the library's, with our own [`WordPieces`] where they fit.

use std::{fs, path::Path};

use tokenizers::{
    DecoderWrapper, Encoding, Model, NormalizerWrapper, PostProcessorWrapper, PreTokenizerWrapper,
    Result, TokenizerImpl, TruncationParams,
};

use super::word_pieces::WordPieces;

/// Sentence models are trained on no more than this. Passages are shorter; only a long query is cut.
const MOST_TOKENS: usize = 256;

type Library<M> =
    TokenizerImpl<M, NormalizerWrapper, PreTokenizerWrapper, PostProcessorWrapper, DecoderWrapper>;

pub(super) trait Tokenizer: Send + Sync {
    /// The tokens of `text`, with or without the model's markers around them.
    fn tokens(&self, text: &str, has_markers: bool) -> Result<Encoding>;

    /// The text of each entry of the vocabulary that is not spelt in ASCII.
    fn entries_beyond_ascii(&self) -> Vec<String>;
}

impl<M: Model + Send + Sync> Tokenizer for Library<M> {
    fn tokens(&self, text: &str, has_markers: bool) -> Result<Encoding> {
        self.encode(text, has_markers)
    }

    /// A vocabulary of bytes spells other scripts in Latin letters, so an entry must be decoded.
    fn entries_beyond_ascii(&self) -> Vec<String> {
        let entries = self.get_vocab(false).into_iter().filter(|(entry, _)| !entry.is_ascii());
        entries.filter_map(|(_, id)| self.decode(&[id], true).ok()).collect()
    }
}

pub(super) fn load(path: &Path) -> Result<Box<dyn Tokenizer>> {
    let json = fs::read_to_string(path)?;
    match serde_json::from_str::<Library<WordPieces>>(&json) {
        Ok(tokenizer) => limited(tokenizer),
        Err(_) => limited(json.parse::<tokenizers::Tokenizer>()?.into_inner()),
    }
}

fn limited<M: Model + Send + Sync + 'static>(
    mut tokenizer: Library<M>,
) -> Result<Box<dyn Tokenizer>> {
    tokenizer.with_padding(None);
    tokenizer.with_truncation(Some(TruncationParams {
        max_length: MOST_TOKENS,
        ..Default::default()
    }))?;
    Ok(Box::new(tokenizer))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{DEFAULT_MODEL, LocalEncoder};

    #[test]
    fn our_word_pieces_give_the_tokens_that_the_librarys_do() {
        let path = &LocalEncoder::new(DEFAULT_MODEL).folder().unwrap().tokenizer;
        let ours: Library<WordPieces> = serde_json::from_slice(&fs::read(path).unwrap()).unwrap();
        let library = tokenizers::Tokenizer::from_file(path).unwrap().into_inner();
        assert_eq!(ours.get_vocab(true), library.get_vocab(true));

        let (ours, library) = (limited(ours).unwrap(), limited(library).unwrap());
        for text in [
            "",
            "I moved to Lisbon in März 2026, unbelievably.",
            "  ﬁle   ＡＢＣ\u{0}e\u{301}\r\nnaïve\u{200b}ness İß",
            "Run `cargo test --workspace` at https://example.com/a_b?c=\"1.25e-3\\\"",
            "我搬到了里斯本 𓀀𓀁x𓀂 x𓀂 👩‍👩‍👧 Переехал",
            "[CLS] a [SEP] b[UNK][MASK] ##ing ##",
            &format!("{} {}", "я".repeat(100), "я".repeat(101)),
            &"word ".repeat(300),
        ] {
            assert_eq!(ours.tokens(text, true).unwrap(), library.tokens(text, true).unwrap());
        }
        let [mut ours, mut library] = [ours, library].map(|one| one.entries_beyond_ascii());
        ours.sort();
        library.sort();
        assert_eq!(ours, library);
    }

    #[test]
    fn a_vocabulary_that_is_out_of_order_keeps_its_ids() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let json = r###"{"model":{"type":"WordPiece","unk_token":"?","continuing_subword_prefix":"##",
            "max_input_chars_per_word":9,"vocab":{"##s":2,"?":0,"cat":1}}}"###;
        fs::write(&file, json).unwrap();
        assert_eq!(load(file.path()).unwrap().tokens("cats", false).unwrap().get_ids(), [1, 2]);
    }
}
