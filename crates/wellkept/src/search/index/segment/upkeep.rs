//! Builds the segments that are due: outside any transaction, and then stored in a short one.

use std::{ops::RangeInclusive, sync::Arc};

use super::{
    build, layout,
    plan::{self, MOST_PASSAGES, Sizes, Stretch},
};
use crate::{
    domain::Result,
    search::index::{Card, Index, reading},
    store::{Access, SegmentInfo, Seq, Tx, Wanted},
};

/// A segment that is not stored yet, and the snapshot that it was made from.
pub(super) struct Built {
    segment: SegmentInfo,
    pages: Vec<Vec<u8>>,
    epoch: i64,
    change: i64,
}

impl Index<'_> {
    /// Whether so many cards are loose that a segment may be due. That is seldom, and the test reads nothing
    /// more than a search would.
    pub(crate) fn is_behind(&self) -> Result<bool> {
        let (view, sizes) = (self.view()?, Sizes::new(self.index_above));
        let allowed = if view.segments.is_empty() { sizes.scanned } else { sizes.least - 1 };
        Ok(view.loose_size > allowed)
    }

    /// After a write, builds one segment if any is due.
    pub(crate) fn build_next(&self) -> Result<()> {
        if !self.is_behind()? {
            return Ok(());
        }
        self.due()?.pop().map_or(Ok(()), |seqs| self.install(self.build(seqs)?))
    }

    /// Builds every segment that is due.
    pub(crate) fn build_all(&self) -> Result<()> {
        self.due()?.into_iter().try_for_each(|seqs| self.install(self.build(seqs)?))
    }

    /// Deletes every segment. Searches scan the cards until there are new ones.
    pub(in crate::search::index) fn delete_segments(&self) -> Result<()> {
        let mut tx = self.store.begin(Access::Derive)?;
        tx.delete_segments()?;
        tx.commit_unless_new()
    }

    fn due(&self) -> Result<Vec<RangeInclusive<Seq>>> {
        Ok(plan::plan(&self.store.read(survey)?, Sizes::new(self.index_above)))
    }

    pub(super) fn build(&self, seqs: RangeInclusive<Seq>) -> Result<Built> {
        let mut cards = Vec::new();
        let (epoch, change) = self.store.read(|tx| {
            let keep = |_, card: Option<Card>| cards.extend(card.map(Arc::new));
            reading::each_card(tx, Wanted::Range(seqs.clone()), keep)
                .map(|()| (tx.epoch, tx.change))
        })?;
        cards.sort_by_key(|card| card.seq);
        let segment = SegmentInfo::new(seqs, cards.iter().map(|card| card.size()).sum());
        Ok(Built { pages: build::pages(*segment.seqs.start(), &cards), segment, epoch, change })
    }

    /// Puts a segment in the place of those in its range, unless an erasure, a restore or a wider
    /// segment has come in between.
    pub(super) fn install(
        &self,
        Built { segment: mut new, pages, epoch, change }: Built,
    ) -> Result<()> {
        let mut tx = self.store.begin(Access::Derive)?;
        let changed = tx.changed_cards(change, new.seqs.clone())?;
        let mut has_erased = false;
        tx.each_card(Wanted::Listed(&changed), |_, data| has_erased |= data.is_none())?;
        let (start, end) = new.seqs.clone().into_inner();
        let overlaps = |old: &SegmentInfo| *old.seqs.start() <= end && start <= *old.seqs.end();
        let (replaced, kept): (Vec<_>, Vec<_>) = tx.segments()?.into_iter().partition(overlaps);
        if tx.epoch != epoch
            || has_erased
            || replaced.iter().any(|old| *old.seqs.start() < start || end < *old.seqs.end())
        {
            return Ok(());
        }
        new.stale = changed.into_iter().collect();
        replaced.iter().try_for_each(|old| tx.delete_segment(old.id))?;
        // The others are saved too, so that no reader has to look further back for changes than this.
        kept.iter().chain([&new]).try_for_each(|segment| tx.put_segment(segment))?;
        for (number, page) in (new.id..).zip(pages) {
            tx.put_page(number, &layout::with_checksum(number, page))?;
        }
        tx.commit()
    }
}

/// The segments, and the cards between them in stretches of about [`MOST_PASSAGES`] at most.
fn survey(tx: &mut Tx<'_>) -> Result<Vec<Stretch>> {
    let (segments, mut stretches) = (tx.segments()?, Vec::new());
    for gap in plan::gaps(&Vec::from_iter(&segments), tx.last_seq) {
        let (mut start, mut size) = (*gap.start(), 0);
        tx.each_card(Wanted::Range(gap.clone()), |seq, data| {
            if size >= MOST_PASSAGES {
                stretches.push(Stretch { seqs: start..=seq - 1, size, stale: None });
                (start, size) = (seq, 0);
            }
            size += passages(seq, data);
        })?;
        stretches.push(Stretch { seqs: start..=*gap.end(), size, stale: None });
    }
    for SegmentInfo { seqs, size, stale, .. } in segments {
        let (stale, mut changed) = (Vec::from_iter(stale), 0);
        tx.each_card(Wanted::Listed(&stale), |seq, data| changed += passages(seq, data).max(1))?;
        stretches.push(Stretch { seqs, size, stale: Some(changed) });
    }
    stretches.sort_by_key(|stretch| *stretch.seqs.start());
    Ok(stretches)
}

/// The size of a stored card. A tombstone has none.
fn passages(seq: Seq, data: Option<&[u8]>) -> usize {
    data.map_or(0, |data| Card::from_bytes(seq, data).map_or(1, |card| card.size()))
}
