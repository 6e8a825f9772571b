//! The short record from which a worker carries on. Pure.
//!
//! A page always opens with the counts of all items, and each heading says how many of its entries
//! are shown. So however much is left out, open work cannot look finished.

use std::collections::VecDeque;

use super::{
    TaskReply,
    show::{self, Detail},
    sources::Present,
};
use crate::{
    commit::gate::task::trusted,
    domain::{Error, ItemStatus, Note, NoteKind, Result, Task},
    language::{render, text},
};

/// The most tokens that a page takes.
const BUDGET: usize = 1500;

/// The tokens for each kind of text. A note with all its details takes two and a half times its
/// share, so any one entry fits beside the opening.
const GOAL_TOKENS: usize = 150;
const SETUP_TOKENS: usize = 80;
const NAME_TOKENS: usize = 30;
const ITEM_TOKENS: usize = 44;
const NOTE_TOKENS: usize = 70;

/// The next step and the latest progress are where a worker picks up, so they get more.
const LATEST_TOKENS: usize = 110;

/// A task with few entries shows each at the first of these multiples at which all of them fit.
const GENEROUS_SCALES: [usize; 3] = [8, 4, 2];

/// How many of the latest progress notes come before the lists of what is already finished.
const RECENT_PROGRESS: usize = 3;

/// Entries under one heading, the most important first.
struct Section {
    heading: &'static str,
    entries: VecDeque<String>,
    total: usize,
    /// How many entries it may place in each round of filling a page.
    share: usize,
    /// How many of its entries a worker needs. The rest only get room that is left over.
    needed: usize,
}

impl Section {
    fn new(heading: &'static str, entries: impl Iterator<Item = String>) -> Self {
        let entries: VecDeque<_> = entries.collect();
        Self { heading, total: entries.len(), entries, share: 1, needed: usize::MAX }
    }

    fn title(&self, shown: usize) -> String {
        let Self { heading, total, .. } = *self;
        if shown == total {
            return format!("## {heading}");
        }
        format!("## {heading} ({shown} of {total} shown)")
    }
}

/// One page of the record. Later pages hold what the earlier ones had no room for.
pub(super) fn page(task: &Task, present: &Present, number: usize) -> Result<TaskReply> {
    let opening = opening(task, false);
    let frame = [render::wrap([]), opening.clone(), closing(usize::MAX, usize::MAX)];
    let room = BUDGET.saturating_sub(frame.iter().map(|part| cost(part)).sum());
    let omitted = |sections: &[Section]| sections.iter().map(|one| one.entries.len()).sum();
    let first_page = |scale: usize| {
        let mut sections = sections(task, present, &|tokens| Detail::Brief(tokens * scale));
        (fill(&mut sections, room), sections)
    };
    let (mut lines, mut sections) = first_page(1);
    if omitted(&sections) == 0 {
        let mut generous = GENEROUS_SCALES.into_iter().map(first_page);
        lines = generous.find(|(_, left)| omitted(left) == 0).map_or(lines, |(lines, _)| lines);
    }
    for pages in 1..number {
        if omitted(&sections) == 0 {
            return Err(Error::not_found(format!(
                "there is no page {number}; the last is {pages}"
            )));
        }
        lines = fill(&mut sections, room);
    }
    let omitted: usize = omitted(&sections);
    lines.extend((omitted > 0).then(|| closing(omitted, number.max(1) + 1)));
    Ok(TaskReply { omitted, ..reply(task, present, opening, lines) })
}

/// The goal and the set-up command in full, and how the items stand.
pub(super) fn outline(task: &Task) -> TaskReply {
    TaskReply::about(task, render::wrap([opening(task, true)]))
}

/// The record with nothing shortened or left out.
pub(super) fn whole(task: &Task, present: &Present) -> TaskReply {
    let lines = fill(&mut sections(task, present, &|_| Detail::Full), usize::MAX);
    reply(task, present, opening(task, true), lines)
}

fn reply(task: &Task, present: &Present, opening: String, lines: Vec<String>) -> TaskReply {
    let text = render::wrap([opening].into_iter().chain(lines));
    TaskReply { changed: present.drifts(task), ..TaskReply::about(task, text) }
}

