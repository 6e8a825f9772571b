//! Cuts text into words: as they are written, or as the terms that word search compares.
//!
//! In a term, case, accents and word endings are folded away. An identifier or a path gives its parts
//! and its whole. Scripts that are written without spaces give overlapping pairs of characters. Terms
//! may be added, but any change to one needs a new `card::VERSION`.

mod english;
mod korean;
mod languages;
mod split;
mod stems;
mod unspaced;

use std::ops::Range;

use rust_stemmers::{Algorithm, Stemmer};
use unicode_normalization::{UnicodeNormalization, char::is_combining_mark};

pub use self::languages::may_be_english;
use self::{
    languages::Detected,
    unspaced::{is_hangul, is_ideograph, push_pairs},
};
pub(crate) use self::{
    languages::is_english,
    split::{Piece, alphanumeric_runs, pieces, written},
    stems::{sought_stems, stored_stems},
};
use crate::domain::model::Token;

/// Longer runs are data, such as hashes, and stemming them would only cost time.
const LONGEST_STEMMED: usize = 40;

/// A word as it is compared. Hashes are of one size, so that stored terms are scanned as they lie.
pub(crate) type Term = [u8; 4];

/// A term, and the place in the text that gave it.
#[derive(Clone, Debug)]
pub(crate) struct Word {
    pub(crate) term: Term,
    pub(crate) span: Range<usize>,
    pub(crate) form: Form,
}

impl Word {
    /// Whether a model's token is part of this word.
    pub(crate) fn covers(&self, token: &Token) -> bool {
        token.span.start < self.span.end && self.span.start < token.span.end
    }
}

/// How much a term says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Form {
    /// An ordinary word, or a pair of characters.
    Content,
    /// Another reading of letters that content words already cover: a whole identifier, or a single
    /// Chinese character.
    Variant,
    /// In another language than English, a word that is in every other sentence but may be the subject.
    Common,
    /// A word of grammar, such as "the". It is searched for only when a query has nothing else.
    Function,
}

