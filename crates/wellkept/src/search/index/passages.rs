//! Cuts a text into the passages that are encoded and matched one by one.
//!
//! A small model blurs a long text, so sentences are packed into passages of a few lines. Where a passage ends
//! depends mostly on the text nearby, so that an edit changes a few passages and the rest keep their vectors.

use std::ops::Range;

use unicode_segmentation::UnicodeSegmentation;

/// Sentences are packed up to this many bytes, which is about sixty tokens of English.
const FULL: usize = 300;
/// A passage shorter than this, such as a heading, says too little to stand alone.
const SHORT: usize = 80;
/// A sentence longer than this is cut between words.
const LONGEST_SENTENCE: usize = 400;
/// A "sentence" of fewer bytes is the number of a list item or a title such as "Dr.".
const FRAGMENT: usize = 6;

/// The byte ranges of the passages, in order. Only white space is left out.
pub(crate) fn split(text: &str) -> Vec<Range<usize>> {
    if text.len() <= FULL {
        return trimmed(text, 0..text.len()).into_iter().collect();
    }
    let mut passages = Vec::new();
    let mut open = 0..0;
    for sentence in sentences(text) {
        if open.len() >= SHORT && open.len() + sentence.len() > FULL {
            passages.extend(trimmed(text, open.clone()));
            open.start = sentence.start;
        }
        open.end = sentence.end;
        if open.len() >= SHORT && is_fixed_boundary(&text[sentence]) {
            passages.extend(trimmed(text, open.clone()));
            open.start = open.end;
        }
    }
    passages.extend(trimmed(text, open));
    passages
}

/// Whether a passage ends after this sentence wherever it began: at a blank line, and at one line end in three.
/// The line's own bytes choose which, so that a long list falls back into step soon after an edit.
fn is_fixed_boundary(sentence: &str) -> bool {
    let words = sentence.trim_end();
    match sentence[words.len()..].matches('\n').count() {
        0 => false,
        1 => words.bytes().map(usize::from).sum::<usize>().is_multiple_of(3),
        _ => true,
    }
}

/// Ranges that cover the text, each a sentence with the white space after it.
fn sentences(text: &str) -> Vec<Range<usize>> {
    let mut starts = vec![0];
    let mut begin_at = |start: usize| {
        let previous = starts[starts.len() - 1];
        if start - previous >= FRAGMENT {
            starts.push(start);
        }
    };
    for (start, sentence) in text.split_sentence_bound_indices() {
        if sentence.trim().is_empty() {
            continue;
        }
        let mut cut = 0;
        begin_at(start);
        while sentence.len() - cut > LONGEST_SENTENCE {
            let head = &sentence[cut..sentence.floor_char_boundary(cut + FULL)];
            cut += head
                .rfind(' ')
                .filter(|&space| space >= SHORT)
                .map_or(head.len(), |space| space + 1);
            begin_at(start + cut);
        }
    }
    starts.push(text.len());
    starts.windows(2).map(|pair| pair[0]..pair[1]).collect()
}

fn trimmed(text: &str, range: Range<usize>) -> Option<Range<usize>> {
    let rest = text[range.clone()].trim_start();
    let start = range.end - rest.len();
    (!rest.is_empty()).then(|| start..start + rest.trim_end().len())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn texts(text: &str) -> Vec<&str> {
        split(text).into_iter().map(|range| &text[range]).collect()
    }

    #[test]
    fn only_white_space_is_lost_and_no_passage_is_long() {
        let samples =
            ["word ", "x", "每周五备份数据库", "One thing. ", "1. item\r\n", "é\n\n\n", " "];
        for text in samples.map(|sample| sample.repeat(500)) {
            let visible = |text: &str| text.split_whitespace().collect::<String>();
            assert_eq!(visible(&texts(&text).concat()), visible(&text));
            assert!(
                split(&text).iter().all(|range| range.len() <= SHORT + LONGEST_SENTENCE + FRAGMENT)
            );
        }
    }

    #[test]
    fn an_edit_leaves_distant_passages_as_they_were() {
        let list: String = (0..200)
            .map(|n| format!("- Locker {n} holds the spare keys for van {}\n", n * n))
            .collect();
        let edited = format!("- A new first line about the bicycle shed and its padlock\n{list}");
        let before = texts(&list);
        let changed =
            texts(&edited).into_iter().filter(|passage| !before.contains(passage)).count();
        assert!(before.len() > 30 && changed <= 3, "{changed} of {} changed", before.len());
    }
}
