//! CSV and its kin: a header that names a column of text, and a memory on each row below it.

use std::io::{self, BufRead, Read};

use csv::{ByteRecord, ReaderBuilder};
use serde_json::{Map, Value};

use super::{PIECE_BYTES, Reader, Sink, markup, record};
use crate::{
    domain::{Error, Result},
    language::text,
};

const DELIMITERS: [u8; 4] = [b'|', b'\t', b';', b','];

/// How far down the header may be, below a title and notes.
const ROWS_SEARCHED: usize = 20;

/// The csv crate has no limit on a row, and every cell takes room, even an empty one.
const MOST_CELLS: usize = 500_000;

/// Counts what has been read of the present row, and fails when that is too much.
struct RowLimit<R> {
    input: R,
    delimiter: u8,
    bytes: usize,
    delimiters: usize,
}

impl<R: Read> Read for RowLimit<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.bytes > PIECE_BYTES || self.delimiters > MOST_CELLS {
            return Err(io::Error::other(format!(
                "a row is over the limit of {PIECE_BYTES} bytes or {MOST_CELLS} cells; is a quote left open?"
            )));
        }
        let count = self.input.read(buffer)?;
        self.bytes += count;
        self.delimiters += buffer[..count].iter().filter(|byte| **byte == self.delimiter).count();
        Ok(count)
    }
}

struct Layout {
    delimiter: u8,
    /// The header's place among the rows.
    place: usize,
    names: Vec<String>,
}

/// Without a file's ending to go by, a table must begin with a header of several columns.
pub(super) fn looks_like_one(head: &str, reader: &Reader) -> bool {
    let is_name = |name: &String| name.split_whitespace().count() <= 3;
    layout(head, reader).is_some_and(|Layout { place, names, .. }| {
        place == 0 && names.len() > 1 && names.iter().all(is_name)
    })
}

pub(super) fn read(head: &str, input: impl BufRead, sink: &mut Sink<'_>) -> Result<()> {
    let Some(layout) = layout(head, sink.reader) else {
        let message =
            "no column is called `text`; add a header, or name the column with --text-field";
        return sink.fail(0, Error::invalid(message));
    };
    let delimiter = layout.delimiter;
    let mut table = rows(delimiter, RowLimit { input, delimiter, bytes: 0, delimiters: 0 });
    let mut row = ByteRecord::new();
    for place in 0.. {
        match table.read_byte_record(&mut row) {
            Ok(true) => (table.get_mut().bytes, table.get_mut().delimiters) = (0, 0),
            Ok(false) => break,
            Err(cause) => return sink.fail(0, Error::io("cannot be read", cause.into())),
        }
        // A row's own position is that of any blank lines before it, so count back from its end.
        let breaks = row.as_slice().iter().filter(|byte| **byte == b'\n').count();
        let start = row.position().map_or(0, |position| position.line() as usize);
        let line = start.max((table.position().line() as usize).saturating_sub(breaks + 1));
        let cells = cells(&row);
        if cells.iter().all(|cell| markup::is_fence(cell)) || cells == layout.names {
            continue;
        }
        if place < layout.place {
            sink.warn(line, "passed over, since it is above the header")?;
            continue;
        }
        if cells.len() == 1 && layout.names.len() > 1 && row.len() == 1 && cells[0].starts_with('#')
        {
            sink.warn(line, "passed over, since it is a comment")?;
            continue;
        }
        let has_rows = cells.iter().any(|cell| layout.holds_rows(cell));
        let record = layout.record(&row, cells);
        // A long row's buffer is not kept while its text is checked and split.
        row = ByteRecord::new();
        match record {
            Ok(object) => {
                if has_rows {
                    sink.warn(
                        line,
                        "a cell seems to hold the rows below it; is a quote left open?",
                    )?;
                }
                let user = record::user(&object);
                sink.draft(line, user.as_deref(), record::draft(object, sink.reader))?;
            }
            Err(error) => sink.fail(line, error)?,
        }
    }
    Ok(())
}

/// The widest row that names a column of text, with the delimiter that makes it so.
fn layout(head: &str, reader: &Reader) -> Option<Layout> {
    let candidates = DELIMITERS.into_iter().filter_map(|delimiter| {
        let rows = rows(delimiter, head.as_bytes()).into_byte_records().take(ROWS_SEARCHED);
        let headers = rows.map_while(Result::ok).map(|row| cells(&row)).enumerate();
        let mut headers =
            headers.filter(|(_, names)| names.iter().any(|name| record::names_text(name, reader)));
        let first = headers.next()?;
        // A title can be one word that is also a column's name, such as "Notes".
        let (place, names) = match headers.find(|(_, names)| names.len() > 1) {
            Some(wider) if first.1.len() == 1 => wider,
            _ => first,
        };
        Some(Layout { delimiter, place, names })
    });
    candidates.max_by_key(|layout| layout.names.len())
}

fn rows<R: Read>(delimiter: u8, input: R) -> csv::Reader<R> {
    ReaderBuilder::new().delimiter(delimiter).has_headers(false).flexible(true).from_reader(input)
}

/// A row's cells, trimmed, without the empty ones at its end.
fn cells(row: &ByteRecord) -> Vec<String> {
    let mut cells: Vec<_> =
        row.iter().map(|cell| text::from_bytes(cell.to_vec()).trim().to_owned()).collect();
    while cells.pop_if(|cell| cell.is_empty()).is_some() {}
    cells
}

impl Layout {
    /// Whether each further line of `cell` has as many parts as a row.
    fn holds_rows(&self, cell: &str) -> bool {
        let is_row =
            |line: &str| line.split(char::from(self.delimiter)).count() == self.names.len();
        self.names.len() > 1 && cell.contains('\n') && cell.lines().skip(1).all(is_row)
    }

    fn record(&self, row: &ByteRecord, mut cells: Vec<String>) -> Result<Map<String, Value>> {
        let columns = self.names.len();
        if columns == 1 && cells.len() > 1 {
            // With one column there is nothing to separate, so a comma is part of the text.
            cells = vec![text::from_bytes(row.iter().collect::<Vec<_>>().join(&self.delimiter))];
        }
        if cells.len() > columns {
            let delimiter = char::from(self.delimiter);
            return Err(Error::invalid(format!(
                "the row has {} cells and the header {columns}; quote any cell that holds {delimiter:?}",
                cells.len()
            )));
        }
        if row.len() < columns && cells.last().is_some_and(|cell| cell.contains('\n')) {
            return Err(Error::invalid(
                "a quote is not closed, and has swallowed the rows below; close it",
            ));
        }
        let mut object = Map::new();
        for (number, (name, cell)) in (1..).zip(self.names.iter().zip(cells)) {
            let is_usable = !name.is_empty() && !object.contains_key(name);
            let name = if is_usable { name.clone() } else { format!("column {number}") };
            object.insert(name, cell.into());
        }
        Ok(object)
    }
}
