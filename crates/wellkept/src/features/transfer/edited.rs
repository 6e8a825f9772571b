//! Importing a note again: a passage that was edited updates its memory, and one that has gone
//! archives it.

use std::collections::HashMap;

use serde_json::json;

use crate::{
    commit::{Commit, Forget, Restore, Screened, Write},
    domain::{Id, Memory, Outcome, Result, Source, Status},
    language::wording,
    store::{ImportedPassage, Record},
};

/// Two passages with no heading in common are one, edited, if they share this much of their words.
const ALIKE: f32 = 0.5;

/// Words are compared among this many passages at most.
const MOST_COMPARED: usize = 200;

/// A passage, and where it is.
type Placed = (String, Screened<Write>);

/// A note that is being imported.
pub(super) struct Note {
    pub(super) id: Id,
    /// What it had last time, and whether it still has.
    before: HashMap<Id, (ImportedPassage, bool)>,
    /// The passages that are not as they were.
    changed: Vec<Placed>,
}

impl Note {
    pub(super) fn open(commit: &mut Commit<'_>, id: Id) -> Result<Self> {
        let before = commit.tx().passages_of(id)?.into_iter().map(|one| (one.id, (one, false)));
        Ok(Self { id, before: before.collect(), changed: Vec::new() })
    }

    /// The outcome for a passage that was imported just so before, whatever has become of its memory
    /// since. One that had left the note comes back.
    pub(super) fn recognise(
        &mut self,
        commit: &mut Commit<'_>,
        new: &Memory,
    ) -> Result<Option<Outcome>> {
        let Some((passage, is_seen)) = self.before.get_mut(&passage_id(new)) else {
            return Ok(None);
        };
        *is_seen = true;
        if !std::mem::take(&mut passage.is_gone) {
            return Ok(Some(Outcome::Unchanged));
        }
        commit.tx().put_passage(self.id, *passage)?;
        let stored = commit.tx().linked_memory(passage.seq)?;
        let is_back =
            stored.memory.status == Status::Archived && commit.rival(&stored.memory)?.is_none();
        is_back.then(|| commit.submit(Restore::new(stored))).transpose()?;
        Ok(Some(if is_back { Outcome::Added } else { Outcome::Unchanged }))
    }

    /// Keeps a passage until it is known what has gone from the note, unless nothing can have.
    pub(super) fn put_off(&mut self, at: &str, write: Screened<Write>) -> Option<Screened<Write>> {
        if self.before.is_empty() {
            return Some(write);
        }
        self.changed.push((at.to_owned(), write));
        None
    }

    /// Notes that the passage `new` has become `record`, unless that was there for another reason.
    pub(super) fn link(
        &self,
        commit: &mut Commit<'_>,
        new: &Memory,
        record: &Record,
    ) -> Result<()> {
        if record.memory.reference != new.reference {
            return Ok(());
        }
        let passage = ImportedPassage { id: passage_id(new), seq: record.seq, is_gone: false };
        commit.tx().put_passage(self.id, passage)
    }

    /// Gives the passages that were put off, each as a correction of the memory that it was. With
    /// `is_whole`, it archives what has no passage any more, and counts that.
    pub(super) fn close(
        &mut self,
        commit: &mut Commit<'_>,
        is_whole: bool,
    ) -> Result<(Vec<Placed>, usize)> {
        let mut left = Vec::new();
        for (passage, _) in self.before.values().filter(|(one, is_seen)| !is_seen && !one.is_gone) {
            let stored = commit.tx().memory(passage.seq)?;
            left.extend(
                stored.filter(|one| one.memory.status == Status::Active).map(|one| (*passage, one)),
            );
        }
        left.sort_by_key(|(_, stored)| stored.seq);
        let mut changed = std::mem::take(&mut self.changed);
        let news: Vec<_> = changed.iter().map(|(_, write)| &write.get().new).collect();
        let pairs = pair(&left.iter().map(|(_, one)| &one.memory).collect::<Vec<_>>(), &news);
        let mut archived = 0;
        for ((passage, stored), new) in left.into_iter().zip(pairs) {
            match new {
                Some(place) => {
                    changed[place].1.replace(stored.memory.id);
                    commit.tx().delete_passage(self.id, passage.id)?;
                }
                // What the user has said or reworded since no longer rests on the note.
                None if is_whole
                    && (stored.memory.source != Source::User
                        || passage_id(&stored.memory) == passage.id) =>
                {
                    let reason = Some("it is no longer in its note".into());
                    let is_gone =
                        commit.submit(Forget { stored, reason })?.memory.status == Status::Archived;
                    commit.tx().put_passage(self.id, ImportedPassage { is_gone, ..passage })?;
                    archived += usize::from(is_gone);
                }
                None => {}
            }
        }
        Ok((changed, archived))
    }
}

/// The memory that release 0.1.0 made of a passage, which did not begin with its note's name.
pub(super) fn unnamed_twin(commit: &mut Commit<'_>, new: &Memory) -> Result<Option<Record>> {
    let opening = new.text.lines().next().unwrap_or_default();
    let marks = [" › ", ": "].into_iter().flat_map(|mark| opening.match_indices(mark).take(2));
    for start in marks.map(|(at, mark)| at + mark.len()).chain([opening.len()]) {
        let unnamed =
            Memory { text: new.text[start..].to_owned(), kind: Default::default(), ..new.clone() };
        let mut twins =
            commit.tx().memories_by_digest(new.project.as_deref(), &unnamed.digest())?;
        twins.retain(|twin| twin.memory.reference == new.reference);
        if let Some(twin) = twins.pop() {
            return Ok(Some(twin));
        }
    }
    Ok(None)
}

/// A note's date changes whenever its file is touched, so that does not count.
fn passage_id(Memory { text, kind, title, why, applies, tags, fields, .. }: &Memory) -> Id {
    Id::derived(&json!([text, kind, title, why, applies, tags, fields]).to_string())
}

/// For each old passage, the place of the new one that it has become: the one with its text, else
/// the next under its heading, else the one with most of its words.
fn pair(olds: &[&Memory], news: &[&Memory]) -> Vec<Option<usize>> {
    let (mut pairs, mut is_taken) = (vec![None; olds.len()], vec![false; news.len()]);
    let keys: [fn(&str) -> Option<&str>; 2] =
        [|text| Some(text), |text| Some(text.split_once('\n')?.0)];
    for key in keys {
        let mut places: HashMap<_, Vec<_>> = HashMap::new();
        for (place, new) in news.iter().enumerate().rev().filter(|(place, _)| !is_taken[*place]) {
            places.entry(key(&new.text)).or_default().push(place);
        }
        places.remove(&None);
        for (old, pair) in olds.iter().zip(&mut pairs).filter(|(_, pair)| pair.is_none()) {
            *pair = places.get_mut(&key(&old.text)).and_then(Vec::pop);
            pair.inspect(|place| is_taken[*place] = true);
        }
    }
    let is_only = (olds.len(), news.len()) == (1, 1);
    for (old, pair) in
        olds.iter().zip(&mut pairs).filter(|(_, pair)| pair.is_none()).take(MOST_COMPARED)
    {
        let free = (0..news.len()).filter(|place| !is_taken[*place]).take(MOST_COMPARED);
        let likeness = free.map(|place| (wording::coverage(&old.text, &news[place].text), place));
        let best = likeness.max_by(|one, other| one.0.total_cmp(&other.0));
        *pair = best.filter(|(share, _)| *share >= ALIKE || is_only).map(|(_, place)| place);
        pair.inspect(|place| is_taken[*place] = true);
    }
    pairs
}
