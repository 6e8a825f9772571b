//! One pass over a repository's files for many names at once, within a budget.

use std::{
    collections::{BTreeSet, HashMap},
    fs::File,
    io::{self, Read},
    path::Path,
    time::{Duration, Instant},
};

use aho_corasick::AhoCorasick;
use ignore::WalkBuilder;

use super::mention::is_word_byte;
use crate::domain::TEAM_FOLDER;
use crate::language::text;

/// A larger file is data or generated, not source.
const SOURCE_BYTES: u64 = 1 << 20;

/// This much is always looked at, so that in a small project the answer does not depend on how busy
/// the machine is.
const ASSURED_FILES: usize = 200;
const ASSURED_BYTES: usize = 1 << 20;

/// How much looking is left.
pub(super) struct Budget {
    deadline: Instant,
    files: usize,
    bytes: usize,
}

impl Budget {
    pub(super) fn of(time: Duration) -> Self {
        Self { deadline: Instant::now() + time, files: 0, bytes: 0 }
    }

    pub(super) fn is_spent(&self) -> bool {
        (self.files > ASSURED_FILES || self.bytes > ASSURED_BYTES) && Instant::now() > self.deadline
    }

    /// The bytes of a regular file; `None` if it is something else, or larger than `limit`.
    pub(super) fn read(&mut self, path: &Path, limit: u64) -> io::Result<Option<Vec<u8>>> {
        self.files += 1;
        // Opening a pipe would wait for ever, so the kind of file is asked first.
        let metadata = path.metadata()?;
        if !metadata.is_file() || metadata.len() > limit {
            return Ok(None);
        }
        let mut bytes = Vec::with_capacity(metadata.len() as usize + 1);
        File::open(path)?.take(limit).read_to_end(&mut bytes)?;
        self.bytes += bytes.len();
        Ok(Some(bytes))
    }

    /// A source file in an encoding that keeps ASCII as it is; `None` if it is not one.
    pub(super) fn read_source(&mut self, path: &Path) -> io::Result<Option<Vec<u8>>> {
        let Some(mut bytes) = self.read(path, SOURCE_BYTES)? else { return Ok(None) };
        if bytes.contains(&0) {
            let wide = std::mem::take(&mut bytes);
            if text::decode(&wide[..]).read_to_end(&mut bytes).is_err() || bytes.contains(&0) {
                return Ok(None);
            }
        }
        Ok(Some(bytes))
    }
}

/// What to look for.
#[derive(Default)]
pub(super) struct Wanted<'a> {
    /// Symbols and flags, in the files' content.
    pub(super) words: BTreeSet<&'a str>,
    /// The ends of paths, such as `store/tx.rs`.
    pub(super) paths: BTreeSet<&'a str>,
}

/// The first file, relative to the root, in which each wanted thing was seen.
#[derive(Default)]
pub(super) struct Sightings {
    pub(super) words: HashMap<String, String>,
    pub(super) paths: HashMap<String, String>,
    /// Some of the files were not looked at, so what was not seen may still be there.
    pub(super) partial: bool,
}

/// The files that git would track: hidden ones too, and nothing behind a link. The team's memory is
/// left out, since it has the very names that are looked for.
pub(super) fn walker(root: &Path) -> WalkBuilder {
    let mut walker = WalkBuilder::new(root);
    walker.hidden(false).ignore(false).parents(false);
    walker
        .filter_entry(|entry| entry.file_name() != ".git" && entry.file_name() != TEAM_FOLDER)
        .sort_by_file_name(Ord::cmp);
    walker
}

/// Searches until everything is seen, the files end or the budget does.
pub(super) fn search(root: &Path, wanted: &Wanted<'_>, budget: &mut Budget) -> Sightings {
    let mut seen = Sightings::default();
    if wanted.words.is_empty() && wanted.paths.is_empty() {
        return seen;
    }
    let Some(words) = Words::new(wanted.words.iter().copied()) else {
        return Sightings { partial: true, ..seen };
    };
    for entry in walker(root).build() {
        let wants_words = seen.words.len() < wanted.words.len();
        if !wants_words && seen.paths.len() == wanted.paths.len() {
            break;
        }
        if budget.is_spent() {
            return Sightings { partial: true, ..seen };
        }
        let Ok(entry) = entry else {
            seen.partial = true;
            continue;
        };
        let is_file = entry.file_type().is_some_and(|kind| kind.is_file());
        let Some(place) = relative(root, entry.path()).filter(|_| is_file) else { continue };
        let endings = place.match_indices('/').map(|(at, _)| &place[at + 1..]).chain([&*place]);
        for ending in endings.filter(|ending| wanted.paths.contains(ending)) {
            seen.paths.entry(ending.to_owned()).or_insert_with(|| place.clone());
        }
        if !wants_words {
            budget.files += 1;
            continue;
        }
        let source = budget.read_source(entry.path()).inspect_err(|_| seen.partial = true);
        for word in words.in_source(&source.ok().flatten().unwrap_or_default()) {
            if !seen.words.contains_key(word) {
                seen.words.insert(word.to_owned(), place.clone());
            }
        }
    }
    seen
}

/// `path` from `root`, spelt the same on every system.
pub(super) fn relative(root: &Path, path: &Path) -> Option<String> {
    let parts: Option<Vec<_>> = path.strip_prefix(root).ok()?.iter().map(|p| p.to_str()).collect();
    Some(parts?.join("/")).filter(|place| !place.is_empty())
}

/// Finds whole words: `parse` is not in `parse_all`, nor `--dry` in `--dry-run`.
pub(super) struct Words<'a> {
    words: Vec<&'a str>,
    matcher: AhoCorasick,
}

impl<'a> Words<'a> {
    pub(super) fn new(words: impl IntoIterator<Item = &'a str>) -> Option<Self> {
        let words: Vec<_> = words.into_iter().filter(|word| !word.is_empty()).collect();
        Some(Self { matcher: AhoCorasick::new(&words).ok()?, words })
    }

    pub(super) fn in_source(&self, source: &[u8]) -> impl Iterator<Item = &'a str> {
        self.matcher.find_overlapping_iter(source).filter_map(move |found| {
            let word = self.words[found.pattern()];
            let joins = |byte: &u8| is_word_byte(*byte) || (*byte == b'-' && word.starts_with('-'));
            let sides = [source[..found.start()].last(), source.get(found.end())];
            (!sides.into_iter().flatten().any(joins)).then_some(word)
        })
    }
}
