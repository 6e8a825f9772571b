//! What an edit, or a return to an earlier version, makes of a memory.

use jiff::{Timestamp, civil::Time};

use super::Caller;
use crate::{
    domain::{Edit, Kind, Memory},
    language::dates,
};

/// `old` with the fields that `edit` names changed. It is not yet screened.
pub(crate) fn apply(caller: &Caller, old: &Memory, edit: Edit) -> Memory {
    let now = caller.now();
    let mut new = old.clone();
    if let Some(text) = edit.text.filter(|text| *text != old.text) {
        new.text = text;
        new.source = caller.usual_source();
        // An episode happened when it did, however it is reworded.
        if old.kind.is_claim() {
            (new.at, new.utc_offset) = (now.timestamp(), now.offset().seconds());
            new.undated = true;
        }
    }
    if let Some(at) = edit.at.map(|at| at.start(now.time_zone())) {
        (new.at, new.utc_offset, new.undated) = (at.timestamp(), at.offset().seconds(), false);
    }
    new.kind = edit.kind.unwrap_or(new.kind);
    new.source = edit.source.unwrap_or(new.source);
    new.pinned = edit.pinned.unwrap_or(new.pinned);
    new.key = edit.key.or(new.key);
    new.title = edit.title.or(new.title);
    new.why = edit.why.or(new.why);
    new.applies = edit.applies.or(new.applies);
    new.project = edit.project.or(new.project);
    new.tags = edit.tags.unwrap_or(new.tags);
    new.fields = edit.fields.unwrap_or(new.fields);
    new.origin = edit.origin.unwrap_or(new.origin);

    if (&new.text, new.at) != (&old.text, old.at) {
        new.said_again = None;
        // An expiry that was read from the old words goes with them.
        let mut unbounded = Memory { expires: None, ..old.clone() };
        resolve_dates(&mut unbounded);
        new.expires = old.expires.filter(|_| unbounded.expires != old.expires);
        resolve_dates(&mut new);
    }
    if let Some(expires) = edit.expires {
        new.expires = expires.map(|expires| expires.end(now.time_zone()).timestamp());
    }
    new
}

/// `current` saying what `earlier` said. Where it lives, how it stands and its pin do not go back.
pub(crate) fn revert(current: &Memory, earlier: Memory, now: Timestamp) -> Memory {
    let Memory { project, path, pinned, status, hold, .. } = current.clone();
    Memory {
        project,
        path,
        pinned,
        status,
        hold,
        expires: earlier.expires.filter(|expires| *expires >= now),
        ..unarchived(earlier)
    }
}

/// `memory` with no trace of why it was archived.
pub(crate) fn unarchived(memory: Memory) -> Memory {
    let (archived_because, archived_by, superseded_by, duplicate_of, valid_until) =
        Default::default();
    Memory { archived_because, archived_by, superseded_by, duplicate_of, valid_until, ..memory }
}

/// Resolves the relative dates in the text. In a fact, "until Friday" also sets the expiry, and
/// that phrase is returned.
pub(crate) fn resolve_dates(memory: &mut Memory) -> Option<String> {
    let said = memory.said();
    memory.dates = dates::resolve(&memory.text, &said);
    if memory.kind != Kind::Fact || memory.expires.is_some() {
        return None;
    }
    let until = dates::until(&memory.text, &said)?;
    let end = until.to.to_datetime(Time::constant(23, 59, 59, 0));
    memory.expires = Some(said.time_zone().to_timestamp(end).ok()?);
    Some(until.phrase)
}
