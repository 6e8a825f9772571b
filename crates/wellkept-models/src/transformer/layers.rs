//! The parts that treat each token on its own. Their inputs and outputs are rows, one after another.

use std::io;

use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmOptions};
use rten_simd::SimdUnaryOp;
use rten_tensor::{Matrix, prelude::*};
use rten_vecmath::Gelu;

use super::{Scratch, Shape, Weights, linear::Linear, threads::in_parts, vectors::normalise};

/// Layer normalisation.
pub(super) struct Norm {
    scale: Vec<f32>,
    shift: Vec<f32>,
    epsilon: f32,
}

impl Norm {
    pub fn load(weights: &Weights, name: &str, shape: Shape) -> io::Result<Self> {
        Ok(Self {
            scale: weights.vector(&format!("{name}.LayerNorm.weight"))?,
            shift: weights.vector(&format!("{name}.LayerNorm.bias"))?,
            epsilon: shape.norm_epsilon,
        })
    }

    pub fn width(&self) -> usize {
        self.scale.len()
    }

    pub fn apply(&self, rows: &mut [f32]) {
        normalise(rows, &self.scale, &self.shift, self.epsilon);
    }
}

/// All of a layer that follows its attention: a projection and a feed-forward network, each of which
/// is added to its input and normalised.
pub(super) struct FeedForward {
    projection: Linear,
    projection_norm: Norm,
    up: Linear,
    down: Linear,
    output_norm: Norm,
}

impl FeedForward {
    pub fn load(weights: &mut Weights, layer: &str, shape: Shape) -> io::Result<Self> {
        Ok(Self {
            projection: Linear::load(weights, &format!("{layer}.attention.output.dense"))?,
            projection_norm: Norm::load(weights, &format!("{layer}.attention.output"), shape)?,
            up: Linear::load(weights, &format!("{layer}.intermediate.dense"))?,
            down: Linear::load(weights, &format!("{layer}.output.dense"))?,
            output_norm: Norm::load(weights, &format!("{layer}.output"), shape)?,
        })
    }

    /// Turns the layer's input `hidden` into its output, after its attention has used `scratch`.
    pub fn apply(&self, hidden: &mut [f32], scratch: &mut Scratch) {
        let Scratch { input, attended, inner, .. } = scratch;
        self.projection.add(input.set(attended, self.projection.inputs), hidden);
        self.projection_norm.apply(hidden);
        self.up.apply(input.set(hidden, self.up.inputs), inner);
        in_parts(inner, self.up.outputs, |_, rows| Gelu {}.map_mut(rows));
        self.down.add(input.set(inner, self.down.inputs), hidden);
        self.output_norm.apply(hidden);
    }

    /// Its matrices have every size that the layer's others have.
    pub fn needs_pool(&self) -> bool {
        self.up.needs_pool() || self.down.needs_pool()
    }
}

pub(super) fn multiply(left: Matrix<'_>, right: Matrix<'_>) -> Vec<f32> {
    let mut product = vec![0.0; left.size(0) * right.size(1)];
    multiply_add(&mut product, left, right);
    product
}

pub(super) fn multiply_add(sum: &mut [f32], left: Matrix<'_>, right: Matrix<'_>) {
    let options = GemmOptions { beta: 1.0, ..Default::default() };
    GemmExecutor::<f32>::new()
        .gemm(sum, GemmInputA::Unpacked(left), GemmInputB::Unpacked(right), options)
        .expect("a loaded model's tensors fit each other");
}
