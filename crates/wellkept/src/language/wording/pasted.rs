//! Finds what a person wrote among pasted logs, traces and code, wherever it stands.
//!
//! This only chooses what to search for, so unlike `own_words` it may guess.

use std::{collections::HashMap, ops::Range};

use super::{conversation::is_request, phrases::Plain};
use crate::language::tokeniser::{self, Form};

/// A text this short is searched for as it is.
const SHORT_BYTES: usize = 400;

/// Of a longer text only the two ends are read, this much of each.
const END_BYTES: usize = 128 << 10;

/// Each stretch costs an encoding.
const MOST_STRETCHES: usize = 3;

/// A stretch is searched for if it is nearly as likely to be the person's as the likeliest.
const MARGIN: f32 = 0.35;

const ERRORS: &str = "error|err|errors|fatal|panic|panicked|exception|failed|failure|denied|refused|cannot|unable|timeout";
const LEVELS: &str = "info|warn|warning|error|debug|trace|fatal|notice|note|traceback|caused by|at|file|npm|fail|pass|ok";
const PERSONS: &str = "i|im|ive|me|my|we|our|us|you|please|pls|this|these|it|lets";

/// The parts of a long prompt that say what it is about.
pub(crate) struct Gist<'a> {
    /// What the person may have written, the likeliest first. There is at least one.
    pub(crate) own: Vec<&'a str>,
    /// The pasted line that best tells what went wrong.
    pub(crate) error: Option<&'a str>,
}

struct Line {
    span: Range<usize>,
    /// Above 0 it reads as a person's, and below as a program's.
    likeness: f32,
}

/// `None` if `text` is best searched for whole.
pub(crate) fn gist(text: &str) -> Option<Gist<'_>> {
    if text.len() <= SHORT_BYTES {
        return None;
    }
    let lines = lines(text);
    let mut stretches: Vec<Line> = Vec::new();
    for line in lines.iter().filter(|line| line.likeness > 0.0) {
        let goes_on = |last: &&mut Line| {
            let gap = &text[last.span.end..line.span.start];
            gap.trim().is_empty()
                && gap.matches('\n').count() < 2
                && line.span.end - last.span.start <= SHORT_BYTES
        };
        match stretches.last_mut().filter(goes_on) {
            Some(last) => {
                (last.span.end, last.likeness) = (line.span.end, last.likeness.max(line.likeness))
            }
            None => stretches.push(Line { span: line.span.clone(), ..*line }),
        }
    }
    let prose: usize = stretches.iter().map(|stretch| stretch.span.len()).sum();
    if prose * 2 > text.len() {
        return of_prose(text, &stretches);
    }
    stretches.sort_by(|one, other| other.likeness.total_cmp(&one.likeness));
    let floor = stretches.first().map_or(0.0, |best| best.likeness - MARGIN);
    // A program can be more polite than its user, who writes at one end of what they paste.
    let ends = [lines.first(), lines.last()].map(|line| line.map(|line| line.span.start));
    let is_at_an_end = |span: &Range<usize>| ends.iter().flatten().any(|end| span.contains(end));
    let is_likely = |stretch: &&Line| stretch.likeness >= floor || is_at_an_end(&stretch.span);
    let own = stretches.iter().filter(is_likely).take(MOST_STRETCHES);
    let mut own: Vec<_> = own.map(|stretch| &text[stretch.span.clone()]).collect();

    let likeliest = |is_wanted: &dyn Fn(&str) -> bool| {
        let output =
            lines.iter().filter(|line| line.likeness <= 0.0 && is_wanted(&text[line.span.clone()]));
        output
            .max_by(|one, other| one.likeness.total_cmp(&other.likeness))
            .map(|line| &text[line.span.clone()])
    };
    let mut error = likeliest(&|line| tells_of_error(line));
    if own.is_empty() {
        own.push(likeliest(&|_| true)?);
        error.take_if(|error| *error == own[0]);
    }
    Some(Gist { own, error })
}

/// People put their request before or after a pasted mail or page.
fn of_prose<'a>(text: &'a str, stretches: &[Line]) -> Option<Gist<'a>> {
    let [first, .., last] = stretches else { return None };
    let ends = [last, first].map(|end| &text[end.span.clone()]);
    let requests = ends.into_iter().filter(|end| end.len() <= SHORT_BYTES && is_request(end));
    Some(Gist { own: requests.chain([text]).collect(), error: None })
}

/// Whether a line of a program's output reports a failure.
pub(crate) fn tells_of_error(line: &str) -> bool {
    let words: Vec<_> = tokeniser::alphanumeric_runs(line).collect();
    Plain::new(&words.join(" ")).words().has(ERRORS)
        || words.iter().any(|word| word.ends_with("Error") || word.ends_with("Exception"))
}

fn lines(text: &str) -> Vec<Line> {
    let mut spans = Vec::new();
    let mut start = 0;
    for line in text.split_inclusive('\n') {
        if start < END_BYTES || start + line.len() + END_BYTES > text.len() {
            spans.extend(cut(line).into_iter().map(|piece| start + piece.start..start + piece.end));
        }
        start += line.len();
    }
    spans.retain(|span| text[span.clone()].contains(char::is_alphabetic));
    // A program begins many lines alike.
    let opening = |span: &Range<usize>| {
        let word = text[span.clone()].split_whitespace().next().unwrap_or_default();
        word.chars().filter(|next| !next.is_ascii_digit()).take(12).collect::<String>()
    };
    let mut openings = HashMap::new();
    spans.iter().for_each(|span| *openings.entry(opening(span)).or_insert(0) += 1);
    let measure = |span: Range<usize>| {
        let line = &text[span.clone()];
        let repeats: usize = openings[&opening(&span)];
        let is_sentence = line.trim_end().ends_with(['.', '?']) && line.split(' ').all(is_plain);
        let alike = if is_sentence { 0.0 } else { 0.4 * (repeats.min(4) - 1) as f32 };
        Line {
            likeness: likeness(line) - alike,
            span: span.start..span.start + line.trim_end().len(),
        }
    };
    spans.into_iter().map(measure).collect()
}

