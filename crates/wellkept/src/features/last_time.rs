//! The one episode that each conversation leaves, from which the next can go on.

use jiff::Timestamp;

use crate::{
    domain::{Kind, Result},
    policy::Caller,
    store::{CONVERSATION_KEY, Record, Tx},
};

/// The key of the episode of the conversation with this `fingerprint`. It has the time at which that began,
/// so the episode is rewritten as the conversation grows, and the latest are found by the index of keys.
pub(super) fn key(
    tx: &mut Tx<'_>,
    caller: &Caller,
    fingerprint: &str,
    began: Timestamp,
) -> Result<String> {
    let known = tx.conversations(caller.project())?.into_iter();
    let known = known.filter_map(|record| record.memory.key).find(|key| key.ends_with(fingerprint));
    Ok(known.unwrap_or_else(|| {
        format!("{CONVERSATION_KEY}{}:{fingerprint}", began.strftime("%Y%m%d%H%M%S"))
    }))
}

/// The episodes of the project's latest conversations, the last to end first.
pub(super) fn latest(tx: &mut Tx<'_>, caller: &Caller) -> Result<Vec<Record>> {
    let mut episodes = tx.conversations(caller.project())?;
    episodes.retain(|record| record.memory.kind == Kind::Episode);
    episodes.sort_by_key(|record| {
        std::cmp::Reverse((record.memory.at, record.memory.updated, record.seq))
    });
    Ok(episodes)
}