/// The words of `text`, in order, each variant after its parts.
pub(crate) fn words(text: &str) -> Vec<Word> {
    let mut words = Vec::new();
    // The runs of the compound being read, such as `src`, `app` and `rs`.
    let mut compound: Vec<Range<usize>> = Vec::new();
    for (run, class) in runs(text) {
        let joined = compound.last().is_some_and(|last| is_joint(&text[last.end..run.start]));
        if !joined || class == Class::Unspaced {
            close_compound(text, &mut compound, &mut words);
        }
        if class == Class::Unspaced {
            push_pairs(text, run, &mut words);
        } else {
            for part in humps(text, run) {
                words.push(word(text, part.clone()));
                compound.push(part);
            }
        }
    }
    close_compound(text, &mut compound, &mut words);
    if let Detected::Known(language) = languages::detect(text) {
        for word in words.iter_mut().filter(|word| word.form == Form::Content) {
            word.form = language.form_of(&text[word.span.clone()]);
        }
    }
    words
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Class {
    Spaced,
    Unspaced,
}

fn class(character: char) -> Option<Class> {
    match character {
        '\0'..='\x7f' => character.is_ascii_alphanumeric().then_some(Class::Spaced),
        _ if !character.is_alphanumeric() && !is_combining_mark(character) => None,
        // Variation selectors count as marks, but belong to the emoji before them.
        '\u{fe00}'..='\u{fe0f}' => None,
        // Thai, Lao, Myanmar and Khmer; kana; and Hangul, whose particles are joined to their words.
        '\u{e00}'..='\u{eff}' | '\u{1000}'..='\u{109f}' | '\u{1780}'..='\u{17ff}' => {
            Some(Class::Unspaced)
        }
        '\u{3005}'..='\u{30ff}' | '\u{ff66}'..='\u{ff9f}' => Some(Class::Unspaced),
        _ if is_hangul(character) || is_ideograph(character) => Some(Class::Unspaced),
        _ => Some(Class::Spaced),
    }
}

/// Stretches of letters and digits of one class, with the endings of "can't" and "C++".
fn runs(text: &str) -> impl Iterator<Item = (Range<usize>, Class)> {
    let mut at = 0;
    std::iter::from_fn(move || {
        let (skipped, found) =
            text[at..].char_indices().find_map(|(at, next)| Some((at, class(next)?)))?;
        let start = at + skipped;
        let rest = text[start..].trim_start_matches(|next| class(next) == Some(found));
        at = text.len() - rest.len();
        if found == Class::Spaced {
            at += ending(rest, at - start);
        }
        Some((start..at, found))
    })
}

/// How many bytes of `rest` still belong to the word of `length` bytes before it.
fn ending(rest: &str, length: usize) -> usize {
    let endings: &[&str] = match rest.chars().next() {
        Some('\'') => &["'s", "'t", "'d", "'m", "'ll", "'re", "'ve"],
        Some('’') => &["’s", "’t", "’d", "’m", "’ll", "’re", "’ve"],
        Some('+' | '#') if length == 1 => &["++", "#"],
        _ => &[],
    };
    let ends_word = |ending: &&&str| {
        rest.get(..ending.len()).is_some_and(|head| head.eq_ignore_ascii_case(ending))
            && !rest[ending.len()..].starts_with(|next: char| next.is_ascii_alphabetic())
    };
    endings.iter().find(ends_word).map_or(0, |ending| ending.len())
}

fn is_joint(between: &str) -> bool {
    matches!(between, "_" | "-" | "." | "/" | "\\" | ":" | "::" | "@")
}

/// The parts of `camelCase` or `HTTPServer`. The plural of an acronym, as in `URLs`, stays whole.
fn humps(text: &str, run: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let bytes = &text.as_bytes()[..run.end];
    let lower = |at: usize| bytes.get(at).is_some_and(u8::is_ascii_lowercase);
    let begins_part = move |&at: &usize| {
        bytes[at].is_ascii_uppercase()
            && (lower(at - 1)
                || bytes[at - 1].is_ascii_alphanumeric() && lower(at + 1) && lower(at + 2))
    };
    let ends = (run.start + 1..run.end).filter(begins_part).chain([run.end]);
    ends.scan(run.start, |start, end| Some(std::mem::replace(start, end)..end))
}

fn word(text: &str, span: Range<usize>) -> Word {
    let folded = fold(&text[span.clone()]);
    let (base, ending) = folded.split_once(['\'', '’']).unwrap_or((&folded, ""));
    // "Can't" and "won't" are words of their own; other endings hang on a word.
    let negation = ending == "t";
    let is_grammar = negation || english::is_function_word(base) || languages::is_courtesy(base);
    let form = if is_grammar { Form::Function } else { Form::Content };
    Word { term: if negation { term(&format!("{base}t")) } else { stemmed(base) }, span, form }
}

/// Adds the whole of a compound, so that `fooBar`, `foo_bar` and `foobar` find each other.
fn close_compound(text: &str, parts: &mut Vec<Range<usize>>, words: &mut Vec<Word>) {
    if let [first, .., last] = &parts[..] {
        let whole: String = parts.iter().map(|part| fold(&text[part.clone()])).collect();
        words.push(Word {
            term: stemmed(&whole),
            span: first.start..last.end,
            form: Form::Variant,
        });
    }
    parts.clear();
}

/// Lower case without accents. The marks of other scripts are part of the spelling, and stay.
fn fold(word: &str) -> String {
    if word.is_ascii() {
        return word.to_ascii_lowercase();
    }
    let is_accent = |mark: &char| matches!(mark, '\u{300}'..='\u{36f}' | '\u{591}'..='\u{5c7}' | '\u{64b}'..='\u{652}');
    let mut folded = String::new();
    for letter in word.nfkd().filter(|mark| !is_accent(mark)).flat_map(char::to_lowercase).nfc() {
        match letter {
            'ß' => folded.push_str("ss"),
            'æ' => folded.push_str("ae"),
            'œ' => folded.push_str("oe"),
            'ø' => folded.push('o'),
            'ł' => folded.push('l'),
            'đ' => folded.push('d'),
            'ı' => folded.push('i'),
            'ς' => folded.push('σ'),
            _ => folded.push(letter),
        }
    }
    folded
}

/// A word's own term depends on nothing around it, so its script chooses the stemmer.
fn stemmed(word: &str) -> Term {
    let algorithm = match word.chars().next() {
        _ if word.len() > LONGEST_STEMMED => return term(word),
        Some('a'..='z') => Algorithm::English,
        Some('а'..='я') => Algorithm::Russian,
        Some('\u{621}'..='\u{64a}') => Algorithm::Arabic,
        _ => return term(word),
    };
    term(&Stemmer::create(algorithm).stem(english::base_form(word)))
}

fn term(word: &str) -> Term {
    ((hash(word) >> 32) as u32).to_le_bytes()
}

/// FNV-1a with a final mix. Hashes are stored, so this must be the same in every release.
pub(crate) fn hash(text: &str) -> u64 {
    const OFFSET: u64 = 0xcbf2_9ce4_8422_2325;
    const PRIME: u64 = 0x0100_0000_01b3;
    const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;
    let hash = text.bytes().fold(OFFSET, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(PRIME));
    (hash ^ hash >> 32).wrapping_mul(GOLDEN_RATIO)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn finds(query: &str, text: &str) -> bool {
        let (asked, stored) = (words(query), words(text));
        let terms = stored.iter().map(|word| word.term).chain(stored_stems(text, &stored));
        let terms: Vec<_> = terms.collect();
        let is_found = |(word, stems): (&Word, Vec<Term>)| {
            matches!(word.form, Form::Variant | Form::Common)
                || stems.iter().chain([&word.term]).any(|term| terms.contains(term))
        };
        !asked.is_empty() && asked.iter().zip(sought_stems(query, &asked)).all(is_found)
    }

    #[test]
    fn other_spellings_of_a_word_find_it() {
        for (query, text) in [
            ("reunion", "Réunion QA à Orléans"),
            ("Orle\u{301}ans", "Réunion QA à Orléans"),
            ("qa", "Réunion QA à Orléans"),
            ("STRASSE", "Hauptbahnhof, Straße 4"),
            ("deploying", "Two deploys a day"),
            ("buy", "She bought a kayak"),
            ("Ines", "Ines’s bicycle"),
            ("can’t", "We can't deploy"),
            ("备份", "每周五备份redis数据库"),
            ("redis", "每周五备份redis数据库"),
            ("库", "每周五备份redis数据库"),
            ("ﾃﾞｰﾀ", "データベースを移行する"),
            ("회의", "회의는 금요일입니다"),
            ("딸", "딸이 땅콩에 알레르기가 있다"),
            ("딸은", "딸이 땅콩에 알레르기가 있다"),
            ("Sicherung", "Die Datenbanksicherung läuft jeden Sonntag"),
            ("Datenbanksicherung", "Die Sicherung läuft an jedem Sonntag"),
            ("Nuss", "Meine Tochter verträgt keine Nüsse"),
            ("facturación", "Siempre facturamos a los clientes por correo"),
            ("встречу", "Встреча в пятницу"),
            ("server", "the HTTPServer type"),
            ("url", "Signed URLs"),
            ("postgresql", "We use PostgreSQL"),
            ("maxretries", "set max_retries"),
            ("app.rs", "see src/app.rs"),
            ("5433", "db:5433"),
            ("c++", "Written in C++17"),
        ] {
            assert!(finds(query, text), "{query} in {text}");
        }
    }

    #[test]
    fn grammar_is_no_subject_matter_in_any_language() {
        for (text, expected) in [
            ("Die Tests für den Parser", "Tests Parser"),
            ("¿Dónde está el informe de la semana?", "informe semana"),
            ("すべてのテストを直してください", "テス スト 直"),
            ("그 보고서를 수정해 주세요", "보고 고서 수정"),
        ] {
            let content = words(text).into_iter().filter(|word| word.form == Form::Content);
            assert_eq!(
                content.map(|word| &text[word.span]).collect::<Vec<_>>().join(" "),
                expected
            );
        }
    }

    #[test]
    fn different_words_stay_apart() {
        for (query, text) in
            [("C++", "Written in C#"), ("win", "It won't"), ("???", "What???"), ("かき", "かぎ")]
        {
            assert!(!finds(query, text), "{query} in {text}");
        }
    }
}
