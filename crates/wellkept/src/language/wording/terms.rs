//! Reduces a claim to its content words, and tells how far two claims agree in them.

use std::collections::HashSet;

use rust_stemmers::{Algorithm, Stemmer};

use super::phrases::is_one_of;
use crate::language::{
    dates,
    tokeniser::{self, Form},
};

const NEGATIONS: &str = "not|no|never|don't|doesn't|isn't|aren't|shouldn't|mustn't";
const GRAMMAR: &str = "is|are|am|be|i'm|we're|use|uses|used|using|in|on|at|to|for|with|of|a|an|the|do|\
    does|i|we|my|our|should|must|always|please";

/// A text prepared for comparison with others.
pub(super) struct Claim {
    pub(super) terms: Vec<Term>,
}

/// A content word.
pub(super) struct Term {
    /// In lower case; a number that was spelt is in figures.
    word: String,
    pub(super) stem: String,
    pub(super) class: Class,
    /// A "not" stands between it and the term before.
    pub(super) negated: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Class {
    Word,
    /// It has a capital at the start of a sentence, so it may be a name.
    Opening,
    /// A name, or a path or an identifier.
    Name,
    /// It has a figure in it, or spells one.
    Number,
}

/// Whether one text has a number or a name that the other lacks. A word that takes the place of just
/// one other counts as a name, since "npm" and "Ana" do not look like one.
pub(crate) fn differ_in_particulars(one: &str, other: &str) -> bool {
    let (one, other) = (Claim::new(one), Claim::new(other));
    let unshared = [one.beyond(&other), other.beyond(&one)];
    let has = |classes: &[Class], class| classes.contains(&class);
    one.numbers().ne(other.numbers())
        || unshared.iter().any(|classes| has(classes, Class::Name))
        || unshared.iter().all(|classes| has(classes, Class::Opening))
        || unshared.iter().all(|classes| classes.len() == 1)
}

/// The share of the shorter text's content words that the other has too, from 0 to 1.
pub(crate) fn overlap(one: &str, other: &str) -> f32 {
    let [one, other] = [one, other].map(content_terms);
    one.intersection(&other).count() as f32 / one.len().min(other.len()).max(1) as f32
}

/// The share of the content words of `query` that `text` has, from 0 to 1.
pub(crate) fn coverage(query: &str, text: &str) -> f32 {
    coverage_of(query)(&content_terms(text))
}

/// The same, for the [`content_terms`] of many texts.
pub(crate) fn coverage_of(query: &str) -> impl Fn(&HashSet<tokeniser::Term>) -> f32 + use<> {
    let query = content_terms(query);
    move |text| query.intersection(text).count() as f32 / query.len().max(1) as f32
}

/// Whether two texts differ in little but their grammar and the order of their words.
pub(crate) fn is_rewording(one: &str, other: &str) -> bool {
    const SHARED: f32 = 0.6;
    let negations = |text| Claim::new(text).terms.iter().filter(|term| term.negated).count();
    coverage(one, other).min(coverage(other, one)) >= SHARED
        && negations(one) == negations(other)
        && !differ_in_particulars(one, other)
}

/// Whether two texts share most of their content words, and neither has more than two of its own.
pub(crate) fn are_close(one: &str, other: &str) -> bool {
    let [one, other] = [one, other].map(content_terms);
    let shared = one.intersection(&other).count();
    one.len().max(other.len()) - shared <= shared.min(2)
}

pub(crate) fn content_terms(text: &str) -> HashSet<tokeniser::Term> {
    let words = tokeniser::words(text).into_iter();
    words.filter(|word| word.form == Form::Content).map(|word| word.term).collect()
}

impl Claim {
    pub(super) fn new(text: &str) -> Self {
        let stemmer = Stemmer::create(Algorithm::English);
        let (mut terms, mut negated, mut opens) = (Vec::new(), false, true);
        for piece in tokeniser::pieces(text).filter(|piece| !matches!(piece.word, "" | "-")) {
            let ends = piece.closing.contains(['.', '!', '?']) || piece.then == Some('\n');
            let is_opening = std::mem::replace(&mut opens, ends);
            let word = piece.word.to_lowercase().replace('’', "'");
            // The "A" of "plan A" is content.
            let is_label = piece.word == "A" && !is_opening;
            if is_one_of(&word, NEGATIONS) {
                negated ^= true;
            } else if is_label || !is_one_of(&word, GRAMMAR) {
                let spelt = dates::number(&word).filter(|_| !is_label);
                let word = match spelt {
                    Some(number) => number.to_string(),
                    None => word.strip_suffix("'s").unwrap_or(&word).to_owned(),
                };
                let is_plain = word.bytes().all(|byte| byte.is_ascii_alphabetic());
                let stem = if is_plain { stemmer.stem(&word).into_owned() } else { word.clone() };
                let class = Class::of(&word, piece.word, is_opening);
                terms.push(Term { word, stem, class, negated: std::mem::take(&mut negated) });
            }
        }
        Self { terms }
    }

