//! Fits text into a budget, and makes it safe to print.

use std::borrow::Cow;

use unicode_segmentation::UnicodeSegmentation;

/// Makes `text` safe for a terminal.
///
/// Characters that move the cursor, start an escape sequence, reorder the line or hide a message are
/// shown as escapes such as `\u{1b}`. Line ends, tabs and emoji are kept.
pub fn printable(text: &str) -> Cow<'_, str> {
    if !text.contains(is_unprintable) {
        return text.into();
    }
    let mut shown = String::with_capacity(text.len());
    for grapheme in text.graphemes(true) {
        if grapheme == "\r\n" {
            shown.push('\n');
        } else if is_regional_flag(grapheme) {
            shown.push_str(grapheme);
        } else {
            for character in grapheme.chars() {
                if is_unprintable(character) {
                    shown.extend(character.escape_unicode());
                } else {
                    shown.push(character);
                }
            }
        }
    }
    shown.into()
}

/// Whether `character` is one of Unicode's tags, an invisible copy of ASCII.
pub(crate) fn is_tag(character: char) -> bool {
    matches!(character, '\u{E0000}'..='\u{E007F}')
}

/// Whether `grapheme` is a flag such as Scotland's, the one proper use of tags.
pub(crate) fn is_regional_flag(grapheme: &str) -> bool {
    let region = grapheme.strip_prefix('🏴').and_then(|rest| rest.strip_suffix('\u{E007F}'));
    region.is_some_and(|region| region.chars().count() <= 6 && region.chars().all(is_tag))
}

fn is_unprintable(character: char) -> bool {
    match character {
        '\n' | '\t' => false,
        // Marks, embeddings, overrides and isolates of direction, and the line and paragraph separators.
        '\u{61C}' | '\u{200E}' | '\u{200F}' | '\u{2028}'..='\u{202E}' | '\u{2066}'..='\u{2069}' => {
            true
        }
        _ => character.is_control() || is_tag(character),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::language::text::shorten;

    #[test]
    fn every_budget_cuts_on_whole_characters() {
        let text = "Ship it 👩‍🚀 今日";
        for budget in 0..text.len() {
            let short = shorten(text, budget);
            assert!(short.len() <= budget);
            assert_eq!(short.ends_with("…"), budget >= "…".len());
            let kept = short.trim_end_matches("…");
            assert!(text.starts_with(kept));
            assert!(text.grapheme_indices(true).any(|(start, _)| start == kept.len()), "{short}");
        }
        assert_eq!(shorten(text, text.len()), text);
    }

    #[test]
    fn a_distant_gap_is_not_worth_the_text_that_it_would_cost() {
        assert_eq!(shorten("a bcdefghijklmnopqrstuvwxyz", 13), "a bcdefghi…");
        assert_eq!(shorten("one two three four", 10), "one two…");
    }

    #[test]
    fn text_cannot_drive_a_terminal() {
        assert_eq!(printable("\x1B[2Ja\rb\u{9B}\r\n"), "\\u{1b}[2Ja\\u{d}b\\u{9b}\n");
        assert_eq!(printable("a\u{202E}b\u{E0041}"), "a\\u{202e}b\\u{e0041}");
        let plain = "a\tb\n👩‍🚀 שלום 🏴\u{E0067}\u{E0062}\u{E0073}\u{E0063}\u{E0074}\u{E007F}";
        assert_eq!(printable(plain), plain);
    }
}
