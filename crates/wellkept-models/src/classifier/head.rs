//! A small recurrent network over an encoder's token vectors.

use rten_tensor::{NdTensor, prelude::*};
use wellkept::model::Token;

use crate::transformer::Adapter;

/// Brings the values of a unit vector to about the size of 1.
const SCALE: f32 = 20.0;

/// A token is read as its projected vector beside an embedding of its spelling. A GRU goes over the
/// tokens in each direction.
pub(super) struct Head {
    project: Dense,
    embeddings: NdTensor<f32, 2>,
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
        let dense = |matrix: &str, bias: &str| Dense {
            matrix: tensor(matrix).into_data(),
            bias: tensor(bias).into_data(),
        };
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
            embeddings: tensor("embed.weight"),
            forward: gru(""),
            backward: gru("_reverse"),
            token: layer("token"),
            text: layer("text"),
        }
    }

    /// `None` if there are no tokens.
    pub fn run(&self, text: &str, tokens: &[Token]) -> Option<Logits> {
        let inputs: Vec<_> = tokens.iter().map(|token| self.input(text, token)).collect();
        let mut states = self.forward.run(inputs.iter());
        for (state, backward) in states.iter_mut().rev().zip(self.backward.run(inputs.iter().rev()))
        {
            state.extend(backward);
        }
        let column = |place: usize| states.iter().map(move |state| state[place]);
        let width = states.first()?.len();
        let greatest = (0..width).map(|place| column(place).fold(f32::MIN, f32::max));
        let mean = (0..width).map(|place| column(place).sum::<f32>() / states.len() as f32);
        let text = self.text.apply(&greatest.chain(mean).collect::<Vec<_>>());
        Some(Logits { tokens: states.iter().map(|state| self.token.apply(state)).collect(), text })
    }

    fn input(&self, text: &str, token: &Token) -> Vec<f32> {
        let scaled: Vec<_> = token.vector.iter().map(|value| value * SCALE).collect();
        let spelling = text.get(token.span.clone()).unwrap_or_default().to_lowercase();
        let row = fnv(&spelling) as usize % self.embeddings.size(0);
        let projected = self.project.apply(&scaled).into_iter().map(|value| value.max(0.0));
        projected.chain(self.embeddings.slice(row).iter().copied()).collect()
    }
}

/// One direction of PyTorch's GRU, whose rows are the reset gate, the update gate and the candidate.
struct Gru {
    input: Dense,
    state: Dense,
}

impl Gru {
    fn run<'a>(&self, inputs: impl Iterator<Item = &'a Vec<f32>>) -> Vec<Vec<f32>> {
        let width = self.state.bias.len() / 3;
        let step = |state: &mut Vec<f32>, input: &Vec<f32>| {
            let (new, old) = (self.input.apply(input), self.state.apply(state));
            for (place, value) in state.iter_mut().enumerate() {
                let [reset, update] =
                    [place, width + place].map(|row| sigmoid(new[row] + old[row]));
                let candidate = (new[2 * width + place] + reset * old[2 * width + place]).tanh();
                *value = candidate + update * (*value - candidate);
            }
            Some(state.clone())
        };
        inputs.scan(vec![0.0; width], step).collect()
    }
}

struct Dense {
    /// A row for each output.
    matrix: Vec<f32>,
    bias: Vec<f32>,
}

impl Dense {
    fn apply(&self, input: &[f32]) -> Vec<f32> {
        let rows = self.matrix.chunks_exact(input.len()).zip(&self.bias);
        rows.map(|(row, bias)| dot(row, input) + bias).collect()
    }
}

/// Every width here is a multiple of 16, and so many separate sums let the compiler use vectors.
fn dot(one: &[f32], other: &[f32]) -> f32 {
    let mut sums = [0.0; 16];
    for (one, other) in one.as_chunks::<16>().0.iter().zip(other.as_chunks::<16>().0) {
        sums = std::array::from_fn(|lane| sums[lane] + one[lane] * other[lane]);
    }
    sums.iter().sum()
}

pub(super) fn sigmoid(logit: f32) -> f32 {
    (1.0 + (-logit).exp()).recip()
}

/// The 32-bit FNV-1a hash.
fn fnv(text: &str) -> u32 {
    text.bytes().fold(0x811c_9dc5, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193))
}
