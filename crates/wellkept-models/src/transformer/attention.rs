//! Multi-head self-attention, within each text of a batch.

use std::{io, ops::Range};

use super::{Panels, Rows, Scratch, Weights, linear::Linear, threads::in_parts, vectors::softmax};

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
    pub queries: Rows<'a>,
    pub keys: Rows<'a>,
}

impl Attention {
    /// `names` are those of the projections to queries, keys and values.
    pub fn load(weights: &mut Weights, names: [String; 3], heads: usize) -> io::Result<Self> {
        let [query, key, value] = names.map(|name| Linear::load(weights, &name));
        Ok(Self { query: query?, key: key?, value: value?, heads })
    }

    /// `texts` are the rows of each text in `hidden`. `adjust` gets a head's products of queries and
    /// keys, a [padded](Panels::padded) row for each query, and returns their scale for the softmax.
    pub fn apply(
        &self,
        hidden: &[f32],
        texts: &[Range<usize>],
        scratch: &mut Scratch,
        adjust: impl Fn(&Head<'_>, &mut [f32]) -> f32 + Sync,
    ) {
        let Scratch { input, queries, keys, values, heads, attended, .. } = scratch;
        let width = self.value.outputs;
        input.set(hidden, width);
        self.query.apply(input, queries);
        self.key.apply(input, keys);
        self.value.apply(input, values);

        let head_width = width / self.heads;
        let stride = Panels::padded(head_width);
        let per_head = hidden.len() / width * stride;
        heads.resize(self.heads * per_head, 0.0);
        in_parts(heads, per_head, |first, heads| {
            let mut room = Room::default();
            for (number, output) in (first..).zip(heads.chunks_exact_mut(per_head)) {
                let dimensions = number * head_width..(number + 1) * head_width;
                for text in texts {
                    let [queries, keys, values] = [&*queries, keys, values].map(|all| Rows {
                        values: &all[text.start * width + dimensions.start..],
                        stride: width,
                        count: text.len(),
                        width: head_width,
                    });
                    let head = Head { dimensions: dimensions.clone(), queries, keys };
                    room.attend(&head, values, &adjust, &mut output[text.start * stride..]);
                }
            }
        });

        attended.resize(hidden.len(), 0.0);
        for (number, head) in heads.chunks_exact(per_head).enumerate() {
            for (row, part) in attended.chunks_exact_mut(width).zip(head.chunks_exact(stride)) {
                row[number * head_width..][..head_width].copy_from_slice(&part[..head_width]);
            }
        }
    }
}

/// Memory that one head after another uses.
#[derive(Default)]
struct Room {
    panels: Panels,
    scores: Vec<f32>,
}

impl Room {
    fn attend(
        &mut self,
        head: &Head<'_>,
        values: Rows<'_>,
        adjust: impl Fn(&Head<'_>, &mut [f32]) -> f32,
        output: &mut [f32],
    ) {
        let Self { panels, scores } = self;
        let (tokens, stride) = (values.count, Panels::padded(values.count));
        scores.resize(tokens * stride, 0.0);
        panels.set_columns(head.keys);
        panels.multiply(head.queries, scores);
        let scale = adjust(head, scores);
        softmax(scores, stride, tokens, scale);
        panels.set_rows(values);
        panels.multiply(Rows { values: scores, stride, count: tokens, width: tokens }, output);
    }
}
