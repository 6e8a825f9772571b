//! Runs a loaded model: text to tokens, tokens to vectors, vectors to one for the text.

use std::{fmt::Display, thread};

use wellkept::{
    Error, Result,
    model::{Encoding, Purpose, Token},
};

use super::{
    centre::Centre,
    folder::{Folder, Prefixes},
    pooling::Pooling,
    runtime::Runtime,
    source::DEFAULT_IDENTITY,
    tokenizer::{self, Tokenizer},
    vocabulary::Vocabulary,
};
use crate::loading::unreadable;

pub(super) struct Network {
    centre: Option<Centre>,
    runtime: Runtime,
    tokenizer: Box<dyn Tokenizer>,
    pooling: Pooling,
    prefixes: Prefixes,
    vocabulary: Vocabulary,
}

impl Network {
    pub fn load(folder: &Folder) -> Result<Self> {
        // Every fresh process waits for both.
        let (tokenizer, runtime) = thread::scope(|scope| {
            let tokenizer = scope.spawn(|| tokenizer::load(&folder.tokenizer));
            let runtime = Runtime::load(folder);
            (tokenizer.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)), runtime)
        });
        let runtime = runtime?;
        let tokenizer = tokenizer.map_err(|cause| unreadable(&folder.tokenizer, cause))?;

        let (pooling, prefixes) = (folder.pooling, folder.prefixes.clone());
        let vocabulary = Vocabulary::default();
        let mut network = Self { centre: None, runtime, tokenizer, pooling, prefixes, vocabulary };
        // The default model is known to need no centring, which spares every start the probes.
        if folder.identity != DEFAULT_IDENTITY {
            network.centre = Centre::measure(|text, purpose| network.encode(text, purpose))?;
        }
        Ok(network)
    }

    /// Texts go through one at a time. An 8-bit model scales its activations over the whole batch, so in a batch a
    /// text's vectors would depend on its neighbours.
    pub fn encode(&self, text: &str, purpose: Purpose) -> Result<Encoding> {
        let prefix =
            if purpose == Purpose::Query { &self.prefixes.query } else { &self.prefixes.passage };
        let input = self.tokenizer.tokens(&format!("{prefix}{text}"), true).map_err(failed)?;
        let vectors = self.runtime.run(input.get_ids())?;
        let pooled = self.pooling.apply(&vectors);
        // The model's own markers have empty spans, and are dropped here with the prefix.
        let tokens = (input.get_offsets().iter().zip(vectors))
            .filter(|((_, end), _)| *end > prefix.len())
            .map(|((start, end), vector)| {
                Token::new(start.saturating_sub(prefix.len())..end - prefix.len(), vector)
            });
        let known = self.vocabulary.known_share(&*self.tokenizer, text);
        let encoding = Encoding::new(pooled, tokens.collect(), known);
        Ok(match &self.centre {
            Some(centre) => centre.remove(encoding),
            None => encoding,
        })
    }
}

pub(super) fn failed(cause: impl Display) -> Error {
    Error::unavailable(format!(
        "the model cannot encode text ({cause}); choose another with --model"
    ))
}
