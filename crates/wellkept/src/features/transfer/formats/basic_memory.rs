//! The lines that basic-memory gives a meaning: `- [category] an observation #tag` and
//! `- works_at [[Another note]]`.

use super::{graph, markup};
use crate::domain::{Draft, Moment};

/// Whether a line is an observation with a category.
pub(super) fn is_observation(line: &str) -> bool {
    markup::list_item(line).and_then(categorised).is_some()
}

/// What a line says about the note called `subject`, with the note's own `details`.
pub(super) fn statement(line: &str, subject: &str, details: &Draft) -> Option<Draft> {
    let item = markup::list_item(line)?;
    let mut draft = details.clone();
    if let Some((category, said)) = categorised(item) {
        let said = qualify(said, &mut draft);
        let (tags, words): (Vec<_>, Vec<_>) = said.split(' ').partition(|word| is_tag(word));
        // A tag inside the sentence is one of its words too.
        let is_trailing =
            said.split(' ').skip_while(|word| !is_tag(word)).find(|word| !is_tag(word));
        let said = match is_trailing {
            Some(word) if !word.starts_with('(') => said.to_owned(),
            _ if words.is_empty() => said.to_owned(),
            _ => words.join(" "),
        };
        draft.text = format!("{subject}: {said}");
        draft.tags.push(category.to_owned());
        draft.tags.extend(tags.iter().map(|tag| tag[1..].trim_end_matches([',', '.']).to_owned()));
    } else {
        draft.text = relation(item, subject)?;
    }
    Some(draft)
}

/// A task's box, a time, a date and a link all begin with a bracket too.
fn categorised(item: &str) -> Option<(&str, &str)> {
    let (category, said) = item.strip_prefix('[')?.split_once("] ")?;
    let is_category = category.chars().count() > 1
        && category.starts_with(char::is_alphabetic)
        && !category.contains(['[', ']', ',']);
    (is_category && !said.trim().is_empty()).then(|| (category, said.trim()))
}

fn is_tag(word: &str) -> bool {
    word.strip_prefix('#').is_some_and(|name| name.starts_with(char::is_alphabetic))
}

/// Takes `@DATE`, `@kind:DATE` or `@kind[FROM,TO)` off the front, as the draft's date and expiry.
fn qualify<'a>(said: &'a str, draft: &mut Draft) -> &'a str {
    let Some((qualifier, rest)) = said.strip_prefix('@').and_then(|said| said.split_once(' '))
    else {
        return said;
    };
    let period = qualifier.trim_start_matches(char::is_alphabetic).trim_start_matches([':', '[']);
    let (from, to) = period.trim_end_matches(')').split_once(',').unwrap_or((period, ""));
    // The end of a period is not part of it, whereas an expiry lasts through its day.
    let last_day = |to: &str| to.parse::<jiff::civil::Date>().ok()?.yesterday().ok();
    let until = last_day(to).and_then(|day| day.to_string().parse::<Moment>().ok());
    let since = from.parse().ok();
    if (since.is_none() && until.is_none()) || (until.is_none() && !to.is_empty()) {
        return said;
    }
    (draft.at, draft.expires) = (since.or(draft.at), until.or(draft.expires));
    rest.trim()
}

/// One word or a quoted phrase, a link, and perhaps a remark in brackets.
fn relation(item: &str, subject: &str) -> Option<String> {
    let (verb, rest) = item.split_once("[[")?;
    let (target, remark) = rest.split_once("]]")?;
    let (verb, remark) = (verb.trim(), remark.trim());
    let verb = match verb.strip_prefix('"').and_then(|verb| verb.strip_suffix('"')) {
        Some(phrase) => phrase,
        None if verb.is_empty() => "links to",
        None if verb.contains([' ', '`']) => return None,
        None => verb,
    };
    let sentence = graph::sentence(subject, verb, target);
    match remark {
        "" => Some(sentence),
        _ if remark.starts_with('(') && remark.ends_with(')') => {
            Some(format!("{sentence} {remark}"))
        }
        _ => None,
    }
}
