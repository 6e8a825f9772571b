//! What a recall has to know of the things that have no cards: open tasks, and claims that are held.

use std::collections::HashSet;

use crate::{
    domain::Result,
    language::{tokeniser::Term, wording},
    store::{Record, Tx},
};

/// It is read once after each change, and not by every recall.
#[derive(Default)]
pub(crate) struct OpenItems {
    pub(crate) has_tasks: bool,
    /// The project and the content words of each of the latest held claims.
    pub(crate) held: Vec<(Option<String>, HashSet<Term>)>,
}

impl OpenItems {
    pub(super) fn read(tx: &mut Tx<'_>) -> Result<Self> {
        let outline =
            |Record { memory, .. }| (memory.project, wording::content_terms(&memory.text));
        let held = tx.latest_held_claims()?.into_iter().map(outline).collect();
        Ok(Self { has_tasks: tx.count_tasks(true)? > 0, held })
    }

    /// Roughly what it occupies in memory.
    pub(super) fn bytes(&self) -> usize {
        self.held.iter().map(|held| size_of_val(held) + held.1.capacity() * size_of::<Term>()).sum()
    }
}
