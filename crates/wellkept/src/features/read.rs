//! Reading memories by id, by key or in order, as the caller is allowed to see them.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Context, anchors, present::present, team::Spaces, timeline, usage};
use crate::{
    domain::{
        Conditions, Error, ErrorCode, Kind, Memory, Moment, Result, Status, Writer, close_intervals,
    },
    policy::Caller,
    search::lookup,
    store::{Record, Selection, Tx},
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
    /// Only what was said in this conversation.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub thread: Option<String>,
    /// Only memories whose `fields` meet these.
    #[serde(rename = "where", skip_serializing_if = "Option::is_none")]
    pub conditions: Option<Conditions>,
    /// Look in every project, not only the current one.
    pub all_projects: bool,
    /// Only what was true at this time, as it stood then. It takes the place of `status`.
    pub as_of: Option<Moment>,
    /// Begin with the first that was stored.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub oldest_first: bool,
    /// Pass over this many.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub offset: Option<usize>,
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

/// Which values [`Space::field_values`](crate::Space::field_values) returns.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub struct FieldValues {
    /// The name of one of the `fields`.
    pub field: String,
    /// Only in memories of this kind.
    pub kind: Option<Kind>,
    /// Only in memories whose `fields` meet these.
    #[serde(rename = "where")]
    pub conditions: Option<Conditions>,
}

impl FieldValues {
    /// Every value of `field`.
    pub fn new(field: impl Into<String>) -> Self {
        Self { field: field.into(), ..Self::default() }
    }
}

pub(crate) fn show(cx: &Context, id: &str) -> Result<Memory> {
    show_found(cx, |tx, caller| lookup::memory(tx, caller, id))
}

pub(crate) fn show_key(cx: &Context, key: &str) -> Result<Memory> {
    show_found(cx, |tx, caller| lookup::key_holder(tx, caller, key))
}

/// What `find` finds in the first of the caller's spaces that has it.
fn show_found(
    cx: &Context,
    find: impl Fn(&mut Tx<'_>, &Caller) -> Result<Record>,
) -> Result<Memory> {
    let spaces = Spaces::of(cx);
    let show_in = |space: &Context| {
        let (seq, mut memory) = space.read(|tx| {
            let record = find(tx, &space.caller)?;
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
    let newest_first = !filter.oldest_first;
    let mut selection =
        Selection { status, kind: filter.kind, beyond, newest_first, project: None };
    let (mut memories, mut last, mut passed) = (Vec::new(), beyond, 0);
    while let Some(records) = tx.next_page(&mut selection)? {
        for record in records {
            let before = last.replace(record.seq);
            if !filter.admits(caller, &record.memory) {
                continue;
            }
            let is_wanted = |memory: &Memory| memory.matches(&filter.thread, &filter.conditions);
            let memory = match as_of {
                Some(time) => timeline::value_at(tx, caller, record, time)?.filter(is_wanted),
                None if is_wanted(&record.memory) => Some(present(tx, caller, record)?),
                None => None,
            };
            match memory {
                Some(_) if passed < filter.offset.unwrap_or(0) => passed += 1,
                Some(_) if Some(memories.len()) == filter.limit => {
                    return Ok(Page { memories, next: before.map(|seq| seq.to_string()) });
                }
                memory => memories.extend(memory),
            }
        }
    }
    Ok(Page { memories, next: None })
}

pub(crate) fn field_values(
    tx: &mut Tx<'_>,
    caller: &Caller,
    FieldValues { field, kind, conditions }: &FieldValues,
) -> Result<Vec<Value>> {
    let (mut values, mut seen) = (Vec::new(), HashSet::new());
    let filter = Filter { kind: *kind, ..Filter::default() };
    let active = Selection { status: Some(Status::Active), kind: *kind, ..Selection::default() };
    tx.visit(active, |_, Record { mut memory, .. }| {
        if memory.matches(&None, conditions) && filter.admits(caller, &memory) {
            values.extend(memory.fields.remove(field).filter(|value| seen.insert(value.clone())));
        }
        Ok(())
    })?;
    Ok(values)
}

impl Filter {
    fn admits(&self, caller: &Caller, memory: &Memory) -> bool {
        let tagged = |wanted: &String| {
            memory.tags.iter().any(|tag| tag.to_lowercase() == wanted.trim().to_lowercase())
        };
        // A program's data is gone when its time is up, whenever upkeep comes to archive it.
        let has_lapsed = (memory.kind, memory.status, self.as_of)
            == (Kind::Record, Status::Active, None)
            && memory.is_expired(caller.now().timestamp());
        !has_lapsed
            && (memory.kind != Kind::File || self.kind.is_some())
            && (self.all_projects || caller.is_in_project_of(memory))
            && self.tags.iter().all(tagged)
            && caller.may_see(memory)
    }
}
