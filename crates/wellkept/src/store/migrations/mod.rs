//! The schema, as a list of steps that only grows.

pub(crate) mod legacy;

use crate::domain::{Error, Result};

/// A released step is never edited. Each is written once for every database; see [`Dialect`].
pub(super) const STEPS: &[&str] = &[
    include_str!("0001_memories.sql"),
    include_str!("0002_records.sql"),
    include_str!("0003_tasks.sql"),
    include_str!("0004_marks.sql"),
    include_str!("0005_upkeep.sql"),
    include_str!("0006_tenants.sql"),
    include_str!("0007_revisions.sql"),
    include_str!("0008_judge.sql"),
    include_str!("0009_sync.sql"),
    include_str!("0010_security.sql"),
    include_str!("0011_segments.sql"),
    include_str!("0012_sessions.sql"),
];

/// The version of a store that has taken every step.
pub(crate) const LATEST: usize = STEPS.len();

/// How a database spells the few things that the steps cannot write portably.
pub(super) struct Dialect {
    /// `{serial}`: a primary key that counts up from 1 and is never reused.
    pub(super) serial: &'static str,
    /// `{name}`: text that compares byte by byte.
    pub(super) name: &'static str,
    /// `{bytes}`: binary data.
    pub(super) bytes: &'static str,
    /// `{clustered}`: keep a table's rows in the order of its primary key.
    pub(super) clustered: &'static str,
}

/// The SQL that brings a store at `version` up to date; empty if it already is.
pub(super) fn script_from(version: usize, dialect: &Dialect) -> Result<String> {
    let steps = STEPS.get(version..).ok_or_else(|| {
        Error::unavailable(format!(
            "this store was written by a newer Wellkept (format {version}; this one reads up to \
             {LATEST}) and was left untouched; upgrade Wellkept"
        ))
    })?;
    Ok(spell(&steps.concat(), dialect))
}

/// Portable SQL in the words of one database.
pub(super) fn spell(sql: &str, dialect: &Dialect) -> String {
    sql.replace("{serial}", dialect.serial)
        .replace("{name}", dialect.name)
        .replace("{bytes}", dialect.bytes)
        .replace("{clustered}", dialect.clustered)
}

/// The refusal of a write by a process that opened the store before its format changed.
pub(super) fn format_changed() -> Error {
    Error::unavailable(
        "the store's format has changed since this process opened it, so nothing was written; \
         upgrade Wellkept and start the process again",
    )
}

/// The tables that hold a space's content: all that have a `space` column, but for its name, its
/// counters and what lets an erasure reach other machines.
pub(super) fn space_tables() -> impl Iterator<Item = &'static str> {
    let of_spaces = tables().filter(|(_, has_space)| *has_space).map(|(name, _)| name);
    of_spaces
        .filter(|name| !["spaces", "counters", "sync", "sync_files", "replicas"].contains(name))
}

/// The tables that a space's transaction may touch. Each row of them lies with its space.
#[cfg(feature = "postgres")]
pub(super) fn distributed_tables() -> impl Iterator<Item = &'static str> {
    let is_distributed = |&(name, has_space): &(&str, bool)| match name {
        "spaces" => false,
        "erasures" => true,
        _ => has_space,
    };
    tables().filter(is_distributed).map(|(name, _)| name)
}

/// Every table, and whether it has a `space` column. They are read from the steps, so that a new
/// one is erased and copied without anyone having to list it.
pub(super) fn tables() -> impl Iterator<Item = (&'static str, bool)> {
    let definitions = STEPS.iter().flat_map(|step| step.split("CREATE TABLE ").skip(1));
    definitions.filter_map(|definition| {
        let (name, rest) = definition.split_once(" (")?;
        let mut columns = rest.lines().take_while(|line| !line.starts_with(')'));
        let has_space = columns.any(|line| line.split_whitespace().next() == Some("space"));
        let is_dropped = STEPS.iter().any(|step| step.contains(&format!("DROP TABLE {name};")));
        (!is_dropped).then_some((name, has_space))
    })
}
