//! Moving a task into and out of the two files of a long-running agent's harness.

use std::collections::{HashMap, HashSet};

use jiff::tz::TimeZone;
use serde_json::json;

use super::{
    TaskReply,
    features::{self, Feature},
    progress::{self, Passage},
    update::Update,
};
use crate::{
    commit::gate::task::TaskGate,
    domain::{Error, Item, ItemStatus, Limits, Note, Result, Task, Writer},
    language::{guard, text},
    policy::Caller,
};

impl Update {
    /// Adds what the task lacks, and says how much that was. The rules of the plan still hold, so a
    /// file cannot drop, reword, reopen or verify an item.
    pub(super) fn import(
        &mut self,
        task: &mut Task,
        features: Option<String>,
        progress: Option<&str>,
    ) -> Result<String> {
        if features.is_none() && progress.is_none() {
            return Err(Error::invalid(
                "there is nothing to import; give `features` or `progress`",
            ));
        }
        let (items, notes) = (task.items.len(), task.notes.len());
        if let Some(list) = features {
            self.import_features(task, &list)?;
        }
        if let Some(log) = progress {
            self.import_progress(task, log);
        }
        let (items, notes) = (task.items.len() - items, task.notes.len() - notes);
        Ok(format!("Imported into task {}: new items {items}, new notes {notes}.", task.name))
    }

    fn import_features(&mut self, task: &mut Task, list: &str) -> Result<()> {
        let list = features::mask(list, &mut self.screen);
        let earlier = task.feature_list.as_deref().and_then(|list| features::parse(list).ok());
        let passed = earlier.into_iter().flatten().filter(|feature| feature.passes);
        let passed: HashSet<_> = passed.map(|feature| feature.key).collect();
        let mut unlisted = places(task);
        let mut differing = Vec::new();
        for Feature { key, text, steps, passes, .. } in features::parse(&list)? {
            let text = self.screen.text("feature", &text)?;
            // An item that was planned here first is the same item.
            let planned = || task.items.iter().position(|i| i.feature.is_none() && i.text == text);
            let item = match unlisted.remove(&key).or_else(planned) {
                Some(place) => &mut task.items[place],
                None => task.push_item(text.clone()),
            };
            item.steps = self.screen.optional("list of steps", steps.as_deref())?;
            // A `true` that was there last time is no news, and must not undo a reopening.
            if passes && item.status.is_unfinished() && !passed.contains(&key) {
                item.record(self.stamp.change(ItemStatus::Done));
            }
            if item.text != text || item.status.passes() != passes {
                differing.push(item.number);
            }
            item.feature = Some(key);
        }
        differing.extend(unlisted.into_values().map(|place| place + 1));
        differing.retain(|number| task.items[number - 1].status != ItemStatus::Removed);
        differing.sort_unstable();
        if !differing.is_empty() {
            self.warnings.push(format!(
                "items {differing:?} are missing, reworded or marked otherwise in the feature \
                 list, and were kept as they are; use `reopen` or `remove` to change them"
            ));
        }
        task.feature_list = Some(list);
        Ok(())
    }

    fn import_progress(&mut self, task: &mut Task, log: &str) {
        let known: HashSet<_> = task.notes.iter().flat_map(spellings).collect();
        for Passage { kind, text, date } in passages(log, &mut self.screen) {
            if known.contains(&text::normalise(&text)) {
                continue;
            }
            let note = task.push_note(kind, text, &self.stamp);
            // The commit of the import is not that of the session.
            note.commit = None;
            let day = date.and_then(|date| TimeZone::UTC.to_timestamp(date.into()).ok());
            note.at = day.unwrap_or(note.at);
        }
    }
}

