//! Storing every turn as an episode, once.

use std::collections::HashSet;

use jiff::SignedDuration;

use super::{Capture, Turn, store::Words, turns::prefix_marks};
use crate::{
    domain::{Draft, Result},
    store::Mark,
};

impl Capture<'_> {
    /// A turn with a time is known by that. Of those without, the ones that this thread was last
    /// given are known; the rest are new, even where the same words were said before.
    pub(super) fn store_turns(&mut self, turns: &[Turn]) -> Result<()> {
        let (caller, request) = (&self.space.caller, self.request);
        let episode = |turn: &Turn| {
            turn.to_episode(request.thread.clone(), caller.settings.limits.text_bytes)
        };
        let mut drafts: Vec<_> = turns.iter().map(episode).collect();
        let thread =
            request.thread.as_deref().filter(|_| turns.iter().all(|turn| turn.at.is_none()));
        let (kind, now) = (thread.map(Mark::Stored), caller.now().timestamp());
        let marks = prefix_marks(caller.project().unwrap_or_default(), turns);
        if let Some(kind) = kind {
            let last = self.space.read(|tx| tx.marks(kind, now))?;
            drafts.drain(
                ..marks.iter().rposition(|mark| last.contains_key(mark)).map_or(0, |at| at + 1),
            );
            self.date_repeats(&mut drafts, !last.is_empty())?;
        }
        self.report.episodes += self.store(drafts, Words::Others)?.len();
        match kind.zip(marks.last()).filter(|_| !request.dry_run) {
            Some((kind, mark)) => self.space.write(|commit| {
                commit.tx().clear_marks(kind)?;
                commit.tx().put_marks(kind, [mark.clone()], now)
            }),
            None => Ok(()),
        }
    }

    /// Gives a moment of its own to each turn that repeats an earlier one, which it would otherwise be
    /// taken for. Stored turns count as earlier only if the thread is known to go on.
    fn date_repeats(&self, drafts: &mut [Draft], goes_on: bool) -> Result<()> {
        let (caller, mut seen) = (&self.space.caller, HashSet::new());
        let mut moment = caller.now().timestamp();
        self.space.read(|tx| {
            for draft in drafts {
                loop {
                    let digest = caller.compose(draft.clone()).digest();
                    let is_stored =
                        goes_on && !tx.memories_by_digest(caller.project(), &digest)?.is_empty();
                    if seen.insert(digest) && !is_stored {
                        break;
                    }
                    moment += SignedDuration::from_micros(1);
                    draft.at = Some(moment.into());
                }
            }
            Ok(())
        })
    }
}
