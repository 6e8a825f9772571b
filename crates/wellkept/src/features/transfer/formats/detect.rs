//! Telling an input's format from its name and its beginning. Which tool wrote some JSON, or a note,
//! is told later, record by record.

use super::{Format, Reader, markup, pasted, table};
use crate::domain::{Error, Result};

/// Enough lines to see past a few bad ones.
const LINES_SAMPLED: usize = 20;

pub(super) fn format(reader: &Reader, name: &str, head: &str) -> Result<Format> {
    // A stray NUL in a line is that line's fault; a binary file has many.
    let is_binary = head.matches('\0').count() > head.len() / 100 + 1;
    if is_binary || head.starts_with("PK\x03\x04") || head.starts_with("%PDF") {
        return Err(Error::invalid("not a text file; save it as CSV, JSON or Markdown"));
    }
    let dated = || mostly(head, pasted::is_dated);
    let format = reader.format.or_else(|| match by_ending(name) {
        Some(Format::Markdown) if head.lines().any(|line| line.trim() == "§") => {
            Some(Format::Markdown)
        }
        Some(Format::Markdown) if dated() => Some(Format::Lines),
        Some(Format::Markdown) if ending(name) != "txt" => Some(Format::Markdown),
        Some(Format::Markdown) | None if looks_like_json(head) => Some(Format::Json),
        None if dated() => Some(Format::Lines),
        Some(Format::Markdown) | None if has_dated_list(head) => Some(Format::Lines),
        Some(Format::Markdown) | None if table::looks_like_one(head, reader) => Some(Format::Csv),
        None if ["---\n", "#", "- ", "* "]
            .iter()
            .any(|mark| head.trim_start().starts_with(mark)) =>
        {
            Some(Format::Markdown)
        }
        format => format,
    });
    format.ok_or_else(|| {
        Error::invalid("cannot tell its format; name one with --format, such as lines or markdown")
    })
}

/// Whether a file that was found in a folder is one to read.
pub(super) fn is_wanted(format: Option<Format>, name: &str) -> bool {
    let family = |format| match format {
        Format::Jsonl | Format::Json | Format::Mem0 | Format::McpMemory => Format::Json,
        Format::Csv => Format::Csv,
        _ => Format::Markdown,
    };
    by_ending(name).is_some_and(|found| format.is_none_or(|format| family(format) == family(found)))
}

/// Whether JSON has a value on each line, so that a broken line spoils only itself.
pub(super) fn is_json_lines(format: Option<Format>, name: &str, head: &str) -> bool {
    let first = head.trim_start().lines().next().unwrap_or_default().trim_end();
    let opens_a_document = first == "{" || first.starts_with('[');
    mostly(head, |line| line.starts_with('{') && line.ends_with('}'))
        || (format.or(by_ending(name)) == Some(Format::Jsonl) && !opens_a_document)
}

fn by_ending(name: &str) -> Option<Format> {
    match ending(name).as_str() {
        "jsonl" | "ndjson" => Some(Format::Jsonl),
        "json" | "af" => Some(Format::Json),
        "csv" | "tsv" => Some(Format::Csv),
        "md" | "markdown" | "mdc" | "txt" => Some(Format::Markdown),
        _ => None,
    }
}

fn ending(name: &str) -> String {
    let name = name.to_lowercase();
    name.trim_end_matches(".gz").rsplit_once('.').map_or("", |(_, ending)| ending).to_owned()
}

/// An assistant puts sentences of its own before and after the list.
fn has_dated_list(head: &str) -> bool {
    let lines = head.lines().map(str::trim).take(LINES_SAMPLED);
    lines.filter(|line| line.starts_with('[') && pasted::is_dated(line)).count() >= 2
}

fn looks_like_json(head: &str) -> bool {
    let fenced = head.trim_start().split_once('\n').filter(|(first, _)| markup::is_fence(first));
    let head = fenced.map_or(head, |(_, code)| code).trim_start();
    let opens_a_list = |rest: &str| rest.trim_start().starts_with(['{', ']', '"']);
    head.starts_with('{')
        || head.strip_prefix('[').is_some_and(opens_a_list)
        || mostly(head, |line| line.starts_with("{\""))
}

/// Whether at least half of the first lines pass `test`, not counting headings and fences.
fn mostly(head: &str, test: impl Fn(&str) -> bool) -> bool {
    let lines = head.lines().map(str::trim);
    let lines = lines.filter(|line| !line.is_empty() && !line.starts_with(['#', '`']));
    let lines: Vec<_> = lines.take(LINES_SAMPLED).collect();
    !lines.is_empty() && lines.iter().filter(|line| test(line)).count() * 2 >= lines.len()
}
