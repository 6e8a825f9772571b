//! Makes one hit: cuts out the passage, and works out the score.

use std::ops::Range;

use super::{Contribution, Earlier, Hit};
use crate::{
    domain::{Kind, Memory},
    language::tokeniser,
    search::{
        index::{self, TextHash},
        ranking::{Ranked, Search, Signal, Signals},
    },
};

/// A longer text is also given as the passage that matched, filled out to about this size.
const EXCERPT_BYTES: usize = 600;

/// The points that make a score of one half, and how many more raise its odds by a factor of e.
const MIDDLING_POINTS: f32 = 5.0;
const POINTS_PER_STEP: f32 = 3.0;

pub(super) fn hit(
    search: &Search<'_>,
    mut memory: Memory,
    earlier: Vec<Earlier>,
    entry: &Ranked,
) -> Hit {
    let (mut passage, mut lines) = (None, None);
    if memory.kind == Kind::File {
        let span = excerpt(&memory, entry.passage, 0);
        let line = |at: usize| memory.text[..at].matches('\n').count() + 1;
        lines = Some([line(span.start), line(span.end)]);
        memory.text = memory.text[span].to_owned();
    } else if memory.text.len() > EXCERPT_BYTES {
        passage = Some(memory.text[excerpt(&memory, entry.passage, EXCERPT_BYTES)].to_owned());
    }
    let score = rounded(1.0 / (1.0 + ((MIDDLING_POINTS - entry.points) / POINTS_PER_STEP).exp()));
    let explain = if search.query.explain { explain(&entry.signals) } else { Vec::new() };
    Hit { memory, score, passage, lines, explain, earlier }
}

/// The passage with this digest, or else the first, with as much around it as fits in `room` bytes.
fn excerpt(memory: &Memory, digest: Option<TextHash>, room: usize) -> Range<usize> {
    let parts = index::parts(memory);
    let spans: Vec<_> = parts.iter().filter_map(|part| part.span.clone()).collect();
    let place = parts[..spans.len()]
        .iter()
        .position(|part| Some(tokeniser::hash(&part.text)) == digest)
        .unwrap_or(0);
    let Some(Range { mut start, mut end }) = spans.get(place).cloned() else { return 0..0 };
    end = spans[place..]
        .iter()
        .map(|span| span.end)
        .take_while(|end| end - start <= room)
        .last()
        .unwrap_or(end);
    start = spans[..place]
        .iter()
        .map(|span| span.start)
        .find(|start| end - start <= room)
        .unwrap_or(start);
    start..end
}

fn explain(signals: &Signals) -> Vec<Contribution> {
    let contribution = |&signal: &Signal| Contribution {
        signal,
        value: rounded(signals.value(signal)),
        points: rounded(signals.points(signal)),
    };
    let mut parts: Vec<_> =
        Signal::ALL.iter().map(contribution).filter(|part| part.points != 0.0).collect();
    parts.sort_by(|left, right| right.points.abs().total_cmp(&left.points.abs()));
    parts
}

fn rounded(value: f32) -> f64 {
    (f64::from(value) * 1000.0).round() / 1000.0
}
