//! Transformer encoders that run straight from a file of weights, with no graph.
//!
//! A batch is one matrix with a row for each token, the texts one after another. So there is no
//! padding and no mask, and a text's result does not depend on the others.
//!
//! Only `bert` and `deberta` know an architecture. The other parts are those of any model of BERT's family.
//! `weights` reads what `safetensors` or `onnx` has found in a file. The arithmetic is in `linear` and
//! `vnni` for bytes, and in `panels` and `vectors` for floats.

mod attention;
mod bert;
mod deberta;
mod layers;
mod linear;
mod onnx;
mod panels;
mod quantised;
mod safetensors;
mod threads;
mod vectors;
#[cfg(target_arch = "x86_64")]
mod vnni;
mod weights;

pub(crate) use self::{
    bert::{Bert, Config},
    deberta::Deberta,
    panels::{Panels, Rows},
    safetensors::{Adapter, Table},
    weights::Weights,
};

/// The figures that a model's `config.json` states and its tensors do not.
#[derive(Clone, Copy)]
pub(crate) struct Shape {
    pub layers: usize,
    pub heads: usize,
    pub norm_epsilon: f32,
}

/// Memory that one layer and one batch after another use. Fresh pages cost as much as the arithmetic.
#[derive(Default)]
pub(crate) struct Scratch {
    input: quantised::Input,
    queries: Vec<f32>,
    keys: Vec<f32>,
    values: Vec<f32>,
    /// What each head has attended to, one head after another.
    heads: Vec<f32>,
    /// The result of the last attention.
    attended: Vec<f32>,
    /// The wide middle of a feed-forward network.
    inner: Vec<f32>,
}

/// Values between -1 and 1 that differ from one length to another.
#[cfg(test)]
fn noise(length: usize) -> Vec<f32> {
    (length..2 * length).map(|place| ((place * place) as f64).sin() as f32).collect()
}
