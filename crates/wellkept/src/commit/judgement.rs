//! Carrying out a judge's verdict on a pair, and overruling one.

use super::{
    Change, Commit,
    gate::{self, Secrets},
};
use crate::{
    domain::{Id, Kind, Link, LinkKind, Memory, Reason, Result, Status, Writer, model::Relation},
    policy::{
        authority::{self, Act, Authority, Verdict},
        merge,
        pairs::{self, Ruling, Side},
    },
    store::{Action, Counter, Flag, Record, Seq, Usage},
};

/// A verdict on two memories as they were read. It takes the place of an open one, and comes to
/// nothing if either has changed since, or if the pair was settled before.
pub(crate) struct Judgement<'a> {
    pub(crate) newer: &'a Record,
    pub(crate) older: &'a Record,
    pub(crate) relation: Relation,
    pub(crate) judge: &'a str,
}

/// What a verdict did.
pub(crate) enum Effect {
    Superseded(Record),
    Marked(Record),
    Folded { kept: Box<Record>, folded: Record },
}

impl Change for Judgement<'_> {
    type Applied = Option<Effect>;

    fn act(&self) -> Act<'_> {
        Act::Judge
    }

    fn apply(self, _: Verdict, commit: &mut Commit<'_>) -> Result<Option<Effect>> {
        let (Some(newer), Some(older)) = (reread(commit, self.newer)?, reread(commit, self.older)?)
        else {
            return Ok(None);
        };
        let earlier = commit.flag_between(newer.seq, older.seq)?;
        if earlier.as_ref().is_some_and(|flag| !flag.open) {
            return Ok(None);
        }
        let fresh = Flag::new(Reason::Contradiction, newer.seq, Some(older.seq), commit.now);
        // Two machines that judge one pair then store one verdict.
        let of_pair = || Id::of_pair("verdict", newer.memory.id, older.memory.id);
        let id = earlier.as_ref().map_or_else(of_pair, |flag| flag.id);
        let verdict = Flag { id, judge: Some(self.judge.to_owned()), open: false, ..fresh };
        let ruling = pairs::rule(&newer.memory, &older.memory, self.relation);
        let was_marked = earlier.is_some_and(|flag| flag.judge.is_some());
        let (winner, loser) = match ruling {
            Some(Ruling::Mark(Side::Newer) | Ruling::Fold(Side::Newer)) => (older, newer),
            _ => (newer, older),
        };
        let verdict = Flag { seq: winner.seq, other: Some(loser.seq), ..verdict };
        match ruling {
            Some(Ruling::Supersede | Ruling::Mark(_)) if !was_marked => {
                commit.tally(Counter::Noticed)?
            }
            None if was_marked => commit.tally(Counter::Undone)?,
            _ => {}
        }
        Ok(match ruling {
            Some(Ruling::Supersede) => {
                commit.tx.put_flag(&verdict)?;
                Some(Effect::Superseded(supersede(commit, loser, winner)?))
            }
            Some(Ruling::Mark(_)) => {
                commit.tx.put_flag(&Flag { open: true, ..verdict })?;
                Some(Effect::Marked(loser))
            }
            Some(Ruling::Fold(_)) => {
                commit.tx.put_flag(&Flag { reason: Reason::Duplicate, ..verdict })?;
                Some(fold(commit, loser, winner)?)
            }
            Some(Ruling::Order) => {
                let (source, target) = (winner.memory.id, loser.memory.id);
                commit.tx.put_link(Link { source, kind: LinkKind::Follows, target })?;
                None
            }
            None if was_marked => commit.tx.put_flag(&verdict).map(|()| None)?,
            None => None,
        })
    }
}

/// The memory as it now stands, if it is in use and says what it said.
fn reread(commit: &mut Commit<'_>, read: &Record) -> Result<Option<Record>> {
    let stands = |Record { memory, .. }: &Record| {
        memory.status == Status::Active && memory.text == read.memory.text
    };
    Ok(commit.tx.memory(read.seq)?.filter(stands))
}

fn supersede(commit: &mut Commit<'_>, older: Record, mut newer: Record) -> Result<Record> {
    // The profile is always briefed and never idles out, and a fact that changes stays in it.
    if (older.memory.kind, newer.memory.kind) == (Kind::Profile, Kind::Fact) {
        newer.memory.kind = Kind::Profile;
        newer = commit.amend(newer, Action::Updated)?;
    }
    hand_over_marks(commit, older.seq, newer.seq)?;
    commit.drop_overtaken(older.seq, &newer.memory)?;
    let by = answerable(&newer.memory);
    let successor = match older.seq > newer.seq {
        true => place_in_line(commit, &older.memory, newer.memory)?,
        false => newer.memory,
    };
    commit.supersede_for(by, older, &successor)
}

