//! Reduces a claim to its content words, each with the grammar that stood before it.

use rust_stemmers::{Algorithm, Stemmer};

use crate::language::{dates, tokeniser};

/// A text prepared for comparison with many others.
#[derive(Clone, Debug)]
pub(crate) struct Claim {
    pub(super) terms: Vec<Term>,
    /// The position of the term that follows a sign of change, such as "now" or "moved to".
    pub(super) changed_at: Option<usize>,
}

/// A content word.
#[derive(Clone, Debug)]
pub(super) struct Term {
    /// In lower case.
    pub(super) word: String,
    pub(super) stem: String,
    pub(super) class: Class,
    pub(super) lead: Lead,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Class {
    Word,
    /// Capitalised, which at the start of a claim need not make it a name.
    Capitalised,
    Number,
}

/// The small words between a term and the one before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Lead {
    pub(super) verb: Option<Verb>,
    pub(super) preposition: Option<Preposition>,
    pub(super) negated: bool,
    /// "A" or "an".
    pub(super) indefinite: bool,
}

/// A verb that only links two things.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Verb {
    Be,
    Use,
    /// The passive, "is used".
    BeUsed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Preposition {
    /// "In" or "on", which writers swap freely.
    Place,
    At,
    To,
    For,
    With,
    Of,
}

impl Claim {
    pub(crate) fn new(text: &str) -> Self {
        let stemmer = Stemmer::create(Algorithm::English);
        let mut claim = Self { terms: Vec::new(), changed_at: None };
        let mut lead = Lead::default();
        let mut words = tokeniser::written(text).peekable();
        while let Some(written) = words.next() {
            let mut word = written.to_lowercase().replace('’', "'");
            let next = words.peek().copied().unwrap_or_default();
            // The "A" of "plan A" and the "on" of "logging is on" are content.
            let is_label = matches!(written, "A" | "I") && !claim.terms.is_empty()
                || matches!(written, "IT" | "AM")
                || (word == "on" && matches!(next, "" | "in" | "for" | "by"));
            if is_change(&word, next) && !(claim.terms.is_empty() && word.ends_with("ed")) {
                claim.changed_at = Some(claim.terms.len());
            } else if word == "longer" && lead.negated {
                continue;
            } else if is_label || !lead.absorb(&word) {
                if word.ends_with("'s") {
                    word.truncate(word.len() - 2);
                }
                let class = Class::of(&word, written);
                let is_plain = word.bytes().all(|byte| byte.is_ascii_alphabetic());
                let stem = if is_plain { stemmer.stem(&word).into_owned() } else { word.clone() };
                claim.terms.push(Term { word, stem, class, lead: std::mem::take(&mut lead) });
            }
        }
        // A closing "not" has no term to attach to, and must not be lost.
        if lead.negated {
            claim.terms.push(Term {
                word: "not".into(),
                stem: "not".into(),
                class: Class::Word,
                lead,
            });
        }
        claim
    }

    /// The stems of the content words, in order, repeats included.
    pub(crate) fn stems(&self) -> impl Iterator<Item = &str> {
        self.terms.iter().map(|term| term.stem.as_str())
    }
}

impl Class {
    fn of(word: &str, written: &str) -> Self {
        let is_figure = word
            .trim_start_matches(['v', '-', '$', '£', '€'])
            .starts_with(|c: char| c.is_ascii_digit());
        let is_spelt = word != "a" && dates::number(word).is_some();
        if is_figure || is_spelt {
            Self::Number
        } else if written.starts_with(char::is_uppercase) {
            Self::Capitalised
        } else {
            Self::Word
        }
    }
}

impl Lead {
    /// Takes in `word` if it is grammar rather than content.
    fn absorb(&mut self, word: &str) -> bool {
        match word {
            "is" | "are" | "am" | "be" | "i'm" | "we're" => self.verb = Some(Verb::Be),
            "isn't" | "aren't" => (self.verb, self.negated) = (Some(Verb::Be), true),
            "used" if self.verb == Some(Verb::Be) => self.verb = Some(Verb::BeUsed),
            "use" | "uses" | "using" => self.verb = Some(Verb::Use),
            "not" | "no" | "never" | "don't" | "doesn't" | "shouldn't" | "mustn't" => {
                self.negated ^= true
            }
            "in" | "on" => self.preposition = Some(Preposition::Place),
            "at" => self.preposition = Some(Preposition::At),
            "to" => self.preposition = Some(Preposition::To),
            "for" => self.preposition = Some(Preposition::For),
            "with" => self.preposition = Some(Preposition::With),
            "of" => self.preposition = Some(Preposition::Of),
            "a" | "an" => self.indefinite = true,
            "the" | "do" | "does" | "i" | "we" | "my" | "our" | "should" | "must" | "always"
            | "please" => {}
            _ => return false,
        }
        true
    }
}

fn is_change(word: &str, next: &str) -> bool {
    match word {
        "now" | "nowadays" | "anymore" => true,
        "moved" | "changed" | "switched" | "raised" | "lowered" | "rescheduled" => next == "to",
        _ => false,
    }
}
