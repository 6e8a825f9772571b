//! What a summary carries unchanged, beside its prose, so that no summariser can garble it. Pure.

use std::{collections::HashSet, sync::LazyLock};

use regex::Regex;
use serde_json::{Map, Value};

use crate::{domain::Memory, language::dates};

/// Ids, amounts and dates. Where two forms start together, the earlier alternative wins.
static EXACT: LazyLock<Regex> = LazyLock::new(|| {
    const DAY: &str = "[0-9]{1,2}(?:st|nd|rd|th)?";
    const NUMBER: &str = "[0-9]+(?:[.,][0-9]+)*";
    const CURRENCY: &str = "USD|EUR|GBP|CHF|JPY|CAD|AUD|INR";
    const UNIT: &str = "dollars?|euros?|pounds?|cents?|thousand|million|billion|ms|seconds?|\
        minutes?|hours?|days?|weeks?|months?|years?|[kKMGT]i?B|kg|km|am|pm";
    const WORD: &str = "[A-Za-z0-9_]";
    const END: &str = r"(?-u:\b)";
    let names = dates::MONTHS
        .map(|name| format!("{}{}(?:{})?", name[..1].to_uppercase(), &name[1..3], &name[3..]));
    let month = format!("(?:{}|Sept)", names.join("|"));
    let forms = [
        r#"https?://[^\s<>"')\]]*[^\s<>"')\].,;:!?]"#.to_owned(),
        format!("{DAY} {month}(?: [0-9]{{4}})?{END}"),
        format!("{END}{month} (?:[0-9]{{4}}|{DAY}(?:,? [0-9]{{4}})?){END}"),
        format!("-?(?:[$£€¥₹] ?|(?:{CURRENCY}) ){NUMBER}(?:[kKmM]{END}| [mb]illion)?"),
        format!("-?{NUMBER}(?: ?[%£€]| (?:{CURRENCY}|{UNIT}){END})"),
        format!("[#-]?(?:{WORD}+[-./:@])*{WORD}*[0-9]{WORD}*(?:[-./:@]{WORD}+|,[0-9]{{3}})*"),
    ];
    Regex::new(&forms.join("|")).expect("the pattern is valid")
});

/// The entry of a summary's `fields` for one episode; `None` if it has nothing exact.
pub(crate) fn entry(episode: &Memory) -> Option<Value> {
    let prose = [Some(&episode.text), episode.why.as_ref()].into_iter().flatten();
    let mut exact: Vec<_> = prose.flat_map(|text| values(text)).map(str::to_owned).collect();
    exact.extend(episode.dates.iter().map(ToString::to_string));
    let mut seen = HashSet::new();
    exact.retain(|value| seen.insert(value.clone()));
    if exact.is_empty() && episode.fields.is_empty() {
        return None;
    }
    let mut entry = Map::from_iter([("on".into(), episode.said().date().to_string().into())]);
    if !exact.is_empty() {
        entry.insert("exact".into(), exact.into());
    }
    if !episode.fields.is_empty() {
        entry.insert("fields".into(), episode.fields.clone().into());
    }
    Some(entry.into())
}

fn values(text: &str) -> impl Iterator<Item = &str> {
    EXACT.find_iter(text).map(|found| found.as_str())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ids_amounts_and_dates_are_found_whole() {
        let expected = [
            "INV-2026-0931",
            "$1,204.50",
            "EUR 80",
            "-12.5%",
            "30 days",
            "#4412",
            "v1.12.0",
            "9f2c41d",
            "2026-03-04T10:00",
            "4 March 2026",
            "March 4, 2026",
            "May 2025",
            "12,000",
            "https://example.com/a?b=c",
        ];
        let text = format!("See {}.", expected.join(", then "));
        assert_eq!(values(&text).collect::<Vec<_>>(), expected);
        assert_eq!(values("May we march on, well-read as we are?").count(), 0);
    }
}
