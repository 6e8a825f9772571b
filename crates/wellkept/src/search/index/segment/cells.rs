//! Partitions a class's vectors into cells of near neighbours, and searches the cells nearest to a query.
//!
//! A cell holds one class, so a filter by project or kind loses nothing to the rest of the space.

use std::collections::BTreeMap;

use super::{Page, RowId, Selected};
use crate::{
    domain::Result,
    search::index::{
        Class, QueryVector, TextHash, View,
        bytes::{Reader, Writer},
        vectors::{self, sketch},
    },
};

/// About this many sketches fill a page of the database.
const CELL_VECTORS: usize = 128;

/// Lloyd's algorithm runs this often on one vector in [`SAMPLE_STEP`], and then once on all of them.
const ROUNDS: usize = 4;
const SAMPLE_STEP: usize = 3;

/// A passage's row, and its vector.
pub(super) type Member<'a> = (RowId, &'a [u8]);

/// Adds the cells of one class: an entry for each to `centroids`, and its page to `pages`.
pub(super) fn build(
    class: usize,
    members: &[Member<'_>],
    centroids: &mut Writer,
    pages: &mut Vec<Vec<u8>>,
) {
    let sample: Vec<_> = members.iter().copied().step_by(SAMPLE_STEP).collect();
    let mut cells: Vec<_> =
        members.iter().step_by(CELL_VECTORS).map(|first| vec![*first]).collect();
    for members in std::iter::repeat_n(&sample[..], ROUNDS).chain([members]) {
        cells = regroup(&cells, members);
    }
    for cell in cells {
        centroids.number(class);
        centroids.list(centre(&cell).into_iter().map(|byte| [byte]));
        let mut page = Writer::default();
        page.list(cell.iter().map(|(row, _)| row.to_le_bytes()));
        cell.iter()
            .flat_map(|(_, vector)| sketch(vector))
            .for_each(|bits| page.put(bits.to_le_bytes()));
        pages.push(page.0);
    }
}

fn centre(cell: &[Member<'_>]) -> Vec<u8> {
    vectors::mean(cell.iter().map(|(_, vector)| *vector))
}

/// Puts each of `members` with the one of `cells` whose centre is nearest.
fn regroup<'a>(cells: &[Vec<Member<'_>>], members: &[Member<'a>]) -> Vec<Vec<Member<'a>>> {
    let centres: Vec<_> = cells.iter().map(|cell| centre(cell)).collect();
    let mut cells = vec![Vec::new(); centres.len()];
    for member in members {
        let nearest = QueryVector::new(member.1).and_then(|vector| vector.nearest(&centres));
        cells[nearest.unwrap_or(0)].push(*member);
    }
    cells.retain(|cell| !cell.is_empty());
    cells
}

/// Shows `visit` the selected rows in the cells nearest to `query`, the nearest first: the place of their segment, the class,
/// the row, and an estimate of a passage's cosine.
///
/// Of a class with `n` selected rows it visits about `breadth` times the root of `n`. So the more a filter
/// takes away, the more cells are searched, and a small class is searched whole.
pub(crate) fn probe(
    view: &View<'_>,
    selected: &[Selected<'_>],
    (query, model): (&QueryVector, TextHash),
    breadth: f32,
    mut visit: impl FnMut(usize, &Class, RowId, f32),
) -> Result<()> {
    view.load_each(selected, &[Page::CENTROIDS])?;
    let mut classes = BTreeMap::<&Class, (u32, Vec<(f32, usize, Page)>)>::new();
    for (place, one) in selected.iter().enumerate() {
        one.classes().for_each(|(class, tally)| classes.entry(class).or_default().0 += tally.rows);
        let mut from = Reader(one.segment.page(Page::CENTROIDS));
        let centroids = std::iter::from_fn(|| Some((from.number()? as usize, from.list::<1>()?)));
        for (page, (number, centroid)) in (Page::FIXED..).map(Page).zip(centroids) {
            let class = &one.segment.classes[number];
            if one.left_of(number) > 0 && class.model == Some(model) {
                let cosine = query.cosine(centroid.as_flattened());
                classes.entry(class).or_default().1.extend(cosine.map(|near| (near, place, page)));
            }
        }
    }
    let mut nearest = Vec::new();
    for (class, (rows, mut cells)) in classes {
        let count = (cells.len() as f32 * breadth / (rows as f32).sqrt()).ceil() as usize;
        let order = |left: &(f32, _, _), right: &(f32, _, _)| right.0.total_cmp(&left.0);
        if count < cells.len() {
            cells.select_nth_unstable_by(count, order);
            cells.truncate(count);
        }
        cells.sort_unstable_by(order);
        nearest.extend(cells.into_iter().map(|(_, place, page)| (place, page, class)));
    }
    view.load(nearest.iter().map(|&(place, page, _)| (selected[place].segment, page)))?;
    let mut estimates = Vec::new();
    for (place, page, class) in nearest {
        let mut from = Reader(selected[place].segment.page(page));
        let rows = from.list().unwrap_or_default().iter().copied().map(RowId::from_le_bytes);
        query.estimate_each(from.0, &mut estimates);
        for (row, estimate) in rows.zip(&estimates).filter(|(row, _)| selected[place].has(*row)) {
            visit(place, class, row, *estimate);
        }
    }
    Ok(())
}
