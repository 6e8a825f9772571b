//! When two texts are the same, and how one is shortened.

use std::borrow::Cow;

use unicode_normalization::UnicodeNormalization;
use unicode_segmentation::UnicodeSegmentation;

/// What may close a statement without changing it.
const END_PUNCTUATION: &[char] =
    &['.', '!', '?', '…', ',', ';', '。', '．', '！', '？', '，', '؟', '।'];

const ELLIPSIS: &str = "…";

/// The most that is given up in order to end on a whole word: about one long word.
const MAX_WORD_BYTES: usize = 20;

/// The form in which two texts are the same statement: case, spacing, Unicode composition, the shape
/// of quotes and end punctuation are ignored. It is empty only for blank text.
pub(crate) fn normalise(text: &str) -> String {
    let mut folded = fold(text).split_whitespace().collect::<Vec<_>>().join(" ");
    let statement = folded.trim_end_matches(|last| last == ' ' || END_PUNCTUATION.contains(&last));
    if !statement.is_empty() {
        folded.truncate(statement.len());
    }
    folded
}

/// The form in which keys are compared, not shown: lower case, with spaces only between numbers.
pub(crate) fn normalise_key(key: &str) -> String {
    fold(key).split_whitespace().fold(String::new(), |mut key, word| {
        if key.ends_with(char::is_numeric) && word.starts_with(char::is_numeric) {
            key.push(' ');
        }
        key + word
    })
}

fn fold(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    let plain = text.nfd().flat_map(char::to_lowercase).map(|character| match character {
        'ς' => 'σ',
        '‘' | '’' => '\'',
        '“' | '”' => '"',
        _ => character,
    });
    plain.nfc().collect()
}

/// Cuts `text` to at most `max_bytes`, which include a closing `…`.
///
/// The cut never splits a character as a reader sees it, and falls between words where a gap is
/// near. With no room even for the `…`, the result is empty.
///
/// ```
/// assert_eq!(wellkept::text::shorten("Deploys go to staging first", 20), "Deploys go to…");
/// ```
pub fn shorten(text: &str, max_bytes: usize) -> Cow<'_, str> {
    if text.len() <= max_bytes {
        return text.into();
    }
    let Some(room) = max_bytes.checked_sub(ELLIPSIS.len()) else {
        return "".into();
    };
    let (mut cut, mut gap) = (0, None);
    for (start, grapheme) in text.grapheme_indices(true).take_while(|(start, _)| *start <= room) {
        cut = start;
        if grapheme.trim().is_empty() {
            gap = Some(start);
        }
    }
    let near_gap = gap.filter(|gap| cut - gap <= MAX_WORD_BYTES.min(room / 2));
    format!("{}{ELLIPSIS}", text[..near_gap.unwrap_or(cut)].trim_end()).into()
}
