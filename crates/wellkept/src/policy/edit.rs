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

/// `memory` naming its files by their new paths; `None` unless renames are all that make it stale.
pub(crate) fn follow_renames(memory: &Memory) -> Option<Memory> {
    let mut new = memory.clone();
    let Memory { text, why, applies, origin, anchors, .. } = &mut new;
    for anchor in anchors.iter_mut().filter(|anchor| anchor.problem().is_some()) {
        let path = anchor.renamed_to.take()?;
        let old = std::mem::replace(&mut anchor.name, path.clone());
        (anchor.lost, anchor.seen_in) = (false, None);
        let texts = match anchor.follows_origin() {
            true => Vec::from_iter(origin.as_mut().map(|origin| &mut origin.uri)),
            false => [&mut *text].into_iter().chain(&mut *why).chain(&mut *applies).collect(),
        };
        texts.into_iter().for_each(|text| *text = rename(text, &old, &path));
    }
    (new != *memory).then_some(new)
}

/// `text` with the path `old` changed wherever it stands whole. A folder such as `docs` may also be a
/// word, so it counts only before a slash.
fn rename(text: &str, old: &str, new: &str) -> String {
    let continues = |letter: char| letter.is_alphanumeric() || matches!(letter, '_' | '-');
    let (mut renamed, mut from) = (String::new(), 0);
    for (at, _) in text.match_indices(old) {
        let (before, after) = (&text[..at], &text[at + old.len()..]);
        let is_path = old.contains(['/', '.']) || after.starts_with(['/', '`']) || old == text;
        let is_whole =
            !before.trim_end_matches("./").ends_with(|letter| continues(letter) || letter == '/')
                && !after.trim_start_matches('.').starts_with(continues);
        if is_path && is_whole {
            renamed.extend([&text[from..at], new]);
            from = at + old.len();
        }
    }
    renamed + &text[from..]
}

/// `memory` with no trace of why it was archived.
pub(crate) fn unarchived(memory: Memory) -> Memory {
    let (archived_because, archived_by, superseded_by, duplicate_of, valid_until) =
        Default::default();
    Memory { archived_because, archived_by, superseded_by, duplicate_of, valid_until, ..memory }
}

/// Resolves the relative dates in the text. In a fact, "until Friday" also sets the expiry, as "away
/// this week" does in the profile too, and that phrase is returned.
pub(crate) fn resolve_dates(memory: &mut Memory) -> Option<String> {
    let said = memory.said();
    memory.dates = dates::resolve(&memory.text, &said);
    let until = match memory.kind {
        _ if memory.expires.is_some() => None,
        Kind::Fact => dates::end(&memory.text, &said),
        Kind::Profile => dates::end_of_state(&memory.text, &said),
        _ => None,
    }?;
    let end = until.to.to_datetime(Time::constant(23, 59, 59, 0));
    memory.expires = Some(said.time_zone().to_timestamp(end).ok()?);
    Some(until.phrase)
}
