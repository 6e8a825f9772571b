//! Converting the memories of release 0.1.0, in a store or in an export. They have no revision ids,
//! and state their relations only in the sentence that says why they were archived.

use crate::{
    domain::{Id, Memory, Result, Writer},
    store::{Selection, Transaction, WriteTx},
};

/// The first format whose memories need no converting.
const FIRST_WITH_REVISIONS: usize = 7;

/// Converts every memory of a store that was at `version`, whose tables are now up to date, and
/// commits the migration.
pub(in crate::store) fn finish(version: usize, inner: Box<dyn Transaction + '_>) -> Result<()> {
    if version >= FIRST_WITH_REVISIONS {
        return inner.commit();
    }
    WriteTx::in_every_space(inner, |tx| {
        let mut selection = Selection::default();
        while let Some(records) = tx.next_page(&mut selection)? {
            for mut record in records {
                let mut history = tx.versions(record.seq)?;
                convert(&mut history, &mut record.memory);
                if let Some(successor) = record.memory.superseded_by {
                    record.memory.valid_until =
                        tx.memory_by_id(successor)?.map(|one| one.memory.at);
                }
                if !history.is_empty() {
                    tx.delete_versions(record.seq)?;
                }
                for revision in &history {
                    tx.insert_version(record.seq, revision)?;
                }
                tx.update_memory(&record)?;
                record.memory.links().into_iter().try_for_each(|link| tx.put_link(link))?;
            }
        }
        Ok(())
    })
}

/// Gives a memory and its `history`, the oldest first, revision ids and typed relations, unless they
/// have them. The ids come from the content, so that stores which are converted apart agree.
pub(crate) fn convert(history: &mut [Memory], current: &mut Memory) {
    let mut parent = None;
    for memory in history.iter_mut().chain([current]) {
        if memory.revision_id == Id::absent() {
            let Memory { id, version, text, .. } = &*memory;
            memory.revision_id = Id::derived(&format!("{id} {version} {text}"));
            memory.parents = Vec::from_iter(parent);
            read_relations(memory);
        }
        parent = Some(memory.revision_id);
    }
}

fn read_relations(memory: &mut Memory) {
    let Some(because) = memory.archived_because.as_deref() else { return };
    let named_after = |openings: &[&str]| {
        let rest = openings.iter().find_map(|opening| because.strip_prefix(opening))?;
        rest.split(' ').next()?.parse().ok()
    };
    memory.duplicate_of = named_after(&["merged into "]);
    memory.superseded_by = named_after(&["superseded by ", "replaced by ", "gave way to "]);
    // Who archived it was not recorded. If it may have been a person, an agent must ask to restore it.
    let by_time = ["expired", "idle for", "among the least used", "condensed", "old,", "rebuilt"];
    let is_by_time = by_time.iter().any(|opening| because.starts_with(opening));
    memory.archived_by = (!is_by_time).then_some(Writer::Person);
}
