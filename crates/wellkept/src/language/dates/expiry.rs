//! Finds the day on which a statement stops being true.
//!
//! A wrong expiry hides a memory and nobody notices, while a missed one only leaves it to idle out.
//! So the whole text must be one claim that the date bounds.

use jiff::ZonedDateTime;

use super::{
    calendar::{self, Days, Direction, Unit},
    relative::{Amount, Found, Reader, Setting, is_part_of_day},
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

/// What a person or a thing is for a while, and then is no longer.
#[rustfmt::skip]
const STATES: &[&str] = &[
    "away", "blocked", "busy", "closed", "covering", "down", "duty", "fasting", "freeze", "frozen",
    "holiday", "ill", "offline", "on-call", "ooo", "paused", "pto", "remotely", "sick", "staying",
    "traveling", "travelling", "unavailable", "vacation", "visiting", "wfh",
];

/// The phrase that bounds how long the whole of `text` holds, with its days.
pub(crate) fn end(text: &str, said: &ZonedDateTime) -> Option<DateSpan> {
    read(text, said, |reader| until(reader).or_else(|| expires(reader)).or_else(|| passing(reader)))
}

/// As [`end`], only for a state that a phrase such as "this week" or "until Friday" confines.
pub(crate) fn end_of_state(text: &str, said: &ZonedDateTime) -> Option<DateSpan> {
    read(text, said, |reader| {
        let is_passing = |(at, _): &(usize, Found)| {
            let claim = reader.words.before(*at);
            is_state(claim) || is_speakers(claim)
        };
        until(reader).filter(is_passing).or_else(|| passing(reader))
    })
}

fn read(
    text: &str,
    said: &ZonedDateTime,
    find: fn(&Reader<'_>) -> Option<(usize, Found)>,
) -> Option<DateSpan> {
    let text = text.trim();
    let lower = text.to_ascii_lowercase();
    let words = Words::new(text, &lower);
    let (at, found) =
        find(&Reader { words: &words, today: said.date(), setting: Setting::Deadline })?;
    let holds = found.days.to >= said.date()
        && tense(&words, at) != Some(Direction::Back)
        && !is_habit(&words, at)
        && adds_no_claim(&words, at, found.end);
    holds.then(|| found.days.named(words.written(at..found.end)))
}

/// "… until Friday", "… through the end of Q2".
fn until(reader: &Reader<'_>) -> Option<(usize, Found)> {
    let words = reader.words;
    let (at, found) = (0..words.len())
        .filter(|at| is_bound(words, *at))
        .find_map(|at| Some((at, reader.date(after_time(words, at + 1))?)))?;
    let claim = words.before(at);
    (is_one_claim(claim) && !claim.iter().any(|word| OUTLIVING.contains(word)))
        .then_some((at, found))
}

/// "… expires on 31 May 2027". After a weekday or "in 30 days", it may say how such things work.
fn expires(reader: &Reader<'_>) -> Option<(usize, Found)> {
    let words = reader.words;
    let at = (0..words.len()).find(|at| words.get(*at) == "expires")?;
    let date = at + 1 + usize::from(matches!(words.get(at + 1), "on" | "at" | "in"));
    let found = (reader.calendar_day(date))
        .or_else(|| reader.part(date))
        .or_else(|| reader.named_period(date))?;
    let claim = words.before(at);
    (is_one_claim(claim) && !claim.iter().any(|word| is_negation(word))).then_some((at, found))
}

/// "I am on leave this week", "No deploys today", "Away for the next two weeks".
fn passing(reader: &Reader<'_>) -> Option<(usize, Found)> {
    let words = reader.words;
    let (at, found) = (0..words.len()).find_map(|at| Some((at, reader.while_now(at)?)))?;
    let is_start = matches!(words.previous(at), "from" | "starting" | "since" | "of" | "after");
    let claim = if at == 0 { words.starting(words.skip(found.end, ",")) } else { words.before(at) };
    let claim = claim.strip_suffix(&["."]).unwrap_or(claim);
    (!is_start && !words.is_name(at..found.end) && is_one_claim(claim) && is_state(claim))
        .then_some((at, found))
}

fn is_speakers(claim: &[&str]) -> bool {
    matches!(claim, ["i", "am", ..] | ["i'm" | "i’m", ..])
}

fn is_state(claim: &[&str]) -> bool {
    let is_be =
        |word: &str| matches!(word, "am" | "is" | "are" | "be" | "i'm" | "i’m" | "we're" | "we’re");
    let is_pause = matches!(claim, ["no" | "don't" | "don’t", ..] | ["do", "not", ..]);
    is_pause
        || claim.iter().any(|word| STATES.contains(word))
        || claim.windows(2).any(|pair| match pair {
            ["on", "leave" | "call"] | ["annual" | "parental" | "unpaid", "leave"] => true,
            ["working", "from"] | ["of", "office"] => true,
            [verb, "out"] => is_be(verb) && claim.last() != Some(&"out"),
            [verb, "in" | "at" | "off"] => is_be(verb),
            _ => false,
        })
}

impl Reader<'_> {
    /// A short stretch of time that holds today or is about to begin.
    fn while_now(&self, at: usize) -> Option<Found> {
        let lasting = |from| {
            let Amount { most, unit, end, .. } = self.amount(from)?;
            Some((Days { from: self.today, to: unit.add(self.today, most)? }, end))
        };
        let (days, end) = match self.words.starting(at) {
            ["for", "the", "rest", "of", "the" | "this", unit, ..] => {
                (Unit::parse(unit)?.whole(self.today, 0)?, at + 6)
            }
            ["for", "the", "next", ..] => lasting(at + 3)?,
            // Of anything else, "for two weeks" may say how long it always takes.
            ["for", ..] if is_speakers(self.words.before(at)) => lasting(at + 1)?,
            ["today" | "tonight" | "tomorrow", ..]
            | ["this", "morning" | "afternoon" | "evening", ..]
            | ["this" | "next", "week" | "weekend" | "month", ..] => return self.relative(at),
            _ => return None,
        };
        Some(Found { days, end })
    }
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
        !(tells_start || joins || SECOND_CLAIM.contains(word))
    })
}

/// Whether what follows the date is at most a reason, or the claim itself when "until" came first.
fn adds_no_claim(words: &Words, bound: usize, end: usize) -> bool {
    let rest = words.starting(words.skip(after_time(words, end), ","));
    let rest = rest.strip_suffix(&["."]).unwrap_or(rest);
    match rest.first().copied() {
        None => true,
        Some(_) if bound == 0 => {
            words.get(end) != "'s"
                && is_one_claim(rest)
                && !rest.iter().any(|word| OUTLIVING.contains(word))
        }
        Some(
            "because" | "for" | "due" | "while" | "as" | "so" | "since" | "inclusive" | "please"
            | "(",
        ) => !rest.iter().any(|word| SECOND_CLAIM.contains(word)),
        Some(_) => false,
    }
}