/// A line, or where a paste has run into the person's words, its runs of prose and the rest.
fn cut(line: &str) -> Vec<Range<usize>> {
    const FEWEST_WORDS: usize = 4;
    const LONG_BYTES: usize = 200;
    let words = line
        .split_inclusive(' ')
        .scan(0, |at, word| Some((std::mem::replace(at, *at + word.len()), word)));
    let words: Vec<_> = words.filter(|_| line.len() > LONG_BYTES).collect();
    if words.iter().filter(|(_, word)| is_plain(word)).count() * 4 >= words.len() * 3 {
        return Vec::from_iter(Some(0..line.len()));
    }
    let runs = words.chunk_by(|one, next| is_plain(one.1) == is_plain(next.1));
    let prose = runs.filter(|run| run.len() >= FEWEST_WORDS && is_plain(run[0].1));
    let bounds =
        prose.flat_map(|run| [run[0].0, run[run.len() - 1].0 + run[run.len() - 1].1.len()]);
    let bounds: Vec<_> = [0].into_iter().chain(bounds).chain([line.len()]).collect();
    bounds.windows(2).map(|pair| pair[0]..pair[1]).collect()
}

/// Whether `word` is letters alone, and no level such as "INFO".
fn is_plain(word: &str) -> bool {
    let is_prose =
        |next: char| !next.is_ascii() || next.is_ascii_alphabetic() || matches!(next, '\'' | '-');
    let bare = word.trim().trim_end_matches(['.', ',', '?', '!']);
    bare.chars().all(is_prose)
        && (bare.len() < 4 || !bare.bytes().all(|byte| byte.is_ascii_uppercase()))
}

fn likeness(line: &str) -> f32 {
    let (indented, line) =
        (line.starts_with(['\t', ' ']), &line[..line.floor_char_boundary(2 * SHORT_BYTES)]);
    let written: Vec<_> = line.split_whitespace().collect();
    let plain =
        written.iter().filter(|word| is_plain(word)).count() as f32 / written.len().max(1) as f32;
    let grammar = tokeniser::words(line).iter().filter(|word| word.form == Form::Function).count();
    let first = written.first().copied().unwrap_or_default();
    let words = Plain::new(line);
    let opens_as_output = !first
        .starts_with(|next: char| next.is_alphabetic() || matches!(next, '`' | '¿' | '@'))
        || (words.words().opens(LEVELS) && !first.chars().all(char::is_lowercase));
    let signs = [
        (grammar > 0, 0.25),
        (words.words().has(PERSONS), 0.25),
        (is_request(line), 0.4),
        (line.contains(['?', '？']), 0.2),
        (indented, -0.5),
        (opens_as_output, -0.7),
        (line.trim_end().ends_with([';', '{', '}']), -0.5),
    ];
    plain - 0.7 + signs.iter().filter(|(shows, _)| *shows).map(|(_, weight)| weight).sum::<f32>()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_question_is_found_before_after_and_inside_any_output() {
        let outputs: [fn(usize) -> String; 5] = [
            |n| {
                format!("2026-03-04T10:00:{n:02}Z INFO the worker has taken a job from the queue\n")
            },
            |n| format!("    at Object.run (/srv/app/lib/step{n}.js:{n}:7)\n"),
            |n| format!("{{\"level\":\"warn\",\"msg\":\"it is slow\",\"ms\":{n}}}\n"),
            |n| format!("Compiling the crate number{n} for you\n"),
            |n| format!("[{n}] GET /health 200 {n}ms "),
        ];
        for question in [
            "what is the rollback code for Project Marlin?",
            "bump the staging image",
            "Warum läuft die Sicherung nicht?",
        ] {
            for output in outputs {
                let log: String = (0..40).map(output).collect();
                let end = if log.ends_with('\n') { "\n" } else { " " };
                for text in [
                    format!("{question}{end}{log}"),
                    format!("{log}{question}"),
                    format!("{log}{question}{end}{log}"),
                ] {
                    assert_eq!(gist(&text).unwrap().own, [question], "{}", output(0));
                }
            }
        }
    }

    #[test]
    fn a_terse_remark_is_not_lost_to_a_polite_sentence_in_the_output() {
        let trace = "    at run (/srv/app/step.js:3:7)\n".repeat(20);
        let text = format!("staging deploy broken\n{trace}Please report this if you can.\n{trace}");
        assert!(gist(&text).unwrap().own.contains(&"staging deploy broken"));
    }

    #[test]
    fn a_pasted_error_is_kept_beside_the_question_and_typed_prose_is_left_whole() {
        let trace = "  File \"app.py\", line 3, in run\n".repeat(20);
        let text = format!("why?\n{trace}KeyError: 'tenant'");
        assert_eq!(
            gist(&text).map(|gist| (gist.own, gist.error)),
            Some((vec!["why?"], Some("KeyError: 'tenant'")))
        );
        assert!(gist(&"We should look at how the orders are stored. ".repeat(20)).is_none());
    }
}
