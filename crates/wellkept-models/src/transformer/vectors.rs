//! Functions of a row of floats, in the widest vector instructions that the processor has.
//!
//! Whatever takes a `Simd` must be inlined into its `dispatch!`, or it is compiled without those instructions.

use std::{
    f32::consts::{LN_2, LOG2_E},
    ops::Add,
};

use fearless_simd::{Level, dispatch, prelude::*};

/// Adding this rounds a small float, and leaves the integer in the low bits of the sum.
pub(super) const ROUNDER: f32 = 1.5 * (1 << 23) as f32;

/// A polynomial for two to a power between -0.5 and 0.5, with the highest power first. It is as exact as
/// a float: a larger error would round some later byte the other way, which the next layers magnify.
const POWER_OF_TWO: [f32; 7] =
    [1.535_334_6e-4, 1.339_888_5e-3, 9.618_438e-3, 0.055_503_324, 0.240_226_48, LN_2, 1.0];

/// The softmax of `scale` times the first `used` values of each row. The others become nearly zero.
pub(super) fn softmax(rows: &mut [f32], width: usize, used: usize, scale: f32) {
    let scale = scale * LOG2_E;
    rows.chunks_exact_mut(width).for_each(|row| row[used..].fill(f32::MIN));
    // A pass for each step lets the processor work on several short rows at once.
    dispatch!(Level::new(), simd => {
        for row in rows.chunks_exact_mut(width) {
            let most = fold(simd, row, f32::MIN, SimdBase::max).reduce_max();
            map(simd, row, #[inline(always)] |value| value - most);
        }
        map(simd, rows, #[inline(always)] |value| power_of_two(value * scale));
        for row in rows.chunks_exact_mut(width) {
            let share = sum(simd, row).recip();
            map(simd, row, #[inline(always)] |value| value * share);
        }
    });
}

/// Gives each row a mean of zero and a variance of one, and then each column its `scale` and `shift`.
pub(super) fn normalise(rows: &mut [f32], scale: &[f32], shift: &[f32], epsilon: f32) {
    let width = scale.len();
    dispatch!(Level::new(), simd => for row in rows.chunks_exact_mut(width) {
        let mean = sum(simd, row) / width as f32;
        map(simd, row, #[inline(always)] |value| value - mean);
        let squares = fold(simd, row, 0.0, #[inline(always)] |sum, value| value.mul_add(value, sum));
        let factor = (squares.reduce_sum() / width as f32 + epsilon).sqrt().recip();
        for ((value, scale), shift) in row.iter_mut().zip(scale).zip(shift) {
            *value = *value * factor * scale + shift;
        }
    });
}

/// The least and the greatest of `values` and zero.
#[inline(always)]
pub(super) fn range<S: Simd>(simd: S, values: &[f32]) -> (f32, f32) {
    let least = fold(simd, values, 0.0, SimdBase::min).reduce_min();
    (least, fold(simd, values, 0.0, SimdBase::max).reduce_max())
}

#[inline(always)]
fn sum<S: Simd>(simd: S, values: &[f32]) -> f32 {
    fold(simd, values, 0.0, Add::add).reduce_sum()
}

/// For exponents of at most zero. The result is never so small that multiplying by it would be slow.
#[inline(always)]
fn power_of_two<S: Simd, V: SimdFloat<S, Element = f32>>(exponent: V) -> V {
    let exponent = exponent.max(-60.0);
    let rounded = exponent + (ROUNDER + 127.0);
    let whole = V::from_bits(rounded.to_bits() << 23);
    polynomial(POWER_OF_TWO, exponent - (rounded - (ROUNDER + 127.0))) * whole
}

#[inline(always)]
fn polynomial<S: Simd, V: SimdFloat<S, Element = f32>, const N: usize>(
    factors: [f32; N],
    at: V,
) -> V {
    let mut value = V::splat(at.token(), factors[0]);
    for &factor in &factors[1..] {
        value = value.mul_add(at, factor);
    }
    value
}

#[inline(always)]
fn map<S: Simd>(simd: S, values: &mut [f32], change: impl Fn(S::f32s) -> S::f32s) {
    let mut vectors = values.chunks_exact_mut(S::f32s::LEN);
    for values in &mut vectors {
        change(S::f32s::from_slice(simd, values)).store_slice(values);
    }
    let rest = vectors.into_remainder();
    if !rest.is_empty() {
        rest.copy_from_slice(&change(padded(simd, rest, 0.0)).as_slice()[..rest.len()]);
    }
}

/// Folds each lane on its own. `step` must leave a total as it is when given `neutral`.
#[inline(always)]
fn fold<S: Simd>(
    simd: S,
    values: &[f32],
    neutral: f32,
    step: impl Fn(S::f32s, S::f32s) -> S::f32s,
) -> S::f32s {
    let mut total = S::f32s::splat(simd, neutral);
    let mut vectors = values.chunks_exact(S::f32s::LEN);
    for values in &mut vectors {
        total = step(total, S::f32s::from_slice(simd, values));
    }
    match vectors.remainder() {
        [] => total,
        rest => step(total, padded(simd, rest, neutral)),
    }
}

#[inline(always)]
fn padded<S: Simd>(simd: S, values: &[f32], padding: f32) -> S::f32s {
    let mut vector = S::f32s::splat(simd, padding);
    vector.as_mut_slice()[..values.len()].copy_from_slice(values);
    vector
}

#[cfg(test)]
mod tests {
    use rten_simd::SimdOp;
    use rten_vecmath::Softmax;

    use super::*;
    use crate::transformer::noise;

    fn assert_close(found: &[f32], expected: &[f32], limit: f32) {
        for (found, expected) in found.iter().zip(expected) {
            assert!((found - expected).abs() < limit, "{found} is not {expected}");
        }
    }

    #[test]
    fn a_softmax_leaves_out_the_padding() {
        for (used, scale) in [(1, 1.0), (21, 3.0), (32, 500.0)] {
            let mut found = noise(32);
            let mut expected: Vec<_> = found[..used].iter().map(|value| value * scale).collect();
            softmax(&mut found, 32, used, scale);
            Softmax::new_mut(&mut expected).dispatch();
            expected.resize(32, 0.0);
            assert_close(&found, &expected, 1e-5);
        }
    }

    #[test]
    fn a_row_of_any_width_is_normalised() {
        for width in [3, 16, 39] {
            let mut row = noise(width);
            normalise(&mut row, &vec![2.0; width], &vec![1.0; width], 0.0);
            let mean = row.iter().sum::<f32>() / width as f32;
            let variance =
                row.iter().map(|value| (value - mean).powi(2)).sum::<f32>() / width as f32;
            assert_close(&[mean, variance], &[1.0, 4.0], 1e-5);
        }
    }
}
