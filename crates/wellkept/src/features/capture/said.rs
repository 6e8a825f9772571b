//! What the user said that lasts, in their own words, and the proposals that they accepted.

use std::collections::HashMap;

use serde_json::json;

use super::{Capture, Turn, store::Words};
use crate::{
    domain::{Draft, Kind, Result, Source, Trigger, model::Statement},
    features::finder::{self, Finding, Found},
    language::wording,
    policy::recap::{AGREED, one_line},
    store::{Mark, fingerprint},
};

/// A longer message is a document, and not a note.
const NOTE_BYTES: usize = 1000;

/// Something that lasts, and the turn that says it.
pub(super) struct Heard {
    pub(super) turn: usize,
    pub(super) draft: Draft,
    pub(super) is_decision: bool,
    /// It was learnt from this very turn before. Whatever has become of it since stands.
    pub(super) was_learnt: bool,
}

impl Capture<'_> {
    pub(super) fn keep_what_was_said(&mut self, turns: &[Turn]) -> Result<Vec<Heard>> {
        let mut heard = self.listen(turns)?;
        let now = self.space.caller.now().timestamp();
        let is_marked = self.is_learning() && !self.request.facts_only;
        let marks = if is_marked { self.marks_of(&heard, turns) } else { Vec::new() };
        self.space.read(|tx| {
            for (one, mark) in heard.iter_mut().zip(&marks) {
                one.was_learnt = tx.has_mark(Mark::Said, mark, now)?;
            }
            Ok(())
        })?;
        let drafts: Vec<_> =
            heard.iter().filter(|one| !one.was_learnt).map(|one| one.draft.clone()).collect();
        let has_news = !drafts.is_empty() && !marks.is_empty() && !self.request.dry_run;
        self.report.unchanged += heard.len() - drafts.len();
        self.propose(drafts, Words::Users)?;
        if has_news {
            self.space.write(|commit| commit.tx().put_marks(Mark::Said, marks, now))?;
        }
        Ok(heard)
    }

    /// A statement is known by its turn, and by its time or else its conversation. Only there may it
    /// stand several times, so those are numbered.
    fn marks_of(&self, heard: &[Heard], turns: &[Turn]) -> Vec<String> {
        let (project, mut seen) = (self.space.caller.project(), HashMap::new());
        let mark = |Heard { turn, draft, .. }: &Heard| {
            let thread = self.request.thread.as_ref().filter(|_| draft.at.is_none());
            let said = json!([project, thread, draft.at, turns[*turn].text, draft.text]);
            let said = fingerprint(&said.to_string());
            let count = seen.entry(said.clone()).and_modify(|count| *count += 1).or_insert(1);
            format!("{said}:{count}")
        };
        heard.iter().map(mark).collect()
    }

    /// Finds what lasts in the user's turns.
    pub(super) fn listen(&mut self, turns: &[Turn]) -> Result<Vec<Heard>> {
        let pending = self.pending_proposal(turns)?;
        let mut heard = Vec::new();
        for (place, turn) in turns.iter().enumerate().filter(|(_, turn)| turn.by_user) {
            let found = finder::find(&self.space, &turn.text);
            let degraded =
                found.degraded.as_ref().filter(|_| self.space.services.encoder.is_some());
            self.report.warn(
                degraded.map(|cause| format!("only cue words were looked for, because {cause}")),
            );
            let mut keep = |text: &str, kind, trigger, is_decision| {
                let (kind, source, at) = (Some(kind), Some(Source::User), turn.at);
                let draft = Draft { kind, source, trigger, at, ..Draft::new(text) };
                heard.push(Heard { turn: place, draft, is_decision, was_learnt: false });
            };
            let reply =
                turns[..place].last().filter(|before| !before.by_user).map(|before| &*before.text);
            let proposal =
                if place == 0 { pending.as_deref() } else { reply.and_then(wording::proposal) };
            let agreed = match (proposal, reply) {
                (Some(proposal), _) if found.accepts || found.confirms => Some((AGREED, proposal)),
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
            if self.request.facts_only && turns.len() == 1 {
                rest_of_note(&turn.text, &found)
                    .for_each(|said| keep(said, Kind::Fact, None, false));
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

/// A message on its own is a note that a program chose to save, such as "Loves hiking", which nobody
/// would say in a conversation. These are its statements that were not `found`.
fn rest_of_note<'a>(note: &'a str, found: &Found<'_>) -> impl Iterator<Item = &'a str> {
    let sentences =
        if note.len() <= NOTE_BYTES { wording::own_sentences(note) } else { Vec::new() };
    sentences.into_iter().filter(|sentence| {
        let covers =
            |one: &Finding<'_>| one.sentences.contains(sentence) || sentence.contains(one.words);
        !found.findings.iter().any(|one| one.is_sure && covers(one))
            && !wording::is_request(sentence)
            && !wording::asks_to_forget(sentence)
            && !wording::is_small_talk(sentence)
    })
}
