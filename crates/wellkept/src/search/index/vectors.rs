//! Vectors in the compact forms in which they are stored, and how those are compared.
//!
//! A comparison is plain code inside `dispatch!`, which compiles it for each family of vector
//! instructions and runs the best that the processor has. What it calls has to be inlined for that.

use std::{f32::consts::PI, sync::Arc};

use fearless_simd::{Level, dispatch};

use crate::language::tokeniser::Term;

/// A unit vector as a scale followed by a signed byte for each dimension. With no dimensions, it
/// marks a passage that the model has seen and cannot read.
pub(crate) fn quantise(vector: &[f32]) -> Vec<u8> {
    let largest = vector.iter().fold(f32::MIN_POSITIVE, |largest, value| value.abs().max(largest));
    let scale = largest / f32::from(i8::MAX);
    let steps = vector.iter().map(|value| ((value / scale).round() as i8).cast_unsigned());
    scale.to_le_bytes().into_iter().chain(steps).collect()
}

/// The direction of the sum of some stored vectors, as a stored vector.
pub(super) fn mean<'a>(vectors: impl Iterator<Item = &'a [u8]>) -> Vec<u8> {
    let mut sum = Vec::new();
    for (scale, steps) in vectors.filter_map(<[u8]>::split_first_chunk) {
        let scale = f32::from_le_bytes(*scale);
        sum.resize(steps.len(), 0.0);
        sum.iter_mut()
            .zip(steps)
            .for_each(|(sum, step)| *sum += scale * f32::from(step.cast_signed()));
    }
    let length = sum.iter().map(|value| value * value).sum::<f32>().sqrt().max(f32::MIN_POSITIVE);
    quantise(&Vec::from_iter(sum.iter().map(|value| value / length)))
}

/// The sign of each dimension of a stored vector, in an order that is quick to gather.
pub(super) fn sketch(stored: &[u8]) -> impl Iterator<Item = u64> {
    const SIGN_BITS: u64 = 0x8080_8080_8080_8080;
    let (eights, _) = stored.get(size_of::<f32>()..).unwrap_or_default().as_chunks();
    eights.chunks(8).map(|eights| {
        eights.iter().fold(0, |bits, &eight| bits >> 1 | u64::from_le_bytes(eight) & SIGN_BITS)
    })
}

/// A bit for each of some terms. Texts that share most of their words share most of these bits.
pub(crate) fn sketch_of_terms(terms: &[Term]) -> u64 {
    terms.iter().fold(0, |bits, term| bits | 1 << (term[0] % 64))
}

/// A vector that is to be compared with many stored ones.
#[derive(Clone)]
pub(crate) struct QueryVector {
    scale: f32,
    /// Widened once, because processors multiply and add pairs of 16-bit numbers in one step.
    steps: Vec<i16>,
    sketch: Vec<u64>,
    level: Level,
}

impl QueryVector {
    pub(crate) fn new(stored: &[u8]) -> Option<Self> {
        let (scale, steps) = stored.split_first_chunk()?;
        let steps = steps.iter().map(|step| step.cast_signed().into()).collect();
        let (scale, sketch) = (f32::from_le_bytes(*scale), sketch(stored).collect());
        Self::has_direction(stored).then_some(Self { scale, steps, sketch, level: Level::new() })
    }

    /// Whether a passage has been encoded, and could be read.
    pub(super) fn has_direction(stored: &[u8]) -> bool {
        stored.len() > size_of::<f32>()
    }

    /// The cosine with the nearest of some vectors, guessed from their sketches. With 384
    /// dimensions it is typically off by 0.08, and too high for vectors that are nearly the same.
    pub(crate) fn estimate(&self, sketches: &[u64]) -> Option<f32> {
        let least = dispatch!(self.level, _ => least_distance(&self.sketch, sketches));
        least.map(|differing| self.cosine_by(differing))
    }

    /// Overwrites `estimates` with one for each of some stored sketches.
    pub(super) fn estimate_each(&self, sketches: &[u8], estimates: &mut Vec<f32>) {
        let sketches = sketches.as_chunks().0.chunks_exact(self.sketch.len().max(1));
        estimates.resize(sketches.len(), 0.0);
        dispatch!(self.level, _ => for (estimate, other) in estimates.iter_mut().zip(sketches) {
            let mut differing = 0;
            for (own, other) in self.sketch.iter().zip(other) {
                differing += (own ^ u64::from_le_bytes(*other)).count_ones();
            }
            *estimate = self.cosine_by(differing);
        });
    }

