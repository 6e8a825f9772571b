//! Giving what was just written its vectors. The write is safe by then, so a failure is only a warning.

use std::{
    collections::HashSet,
    sync::{Arc, mpsc},
    thread,
};

use parking_lot::Mutex;

use super::{Context, Services};
use crate::{
    commit::Quarantine,
    domain::{Error, Result, SpaceId},
    policy::Caller,
    search::index::Progress,
    store::{Mark, Seq},
};

/// Hands spaces to a thread, which encodes whatever they lack.
pub(crate) struct Queue {
    sender: mpsc::Sender<Caller>,
    /// The spaces on which it has yet to begin.
    waiting: Mutex<HashSet<SpaceId>>,
    /// Those that any thread is encoding now.
    running: Mutex<HashSet<SpaceId>>,
}

/// Encodes these memories, or hands them over to a [`Queue`] if that would keep the reply waiting.
pub(super) fn written(cx: &Context, seqs: &[Seq]) -> Vec<String> {
    let (index, mut warnings) = (cx.index(), Vec::new());
    let has_queue = cx.services.encoding_queue.get().is_some();
    if !(has_queue && index.is_slow_to_embed(seqs).unwrap_or(false) && later(cx)) {
        warnings = index.embed_written(seqs);
        warnings.extend(
            hold_suspects(cx).err().map(|error| format!("the guard did not finish: {error}")),
        );
    }
    index.build_next().unwrap_or_else(warn_of_index);
    warnings
}

/// What [`missing`] did.
pub(crate) struct Filled {
    /// How many memories the guard held.
    pub(crate) held: usize,
    pub(crate) warnings: Vec<String>,
}

/// Encodes whatever has no vector, the newest first, and brings the index up to date.
pub(crate) fn missing(cx: &Context, progress: Progress<'_>) -> Result<Filled> {
    let running = cx.services.encoding_queue.get().map(|queue| &queue.running);
    running.map(|running| running.lock().insert(cx.caller.space.clone()));
    // A long run must not leave suspects in use until its end. What fails here is tried again then.
    let held = Mutex::new(0);
    let hold = || *held.lock() += hold_suspects(cx).unwrap_or_default();
    let warnings = cx.index().embed_missing(progress, &hold);
    running.map(|running| running.lock().remove(&cx.caller.space));
    let held = held.into_inner() + hold_suspects(cx)?;
    cx.index().build_all().map(|()| Filled { held, warnings })
}

/// Has the engine's [`Queue`] do [`missing`], and says whether there is one.
pub(super) fn later(cx: &Context) -> bool {
    let Some(Queue { sender, waiting, .. }) = cx.services.encoding_queue.get() else {
        return false;
    };
    if !waiting.lock().insert(cx.caller.space.clone()) {
        return true;
    }
    cx.services.activity.encodings_queued.add(1);
    sender.send(cx.caller.clone()).is_ok()
}

/// As [`later`], for a read that has met memories without vectors, unless those are being encoded.
pub(super) fn resume(cx: &Context) {
    let is_idle = |queue: &Queue| !queue.running.lock().contains(&cx.caller.space);
    if cx.services.encoding_queue.get().is_some_and(is_idle) {
        later(cx);
    }
}

/// Builds all that the index lacks, after an erasure or a sync that may have left it far behind.
pub(super) fn complete_index(cx: &Context) {
    let index = cx.index();
    let rebuilt = index.is_behind().and_then(|is_behind| match is_behind && !later(cx) {
        true => index.build_all(),
        false => Ok(()),
    });
    rebuilt.unwrap_or_else(warn_of_index);
}

fn warn_of_index(error: Error) {
    tracing::warn!(%error, "the index was not extended, so searches scan more");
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

/// Starts the [`Queue`]. What it has not done when the process ends is taken up by the next recall in a
/// process with a queue, or by upkeep.
pub(crate) fn start_queue(services: &Arc<Services>) {
    services.encoding_queue.get_or_init(|| {
        let ((sender, callers), engine) = (mpsc::channel::<Caller>(), Arc::downgrade(services));
        thread::spawn(move || {
            for caller in callers {
                let Some(services) = engine.upgrade() else { return };
                services.encoding_queue.wait().waiting.lock().remove(&caller.space);
                let cx = Context::new(services, caller);
                let filled = missing(&cx, &|_, _| {});
                for warning in
                    filled.map_or_else(|error| vec![error.to_string()], |one| one.warnings)
                {
                    tracing::warn!(warning, "some memories were not encoded");
                }
                cx.services.activity.encodings_done.add(1);
            }
        });
        Queue { sender, waiting: Mutex::default(), running: Mutex::default() }
    });
}
