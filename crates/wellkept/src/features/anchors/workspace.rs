//! A checkout on this machine's disk, in which anchors are noted and checked.

use crate::language::text;
use std::{
    cell::LazyCell,
    io::ErrorKind,
    path::{Component, Path, PathBuf},
    slice,
    time::Duration,
};

use serde::{Deserialize, Serialize};

use super::{
    mention::{has_extension, mentions},
    renames::Renames,
    search::{self, Budget, Sightings, Wanted, Words},
};
use crate::{
    domain::{Anchor, AnchorKind, Draft, Id, MOST_ANCHORS, Memory, Origin},
    features::project::{Checkout, file_fingerprint},
};

/// Bounds the work on a long text, most of whose candidates do not exist.
const MOST_MENTIONS: usize = 4 * MOST_ANCHORS;

/// A larger origin could not be hashed within a recall.
const ORIGIN_BYTES: u64 = 4 << 20;

/// How long a write may search for what it names. What is not found by then is no anchor.
const NOTING_TIME: Duration = Duration::from_millis(500);

/// Enough for the largest repositories; it only keeps a verification from running for ever.
pub(crate) const THOROUGH_TIME: Duration = Duration::from_secs(120);

/// How far back a read, and a verification, look for a rename.
const RECENT_COMMITS: usize = 20;
const MOST_COMMITS: usize = 2000;

/// The files of one git checkout. A [`Space`](crate::Space) that is
/// [`in_directory`](crate::Space::in_directory) uses its own; this is for a client whose memory is
/// on a server, which cannot see the client's disk. It never reads outside the checkout.
#[derive(Clone, Debug)]
pub struct Workspace {
    pub(crate) root: PathBuf,
}

/// A memory's anchors, on their way to a remote client or back from it.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub struct Anchored {
    /// The memory.
    pub id: Id,
    /// Its version. A report on an earlier one is passed over.
    pub version: u32,
    /// Those of its anchors that were seen in the client's project.
    pub anchors: Vec<Anchor>,
}

/// Which files may be read for an origin.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Reach {
    /// Those in the checkout. Otherwise an agent could use its origins to watch any file.
    Checkout,
    /// Any, because a person named it.
    Disk,
}

/// Something written, as far as anchors go.
pub(super) struct Subject<'a> {
    pub(super) texts: Vec<&'a str>,
    pub(super) origin: Option<&'a Origin>,
    pub(super) reach: Reach,
}

/// What a check of one anchor came to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Finding {
    Intact,
    /// It is now in this file.
    Moved(String),
    Lost,
    /// The file is gone, and git knows it by this path.
    Renamed(String),
    /// The file's content now has this hash.
    Changed(String),
    /// It is not where it was last seen, and the search for it was cut short.
    Strayed,
    Unchecked,
}

impl Finding {
    /// Records the finding on its anchor. One that settles nothing leaves the last one standing.
    pub(super) fn mark(&self, anchor: &mut Anchor) {
        (anchor.lost, anchor.changed_to) = match self {
            Self::Intact => (false, None),
            Self::Moved(place) => {
                anchor.seen_in = Some(place.clone());
                (false, None)
            }
            Self::Lost | Self::Renamed(_) => (true, None),
            Self::Changed(hash) => (false, Some(hash.clone())),
            Self::Strayed | Self::Unchecked => return,
        };
        anchor.renamed_to = match self {
            Self::Renamed(path) => Some(path.clone()),
            _ => None,
        };
    }

    pub(crate) fn is_settled(&self) -> bool {
        !matches!(self, Self::Strayed | Self::Unchecked)
    }
}

impl Workspace {
    /// The checkout that holds `directory`, if it is in one.
    pub fn discover(directory: &Path) -> Option<Self> {
        Checkout::discover(directory).map(|checkout| Self { root: checkout.root })
    }

    /// Sets the anchors of a draft that is about to be sent to a server.
    pub fn note(&self, draft: &mut Draft) {
        let Draft { text, why, applies, origin, .. } = &*draft;
        let is_claim = draft.kind.unwrap_or_default().is_claim();
        let texts = std::iter::once(text).chain(why).chain(applies).filter(|_| is_claim);
        let texts = texts.map(String::as_str).collect();
        let subject = Subject { texts, origin: origin.as_ref(), reach: Reach::Checkout };
        draft.anchors = self.anchors(&[subject]).pop().unwrap_or_default();
    }

    /// Checks what [`Space::anchored`](crate::Space::anchored) returned. The result, which leaves
    /// out whatever could not be checked, is for [`Verification::checked`](crate::Verification).
    pub fn check(&self, mut memories: Vec<Anchored>) -> Vec<Anchored> {
        let anchors = memories.iter().flat_map(|memory| &memory.anchors);
        let anchors: Vec<_> = anchors.map(|anchor| (anchor, Reach::Checkout)).collect();
        let mut findings = self.findings(&anchors, THOROUGH_TIME).into_iter();
        for memory in &mut memories {
            memory.anchors.retain_mut(|anchor| {
                findings.next().inspect(|found| found.mark(anchor)).is_some_and(|f| f.is_settled())
            });
        }
        memories
    }

