//! BERT and RoBERTa as encoders: a vector for each token.

use std::io;

use parking_lot::Mutex;
use serde::Deserialize;

use super::{
    Scratch, Shape, Weights,
    attention::Attention,
    layers::{FeedForward, Norm},
};

/// Fewer multiplications take a millisecond or two, and waking other threads would cost what they save.
const WORTH_SHARING: usize = 1 << 30;

/// The scratch memory that is kept after many texts were encoded at once.
const MOST_SPARE: usize = 8;

/// What a model's `config.json` says of it.
#[derive(Default, Deserialize)]
pub(crate) struct Config {
    model_type: String,
    hidden_act: Option<String>,
    position_embedding_type: Option<String>,
    #[serde(default)]
    hidden_size: usize,
    #[serde(default)]
    intermediate_size: usize,
    #[serde(default)]
    num_hidden_layers: usize,
    #[serde(default)]
    num_attention_heads: usize,
    layer_norm_eps: Option<f32>,
    pad_token_id: Option<usize>,
}

impl Config {
    /// That of all-MiniLM-L6-v2.
    pub fn mini_lm() -> Self {
        Self {
            model_type: "bert".into(),
            hidden_size: 384,
            intermediate_size: 1536,
            num_hidden_layers: 6,
            num_attention_heads: 12,
            ..Self::default()
        }
    }

    /// Fails with what it asks for that is not implemented.
    pub fn check(&self) -> io::Result<()> {
        let choices: [(_, &[&str]); 3] = [
            (Some(&self.model_type), &["bert", "roberta", "xlm-roberta"]),
            (self.hidden_act.as_ref(), &["gelu"]),
            (self.position_embedding_type.as_ref(), &["absolute"]),
        ];
        let is_other = |(chosen, known): &(Option<&String>, &[&str])| {
            chosen.is_some_and(|chosen| !known.contains(&chosen.as_str()))
        };
        let sizes = [self.hidden_size, self.intermediate_size];
        match choices.into_iter().find(is_other).and_then(|(chosen, _)| chosen) {
            Some(other) => Err(io::Error::other(format!(
                "it uses {other}, and only BERT, RoBERTa and XLM-RoBERTa run without ONNX weights"
            ))),
            None if sizes.contains(&0) || !sizes[0].is_multiple_of(self.num_attention_heads) => {
                Err(io::Error::other("the sizes in config.json do not fit each other"))
            }
            None => Ok(()),
        }
    }
}

pub(crate) struct Bert {
    /// The words' embeddings are most of a multilingual model, and are read as they are needed.
    weights: Weights,
    embeddings: String,
    /// RoBERTa counts its positions from after that of padding.
    first_position: usize,
    embedding_norm: Norm,
    layers: Vec<(Attention, FeedForward)>,
    weights_per_layer: usize,
    /// What earlier texts have used.
    spare: Mutex<Vec<Scratch>>,
}

impl Bert {
    pub fn load(mut weights: Weights, config: &Config) -> io::Result<Self> {
        config.check()?;
        let shape = Shape {
            layers: config.num_hidden_layers,
            heads: config.num_attention_heads,
            norm_epsilon: config.layer_norm_eps.unwrap_or(1e-12),
        };
        // A model that was saved with a task's head has its own tensors under its name.
        let has =
            |prefix: &&str| weights.size(&format!("{prefix}embeddings.LayerNorm.bias")).is_ok();
        let prefix = ["bert.", "roberta."].into_iter().find(has).unwrap_or_default();
        let embeddings = format!("{prefix}embeddings");
        let names: Vec<_> =
            (0..shape.layers).map(|number| format!("{prefix}encoder.layer.{number}")).collect();
        check_sizes(&weights, config, &embeddings, &names)?;
        let layers = names.iter().map(|name| {
            let parts =
                ["query", "key", "value"].map(|part| format!("{name}.attention.self.{part}"));
            let attention = Attention::load(&mut weights, parts, shape.heads)?;
            Ok((attention, FeedForward::load(&mut weights, name, shape)?))
        });
        Ok(Self {
            layers: layers.collect::<io::Result<_>>()?,
            embedding_norm: Norm::load(&weights, &embeddings, shape)?,
            first_position: match config.model_type.as_str() {
                "bert" => 0,
                _ => config.pad_token_id.unwrap_or(1) + 1,
            },
            embeddings,
            weights: weights.finish_loading(),
            weights_per_layer: config.hidden_size
                * (4 * config.hidden_size + 2 * config.intermediate_size),
            spare: Mutex::default(),
        })
    }

