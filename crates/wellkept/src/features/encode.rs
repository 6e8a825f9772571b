//! Giving what was just written its vectors. The write is safe by then, so a failure is only a warning.

use std::{
    sync::{Arc, mpsc},
    thread,
};

use super::{Context, Services};
use crate::{
    commit::Quarantine,
    domain::{Result, SpaceId},
    store::{Mark, Seq},
};

/// Encodes these memories, or in a server hands them over if that would keep the reply waiting.
pub(super) fn written(cx: &Context, seqs: &[Seq]) -> Vec<String> {
    if let Some(queue) = cx.services.encoding_queue.get()
        && cx.index().is_slow_to_embed(seqs).unwrap_or(false)
        && queue.send((cx.caller.space.clone(), seqs.to_vec())).is_ok()
    {
        cx.services.activity.encodings_queued.add(1);
        return Vec::new();
    }
    let mut warnings = cx.index().embed_written(seqs);
    warnings
        .extend(hold_suspects(cx).err().map(|error| format!("the guard did not finish: {error}")));
    warnings
}

/// Holds what the classifier took for steering while it was encoded, and returns how many that was.
pub(super) fn hold_suspects(cx: &Context) -> Result<usize> {
    if cx.services.classifier.is_none() {
        return Ok(0);
    }
    let suspects = cx.read(|tx| tx.marks(Mark::Suspect, cx.caller.now().timestamp()))?;
    if suspects.is_empty() {
        return Ok(0);
    }
    cx.write(|commit| {
        let mut held = 0;
        for id in suspects.keys() {
            if let Some(stored) = commit.tx().memory_by_id(id.parse()?)? {
                held += usize::from(commit.submit(Quarantine(stored))?);
            }
            commit.tx().delete_mark(Mark::Suspect, id)?;
        }
        Ok(held)
    })
}

/// Starts the thread to which [`written`] hands over. It ends with the engine, and what it has not
/// done by then is left to upkeep.
pub(crate) fn start_queue(services: &Arc<Services>) {
    services.encoding_queue.get_or_init(|| {
        let ((sender, queue), engine) =
            (mpsc::channel::<(SpaceId, Vec<Seq>)>(), Arc::downgrade(services));
        thread::spawn(move || {
            for (space, seqs) in queue {
                let Some(services) = engine.upgrade() else { return };
                for warning in services.index(&space).embed_written(&seqs) {
                    tracing::warn!(warning, "a large write was not encoded");
                }
                services.activity.encodings_done.add(1);
            }
        });
        sender
    });
}