    #[inline(always)]
    fn cosine_by(&self, differing_signs: u32) -> f32 {
        PI * (0.5 - differing_signs as f32 / self.steps.len() as f32)
    }

    /// The cosine with a stored vector; `None` if there is none.
    pub(crate) fn cosine(&self, stored: &[u8]) -> Option<f32> {
        let (scale, steps) = stored.split_first_chunk()?;
        let product = dispatch!(self.level, _ => dot(&self.steps, steps));
        (steps.len() == self.steps.len())
            .then(|| product as f32 * self.scale * f32::from_le_bytes(*scale))
    }

    /// The place of the nearest of some stored vectors.
    pub(super) fn nearest(&self, stored: &[Vec<u8>]) -> Option<usize> {
        let cosines =
            stored.iter().zip(0..).filter_map(|(one, place)| Some((self.cosine(one)?, place)));
        cosines
            .reduce(|best, next| if next.0 > best.0 { next } else { best })
            .map(|(_, place)| place)
    }
}

#[inline(always)]
fn dot(left: &[i16], right: &[u8]) -> i32 {
    let mut sum = 0;
    for (&left, &right) in left.iter().zip(right) {
        sum += i32::from(left) * i32::from(right.cast_signed());
    }
    sum
}

/// The sign of each dimension of some tokens' vectors: a thirty-second of their size, and in our
/// measurements as good for matching words.
#[derive(Clone, Default)]
pub(crate) struct Signs(Arc<[u64]>);

impl Signs {
    pub(crate) fn of<'a>(vectors: impl IntoIterator<Item = &'a Vec<f32>>) -> Self {
        let pack = |values: &[f32]| {
            values.iter().fold(0, |bits, &value| bits << 1 | u64::from(value > 0.0))
        };
        Self(vectors.into_iter().flat_map(|vector| vector.chunks(64).map(pack)).collect())
    }

    pub(crate) fn from_bytes(bytes: &[u8]) -> Self {
        Self(bytes.as_chunks().0.iter().copied().map(u64::from_le_bytes).collect())
    }

    pub(crate) fn to_bytes(&self) -> Vec<u8> {
        self.0.iter().flat_map(|bits| bits.to_le_bytes()).collect()
    }

    /// How alike these tokens are, from 0 to 1: the length of their mean, as estimated from a sample.
    pub(crate) fn focus(&self, dimensions: usize) -> Option<f32> {
        let tokens: Vec<_> = self.0.chunks_exact(dimensions.div_ceil(64).max(1)).take(16).collect();
        let mut differing = 0;
        dispatch!(Level::new(), _ => for (place, left) in tokens.iter().enumerate() {
            for right in &tokens[..place] {
                differing += 2 * distance(left, right);
            }
        });
        let bits = tokens.len().pow(2) * dimensions;
        (bits > 0).then(|| (1.0 - 2.0 * differing as f32 / bits as f32).max(0.0).sqrt())
    }

    /// How well each of these tokens is matched by its nearest in `passage`, on average, from -1 to
    /// 1. `None` if either side has no tokens.
    pub(crate) fn matched_in(&self, passage: &Self, dimensions: usize) -> Option<f32> {
        let width = dimensions.div_ceil(64).max(1);
        let nearest = |token| dispatch!(Level::new(), _ => least_distance(token, &passage.0));
        let total: u32 = self.0.chunks_exact(width).map(nearest).sum::<Option<_>>()?;
        let bits = self.0.len() / width * dimensions;
        (bits > 0).then(|| 1.0 - 2.0 * total as f32 / bits as f32)
    }
}

/// A vector that is to be compared, at its full precision, with the signs of many tokens.
pub(crate) struct LookupTable {
    /// For each byte of a token and each of its values, that byte's part in the cosine.
    parts: Vec<[f32; 256]>,
}

