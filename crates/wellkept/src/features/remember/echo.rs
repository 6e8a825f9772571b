//! Recognising our own rendering when an agent offers it back as something new.

use crate::{
    domain::{Id, Memory, Result},
    features::{Context, present::present, task, team::Spaces},
    language::{
        render::{self, DIVIDER},
        text,
    },
    policy::{Caller, budget::is_framing},
    store::Tx,
};

/// If `text` is nothing but entries that Wellkept rendered, the first memory among them.
pub(super) fn original(cx: &Context, text: &str) -> Result<Option<Memory>> {
    let Some(entries) = parse(text) else { return Ok(None) };
    let (spaces, mut first) = (Spaces::of(cx), None);
    for entry in entries {
        let find =
            |space: &Context| space.read(|tx| rendered_as(tx, &space.caller, &entry)).transpose();
        let Some(memory) = spaces.iter().find_map(find).transpose()? else { return Ok(None) };
        first.get_or_insert(memory);
    }
    Ok(first)
}

/// One entry of our output, as it came back.
struct Entry {
    id: Id,
    /// Its label says that it shows only a passage of a long text.
    is_passage: bool,
    body: String,
}

impl Entry {
    /// Whether every part of it is a whole part of `rendered`, or one that we cut short ourselves.
    /// A fragment is not enough: "deploy on Fridays" is no echo of "Never deploy on Fridays".
    fn repeats(&self, rendered: &str) -> bool {
        let parts: Vec<_> = render::quote(rendered).split(DIVIDER).map(text::normalise).collect();
        self.body.split(DIVIDER).all(|shown| {
            let (is_cut, shown) = (shown.trim_end().ends_with('…'), text::normalise(shown));
            parts.iter().any(|part| {
                *part == shown
                    || (is_cut && part.starts_with(&shown))
                    || (self.is_passage && part.contains(&shown))
            })
        })
    }
}

/// The memory that `entry` names, if the entry adds nothing to some version of it. Older versions
/// count, or an old answer fed back would bring a corrected value to life again.
fn rendered_as(tx: &mut Tx<'_>, caller: &Caller, entry: &Entry) -> Result<Option<Memory>> {
    let Some(record) = tx.memory_by_id(entry.id)?.filter(|record| caller.may_see(&record.memory))
    else {
        let task = task::as_memory(tx, caller, entry.id)?;
        return Ok(task.filter(|task| entry.repeats(&task.text)));
    };
    let is_shown = |memory: &Memory| {
        entry.repeats(&[&*render::body(memory, &memory.text), &memory.heading()].join(DIVIDER))
    };
    if is_shown(&record.memory) || tx.versions(record.seq)?.iter().any(is_shown) {
        return present(tx, caller, record).map(Some);
    }
    Ok(None)
}

/// The entries of `text`, or `None` if any line is neither part of one nor our own framing.
fn parse(text: &str) -> Option<Vec<Entry>> {
    let mut entries: Vec<Entry> = Vec::new();
    for line in text.trim().lines() {
        if let (Some(more), Some(Entry { body, .. })) =
            (line.strip_prefix("  "), entries.last_mut())
        {
            body.push('\n');
            body.push_str(more);
        } else if !is_framing(line.trim()) {
            let (label, body) =
                line.trim_start_matches("- ").strip_prefix('[')?.split_once("] ")?;
            let id = label.split(' ').next()?.parse().ok()?;
            let is_passage = label.contains("; lines ") || label.contains("; a passage");
            entries.push(Entry { id, is_passage, body: body.to_owned() });
        }
    }
    Some(entries)
}
