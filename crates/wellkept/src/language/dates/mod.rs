//! Dates in English text: which days "tomorrow" or "in March" stood for when they were said.
//!
//! This runs on every write, so it is one pass over the words with a bounded look to either side.

mod absolute;
mod calendar;
mod expiry;
mod period;
mod relative;
mod tense;
#[cfg(test)]
mod tests;
mod words;

use jiff::ZonedDateTime;

pub(crate) use self::{
    calendar::{MONTHS, month, number, weekday},
    expiry::{end, end_of_state},
    period::period_in,
};
use self::{
    relative::{Reader, Setting},
    words::Words,
};
use crate::domain::DateSpan;

/// The dates are shown with the memory, where more than this would crowd out the text.
const MAX_DATES: usize = 12;

/// The relative phrases in `text`, resolved against when they were said, in the speaker's zone.
///
/// Habits ("every Friday"), durations ("for two weeks"), names and code are not dates.
pub(crate) fn resolve(text: &str, said: &ZonedDateTime) -> Vec<DateSpan> {
    let lower = text.to_ascii_lowercase();
    let words = Words::new(text, &lower);
    let reader = Reader { words: &words, today: said.date(), setting: Setting::Statement };
    let mut spans: Vec<DateSpan> = Vec::new();
    let mut at = 0;
    while at < words.len() && spans.len() < MAX_DATES {
        let Some(found) = reader.relative(at) else {
            at += 1;
            continue;
        };
        if !words.is_name(at..found.end) {
            let span = found.days.named(words.written(at..found.end));
            let repeats = |seen: &DateSpan| {
                seen.from == span.from && seen.phrase.eq_ignore_ascii_case(&span.phrase)
            };
            if !spans.iter().any(repeats) {
                spans.push(span);
            }
        }
        at = found.end;
    }
    spans
}
