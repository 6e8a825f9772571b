//! What a note's name and folder say about it.

use std::path::Path;

use crate::domain::{Id, Kind, Moment};

/// Names that say what sort of file or folder it is, and not what it is about.
const GENERIC: &[&str] = &[
    "agents", "claude", "daily", "export", "facts", "gemini", "index", "input", "journal", "list",
    "log", "memories", "memory", "note", "notes", "readme", "rules", "untitled", "user",
];

const DATE_BYTES: usize = "0000-00-00".len();

/// Where a note is on the disk.
#[derive(Clone, Copy)]
pub(super) struct Place<'a> {
    pub(super) path: &'a Path,
    /// It is in a folder beneath the one that is imported.
    pub(super) is_nested: bool,
}

impl Place<'_> {
    /// Stands for it from one import to the next.
    pub(super) fn id(self) -> Option<Id> {
        Some(Id::derived(&self.path.canonicalize().ok()?.to_string_lossy()))
    }

    pub(super) fn file_name(self) -> String {
        self.path.file_name().unwrap_or_default().display().to_string()
    }

    pub(super) fn stem(self) -> String {
        let name = self.file_name();
        Path::new(name.trim_end_matches(".gz"))
            .file_stem()
            .unwrap_or_default()
            .display()
            .to_string()
    }

    /// The day that its name begins with.
    pub(super) fn date(self) -> Option<Moment> {
        self.file_name().get(..DATE_BYTES)?.parse().ok()
    }

    /// A day's log tells what happened, and `USER.md` is the profile in Hermes and OpenClaw.
    pub(super) fn kind(self) -> Option<Kind> {
        let is_log =
            self.stem().len() == DATE_BYTES || self.folder().is_some_and(|name| name == "memory");
        match self.date() {
            Some(_) if is_log => Some(Kind::Episode),
            _ => (self.file_name() == "USER.md").then_some(Kind::Profile),
        }
    }

    /// What the note is about, by its folder and its name, as far as its `title` does not say so.
    /// "Status: cancelled" means nothing without that.
    pub(super) fn names(self, title: Option<&str>) -> Vec<String> {
        let stem = self.stem();
        let stem = if self.date().is_some() {
            stem[DATE_BYTES..].trim_matches(['-', '_', ' '])
        } else {
            &stem
        };
        let title = words(title.unwrap_or_default());
        let is_telling = |name: &String| {
            let words = words(name);
            name.len() > 2
                && name.contains(char::is_alphabetic)
                && !GENERIC.contains(&name.to_lowercase().as_str())
                && !words.iter().all(|word| title.contains(word))
        };
        let mut names: Vec<_> = self
            .folder()
            .filter(|_| self.is_nested)
            .into_iter()
            .chain([stem.to_owned()])
            .filter(is_telling)
            .collect();
        names.dedup();
        names
    }

    fn folder(self) -> Option<String> {
        Some(std::path::absolute(self.path).ok()?.parent()?.file_name()?.display().to_string())
    }
}

fn words(text: &str) -> Vec<String> {
    let words =
        text.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty());
    words.map(str::to_lowercase).collect()
}
