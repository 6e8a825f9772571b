//! Reading memories by id or in order, as the caller is allowed to see them.

use serde::{Deserialize, Serialize};

use super::{Context, anchors, present::present, team::Spaces, timeline, usage};
use crate::{
    domain::{Error, ErrorCode, Kind, Memory, Moment, Result, Status, Writer, close_intervals},
    policy::Caller,
    search::lookup,
    store::{Selection, Tx},
};

/// Which memories [`Space::list`](crate::Space::list) returns. The default is every active one that the current
/// project sees.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(default)]
#[non_exhaustive]
pub struct Filter {
    /// Only this kind. Files are listed only when asked for.
    pub kind: Option<Kind>,
    /// Defaults to active.
    pub status: Option<Status>,
    /// Only memories with all of these tags.
    pub tags: Vec<String>,
    /// Look in every project, not only the current one.
    pub all_projects: bool,
    /// Only what was true at this time, as it stood then. It takes the place of `status`.
    pub as_of: Option<Moment>,
    /// At most this many.
    pub limit: Option<usize>,
    /// Go on from the `next` of an earlier page.
    pub after: Option<String>,
}

/// A page of memories, the newest first.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub struct Page {
    /// The memories.
    pub memories: Vec<Memory>,
    /// If there are more, the value for [`Filter::after`].
    pub next: Option<String>,
}

pub(crate) fn show(cx: &Context, id: &str) -> Result<Memory> {
    let spaces = Spaces::of(cx);
    let show_in = |space: &Context| {
        let (seq, mut memory) = space.read(|tx| {
            let record = lookup::memory(tx, &space.caller, id)?;
            Ok((record.seq, present(tx, &space.caller, record)?))
        })?;
        if cx.caller.writer() == Writer::Agent && memory.status == Status::Active {
            usage::record(space, [seq]);
        }
        anchors::check(cx, [&mut memory]);
        spaces.mark(&mut memory).map(|()| memory)
    };
    spaces[1..].iter().fold(show_in(cx), |found, other| match found {
        Err(error) if error.code() == ErrorCode::NotFound => show_in(other),
        found => found,
    })
}

pub(crate) fn history(tx: &mut Tx<'_>, caller: &Caller, id: &str) -> Result<Vec<Memory>> {
    let record = lookup::memory(tx, caller, id)?;
    let mut versions = tx.versions(record.seq)?;
    versions.retain(|version| caller.may_see(version));
    close_intervals(&mut versions, &record.memory, caller.now().timestamp());
    versions.push(present(tx, caller, record)?);
    Ok(versions)
}

pub(crate) fn list(tx: &mut Tx<'_>, caller: &Caller, filter: &Filter) -> Result<Page> {
    let beyond = filter.after.as_deref().map(str::parse).transpose().map_err(|_| {
        Error::invalid("`after` is not the `next` of an earlier page; start again without it")
    })?;
    let as_of = filter.as_of.map(|time| time.end(caller.now().time_zone()).timestamp());
    if as_of.is_some() && filter.status.is_some_and(|status| status != Status::Active) {
        return Err(Error::invalid("`as_of` lists what was true then; leave out `status`"));
    }
    let status = as_of.is_none().then(|| filter.status.unwrap_or(Status::Active));
    let mut selection =
        Selection { status, kind: filter.kind, beyond, newest_first: true, project: None };
    let (mut memories, mut last) = (Vec::new(), beyond);
    while let Some(records) = tx.next_page(&mut selection)? {
        for record in records {
            let before = last.replace(record.seq);
            if !filter.admits(caller, &record.memory) {
                continue;
            }
            let memory = match as_of {
                Some(time) => timeline::value_at(tx, caller, record, time)?,
                None => Some(present(tx, caller, record)?),
            };
            if memory.is_some() && Some(memories.len()) == filter.limit {
                return Ok(Page { memories, next: before.map(|seq| seq.to_string()) });
            }
            memories.extend(memory);
        }
    }
    Ok(Page { memories, next: None })
}

impl Filter {
    fn admits(&self, caller: &Caller, memory: &Memory) -> bool {
        let tagged = |wanted: &String| {
            memory.tags.iter().any(|tag| tag.to_lowercase() == wanted.trim().to_lowercase())
        };
        caller.may_see(memory)
            && (memory.kind != Kind::File || self.kind.is_some())
            && (self.all_projects || caller.is_in_project_of(memory))
            && self.tags.iter().all(tagged)
    }
}
