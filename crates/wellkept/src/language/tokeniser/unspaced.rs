//! Scripts in which spaces do not mark the words. They give overlapping pairs of characters.

use std::ops::Range;

use unicode_segmentation::UnicodeSegmentation;

use super::{Form, Word, fold, korean, term};

pub(super) fn is_ideograph(character: char) -> bool {
    matches!(character, '\u{3005}' | '\u{3400}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{323af}')
}

pub(super) fn is_hangul(character: char) -> bool {
    matches!(character, '\u{1100}'..='\u{11ff}' | '\u{ac00}'..='\u{d7af}')
}

/// Japanese writes its grammar in this script, and most of its subject matter in the other two.
fn is_hiragana(character: char) -> bool {
    matches!(character, '\u{3041}'..='\u{309f}')
}

pub(super) fn push_pairs(text: &str, run: Range<usize>, words: &mut Vec<Word>) {
    let written = &text[run.clone()];
    let characters: Vec<_> = written
        .grapheme_indices(true)
        .map(|(at, character)| run.start + at..run.start + at + character.len())
        .collect();
    let is = |test: fn(char) -> bool, character: &Range<usize>| {
        text[character.clone()].starts_with(test)
    };
    // A stem of one syllable may as well be the first half of a word of two.
    let stem_end = match written.starts_with(is_hangul) {
        true if korean::is_function_word(written) => run.start,
        true => characters
            .get(1)
            .map_or(0, |second| second.end)
            .max(run.start + korean::stem(written).len()),
        false => run.end,
    };
    let is_content =
        |character: &Range<usize>| character.end <= stem_end && !is(is_hiragana, character);
    let joins = |pair: &[Range<usize>]| {
        pair.iter().all(is_content) && is(is_ideograph, &pair[0]) == is(is_ideograph, &pair[1])
    };
    let mut push = |span: Range<usize>, form| {
        words.push(Word { term: term(&fold(&text[span.clone()])), span, form })
    };
    let form = |is_content| if is_content { Form::Content } else { Form::Function };
    for (place, character) in characters.iter().enumerate() {
        if let Some(pair) = characters.get(place..place + 2) {
            push(pair[0].start..pair[1].end, form(joins(pair)));
        }
        let around = &characters[place.saturating_sub(1)..characters.len().min(place + 2)];
        if characters.len() == 1 {
            push(character.clone(), form(is_content(character)));
        } else if is(is_ideograph, character) {
            let is_alone = !around.windows(2).any(joins);
            push(character.clone(), if is_alone { Form::Content } else { Form::Variant });
        }
    }
}
