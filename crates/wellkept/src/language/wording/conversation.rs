//! The parts that sentences play in a conversation: a request, a proposal, a finding, a loose end.

use std::sync::LazyLock;

use regex::Regex;

use super::{
    phrases::Plain,
    prompt::{FILLERS, is_question},
};
use crate::language::text::sentences;

const RESUMING: &str = "continue|carry on|keep going|resume|pick up|pick it up|where were we|where was i|\
    where did we leave off|where did we leave it|where did we stop|where did we get to|where we left off|\
    what did we do|what were we doing|what were we working on|what did we work on|what was i doing|\
    what was i working on|what did we talk about|what did we discuss|catch me up|recap|what is left|whats left";
const AROUND_RESUMING: &str = "lets|let us|can we|shall we|can you|remind me|right|hi|hello|morning|good morning|\
    from|on|it|with|the work|again|last time|last session|yesterday|earlier|today|before|last week|\
    last night|this morning|monday|tuesday|wednesday|thursday|friday|saturday|sunday";

const REQUESTS: &str = "can you|could you|can we|would you|will you|help|i need|i want|id like|we need|lets|how|which|\
    when|add|build|change|check|clean|compare|convert|create|debug|delete|deploy|design|draft|explain|figure out|\
    find|finish|fix|generate|give|implement|improve|investigate|list|look|make|merge|migrate|move|plan|port|\
    recommend|refactor|remove|rename|replace|review|rewrite|run|set up|show|speed up|split|suggest|summarise|\
    summarize|tell me|test|translate|update|upgrade|work out|write";

/// Agreeing to one of these is a step of the work, and settles nothing for later.
const ROUTINE: &str = "run|rerun|commit|push|open|show|check|look|take a look|continue|proceed|go ahead|start|try|\
    explain|list|summarise|summarize|draft|write|give|send|share|walk|dig|investigate|help|apply|do|fix|make|\
    suggest|find|search|read|review|elaborate|put together|create a pr|implement";

const LOOSE_ENDS: &str = "still|not yet|todo|remaining|remains|left to|left open|next step|next steps|next is|\
    next up|tomorrow|later|havent|unresolved|open question|follow up|follow-up";
const FINDINGS: &str = "root cause|caused by|the cause|the problem is|the problem was|the bug is|the bug was|\
    the issue is|the issue was|culprit|i found|found it|found the|turns out|turned out";

