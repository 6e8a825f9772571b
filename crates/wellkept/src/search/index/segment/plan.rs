//! Decides which ranges of cards to build segments for.
//!
//! New cards get a small segment, which takes in its predecessors while they are not much larger. So a
//! card is built into five or so in its life, and a space has a few small segments beside its full ones.

use std::ops::RangeInclusive;

use crate::store::{SegmentInfo, Seq};

/// Building this many passages takes a fraction of a second. Rows, classes and threads rely on it to
/// fit their fields.
pub(super) const MOST_PASSAGES: usize = 1 << 15;

/// Scanning fewer than this costs less than another segment does.
const LEAST_PASSAGES: usize = 1 << 10;

/// A segment is built again when one passage in so many has changed.
const STALE_SHARE: usize = 32;

/// The sizes that follow from the setting, in passages.
#[derive(Clone, Copy)]
pub(super) struct Sizes {
    /// A space with no more than this has no segments.
    pub(super) scanned: usize,
    pub(super) least: usize,
}

impl Sizes {
    pub(super) fn new(scanned: usize) -> Self {
        Self { scanned, least: (scanned / 8).clamp(1, LEAST_PASSAGES) }
    }
}

/// A range of cards: a segment, or some that have none.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Stretch {
    pub(super) seqs: RangeInclusive<Seq>,
    pub(super) size: usize,
    /// Of a segment, how many passages its changed cards have.
    pub(super) stale: Option<usize>,
}

/// The ranges up to `last` that these segments leave out.
pub(in crate::search::index) fn gaps(
    segments: &[&SegmentInfo],
    last: Seq,
) -> Vec<RangeInclusive<Seq>> {
    let starts = [1].into_iter().chain(segments.iter().map(|segment| segment.seqs.end() + 1));
    let ends = segments.iter().map(|segment| segment.seqs.start() - 1).chain([last]);
    starts.zip(ends).map(|(start, end)| start..=end).filter(|gap| !gap.is_empty()).collect()
}

/// What to build, given stretches that cover the space in order.
pub(super) fn plan(stretches: &[Stretch], sizes: Sizes) -> Vec<RangeInclusive<Seq>> {
    if stretches.iter().all(|stretch| stretch.stale.is_none())
        && stretches.iter().map(|stretch| stretch.size).sum::<usize>() <= sizes.scanned
    {
        return Vec::new();
    }
    let mut planned: Vec<(Stretch, bool)> = Vec::new();
    for (place, mut stretch) in stretches.iter().cloned().enumerate() {
        let is_due = match stretch.stale {
            Some(stale) => stale * STALE_SHARE > stretch.size,
            None => stretch.size >= sizes.least || place + 1 < stretches.len(),
        };
        while let Some((before, _)) = planned.pop_if(|(before, _)| {
            is_due && before.size < 2 * stretch.size && before.size + stretch.size <= MOST_PASSAGES
        }) {
            stretch.seqs = *before.seqs.start()..=*stretch.seqs.end();
            stretch.size += before.size;
        }
        planned.push((stretch, is_due));
    }
    planned.into_iter().filter(|(_, is_due)| *is_due).map(|(stretch, _)| stretch.seqs).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn stretch(seqs: RangeInclusive<Seq>, stale: Option<usize>) -> Stretch {
        Stretch { size: seqs.clone().count(), seqs, stale }
    }

    #[test]
    fn a_growing_space_keeps_few_segments_and_builds_each_card_a_few_times() {
        let (sizes, mut segments, mut built) = (Sizes::new(8192), Vec::<Stretch>::new(), 0);
        for last in (100..=1_000_000).step_by(100) {
            let first = segments.last().map_or(1, |segment| segment.seqs.end() + 1);
            for seqs in plan(&[&segments[..], &[stretch(first..=last, None)]].concat(), sizes) {
                assert!(last > 8192);
                segments.retain(|segment| segment.seqs.end() < seqs.start());
                segments.push(stretch(seqs, Some(0)));
                built += segments[segments.len() - 1].size;
            }
        }
        assert!(segments.iter().all(|segment| segment.size <= MOST_PASSAGES));
        assert!(segments.len() < 64 && built < 6_000_000, "{} of {built}", segments.len());
    }

    #[test]
    fn a_gap_and_a_segment_with_many_changes_are_built_but_a_short_tail_is_not() {
        let stretches = [
            stretch(1..=30_000, Some(900)),
            stretch(30_001..=60_000, Some(1000)),
            stretch(60_001..=60_010, None),
            stretch(60_011..=90_000, Some(0)),
            stretch(90_001..=91_000, None),
        ];
        assert_eq!(plan(&stretches, Sizes::new(8192)), [30_001..=60_000, 60_001..=60_010]);
    }
}
