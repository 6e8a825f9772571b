//! The further terms by which a word of another language than English is found.
//!
//! They stand beside the word's own term and never in its place. So a text whose language was mistaken,
//! or was not looked for when it was stored, is still found by the words as they are written.

use super::{
    Form, LONGEST_STEMMED, Term, Word, korean,
    languages::{Detected, LANGUAGES, Language, detect},
    term,
    unspaced::is_hangul,
};

/// A query of more words than this that has no stop word is a list of English ones, or code.
const LONGEST_UNTOLD: usize = 5;

/// The terms to store beside the `words` of `text`.
pub(crate) fn stored_stems(text: &str, words: &[Word]) -> Vec<Term> {
    let detected = detect(text);
    let mut stems = Vec::new();
    for word in words.iter().filter(|word| word.form == Form::Content) {
        stems.extend(korean_stem(text, word));
        if let (Detected::Known(language), Some(written)) = (detected, inflected(text, word)) {
            stems.push(whole(language, &language.stem(written)));
            stems.extend(language.parts(written).iter().map(|stem| part(language, stem)));
        }
    }
    stems
}

/// For each of the `words` of a query, the stored stems that count as that word. The query's language
/// is less certain than a memory's, so each is tried.
pub(crate) fn sought_stems(text: &str, words: &[Word]) -> Vec<Vec<Term>> {
    let languages = match detect(text) {
        Detected::English => &[],
        Detected::Unknown if words.len() > LONGEST_UNTOLD => &[],
        _ => &LANGUAGES[..],
    };
    let stems = |word: &Word| {
        let mut stems = Vec::from_iter(korean_stem(text, word));
        let Some(written) = inflected(text, word).filter(|_| word.form == Form::Content) else {
            return stems;
        };
        for language in languages {
            let stem = language.stem(written);
            stems.extend([whole(language, &stem), part(language, &stem)]);
            // Two parts that are alike are too often no words at all.
            stems.extend(language.parts(written).iter().map(|stem| whole(language, stem)));
        }
        stems
    };
    words.iter().map(stems).collect()
}

/// The word as it is written, if a stemmer could do something with it.
fn inflected<'a>(text: &'a str, word: &Word) -> Option<&'a str> {
    let is_letter = |letter: char| letter.is_lowercase() || letter.is_uppercase();
    Some(&text[word.span.clone()])
        .filter(|word| word.len() <= LONGEST_STEMMED && word.chars().all(is_letter))
}

/// Of a pair of syllables that begins a word, the first alone if all that follows is an ending.
fn korean_stem(text: &str, word: &Word) -> Option<Term> {
    let rest = Some(&text[word.span.start..]).filter(|rest| rest.starts_with(is_hangul))?;
    if text[..word.span.start].ends_with(is_hangul) {
        return None;
    }
    let stem = korean::stem(rest.split(|next| !is_hangul(next)).next()?);
    (stem.len() < word.span.len()).then(|| term(stem))
}

fn whole(language: &Language, stem: &str) -> Term {
    term(&format!("{}:{stem}", language.code))
}

fn part(language: &Language, stem: &str) -> Term {
    term(&format!("{}+{stem}", language.code))
}
