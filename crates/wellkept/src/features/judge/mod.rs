//! Noticing that a fact has changed: each new claim is put to the judge beside its neighbours.
//!
//! A claim waits in the store from the moment that it is written until that is done, so one whose
//! writer died, or had no judge yet, is judged by [`catch_up`], and no pair is judged twice.

mod backlog;
mod second_opinion;

use std::time::Instant;

pub(crate) use self::{
    backlog::{CaughtUp, catch_up, waiting},
    second_opinion::settle_marks,
};
use super::Context;
use crate::{
    commit::{Effect, Judgement},
    domain::{
        Error, Result, Status,
        model::{Judge, Relation},
    },
    policy::{authority, pairs},
    search::{self, Neighbour, index},
    store::{Access, Record, Seq, Tx},
};

/// A writer reads each related memory, so there are few.
const MOST_RELATED: usize = 3;

/// What came of comparing one memory with its neighbours.
#[derive(Default)]
pub(super) struct Compared {
    pub(super) effects: Vec<Effect>,
    /// Its neighbours on the same subject, as they were before any verdict.
    pub(super) related: Vec<Record>,
    /// Why it still waits for the judge, although it has neighbours.
    pub(super) put_off: Option<Error>,
}

/// Compares a memory that was just written. The write is safe by then, whatever happens here.
pub(super) fn written(cx: &Context, seq: Seq) -> Result<Compared> {
    compare(cx, seq, |_| true)
}

/// As [`written`], for one of several that were written together. Those that follow it will meet it
/// in their turn.
pub(super) fn written_before(cx: &Context, seq: Seq, later: &[Seq]) -> Result<Compared> {
    compare(cx, seq, |other| !later.contains(&other))
}

/// The warning for a write that still waits for the judge.
pub(super) fn put_off(cause: &Error) -> String {
    format!(
        "whether this changes a fact is judged later, since {cause}; `wellkept upkeep` does so now"
    )
}

/// Compares a memory with those of its neighbours that `admits` accepts.
fn compare(cx: &Context, seq: Seq, admits: impl Fn(Seq) -> bool) -> Result<Compared> {
    let (near, has_vector) = index::retrying(|| {
        let view = cx.index().view()?;
        let Some(card) = view.card(seq)? else { return Ok((Vec::new(), false)) };
        let (now, admits) = (cx.caller.now().timestamp(), |other| other != seq && admits(other));
        Ok((
            search::neighbours(&view, &card, card.facts.project, now, admits)?,
            card.model.is_some(),
        ))
    })?;
    // Its neighbours by meaning are not known until it has a vector.
    let is_encoded = cx.services.encoder.is_none() || has_vector;
    let judge = cx.services.judge.as_deref().filter(|_| is_encoded);
    if near.is_empty() && judge.is_none() {
        return Ok(Compared::default());
    }
    let Some(case) = cx.read(|tx| Case::read(tx, seq, &near))? else {
        return Ok(Compared::default());
    };
    let mut compared = Compared::default();
    if let Some(judge) = judge.filter(|_| case.is_waiting) {
        let (activity, began) = (&cx.services.activity, Instant::now());
        match case.put_to(judge) {
            Ok(verdicts) => {
                activity.pairs_judged.add(case.rivals.len() as u64);
                activity.judging_microseconds.add(began.elapsed().as_micros() as u64);
                compared.effects = case.close(cx, &judge.identity(), verdicts)?;
            }
            Err(error) => {
                activity.judgements_put_off.add(1);
                compared.put_off = Some(error);
            }
        }
    }
    let is_seen = |other: &Record| cx.caller.is_in_project_of(&other.memory);
    compared.related = case.related.into_iter().filter(is_seen).take(MOST_RELATED).collect();
    Ok(compared)
}

/// A memory and its neighbours, from one snapshot.
struct Case {
    subject: Record,
    related: Vec<Record>,
    /// The neighbours on which there is no verdict yet.
    rivals: Vec<Record>,
    is_waiting: bool,
    /// The change at which the snapshot was taken.
    seen: i64,
}

impl Case {
    fn read(tx: &mut Tx<'_>, seq: Seq, near: &[Neighbour]) -> Result<Option<Self>> {
        let is_active = |record: &Record| record.memory.status == Status::Active;
        let Some(subject) = tx.memory(seq)?.filter(is_active) else { return Ok(None) };
        let mut verdicts = if near.is_empty() { Vec::new() } else { tx.flags_about(seq)? };
        verdicts.retain(|flag| flag.is_about_pair() && (flag.judge.is_some() || !flag.open));
        let (mut related, mut rivals) = (Vec::new(), Vec::new());
        for neighbour in near {
            let Some(other) = tx.memory(neighbour.seq)?.filter(is_active) else { continue };
            related.extend(neighbour.is_related().then(|| other.clone()));
            if pairs::are_comparable(&subject.memory, &other.memory)
                && !verdicts.iter().any(|flag| flag.names(other.seq))
            {
                rivals.push(other);
            }
        }
        let (is_waiting, seen) = (tx.is_unjudged(seq)?, tx.change);
        Ok(Some(Self { subject, related, rivals, is_waiting, seen }))
    }

    /// The verdicts that call for something, restatements first.
    fn put_to(&self, judge: &dyn Judge) -> Result<Vec<(&Record, Relation)>> {
        if self.rivals.is_empty() {
            return Ok(Vec::new());
        }
        if !judge.is_ready() {
            return Err(Error::unavailable("the judge's model has not been fetched yet"));
        }
        let text = &self.subject.memory.text;
        let (later, earlier): (Vec<_>, Vec<_>) =
            self.rivals.iter().partition(|rival| self.precedes(rival));
        let olders: Vec<_> = earlier.iter().map(|older| older.memory.text.as_str()).collect();
        let mut verdicts: Vec<_> = earlier.into_iter().zip(judge.compare(text, &olders)?).collect();
        for newer in later {
            verdicts.extend([newer].into_iter().zip(judge.compare(&newer.memory.text, &[text])?));
        }
        verdicts.retain(|(_, relation)| *relation != Relation::Beside);
        verdicts.sort_by_key(|(_, relation)| *relation != Relation::Same);
        Ok(verdicts)
    }

    /// Whether the subject was said before `rival`, whichever arrived first.
    fn precedes(&self, rival: &Record) -> bool {
        authority::was_said_before(&self.subject.memory, &rival.memory)
    }

    /// Carries out the verdicts and ends the subject's wait, all or nothing.
    fn close(
        &self,
        cx: &Context,
        judge: &str,
        verdicts: Vec<(&Record, Relation)>,
    ) -> Result<Vec<Effect>> {
        if verdicts.is_empty() {
            let mut tx = cx.store().begin(Access::Derive)?;
            tx.set_judged(self.subject.seq, self.seen)?;
            return tx.commit_unless_new().map(|()| Vec::new());
        }
        cx.in_background("judge").write(|commit| {
            let (mut effects, mut subject) = (Vec::new(), self.subject.clone());
            for (rival, relation) in verdicts {
                let (newer, older) =
                    if self.precedes(rival) { (rival, &subject) } else { (&subject, rival) };
                let effect = commit.submit(Judgement { newer, older, relation, judge })?;
                // What a restatement ends, the memory that it was folded into ends.
                if let Some(Effect::Folded { kept, .. }) = &effect {
                    subject = Record::clone(kept);
                }
                effects.extend(effect);
            }
            commit.tx().set_judged(self.subject.seq, self.seen)?;
            Ok(effects)
        })
    }
}
