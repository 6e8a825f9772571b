//! Copying a whole store into another database, table by table, without knowing what the rows mean.

use std::collections::BTreeMap;

use super::{Access, Database, Row, Transaction, Value, migrations, params};
use crate::domain::{Error, Result};

/// A statement carries this many rows, or fewer if they reach [`BATCH_BYTES`].
const BATCH_ROWS: usize = 100;
const BATCH_BYTES: usize = 4 << 20;

impl dyn Database + '_ {
    /// Adds one snapshot of this store to `target`, all or nothing, and counts each table's rows.
    pub(crate) fn copy_to(&self, target: &dyn Database) -> Result<BTreeMap<String, u64>> {
        let (mut from, mut to) = (self.begin(Access::Read)?, target.begin(Access::Write)?);
        let numbers = copy_spaces(from.as_mut(), to.as_mut())?;
        let mut counts = BTreeMap::from([("spaces".to_owned(), numbers.len() as u64)]);
        for (table, _) in migrations::tables().filter(|(table, _)| *table != "spaces") {
            let mut batch = Batch { table, ..Batch::default() };
            from.query(&format!("SELECT * FROM {table}"), &[], &mut |row| {
                batch.push(row, &numbers)?;
                if batch.is_full() { batch.send(to.as_mut()) } else { Ok(()) }
            })?;
            batch.send(to.as_mut())?;
            counts.insert(table.to_owned(), batch.sent);
        }
        to.commit()?;
        Ok(counts)
    }
}

/// Copies the list of spaces, and returns the number that the target has given each.
fn copy_spaces(from: &mut dyn Transaction, to: &mut dyn Transaction) -> Result<BTreeMap<i64, i64>> {
    const INSERT: &str =
        "INSERT INTO spaces (tenant, owner) VALUES (?1, ?2) ON CONFLICT DO NOTHING RETURNING space";
    let mut numbers = BTreeMap::new();
    let sql = "SELECT space, tenant, owner FROM spaces ORDER BY space";
    from.query(sql, params![], &mut |row| {
        let values = [row.value(1)?, row.value(2)?];
        let mut number = None;
        to.query(INSERT, &values, &mut |new| new.get(0).map(|new| number = Some(new)))?;
        numbers.insert(row.get(0)?, number.ok_or_else(|| clash("spaces"))?);
        Ok(())
    })?;
    Ok(numbers)
}

fn clash(table: &str) -> Error {
    Error::conflict(format!(
        "the target already has some of these {table}, so nothing was copied; use an empty \
         database, or `export` and `import` to merge a space"
    ))
}

/// Rows on their way to one table.
#[derive(Default)]
struct Batch {
    table: &'static str,
    columns: Vec<String>,
    cells: Vec<Cell>,
    bytes: usize,
    sent: u64,
}

/// A [`Value`] that outlives its row.
enum Cell {
    Null,
    Integer(i64),
    Text(String),
    Bytes(Vec<u8>),
}

impl Batch {
    fn push(&mut self, row: &dyn Row, numbers: &BTreeMap<i64, i64>) -> Result<()> {
        if self.columns.is_empty() {
            self.columns = row.names().into_iter().map(str::to_owned).collect();
        }
        for (column, name) in self.columns.iter().enumerate() {
            let (cell, bytes) = match row.value(column)? {
                Value::Integer(space) if name == "space" => {
                    let number = numbers.get(&space);
                    (Cell::Integer(*number.ok_or_else(|| Error::damaged("a row of no space"))?), 0)
                }
                Value::Null => (Cell::Null, 0),
                Value::Integer(number) => (Cell::Integer(number), 0),
                Value::Text(text) => (Cell::Text(text.to_owned()), text.len()),
                Value::Bytes(bytes) => (Cell::Bytes(bytes.to_vec()), bytes.len()),
            };
            self.cells.push(cell);
            self.bytes += bytes;
        }
        Ok(())
    }

    fn is_full(&self) -> bool {
        self.cells.len() >= BATCH_ROWS * self.columns.len() || self.bytes >= BATCH_BYTES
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
        if to.execute(&sql, &values)? != rows.len() as u64 {
            return Err(clash(self.table));
        }
        self.sent += rows.len() as u64;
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
}
