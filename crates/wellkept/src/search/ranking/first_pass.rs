//! The first pass: from all that is in scope to the entries of a [`Scan`].

use std::{cell::OnceCell, collections::HashSet};

use super::{
    analysis::{EncodedQuery, ParsedQuery},
    indexed::IndexSearch,
    scan::Scan,
    scope::{Part, Scope},
};
use crate::{
    domain::Result,
    search::index::{Class, Line, Table, View},
    store::Seq,
};

/// A way to find the rows that are worth ranking. The steps come in this order, and the first two need
/// no model, so they can go on while it loads.
pub(super) trait FirstPass<'a> {
    /// Looks for the query's words, and counts everything in scope towards BM25's statistics.
    fn match_words(&mut self, scan: &mut Scan<'a>) -> Result<()>;

    /// Scores by words, now that every pass has counted.
    fn weigh(&mut self, _: &Scan<'a>) {}

    /// Shows `visit` the memory and the class of each row in scope whose class is `wanted`.
    fn each_row(&self, wanted: &dyn Fn(&Class) -> bool, visit: &mut dyn FnMut(Seq, &Class));

    /// Adds whatever else the scan needs.
    fn complete(&self, _: &mut Scan<'a>, _: Option<&EncodedQuery>) -> Result<()> {
        Ok(())
    }
}

/// One of the spaces of a search, as it stands.
pub(super) struct Searched<'a> {
    /// Its place among them.
    pub(super) number: usize,
    pub(super) view: View<'a>,
    pub(super) scope: &'a Scope,
    /// What fails the query's conditions, or is hidden by a project's key.
    pub(super) hidden: HashSet<Seq>,
    /// For each [`Part`], the cards that the index has led to.
    pub(super) candidates: [OnceCell<Table>; 2],
}

impl Searched<'_> {
    /// A small space has no segments, and the newest cards of a large one are in none yet.
    pub(super) fn passes<'a>(
        &'a self,
        parsed: &'a ParsedQuery,
        part: Part,
        wanted: usize,
    ) -> Result<[Box<dyn FirstPass<'a> + 'a>; 2]> {
        let scan = FullScan { space: self, parsed, part };
        Ok([Box::new(scan), Box::new(IndexSearch::new(self, parsed, part, wanted)?)])
    }
}

/// Makes an entry of every loose card in scope.
struct FullScan<'a> {
    space: &'a Searched<'a>,
    parsed: &'a ParsedQuery,
    part: Part,
}

impl<'a> FullScan<'a> {
    fn lines(&self) -> impl Iterator<Item = Line<'a>> + use<'a> {
        let Searched { view, scope, hidden, .. } = self.space;
        scope.select(view.loose.lines(), hidden, self.part)
    }
}

impl<'a> FirstPass<'a> for FullScan<'a> {
    fn match_words(&mut self, scan: &mut Scan<'a>) -> Result<()> {
        scan.add(self.parsed, self.space.number, self.lines());
        Ok(())
    }

    fn each_row(&self, wanted: &dyn Fn(&Class) -> bool, visit: &mut dyn FnMut(Seq, &Class)) {
        let rows = self.lines().map(|line| line.row).filter(|row| wanted(&row.class));
        rows.for_each(|row| visit(row.card.seq, &row.class));
    }
}

/// The passes over one part of every space, and their scan.
pub(super) struct Passes<'a> {
    /// For each space.
    passes: Vec<[Box<dyn FirstPass<'a> + 'a>; 2]>,
    pub(super) scan: Scan<'a>,
}

impl<'a> Passes<'a> {
    /// Does all that needs no model, towards finding the best `wanted`.
    pub(super) fn begin(
        spaces: &'a [Searched<'a>],
        parsed: &'a ParsedQuery,
        part: Part,
        wanted: usize,
    ) -> Result<Self> {
        let loose = spaces.iter().map(|space| space.view.loose.len());
        let mut scan = Scan::new(parsed, if part == Part::InUse { loose.sum() } else { 0 });
        let mut passes = Vec::new();
        for space in spaces {
            passes.push(space.passes(parsed, part, wanted)?);
        }
        passes.iter_mut().flatten().try_for_each(|pass| pass.match_words(&mut scan))?;
        scan.weigh(parsed);
        passes.iter_mut().flatten().for_each(|pass| pass.weigh(&scan));
        Ok(Self { passes, scan })
    }

    /// As [`FirstPass::each_row`], with the place of each row's space.
    pub(super) fn each_row(
        &self,
        wanted: impl Fn(&Class) -> bool,
        mut visit: impl FnMut(usize, Seq, &Class),
    ) {
        for (space, passes) in self.passes.iter().enumerate() {
            passes.iter().for_each(|pass| {
                pass.each_row(&wanted, &mut |seq, class| visit(space, seq, class))
            });
        }
    }

    /// The scan, with all its entries.
    pub(super) fn finish(mut self, meaning: Option<&EncodedQuery>) -> Result<Scan<'a>> {
        self.passes.iter().flatten().try_for_each(|pass| pass.complete(&mut self.scan, meaning))?;
        meaning.inspect(|meaning| self.scan.compare(meaning));
        Ok(self.scan)
    }
}
