//! A memory on each line, as an assistant lists them when it is asked for all that it remembers:
//! `[2026-03-04] - Drinks green tea`.

use std::io::BufRead;

use super::{PASSAGE_BYTES, PIECE_BYTES, Reader, Sink, markup, time};
use crate::{
    domain::{Draft, Result},
    language::text,
};

/// What stands in the brackets when there is no date.
const UNDATED: [&str; 3] = ["", "no date", "n/a"];

const SEPARATORS: [char; 4] = ['-', '–', '—', ':'];

/// No date is longer, even with its weekday, time and zone.
const DATE_BYTES: usize = 50;

pub(super) fn is_dated(line: &str) -> bool {
    part(line).is_some()
}

/// A heading becomes a tag of the lines below it, and an indented line continues the one above.
pub(super) fn read(input: impl BufRead, sink: &mut Sink<'_>) -> Result<()> {
    let mut heading = None;
    let mut open: Option<(usize, Result<Draft>)> = None;
    for (number, bytes) in text::byte_lines(input, PIECE_BYTES) {
        let raw = match bytes {
            Ok(bytes) => text::from_bytes(bytes),
            Err(error) => {
                sink.fail(number, error)?;
                continue;
            }
        };
        let line = raw.trim().trim_start_matches('\u{FEFF}');
        if markup::is_fence(line) || !line.contains(char::is_alphanumeric) {
            continue;
        }
        if let Some(title) = heading_of(line) {
            heading = Some(title.to_owned());
            continue;
        }
        let continues = raw.starts_with(char::is_whitespace) && !is_dated(line);
        if let (true, Some((_, Ok(above)))) = (continues, &mut open)
            && above.text.len() < PASSAGE_BYTES
        {
            above.text.extend(["\n", line]);
            continue;
        }
        let draft = draft(line, sink.reader)
            .map(|draft| Draft { tags: heading.iter().cloned().collect(), ..draft });
        if let Some((number, draft)) = open.replace((number, draft)) {
            sink.draft(number, None, draft)?;
        }
    }
    open.map_or(Ok(()), |(number, draft)| sink.draft(number, None, draft))
}

pub(super) fn draft(line: &str, reader: &Reader) -> Result<Draft> {
    let Some((date, said)) = part(line) else {
        return Ok(Draft::new(markup::list_item(line).unwrap_or(line)));
    };
    let at = date.map(|date| time::read(date, reader.date_order)).transpose()?;
    Ok(Draft { at, ..Draft::new(said) })
}

/// The date of a line that has a place for one, and its text.
fn part(line: &str) -> Option<(Option<&str>, &str)> {
    let line = markup::list_item(line).unwrap_or(line);
    let is_date = |date: &str| {
        let orders = time::DateOrder::ALL.iter();
        date.len() <= DATE_BYTES
            && orders.map(|order| time::read(date, Some(*order))).any(|read| read.is_ok())
    };
    let Some(bracketed) = line.strip_prefix('[') else {
        let gaps = [" - ", " – ", " — ", ": "].into_iter();
        let (date, said) = gaps.filter_map(|gap| line.split_once(gap)).find(|(date, _)| {
            date.contains(char::is_alphanumeric) && date.parse::<u64>().is_err() && is_date(date)
        })?;
        return Some((Some(date), said.trim()));
    };
    let (date, rest) = bracketed.split_once(']')?;
    let (date, rest) = (date.trim(), rest.trim());
    // Without a space after it, a hyphen may be a minus sign.
    let separated = rest
        .strip_prefix(SEPARATORS)
        .filter(|said| !said.starts_with(|next: char| next.is_ascii_digit()));
    let said = separated.unwrap_or(rest).trim();
    let lower = date.to_lowercase();
    if UNDATED.contains(&lower.as_str()) || lower.contains("unknown") {
        return separated.map(|_| (None, said));
    }
    let was_meant = separated.is_some() && date.starts_with(|first: char| first.is_ascii_digit());
    (!rest.starts_with('(') && (was_meant || is_date(date))).then_some((Some(date), said))
}

fn heading_of(line: &str) -> Option<&str> {
    let bold = || line.strip_prefix("**")?.strip_suffix("**").filter(|inner| !inner.contains("**"));
    let title = markup::heading(line).map(|(_, title)| title).or_else(bold)?;
    // Anything longer says something, and is kept as a memory.
    (title.len() <= DATE_BYTES).then(|| title.trim_end_matches(':'))
}
