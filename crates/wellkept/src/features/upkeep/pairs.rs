//! Finding the likely duplicates and contradictions of a whole space in near-linear time.

use std::collections::{BTreeSet, HashMap};

use jiff::Timestamp;

use super::{Entry, pace::BATCH};
use crate::{
    api::Space,
    domain::Result,
    features::review,
    language::wording::Claim,
    store::{Record, Tx},
};

/// Each claim is compared with this many before it in a block. Claims made from one template fall
/// into one block, where comparing all with all would take quadratic time.
const NEIGHBOURS: usize = 3;

/// No person answers more than this at a sitting; the next run queues more.
const MOST_QUEUED: usize = 500;

impl Space {
    /// Queues the suspect pairs in which one side has changed `since` some time.
    pub(crate) fn queue_suspects_since(&self, since: Timestamp) -> Result<usize> {
        let active = self.survey()?;
        let mut pairs = suspects(&active);
        pairs.retain(|(older, newer)| older.updated.max(newer.updated) >= since);
        self.queue_new(&pairs, false)
    }

    /// Queues the suspect pairs that were never queued before, and counts them.
    pub(super) fn queue_suspects(&self, active: &[Entry], dry_run: bool) -> Result<usize> {
        self.queue_new(&suspects(active), dry_run)
    }

    fn queue_new(&self, pairs: &[(&Entry, &Entry)], dry_run: bool) -> Result<usize> {
        let now = self.now().timestamp();
        let mut queued = 0;
        for batch in pairs.chunks(BATCH) {
            let mut unasked = Vec::new();
            self.read(|tx| {
                batch.iter().try_for_each(|pair| load_unasked(tx, *pair).map(|p| unasked.extend(p)))
            })?;
            unasked.retain(|pair| !pair.iter().any(|side| side.memory.is_expired(now)));
            unasked.truncate(MOST_QUEUED - queued);
            let sides = unasked.iter().map(|[older, newer]| (older, newer));
            queued += if dry_run { unasked.len() } else { self.queue_pairs(sides)? };
            if queued == MOST_QUEUED {
                break;
            }
        }
        Ok(queued)
    }
}

/// Both sides, if review would take the pair and has not had it yet.
fn load_unasked(tx: &mut Tx<'_>, (older, newer): (&Entry, &Entry)) -> Result<Option<[Record; 2]>> {
    let flags = tx.flags_about(older.seq)?;
    if flags.iter().any(|flag| flag.seq == newer.seq || flag.other == Some(newer.seq)) {
        return Ok(None);
    }
    let pair = tx.memory(older.seq)?.zip(tx.memory(newer.seq)?);
    Ok(pair.filter(|(older, newer)| review::suspect(older, newer).is_some()).map(Into::into))
}

/// The pairs of one project whose words repeat or contradict each other, the older side first.
fn suspects(active: &[Entry]) -> Vec<(&Entry, &Entry)> {
    let mut projects: HashMap<_, Vec<(&Entry, &str)>> = HashMap::new();
    for entry in active {
        if let Some(text) = &entry.claim {
            projects.entry(&entry.project).or_default().push((entry, text));
        }
    }
    let mut pairs = Vec::new();
    for mut claims in projects.into_values() {
        claims.sort_by_key(|(entry, _)| (entry.at, entry.updated, entry.seq));
        let texts: Vec<_> = claims.iter().map(|(_, text)| *text).collect();
        pairs.extend(alike(&texts).into_iter().map(|(a, b)| (claims[a].0, claims[b].0)));
    }
    pairs.sort_by_key(|(older, newer)| (newer.seq, older.seq));
    pairs
}

/// The places of the alike pairs among `texts`, which are the oldest first.
fn alike(texts: &[&str]) -> BTreeSet<(usize, usize)> {
    // A prepared claim is many times the size of its text, so only its keys are kept.
    let mut keys = Vec::new();
    for (place, text) in texts.iter().enumerate() {
        keys.extend(Claim::new(text).blocks().into_iter().map(|block| (block, place)));
    }
    keys.sort_unstable();
    keys.dedup();

    let mut pairs = BTreeSet::new();
    for block in keys.chunk_by(|a, b| a.0 == b.0).filter(|block| block.len() > 1) {
        let mut before: Vec<(usize, Claim)> = Vec::new();
        for (_, place) in block {
            let claim = Claim::new(texts[*place]);
            let flagged = before.iter().filter(|(_, older)| older.compare(&claim).is_some());
            pairs.extend(flagged.map(|(older, _)| (*older, *place)));
            before.insert(0, (*place, claim));
            before.truncate(NEIGHBOURS);
        }
    }
    pairs
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::language::wording;

    #[test]
    fn blocking_finds_what_comparing_every_pair_would() {
        let texts = [
            "Indent with tabs",
            "Ana lives in Berlin",
            "The API listens on port 8080",
            "Tabs are used for indentation",
            "Indent YAML with spaces",
            "Ana now lives in New York",
            "Prefers tabs over spaces",
            "Likes tea",
            "Wants weekly digests",
            "The API listens on port 9090",
            "Prefers spaces over tabs",
            "Dislikes tea",
            "Does not want weekly digests",
        ];
        let every = (0..texts.len()).flat_map(|newer| (0..newer).map(move |older| (older, newer)));
        let expected: BTreeSet<_> =
            every.filter(|(a, b)| wording::compare(texts[*a], texts[*b]).is_some()).collect();
        assert_eq!(expected.len(), 6);
        assert_eq!(alike(&texts), expected);
    }
}
