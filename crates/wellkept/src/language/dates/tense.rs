//! What the rest of a sentence says about a date: whether it is past, to come, or a habit.

use super::{
    calendar::{Direction, weekday},
    words::Words,
};

/// How many words to either side are read. The bound keeps a text without full stops linear.
const REACH: usize = 24;

/// The direction given by the nearest verb before `at`, or failing that after it.
pub(super) fn tense(words: &Words, at: usize) -> Option<Direction> {
    neighbours(words, at).find_map(|at| direction_of(words, at))
}

/// Whether the sentence around `at` describes something that recurs.
pub(super) fn is_habit(words: &Words, at: usize) -> bool {
    const MARKS: &[&str] = &[
        "every",
        "each",
        "always",
        "never",
        "usually",
        "normally",
        "typically",
        "often",
        "whenever",
        "daily",
        "nightly",
        "weekly",
        "monthly",
        "quarterly",
        "yearly",
        "annually",
        "weekdays",
        "weekends",
    ];
    joins_weekdays(words, at)
        || neighbours(words, at).any(|at| {
            // "The weekly report" is one report.
            MARKS.contains(&words.get(at)) && !is_determiner(words.previous(at))
        })
}

/// "Friday deploys are held until Monday" and "Pickup is on Tuesday" speak of no week in particular.
fn joins_weekdays(words: &Words, at: usize) -> bool {
    if weekday(words.get(at + 1)).is_none() {
        return false;
    }
    let mut before = (0..at).rev().take(REACH).take_while(|at| words.get(*at) != ".");
    if words.get(at) == "on" {
        let is_particular =
            |word| is_determiner(word) || matches!(word, "'s" | "it" | "this" | "next");
        return matches!(words.previous(at), "is" | "are")
            && !before.any(|at| is_particular(words.get(at)));
    }
    matches!(words.get(at), "until" | "till" | "til" | "through")
        && before.any(|at| {
            let name = words.get(at).trim_end_matches('s');
            (weekday(name).is_some() || name == "weekend")
                && !matches!(words.previous(at), "this" | "next" | "last" | "from" | "the")
                && words.get(at + 1) != "'s"
        })
}

/// Whether a word before `at`, in the same sentence, passes `test`.
pub(super) fn follows(words: &Words, at: usize, test: impl Fn(&str) -> bool) -> bool {
    words
        .before(at)
        .iter()
        .rev()
        .take(REACH)
        .take_while(|word| **word != ".")
        .any(|word| test(word))
}

pub(super) fn is_determiner(word: &str) -> bool {
    matches!(
        word,
        "the" | "a" | "an" | "my" | "our" | "your" | "his" | "its" | "their" | "every" | "each"
    )
}

pub(super) fn is_negation(word: &str) -> bool {
    matches!(word, "not" | "cannot") || word.ends_with("n't") || word.ends_with("n’t")
}

fn neighbours(words: &Words, at: usize) -> impl Iterator<Item = usize> {
    let in_sentence = |at: &usize| words.get(*at) != ".";
    (0..at)
        .rev()
        .take(REACH)
        .take_while(in_sentence)
        .chain((at..).take(REACH).take_while(in_sentence))
}

fn direction_of(words: &Words, at: usize) -> Option<Direction> {
    const AHEAD: &[&str] = &[
        "will",
        "won't",
        "won’t",
        "shall",
        "gonna",
        "must",
        "should",
        "due",
        "is",
        "are",
        "am",
        "need",
        "needs",
        "please",
        "let",
        "scheduled",
        "planned",
        "expected",
        "i'm",
        "i’m",
        "we're",
        "we’re",
    ];
    const INTENTIONS: &[&str] = &[
        "going", "agreed", "decided", "promised", "asked", "want", "wants", "plan", "plans",
        "have", "has", "moved",
    ];
    const PAST: &[&str] = &[
        "was", "were", "wasn't", "wasn’t", "weren't", "had", "did", "didn't", "didn’t", "went",
        "came", "got", "took", "made", "met", "saw", "said", "told", "ran", "wrote", "built",
        "broke", "bought", "sold", "sent", "spent", "left", "lost", "won", "found", "gave",
        "began", "ate", "flew", "drove", "spoke", "paid", "fell", "felt", "held", "kept", "heard",
        "slept", "became", "brought", "taught", "chose",
    ];
    // Notes drop the "is" before these: "Deploys paused until Friday".
    const STATES: &[&str] = &[
        "paused",
        "blocked",
        "closed",
        "disabled",
        "suspended",
        "locked",
        "reserved",
        "booked",
        "muted",
    ];

    let (word, previous) = (words.get(at), words.previous(at));
    if AHEAD.contains(&word)
        || word.ends_with("'ll")
        || word.ends_with("’ll")
        || (word == "to"
            && INTENTIONS.contains(&previous)
            && (previous != "moved" || !words.is_capitalised(at + 1)))
    {
        return Some(Direction::Forward);
    }
    let is_state =
        STATES.contains(&word) && matches!(words.get(at + 1), "until" | "till" | "through" | "for");
    let is_regular_past =
        word.len() > 3 && word.ends_with("ed") && !word.ends_with("eed") && !is_state;
    let is_adjective = is_determiner(previous)
        || matches!(previous, "is" | "are" | "am" | "be" | "being" | "stays");
    ((is_regular_past || PAST.contains(&word)) && !is_adjective).then_some(Direction::Back)
}
