//! What the user said that lasts, in their own words, and the proposals that they accepted.

use super::{Capture, Turn, store::Words};
use crate::{
    domain::{Draft, Kind, Result, Source, Trigger, model::Statement},
    features::finder::{self, Finding},
    language::{text, wording},
    store::Mark,
};

/// Enough of the agent's reply to show what the user accepted or confirmed.
const PROPOSAL_BYTES: usize = 300;

/// Something that lasts, and the turn that says it.
pub(super) struct Heard {
    pub(super) turn: usize,
    pub(super) draft: Draft,
    pub(super) is_decision: bool,
}

impl Capture<'_> {
    pub(super) fn keep_what_was_said(&mut self, turns: &[Turn]) -> Result<Vec<Heard>> {
        let heard = self.listen(turns)?;
        self.propose(heard.iter().map(|one| one.draft.clone()).collect(), Words::Users)?;
        Ok(heard)
    }

    /// Finds what lasts in the user's turns.
    pub(super) fn listen(&mut self, turns: &[Turn]) -> Result<Vec<Heard>> {
        let pending = self.pending_proposal(turns)?;
        let mut heard = Vec::new();
        for (place, turn) in turns.iter().enumerate().filter(|(_, turn)| turn.by_user) {
            let found = finder::find(&self.space, &turn.text);
            let degraded = found.degraded.filter(|_| self.space.services.encoder.is_some());
            self.report.warn(
                degraded.map(|cause| format!("only cue words were looked for, because {cause}")),
            );
            let mut keep = |text: &str, kind, trigger, is_decision| {
                let (kind, source, at) = (Some(kind), Some(Source::User), turn.at);
                let draft = Draft { kind, source, trigger, at, ..Draft::new(text) };
                heard.push(Heard { turn: place, draft, is_decision });
            };
            let reply =
                turns[..place].last().filter(|before| !before.by_user).map(|before| &*before.text);
            let proposal =
                if place == 0 { pending.as_deref() } else { reply.and_then(wording::proposal) };
            let agreed = match (proposal, reply) {
                (Some(proposal), _) if found.accepts || found.confirms => {
                    Some(("Agreed", proposal))
                }
                (_, Some(reply)) if found.confirms => Some(("Confirmed as right", reply)),
                _ => None,
            };
            if let Some((verb, words)) = agreed {
                keep(
                    &format!("{verb}: {}", one_line(words)),
                    Kind::Fact,
                    Some(Trigger::Confirmed),
                    true,
                );
            }
            for finding in found.findings.iter().filter(|finding| finding.is_sure) {
                let Finding { words, trigger, statement, .. } = *finding;
                keep(words, finding.kind(), trigger, statement == Statement::Decision);
            }
        }
        Ok(heard)
    }

    /// Where a conversation comes an exchange at a time, the proposal with which the last one ended.
    /// The one with which these `turns` end takes its place.
    fn pending_proposal(&self, turns: &[Turn]) -> Result<Option<String>> {
        let kind = Mark::Proposed(self.request.thread.as_deref().unwrap_or_default());
        let now = self.space.caller.now().timestamp();
        let pending = self.space.read(|tx| tx.marks(kind, now))?.into_keys().next();
        let reply = turns.last().filter(|last| !last.by_user && !self.request.ended);
        let next = reply.and_then(|reply| wording::proposal(&reply.text)).map(one_line);
        if next != pending && !self.request.dry_run {
            self.space.write(|commit| {
                commit.tx().clear_marks(kind)?;
                commit.tx().put_marks(kind, next, now)
            })?;
        }
        Ok(pending)
    }
}

pub(super) fn one_line(words: &str) -> String {
    let words = &words[..words.floor_char_boundary(2 * PROPOSAL_BYTES)];
    let line = text::printable(words).split_whitespace().collect::<Vec<_>>().join(" ");
    text::shorten(&line, PROPOSAL_BYTES).into_owned()
}
