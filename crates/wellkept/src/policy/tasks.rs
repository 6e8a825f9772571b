//! Merging two copies of a task. Items and notes are only ever added, so the merge is their union.

use std::{
    cmp::Ordering,
    collections::{HashMap, HashSet},
};

use crate::domain::{Item, Note, Task};

/// `ours` with all that only `theirs` has. Our items and notes keep their numbers.
pub(crate) fn merge(ours: &Task, theirs: Task) -> Task {
    let is_later = (theirs.updated, theirs.version) > (ours.updated, ours.version);
    let (items, notes) = (ours.items.clone(), ours.notes.clone());
    let mut task = Task { items, notes, ..if is_later { &theirs } else { ours }.clone() };
    task.version = ours.version.max(theirs.version);

    let places = pair(&task.items, &theirs.items, |item| item.text.clone());
    for (item, place) in theirs.items.into_iter().zip(places) {
        let Some(own) = place.map(|place| &mut task.items[place]) else {
            task.items.push(Item { number: task.items.len() + 1, ..item });
            continue;
        };
        let known = pair(&own.changes, &item.changes, |change| {
            (change.at, change.status, change.why.clone(), change.evidence.clone())
        });
        let changes = item.changes.into_iter().zip(known);
        own.changes.extend(changes.filter(|(_, known)| known.is_none()).map(|(change, _)| change));
        own.changes.sort_by_key(|change| change.at);
        own.status = own.changes.last().map_or(own.status, |change| change.status);
        own.steps = own.steps.take().or(item.steps);
        own.feature = own.feature.take().or(item.feature);
    }

    let places = pair(&task.notes, &theirs.notes, |note| (note.at, note.kind, note.text.clone()));
    let answered: HashSet<_> = ours.notes.iter().map(|note| (&note.text, &note.answer)).collect();
    for (note, place) in theirs.notes.into_iter().zip(places) {
        match place.map(|place| &mut task.notes[place]) {
            Some(own) if own.answer.is_none() => own.answer = note.answer,
            Some(_) if note.answer.is_none() || answered.contains(&(&note.text, &note.answer)) => {}
            // A question that was answered in two ways stays twice.
            _ => task.notes.push(Note { number: task.notes.len() + 1, ..note }),
        }
    }
    task
}

/// As [`merge`], with the same numbers on both machines, whichever copy is theirs.
pub(crate) fn converge(one: Task, other: Task) -> Task {
    let (earlier, later) = if order(&one, &other).is_lt() { (one, other) } else { (other, one) };
    let episode = later.episode.or(earlier.episode);
    Task { episode, ..merge(&later, earlier) }
}

/// An order of all copies of a task, the latest last.
pub(crate) fn order(one: &Task, other: &Task) -> Ordering {
    let content = |task: &Task| {
        serde_json::to_string(&Task { project: None, ..task.clone() }).unwrap_or_default()
    };
    let by_time = (one.updated, one.version).cmp(&(other.updated, other.version));
    by_time.then_with(|| content(one).cmp(&content(other)))
}

/// For each of `theirs`, the place of its counterpart among `ours`. Equal ones pair up in order.
fn pair<T, Key: Eq + std::hash::Hash>(
    ours: &[T],
    theirs: &[T],
    key: impl Fn(&T) -> Key,
) -> Vec<Option<usize>> {
    let mut places: HashMap<Key, Vec<usize>> = HashMap::new();
    for (place, own) in ours.iter().enumerate().rev() {
        places.entry(key(own)).or_default().push(place);
    }
    theirs.iter().map(|other| places.get_mut(&key(other))?.pop()).collect()
}
