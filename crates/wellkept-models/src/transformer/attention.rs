//! Multi-head self-attention, within each text of a batch.

use std::{io, ops::Range};

use rayon::prelude::*;
use rten_simd::SimdOp;
use rten_tensor::Matrix;
use rten_vecmath::Softmax;

use super::{Scratch, Weights, layers::multiply, linear::Linear};

pub(super) struct Attention {
    pub query: Linear,
    pub key: Linear,
    value: Linear,
    heads: usize,
}

/// One head's view of one text, with a row for each token.
pub(super) struct Head<'a> {
    /// Which of the model's dimensions are this head's.
    pub dimensions: Range<usize>,
    pub queries: Matrix<'a>,
    pub keys: Matrix<'a>,
}

impl Attention {
    /// `names` are those of the projections to queries, keys and values.
    pub fn load(weights: &mut Weights, names: [String; 3], heads: usize) -> io::Result<Self> {
        let [query, key, value] = names.map(|name| Linear::load(weights, &name));
        Ok(Self { query: query?, key: key?, value: value?, heads })
    }

    /// `texts` are the rows of each text in `hidden`. `adjust` gets a head's products of queries and
    /// keys, a row for each query, and leaves them as the softmax should see them.
    pub fn apply(
        &self,
        hidden: &[f32],
        texts: &[Range<usize>],
        scratch: &mut Scratch,
        adjust: impl Fn(&Head<'_>, &mut [f32]) + Sync,
    ) {
        let Scratch { integers, queries, keys, values, attended, .. } = scratch;
        self.query.apply(hidden, queries, integers);
        self.key.apply(hidden, keys, integers);
        self.value.apply(hidden, values, integers);
        let width = self.value.outputs();
        let head_width = width / self.heads;
        let [queries, keys, values] = [queries, keys, values]
            .map(|rows| Matrix::from_data([rows.len() / width, width], rows.as_slice()));

        let tasks = (0..texts.len() * self.heads).into_par_iter().map(|task| {
            let (rows, first) = (texts[task / self.heads].clone(), task % self.heads * head_width);
            let part = (rows.clone(), first..first + head_width);
            let head = Head {
                dimensions: part.1.clone(),
                queries: queries.slice(part.clone()),
                keys: keys.slice(part.clone()),
            };
            let mut scores = multiply(head.queries, head.keys.transposed());
            adjust(&head, &mut scores);
            for row in scores.chunks_exact_mut(rows.len()) {
                Softmax::new_mut(row).dispatch();
            }
            let shares = Matrix::from_data([rows.len(); 2], scores.as_slice());
            (multiply(shares, values.slice(part.clone())), part)
        });
        attended.resize(hidden.len(), 0.0);
        for (mixed, (rows, columns)) in tasks.collect::<Vec<_>>() {
            for (row, mixed) in rows.zip(mixed.chunks_exact(head_width)) {
                attended[row * width..][columns.clone()].copy_from_slice(mixed);
            }
        }
    }
}