/// Finds the place of a value that arrived `late` in the line that leads to `current`: it ends the
/// value said before it, and is ended by the one said after it, which is returned.
fn place_in_line(commit: &mut Commit<'_>, late: &Memory, current: Memory) -> Result<Memory> {
    let mut successor = current;
    // Several predecessors may be on several subjects, and then there is no one line.
    while let Ok([before]) = <[_; 1]>::try_from(commit.tx.predecessors(successor.id)?)
        && before.memory.updated <= late.created
        && before.memory.at < successor.at
    {
        if before.memory.at <= late.at {
            redirect(commit, before, late)?;
            break;
        }
        successor = before.memory;
    }
    Ok(successor)
}

fn fold(commit: &mut Commit<'_>, folded: Record, kept: Record) -> Result<Effect> {
    let (old, repeat) = (&kept.memory, &folded.memory);
    let mut memory = match authority::may_replace(repeat, old) {
        true => merge::reinforce(old, repeat),
        false => old.clone(),
    };
    // What was put together from two memories can be past a limit.
    if gate::screen(&mut memory, &commit.caller.settings.limits, Secrets::Refuse).is_err() {
        memory = old.clone();
    }
    if repeat.at > memory.last_said() && authority::is_as_weighty(repeat, old) {
        memory.said_again = Some(repeat.at);
    }
    let kept = commit.amend(Record { memory, ..kept }, Action::Updated)?;
    commit.tx.add_usage(kept.seq, Usage::once(commit.now))?;
    hand_over_marks(commit, folded.seq, kept.seq)?;
    for predecessor in commit.tx.predecessors(folded.memory.id)? {
        redirect(commit, predecessor, &kept.memory)?;
    }
    let folded = commit.merge_for(answerable(&folded.memory), folded, kept.memory.id)?;
    Ok(Effect::Folded { kept: Box::new(kept), folded })
}

/// Gives a superseded memory another successor.
fn redirect(commit: &mut Commit<'_>, record: Record, successor: &Memory) -> Result<()> {
    let (by, end) =
        (record.memory.archived_by.unwrap_or(Writer::Person), record.memory.valid_until);
    let at = end.map_or(successor.at, |end| end.min(successor.at));
    commit.supersede_for(by, record, &Memory { at, ..successor.clone() }).map(drop)
}

/// What one memory has marked as outdated stays so when another takes its place.
fn hand_over_marks(commit: &mut Commit<'_>, from: Seq, to: Seq) -> Result<()> {
    for flag in commit.tx.flags_about(from)? {
        if let Some(marked) = flag.other.filter(|other| ![from, to].contains(other))
            && flag.marks(marked)
            && commit.flag_between(to, marked)?.is_none()
        {
            commit.tx.put_flag(&Flag { seq: to, ..flag })?;
        }
    }
    Ok(())
}

/// Who answers for a verdict that rests on `memory`, and so who may undo it.
fn answerable(memory: &Memory) -> Writer {
    if Authority::of(memory).is_protected() { Writer::Person } else { Writer::Agent }
}

/// Says for good that a memory holds beside the one that has marked it as outdated.
pub(crate) struct Overrule {
    pub(crate) mark: Flag,
    pub(crate) likelier: Memory,
}

impl Change for Overrule {
    type Applied = ();

    fn act(&self) -> Act<'_> {
        Act::Overrule(&self.likelier)
    }

    fn apply(self, _: Verdict, commit: &mut Commit<'_>) -> Result<()> {
        commit.tx.put_flag(&Flag { open: false, ..self.mark })?;
        commit.tally(Counter::Undone)
    }
}

impl Commit<'_> {
    /// Turns round the marks on `stored` where `repeat`, which says it again, is now the last word.
    pub(super) fn reconsider_marks(&mut self, stored: Seq, repeat: &Memory) -> Result<()> {
        for mark in self.tx.flags_about(stored)?.into_iter().filter(|flag| flag.marks(stored)) {
            let rival = self.tx.linked_memory(mark.seq)?.memory;
            if !authority::was_said_before(repeat, &rival) && pairs::is_likelier(repeat, &rival) {
                self.tx.put_flag(&Flag { seq: stored, other: Some(mark.seq), ..mark })?;
            }
        }
        Ok(())
    }

    fn flag_between(&mut self, one: Seq, other: Seq) -> Result<Option<Flag>> {
        let flags = self.tx.flags_about(one)?;
        Ok(flags.into_iter().find(|flag| flag.is_about_pair() && flag.names(other)))
    }
}
