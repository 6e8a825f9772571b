//! What a person looks through: an overview, counted pages, and one fact over time.

use std::cmp::Reverse;

use jiff::Timestamp;

use super::{Context, present::present, timeline};
use crate::{
    domain::{Kind, Memory, Moment, Result, Status},
    policy::Caller,
    search::lookup,
    store::{Record, Selection, Tx},
};

/// How many of the profile, and of the rules, an overview reads from each space.
const MOST_STANDING: usize = 20;

const MOST_RECENT: usize = 10;

/// How far back the value before a recent one is looked for. Versions that change a detail lie between.
const VERSIONS_BACK: usize = 10;

/// What agents are told of a user, and what changed last. Its cost does not grow with the space.
#[derive(Debug, Default)]
pub struct Overview {
    /// The latest of the profile.
    pub profile: Vec<Memory>,
    /// The latest rules of every project, and then those of the shared space.
    pub rules: Vec<Memory>,
    /// The kinds, of those two, that may have more than is here.
    pub cut_short: Vec<Kind>,
    /// The claims that changed last, each with the value whose place it took.
    pub recent: Vec<(Memory, Option<Memory>)>,
}

/// Which memories to page through. Files are never among them.
#[derive(Clone, Debug, Default)]
pub struct Browse {
    /// Only this kind.
    pub kind: Option<Kind>,
    /// Only this project's, or with `Some(None)` only those of no project.
    pub project: Option<Option<String>>,
    /// The archive, and not what is in use.
    pub archived: bool,
    /// Only the tenant's shared memories, which otherwise follow the caller's own.
    pub only_shared: bool,
    /// What was true at this time, as it stood then. It takes the place of `archived`.
    pub as_of: Option<Moment>,
    /// Pass over this many, from the newest.
    pub offset: usize,
    /// At most this many.
    pub limit: usize,
}

pub(crate) fn overview(cx: &Context) -> Result<Overview> {
    cx.caller.require_person("see the overview")?;
    let mut overview = Overview::default();
    let Overview { profile, rules, cut_short, .. } = &mut overview;
    for space in cx.with_shared() {
        for (kind, all) in [(Kind::Profile, &mut *profile), (Kind::Rule, &mut *rules)] {
            space.read(|tx| {
                let mut records = tx.latest_claims(kind, MOST_STANDING + 1)?;
                cut_short.extend(records.drain(records.len().min(MOST_STANDING)..).map(|_| kind));
                for record in in_force(&space.caller, records) {
                    all.push(present(tx, &space.caller, record)?);
                }
                Ok(())
            })?;
        }
    }
    Ok(Overview { recent: cx.read(|tx| recent(tx, &cx.caller))?, ..overview })
}

fn recent(tx: &mut Tx<'_>, caller: &Caller) -> Result<Vec<(Memory, Option<Memory>)>> {
    let mut records = Vec::new();
    for kind in Kind::ALL.iter().filter(|kind| kind.is_claim()) {
        records.extend(tx.latest_claims(*kind, MOST_RECENT)?);
    }
    records.sort_by_key(|record| Reverse((record.memory.updated, record.seq)));
    let with_earlier = |record| {
        let before = timeline::earlier(tx, caller, &record, VERSIONS_BACK)?.into_iter().next();
        Ok((present(tx, caller, record)?, before.map(|before| before.memory)))
    };
    in_force(caller, records).take(MOST_RECENT).map(with_earlier).collect()
}

fn in_force(caller: &Caller, records: Vec<Record>) -> impl Iterator<Item = Record> {
    let now = caller.now().timestamp();
    records.into_iter().filter(move |record| !record.memory.is_expired(now))
}

/// How many memories there are in all, and those of one page.
pub(crate) fn browse(cx: &Context, request: &Browse) -> Result<(usize, Vec<Memory>)> {
    cx.caller.require_person("browse")?;
    let as_of = request.as_of.map(|time| time.end(cx.caller.now().time_zone()).timestamp());
    let is_archive = request.archived && as_of.is_none();
    let mut spaces = if is_archive { vec![cx.clone()] } else { cx.with_shared() };
    spaces.retain(|space| !request.only_shared || space.caller.space.user().is_none());
    let selection = Selection {
        status: Some(if is_archive { Status::Archived } else { Status::Active }),
        kind: request.kind,
        project: request.project.as_ref().map(Option::as_deref),
        newest_first: true,
        beyond: None,
    };

    let (mut total, mut memories) = (0, Vec::new());
    for space in spaces {
        let (skip, most) = (request.offset.saturating_sub(total), request.limit - memories.len());
        let caller = &space.caller;
        let (count, page) = space.read(|tx| match as_of {
            Some(time) => page_at(tx, caller, selection, time, (skip, most)),
            None => {
                let (count, records) = tx.counted_page(selection, skip, most)?;
                let page = records.into_iter().map(|record| present(tx, caller, record));
                Ok((count, page.collect::<Result<_>>()?))
            }
        })?;
        total += count;
        memories.extend(page.into_iter().filter(|memory| caller.may_see(memory)));
    }
    Ok((total, memories))
}

/// No index has the past, so every memory is read.
fn page_at(
    tx: &mut Tx<'_>,
    caller: &Caller,
    selection: Selection<'_>,
    time: Timestamp,
    (skip, most): (usize, usize),
) -> Result<(usize, Vec<Memory>)> {
    let (mut count, mut page) = (0, Vec::new());
    tx.visit(Selection { status: None, ..selection }, |tx, record| {
        if record.memory.kind != Kind::File
            && let Some(memory) = timeline::value_at(tx, caller, record, time)?
        {
            page.extend((count >= skip && page.len() < most).then_some(memory));
            count += 1;
        }
        Ok(())
    })?;
    Ok((count, page))
}

/// Every value of the fact that `id` is one value of, the latest first.
pub(crate) fn timeline(tx: &mut Tx<'_>, caller: &Caller, id: &str) -> Result<Vec<Memory>> {
    caller.require_person("see a timeline")?;
    let record = lookup::memory(tx, caller, id)?;
    let last = timeline::successor_by(tx, record.clone(), Timestamp::MAX)?.unwrap_or(record);
    let mut values = timeline::values(tx, caller, &last, usize::MAX)?;
    values.truncate(1);
    values.extend(
        timeline::earlier(tx, caller, &last, usize::MAX)?.into_iter().map(|one| one.memory),
    );
    Ok(values)
}
