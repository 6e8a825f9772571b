//! Multiplies 8-bit integers with AVX-512's instruction for it, which adds up four products in each lane.
//!
//! A sentence has few rows, so each weight is used only a few times after it is fetched. Unlike `rten`'s
//! general kernel, this one fetches the next weights meanwhile, and turns sums into floats in their registers.

use std::arch::x86_64::{_MM_HINT_T1, _mm_prefetch, _mm512_dpbusd_epi32, _mm512_set1_epi32};

use fearless_simd::{Avx512, Level, f32x16, i8x64, i32x16, kernel, prelude::*};

use super::quantised::{Input, Quantised};

const LANES: usize = 16;
const CACHE_LINE: usize = 64;

/// The inputs that one instruction reads.
const DEPTH: usize = 4;

/// The sums of six rows by four vectors, and the weights, just fit the 32 registers.
const ROWS: usize = 6;
const VECTORS: usize = 4;
const COLUMNS: usize = VECTORS * LANES;

/// The weights from [`DEPTH`] inputs to [`COLUMNS`] outputs, with each output's side by side.
type Step = [i8x64<Avx512>; VECTORS];

pub(super) struct Matrix {
    simd: Avx512,
    /// All the steps of one panel of columns after those of another.
    steps: Vec<Step>,
    columns: Vec<[Columns; VECTORS]>,
}

/// What turns a vector of sums into outputs.
struct Columns {
    /// The sums of the weights, which tell what a row's byte for zero has added.
    totals: i32x16<Avx512>,
    scales: f32x16<Avx512>,
    bias: f32x16<Avx512>,
}

/// Some rows of the input, by one panel.
struct Tile<'a> {
    input: &'a Input,
    first_row: usize,
    steps: &'a [Step],
    columns: &'a [Columns; VECTORS],
    /// Where half of the next panel begins, to fetch meanwhile. It is never read, and may lie past the end.
    upcoming: *const i8,
    adds: bool,
}

impl Matrix {
    /// `None` on another processor, or for a size that is not whole panels.
    pub fn new(weights: &Quantised, bias: &[f32]) -> Option<Self> {
        let simd = Level::new().as_avx512()?;
        let inputs = weights.integers.len() / bias.len();
        let fits = bias.len().is_multiple_of(COLUMNS) && inputs.is_multiple_of(DEPTH);
        fits.then(|| pack(simd, weights, bias))
    }

    /// Writes to `output`, or adds to it, the results for as many rows as it has, from `first_row` on.
    pub fn multiply(&self, input: &Input, first_row: usize, output: &mut [f32], adds: bool) {
        let (width, height) = (self.columns.len() * COLUMNS, self.steps.len() / self.columns.len());
        for (panel, (steps, columns)) in self.steps.chunks(height).zip(&self.columns).enumerate() {
            for (number, output) in output.chunks_mut(ROWS * width).enumerate() {
                let next = steps.as_ptr_range().end.cast::<i8>();
                let upcoming = next.wrapping_add(number.min(1) * size_of_val(steps) / 2);
                let tile = Tile {
                    input,
                    first_row: first_row + number * ROWS,
                    steps,
                    columns,
                    upcoming,
                    adds,
                };
                let multiply = match output.len() / width {
                    1 => multiply::<1>,
                    2 => multiply::<2>,
                    3 => multiply::<3>,
                    4 => multiply::<4>,
                    5 => multiply::<5>,
                    _ => multiply::<ROWS>,
                };
                multiply(self.simd, &tile, &mut output[panel * COLUMNS..], width);
            }
        }
    }
}

kernel!(
    fn pack(simd: Avx512, weights: &Quantised, bias: &[f32]) -> Matrix {
        let (width, ones) = (bias.len(), _mm512_set1_epi32(0x0101_0101));
        let mut steps = Vec::with_capacity(weights.integers.len() / size_of::<Step>());
        let mut columns = Vec::new();
        for first in (0..width).step_by(COLUMNS) {
            let mut totals = [_mm512_set1_epi32(0); VECTORS];
            for rows in weights.integers.chunks_exact(DEPTH * width) {
                let row = |row| i8x64::from_slice(simd, &rows[row * width + first..][..COLUMNS]);
                let (even, odd) = (row(0).interleave(row(2)), row(1).interleave(row(3)));
                let (low, high) = (even.0.interleave(odd.0), even.1.interleave(odd.1));
                let step = [low.0, low.1, high.0, high.1];
                for (total, weights) in totals.iter_mut().zip(step) {
                    *total = _mm512_dpbusd_epi32(*total, ones, weights.into());
                }
                steps.push(step);
            }
            columns.push(std::array::from_fn(|vector| {
                let part =
                    |all: &[f32]| f32x16::from_slice(simd, &all[first + vector * LANES..][..LANES]);
                let totals = totals[vector].simd_into(simd);
                Columns { totals, scales: part(&weights.scales), bias: part(bias) }
            }));
        }
        Matrix { simd, steps, columns }
    }
);

kernel!(
    fn multiply<const N: usize>(simd: Avx512, tile: &Tile<'_>, output: &mut [f32], width: usize) {
        let Tile { input, first_row, steps, columns, upcoming, adds } = *tile;
        let all = input.bytes.as_chunks::<DEPTH>().0;
        let mut rows = [all; N];
        for (number, row) in rows.iter_mut().enumerate() {
            *row = &all[(first_row + number) * steps.len()..][..steps.len()];
        }
        let mut sums = [[_mm512_set1_epi32(0); VECTORS]; N];
        for place in 0..steps.len() {
            for line in [2 * place, 2 * place + 1] {
                _mm_prefetch::<_MM_HINT_T1>(upcoming.wrapping_add(line * CACHE_LINE));
            }
            for (sums, row) in sums.iter_mut().zip(&rows) {
                let bytes = _mm512_set1_epi32(i32::from_le_bytes(row[place]));
                for (sum, &weights) in sums.iter_mut().zip(&steps[place]) {
                    *sum = _mm512_dpbusd_epi32(*sum, bytes, weights.into());
                }
            }
        }
        for (number, sums) in sums.iter().enumerate() {
            let zero = i32::from(input.zeros[first_row + number]);
            let scale = input.scales[first_row + number];
            let output = output[number * width..][..COLUMNS].as_chunks_mut::<LANES>().0;
            for ((output, &sum), columns) in output.iter_mut().zip(sums).zip(columns) {
                let sum = i32x16::simd_from(simd, sum) - columns.totals * zero;
                let mut value =
                    sum.to_float::<f32x16<_>>() * (columns.scales * scale) + columns.bias;
                if adds {
                    value += f32x16::load_array(simd, *output);
                }
                value.store_array(output);
            }
        }
    }
);
