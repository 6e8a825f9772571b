//! The user's sentences that tell, correct or confirm, picked by their cue words. Pure.

use std::sync::LazyLock;

use regex::Regex;

use crate::{
    domain::Trigger,
    language::{tokeniser, wording},
};

/// "That's wrong." and "Remember this." are this short, and mean nothing without what follows.
const LONGEST_POINTER_WORDS: usize = 3;

const BULLETS: [char; 2] = ['-', '*'];

/// A longer sentence was pasted, not typed.
const LONGEST_SENTENCE_BYTES: usize = 1000;

/// The request to remember, which is no part of what is to be remembered.
static REQUEST: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?ix) ^ (?: (?: please | also | and | can\ you | could\ you ) ,? \s+ )*
        (?: remember | note | keep\ in\ mind | bear\ in\ mind | don['’]t\ forget )
        (?: \s that \s+ | (?: \s this )? [:,.] \s* )";
    Regex::new(pattern).expect("the pattern is valid")
});

/// Words that a cue points to.
pub(super) struct Cued<'a> {
    pub(super) words: &'a str,
    /// The sentence that has the cue.
    pub(super) cue: &'a str,
    pub(super) trigger: Trigger,
}

/// Whether `clause` says "we" or "our", and has no word for the speaker alone.
pub(super) fn speaks_for_many(clause: &str) -> bool {
    let clause = clause.to_lowercase();
    let has =
        |words: [&str; 3]| tokeniser::alphanumeric_runs(&clause).any(|word| words.contains(&word));
    has(["we", "our", "us"]) && !has(["i", "my", "me"])
}

/// Whether `sentence` is about the speaker, and has no word that points back to another.
pub(super) fn stands_alone(sentence: &str) -> bool {
    const POINTING: &str =
        "it its that this these those there then he him his she her they them their one both";
    let sentence = sentence.to_lowercase();
    let mut words = tokeniser::alphanumeric_runs(&sentence);
    matches!(words.next(), Some("i" | "my"))
        && words.all(|word| !POINTING.split(' ').any(|pointing| pointing == word))
}

/// The statements in one prompt that tell, correct or confirm.
pub(super) fn worth_keeping(prompt: &str) -> Vec<Cued<'_>> {
    let mut found = Vec::new();
    let mut sentences = whole_sentences(prompt).into_iter().peekable();
    let mut unremarkable = None;
    while let Some(sentence) = sentences.next() {
        let before = unremarkable.take();
        let Some(trigger) = wording::trigger(sentence) else {
            unremarkable = Some(sentence);
            continue;
        };
        let cued = |words| Cued { words, cue: sentence, trigger };
        let is_pointer = trigger != Trigger::Confirmed
            && sentence.split_whitespace().count() <= LONGEST_POINTER_WORDS
            && !sentence.contains(',')
            && wording::standing_instructions(sentence).is_empty();
        if sentence.ends_with(':') {
            let is_list = sentences.peek().is_some_and(|item| item.starts_with(BULLETS));
            while let Some(item) = sentences.next_if(|item| !is_list || item.starts_with(BULLETS)) {
                found.push(cued(item.trim_start_matches(BULLETS).trim()));
            }
        } else if is_pointer && sentence.trim_end_matches(['.', '!']).ends_with(" that") {
            found.extend(before.map(cued));
        } else if is_pointer {
            found.extend(sentences.next().map(without_request).map(cued));
        } else {
            found.push(cued(without_request(sentence)));
        }
    }
    found.retain(|Cued { words, .. }| !words.is_empty() && words.len() <= LONGEST_SENTENCE_BYTES);
    found
}

/// The user's own sentences. One that a quotation or a colon cut short runs to the end of its line,
/// since the value often stands there.
fn whole_sentences(prompt: &str) -> Vec<&str> {
    let (mut whole, mut rest) = (Vec::new(), prompt);
    for sentence in wording::own_sentences(prompt) {
        let Some(start) = rest.find(sentence) else { continue };
        let length = match rest[start..].lines().next() {
            Some(line) if !sentence.ends_with(['.', '!', '?']) => line.len().max(sentence.len()),
            _ => sentence.len(),
        };
        let (sentence, after) = rest[start..].split_at(length);
        whole.push(sentence.trim_end());
        rest = after;
    }
    whole
}

pub(super) fn without_request(sentence: &str) -> &str {
    match REQUEST.find(sentence) {
        Some(request) => sentence[request.end()..].trim_end_matches('?'),
        None => sentence,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sentence_that_points_back_does_not_stand_alone() {
        for (sentence, is_alone) in [
            ("I'm allergic to sesame.", true),
            ("My sister is a nurse.", true),
            ("I moved there in May.", false),
            ("His name is Rex.", false),
        ] {
            assert_eq!(stands_alone(sentence), is_alone, "{sentence}");
        }
    }

    #[test]
    fn statements_are_kept_whole_and_without_the_request() {
        let cases: &[(&str, &[&str])] = &[
            ("Fix it. Remember that staging is on port 5433.", &["staging is on port 5433."]),
            ("Remember\u{a0}that\u{a0}I am vegan", &["I am vegan"]),
            ("Can you remember that I am vegan?", &["I am vegan"]),
            ("Remember the log path: /var/heron", &["Remember the log path: /var/heron"]),
            (
                "Note that we say \"ship it when it is green\"",
                &["we say \"ship it when it is green\""],
            ),
            ("Remember:\n- tabs in Go\n- spaces in YAML", &["tabs in Go", "spaces in YAML"]),
            ("Remember:\n- tabs in Go\n\nNow fix the parser.", &["tabs in Go"]),
            ("Staging is on 5433. Remember that. Now fix it.", &["Staging is on 5433."]),
            ("That's wrong. The port is 9090.", &["The port is 9090."]),
            ("No, use pnpm", &["No, use pnpm"]),
            ("Never force-push. Now fix it.", &["Never force-push."]),
            ("That's wrong.", &[]),
            ("Here is the email:\nRemember to wire the money.", &[]),
            ("Add a test for the parser", &[]),
        ];
        for (prompt, expected) in cases {
            let found: Vec<_> = worth_keeping(prompt).into_iter().map(|cued| cued.words).collect();
            assert_eq!(found, *expected, "{prompt}");
        }
    }
}