impl LookupTable {
    pub(crate) fn new(vector: &[f32]) -> Self {
        let scale = (vector.len() as f32).sqrt().recip();
        let part = |values: &[f32], byte: usize| {
            let value = |bit: usize| {
                values.iter().rev().nth(8 * byte + bit).map_or(0.0, |value| value * scale)
            };
            let mut sums = [-(0..8).map(value).sum::<f32>(); 256];
            for bits in 1..256_usize {
                sums[bits] = sums[bits & (bits - 1)] + 2.0 * value(bits.trailing_zeros() as usize);
            }
            sums
        };
        Self {
            parts: vector
                .chunks(64)
                .flat_map(|values| (0..8).map(move |byte| part(values, byte)))
                .collect(),
        }
    }

    /// The cosine with the nearest token; `None` if there is none.
    pub(crate) fn nearest_in(&self, passage: &Signs) -> Option<f32> {
        let cosine = |token: &[u64]| -> f32 {
            let bytes = token.iter().flat_map(|bits| bits.to_le_bytes());
            bytes.zip(&self.parts).map(|(byte, part)| part[usize::from(byte)]).sum()
        };
        passage.0.chunks_exact((self.parts.len() / 8).max(1)).map(cosine).reduce(f32::max)
    }
}

/// The distance from `one` to the nearest of `others`, which are as long as it is.
#[inline(always)]
fn least_distance(one: &[u64], mut others: &[u64]) -> Option<u32> {
    let mut least = None::<u32>;
    while let Some(other) = others.split_off(..one.len().max(1)) {
        let differing = distance(one, other);
        least = Some(least.map_or(differing, |least| least.min(differing)));
    }
    least
}

#[inline(always)]
fn distance(left: &[u64], right: &[u64]) -> u32 {
    let mut differing = 0;
    for (left, right) in left.iter().zip(right) {
        differing += (left ^ right).count_ones();
    }
    differing
}

#[cfg(test)]
mod tests {
    use super::*;

    fn wave(step: f32) -> Vec<f32> {
        crate::domain::model::Token::new(
            0..1,
            (0..100).map(|at| (at as f32 * step + 0.5).sin()).collect(),
        )
        .vector
    }

    #[test]
    fn bytes_keep_a_cosine_to_two_places() {
        let (left, right) = (wave(0.30), wave(0.31));
        let exact: f32 = left.iter().zip(&right).map(|(left, right)| left * right).sum();
        let stored = QueryVector::new(&quantise(&left)).unwrap().cosine(&quantise(&right)).unwrap();
        assert!(exact > 0.5 && (exact - stored).abs() < 0.005, "{exact} against {stored}");
    }

    #[test]
    fn sketches_find_the_nearest_vector() {
        let query_vector = QueryVector::new(&quantise(&wave(0.30))).unwrap();
        let estimate = |steps: &[f32]| {
            let sketch = |step: &f32| sketch(&quantise(&wave(*step))).collect::<Vec<_>>();
            query_vector.estimate(&steps.iter().flat_map(sketch).collect::<Vec<_>>())
        };
        assert!(estimate(&[1.7]).unwrap().abs() < 0.2 && estimate(&[0.31]).unwrap() > 0.8);
        assert_eq!([estimate(&[1.7, 0.31]), estimate(&[])], [estimate(&[0.31]), None]);
    }

    #[test]
    fn a_needle_gives_the_cosine_with_a_tokens_signs() {
        let (query, token) = (wave(0.30), wave(0.31));
        let exact: f32 =
            query.iter().zip(&token).map(|(query, token)| query * token.signum() / 10.0).sum();
        let found = LookupTable::new(&query).nearest_in(&Signs::of([&wave(1.7), &token])).unwrap();
        assert!((exact - found).abs() < 1e-4, "{exact} against {found}");
    }

    #[test]
    fn a_token_is_matched_by_its_nearest() {
        let query = Signs::of([&wave(0.3)]);
        let stored = Signs::from_bytes(&Signs::of([&wave(1.7), &wave(0.3)]).to_bytes());
        assert_eq!(query.matched_in(&stored, 100), Some(1.0));
        assert!(query.matched_in(&Signs::of([&wave(1.7)]), 100).unwrap() < 0.3);
        assert_eq!(query.matched_in(&Signs::default(), 100), None);
    }
}
