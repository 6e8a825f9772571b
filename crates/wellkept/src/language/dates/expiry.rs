//! Finds the day on which a statement stops being true.
//!
//! A wrong expiry hides a memory and nobody notices, while a missed one only leaves it to idle out.
//! So the whole text must be one claim that the date bounds.

use jiff::ZonedDateTime;

use super::{
    calendar::{self, Direction},
    relative::{Reader, Setting, is_part_of_day},
    tense::{is_habit, is_negation, tense},
    words::Words,
};
use crate::domain::DateSpan;

/// With these the date is itself the knowledge, and is still wanted once it has passed.
const OUTLIVING: &[&str] = &[
    "postponed",
    "delayed",
    "deferred",
    "pushed",
    "rescheduled",
    "passport",
    "visa",
    "certificate",
    "cert",
    "contract",
    "lease",
    "licence",
    "license",
    "warranty",
    "subscription",
    "insurance",
    "supported",
];
/// These bring in a second claim, which the date does not bound.
const SECOND_CLAIM: &[&str] =
    &[".", ";", "but", "who", "which", "then", "although", "though", "afterwards"];

/// The span after "until", "till" or "through", when it bounds how long the whole of `text` holds.
pub(crate) fn until(text: &str, said: &ZonedDateTime) -> Option<DateSpan> {
    let text = text.trim();
    let lower = text.to_ascii_lowercase();
    if !lower.contains("til") && !lower.contains("thr") {
        return None;
    }
    let words = Words::new(text, &lower);
    let reader = Reader { words: &words, today: said.date(), setting: Setting::Deadline };
    let (at, found) = (0..words.len())
        .filter(|at| is_bound(&words, *at))
        .find_map(|at| Some((at, reader.date(after_time(&words, at + 1))?)))?;

    let holds = found.days.to >= said.date()
        && tense(&words, at) != Some(Direction::Back)
        && !is_habit(&words, at)
        && is_one_claim(words.before(at))
        && adds_no_claim(&words, at, found.end);
    holds.then(|| found.days.named(words.written(at..found.end)))
}

fn is_bound(words: &Words, at: usize) -> bool {
    const PHRASAL: &[&str] = &[
        "go", "goes", "going", "walk", "read", "look", "get", "push", "put", "come", "comes",
        "think", "talk", "sort", "it", "them",
    ];
    let previous = words.previous(at);
    let is_range = calendar::weekday(previous).is_some() || calendar::month(previous).is_some();
    match words.get(at) {
        "until" | "till" | "til" => !is_range,
        "through" | "thru" => !is_range && !PHRASAL.contains(&previous),
        _ => false,
    }
}

/// Steps over a time of day, such as "at 5pm", "noon on" or "evening".
fn after_time(words: &Words, at: usize) -> usize {
    let start = words.skip(at, "at");
    let word = words.get(start);
    let is_figure = word.starts_with(|c: char| c.is_ascii_digit());
    if is_figure && matches!(words.get(start + 1), "am" | "pm") {
        words.skip(start + 2, "on")
    } else if is_figure
        && (word.ends_with("am") || word.ends_with("pm") || (word.len() <= 5 && word.contains(':')))
        || matches!(word, "noon" | "midnight" | "eod")
        || is_part_of_day(word)
    {
        words.skip(start + 1, "on")
    } else {
        at
    }
}

fn is_one_claim(claim: &[&str]) -> bool {
    /// An "and" this early joins two nouns ("Freeze deploys and migrations"); a later one may join claims.
    const LAST_PLAIN_AND: usize = 2;
    claim.iter().enumerate().all(|(at, word)| {
        // "It doesn't start until March" tells when it starts; "don't deploy until Friday" is a pause.
        let tells_start = is_negation(word)
            && claim[at..].iter().take(4).any(|word| {
                matches!(
                    *word,
                    "start" | "begin" | "launch" | "open" | "arrive" | "due" | "expire" | "end"
                )
            });
        let joins = *word == "," || (*word == "and" && at > LAST_PLAIN_AND);
        !(tells_start || joins || SECOND_CLAIM.contains(word) || OUTLIVING.contains(word))
    })
}

/// Whether what follows the date is at most a reason, or the claim itself when "until" came first.
fn adds_no_claim(words: &Words, bound: usize, end: usize) -> bool {
    let rest = words.starting(words.skip(after_time(words, end), ","));
    let rest = rest.strip_suffix(&["."]).unwrap_or(rest);
    match rest.first().copied() {
        None => true,
        Some(_) if bound == 0 => words.get(end) != "'s" && is_one_claim(rest),
        Some(
            "because" | "for" | "due" | "while" | "as" | "so" | "since" | "inclusive" | "please"
            | "(",
        ) => !rest.iter().any(|word| SECOND_CLAIM.contains(word)),
        Some(_) => false,
    }
}
