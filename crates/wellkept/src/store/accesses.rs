//! A tenant's record of access. It holds names and never content.

use std::{
    collections::BTreeSet,
    fmt,
    sync::{
        LazyLock,
        atomic::{AtomicI64, Ordering::Relaxed},
    },
};

use jiff::Timestamp;

use super::{Access, Database, Erasure, Transaction, params};
use crate::domain::{AccessEntry, Result, random};

/// Where an entry stands in the record: its time, and a number that orders those of one instant.
#[derive(Clone, Copy)]
pub(crate) struct AccessPosition(i64, i64);

impl AccessPosition {
    pub(crate) fn parse(text: &str) -> Option<Self> {
        let (at, number) = text.split_once('.')?;
        Some(Self(at.parse().ok()?, number.parse().ok()?))
    }
}

impl fmt::Display for AccessPosition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.0, self.1)
    }
}

impl dyn Database + '_ {
    pub(crate) fn insert_access(
        &self,
        tenant: &str,
        entry: &AccessEntry,
        access: Access,
    ) -> Result<()> {
        // Each process counts on from a number of its own.
        static NUMBER: LazyLock<AtomicI64> = LazyLock::new(|| (random() >> 2).cast_signed().into());
        let AccessEntry { at, action, actor, by, user, detail, request } = entry;
        let [by, user, detail, request] = [by, user, detail, request].map(Option::as_deref);
        let number = NUMBER.fetch_add(1, Relaxed);
        let mut transaction = self.begin(access)?;
        transaction.execute(
            "INSERT INTO accesses VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9)",
            params![
                tenant,
                *at,
                number,
                action.as_str(),
                actor.as_str(),
                by,
                user,
                detail,
                request
            ],
        )?;
        transaction.commit()
    }

    /// The newest entries that are older than `after` and not older than `since`, about one user or all.
    pub(crate) fn accesses(
        &self,
        tenant: &str,
        user: Option<&str>,
        (since, after): (Timestamp, Option<AccessPosition>),
        limit: usize,
    ) -> Result<Vec<(AccessPosition, AccessEntry)>> {
        let sql = "
            SELECT at, number, action, actor, holder, owner, detail, request FROM accesses
            WHERE tenant = ?1 AND at >= ?2 AND (at, number) < (?3, ?4) AND (?5 = '' OR owner = ?5)
            ORDER BY at DESC, number DESC LIMIT ?6";
        let AccessPosition(at, number) = after.unwrap_or(AccessPosition(i64::MAX, 0));
        let params = params![tenant, since, at, number, user.unwrap_or_default(), limit as i64];
        self.rows(sql, params, |row| {
            let entry = AccessEntry {
                at: row.get(0)?,
                action: row.parse(2)?,
                actor: row.get(3)?,
                by: row.get(4)?,
                user: row.get(5)?,
                detail: row.get(6)?,
                request: row.get(7)?,
            };
            Ok((AccessPosition(row.get(0)?, row.get(1)?), entry))
        })
    }

    pub(crate) fn trim_accesses(&self, tenant: &str, before: Timestamp) -> Result<()> {
        self.change("DELETE FROM accesses WHERE tenant = ?1 AND at < ?2", params![tenant, before])
    }
}

/// Puts the id of a user's `removal` in the place of their name.
pub(super) fn rename_removed(transaction: &mut dyn Transaction, removal: &Erasure) -> Result<()> {
    let (tenant, alias) = (removal.tenant.as_str(), format!("removed {}", removal.id));
    for column in ["holder", "owner"] {
        let mut names = BTreeSet::<String>::new();
        let sql = format!("SELECT DISTINCT {column} FROM accesses WHERE tenant = ?1");
        transaction.query(&sql, params![tenant], &mut |row| {
            row.get(0).map(|name: Option<_>| names.extend(name))
        })?;
        for name in names.iter().filter(|name| removal.removes(name)) {
            let sql =
                format!("UPDATE accesses SET {column} = ?3 WHERE tenant = ?1 AND {column} = ?2");
            transaction.execute(&sql, params![tenant, name.as_str(), &*alias])?;
        }
    }
    Ok(())
}
