//! A matrix and a bias, multiplied in 8-bit integers.
//!
//! Against 32-bit floats that takes two thirds of the time and a quarter of the memory. Each output has a
//! scale of its own, and so has each token, which keeps a text's result apart from its batch.

use std::io;

use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmOptions, PackedBMatrix, QuantParams};
use rten_simd::SimdOp;
use rten_tensor::Matrix;
use rten_vecmath::MinMax;

use super::Weights;

/// Some processors add two products in 16 bits, which larger weights would overflow. All keep to
/// this limit, so that they compute the same sums.
const LARGEST_WEIGHT: f32 = 64.0;

type Gemm = GemmExecutor<u8, i8, i32>;

pub(super) struct Linear {
    matrix: PackedBMatrix<i8>,
    scales: Vec<f32>,
    bias: Vec<f32>,
    inputs: usize,
}

/// Scratch memory for the two sides of a multiplication.
#[derive(Default)]
pub(super) struct Integers {
    input: Vec<u8>,
    sums: Vec<i32>,
}

impl Linear {
    pub fn load(weights: &mut Weights, name: &str) -> io::Result<Self> {
        let bias = weights.vector(&format!("{name}.bias"))?;
        let floats = weights.matrix(&format!("{name}.weight"))?;
        let inputs = floats.len() / bias.len();
        let (mut integers, mut scales) = (Vec::with_capacity(floats.len()), Vec::new());
        for row in floats.chunks_exact(inputs) {
            let (least, most) = MinMax::new(row).dispatch();
            let steps = LARGEST_WEIGHT / most.max(-least).max(f32::EPSILON);
            integers.extend(row.iter().map(|weight| nearest_byte(weight * steps).cast_signed()));
            scales.push(steps.recip());
        }
        let matrix = Matrix::from_data([bias.len(), inputs], integers.as_slice());
        Ok(Self { matrix: Gemm::new().prepack_b(matrix.transposed()), scales, bias, inputs })
    }

    pub fn outputs(&self) -> usize {
        self.bias.len()
    }

    /// Overwrites `output` with a row for each row of `input`.
    pub fn apply(&self, input: &[f32], output: &mut Vec<f32>, integers: &mut Integers) {
        output.clear();
        output.resize(input.len() / self.inputs * self.outputs(), 0.0);
        self.add(input, output, integers);
    }

    /// Adds the result to `output`.
    pub fn add(&self, input: &[f32], output: &mut [f32], integers: &mut Integers) {
        integers.input.clear();
        let rows = input.chunks_exact(self.inputs);
        let (scales, zeros): (Vec<_>, Vec<_>) =
            rows.map(|row| quantize(row, &mut integers.input)).unzip();
        let input = Matrix::from_data([scales.len(), self.inputs], integers.input.as_slice());
        let options =
            GemmOptions { a_quant: Some(QuantParams { zero_point: &zeros }), ..Default::default() };
        integers.sums.resize(output.len(), 0);
        Gemm::new()
            .gemm(
                &mut integers.sums,
                GemmInputA::Unpacked(input),
                GemmInputB::Packed(&self.matrix),
                options,
            )
            .expect("the output has a row for each row of the input");

        let rows =
            output.chunks_exact_mut(self.outputs()).zip(integers.sums.chunks_exact(self.outputs()));
        for ((output, sums), row_scale) in rows.zip(scales) {
            let columns = self.scales.iter().zip(&self.bias);
            for ((output, &sum), (scale, bias)) in output.iter_mut().zip(sums).zip(columns) {
                *output += sum as f32 * row_scale * scale + bias;
            }
        }
    }
}

/// Appends `row` to `bytes`. Returns the size of a step, and the byte for zero.
fn quantize(row: &[f32], bytes: &mut Vec<u8>) -> (f32, u8) {
    let (least, most) = MinMax::new(row).dispatch();
    let (least, most) = (least.min(0.0), most.max(f32::EPSILON));
    let scale = (most - least) / f32::from(u8::MAX);
    let (steps, zero) = (scale.recip(), (-least / scale).round());
    bytes.extend(row.iter().map(|value| nearest_byte((value * steps + zero).clamp(0.0, 255.0))));
    (scale, zero as u8)
}

/// The low byte of the integer nearest to `value`.
///
/// A float of this size has no fraction, so the addition rounds. Unlike `round` and `as`, it becomes
/// vector instructions on every processor.
fn nearest_byte(value: f32) -> u8 {
    (value + 1.5 * (1 << 23) as f32).to_bits() as u8
}
