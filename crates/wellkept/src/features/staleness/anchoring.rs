//! Where anchors meet writes and reads.

use std::time::Duration;

use super::workspace::{Finding, MOST_ANCHORS, Reach, Subject, Workspace};
use crate::{
    api::Space,
    domain::{Anchor, AnchorKind, Memory, Warning, WarningCode, Writer},
    features::project::Checkout,
};

/// How long a read may look for what has left its file.
const READING_TIME: Duration = Duration::from_millis(30);

impl Space {
    /// Notes what new memories name. It reads the disk, so it belongs outside a transaction.
    pub(crate) fn note_anchors<'a>(&self, memories: impl IntoIterator<Item = &'a mut Memory>) {
        let mut memories: Vec<_> = memories.into_iter().collect();
        memories.retain_mut(|memory| {
            let is_ours = self.is_about_checkout(memory);
            // A remote client's anchors stand, but no file of ours vouches for another project.
            memory.anchors.truncate(if is_ours { MOST_ANCHORS } else { 0 });
            is_ours
        });
        if let Some(workspace) = self.checkout_files() {
            let subjects: Vec<_> = memories.iter().map(|one| self.subject(one)).collect();
            let anchors = workspace.anchors(&subjects);
            memories.iter_mut().zip(anchors).for_each(|(memory, found)| memory.anchors = found);
        }
        for memory in memories {
            let checkout = self.checkout().filter(|name| Some(*name) != memory.project.as_deref());
            for anchor in &mut memory.anchors {
                anchor.checkout = checkout.map(str::to_owned);
                (anchor.lost, anchor.changed_to) = (false, None);
            }
        }
    }

    /// The anchors of `new`, an edit of `old`. Where the files are at hand they are noted afresh;
    /// elsewhere, those stay that the edit has not made pointless.
    pub(crate) fn anchors_after_edit(&self, old: &Memory, mut new: Memory) -> Vec<Anchor> {
        let (reported, seen): (Vec<_>, Vec<_>) =
            old.anchors.iter().partition(|anchor| anchor.kind == AnchorKind::Revision);
        let at_hand = self.workspace.is_some()
            && self.is_about_checkout(&new)
            && seen.iter().all(|anchor| self.can_check(old, anchor));
        if !at_hand {
            let texts = self.subject(&new).texts.join("\n");
            new.anchors.retain(|anchor| match anchor.follows_origin() {
                true => new.origin == old.origin,
                false => texts.contains(&anchor.name),
            });
            return new.anchors;
        }
        self.note_anchors([&mut new]);
        // No file can tell that a reported revision has been caught up with.
        new.anchors.extend(reported.into_iter().filter(|_| new.origin == old.origin).cloned());
        new.anchors
    }

    /// Brings the warnings of presented memories up to date with the files, in a few milliseconds
    /// for all of them together. Nothing is stored.
    pub(crate) fn check_anchors<'a>(&self, memories: impl IntoIterator<Item = &'a mut Memory>) {
        let mut memories: Vec<_> = memories.into_iter().collect();
        let findings = self.mark_anchors(&mut memories, READING_TIME);
        memories.into_iter().zip(findings).for_each(|(memory, found)| rewarn(memory, &found));
    }

    /// Checks the anchors that belong to this checkout, and returns a finding for every anchor.
    pub(super) fn mark_anchors(
        &self,
        memories: &mut [&mut Memory],
        time: Duration,
    ) -> Vec<Vec<Finding>> {
        let reach = |memory: &Memory| reach(memory, memory.writer);
        mark(self.checkout_files().as_ref(), self.checkout(), memories, time, reach)
    }

    /// Whether the anchor was seen in the files that this caller has.
    pub(super) fn can_check(&self, memory: &Memory, anchor: &Anchor) -> bool {
        was_seen_in(self.checkout(), memory, anchor)
    }

    fn is_about_checkout(&self, memory: &Memory) -> bool {
        memory.project.is_none() || memory.project == self.project
    }

    /// The project whose files the caller has. A remote caller's are those of its project.
    fn checkout(&self) -> Option<&str> {
        self.workspace_project.as_deref().or(self.project())
    }

    fn checkout_files(&self) -> Option<Workspace> {
        self.workspace.clone().map(|root| Workspace { root })
    }

    /// An episode tells of the past, so what it names need not exist any more.
    fn subject<'a>(&self, memory: &'a Memory) -> Subject<'a> {
        let texts = std::iter::once(&memory.text).chain(&memory.why).chain(&memory.applies);
        let texts = texts.filter(|_| memory.kind.is_claim()).map(String::as_str).collect();
        Subject { texts, origin: memory.origin.as_ref(), reach: reach(memory, self.writer()) }
    }
}

