//! Text with its disguises taken off: what looks like ASCII is ASCII, and what is invisible is gone.

use std::borrow::Cow;
use std::ops::Range;

/// The distance from a full-width form to its ASCII character.
const FULL_WIDTH_SHIFT: u32 = 0xFEE0;

/// The plain form of a text, and the way back to the original.
pub(super) struct Plain<'a> {
    pub(super) text: Cow<'a, str>,
    /// `text` with its ASCII in lower case, so that offsets are the same in both.
    pub(super) lower: String,
    /// For each changed character, the offsets just past it in the plain text and in the original.
    shifts: Vec<(usize, usize)>,
}

impl<'a> Plain<'a> {
    pub(super) fn new(original: &'a str) -> Self {
        let mut text = Cow::Borrowed(original);
        let mut shifts = Vec::new();
        if !original.is_ascii() {
            let mut plain = String::with_capacity(original.len());
            for (offset, character) in original.char_indices() {
                let replacement = plain_form(character);
                plain.extend(replacement);
                if replacement != Some(character) {
                    shifts.push((plain.len(), offset + character.len_utf8()));
                }
            }
            text = Cow::Owned(plain);
        }
        Self { lower: text.to_ascii_lowercase(), text, shifts }
    }

    /// Where a range of the plain text lies in the original.
    pub(super) fn original_range(&self, range: Range<usize>) -> Range<usize> {
        let original = |offset| {
            let passed = &self.shifts[..self.shifts.partition_point(|&(plain, _)| plain <= offset)];
            passed.last().map_or(offset, |(plain, original)| original + (offset - plain))
        };
        original(range.start)..original(range.end)
    }

    /// Whether the text holds at least `count` digits.
    pub(super) fn has_digits(&self, count: usize) -> bool {
        self.text.bytes().filter(u8::is_ascii_digit).take(count).count() == count
    }
}

fn plain_form(character: char) -> Option<char> {
    match character {
        // The soft hyphen, zero-width characters, marks of direction and variation selectors.
        '\u{AD}' | '\u{34F}' | '\u{180E}' | '\u{200B}'..='\u{200F}' | '\u{202A}'..='\u{202E}' => {
            None
        }
        '\u{2060}'..='\u{2069}' | '\u{FE00}'..='\u{FE0F}' | '\u{FEFF}' => None,
        '！'..='～' => char::from_u32(u32::from(character) - FULL_WIDTH_SHIFT),
        '\u{A0}' | '\u{2000}'..='\u{200A}' | '\u{202F}' | '\u{3000}' => Some(' '),
        '\u{2010}'..='\u{2013}' | '\u{2212}' => Some('-'),
        '‘' | '’' => Some('\''),
        '“' | '”' => Some('"'),
        _ => Some(character),
    }
}
