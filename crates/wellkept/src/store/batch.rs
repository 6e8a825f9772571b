//! Inserting many rows into one table, without knowing what they mean.

use super::{Transaction, Value};
use crate::domain::Result;

/// A statement carries this many rows, or fewer if they reach [`BATCH_BYTES`].
const BATCH_ROWS: usize = 100;
const BATCH_BYTES: usize = 4 << 20;

/// Rows on their way to one table.
#[derive(Default)]
pub(super) struct Batch {
    table: &'static str,
    columns: Vec<String>,
    cells: Vec<Cell>,
    bytes: usize,
    counts: Counts,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Counts {
    pub(super) offered: u64,
    /// The others were there already.
    pub(super) inserted: u64,
}

/// A [`Value`] that outlives its row.
pub(super) enum Cell {
    Null,
    Integer(i64),
    Text(String),
    Bytes(Vec<u8>),
}

impl Batch {
    pub(super) fn new(table: &'static str) -> Self {
        Self { table, ..Self::default() }
    }

    pub(super) fn push(
        &mut self,
        columns: &[impl ToString],
        row: Vec<Cell>,
        to: &mut dyn Transaction,
    ) -> Result<()> {
        if self.columns.is_empty() {
            self.columns = columns.iter().map(ToString::to_string).collect();
        }
        self.bytes += row.iter().map(Cell::bytes).sum::<usize>();
        self.cells.extend(row);
        let is_full = self.cells.len() >= BATCH_ROWS * columns.len() || self.bytes >= BATCH_BYTES;
        if is_full { self.send(to) } else { Ok(()) }
    }

    pub(super) fn finish(mut self, to: &mut dyn Transaction) -> Result<Counts> {
        self.send(to).map(|()| self.counts)
    }

    fn send(&mut self, to: &mut dyn Transaction) -> Result<()> {
        if self.cells.is_empty() {
            return Ok(());
        }
        let marks: Vec<_> = (1..=self.cells.len()).map(|place| format!("?{place}")).collect();
        let rows: Vec<_> = marks.chunks(self.columns.len()).map(|row| row.join(", ")).collect();
        let sql = format!(
            "INSERT INTO {} ({}) VALUES ({}) ON CONFLICT DO NOTHING",
            self.table,
            self.columns.join(", "),
            rows.join("), (")
        );
        let values: Vec<_> = self.cells.iter().map(Cell::value).collect();
        self.counts.inserted += to.execute(&sql, &values)?;
        self.counts.offered += rows.len() as u64;
        self.cells.clear();
        self.bytes = 0;
        Ok(())
    }
}

impl Cell {
    fn value(&self) -> Value<'_> {
        match self {
            Self::Null => Value::Null,
            Self::Integer(number) => Value::Integer(*number),
            Self::Text(text) => Value::Text(text),
            Self::Bytes(bytes) => Value::Bytes(bytes),
        }
    }

    fn bytes(&self) -> usize {
        match self {
            Self::Null | Self::Integer(_) => 0,
            Self::Text(text) => text.len(),
            Self::Bytes(bytes) => bytes.len(),
        }
    }
}

impl From<Value<'_>> for Cell {
    fn from(value: Value<'_>) -> Self {
        match value {
            Value::Null => Self::Null,
            Value::Integer(number) => Self::Integer(number),
            Value::Text(text) => Self::Text(text.into()),
            Value::Bytes(bytes) => Self::Bytes(bytes.into()),
        }
    }
}
