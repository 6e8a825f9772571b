//! Transformer encoders that run straight from safetensors files, on `rten`'s kernels.
//!
//! A batch is one matrix with a row for each token, the texts one after another. So there is no
//! padding and no mask, and a text's result does not depend on the others.
//!
//! Only `bert` and `deberta` know an architecture. The other parts are those of any model of BERT's family.

mod attention;
mod bert;
mod deberta;
mod layers;
mod linear;
mod weights;

pub(crate) use self::{
    bert::{Bert, Config},
    deberta::Deberta,
    weights::{Adapter, Weights},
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
    integers: linear::Integers,
    queries: Vec<f32>,
    keys: Vec<f32>,
    values: Vec<f32>,
    /// The result of the last attention.
    attended: Vec<f32>,
    /// The wide middle of a feed-forward network.
    inner: Vec<f32>,
}
