//! Copying a whole store into another database, table by table, without knowing what the rows mean.

use std::collections::BTreeMap;

use super::{
    Access, Database, Row, Transaction, Value,
    batch::{Batch, Cell, Counts},
    migrations, params,
};
use crate::domain::{Error, Result};

impl dyn Database + '_ {
    /// Adds one snapshot of this store to `target`, all or nothing, and counts each table's rows.
    pub(crate) fn copy_to(&self, target: &dyn Database) -> Result<BTreeMap<String, u64>> {
        if self.properties()? != target.properties()? {
            return Err(Error::conflict(
                "the two stores are not sealed alike, so nothing was copied; run `wellkept encrypt` \
                 here first, and give both the same key and vault",
            ));
        }
        let (mut from, mut to) = (self.begin(Access::Read)?, target.begin(Access::Write)?);
        let numbers = copy_spaces(from.as_mut(), to.as_mut())?;
        let mut counts = BTreeMap::from([("spaces".to_owned(), numbers.len() as u64)]);
        let tables = migrations::tables().map(|(table, _)| table);
        for table in tables.filter(|table| !["spaces", "properties"].contains(table)) {
            let mut batch = Batch::new(table);
            from.query(&format!("SELECT * FROM {table}"), &[], &mut |row| {
                batch.push(&row.names(), renumbered(table, row, &numbers)?, to.as_mut())
            })?;
            let Counts { offered, inserted } = batch.finish(to.as_mut())?;
            // A target with the same vault has heard of the erasures from there.
            if inserted != offered && table != "erasures" {
                return Err(clash(table));
            }
            counts.insert(table.to_owned(), offered);
        }
        to.commit()?;
        Ok(counts)
    }
}

/// A row with the number that the target has given its space.
fn renumbered(table: &str, row: &dyn Row, numbers: &BTreeMap<i64, i64>) -> Result<Vec<Cell>> {
    let cell = |(column, name)| match row.value(column)? {
        Value::Integer(_) if (table, name) == ("erasures", "space") => Ok(Cell::Integer(0)),
        Value::Integer(space) if name == "space" => {
            let number = numbers.get(&space).ok_or_else(|| Error::damaged("a row of no space"))?;
            Ok(Cell::Integer(*number))
        }
        value => Ok(value.into()),
    };
    row.names().into_iter().enumerate().map(cell).collect()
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