fn opening(task: &Task, full: bool) -> String {
    let state = if task.closed.is_some() { "closed" } else { "open" };
    let detail = |tokens| if full { Detail::Full } else { Detail::Brief(tokens) };
    let name = render::quote(&detail(NAME_TOKENS).show(&task.name));
    let mut lines = vec![format!("# Task {name} ({state}). Items: {}.", task.summary().items)];
    lines.extend(task.person_verifies.then(|| "Only a person verifies its items.".to_owned()));
    lines.push(render::item("goal", &detail(GOAL_TOKENS).show(&task.goal)));
    if let Some(setup) = &task.setup {
        // A command must keep its spacing, and half of one is worse than none.
        let fits = full || text::tokens(&render::item("", setup)) <= SETUP_TOKENS;
        let shown = if full { setup } else { trusted(setup) };
        lines.push(render::item("set-up", if fits { shown } else { "(too long; `show` has it)" }));
    }
    lines.join("\n")
}

fn closing(omitted: usize, next: usize) -> String {
    format!("({omitted} more entries are left out; resume with page {next} for them.)")
}

/// Everything that the task has to say, in the order of printing. `detail` is told the usual tokens
/// for a text, and says how to show it.
fn sections(task: &Task, present: &Present, detail: &dyn Fn(usize) -> Detail) -> Vec<Section> {
    use ItemStatus::{Blocked, Doing, Done, Removed, Todo, Verified};
    let (for_items, for_notes) = (detail(ITEM_TOKENS), detail(NOTE_TOKENS));
    let items = |status| task.items_in(status).map(move |item| show::item(item, for_items));
    let number = |kind| task.latest(kind).next().map(|note| note.number);
    let latest = [number(NoteKind::Next), number(NoteKind::Progress)];
    let note = |note: &Note| {
        let shown =
            if latest.contains(&Some(note.number)) { detail(LATEST_TOKENS) } else { for_notes };
        show::note(note, present.drift(note).is_some(), shown)
    };
    let notes = |kind| task.latest(kind).map(note);
    let questions = |answered| {
        task.latest(NoteKind::Question)
            .filter(move |one| one.answer.is_some() == answered)
            .map(note)
    };
    let drifts = present.drifts(task);
    let drifts = drifts.iter().map(|drift| show::drift(drift, for_items));

    let next = if number(NoteKind::Progress) > number(NoteKind::Next) {
        "Next step, proposed before the latest progress: not an outcome"
    } else {
        "Next step, proposed: not an outcome"
    };
    let unfinished = items(Doing).chain(items(Todo));
    let superseded =
        notes(NoteKind::Next).skip(1).take_while(|_| matches!(for_notes, Detail::Full));
    vec![
        Section { share: 3, ..Section::new("Changed since it was recorded: check again", drifts) },
        Section::new(next, notes(NoteKind::Next).take(1)),
        Section { share: 2, ..Section::new("Blocked", items(Blocked)) },
        Section { share: 4, ..Section::new("Unfinished", unfinished) },
        Section::new("Open questions", questions(false)),
        Section::new("Claimed done, not verified", items(Done)),
        Section::new("Decisions", notes(NoteKind::Decision)),
        Section {
            needed: RECENT_PROGRESS,
            ..Section::new("Progress, the latest first", notes(NoteKind::Progress))
        },
        Section { needed: 1, ..Section::new("Answered questions", questions(true)) },
        Section { needed: 1, share: 4, ..Section::new("Verified", items(Verified)) },
        Section { needed: 1, ..Section::new("Removed from the plan", items(Removed)) },
        Section::new("Earlier proposals: not outcomes", superseded),
    ]
}

/// Takes as many entries as fit in `room` tokens, and returns them under their headings.
///
/// Every section first gets one entry, so that no long list crowds out another. Then they take
/// turns, first with what a worker needs and then with the rest.
fn fill(sections: &mut [Section], mut room: usize) -> Vec<String> {
    let mut taken = vec![Vec::new(); sections.len()];
    let quotas: [fn(&Section) -> usize; 3] = [|_| 1, |section| section.needed, |_| usize::MAX];
    for quota in quotas {
        loop {
            let before = room;
            for (section, taken) in sections.iter_mut().zip(&mut taken) {
                for _ in 0..section.share.min(quota(section).saturating_sub(taken.len())) {
                    let Some(entry) = section.entries.front() else { break };
                    let longest_title = || cost(&section.title(section.total - 1));
                    let needed = cost(entry) + if taken.is_empty() { longest_title() } else { 0 };
                    let Some(left) = room.checked_sub(needed) else { break };
                    room = left;
                    taken.extend(section.entries.pop_front());
                }
            }
            if room == before {
                break;
            }
        }
    }
    let filled = sections.iter().zip(taken).filter(|(_, taken)| !taken.is_empty());
    filled
        .flat_map(|(section, taken)| [section.title(taken.len())].into_iter().chain(taken))
        .collect()
}

/// The estimate for a whole text is never more than the sum for its lines.
fn cost(line: &str) -> usize {
    text::tokens(line) + 1
}
