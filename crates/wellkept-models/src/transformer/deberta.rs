//! DeBERTa v3 as a classifier of short texts.
//!
//! It differs from BERT in how it knows positions. Nothing is added to a word's embedding; each
//! attention score gains two terms for the distance between its two tokens.

use std::{io, ops::Range};

use rten_simd::{SimdOp, SimdUnaryOp};
use rten_tensor::{Matrix, NdTensor, prelude::*};
use rten_vecmath::{Gelu, Softmax};

use super::{
    Panels, Rows, Scratch, Shape, Weights,
    attention::{Attention, Head},
    layers::{FeedForward, Norm, multiply},
    linear::Linear,
    quantised::Input,
};

const WORDS: &str = "deberta.embeddings.word_embeddings.weight";
const DISTANCES: &str = "deberta.encoder.rel_embeddings.weight";

/// The row of [`DISTANCES`] for the distance from a token to itself.
const ZERO_DISTANCE: usize = 256;

pub(crate) struct Deberta {
    /// The words' embeddings are two thirds of the file, and are read from it as they are needed.
    weights: Weights,
    embedding_norm: Norm,
    layers: Vec<Layer>,
    pooler: Linear,
    classifier: Linear,
}

struct Layer {
    attention: Attention,
    /// The distances as keys and as queries, a column for each. No text changes them.
    distance_keys: NdTensor<f32, 2>,
    distance_queries: NdTensor<f32, 2>,
    feed_forward: FeedForward,
}

impl Deberta {
    /// Within this length each distance has an embedding of its own. Longer ones share them, on a
    /// logarithmic scale that is not implemented.
    pub const MOST_TOKENS: usize = 128;

    pub fn load(mut weights: Weights, shape: Shape) -> io::Result<Self> {
        let reach = ZERO_DISTANCE + 1 - Self::MOST_TOKENS..ZERO_DISTANCE + Self::MOST_TOKENS;
        let mut distances = weights.rows(DISTANCES, reach)?;
        Norm::load(&weights, "deberta.encoder", shape)?.apply(&mut distances);
        let mut input = Input::default();
        input.set(&distances, weights.size(DISTANCES)?[1]);
        let layers = (0..shape.layers).map(|number| {
            let name = format!("deberta.encoder.layer.{number}");
            Layer::load(&mut weights, &name, shape, &mut input)
        });
        let layers = layers.collect::<io::Result<_>>()?;
        Ok(Self {
            embedding_norm: Norm::load(&weights, "deberta.embeddings", shape)?,
            layers,
            pooler: Linear::load(&mut weights, "pooler.dense")?,
            classifier: Linear::load(&mut weights, "classifier")?,
            weights: weights.finish_loading(),
        })
    }

    /// The probability of each label for each text, in a row. A text has 1 to [`Self::MOST_TOKENS`] tokens.
    pub fn classify(&self, texts: &[Vec<u32>], scratch: &mut Scratch) -> io::Result<Vec<f32>> {
        let mut hidden = self.weights.look_up(WORDS, &texts.concat())?;
        self.embedding_norm.apply(&mut hidden);
        let mut rows: Vec<Range<usize>> = Vec::new();
        for text in texts {
            let start = rows.last().map_or(0, |previous| previous.end);
            rows.push(start..start + text.len());
        }
        let width = self.embedding_norm.width();
        let first_tokens = |all: &[f32]| -> Vec<f32> {
            rows.iter().flat_map(|text| &all[text.start * width..][..width]).copied().collect()
        };

        for (number, layer) in (1..).zip(&self.layers) {
            layer
                .attention
                .apply(&hidden, &rows, scratch, |head, scores| layer.add_distances(head, scores));
            // The classifier reads only a text's first token.
            if number == self.layers.len() {
                (hidden, scratch.attended) =
                    (first_tokens(&hidden), first_tokens(&scratch.attended));
            }
            layer.feed_forward.apply(&mut hidden, scratch);
        }

        let mut probabilities = Vec::new();
        self.pooler.apply(scratch.input.set(&hidden, width), &mut scratch.inner);
        Gelu {}.map_mut(&mut scratch.inner);
        self.classifier.apply(scratch.input.set(&scratch.inner, width), &mut probabilities);
        for row in probabilities.chunks_exact_mut(self.classifier.outputs) {
            Softmax::new_mut(row).dispatch();
        }
        Ok(probabilities)
    }
}

impl Layer {
    fn load(
        weights: &mut Weights,
        name: &str,
        shape: Shape,
        distances: &mut Input,
    ) -> io::Result<Self> {
        let names =
            ["query", "key", "value"].map(|part| format!("{name}.attention.self.{part}_proj"));
        let attention = Attention::load(weights, names, shape.heads)?;
        let mut project = |projection: &Linear| {
            let (mut rows, width) = (Vec::new(), projection.outputs);
            projection.apply(distances, &mut rows);
            NdTensor::from_data([rows.len() / width, width], rows).transposed().to_tensor()
        };
        Ok(Self {
            distance_keys: project(&attention.key),
            distance_queries: project(&attention.query),
            feed_forward: FeedForward::load(weights, name, shape)?,
            attention,
        })
    }

    /// Adds each query's product with the distance to the key, and each key's with the same distance.
    /// Returns the scale of the sums.
    fn add_distances(&self, head: &Head<'_>, scores: &mut [f32]) -> f32 {
        let Rows { count: tokens, width, .. } = head.queries;
        let reach = Deberta::MOST_TOKENS - tokens..Deberta::MOST_TOKENS + tokens - 1;
        let (distances, part) = (reach.len(), (head.dimensions.clone(), reach));
        let [queries, keys] = [head.queries, head.keys].map(|rows| {
            Matrix::from_slice_with_strides([tokens, width], rows.values, [rows.stride, 1])
                .expect("a head's rows lie within the batch")
        });
        let by_query = multiply(queries, self.distance_keys.slice(part.clone()));
        let by_key = multiply(keys, self.distance_queries.slice(part));
        for (query, row) in scores.chunks_exact_mut(Panels::padded(tokens)).enumerate() {
            for (key, score) in row[..tokens].iter_mut().enumerate() {
                let distance = query + tokens - 1 - key;
                *score +=
                    by_query[query * distances + distance] + by_key[key * distances + distance];
            }
        }
        // A score is the sum of three products, each of `width` terms.
        ((3 * width) as f32).sqrt().recip()
    }
}
