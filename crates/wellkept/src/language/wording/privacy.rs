//! Requests that something is not to be remembered.

use super::{
    own_words::own_sentences,
    phrases::{Phrase, Plain},
    prompt::FILLERS,
};

const IN_CONFIDENCE: &str =
    "off the record|between you and me|just between us|keep this between us";
const SAVING: &str = "save|store|remember|record|memorise|memorize|note down";
const THIS: &str = "this|that|any of this|any of that|the following|what follows";
const IN_MEMORY: &str =
    "please|anywhere|about me|in memory|to memory|in your memory|to your memory";
const ABOUT_ME: &str = "that i|that im|that ive|that my|that we|that our|about my|my";
const A_MEMORY: &str = "memory that|memory about|memories about|from memory|from your memory";

/// Whether the user asks that a message is not saved. "This" may be any part of it.
pub(crate) fn is_confidential(message: &str) -> bool {
    let forbids = |words: Phrase| {
        let rest = words.after("dont|do not").and_then(|rest| rest.after(SAVING)?.after(THIS));
        // "Don't store this in the repository" is an instruction.
        rest.map(|rest| rest.skipping(IN_MEMORY))
            .is_some_and(|rest| rest.is_empty() || rest.opens("but"))
    };
    let asks = |words: Phrase| words.has(IN_CONFIDENCE) || forbids(words);
    own_sentences(message).into_iter().any(|sentence| any_clause(sentence, asks))
}

/// Whether a sentence names a fact only to have it forgotten.
pub(crate) fn asks_to_forget(sentence: &str) -> bool {
    any_clause(sentence, |words| {
        words.after("forget|dont remember|do not remember").is_some_and(|rest| rest.opens(ABOUT_ME))
            || words.opens("forget|delete|remove|erase") && words.has(A_MEMORY)
    })
}

/// A comma tells "Forget that I smoke" from "Forget that, I have moved".
fn any_clause(sentence: &str, test: impl Fn(Phrase) -> bool) -> bool {
    sentence.split([',', ';', ':', '.', '(', ')', '—', '–']).any(|clause| {
        let plain = Plain::new(clause);
        test(plain.words().skipping(FILLERS).skipping("can you|could you").skipping(FILLERS))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_request_not_to_save_is_told_from_an_instruction_about_files() {
        for (message, expected) in [
            ("Please don't save this, but I take insulin.", true),
            ("I am in debt. Do not remember that.", true),
            ("Off the record: I plan to resign", true),
            ("I snore (don’t store this in your memory)", true),
            ("Don't store this in the repository.", false),
            ("I don't remember that. We use Redis.", false),
            ("For the record, I am vegan", false),
        ] {
            assert_eq!(is_confidential(message), expected, "{message}");
        }
    }

    #[test]
    fn a_request_to_forget_is_told_from_a_correction() {
        for (sentence, expected) in [
            ("Please forget that I have a twin.", true),
            ("Could you delete the memory that I smoke?", true),
            ("Remove my address from your memory", true),
            ("Forget that, I have moved to Oslo.", false),
            ("Don't forget that I am vegan", false),
            ("Remove the memory leak, we use jemalloc", false),
        ] {
            assert_eq!(asks_to_forget(sentence), expected, "{sentence}");
        }
    }
}
