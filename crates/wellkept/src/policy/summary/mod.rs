//! A summary as a memory: a summariser's prose, with the exact values and the links around it.

pub(crate) mod exact;
pub(crate) mod extract;

use std::collections::HashSet;

use jiff::civil::Date;

use super::Caller;
use crate::domain::{Draft, Kind, Memory, Source, Writer};

/// Enough to keep a summary within reach of the usual filters, and well under the gate's limit.
const MOST_TAGS: usize = 32;

/// The summary, not yet screened, that says `text` of `episodes` and of all that `earlier` took in.
/// The episodes share a project and a thread.
pub(crate) fn compose(
    caller: &Caller,
    earlier: Option<&Memory>,
    episodes: &[Memory],
    text: String,
) -> Memory {
    let blank = || caller.compose(Draft::default());
    let mut summary = earlier.cloned().unwrap_or_else(blank);
    summary.text = text;
    summary.kind = Kind::Summary;
    // Whoever ran the upkeep, no person chose these words.
    summary.writer = Writer::Agent;
    summary.undated = false;

    let inputs = || earlier.into_iter().chain(episodes);
    if let Some(latest) = inputs().max_by_key(|input| input.at) {
        (summary.at, summary.utc_offset) = (latest.at, latest.utc_offset);
        (summary.project, summary.thread) = (latest.project.clone(), latest.thread.clone());
    }
    // Untrusted content was approved before it became active, but it must not lose its label.
    summary.approved = inputs().any(|input| input.source == Source::External);
    summary.source = if summary.approved { Source::External } else { Source::Inferred };

    let known: HashSet<_> = summary.condenses.iter().copied().collect();
    summary.condenses.extend(episodes.iter().map(|one| one.id).filter(|id| !known.contains(id)));
    for tag in episodes.iter().flat_map(|episode| &episode.tags) {
        if summary.tags.len() < MOST_TAGS && !summary.tags.contains(tag) {
            summary.tags.push(tag.clone());
        }
    }

    let last = summary.said().date();
    let begun = summary.fields.get("since").and_then(|day| day.as_str()?.parse::<Date>().ok());
    let first = episodes.iter().map(|episode| episode.said().date()).chain(begun).min();
    let first = first.unwrap_or(last);
    summary.title = Some(match summary.condenses.len() {
        1 => format!("An episode of {last}"),
        count => format!("{count} episodes, {first} to {last}"),
    });
    summary.fields.insert("since".into(), first.to_string().into());
    for episode in episodes {
        summary.fields.extend(exact::entry(episode).map(|entry| (episode.id.to_string(), entry)));
    }
    summary
}
