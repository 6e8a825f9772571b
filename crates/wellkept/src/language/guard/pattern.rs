//! Tables of patterns that cost next to nothing until a text might match one.
//!
//! The guard runs in short-lived processes, where compiling every expression would take longer than
//! the write itself. So each is compiled only when one of its cues first turns up in a text.

use std::ops::Range;
use std::sync::OnceLock;

use regex::bytes::{Regex, RegexBuilder};

use super::Finding;
pub(super) use crate::language::tokeniser::alphanumeric_runs as words;

/// How much text on each side of a match its check may read. The bound keeps the search linear.
const CONTEXT_BYTES: usize = 80;

/// One way in which a secret or a steering attempt is written.
pub(super) struct Pattern {
    /// What a match is, with its article.
    pub(super) kind: &'static str,
    /// Words in lower case, parted by `|`. A text that has none of them cannot match.
    pub(super) cues: &'static str,
    /// An expression with ASCII classes, in which a line break and its indent are only layout. What is
    /// found is the first group that takes part, or else the whole match. With `(?i)` in front, it is
    /// matched against the lower case of the text, which compiles faster than folding case.
    pub(super) expression: &'static str,
    /// The last word on a match, for what an expression cannot tell.
    pub(super) check: fn(&Candidate) -> bool,
    /// A text that must match, and a similar one that must not. `{9}` stands for nine random characters.
    #[cfg(test)]
    pub(super) samples: [&'static str; 2],
}

/// Writes a [`Pattern`], whose samples exist only in tests.
macro_rules! pattern {
    ($kind:expr, cues: $cues:expr, finds: $expression:expr, $(check: $check:expr,)? yes: $yes:expr, no: $no:expr $(,)?) => {
        $crate::language::guard::pattern::Pattern {
            kind: $kind,
            cues: $cues,
            expression: $expression,
            check: |_candidate| true $(&& $check(_candidate))?,
            #[cfg(test)]
            samples: [$yes, $no],
        }
    };
}
pub(super) use pattern;

/// A possible finding, with the text on each side of it.
pub(super) struct Candidate<'a> {
    pub(super) before: &'a str,
    pub(super) value: &'a str,
    pub(super) after: &'a str,
}

impl<'a> Candidate<'a> {
    pub(super) fn new(text: &'a str, range: Range<usize>) -> Self {
        let from = text.ceil_char_boundary(range.start.saturating_sub(CONTEXT_BYTES));
        let to = text.floor_char_boundary(range.end + CONTEXT_BYTES);
        Self { before: &text[from..range.start], after: &text[range.end..to], value: &text[range] }
    }

    /// The value of each digit.
    pub(super) fn digits(&self) -> Vec<u32> {
        self.value.chars().filter_map(|character| character.to_digit(10)).collect()
    }
}

/// Patterns, and the expressions of those that have been needed so far.
pub(super) struct Table {
    pub(super) patterns: &'static [Pattern],
    prepared: OnceLock<Vec<Prepared>>,
}

struct Prepared {
    cues: Vec<&'static str>,
    regex: OnceLock<Regex>,
}

impl Table {
    pub(super) const fn new(patterns: &'static [Pattern]) -> Self {
        Self { patterns, prepared: OnceLock::new() }
    }

    /// What the patterns find in `text`, of which `lower` is the lower case.
    pub(super) fn find(&self, text: &str, lower: &str) -> Vec<Finding> {
        let prepare = |pattern: &Pattern| Prepared {
            cues: pattern.cues.split('|').collect(),
            regex: OnceLock::new(),
        };
        let prepared = self.prepared.get_or_init(|| self.patterns.iter().map(prepare).collect());
        let mut findings = Vec::new();
        for (pattern, Prepared { cues, regex }) in self.patterns.iter().zip(prepared) {
            if !cues.iter().any(|cue| lower.contains(cue)) {
                continue;
            }
            let folded =
                pattern.expression.strip_prefix("(?i)").map(|expression| (expression, lower));
            let (expression, searched) = folded.unwrap_or((pattern.expression, text));
            for captures in
                regex.get_or_init(|| compile(expression)).captures_iter(searched.as_bytes())
            {
                let found =
                    captures.iter().skip(1).flatten().next().unwrap_or(captures.get_match());
                let range =
                    text.floor_char_boundary(found.start())..text.ceil_char_boundary(found.end());
                if (pattern.check)(&Candidate::new(text, range.clone())) {
                    findings.push(Finding { kind: pattern.kind, range });
                }
            }
        }
        findings
    }
}

/// Unicode classes are off because they take many times longer to compile.
fn compile(expression: &str) -> Regex {
    let expression: String = expression.lines().map(str::trim_start).collect();
    RegexBuilder::new(&expression)
        .unicode(false)
        .build()
        .expect("every pattern is tested on its samples")
}

/// Whether `word`, in any case, is one of the words of `list`.
pub(super) fn is_among(word: &str, list: &str) -> bool {
    list.split_ascii_whitespace().any(|listed| listed.eq_ignore_ascii_case(word))
}