pub(super) fn export(
    caller: &Caller,
    task: &Task,
    list: Option<&str>,
    log: Option<&str>,
) -> Result<TaskReply> {
    let mut screen = TaskGate::new(&caller.settings.limits);
    let mut warnings = Vec::new();
    let stored = task.feature_list.as_deref();
    if list.is_none() && stored.is_some_and(|stored| !may_read_unflagged(caller, stored)) {
        caller.require_person("export a feature list that holds steering text")?;
    }
    let features = match list.or(stored) {
        Some(list) => Some(patch(task, list, &mut screen, &mut warnings)?),
        None => in_plan(task).next().map(|_| fresh_list(task)),
    };

    let log = log.unwrap_or_default();
    let known = passages(log, &mut screen).into_iter().map(|one| text::normalise(&one.text));
    let known: HashSet<_> = known.collect();
    let whole = text::normalise(log);
    let missing = task.notes.iter().filter(|note| {
        let words = progress::words(note);
        // A note with labels of its own is read back in pieces, and so is looked for whole.
        let in_pieces = || progress::parse(&words).len() > 1;
        let normal = text::normalise(&words);
        !(known.contains(&normal) || (whole.contains(&normal) && in_pieces()))
    });
    let added = progress::write(missing);
    let added = if log.contains("\r\n") { added.replace('\n', "\r\n") } else { added };
    let progress = if log.is_empty() { added.trim_start().into() } else { [log, &added].concat() };

    let text = format!("Exported task {}. Items: {}.", task.name, task.summary().items);
    Ok(TaskReply { features, progress: Some(progress), warnings, ..TaskReply::about(task, text) })
}

/// A feature list must stay as it was written, so steering text in one cannot carry a flag.
pub(crate) fn may_read_unflagged(caller: &Caller, list: &str) -> bool {
    let is_harmless =
        |list: serde_json::Value| !guard::steers(&list.to_string().replace("\\n", " "));
    caller.writer() == Writer::Person || text::parse_json(list).is_ok_and(is_harmless)
}

/// Masks the secrets in the feature list of a task from an export, and says whether there were any.
pub(crate) fn mask_feature_list(task: &mut Task, limits: &Limits) -> bool {
    let mut gate = TaskGate::new(limits);
    task.feature_list = task.feature_list.as_ref().map(|list| features::mask(list, &mut gate));
    gate.has_masked()
}

/// `list` with `passes` as the task has it.
fn patch(
    task: &Task,
    list: &str,
    screen: &mut TaskGate,
    warnings: &mut Vec<String>,
) -> Result<String> {
    // Items know their features by the masked words, but the caller's file keeps its own.
    let mut places = places(task);
    let mut verdicts = HashMap::new();
    let mut matched = HashSet::new();
    let masked = features::parse(&features::mask(list, screen))?;
    for (feature, masked) in features::parse(list)?.into_iter().zip(masked) {
        let planned = || task.items.iter().position(|item| item.text == masked.text);
        if let Some(item) = places.remove(&masked.key).or_else(planned).map(|at| &task.items[at]) {
            matched.insert(item.number);
            verdicts.insert(feature.key, item.status.passes());
        }
    }
    let left_out = in_plan(task).map(|item| item.number).filter(|number| !matched.contains(number));
    let left_out: Vec<_> = left_out.collect();
    if !left_out.is_empty() {
        warnings.push(format!(
            "items {left_out:?} are not in the feature list, and an export changes only `passes`"
        ));
    }
    features::patch(list, |feature| verdicts.get(&feature.key).copied())
}

fn fresh_list(task: &Task) -> String {
    let entry = |item: &Item| json!({"description": item.text, "passes": item.status.passes()});
    format!("{:#}\n", in_plan(task).map(entry).collect::<serde_json::Value>())
}

fn in_plan(task: &Task) -> impl Iterator<Item = &Item> {
    task.items.iter().filter(|item| item.status != ItemStatus::Removed)
}

/// Where the item of each imported feature is.
fn places(task: &Task) -> HashMap<String, usize> {
    let keyed = |(place, item): (usize, &Item)| Some((item.feature.clone()?, place));
    task.items.iter().enumerate().filter_map(keyed).collect()
}

/// The notes of a log as they would be stored. A session is one note however long it is, because
/// the size of the whole task is limited.
fn passages(log: &str, screen: &mut TaskGate) -> Vec<Passage> {
    let mut log = log.to_owned();
    screen.mask(&mut log);
    let mut passages = progress::parse(&log);
    passages.iter_mut().for_each(|passage| screen.guard(&mut passage.text));
    passages
}

/// The forms in which a log may hold a note that is already stored.
fn spellings(note: &Note) -> Vec<String> {
    let words = progress::words(note);
    let pieces = progress::parse(&words).into_iter().map(|passage| passage.text);
    pieces.chain([note.text.clone(), words]).map(|text| text::normalise(&text)).collect()
}
