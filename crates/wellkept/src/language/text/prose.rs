//! Measures, compares and splits written text.

use unicode_segmentation::UnicodeSegmentation;

/// Abbreviations that a capital often follows, which Unicode's rules take for the end of a sentence.
const ABBREVIATIONS: &[&str] =
    &["Mr.", "Mrs.", "Ms.", "Dr.", "Prof.", "St.", "e.g.", "i.e.", "vs.", "cf."];

/// Estimates, on the safe side, how many tokens a language model needs for `text`.
///
/// Each character has a fixed cost, so the estimate of a whole is never more than the sum for its
/// parts, and a budget can be spent piece by piece.
pub(crate) fn tokens(text: &str) -> usize {
    let quarters = text.chars().map(|character| match character {
        'a'..='z' | ' ' => 1,
        'A'..='Z' => 2,
        // Digits and punctuation seldom merge with their neighbours.
        _ => match character.len_utf8() {
            1 | 2 => 3,
            // Chinese, Japanese and Korean take a token or two for each character, and emoji more.
            3 => 6,
            _ => 12,
        },
    });
    quarters.sum::<usize>().div_ceil(4)
}

/// The sentences of `text`, as trimmed slices of it. A line end also ends a sentence.
pub(crate) fn sentences(text: &str) -> impl Iterator<Item = &str> {
    let mut start = 0;
    text.split_sentence_bound_indices().filter_map(move |(offset, piece)| {
        let end = offset + piece.len();
        if end < text.len() && runs_on(piece) {
            return None;
        }
        let sentence = text[start..end].trim();
        start = end;
        (!sentence.is_empty()).then_some(sentence)
    })
}

/// Whether the full stop that ends `piece` belongs to an abbreviation or to the number of a list item.
fn runs_on(piece: &str) -> bool {
    let piece = piece.trim_matches(' ');
    let last_word = piece.rsplit([' ', '(']).next().unwrap_or(piece);
    let is_number = |digits: &str| digits.bytes().all(|byte| byte.is_ascii_digit());
    ABBREVIATIONS.contains(&last_word) || piece.strip_suffix('.').is_some_and(is_number)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::language::text::{normalise, normalise_key};

    #[test]
    fn tokens_are_estimated_on_the_safe_side() {
        let prose = "Deploys go to staging first, because a direct deploy once broke the checkout.";
        assert!(tokens(prose) <= prose.len() * 115 / 400);
        assert!(tokens("每周五备份数据库") >= 8);
        assert!(tokens("{\"a\":[10,20,30]}") >= 10);
        let text = "Ship v1.5 👩‍🚀 今日, s'il te plaît\n";
        for (at, _) in text.char_indices() {
            let (head, tail) = text.split_at(at);
            assert!(tokens(head) * 4 >= head.len());
            assert!(tokens(text) <= tokens(head) + tokens(tail));
        }
    }

    #[test]
    fn the_same_statement_has_one_form() {
        for (one, other) in [
            ("Use  tabs.", " use\nTABS !? "),
            ("Réunion à Orléans", "RE\u{301}UNION A\u{300} ORLE\u{301}ANS…"),
            ("Don’t push", "don't push"),
            ("ΟΔΟΣ", "οδος"),
            ("周五备份。", "周五备份"),
        ] {
            assert_eq!(normalise(one), normalise(other));
        }
    }

    #[test]
    fn what_changes_the_meaning_is_kept() {
        for (one, other) in [
            ("Use C++", "Use C"),
            ("1.5", "15"),
            ("1 5", "15"),
            ("côte", "cote"),
            ("10²", "102"),
            ("?", ""),
        ] {
            assert_ne!(normalise(one), normalise(other));
        }
    }

    #[test]
    fn keys_ignore_case_and_spacing() {
        assert_eq!(normalise_key(" Deploy . Order "), normalise_key("deploy.order"));
        assert_eq!(normalise_key("Time  Zone"), normalise_key("timezone"));
        assert_ne!(normalise_key("rack 1 2"), normalise_key("rack 12"));
    }

    #[test]
    fn sentences_survive_abbreviations_numbers_and_paths() {
        let text =
            "Ask Dr. Okoro about v1.5 of src/app.rs. Why?\n\n1. Build it\n备份。恢复。Ask the Dr.";
        let expected = [
            "Ask Dr. Okoro about v1.5 of src/app.rs.",
            "Why?",
            "1. Build it",
            "备份。",
            "恢复。",
            "Ask the Dr.",
        ];
        assert_eq!(sentences(text).collect::<Vec<_>>(), expected);
        assert_eq!(sentences("").chain(sentences(" \n")).count(), 0);
    }
}
