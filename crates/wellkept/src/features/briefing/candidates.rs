//! Which memories have a claim to a place in the briefing, and which claim is the stronger.

use std::{cmp::Reverse, collections::HashMap};

use jiff::Timestamp;

use crate::{
    domain::{Kind, Result, Source},
    features::{team::Spaces, timeline},
    policy::{Caller, authority::Authority, budget::Section},
    store::{Outline, Outlines, Record, Selection, Seq, Tx},
};

/// An agent that is not told of a correction makes the same mistake again.
const CORRECTION_MERIT: u32 = 4;

/// Whoever is not told of a change may go by the old value.
const CHANGE_MERIT: u32 = 1;

/// Each doubling of its uses earns a memory one, up to this. A single use may be chance.
const MOST_USE_MERIT: u32 = 4;

/// So many more of each sort are read than can be given, since some will be too long to fit.
const SPARE: usize = 200;

pub(super) struct Candidate {
    pub(super) outline: Outline,
    /// Its place among the [`Spaces`].
    pub(super) space: usize,
    pub(super) in_project: bool,
}

/// Where an entry stands in its section; smaller is earlier.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Order {
    /// What is marked as outdated follows the likelier memory.
    is_marked: bool,
    /// A person's, their own before the team's, the pinned, the better sourced.
    weight: (bool, bool, bool, Source),
    /// The closer to hand, the newer.
    nearness: (bool, Reverse<Timestamp>, usize, Reverse<Seq>),
}

impl Candidate {
    pub(super) fn section(&self) -> Section {
        match self.outline.kind {
            Kind::Rule => Section::Rules,
            Kind::Profile => Section::Profile,
            _ if self.outline.pinned => Section::Pinned,
            _ => Section::Index,
        }
    }

    pub(super) fn order(&self, is_marked: bool) -> Order {
        let Outline { pinned, source, updated, seq, .. } = self.outline;
        let weight = (!self.is_persons(), self.space == Spaces::TEAM, !pinned, source);
        let nearness = (!self.in_project, Reverse(updated), self.space, Reverse(seq));
        Order { is_marked, weight, nearness }
    }

    /// Whether a person wrote or approved it, so that nothing an agent writes may crowd it out.
    pub(super) fn is_persons(&self) -> bool {
        self.outline.authority.is_protected()
    }
}

/// What could be briefed.
pub(super) struct Candidates {
    /// The most important first: by section and weight, then by corrections and use. Age decides only
    /// among equals.
    pub(super) ranked: Vec<Candidate>,
    /// How many more there are, all behind more of their sort than could be given.
    pub(super) unread: usize,
}

/// The candidates of these spaces, for a briefing of at most `entries`.
pub(super) fn candidates(
    spaces: &Spaces,
    as_of: Option<Timestamp>,
    entries: usize,
) -> Result<Candidates> {
    let (mut ranked, mut unread) = (Vec::new(), 0);
    for (number, space) in spaces.iter().enumerate() {
        space.read(|tx| {
            if tx.change == 0 {
                return Ok(());
            }
            let (uses, successors) = (tx.repeated_uses()?, tx.successors()?);
            let favoured: Vec<_> = uses.keys().chain(&successors).copied().collect();
            // Any number of the team's may turn out to repeat the person's own.
            let latest =
                if number == Spaces::TEAM { usize::MAX } else { entries.saturating_add(SPARE) };
            let [local, global] = match as_of {
                Some(time) => {
                    outlines_at(tx, &space.caller, time)?.map(|read| Outlines { read, unread: 0 })
                }
                None => outlines(tx, &space.caller, latest, &favoured)?,
            };
            let merit = |Outline { seq, is_correction, .. }: &Outline| {
                u32::from(*is_correction) * CORRECTION_MERIT
                    + u32::from(successors.contains(seq)) * CHANGE_MERIT
                    + uses.get(seq).map_or(0, |uses| uses.ilog2().min(MOST_USE_MERIT))
            };
            for (outlines, in_project) in [(local, true), (global, false)] {
                let rank =
                    |outline| (merit(&outline), Candidate { outline, space: number, in_project });
                ranked.extend(outlines.read.into_iter().map(rank));
                unread += outlines.unread;
            }
            Ok(())
        })?;
    }
    let team = spaces.team.as_ref().map(|team| team.repeated(&spaces[0]));
    let repeated = team.transpose()?.unwrap_or_default();
    ranked.retain(|(_, one)| one.space != Spaces::TEAM || !repeated.contains(&one.outline.seq));
    ranked.sort_by_key(|(merit, candidate)| {
        let Order { weight, nearness, .. } = candidate.order(false);
        (candidate.section(), weight, Reverse(*merit), nearness)
    });
    Ok(Candidates { ranked: ranked.into_iter().map(|(_, candidate)| candidate).collect(), unread })
}

/// What is in force in the caller's project, and in every project.
fn outlines(
    tx: &mut Tx<'_>,
    caller: &Caller,
    latest: usize,
    favoured: &[Seq],
) -> Result<[Outlines; 2]> {
    let now = caller.now().timestamp();
    let hidden =
        caller.project().map(|own| tx.hidden_in(own, now)).transpose()?.unwrap_or_default();
    // What is hidden is read, so that it is not counted either.
    let with_hidden: Vec<_> = favoured.iter().chain(&hidden).copied().collect();
    let mut global = tx.outlines(None, now, latest.saturating_add(hidden.len()), &with_hidden)?;
    global.read.retain(|outline| !hidden.contains(&outline.seq));
    let mut of = |project: Option<&str>| {
        project.map_or(Ok(Outlines::default()), |_| tx.outlines(project, now, latest, favoured))
    };
    let parent = of(caller.parent.as_deref())?;
    global.read.extend(parent.read);
    global.unread += parent.unread;
    Ok([of(caller.project())?, global])
}

/// As [`outlines`], at `time`. No index has that, so every memory is read.
fn outlines_at(tx: &mut Tx<'_>, caller: &Caller, time: Timestamp) -> Result<[Vec<Outline>; 2]> {
    let (mut local, mut global, mut keys) = (Vec::new(), Vec::new(), HashMap::new());
    tx.visit(Selection::default(), |tx, record| {
        let (seq, memory) = (record.seq, &record.memory);
        if (memory.kind.is_claim() || memory.pinned)
            && caller.is_in_project_of(memory)
            && let Some(memory) = timeline::value_at(tx, caller, record, time)?
        {
            let (slot, is_local) = (memory.slot(), memory.project.is_some());
            let outline = Outline::of(&Record { seq, memory });
            if is_local {
                keys.extend(slot.map(|slot| (slot, outline.authority)));
                local.push(outline);
            } else {
                global.push((slot, outline));
            }
        }
        Ok(())
    })?;
    let is_hidden =
        |slot: &String, global| keys.get(slot).is_some_and(|own: &Authority| own.hides(global));
    global.retain(|(slot, outline)| {
        !slot.as_ref().is_some_and(|slot| is_hidden(slot, outline.authority))
    });
    Ok([local, global.into_iter().map(|(_, outline)| outline).collect()])
}