    /// The anchors of each subject, from one search for all of them.
    pub(super) fn anchors(&self, subjects: &[Subject<'_>]) -> Vec<Vec<Anchor>> {
        let mut budget = Budget::of(NOTING_TIME);
        let mut candidates: Vec<_> = subjects.iter().map(|one| self.candidates(one)).collect();
        let mut wanted = Wanted::default();
        for (anchor, _) in candidates.iter().flatten().filter(|(_, exists)| !exists) {
            wanted.add(anchor);
        }
        let seen = search::search(&self.root, &wanted, &mut budget);

        let settle = |(subject, candidates): (&Subject<'_>, &mut Vec<(Anchor, bool)>)| {
            let origin = subject.origin.and_then(|origin| self.origin(origin, subject.reach));
            let named = candidates.drain(..).filter_map(|(anchor, exists)| match exists {
                true => Some(anchor),
                false => Some(Anchor { seen_in: Some(seen.of(&anchor)?.clone()), ..anchor }),
            });
            origin.into_iter().chain(named).take(MOST_ANCHORS).collect()
        };
        subjects.iter().zip(&mut candidates).map(settle).collect()
    }

    /// What a subject may name, and whether each is already known to exist.
    fn candidates(&self, subject: &Subject<'_>) -> Vec<(Anchor, bool)> {
        let mut candidates: Vec<(Anchor, bool)> = Vec::new();
        for (kind, name) in subject.texts.iter().flat_map(|text| mentions(text)).take(MOST_MENTIONS)
        {
            // A quoted word that is a file here is not also a symbol.
            if candidates.iter().any(|(anchor, _)| anchor.name == name) {
                continue;
            }
            if kind != AnchorKind::File {
                candidates.push((Anchor::new(kind, name), false));
            } else if let Ok(path) = self.locate(name, Reach::Checkout) {
                let tracked = self.tracked(&path);
                candidates.extend(tracked.map(|place| (Anchor::new(kind, place), true)));
            } else if has_extension(name) && Path::new(name).is_relative() {
                candidates.push((Anchor::new(kind, name), false));
            }
        }
        candidates
    }

    /// The anchors of a team's memory that lists none: what it names that exists, and each path to a
    /// file whether or not it does, since a fresh clone cannot tell what used to.
    pub(crate) fn presume(files: Option<&Self>, memory: &Memory) -> Vec<Anchor> {
        let texts = [&memory.text].into_iter().chain(&memory.why).chain(&memory.applies);
        let subject = Subject {
            texts: texts.map(String::as_str).collect(),
            origin: None,
            reach: Reach::Checkout,
        };
        let mut anchors =
            files.map_or_else(Vec::new, |files| files.anchors(slice::from_ref(&subject)).concat());
        for (kind, name) in subject.texts.iter().flat_map(|text| mentions(text)).take(MOST_MENTIONS)
        {
            // The first part of `example.com/a.html` is a host, and of `a.js/b.js` an alternative.
            let is_path = name
                .split_once('/')
                .is_some_and(|(first, _)| !first.is_empty() && !has_extension(first))
                && has_extension(name)
                && name.chars().all(|letter| letter.is_alphanumeric() || "/._-".contains(letter));
            if kind == AnchorKind::File
                && is_path
                && anchors.iter().all(|anchor| anchor.name != name)
                && files.is_none_or(|files| files.tracked(&files.root.join(name)).is_some())
            {
                anchors.push(Anchor::new(kind, name));
            }
        }
        anchors.truncate(MOST_ANCHORS);
        anchors
    }

    /// A path from the root, unless git ignores it: build output comes and goes.
    fn tracked(&self, path: &Path) -> Option<String> {
        let place = search::relative(&self.root, path)?;
        let mut rules = search::walker(&self.root).build_matchers().pop()?;
        let ignored = path.starts_with(self.root.join(".git"))
            || rules.matched(&place, path.is_dir()).is_ignore();
        (!ignored).then_some(place)
    }

    fn origin(&self, origin: &Origin, reach: Reach) -> Option<Anchor> {
        let name = text::local_path(origin.uri.split('#').next()?);
        let path = self.locate(name.to_str().filter(|name| !name.contains("://"))?, reach).ok()?;
        let revision = Some(hash(&path, &mut Budget::of(NOTING_TIME))?);
        let name = search::relative(&self.root, &path).or(path.to_str().map(str::to_owned))?;
        Some(Anchor { revision, ..Anchor::new(AnchorKind::Origin, name) })
    }

    /// A finding for each anchor, in order. Only those that have left their file cost a search.
    pub(super) fn findings(&self, anchors: &[(&Anchor, Reach)], time: Duration) -> Vec<Finding> {
        // A checkout that has been deleted or unmounted says nothing about the project.
        if !self.root.join(".git").exists() {
            return vec![Finding::Unchecked; anchors.len()];
        }
        let mut budget = Budget::of(time);
        let mut findings: Vec<_> = anchors
            .iter()
            .map(|(anchor, reach)| self.glance(anchor, *reach, &mut budget))
            .collect();
        let mut wanted = Wanted::default();
        let mut strays = Vec::new();
        for ((anchor, _), finding) in anchors.iter().zip(&mut findings) {
            if *finding == Finding::Strayed {
                wanted.add(anchor);
                strays.push((anchor, finding));
            }
        }
        let seen = search::search(&self.root, &wanted, &mut budget);
        for (anchor, finding) in strays {
            match seen.of(anchor) {
                Some(place) => *finding = Finding::Moved(place.clone()),
                None if seen.partial => {}
                None => *finding = Finding::Lost,
            }
        }
        self.follow_renames(anchors, &mut findings, time);
        findings
    }

    /// Asks git what became of the files that are lost. Only a thorough check reads far back.
    fn follow_renames(
        &self,
        anchors: &[(&Anchor, Reach)],
        findings: &mut [Finding],
        time: Duration,
    ) {
        let commits = if time < THOROUGH_TIME { RECENT_COMMITS } else { MOST_COMMITS };
        let renames = LazyCell::new(|| Renames::read(&self.root, commits));
        let exists = |path: &String| self.locate(path, Reach::Checkout).is_ok();
        for ((anchor, _), finding) in anchors.iter().zip(findings) {
            if *finding == Finding::Lost
                && matches!(anchor.kind, AnchorKind::File | AnchorKind::Origin)
            {
                let follow = || {
                    renames.follow(anchor.seen_in.as_ref().unwrap_or(&anchor.name)).filter(exists)
                };
                let path = anchor.renamed_to.clone().filter(exists).or_else(follow);
                *finding = path.map_or(Finding::Lost, Finding::Renamed);
            }
        }
    }

    /// Looks for an anchor only where it was last seen.
    fn glance(&self, anchor: &Anchor, reach: Reach, budget: &mut Budget) -> Finding {
        if anchor.kind == AnchorKind::Revision || budget.is_spent() {
            return Finding::Unchecked;
        }
        let reach = if anchor.kind == AnchorKind::Origin { reach } else { Reach::Checkout };
        let is_word = matches!(anchor.kind, AnchorKind::Symbol | AnchorKind::Flag);
        let path = match self.locate(anchor.seen_in.as_ref().unwrap_or(&anchor.name), reach) {
            Ok(path) => path,
            Err(Finding::Lost) if anchor.seen_in.is_some() || is_word => return Finding::Strayed,
            Err(finding) => return finding,
        };
        match anchor.kind {
            AnchorKind::Origin => match hash(&path, budget) {
                Some(hash) if anchor.revision.as_ref() == Some(&hash) => Finding::Intact,
                Some(hash) => Finding::Changed(hash),
                None => Finding::Unchecked,
            },
            AnchorKind::Symbol | AnchorKind::Flag => {
                let source = budget.read_source(&path).ok().flatten();
                let found = source
                    .zip(Words::new([anchor.name.as_str()]))
                    .map(|(source, words)| words.in_source(&source).next().is_some());
                match found {
                    Some(true) => Finding::Intact,
                    Some(false) => Finding::Strayed,
                    None => Finding::Unchecked,
                }
            }
            AnchorKind::File | AnchorKind::Revision => Finding::Intact,
        }
    }

    /// The real path of `name`, if it exists and is within reach even after following links.
    fn locate(&self, name: &str, reach: Reach) -> Result<PathBuf, Finding> {
        let path = self.root.join(name);
        let is_inside = |path: &Path| {
            path.starts_with(&self.root) && !path.components().any(|c| c == Component::ParentDir)
        };
        if reach == Reach::Checkout && !is_inside(&path) {
            return Err(Finding::Unchecked);
        }
        match path.canonicalize() {
            Ok(real) if reach == Reach::Disk || is_inside(&real) => Ok(real),
            // Outside the checkout, a missing folder more likely means another machine.
            Err(error)
                if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory)
                    && (is_inside(&path) || path.parent().is_some_and(Path::is_dir)) =>
            {
                Err(Finding::Lost)
            }
            _ => Err(Finding::Unchecked),
        }
    }
}

impl<'a> Wanted<'a> {
    fn add(&mut self, anchor: &'a Anchor) {
        let names = if anchor.kind == AnchorKind::File { &mut self.paths } else { &mut self.words };
        names.insert(&anchor.name);
    }
}

impl Sightings {
    fn of(&self, anchor: &Anchor) -> Option<&String> {
        if anchor.kind == AnchorKind::File { &self.paths } else { &self.words }.get(&anchor.name)
    }
}

fn hash(path: &Path, budget: &mut Budget) -> Option<String> {
    budget.read(path, ORIGIN_BYTES).ok()?.map(file_fingerprint)
}
