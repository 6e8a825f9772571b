//! Runs a loaded model: text to tokens, tokens to vectors, vectors to one for the text.

use std::{fmt::Display, fs, path::Path, sync::Arc, thread};

use rten::{Model, ModelOptions, NodeId, RunOptions, ThreadPool, Value};
use tokenizers::{
    DecoderWrapper, NormalizerWrapper, PostProcessorWrapper, PreTokenizerWrapper, Tokenizer,
    TokenizerImpl, TruncationParams, models::wordpiece::WordPiece,
};
use wellkept::{
    Error, Result,
    model::{Encoding, Purpose, Token},
};

use super::{
    centre::Centre,
    folder::{Folder, Prefixes},
    pooling::Pooling,
    scripts::Scripts,
    source::DEFAULT_IDENTITY,
};
use crate::loading::{thread_pool, unreadable};

/// Sentence models are trained on no more than this. Passages are shorter; only a long query is cut.
const MOST_TOKENS: usize = 256;

pub(super) struct Network {
    centre: Option<Centre>,
    model: Model,
    output: NodeId,
    threads: Arc<ThreadPool>,
    tokenizer: Tokenizer,
    pooling: Pooling,
    prefixes: Prefixes,
    scripts: Scripts,
}

impl Network {
    pub fn load(folder: &Folder) -> Result<Self> {
        // The two take about as long as each other, and every fresh process waits for both.
        let (tokenizer, model) = thread::scope(|scope| {
            let tokenizer = scope.spawn(|| load_tokenizer(&folder.tokenizer));
            let model =
                ModelOptions::with_all_ops().prepack_weights(true).load_file(&folder.weights);
            (tokenizer.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)), model)
        });
        let model = model.map_err(|cause| unreadable(&folder.weights, cause))?;
        let tokenizer = tokenizer.map_err(|cause| unreadable(&folder.tokenizer, cause))?;
        let output = *model
            .output_ids()
            .first()
            .ok_or_else(|| unreadable(&folder.weights, "it has no output"))?;
        let (pooling, prefixes) = (folder.pooling, folder.prefixes.clone());
        let (scripts, threads) = (Scripts::default(), Arc::new(thread_pool()));
        let mut network =
            Self { centre: None, model, output, threads, tokenizer, pooling, prefixes, scripts };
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
        let input = self.tokenizer.encode(format!("{prefix}{text}"), true).map_err(failed)?;
        let vectors = self.run(input.get_ids())?;
        let pooled = self.pooling.apply(&vectors);
        // The model's own markers have empty spans, and are dropped here with the prefix.
        let tokens = (input.get_offsets().iter().zip(vectors))
            .filter(|((_, end), _)| *end > prefix.len())
            .map(|((start, end), vector)| {
                Token::new(start.saturating_sub(prefix.len())..end - prefix.len(), vector)
            });
        let known = self.scripts.known_share(&self.tokenizer, text);
        let encoding = Encoding::new(pooled, tokens.collect(), known);
        Ok(match &self.centre {
            Some(centre) => centre.remove(encoding),
            None => encoding,
        })
    }

    /// A vector for each of `ids`, and at least one.
    fn run(&self, ids: &[u32]) -> Result<Vec<Vec<f32>>> {
        let columns = [
            ("input_ids", ids.iter().map(|&id| id as i32).collect()),
            ("attention_mask", vec![1; ids.len()]),
            ("token_type_ids", vec![0; ids.len()]),
        ];
        let mut inputs = Vec::new();
        for (name, column) in columns {
            if let Some(node) = self.model.find_node(name) {
                inputs.push((
                    node,
                    Value::from_shape([1, ids.len()], column).map_err(failed)?.into(),
                ));
            }
        }
        let options = RunOptions::default().with_thread_pool(Some(self.threads.clone()));
        let [output] = self.model.run_n(inputs, [self.output], Some(options)).map_err(failed)?;
        match output.into_shape_vec::<f32, 3>() {
            Ok(([1, _, dimensions], values)) if !values.is_empty() => {
                Ok(values.chunks(dimensions).map(<[f32]>::to_vec).collect())
            }
            _ => Err(failed("its first output is not a vector for each token")),
        }
    }
}

pub(super) fn load_tokenizer(path: &Path) -> tokenizers::Result<Tokenizer> {
    type Bert = TokenizerImpl<
        WordPiece,
        NormalizerWrapper,
        PreTokenizerWrapper,
        PostProcessorWrapper,
        DecoderWrapper,
    >;
    let json = fs::read_to_string(path)?;
    // Left to find the type out, the library copies the vocabulary three times.
    let mut tokenizer =
        serde_json::from_str::<Bert>(&json).map(Tokenizer::from).or_else(|_| json.parse())?;
    tokenizer.with_padding(None);
    tokenizer.with_truncation(Some(TruncationParams {
        max_length: MOST_TOKENS,
        ..Default::default()
    }))?;
    Ok(tokenizer)
}

fn failed(cause: impl Display) -> Error {
    Error::unavailable(format!(
        "the model cannot encode text ({cause}); choose another with --model"
    ))
}