/// The words with which an agent offers to do something.
static OFFER: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?ix) \b (?: (?: shall | should | can | may ) \s (?: i | we )
        | (?: do\ you\ )? want\ me\ to | would\ you\ like\ me\ to | how\ about (?: \s we )? | let['’]s
        | i (?: ['’]d | \ would )? \s (?: suggest | propose | recommend ) (?: \s that )? (?: \s (?: we | you ) )?
        | my\ (?: suggestion | proposal | recommendation ) (?: \ is (?: \ to )? | : )
        | (?: i | we ) \s (?: could | can | should ) | i['’]d ) \s+";
    Regex::new(pattern).expect("the pattern is valid")
});

/// Whether `prompt` only asks to go on from an earlier conversation, or what that was about.
pub(crate) fn asks_to_resume(prompt: &str) -> bool {
    const LONGEST_BYTES: usize = 120;
    if prompt.len() > LONGEST_BYTES {
        return false;
    }
    let (plain, around) = (Plain::new(prompt), format!("{FILLERS}|{AROUND_RESUMING}"));
    let rest = plain.words().skipping(&around).after(RESUMING);
    rest.is_some_and(|rest| rest.skipping(&format!("{around}|{RESUMING}")).is_empty())
}

/// Whether a sentence, or a clause of it, asks for something.
pub(crate) fn is_request(sentence: &str) -> bool {
    sentence.split([',', ';', ':']).any(|clause| {
        let plain = Plain::new(clause);
        let words = plain.words().skipping(FILLERS);
        is_question(clause, words) || words.opens(REQUESTS)
    })
}

/// Whether a sentence speaks of what is yet to be done.
pub(crate) fn is_left_open(sentence: &str) -> bool {
    Plain::new(sentence).words().has(LOOSE_ENDS)
}

/// The last sentence of an agent's reply that names the cause of something.
pub(crate) fn finding(reply: &str) -> Option<&str> {
    const FEWEST_WORDS: usize = 5;
    let mut sentences = sentences(reply).peekable();
    let mut found = None;
    while let Some(sentence) = sentences.next() {
        if Plain::new(sentence).words().has(FINDINGS) {
            // "Found it." says what only in the next sentence.
            let is_pointer = sentence.split_whitespace().count() < FEWEST_WORDS;
            found = if is_pointer { sentences.peek().copied() } else { Some(sentence) };
        }
    }
    found
}

/// What an agent's reply ends by proposing, without the offer around it, unless that is routine.
pub(crate) fn proposal(reply: &str) -> Option<&str> {
    const LAST_SENTENCES: usize = 4;
    const FEWEST_WORDS: usize = 3;
    let sentences: Vec<_> = sentences(reply).collect();
    let last = &sentences[sentences.len().saturating_sub(LAST_SENTENCES)..];
    let is_substantial = |words: &&str| {
        words.split_whitespace().count() >= FEWEST_WORDS
            && !words.ends_with(':')
            && !Plain::new(words).words().skipping("also|just|now").opens(ROUTINE)
    };
    let offered =
        last.iter().rev().filter_map(|sentence| Some(&sentence[OFFER.find(sentence)?.end()..]));
    let before_a_question = match last {
        // In "The pool should have a cap. Shall I go ahead?" the plan is the sentence before.
        [.., plan, question] if question.ends_with('?') && !OFFER.is_match(plan) => {
            let plain = Plain::new(question);
            Some(*plan).filter(|_| {
                plain.words().has("go ahead|do that|do it|proceed|sound good|ok|okay|agreed")
            })
        }
        _ => None,
    };
    offered
        .chain(before_a_question)
        .map(|words| words.trim_end_matches(['?', '.']))
        .find(is_substantial)
}

/// Whether a query asks for every memory on its subject, and not for the best.
pub(crate) fn asks_for_all(query: &str) -> bool {
    const BREADTH: &str = "everything|how many|how often|list|all my|all our|all the|all of|all about|every|\
        what do you know about|what do i know about|what do we know about|tell me about|overview|so far";
    let plain = Plain::new(query);
    let mut rest = plain.words().after("which|what");
    rest.take_if(|rest| !rest.first().ends_with('s') || rest.opens("is|was|does|has|is it"));
    plain.words().has(BREADTH)
        || rest.is_some_and(|rest| rest.has("have i|have we|did i|did we|do i|do we"))
}

/// Whether a prompt is a few words that lean on the one before.
pub(crate) fn is_follow_up(prompt: &str) -> bool {
    const MOST_WORDS: usize = 9;
    let plain = Plain::new(prompt);
    prompt.split_whitespace().count() <= MOST_WORDS
        && (plain.words().has("it|that|them|those|same|there|too|as well")
            || plain.words().opens("and|what about"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bare_wish_to_go_on_asks_to_resume() {
        for prompt in [
            "continue",
            "Where were we?",
            "ok, let's pick up where we left off",
            "What did we do yesterday?",
        ] {
            assert!(asks_to_resume(prompt), "{prompt}");
        }
        for prompt in
            ["", "continue the loop on errors", "what did we do about the boiler?", "my resume"]
        {
            assert!(!asks_to_resume(prompt), "{prompt}");
        }
    }

    #[test]
    fn a_proposal_is_taken_without_its_offer_unless_it_is_routine() {
        for (reply, expected) in [
            (
                "It leaks. I suggest we cap the pool at 16. Shall I go ahead?",
                Some("cap the pool at 16"),
            ),
            ("Want me to pin serde to 1.0.200?", Some("pin serde to 1.0.200")),
            (
                "The cache needs a limit of 2 GB. Sound good?",
                Some("The cache needs a limit of 2 GB"),
            ),
            ("All done. Shall I run the whole test suite?", None),
            ("The tests pass. Would you like me to commit these changes?", None),
            ("Here is the list.", None),
        ] {
            assert_eq!(proposal(reply), expected, "{reply}");
        }
    }
}
