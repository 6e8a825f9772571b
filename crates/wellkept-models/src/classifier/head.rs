//! A small recurrent network over an encoder's token vectors.

use rten_simd::SimdUnaryOp;
use rten_tensor::{NdTensor, prelude::*};
use rten_vecmath::{Sigmoid, Tanh};
use wellkept::model::Token;

use crate::transformer::{Adapter, Panels, Rows, Table};

/// Brings the values of a unit vector to about the size of 1.
const SCALE: f32 = 20.0;

/// A token is read as its projected vector beside an embedding of its spelling. A GRU goes over the
/// tokens in each direction.
pub(super) struct Head {
    project: Dense,
    embeddings: Table,
    forward: Gru,
    backward: Gru,
    token: Dense,
    text: Dense,
}

/// What a head says of a text, as logits.
pub(super) struct Logits {
    pub tokens: Vec<Vec<f32>>,
    pub text: Vec<f32>,
}

impl Head {
    pub fn load(file: &Adapter, name: &str) -> Self {
        let tensor = |part: &str| {
            file.tensor(&format!("{name}.{part}")).expect("the built-in file has every tensor")
        };
        let dense =
            |matrix: &str, bias: &str| Dense::new(&tensor(matrix), tensor(bias).into_data());
        let layer = |part| dense(&format!("{part}.weight"), &format!("{part}.bias"));
        let gru = |suffix| {
            let side = |side| {
                dense(
                    &format!("gru.weight_{side}_l0{suffix}"),
                    &format!("gru.bias_{side}_l0{suffix}"),
                )
            };
            Gru { input: side("ih"), state: side("hh") }
        };
        Self {
            project: layer("project"),
            embeddings: file
                .table(&format!("{name}.embed.weight"))
                .expect("the built-in file has every tensor"),
            forward: gru(""),
            backward: gru("_reverse"),
            token: layer("token"),
            text: layer("text"),
        }
    }

    /// `None` if there are no tokens, or their vectors have another length than the head reads.
    pub fn run(&self, text: &str, tokens: &[Token]) -> Option<Logits> {
        if tokens.is_empty() || tokens.iter().any(|token| token.vector.len() != self.project.inputs)
        {
            return None;
        }
        let inputs = self.inputs(text, tokens);
        let mut states = self.forward.run(&inputs, 0..tokens.len());
        let backward = self.backward.run(&inputs, (0..tokens.len()).rev());
        for (state, backward) in states.iter_mut().rev().zip(backward) {
            state.extend(backward);
        }
        let (mut greatest, mut mean) = (states[0].clone(), vec![0.0; states[0].len()]);
        for state in &states {
            for ((greatest, mean), value) in greatest.iter_mut().zip(&mut mean).zip(state) {
                *greatest = value.max(*greatest);
                *mean += value / tokens.len() as f32;
            }
        }
        let text = self.text.apply(&[greatest, mean].concat()).pop()?;
        Some(Logits { tokens: self.token.apply(&states.concat()), text })
    }

    /// A row for each token.
    fn inputs(&self, text: &str, tokens: &[Token]) -> Vec<f32> {
        let mut scaled = Vec::with_capacity(tokens.len() * self.project.inputs);
        for token in tokens {
            scaled.extend(token.vector.iter().map(|value| value * SCALE));
        }
        let mut inputs = Vec::with_capacity(tokens.len() * self.forward.input.inputs);
        for (token, projected) in tokens.iter().zip(self.project.apply(&scaled)) {
            let spelling = text.get(token.span.clone()).unwrap_or_default().to_lowercase();
            let row = fnv(&spelling) as usize % self.embeddings.rows;
            inputs.extend(projected.iter().map(|value| value.max(0.0)));
            inputs.extend(self.embeddings.row(row));
        }
        inputs
    }
}

/// One direction of PyTorch's GRU, whose rows are the reset gate, the update gate and the candidate.
struct Gru {
    input: Dense,
    state: Dense,
}

impl Gru {
    /// The state after each row of `inputs`, as they are read in this `order`.
    fn run(&self, inputs: &[f32], order: impl Iterator<Item = usize>) -> Vec<Vec<f32>> {
        let (width, mut inputs) = (self.state.inputs, self.input.apply(inputs));
        let step = |state: &mut Vec<f32>, token: usize| {
            let old = self.state.apply(state).pop()?;
            let (gates, candidates) = inputs[token].split_at_mut(2 * width);
            gates.iter_mut().zip(&old).for_each(|(gate, old)| *gate += old);
            Sigmoid {}.map_mut(gates);
            let (resets, updates) = gates.split_at(width);
            for ((candidate, reset), old) in
                candidates.iter_mut().zip(resets).zip(&old[2 * width..])
            {
                *candidate += reset * old;
            }
            Tanh {}.map_mut(candidates);
            for ((value, update), candidate) in state.iter_mut().zip(updates).zip(&*candidates) {
                *value = candidate + update * (*value - candidate);
            }
            Some(state.clone())
        };
        order.scan(vec![0.0; width], step).collect()
    }
}

struct Dense {
    matrix: Panels,
    bias: Vec<f32>,
    inputs: usize,
}

impl Dense {
    /// `rows` has one for each output.
    fn new(rows: &NdTensor<f32, 2>, bias: Vec<f32>) -> Self {
        let (mut matrix, inputs) = (Panels::default(), rows.size(1));
        matrix.set_columns(Rows::new(&rows.to_slice(), inputs));
        Self { matrix, bias, inputs }
    }

    /// The outputs for each row of `inputs`.
    fn apply(&self, inputs: &[f32]) -> Vec<Vec<f32>> {
        let (inputs, stride) = (Rows::new(inputs, self.inputs), Panels::padded(self.bias.len()));
        let mut products = vec![0.0; inputs.count * stride];
        self.matrix.multiply(inputs, &mut products);
        let biased =
            |row: &[f32]| row.iter().zip(&self.bias).map(|(sum, bias)| sum + bias).collect();
        products.chunks_exact(stride).map(biased).collect()
    }
}

pub(super) fn sigmoid(logit: f32) -> f32 {
    (1.0 + (-logit).exp()).recip()
}

/// The 32-bit FNV-1a hash.
fn fnv(text: &str) -> u32 {
    text.bytes().fold(0x811c_9dc5, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193))
}
