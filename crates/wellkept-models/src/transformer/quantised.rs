//! The two sides of a multiplication in 8-bit integers.

use std::iter::repeat_n;

use fearless_simd::{Level, dispatch};

use super::vectors::{ROUNDER, range};

/// Some processors add two products in 16 bits, which larger weights would overflow. All keep to
/// this limit, so that they compute the same sums.
const LARGEST_WEIGHT: f32 = 64.0;

/// A matrix with a row for each input, and a scale for each output.
#[derive(Default)]
pub(super) struct Quantised {
    pub integers: Vec<i8>,
    pub scales: Vec<f32>,
}

impl Quantised {
    /// `floats` has a row of `inputs` values for each output.
    pub fn set(&mut self, floats: &[f32], inputs: usize) {
        let outputs = floats.len() / inputs;
        let Self { integers, scales } = self;
        integers.resize(floats.len(), 0);
        scales.clear();
        dispatch!(Level::new(), simd => for (output, row) in floats.chunks_exact(inputs).enumerate() {
            let (least, most) = range(simd, row);
            let steps = LARGEST_WEIGHT / most.max(-least).max(f32::EPSILON);
            for (integers, weight) in integers.chunks_exact_mut(outputs).zip(row) {
                integers[output] = low_byte(weight * steps + ROUNDER).cast_signed();
            }
            scales.push(steps.recip());
        });
    }
}

/// Which values share a scale as they become bytes.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Scaling {
    /// Those of a token, which keeps a text's result apart from its batch.
    #[default]
    Token,
    /// All, as in an ONNX graph, whose results this reproduces. Only for one text at a time.
    Whole,
}

/// A row of bytes for each token.
#[derive(Default)]
pub(super) struct Input {
    pub scaling: Scaling,
    pub bytes: Vec<u8>,
    /// The size of a step in each row.
    pub scales: Vec<f32>,
    /// The byte for zero in each row.
    pub zeros: Vec<u8>,
    /// Room for a product, if a kernel needs it.
    pub sums: Vec<i32>,
}

impl Input {
    pub fn set(&mut self, rows: &[f32], width: usize) -> &mut Self {
        self.bytes.resize(rows.len(), 0);
        self.scales.clear();
        self.zeros.clear();
        let length = if self.scaling == Scaling::Token { width } else { rows.len() };
        let groups = rows.chunks_exact(length).zip(self.bytes.chunks_exact_mut(length));
        dispatch!(Level::new(), simd => for (values, bytes) in groups {
            let (least, most) = range(simd, values);
            let scale = (most.max(f32::EPSILON) - least) / f32::from(u8::MAX);
            let (steps, zero) = (scale.recip(), (-least / scale).round());
            for (byte, value) in bytes.iter_mut().zip(values) {
                *byte = low_byte((value * steps + ROUNDER + zero).clamp(ROUNDER, ROUNDER + 255.0));
            }
            self.scales.extend(repeat_n(scale, length / width));
            self.zeros.extend(repeat_n(zero as u8, length / width));
        });
        self
    }
}

/// The low byte of an integer that [`ROUNDER`] was added to. Unlike `round` and `as`, this becomes vector
/// instructions on every processor.
#[inline(always)]
fn low_byte(rounded: f32) -> u8 {
    rounded.to_bits() as u8
}
