//! The segments of a large space's index, and their pages. All of them can be made again from the cards.

use std::{collections::BTreeSet, ops::RangeInclusive};

use super::{Seq, Tx, params, sql::document};
use crate::domain::{Result, random};

/// A segment has fewer pages than this, and its id is a multiple of it.
const MOST_PAGES: i64 = 1 << 20;

/// What the store knows of a segment.
pub(crate) struct SegmentInfo {
    /// Also the number of its first page. It is random, so no restore brings one back with other pages.
    pub(crate) id: i64,
    pub(crate) seqs: RangeInclusive<Seq>,
    /// How many passages it holds.
    pub(crate) size: usize,
    /// Its cards that have changed since it was built.
    pub(crate) stale: BTreeSet<Seq>,
}

impl SegmentInfo {
    pub(crate) fn new(seqs: RangeInclusive<Seq>, size: usize) -> Self {
        let id = (random() >> 1).cast_signed() / MOST_PAGES * MOST_PAGES;
        Self { id, seqs, size, stale: BTreeSet::new() }
    }
}

impl Tx<'_> {
    /// In the order of their ranges, which never overlap.
    pub(crate) fn segment_ids(&mut self) -> Result<Vec<i64>> {
        let sql = "SELECT id FROM segments WHERE space = ?1 ORDER BY first_seq";
        self.all(sql, params![], |row| row.get(0))
    }

    /// In the same order.
    pub(crate) fn segments(&mut self) -> Result<Vec<SegmentInfo>> {
        let sql = "
            SELECT id, first_seq, last_seq, size, checked, stale FROM segments
            WHERE space = ?1 ORDER BY first_seq";
        let mut checked = self.change;
        let mut segments = self.all(sql, params![], |row| {
            // Without its list, every change since the beginning counts.
            let stale = serde_json::from_str(row.get(5)?).ok();
            checked = checked.min(if stale.is_some() { row.get(4)? } else { 0 });
            let (seqs, stale) = (row.get(1)?..=row.get(2)?, stale.unwrap_or_default());
            Ok(SegmentInfo { id: row.get(0)?, seqs, size: row.get(3).unwrap_or_default(), stale })
        })?;
        let Some(end) = segments.last().map(|last| *last.seqs.end()) else { return Ok(segments) };
        for seq in self.changed_cards(checked, 0..=end)? {
            let place = segments.partition_point(|segment| *segment.seqs.end() < seq);
            let holder = segments.get_mut(place).filter(|segment| segment.seqs.contains(&seq));
            holder.map(|segment| segment.stale.insert(seq));
        }
        Ok(segments)
    }

    /// Stores a segment as up to date with this change, but for its stale cards.
    pub(crate) fn put_segment(&mut self, segment: &SegmentInfo) -> Result<()> {
        let sql = "
            INSERT INTO segments VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)
            ON CONFLICT (space, id) DO UPDATE SET checked = ?6, stale = ?7";
        let SegmentInfo { id, seqs, size, stale } = segment;
        let (size, stale) = (*size as i64, document(stale));
        self.execute(sql, params![*id, *seqs.start(), *seqs.end(), size, self.change, &*stale])
            .map(drop)
    }

    pub(crate) fn delete_segment(&mut self, id: i64) -> Result<()> {
        self.execute("DELETE FROM segments WHERE space = ?1 AND id = ?2", params![id])?;
        let sql = "DELETE FROM pages WHERE space = ?1 AND page BETWEEN ?2 AND ?3";
        self.execute(sql, params![id, Self::last_page_of(id)]).map(drop)
    }

    /// With any page that has lost its segment.
    pub(crate) fn delete_segments(&mut self) -> Result<()> {
        self.execute("DELETE FROM segments WHERE space = ?1", params![])?;
        self.execute("DELETE FROM pages WHERE space = ?1", params![]).map(drop)
    }

    /// The segment whose range has `seq`.
    pub(crate) fn segment_of(&mut self, seq: Seq) -> Result<Option<i64>> {
        let sql = "SELECT id FROM segments WHERE space = ?1 AND first_seq <= ?2 AND last_seq >= ?2";
        self.first(sql, params![seq], |row| row.get(0))
    }

    pub(super) fn last_page_of(id: i64) -> i64 {
        id + (MOST_PAGES - 1)
    }

    pub(crate) fn put_page(&mut self, page: i64, data: &[u8]) -> Result<()> {
        let sql = "INSERT INTO pages VALUES (?1, ?2, ?3)";
        self.execute(sql, params![page, &self.seal.bytes(data)]).map(drop)
    }

    /// Shows `visit` those of these pages that exist and open.
    pub(crate) fn each_page(
        &mut self,
        pages: &[i64],
        mut visit: impl FnMut(i64, Vec<u8>),
    ) -> Result<()> {
        let sql = "SELECT page, data FROM pages WHERE space = ?1 AND page IN ({keys})";
        self.each_in(sql, params![], pages, |row| {
            if let Ok(data) = row.seal().open_bytes(row.get(1)?) {
                visit(row.get(0)?, data.into());
            }
            Ok(())
        })
    }
}
