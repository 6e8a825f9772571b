//! Recognising our own rendering when an agent offers it back as something new.

use super::{CLOSE, DATA_NOTICE, DIVIDER, OPEN, body, quote};
use crate::{
    api::Space,
    domain::{Id, Memory, Result},
    features::briefing,
    language::text,
    store::Tx,
};

impl Space {
    /// If `text` is nothing but entries that Wellkept rendered, the first memory among them.
    pub(crate) fn echoed(&self, text: &str) -> Result<Option<Memory>> {
        let Some(entries) = parse(text) else { return Ok(None) };
        let mut first = None;
        for (id, shown) in entries {
            let mut memory = self.read(|tx| self.rendered_as(tx, id, &shown))?;
            if let (None, Some(shared)) = (&memory, self.shared()) {
                memory = shared.read(|tx| shared.rendered_as(tx, id, &shown))?;
            }
            if memory.is_none() {
                return Ok(None);
            }
            first = first.or(memory);
        }
        Ok(first)
    }

    /// The memory `id`, if `shown` adds nothing to some version of it. Older versions count, or an
    /// old answer fed back would bring a corrected value to life again.
    fn rendered_as(&self, tx: &mut Tx<'_>, id: Id, shown: &str) -> Result<Option<Memory>> {
        let Some(record) = tx.memory_by_id(id)?.filter(|record| self.may_see(&record.memory))
        else {
            return self.task_rendered_as(tx, id, shown);
        };
        let covers = |memory: &Memory| {
            let whole = format!("{} {}", body(memory, &memory.text), memory.heading());
            let whole = text::normalise(&quote(&whole));
            let mut pieces = shown.split(DIVIDER).flat_map(|part| part.split('…'));
            pieces.all(|piece| whole.contains(&text::normalise(piece)))
        };
        if covers(&record.memory) || tx.versions(record.seq)?.iter().any(covers) {
            return self.present(tx, record).map(Some);
        }
        Ok(None)
    }
}

/// The id and body of each entry, or `None` if any line is neither part of one nor our own framing.
fn parse(text: &str) -> Option<Vec<(Id, String)>> {
    let mut entries: Vec<(Id, String)> = Vec::new();
    for line in text.trim().lines() {
        if let (Some(more), Some((_, body))) = (line.strip_prefix("  "), entries.last_mut()) {
            body.push('\n');
            body.push_str(more);
        } else if !is_framing(line.trim()) {
            let (label, body) =
                line.trim_start_matches("- ").strip_prefix('[')?.split_once("] ")?;
            entries.push((label.split(' ').next()?.parse().ok()?, body.to_owned()));
        }
    }
    Some(entries)
}

/// Whether a line is one that we put around entries, and not part of one.
pub(crate) fn is_framing(line: &str) -> bool {
    ["", OPEN, CLOSE, DATA_NOTICE].contains(&line) || briefing::is_framing(line)
}