impl Workspace {
    /// Brings the warnings of memories that a server has returned up to date with these files,
    /// which are those of `project`.
    pub fn warn<'a>(&self, project: &str, memories: impl IntoIterator<Item = &'a mut Memory>) {
        let mut memories: Vec<_> = memories.into_iter().collect();
        let findings =
            mark(Some(self), Some(project), &mut memories, READING_TIME, |_| Reach::Checkout);
        memories.into_iter().zip(findings).for_each(|(memory, found)| rewarn(memory, &found));
    }

    /// The commit that is checked out.
    pub fn commit(&self) -> Option<String> {
        Checkout::discover(&self.root)?.head()
    }
}

/// Checks the anchors that were seen in `checkout`, and returns a finding for every anchor.
fn mark(
    files: Option<&Workspace>,
    checkout: Option<&str>,
    memories: &mut [&mut Memory],
    time: Duration,
    reach: impl Fn(&Memory) -> Reach,
) -> Vec<Vec<Finding>> {
    let mut ours = Vec::new();
    for memory in memories.iter() {
        let reach = reach(memory);
        let anchors = memory.anchors.iter().filter(|anchor| was_seen_in(checkout, memory, anchor));
        ours.extend(anchors.map(|anchor| (anchor, reach)));
    }
    let workspace = files.filter(|_| !ours.is_empty());
    let found = workspace.map(|workspace| workspace.findings(&ours, time));
    let mut found = found.into_iter().flatten();
    let mark = |memory: &mut &mut Memory| {
        let next = |anchor| was_seen_in(checkout, memory, anchor).then(|| found.next()).flatten();
        let findings = memory.anchors.iter().map(next);
        let findings: Vec<_> = findings.map(|one| one.unwrap_or(Finding::Unchecked)).collect();
        findings.iter().zip(&mut memory.anchors).for_each(|(one, anchor)| one.mark(anchor));
        findings
    };
    memories.iter_mut().map(mark).collect()
}

fn was_seen_in(checkout: Option<&str>, memory: &Memory, anchor: &Anchor) -> bool {
    anchor.kind != AnchorKind::Revision
        && anchor.checkout.as_deref().or(memory.project.as_deref()) == checkout
}

fn rewarn(memory: &mut Memory, findings: &[Finding]) {
    memory.warnings.retain(|warning| warning.code != WarningCode::Stale);
    let warning = warning(memory).or_else(|| doubt(memory, findings));
    memory.warnings.extend(warning);
}

/// Only a person's own word takes a check outside the checkout.
fn reach(memory: &Memory, writer: Writer) -> Reach {
    if writer == Writer::Person && !memory.shared { Reach::Disk } else { Reach::Checkout }
}

/// The warning for what the latest check of a memory found, if it found anything.
pub(crate) fn warning(memory: &Memory) -> Option<Warning> {
    let problems: Vec<_> = memory.anchors.iter().filter_map(Anchor::problem).collect();
    let message = problems.join(", and ");
    (!problems.is_empty()).then_some(Warning { code: WarningCode::Stale, message })
}

fn doubt(memory: &Memory, findings: &[Finding]) -> Option<Warning> {
    let (anchor, _) = memory.anchors.iter().zip(findings).find(|(_, f)| **f == Finding::Strayed)?;
    let message = format!(
        "`{}` has left {}, and not all of the project could be searched for it",
        anchor.name,
        anchor.seen_in.as_ref()?
    );
    Some(Warning { code: WarningCode::Unverified, message })
}

/// Takes over what a repeat of `stored` has just seen: whoever says it again after reading the
/// changed origin vouches for it. What is gone stays gone, since the text still names it.
pub(crate) fn refresh(stored: &mut Memory, repeat: &Memory) {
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
