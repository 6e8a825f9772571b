//! Tells English from other languages.

use whatlang::{Detector, Lang};

/// False only if some other language clearly fits `text` better than English does.
///
/// The best fit alone is not enough: for one short English note in seven, it is another language.
/// Nor is the library's own confidence, which is low whenever a related language comes second.
pub(super) fn may_be_english(text: &str) -> bool {
    let words: Vec<_> = text.split_whitespace().filter(|word| !is_accented_name(word)).collect();
    let text = &words.join(" ");
    let best = whatlang::detect_lang(text).filter(|&best| best != Lang::Eng);
    let comparison =
        best.and_then(|best| Detector::with_allowlist(vec![best, Lang::Eng]).detect(text));
    comparison.is_none_or(|winner| winner.lang() == Lang::Eng || !winner.is_reliable())
}

/// One letter that English lacks, as in São Paulo, would outweigh the rest of a short text.
fn is_accented_name(word: &str) -> bool {
    word.starts_with(char::is_uppercase)
        && !word.is_ascii()
        && word.contains(|letter: char| letter.is_ascii_alphabetic())
}
