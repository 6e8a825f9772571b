//! What becomes of a new value beside a stored one. Nothing here looks at similarity: one digit
//! or name can be the whole point.

use super::Outcome;
use crate::{
    domain::{Memory, Source, Writer},
    features::staleness,
    language::text,
};

/// Whether `new` says what `stored` says. Details that only one of them gives do not count.
pub(crate) fn same_value(stored: &Memory, new: &Memory) -> bool {
    text::normalise(&stored.text) == text::normalise(&new.text) && !details_clash(stored, new)
}

/// Whether both give a reason, a condition, an expiry or an exact value, and differ in it.
pub(crate) fn details_clash(stored: &Memory, new: &Memory) -> bool {
    let clash = |stored: &Option<String>, new: &Option<String>| {
        stored
            .as_ref()
            .zip(new.as_ref())
            .is_some_and(|(a, b)| text::normalise(a) != text::normalise(b))
    };
    clash(&stored.why, &new.why)
        || clash(&stored.applies, &new.applies)
        || stored.expires.zip(new.expires).is_some_and(|(a, b)| a != b)
        || new
            .fields
            .iter()
            .any(|(name, value)| stored.fields.get(name).is_some_and(|old| old != value))
}

/// Whether the same words now name a later day that is still to come, as "the review is tomorrow"
/// does when it is said again next month.
pub(crate) fn postpones(stored: &Memory, new: &Memory) -> bool {
    let today = new.said().date();
    stored.dates.iter().zip(&new.dates).any(|(old, new)| new.to > old.to && new.to >= today)
}

/// Whether a different value may take the place of `stored`: `Updated`, `Kept` or `Held`.
pub(crate) fn contest(stored: &Memory, new: &Memory) -> Outcome {
    if stored.source == Source::User && matches!(new.source, Source::Tool | Source::Inferred) {
        Outcome::Kept
    } else if stored.is_protected() && new.writer == Writer::Agent {
        Outcome::Held
    } else {
        Outcome::Updated
    }
}

/// `stored` after `new` has repeated it: the source rises if the user now says it, and details
/// that it lacked are filled in, unless an agent would be adding to what it may not change.
pub(crate) fn reinforce(stored: &Memory, new: &Memory) -> Memory {
    fn fill<T: Clone>(blank: &mut Option<T>, value: &Option<T>) {
        *blank = blank.take().or_else(|| value.clone());
    }
    let mut memory = stored.clone();
    if new.source == Source::User {
        memory.source = Source::User;
    }
    if contest(stored, new) != Outcome::Updated {
        return memory;
    }
    fill(&mut memory.key, &new.key);
    fill(&mut memory.title, &new.title);
    fill(&mut memory.why, &new.why);
    fill(&mut memory.applies, &new.applies);
    fill(&mut memory.origin, &new.origin);
    staleness::refresh(&mut memory, new);
    fill(&mut memory.expires, &new.expires);
    memory.pinned |= new.pinned;
    let known = |tag: &&String| stored.tags.iter().any(|old| old.eq_ignore_ascii_case(tag));
    memory.tags.extend(new.tags.iter().filter(|tag| !known(tag)).cloned());
    for (name, value) in &new.fields {
        memory.fields.entry(name).or_insert_with(|| value.clone());
    }
    memory
}
