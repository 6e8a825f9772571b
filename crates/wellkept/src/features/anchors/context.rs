//! Where anchors meet writes and reads.

use std::time::Duration;

use super::workspace::{Finding, Reach, Subject, Workspace};
use crate::{
    commit::{Screened, Write},
    domain::{Anchor, AnchorKind, MOST_ANCHORS, Memory, Warning, WarningCode, Writer},
    features::{Context, project::Checkout},
};

/// How long a read may look for what has left its file.
const READING_TIME: Duration = Duration::from_millis(30);

/// Notes what new memories name. It reads the disk, so it belongs outside a transaction.
pub(crate) fn note<'a>(cx: &Context, writes: impl IntoIterator<Item = &'a mut Screened<Write>>) {
    let writes: Vec<_> = writes.into_iter().collect();
    let anchors = find(cx, &writes.iter().map(|write| &write.get().new).collect::<Vec<_>>());
    writes.into_iter().zip(anchors).for_each(|(write, anchors)| write.set_anchors(anchors));
}

/// The anchors of each memory: from the files if they are at hand, or else as a remote client sent them.
fn find(cx: &Context, memories: &[&Memory]) -> Vec<Vec<Anchor>> {
    let ours = memories.iter().filter(|memory| is_about_checkout(cx, memory));
    let subjects: Vec<_> = ours.map(|memory| subject(cx, memory)).collect();
    let mut found = checkout_files(cx).map(|workspace| workspace.anchors(&subjects).into_iter());
    let anchors_of = |memory: &&Memory| {
        let anchors = match &mut found {
            // No file of ours says anything about another project.
            _ if !is_about_checkout(cx, memory) => Vec::new(),
            Some(found) => found.next().unwrap_or_default(),
            None => memory.anchors.iter().take(MOST_ANCHORS).cloned().collect(),
        };
        let checkout = checkout(cx).filter(|name| Some(*name) != memory.project.as_deref());
        let fresh = |anchor| Anchor {
            checkout: checkout.map(Into::into),
            lost: false,
            changed_to: None,
            renamed_to: None,
            ..anchor
        };
        anchors.into_iter().map(fresh).collect()
    };
    memories.iter().map(anchors_of).collect()
}

/// The anchors of `new`, an edit of `old`. Where the files are at hand they are noted afresh;
/// elsewhere, those stay that the edit has not made pointless.
pub(crate) fn after_edit(cx: &Context, old: &Memory, mut new: Memory) -> Vec<Anchor> {
    let (reported, seen): (Vec<_>, Vec<_>) =
        old.anchors.iter().partition(|anchor| anchor.kind == AnchorKind::Revision);
    let at_hand = cx.workspace.is_some()
        && is_about_checkout(cx, &new)
        && seen.iter().all(|anchor| can_check(cx, old, anchor));
    if !at_hand {
        let texts = subject(cx, &new).texts.join("\n");
        new.anchors.retain(|anchor| match anchor.follows_origin() {
            true => new.origin == old.origin,
            false => texts.contains(&anchor.name),
        });
        return new.anchors;
    }
    new.anchors = find(cx, &[&new]).concat();
    // No file can tell that a reported revision has been caught up with.
    new.anchors.extend(reported.into_iter().filter(|_| new.origin == old.origin).cloned());
    new.anchors
}

/// Brings the warnings of presented memories up to date with the files, in a few milliseconds
/// for all of them together. Nothing is stored.
pub(crate) fn check<'a>(cx: &Context, memories: impl IntoIterator<Item = &'a mut Memory>) {
    let mut memories: Vec<_> = memories.into_iter().collect();
    let findings = mark_all(cx, &mut memories, READING_TIME);
    memories.into_iter().zip(findings).for_each(|(memory, found)| rewarn(memory, &found));
}

/// Checks the anchors that belong to this checkout, and returns a finding for every anchor.
pub(crate) fn mark_all(
    cx: &Context,
    memories: &mut [&mut Memory],
    time: Duration,
) -> Vec<Vec<Finding>> {
    let reach = |memory: &Memory| reach(memory, memory.writer);
    mark(checkout_files(cx).as_ref(), checkout(cx), memories, time, reach)
}

/// Whether the anchor was seen in the files that this caller has.
pub(crate) fn can_check(cx: &Context, memory: &Memory, anchor: &Anchor) -> bool {
    was_seen_in(checkout(cx), memory, anchor)
}

fn is_about_checkout(cx: &Context, memory: &Memory) -> bool {
    memory.project.is_none() || memory.project == cx.caller.project
}

/// The project whose files the caller has. A remote caller's are those of its project.
fn checkout(cx: &Context) -> Option<&str> {
    cx.workspace_project.as_deref().or(cx.caller.project())
}

fn checkout_files(cx: &Context) -> Option<Workspace> {
    cx.workspace.clone().map(|root| Workspace { root })
}

/// An episode tells of the past, so what it names need not exist any more.
fn subject<'a>(cx: &Context, memory: &'a Memory) -> Subject<'a> {
    let texts = std::iter::once(&memory.text).chain(&memory.why).chain(&memory.applies);
    let texts = texts.filter(|_| memory.kind.is_claim()).map(String::as_str).collect();
    Subject { texts, origin: memory.origin.as_ref(), reach: reach(memory, cx.caller.writer()) }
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
    let warning = memory.staleness().or_else(|| doubt(memory, findings));
    memory.warnings.extend(warning);
}

/// Only a person's own word takes a check outside the checkout.
fn reach(memory: &Memory, writer: Writer) -> Reach {
    if writer == Writer::Person && !memory.shared { Reach::Disk } else { Reach::Checkout }
}

fn doubt(memory: &Memory, findings: &[Finding]) -> Option<Warning> {
    let (anchor, _) = memory.anchors.iter().zip(findings).find(|(_, f)| **f == Finding::Strayed)?;
    let message = format!(
        "`{}` has left {}, and not all of the project could be searched for it",
        anchor.name,
        anchor.seen_in.as_ref()?
    );
    Some(Warning::new(WarningCode::Unverified, message))
}