    /// The stems of the content words, in order, repeats included.
    pub(super) fn stems(&self) -> impl Iterator<Item = &str> {
        self.terms.iter().map(|term| term.stem.as_str())
    }

    fn numbers(&self) -> impl Iterator<Item = &str> {
        self.terms.iter().filter(|term| term.class == Class::Number).map(|term| term.word.as_str())
    }

    /// The classes of its terms that `other` lacks. Names agree exactly: "Robert" is not "Roberts".
    fn beyond(&self, other: &Self) -> Vec<Class> {
        let agree = |own: &Term, theirs: &Term| match own.class {
            Class::Name => own.word == theirs.word,
            _ => own.stem == theirs.stem,
        };
        let is_shared = |own: &&Term| other.terms.iter().any(|theirs| agree(own, theirs));
        self.terms.iter().filter(|own| !is_shared(own)).map(|own| own.class).collect()
    }
}

impl Class {
    fn of(word: &str, written: &str, is_opening: bool) -> Self {
        let is_prose = |letter: char| letter.is_alphabetic() || matches!(letter, '-' | '\'');
        let mut capitals = written.chars().map(char::is_uppercase);
        match (capitals.next() == Some(true), capitals.any(|is_capital| is_capital)) {
            _ if word.contains(char::is_numeric) => Self::Number,
            _ if !word.chars().all(is_prose) => Self::Name,
            (true, false) if is_opening => Self::Opening,
            (false, false) => Self::Word,
            _ => Self::Name,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each line is `one / other`.
    fn check(expected: bool, table: &str) {
        for (one, other) in table.lines().map(|line| line.trim().split_once(" / ").unwrap()) {
            assert_eq!(differ_in_particulars(one, other), expected, "{one} / {other}");
            assert_eq!(differ_in_particulars(other, one), expected, "{other} / {one}");
        }
    }

    #[test]
    fn another_number_or_name_is_a_particular() {
        check(
            true,
            "Pump P-410 is due for service / Pump P-411 needs servicing soon
            Retry three times / Make 4 attempts before giving up
            Waits 3 of 5 days / Waits 5 of 3 days
            Reviewer Ana approves schema changes / Schema changes need approval from Ava
            Ana approves schema changes / Ava signs off on changes to the schema
            The lead is Robert / The lead is Roberts
            Install with bower / Install with yarn
            Follow plan A / Follow plan B
            Secrets live in config/prod / Secrets are kept under config/dev",
        );
    }

    #[test]
    fn texts_that_are_only_alike_in_form_are_not_close() {
        assert!(are_close("Indent with tabs", "Tabs are used for indentation"));
        for (one, other) in [
            ("I am coeliac and never eat gluten", "I keep to a raw diet and never eat hot meals"),
            ("Shellfish give me hives", "Prawns give me hives, so leave them out of every recipe"),
            ("I hate ladders", "I hate staying in tall hotels"),
        ] {
            assert!(!are_close(one, other) && !are_close(other, one), "{one} / {other}");
        }
    }

    #[test]
    fn other_words_are_not() {
        check(
            false,
            "Indent with tabs / Tabs are used for indentation
            Retry three times / Failed calls are retried 3 times
            Ana owns the billing service / The owner of billing is Ana, who looks after it",
        );
    }
}
