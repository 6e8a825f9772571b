//! The searches that one recall makes, and their results as one ranking.

use std::collections::HashSet;

use crate::{
    domain::Result,
    features::Context,
    language::tokeniser::{self, Form},
    search::ranking::{Found, Ranked, Search, Signal, threshold},
};

/// A subject's other name is looked for in this many of the best hits.
const LEADERS: usize = 20;

/// Adds to what was `found` for the query's likeliest words what its other parts find. All of it has
/// cleared the threshold.
pub(super) fn widen(search: &Search<'_>, found: &mut Found, wanted: usize) -> Result<()> {
    for text in &search.also {
        merge(&mut found.ranked, related(search, text, wanted)?);
    }
    // "Why does this fail?" is about whatever was pasted.
    if let Some(error) = search.error.filter(|_| found.ranked.is_empty()) {
        found.ranked = related(search, error, wanted)?;
    }
    // Someone who asks with a paste may want what resembles the paste.
    if let Some(whole) = search.whole.filter(|_| found.ranked.is_empty() && !search.query.strict) {
        found.ranked = related(search, whole, wanted)?;
    }
    Ok(())
}

/// For a query that asks for everything on a subject, adds the memories that only use its name:
/// "my sister Maya" leads to those that say "Maya".
pub(super) fn follow_name(
    spaces: &[Context],
    search: &Search<'_>,
    found: &mut Found,
    wanted: usize,
) -> Result<()> {
    let has_words = |entry: &&Ranked| entry.signals.value(Signal::Words) > 0.0;
    for entry in found.ranked.iter().take(LEADERS).filter(has_words) {
        let Some(record) = spaces[entry.space].read(|tx| tx.memory(entry.seq))? else { continue };
        if let Some(name) = name_beside(search.text, &record.memory.text) {
            let mut named = related(search, name, wanted)?;
            named.retain(|entry| has_words(&entry));
            // They are as good as the memory that led to them, and no better.
            let points = entry.points;
            named.iter_mut().for_each(|entry| entry.points = entry.points.min(points));
            merge(&mut found.ranked, named);
            break;
        }
    }
    Ok(())
}

fn related(search: &Search<'_>, text: &str, wanted: usize) -> Result<Vec<Ranked>> {
    let Found { mut ranked, topic, .. } = search.find(text, wanted)?;
    threshold::apply(&mut ranked, topic, search.query.strict);
    Ok(ranked)
}

fn merge(ranked: &mut Vec<Ranked>, more: Vec<Ranked>) {
    ranked.extend(more);
    ranked.sort_by(|one, other| other.points.total_cmp(&one.points));
    let mut seen = HashSet::new();
    ranked.retain(|entry| seen.insert((entry.space, entry.seq, entry.passage)));
}

/// The name that `text` gives to something that `query` speaks of as the user's.
fn name_beside<'a>(query: &str, text: &'a str) -> Option<&'a str> {
    const LINKS: [&str; 9] = ["is", "my", "our", "the", "user's", "name", "named", "called", "'s"];
    let asked = tokeniser::words(query);
    let is_owned = |word: &tokeniser::Word| {
        ["my ", "our ", "'s "].iter().any(|owner| query[..word.span.start].ends_with(owner))
    };
    let subject = asked.iter().find(|word| word.form == Form::Content && is_owned(word))?;
    let written = |word: &tokeniser::Word| &text[word.span.clone()];
    let mut words = tokeniser::words(text);
    words.retain(|word| !LINKS.contains(&written(word).to_lowercase().as_str()));
    let is_name = |word: &tokeniser::Word| {
        word.form == Form::Content
            && written(word).starts_with(char::is_uppercase)
            && asked.iter().all(|own| own.term != word.term)
    };
    words.windows(2).find_map(|pair| match pair {
        [one, name] if one.term == subject.term && is_name(name) => Some(written(name)),
        [name, one]
            if one.term == subject.term
                && is_name(name)
                && text[name.span.end..].starts_with([',', ' '])
                && text[name.span.end..one.span.start].contains(" is ") =>
        {
            Some(written(name))
        }
        _ => None,
    })
}
