//! How the episode that a conversation leaves quotes its decisions.

use crate::language::text;

/// Enough of a sentence or a reply to show what it was about.
const QUOTED_BYTES: usize = 300;

pub(crate) const DECIDED: &str = "Decided";
pub(crate) const AGREED: &str = "Agreed";
pub(crate) const SEPARATOR: &str = "; ";

pub(crate) fn one_line(words: &str) -> String {
    let words = &words[..words.floor_char_boundary(2 * QUOTED_BYTES)];
    let line = text::printable(words).split_whitespace().collect::<Vec<_>>().join(" ");
    text::shorten(&line, QUOTED_BYTES).into_owned()
}

/// The words that stand for `decision` in an episode.
pub(crate) fn quotation(decision: &str) -> String {
    one_line(decision.trim_start_matches(&format!("{AGREED}: ")).trim_end_matches('.'))
}

/// `episode` without its quotation of `decision`.
pub(crate) fn unquoted(episode: &str, decision: &str) -> String {
    let (heading, quoted) = (format!("{DECIDED}: "), quotation(decision) + SEPARATOR);
    let lines = episode.lines().filter_map(|line| {
        let Some(listed) = line.strip_prefix(&heading) else { return Some(line.to_owned()) };
        let rest = format!("{listed}{SEPARATOR}").replacen(&quoted, "", 1);
        rest.strip_suffix(SEPARATOR).map(|rest| format!("{heading}{rest}"))
    });
    lines.collect::<Vec<_>>().join("\n")
}
