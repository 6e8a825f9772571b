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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn short_notes_and_foreign_names_are_english_and_other_languages_are_not() {
        for text in [
            "",
            "8080",
            "Uses pnpm",
            "Lives in São Paulo.",
            "Łukasz works in Kraków",
            "Storefront runtime: Node 18, pinned in .nvmrc.",
            "Her favourite dish is 麻婆豆腐 from the place on the corner.",
        ] {
            assert!(may_be_english(text), "{text}");
        }
        for text in [
            "Die Datenbank wird jeden Freitag gesichert.",
            "Mi hermana vive en Valencia desde marzo.",
            "Nous avons déménagé à Lyon le mois dernier.",
            "Я живу в Берлине",
            "我对花生和海鲜过敏。",
            "猫の名前はモチです。",
        ] {
            assert!(!may_be_english(text), "{text}");
        }
    }
}