    /// Whether a text of this length should be encoded inside a pool of threads.
    pub fn needs_pool(&self, tokens: usize) -> bool {
        tokens * self.layers.len() * self.weights_per_layer >= WORTH_SHARING
            || self.layers.iter().any(|(_, feed_forward)| feed_forward.needs_pool())
    }

    /// A vector for each of `ids`.
    pub fn encode(&self, ids: &[u32]) -> io::Result<Vec<Vec<f32>>> {
        let table = |name| format!("{}.{name}_embeddings.weight", self.embeddings);
        let mut hidden = self.weights.look_up(&table("word"), ids)?;
        let places = self.first_position..self.first_position + ids.len();
        let positions = self.weights.rows(&table("position"), places)?;
        let segment = self.weights.rows(&table("token_type"), 0..1)?;
        let width = self.embedding_norm.width();
        for (row, position) in hidden.chunks_exact_mut(width).zip(positions.chunks_exact(width)) {
            for ((value, position), segment) in row.iter_mut().zip(position).zip(&segment) {
                *value = *value + segment + position;
            }
        }
        self.embedding_norm.apply(&mut hidden);

        let (mut scratch, text) = (self.spare.lock().pop().unwrap_or_default(), 0..ids.len());
        scratch.input.scaling = self.weights.scaling;
        for (attention, feed_forward) in &self.layers {
            attention.apply(&hidden, std::slice::from_ref(&text), &mut scratch, |head, _| {
                (head.dimensions.len() as f32).sqrt().recip()
            });
            feed_forward.apply(&mut hidden, &mut scratch);
        }
        let mut spare = self.spare.lock();
        spare.push(scratch);
        spare.truncate(MOST_SPARE);
        drop(spare);

        // Normalising spreads a value that is not a number over its row.
        if hidden.iter().step_by(width).any(|value| !value.is_finite()) {
            return Err(io::Error::other("its weights are damaged"));
        }
        Ok(hidden.chunks(width).map(<[f32]>::to_vec).collect())
    }
}

/// The layers take their tensors on trust, and this file is the user's choice.
fn check_sizes(
    weights: &Weights,
    config: &Config,
    embeddings: &str,
    layers: &[String],
) -> io::Result<()> {
    let (width, inner) = (config.hidden_size, config.intermediate_size);
    let require = |name: String, rows: Option<usize>, columns| match weights.size(&name)? {
        [found, across] if across == columns && rows.is_none_or(|rows| rows == found) => Ok(()),
        _ => Err(io::Error::other(format!("{name} has another size than config.json states"))),
    };
    let require_pair = |name: String, rows, columns, biases| {
        require(format!("{name}.weight"), Some(rows), columns)?;
        require(format!("{name}.bias"), Some(1), biases)
    };
    for table in ["word", "position", "token_type"] {
        require(format!("{embeddings}.{table}_embeddings.weight"), None, width)?;
    }
    require_pair(format!("{embeddings}.LayerNorm"), 1, width, width)?;
    for layer in layers {
        for part in ["self.query", "self.key", "self.value", "output.dense"] {
            require_pair(format!("{layer}.attention.{part}"), width, width, width)?;
        }
        require_pair(format!("{layer}.intermediate.dense"), inner, width, inner)?;
        require_pair(format!("{layer}.output.dense"), width, inner, width)?;
        for part in ["attention.output", "output"] {
            require_pair(format!("{layer}.{part}.LayerNorm"), 1, width, width)?;
        }
    }
    Ok(())
}
