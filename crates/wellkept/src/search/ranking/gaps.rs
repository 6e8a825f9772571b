//! Memories without vectors: encoding a few in passing, and warning of more.

use super::first_pass::Passes;
use crate::{
    search::index::{Index, TextHash},
    store::Seq,
};

/// A search encodes this many passages that lack a vector, which takes a fraction of a second.
/// More are left to `reindex` and upkeep.
const ENCODED_IN_PASSING: usize = 8;

/// The memories that the model in use cannot match by meaning.
#[derive(Default)]
pub(super) struct Gaps {
    /// Each with its space. They were written without a model, or by a process that died first.
    unencoded: Vec<(usize, Seq)>,
    passages: usize,
    of_another_model: usize,
}

impl Gaps {
    pub(super) fn of(passes: &Passes<'_>, model: TextHash) -> Self {
        let mut gaps = Self::default();
        if passes.scan.census.is_encoded_by(model) {
            return gaps;
        }
        let mut last = None;
        passes.each_row(
            |class| !class.is_encoded_by(model),
            |space, seq, class| {
                // A file has a row for each passage.
                let is_another = last.replace((space, seq)) != Some((space, seq));
                if class.model.is_some_and(|other| other != model) {
                    gaps.of_another_model += usize::from(is_another);
                } else if class.unencoded > 0 {
                    gaps.unencoded.extend(is_another.then_some((space, seq)));
                    gaps.passages += usize::from(class.unencoded);
                }
            },
        );
        gaps
    }

    /// Whether the searcher's own space has memories that only wait to be encoded.
    pub(super) fn has_unencoded(&self) -> bool {
        self.unencoded.iter().any(|(space, _)| *space == 0)
    }

    /// Encodes what is missing if that is little, and says whether anything was stored.
    pub(super) fn fill(&self, spaces: &[Index<'_>]) -> bool {
        let stored = |&&(space, seq): &&(usize, Seq)| spaces[space].embed_if_free(&[seq]).is_ok();
        self.passages <= ENCODED_IN_PASSING && self.unencoded.iter().take_while(stored).count() > 0
    }

    pub(super) fn warning(&self) -> Option<String> {
        let (count, cause, option) = match (self.of_another_model, self.unencoded.len()) {
            (0, 0) => return None,
            (0, count) => (count, "for want of vectors", " --missing"),
            (changed, count) => (changed + count, "because the model has changed", ""),
        };
        let memories =
            if count == 1 { "1 memory is".into() } else { format!("{count} memories are") };
        Some(format!(
            "{memories} matched by words only, {cause}; your data is safe: run `wellkept reindex{option}`"
        ))
    }
}
