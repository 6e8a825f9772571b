//! The two edits of a file's text. Pure.

use crate::{
    domain::{Error, Result},
    language::{guard, text},
    policy::path::FilePath,
};

/// Enough of a failed `old_str` to recognise it by.
const QUOTED_BYTES: usize = 2000;

/// More line numbers than this would not help to choose a match.
const LINES_LISTED: usize = 50;

/// `text` with its one `old` replaced, and the number of the line on which that began.
pub(super) fn replace(
    path: &FilePath,
    text: &str,
    old: &str,
    new: &str,
) -> Result<(String, usize)> {
    let (mut line, mut counted) = (1, 0);
    let matches: Vec<_> = text
        .match_indices(old)
        .map(|(start, _)| {
            line += text[counted..start].matches('\n').count();
            counted = start;
            line
        })
        .collect();
    if let [line] = matches[..] {
        return Ok((text.replacen(old, new, 1), line));
    }
    // Masking comes first, because half of a secret is no longer recognised.
    let old = guard::mask(old).unwrap_or_else(|| old.to_owned());
    let old = text::shorten(&old, QUOTED_BYTES);
    if matches.is_empty() {
        return Err(Error::invalid(format!(
            "No replacement was performed, old_str `{old}` did not appear verbatim in {path}."
        )));
    }
    let lines = matches.chunk_by(PartialEq::eq).take(LINES_LISTED).map(|same| same[0].to_string());
    Err(Error::invalid(format!(
        "No replacement was performed. Multiple occurrences of old_str `{old}` in lines: {}. \
         Please ensure it is unique",
        lines.collect::<Vec<_>>().join(", ")
    )))
}

/// `text` with `new` as whole lines after line `after`.
pub(super) fn insert(text: &str, after: i64, new: &str) -> Result<String> {
    // A view numbers the emptiness after a final line end, so that number is the end too.
    let shown = text.split('\n').count();
    let Some(lines) = usize::try_from(after).ok().filter(|lines| *lines <= shown) else {
        return Err(Error::invalid(format!(
            "Error: Invalid `insert_line` parameter: {after}. It should be within the range of \
             lines of the file: [0, {}]",
            text.lines().count()
        )));
    };
    let (head, tail) = text.split_at(text.split_inclusive('\n').take(lines).map(str::len).sum());
    let gap = if head.is_empty() || head.ends_with('\n') { "" } else { "\n" };
    let end = if new.ends_with('\n') { "" } else { "\n" };
    Ok([head, gap, new, end, tail].concat())
}
