//! What becomes of a new value beside a stored one. Nothing here looks at similarity: one digit
//! or name can be the whole point.

use crate::{
    domain::{AnchorKind, Kind, MOST_ANCHORS, Memory, Source, Writer},
    language::text,
};

/// Whether `new` says what `stored` says. Details that only one of them gives do not count.
pub(crate) fn same_value(stored: &Memory, new: &Memory) -> bool {
    text::normalise(&stored.text) == text::normalise(&new.text) && !details_clash(stored, new)
}

/// Whether both are records, and hold the very same.
pub(crate) fn same_record(stored: &Memory, new: &Memory) -> bool {
    [stored.kind, new.kind] == [Kind::Record; 2]
        && (&stored.text, &stored.fields) == (&new.text, &new.fields)
}

/// Whether both give a reason, a condition, an expiry or an exact value, and differ in it.
pub(crate) fn details_clash(stored: &Memory, new: &Memory) -> bool {
    differ(&stored.why, &new.why)
        || differ(&stored.applies, &new.applies)
        || stored.expires.zip(new.expires).is_some_and(|(a, b)| a != b)
        || new
            .fields
            .iter()
            .any(|(name, value)| stored.fields.get(name).is_some_and(|old| old != value))
}

/// Whether both are given, and are not the same words.
pub(super) fn differ(one: &Option<String>, other: &Option<String>) -> bool {
    one.as_ref().zip(other.as_ref()).is_some_and(|(a, b)| text::normalise(a) != text::normalise(b))
}

/// Whether the same words now name a later day that is still to come, as "the review is tomorrow"
/// does when it is said again next month.
pub(crate) fn postpones(stored: &Memory, new: &Memory) -> bool {
    let today = new.said().date();
    stored.dates.iter().zip(&new.dates).any(|(old, new)| new.to > old.to && new.to >= today)
}

/// `stored` with the standing that it gains when the user says it too.
pub(crate) fn confirm(stored: &Memory, new: &Memory) -> Memory {
    let mut memory = stored.clone();
    if new.source == Source::User {
        memory.source = Source::User;
        memory.approved |= (new.writer, stored.writer) == (Writer::Person, Writer::Agent);
    }
    memory
}

/// `stored` after `new` has repeated it: details that it lacked are filled in.
pub(crate) fn reinforce(stored: &Memory, new: &Memory) -> Memory {
    fn fill<T: Clone>(blank: &mut Option<T>, value: &Option<T>) {
        *blank = blank.take().or_else(|| value.clone());
    }
    let mut memory = confirm(stored, new);
    fill(&mut memory.key, &new.key);
    fill(&mut memory.title, &new.title);
    fill(&mut memory.why, &new.why);
    fill(&mut memory.applies, &new.applies);
    fill(&mut memory.origin, &new.origin);
    refresh_anchors(&mut memory, new);
    fill(&mut memory.expires, &new.expires);
    memory.pinned |= new.pinned;
    if memory.kind.is_claim() && !new.undated && new.at > memory.last_said() {
        memory.said_again = Some(new.at);
    }
    let known = |tag: &&String| stored.tags.iter().any(|old| old.eq_ignore_ascii_case(tag));
    memory.tags.extend(new.tags.iter().filter(|tag| !known(tag)).cloned());
    for (name, value) in &new.fields {
        memory.fields.entry(name).or_insert_with(|| value.clone());
    }
    memory
}

/// Takes over what a repeat of `stored` has just seen: whoever says it again after reading the
/// changed origin vouches for it. What is gone stays gone, since the text still names it.
fn refresh_anchors(stored: &mut Memory, repeat: &Memory) {
    let same_origin = match (&mut stored.origin, &repeat.origin) {
        (Some(origin), Some(read)) if origin.uri == read.uri => {
            if read.revision.is_some() && read.revision != origin.revision {
                origin.revision.clone_from(&read.revision);
                stored.anchors.retain(|anchor| anchor.kind != AnchorKind::Revision);
            }
            true
        }
        _ => false,
    };
    for seen in repeat.anchors.iter().filter(|seen| same_origin || !seen.follows_origin()) {
        let is_full = stored.anchors.len() >= MOST_ANCHORS;
        match stored.anchors.iter_mut().find(|anchor| anchor.is(seen)) {
            Some(anchor) if anchor.checkout == seen.checkout => anchor.clone_from(seen),
            None if !is_full => stored.anchors.push(seen.clone()),
            _ => {}
        }
    }
}

/// Gives a new value its predecessor's place: project and pin, and unless it has its own, key and tags.
pub(crate) fn inherit(new: &mut Memory, old: &Memory) {
    new.project = old.project.clone().filter(|_| new.kind != Kind::Profile);
    new.key = new.key.take().or_else(|| old.key.clone());
    new.pinned |= old.pinned;
    if new.tags.is_empty() && new.kind != Kind::Record {
        new.tags.clone_from(&old.tags);
    }
}
