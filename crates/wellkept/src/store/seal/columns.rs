//! Where a space's words are stored, and sealing them there.

use super::Seal;
use crate::{
    domain::Result,
    store::{
        Row, Topic, Tx, Value, WriteTx,
        batch::{Batch, Cell},
        params,
    },
};

/// Names the method of [`Seal`] that a column's values go through.
#[derive(Clone, Copy)]
enum Sort {
    Text,
    Bytes,
    Name,
    Slot,
    Path,
    Hash,
    Number,
    /// A name in the row of an alias, and otherwise an id.
    Part,
}

use Sort::{Bytes, Hash, Name, Number, Part, Path, Slot, Text};

/// The tables with a row for each memory, which are read a few memories at a time.
const BY_MEMORY: &[(&str, &[(&str, Sort)])] = &[
    (
        "memories",
        &[("project", Name), ("slot", Slot), ("path", Path), ("digest", Hash), ("document", Text)],
    ),
    ("versions", &[("digest", Hash), ("document", Text)]),
    ("cards", &[("data", Bytes)]),
    ("vectors", &[("digest", Number), ("data", Bytes)]),
];
const MEMORIES_AT_A_TIME: usize = 16;

const OTHERS: &[(&str, &[(&str, Sort)])] = &[
    ("aliases", &[("alias", Name), ("project", Name)]),
    ("marks", &[("conversation", Name), ("mark", Name)]),
    ("passages", &[("note", Name), ("passage", Name)]),
    ("replicas", &[("part", Part)]),
    ("requests", &[("name", Hash), ("digest", Hash), ("reply", Text)]),
    ("reviews", &[("note", Text)]),
    ("sync", &[("document", Text)]),
    ("tasks", &[("project", Name), ("slot", Name), ("summary", Text), ("document", Text)]),
    ("totals", &[("project", Name)]),
    ("trusted", &[("repository", Name), ("digest", Name)]),
    ("upkeep", &[("habits", Text)]),
];

impl WriteTx<'_> {
    /// Gives a space that has no key one, and writes every row again under it.
    pub(in crate::store) fn seal_rows(&mut self) -> Result<()> {
        self.take_new_key()?;
        for first in (0..=self.last_seq).step_by(MEMORIES_AT_A_TIME) {
            let range = params![first, first + MEMORIES_AT_A_TIME as i64];
            for (table, columns) in BY_MEMORY {
                self.rewrite(table, columns, "AND seq >= ?2 AND seq < ?3", range)?;
            }
        }
        for id in self.segment_ids()? {
            let range = params![id, Tx::last_page_of(id)];
            self.rewrite("pages", &[("data", Bytes)], "AND page BETWEEN ?2 AND ?3", range)?;
        }
        OTHERS.iter().try_for_each(|(table, columns)| self.rewrite(table, columns, "", &[]))
    }

    /// Some of the columns are in the primary key, so the rows are deleted and inserted.
    fn rewrite(
        &mut self,
        table: &'static str,
        columns: &[(&str, Sort)],
        condition: &str,
        params: &[Value<'_>],
    ) -> Result<()> {
        let (seal, mut names) = (self.seal.clone(), Vec::new());
        let sql = format!("DELETE FROM {table} WHERE space = ?1 {condition} RETURNING *");
        let rows = self.all(&sql, params, |row| {
            if names.is_empty() {
                names = row.names().into_iter().map(str::to_owned).collect();
            }
            let cell = |(place, name): (usize, &String)| {
                let sort = columns.iter().find(|(column, _)| column == name);
                Ok(sealed(&seal, sort.map(|(_, sort)| *sort), row.value(place)?, row))
            };
            names.iter().enumerate().map(cell).collect::<Result<Vec<_>>>()
        })?;
        let mut batch = Batch::new(table);
        rows.into_iter().try_for_each(|cells| batch.push(&names, cells, self.inner.as_mut()))?;
        batch.finish(self.inner.as_mut()).map(drop)
    }
}

fn sealed(seal: &Seal, sort: Option<Sort>, value: Value<'_>, row: &dyn Row) -> Cell {
    let is_alias = || row.parse(1).is_ok_and(|topic: Topic| topic == Topic::Alias);
    match (sort, value) {
        (Some(Text), Value::Text(text)) => Cell::Text(seal.text(text).into()),
        (Some(Name), Value::Text(name)) => Cell::Text(seal.name(name).into()),
        (Some(Part), Value::Text(name)) if is_alias() => Cell::Text(seal.name(name).into()),
        (Some(Slot), Value::Text(slot)) => Cell::Text(seal.slot(slot).into()),
        (Some(Path), Value::Text(path)) => Cell::Text(seal.path(path).into()),
        (Some(Bytes), Value::Bytes(bytes)) => Cell::Bytes(seal.bytes(bytes).into()),
        (Some(Hash), Value::Bytes(hash)) => Cell::Bytes(seal.hash(hash).into()),
        (Some(Number), Value::Integer(hash)) => Cell::Integer(seal.number(hash.cast_unsigned())),
        _ => value.into(),
    }
}
